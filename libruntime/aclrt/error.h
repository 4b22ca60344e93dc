/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How the runtime's calls begin, and how they fail. */
#ifndef ERROR_H
#define ERROR_H

#include <acl/acl.h>
#include <acl/acl_ext.h>

#include "libruntime/common/util.h"

/* The public function that this thread is in, which messages name. */
extern thread_local const char *current_call;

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

/* The first statement of each public function that returns an aclError. */
#define ENTER() TRY(begin_call(__func__))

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

#define FAIL_HANDLE(argument, handle)                                               \
	FAIL((handle) ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM,      \
	     "Pass a handle that has been created and not yet destroyed or reset.", \
	     "%s (%p) is not a live handle of that kind", argument, handle)

#endif
