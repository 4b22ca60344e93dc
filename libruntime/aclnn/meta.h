/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tensors and scalars as libnnopbase makes them and libopapi reads them, and how both fail. */
#ifndef META_H
#define META_H

#include <acl/acl_ext.h>
#include <aclnn/aclnn_ext.h>

#include "libruntime/common/util.h"

#define TENSOR_MAGIC 0x726f736e6574ULL
#define SCALAR_MAGIC 0x72616c616373ULL

struct aclTensor {
	uint64_t magic;
	aclDataType type;
	aclFormat format;
	void *data;
	int64_t offset;
	size_t rank;
	struct tensor_axis {
		int64_t size;
		int64_t stride;
	} axis[];
};

struct aclScalar {
	uint64_t magic;
	aclDataType type;
	alignas(uint64_t) unsigned char value[16];
};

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

#define NN_REQUIRE(call, pointer)                       \
	do {                                            \
		if (!(pointer))                         \
			return NN_NULL(call, #pointer); \
	} while (0)

static inline aclnnStatus check_tensor(const char *call, const char *name, const aclTensor *tensor)
{
	if (!tensor)
		return NN_NULL(call, name);
	if (tensor->magic != TENSOR_MAGIC)
		return NN_INVALID(call,
				  "Pass what aclCreateTensor() returned, before it is destroyed.",
				  "%s is not a live tensor", name);
	return ACLNN_SUCCESS;
}

static inline aclnnStatus check_scalar(const char *call, const char *name, const aclScalar *scalar)
{
	if (!scalar)
		return NN_NULL(call, name);
	if (scalar->magic != SCALAR_MAGIC)
		return NN_INVALID(call,
				  "Pass what aclCreateScalar() returned, before it is destroyed.",
				  "%s is not a live scalar", name);
	return ACLNN_SUCCESS;
}

#endif
