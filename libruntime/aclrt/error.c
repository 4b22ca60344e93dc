// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each thread's recent error messages, in the toolkit's format. */
#include "error.h"

#include <aclnn/opdev/op_errno.h>
#include <errno.h>
#include <hccl/hccl_types.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"

#define MESSAGE_SIZE 2048
#define HISTORY_SIZE (8 * MESSAGE_SIZE)

struct history {
	char recent[HISTORY_SIZE]; /* newest first; the oldest fall off the end */
	char taken[HISTORY_SIZE];
};

thread_local const char *current_call;
static thread_local aclError last_error;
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

aclError aclrtPeekAtLastError(aclrtLastErrLevel level)
{
	ENTER();
	REQUIRE_ENUM(level, ACL_RT_THREAD_LEVEL);
	return last_error;
}

aclError aclrtGetLastError(aclrtLastErrLevel level)
{
	aclError error = last_error;

	ENTER();
	REQUIRE_ENUM(level, ACL_RT_THREAD_LEVEL);
	last_error = ACL_SUCCESS;
	return error;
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
	case ACL_ERROR_RT_MODEL_EXECUTE:
		return (struct error_class){ "EZ9999", "a fault in the program's queued work" };
	case HCCL_E_NOT_SUPPORT:
	case ACL_ERROR_API_NOT_SUPPORT:
	case ACL_ERROR_FEATURE_UNSUPPORTED:
	case ACL_ERROR_RT_FEATURE_NOT_SUPPORT:
		return (struct error_class){ "EE9999", "a feature that is not supported" };
	case ACL_ERROR_RT_STREAM_SYNC_TIMEOUT:
	case ACL_ERROR_RT_EVENT_SYNC_TIMEOUT:
	case ACL_ERROR_RT_REPORT_TIMEOUT:
	case ACL_ERROR_RT_EVENT_NOT_COMPLETE:
		return (struct error_class){ "EE9999", "work that is not done yet" };
	case ACL_ERROR_RT_LOST_HEARTBEAT:
	case ACL_ERROR_RT_HBM_MULTI_BIT_ECC_ERROR:
		return (struct error_class){ "EZ9999", "a fault that was injected" };
	case HCCL_E_PARA:
	case HCCL_E_PTR:
	case HCCL_E_OPEN_FILE_FAILURE:
		return (struct error_class){ "EI0003", "an error in the program" };
	case HCCL_E_TIMEOUT:
	case HCCL_E_REMOTE:
	case ACL_ERROR_RT_FFTS_PLUS_TIMEOUT:
		return (struct error_class){ "EI0002", "a rank of the communicator" };
	case ACL_ERROR_RT_IPC_ERROR:
		return (struct error_class){ "EE9999", "another process" };
	default:
		break;
	}
	/* The first of a code's six digits says whose fault it is. */
	if (code / 100000 == 1 || code == ACL_ERROR_RT_KERNEL_LOOKUP ||
	    code == ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED)
		return (struct error_class){ "EE1001", "an error in the program" };
	return (struct error_class){ "EE9999", code / 100000 < 5 ? "a resource that is missing" :
								   "an error in vdavinci" };
}

aclError aclextReportError(aclError code, const char *call, const char *file, uint32_t line,
			   const char *solution, const char *format, ...)
{
	struct error_class class = classify(code);
	char summary[MESSAGE_SIZE / 2], message[MESSAGE_SIZE];
	va_list args;

	if (!format)
		return code;
	va_start(args, format);
	vsnprintf(summary, sizeof(summary), format, args);
	va_end(args);
	make_printable(summary);

	snprintf(message, sizeof(message),
		 "%s: [PID: %d] %s %s: %s.\n"
		 "        Solution: %s\n"
		 "        TraceBack (most recent call last):\n"
		 "        The cause is %s, runtime result = %d[FUNC:%s][FILE:%s][LINE:%u]\n",
		 class.tag, getpid(), log_time().text, call, summary, solution, class.blame, code,
		 call, file, line);
	remember(message);
	last_error = code;
	/* The caller has the code, so without a log nothing is printed. */
	if (log_is_configured())
		log_write(ACL_ERROR, call, file, line, "%s. %s [%d]", summary, solution, code);
	return code;
}

aclError fail_request(const char *what, int err)
{
	if (err == -EMFILE || err == -ENFILE)
		return FAIL(ACL_ERROR_RT_RESOURCE_ALLOC_FAIL, "Close some, or raise ulimit -n.",
			    "the process has no file descriptor left to %s", what);
	if (err == -ENOLINK)
		return FAIL(ACL_ERROR_RT_LOST_HEARTBEAT, RESET_THE_DEVICE,
			    "the device is lost, and cannot %s", what);
	if (err == -EHWPOISON)
		return FAIL(ACL_ERROR_RT_HBM_MULTI_BIT_ECC_ERROR, RESET_THE_DEVICE,
			    "the device has an uncorrectable ECC error, and cannot %s", what);
	if (err == -ENOBUFS)
		return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, RESET_THE_DEVICE,
			    "the device has an injected fault, and cannot %s", what);
	if (err == -ENOMEM)
		return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "Free some host memory.",
			    "the host has no memory to %s", what);
	return FAIL(ACL_ERROR_RT_DRV_INTERNAL_ERROR, "Report this to the vdavinci project.",
		    "the device refused to %s: %s", what, strerror(-err));
}

void *create_handle(struct handle_table *table, size_t size, void (*release)(struct object *object))
{
	HELD struct object *object = object_create(size, release);

	if (object && handle_publish(table, object))
		return object->handle;
	FAIL_NO_HOST_MEMORY();
	return nullptr;
}
