// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "child.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libruntime/common/util.h"

#define SIGNAL_STATUS 128

void tool_fail(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	make_printable(text);
	errx(EXIT_TOOL_FAILED, "%s", text);
}

static int wait_passing_signals(pid_t child, const sigset_t *signals)
{
	siginfo_t signal;
	int status = 0;

	while (!waitpid(child, &status, WNOHANG)) {
		/* What the terminal sends has reached the child too. */
		if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
		    signal.si_code != SI_KERNEL)
			kill(child, signal.si_signo);
	}
	return status;
}

int child_run(char *const *arguments)
{
	static const int passed[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	posix_spawnattr_t attributes;
	sigset_t signals, before;
	int status = 0, failure;
	char name[256];
	pid_t child;

	sigemptyset(&signals);
	for (size_t i = 0; i < countof(passed); i++)
		sigaddset(&signals, passed[i]);
	/* If it were ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &before);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	failure = posix_spawnp(&child, *arguments, nullptr, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	if (!failure)
		status = wait_passing_signals(child, &signals);
	sigprocmask(SIG_SETMASK, &before, nullptr);

	snprintf(name, sizeof(name), "%s", *arguments);
	make_printable(name);
	if (failure) {
		warnx("cannot run %s: %s", name, strerror(failure));
		return failure == ENOENT ? -EXIT_NOT_FOUND : -EXIT_CANNOT_RUN;
	}
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	warnx("%s was ended by a signal: %s", name, strsignal(WTERMSIG(status)));
	return SIGNAL_STATUS + WTERMSIG(status);
}
