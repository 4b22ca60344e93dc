/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How the runtime's calls begin, and how they fail. */
#ifndef ERROR_H
#define ERROR_H

#include <acl/acl.h>
#include <acl/acl_ext.h>

#include "libruntime/common/util.h"

/* The public function that this thread is in, which messages name. */
extern thread_local const char *current_call;
extern bool in_forked_child;

/* Records a message, and evaluates to @code. */
#define FAIL(code, solution, ...)                                                             \
	({                                                                                    \
		aclError fail_code = (code);                                                  \
		aclextReportError(fail_code, current_call, __FILE_NAME__, __LINE__, solution, \
				  __VA_ARGS__);                                               \
		fail_code;                                                                    \
	})

#define CHECK_PROCESS()                                                                       \
	(current_call = __func__,                                                             \
	 in_forked_child ? FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,                             \
				"Fork before the first AscendCL call, or exec in the child.", \
				"this process was forked from one that was using AscendCL") : \
			   ACL_SUCCESS)

/* The first statement of each public function that returns an aclError. */
#define ENTER() TRY(CHECK_PROCESS())

#define REQUIRE(pointer)                                                              \
	do {                                                                          \
		if (!(pointer))                                                       \
			return FAIL(ACL_ERROR_INVALID_PARAM, "Pass a valid pointer.", \
				    #pointer " is NULL");                             \
	} while (0)

#define FAIL_NO_HOST_MEMORY() \
	FAIL(ACL_ERROR_BAD_ALLOC, "Free some host memory.", "the host is out of memory")

/* For a request that failed in a way that its caller has no better words for. */
aclError fail_request(const char *what, int err);
aclError fail_handle(const char *argument, const void *handle);

#endif
