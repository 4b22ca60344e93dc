// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each thread's recent error messages, in the toolkit's format. */
#include "error.h"

#include <aclnn/opdev/op_errno.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MESSAGE_SIZE 2048
#define HISTORY_SIZE (8 * MESSAGE_SIZE)

struct history {
	char recent[HISTORY_SIZE]; /* newest first; the oldest fall off the end */
	char taken[HISTORY_SIZE];
};

thread_local const char *current_call;
static pthread_key_t history_key;

[[gnu::constructor]] static void create_history_key(void)
{
	pthread_key_create(&history_key, free);
}

static void remember(const char *message)
{
	struct history *history = pthread_getspecific(history_key);
	size_t length = strlen(message), kept;

	if (!history) {
		history = calloc(1, sizeof(*history));
		if (!history || pthread_setspecific(history_key, history)) {
			free(history);
			return;
		}
	}
	kept = strnlen(history->recent, HISTORY_SIZE - 1 - length);
	memmove(history->recent + length, history->recent, kept);
	memcpy(history->recent, message, length);
	history->recent[length + kept] = '\0';
}

const char *aclGetRecentErrMsg(void)
{
	struct history *history = pthread_getspecific(history_key);

	if (!history || !*history->recent)
		return nullptr;
	memcpy(history->taken, history->recent, HISTORY_SIZE);
	*history->recent = '\0';
	return history->taken;
}

struct error_class {
	const char *tag;
	const char *blame;
};

static struct error_class classify(aclError code)
{
	switch (code) {
	case ACLNN_ERR_PARAM_NULLPTR:
	case ACLNN_ERR_PARAM_INVALID:
		return (struct error_class){ "EZ1001", "an error in the program" };
	case ACLNN_ERR_RUNTIME_ERROR:
		return (struct error_class){ "EZ9999", "the runtime's error, which follows" };
	case ACL_ERROR_RT_AICORE_EXCEPTION ... ACL_ERROR_RT_AICORE_TRAP_EXCEPTION:
	case ACL_ERROR_RT_AICORE_TIMEOUT:
	case ACL_ERROR_RT_VECTOR_CORE_TIMEOUT ... ACL_ERROR_RT_VECTOR_CORE_TRAP_EXCEPTION:
	case ACL_ERROR_RT_SYS_DMA:
		return (struct error_class){ "EZ9999", "a fault in the program's queued work" };
	case ACL_ERROR_API_NOT_SUPPORT:
	case ACL_ERROR_FEATURE_UNSUPPORTED:
	case ACL_ERROR_RT_FEATURE_NOT_SUPPORT:
		return (struct error_class){ "EE9999", "a feature that is not supported" };
	default:
		break;
	}
	/* The first of a code's six digits says whose fault it is. */
	if (code / 100000 == 1 || code == ACL_ERROR_RT_KERNEL_LOOKUP)
		return (struct error_class){ "EE1001", "an error in the program" };
	return (struct error_class){ "EE9999", code / 100000 < 5 ? "a resource that is missing" :
								   "an error in vdavinci" };
}

aclError aclextReportError(aclError code, const char *call, const char *file, uint32_t line,
			   const char *solution, const char *format, ...)
{
	struct error_class class = classify(code);
	char summary[MESSAGE_SIZE / 2], message[MESSAGE_SIZE], date[32];
	struct timespec now;
	struct tm local;
	va_list args;

	va_start(args, format);
	vsnprintf(summary, sizeof(summary), format, args);
	va_end(args);
	make_printable(summary);

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(date, sizeof(date), "%F-%T", localtime_r(&now.tv_sec, &local));
	snprintf(message, sizeof(message),
		 "%s: [PID: %d] %s.%03ld.%03ld %s: %s.\n"
		 "        Solution: %s\n"
		 "        TraceBack (most recent call last):\n"
		 "        The cause is %s, runtime result = %d[FUNC:%s][FILE:%s][LINE:%u]\n",
		 class.tag, getpid(), date, now.tv_nsec / NSEC_PER_MSEC,
		 now.tv_nsec / NSEC_PER_USEC % 1000, call, summary, solution, class.blame, code,
		 call, file, line);
	remember(message);
	return code;
}

aclError fail_request(const char *what, int err)
{
	if (err == -ENOMEM)
		return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "Free some host memory.",
			    "the host has no memory to %s", what);
	return FAIL(ACL_ERROR_RT_DRV_INTERNAL_ERROR, "Report this to the vdavinci project.",
		    "the device refused to %s: %s", what, strerror(-err));
}
