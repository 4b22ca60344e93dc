/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How the runtime's calls begin, and how they fail. */
#ifndef ERROR_H
#define ERROR_H

#include <acl/acl.h>
#include <acl/acl_ext.h>

#include "libruntime/common/handle.h"
#include "libruntime/common/util.h"

/* The public function that this thread is in, which messages name. */
extern thread_local const char *current_call;

/* While a tool watches, the outermost one: the call that the program made. */
extern thread_local const char *program_call;
extern atomic_uint call_watchers;

/* Records a message, and evaluates to @code. */
#define FAIL(code, solution, ...)                                                             \
	({                                                                                    \
		aclError fail_code = (code);                                                  \
		aclextReportError(fail_code, current_call, __FILE_NAME__, __LINE__, solution, \
				  __VA_ARGS__);                                               \
		fail_code;                                                                    \
	})

/* Names the call for messages, and refuses it in a forked child. */
aclError begin_call(const char *call);

static inline void end_call(const char *const *outer_call)
{
	current_call = *outer_call;
}

/* Calls nest, through callbacks. */
#define KEEP_OUTER_CALL [[gnu::cleanup(end_call)]] const char *const outer_call = current_call

static inline void end_watched_call(const uint64_t *token)
{
	if (*token)
		aclextEndCall(*token);
}

#define WATCH_CALL                                                           \
	[[gnu::cleanup(end_watched_call)]] const uint64_t call_token =       \
		atomic_load_explicit(&call_watchers, memory_order_relaxed) ? \
			aclextBeginCall(__func__) :                          \
			0

/* The first statement of each public function: with an aclError, or a result for failure. */
#define ENTER()          \
	KEEP_OUTER_CALL; \
	WATCH_CALL;      \
	TRY(begin_call(__func__))
#define ENTER_OR_RETURN(failure)  \
	KEEP_OUTER_CALL;          \
	WATCH_CALL;               \
	if (begin_call(__func__)) \
	return failure

#define FAIL_NULL(argument) \
	FAIL(ACL_ERROR_INVALID_PARAM, "Pass a valid pointer.", "%s is NULL", argument)

aclError check_not_on_device(const char *argument, const void *pointer);

/* For a pointer that the library itself reads or writes through. */
#define REQUIRE(pointer) \
	TRY((pointer) ? check_not_on_device(#pointer, pointer) : FAIL_NULL(#pointer))

/* Refuses a number that is not from 0 to @last, or flags other than @known. */
#define REQUIRE_ENUM(value, last) TRY((uint64_t)(value) <= (last) ? ACL_SUCCESS : FAIL_VALUE(value))
#define REQUIRE_FLAGS(value, known) \
	TRY((value) & ~(uint64_t)(known) ? FAIL_VALUE(value) : ACL_SUCCESS)
#define FAIL_VALUE(value)                                                          \
	FAIL(ACL_ERROR_INVALID_PARAM, "Use a value that the header gives for it.", \
	     #value " (%#lx) is not a value that this call takes", (uint64_t)(value))

#define FAIL_UNSUPPORTED(solution, what) \
	FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, solution, "%s is not supported", what)

#define FAIL_NO_HOST_MEMORY() \
	FAIL(ACL_ERROR_BAD_ALLOC, "Free some host memory.", "the host is out of memory")

#define FAIL_NO_THREAD()                                                      \
	FAIL(ACL_ERROR_RT_RESOURCE_ALLOC_FAIL, "Raise the limit on threads.", \
	     "a thread cannot be started")

#define RESET_THE_DEVICE "The fault was injected: end it with npu-smi set -t reset -i ID -c 0."

/* For a request that failed in a way that its caller has no better words for. */
aclError fail_request(const char *what, int err);

#define FAIL_HANDLE(argument, handle)                                               \
	FAIL((handle) ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM,      \
	     "Pass a handle that has been created and not yet destroyed or reset.", \
	     "%s (%p) is not a live handle of that kind", argument, handle)

/* Gives @name a handle, and stores that. */
#define PUBLISH(table, name, result)                                \
	(handle_publish(table, &(name)->object) ?                   \
		 (*(result) = (name)->object.handle, ACL_SUCCESS) : \
		 FAIL_NO_HOST_MEMORY())
/* The handle of a new object that is zeroed; NULL after a failure. */
void *create_handle(struct handle_table *table, size_t size,
		    void (*release)(struct object *object));
/* Ends the argument @handle. Its object goes when the last user lets go. */
#define RETIRE(table, handle)                                         \
	({                                                            \
		HELD void *retired = handle_retire(table, handle);    \
		retired ? ACL_SUCCESS : FAIL_HANDLE(#handle, handle); \
	})

/* Declares @name as the object that the argument @handle names in @table, or returns the error. */
#define USE_HANDLE(type, name, table, handle)         \
	HELD type *name = handle_find(table, handle); \
	if (!(name))                                  \
	return FAIL_HANDLE(#handle, handle)

#endif
