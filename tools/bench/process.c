// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What it costs a process to have the device: at its start, and while it does nothing. */
#include <err.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define STARTS 21

struct first_result {
	uint64_t at_ns;
	long resident_kb;
};

/* The sum of the numbers on the lines of a /proc status file that hold @key. */
static long status_sum(const char *path, const char *key)
{
	FILE *status = fopen(path, "re");
	char line[256];
	long sum = 0;

	while (status && fgets(line, sizeof(line), status)) {
		if (strstr(line, key))
			sum += strtol(strchr(line, ':') + 1, nullptr, 10);
	}
	if (status)
		fclose(status);
	return sum;
}

static void multiply_once(void)
{
	struct matrix m[3];

	open_device();
	for (size_t i = 0; i < countof(m); i++)
		m[i] = matrix_create(128, 128, ACL_FLOAT, false);
	run_matmul(m);
	CHECK(aclrtMemcpy(m[2].host, sizeof(float), m[2].device, sizeof(float),
			  ACL_MEMCPY_DEVICE_TO_HOST));
}

void bench_first_result(char **argv)
{
	struct first_result result;

	multiply_once();
	result.at_ns = monotonic_ns();
	result.resident_kb = status_sum("/proc/self/status", "VmRSS");
	if (write(STDOUT_FILENO, &result, sizeof(result)) < 0)
		err(2, "write");
}

static struct first_result start_one(void)
{
	char *command[] = { "bench", "first-result", nullptr };
	posix_spawn_file_actions_t actions;
	struct first_result result;
	uint64_t start;
	int ends[2];
	pid_t child;

	if (pipe(ends))
		err(2, "pipe");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	start = monotonic_ns();
	if (posix_spawn(&child, "/proc/self/exe", &actions, nullptr, command, environ))
		errx(2, "cannot start the child");
	close(ends[1]);
	if (read(ends[0], &result, sizeof(result)) != sizeof(result))
		errx(2, "the child gave no result");

	waitpid(child, nullptr, 0);
	close(ends[0]);
	posix_spawn_file_actions_destroy(&actions);
	result.at_ns -= start;
	return result;
}

void bench_startup(char **argv)
{
	double milliseconds[STARTS], megabytes[STARTS];

	for (size_t i = 0; i < STARTS; i++) {
		struct first_result result = start_one();

		milliseconds[i] = (double)result.at_ns / NSEC_PER_MSEC;
		megabytes[i] = (double)result.resident_kb * 1024e-6;
	}
	verdict("process start to first result", median(milliseconds, STARTS), " ms", false, 20);
	verdict("resident memory then", median(megabytes, STARTS), " MB", false, 20);
}

/* Of every thread of this process but the main one, and of the module's workers. */
static long context_switches(void)
{
	glob_t threads;
	long sum = 0;

	if (glob("/proc/[0-9]*/task/*/comm", 0, nullptr, &threads))
		errx(2, "cannot list the threads");
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		char *path = threads.gl_pathv[i], name[64] = "", status[128], *end;
		long pid = strtol(path + strlen("/proc/"), &end, 10);
		long thread = strtol(end + strlen("/task/"), nullptr, 10);
		FILE *comm = fopen(path, "re");

		if (comm && !fgets(name, sizeof(name), comm))
			*name = '\0';
		if (comm)
			fclose(comm);
		snprintf(status, sizeof(status), "/proc/%ld/status", thread);
		if (pid == getpid() ? thread != pid :
				      !strncmp(name, "vdavinci", 8) && strchr(name, '/'))
			sum += status_sum(status, "ctxt_switches");
	}
	globfree(&threads);
	return sum;
}

void bench_idle(char **argv)
{
	char what[64];
	long before;

	multiply_once();
	usleep(100000);
	before = context_switches();
	if (!before)
		errx(2, "found no worker that has ever slept");
	sleep(2);
	snprintf(what, sizeof(what), "wake-ups in 2 s, %s backend", aclextGetDeviceInfo()->backend);
	verdict(what, (double)(context_switches() - before), "", false, 0);
}
