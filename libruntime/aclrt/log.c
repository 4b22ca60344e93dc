// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "log.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEVEL_NONE 4
/* A full file is renamed, so a process keeps no more than twice this. */
#define MAX_FILE_SIZE (20 << 20)

enum sink { SINK_STDERR, SINK_STDOUT, SINK_FILE };

atomic_int log_level = ACL_ERROR;
static _Atomic(enum sink) sink;

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these */
static char path[PATH_MAX];
static FILE *log_file; /* opened for the first line */

struct log_time log_time(void)
{
	struct log_time time;
	struct timespec now;
	struct tm local;
	size_t length;

	clock_gettime(CLOCK_REALTIME, &now);
	length = strftime(time.text, sizeof(time.text), "%F-%T", localtime_r(&now.tv_sec, &local));
	snprintf(time.text + length, sizeof(time.text) - length, ".%03ld.%03ld",
		 now.tv_nsec / NSEC_PER_MSEC, now.tv_nsec / NSEC_PER_USEC % 1000);
	return time;
}

int read_digit_variable(const char *name, int last)
{
	const char *text = getenv(name) ?: "";
	char shown[32], *end;
	long value = strtol(text, &end, 10);

	if (!*text)
		return -1;
	if (end != text && !end[strspn(end, " \t\r\n")] && value >= 0 && value <= last)
		return (int)value;
	snprintf(shown, sizeof(shown), "%s", text);
	make_printable(shown);
	fprintf(stderr, "vdavinci: %s=%s is ignored: expected a number from 0 to %d\n", name, shown,
		last);
	return -1;
}

static void close_file(void)
{
	if (log_file)
		fclose(log_file);
	log_file = nullptr;
}

void log_configure(void)
{
	const char *folder = secure_getenv("ASCEND_PROCESS_LOG_PATH") ?: "",
		   *home = secure_getenv("HOME") ?: ".";
	int level = read_digit_variable("ASCEND_GLOBAL_LOG_LEVEL", LEVEL_NONE);
	bool to_stdout = read_digit_variable("ASCEND_SLOG_PRINT_TO_STDOUT", 1) == 1;

	GUARD(&log_lock);
	close_file();
	log_level = level < 0 ? ACL_ERROR : level;
	if (to_stdout)
		sink = SINK_STDOUT;
	else
		sink = *folder || level >= 0 ? SINK_FILE : SINK_STDERR;
	snprintf(path, sizeof(path), "%s%s/debug/plog/plog-%d_%lld.log", *folder ? folder : home,
		 *folder ? "" : "/ascend/log", getpid(), (long long)time(nullptr));
}

bool log_is_configured(void)
{
	return sink != SINK_STDERR;
}

static void lock_log(void)
{
	pthread_mutex_lock(&log_lock);
}

static void unlock_log(void)
{
	pthread_mutex_unlock(&log_lock);
}

/* A forked child logs its refusals, and must not find the lock taken. */
[[gnu::constructor]] static void start_log(void)
{
	pthread_atfork(lock_log, unlock_log, unlock_log);
	log_configure();
}

static FILE *open_file(void)
{
	char older[sizeof(path) + 2];

	if (log_file && ftell(log_file) >= MAX_FILE_SIZE) {
		close_file();
		snprintf(older, sizeof(older), "%s.1", path);
		rename(path, older);
	}
	if (log_file)
		return log_file;

	log_file = make_parents(path) ? fopen(path, "ae") : nullptr;
	if (log_file)
		return log_file;
	make_printable(path);
	fprintf(stderr, "vdavinci: cannot write the log %s: %s\n", path, strerror(errno));
	sink = SINK_STDERR;
	return stderr;
}

static void write_line(const char *module, aclLogLevel level, const char *function,
		       const char *file, uint32_t line, const char *format, va_list args)
{
	static const char *const levels[] = { "DEBUG", "INFO", "WARNING", "ERROR" };
	char text[4096];
	size_t length;
	FILE *out;

	if (level > ACL_ERROR || (int)level < log_level || !format)
		return;
	length = snprintf(text, sizeof(text),
			  "[%s] %s(%d,%.64s):%s [%.512s:%u]%d %.256s: ", levels[level], module,
			  getpid(), program_invocation_short_name, log_time().text, file ?: "",
			  line, gettid(), function ?: "");
	vsnprintf(text + length, sizeof(text) - length, format, args);
	for (length = strlen(text); text[length - 1] == '\n'; length--)
		text[length - 1] = '\0';
	make_printable(text);

	GUARD(&log_lock);
	if (sink == SINK_FILE)
		out = open_file();
	else
		out = sink == SINK_STDOUT ? stdout : stderr;
	fprintf(out, "%s\n", text);
	fflush(out);
}

void log_write(aclLogLevel level, const char *function, const char *file, uint32_t line,
	       const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_line("ASCENDCL", level, function, file, line, format, args);
	va_end(args);
}

void aclAppLog(aclLogLevel logLevel, const char *func, const char *file, uint32_t line,
	       const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	write_line("APP", logLevel, func, file, line, fmt, args);
	va_end(args);
}
