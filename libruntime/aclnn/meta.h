/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How the calls of libnnopbase and libopapi fail. */
#ifndef META_H
#define META_H

#include <acl/acl_ext.h>
#include <aclnn/aclnn_ext.h>

#include "libruntime/common/util.h"

/* Records a message for the public function @call, and evaluates to @code. */
#define NN_FAIL(call, code, solution, ...)                                                     \
	({                                                                                     \
		aclextReportError(code, call, __FILE_NAME__, __LINE__, solution, __VA_ARGS__); \
		code;                                                                          \
	})
#define NN_INVALID(call, solution, ...) \
	NN_FAIL(call, ACLNN_ERR_PARAM_INVALID, solution, __VA_ARGS__)
#define NN_NULL(call, name) \
	NN_FAIL(call, ACLNN_ERR_PARAM_NULLPTR, "Pass a valid pointer.", "%s is NULL", name)
#define NN_RUNTIME_FAILED(call, what)                                   \
	NN_FAIL(call, ACLNN_ERR_RUNTIME_ERROR, "See the next message.", \
		"the runtime could not %s", what)

static inline void nn_end_call(const uint64_t *token)
{
	if (*token)
		aclextEndCall(*token);
}

/* The rest of the scope is one call, for the tools. */
#define NN_WATCH(call) \
	[[gnu::cleanup(nn_end_call)]] const uint64_t call_token = aclextBeginCall(call)

#define NN_REQUIRE(call, pointer)                       \
	do {                                            \
		if (!(pointer))                         \
			return NN_NULL(call, #pointer); \
	} while (0)

#endif
