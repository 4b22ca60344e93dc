/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How libhccl's calls begin and fail. Inside it, a result is an int that holds an HcclResult. */
#ifndef HCCL_CALL_H
#define HCCL_CALL_H

#include <hccl/hccl.h>

#include "libruntime/aclnn/meta.h"
#include "libruntime/common/descriptor.h"

extern thread_local const char *hccl_call;

#define ENTER()               \
	hccl_call = __func__; \
	NN_WATCH(__func__)

#define FAIL(code, solution, ...) NN_FAIL(hccl_call, code, solution, __VA_ARGS__)
#define FAIL_NO_MEMORY() FAIL(HCCL_E_MEMORY, "Free some host memory.", "the host is out of memory")
#define FAIL_SYSTEM(what)                                                                       \
	FAIL(HCCL_E_SYSCALL, "Check the limits on files, threads and memory.", "cannot %s: %s", \
	     what, strerror(errno))

#define REQUIRE(pointer) \
	TRY((pointer) ? 0 : FAIL(HCCL_E_PTR, "Pass a valid pointer.", "%s is NULL", #pointer))
#define REQUIRE_BELOW(value, limit)                                                              \
	TRY((uint64_t)(value) < (limit) ? 0 :                                                    \
					  FAIL(HCCL_E_PARA, "Correct that argument.",            \
					       "%s is %lu, and has to be less than %lu", #value, \
					       (uint64_t)(value), (uint64_t)(limit)))
/* The runtime has recorded why. */
#define TRY_ACL(call) TRY((call) ? HCCL_E_RUNTIME : 0)

#endif
