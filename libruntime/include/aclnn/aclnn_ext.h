/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Extensions for libraries of operators: vdavinci has these, and a card's toolkit does not. */
#ifndef ACLNN_ACLNN_EXT_H
#define ACLNN_ACLNN_EXT_H

#include "../acl/acl_rt.h"
#include "aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ACLEXT_MAX_RANK 8
#define ACLEXT_MAX_LAUNCHES 65536

typedef struct aclextTensorInfo {
	aclDataType dataType;
	aclFormat format;
	void *data;
	int64_t offset;
	size_t rank;
	struct aclextAxis {
		int64_t size;
		int64_t stride;
	} axis[ACLEXT_MAX_RANK];
	const aclTensor *handle;
} aclextTensorInfo;

typedef struct aclextScalarInfo {
	aclDataType dataType;
	uint64_t value[2]; /* the bytes of that type */
} aclextScalarInfo;

/* Each copies what a handle names. A message names @call, and its argument @name. */
ACL_FUNC_VISIBILITY aclnnStatus aclextReadTensor(const char *call, const char *name,
						 const aclTensor *tensor, aclextTensorInfo *info);
ACL_FUNC_VISIBILITY aclnnStatus aclextReadScalar(const char *call, const char *name,
						 const aclScalar *scalar, aclextScalarInfo *info);
/* These point into the object, which must not be destroyed while the result is in use. */
ACL_FUNC_VISIBILITY aclnnStatus aclextReadIntArray(const char *call, const char *name,
						   const aclIntArray *array, const int64_t **values,
						   size_t *count);
ACL_FUNC_VISIBILITY aclnnStatus aclextReadTensorList(const char *call, const char *name,
						     const aclTensorList *list,
						     const aclTensor *const **tensors,
						     size_t *count);

/* A 64-bit field of a launch's arguments that points into memory which may move. */
typedef struct aclextAddressField {
	size_t offset;
	/* If NULL, the workspace's address is added. Otherwise it follows aclSetTensorAddr(). */
	const aclTensor *tensor;
	void *data; /* that tensor's address now */
} aclextAddressField;

typedef struct aclextLaunch {
	aclrtFuncHandle function;
	uint32_t blockDim;
	const void *args;
	size_t argsSize;
	const aclextAddressField *fields;
	size_t fieldCount;
} aclextLaunch;

/* Copies the launches, of which there may be none. @name is the operator's, and must last. */
ACL_FUNC_VISIBILITY aclnnStatus aclextCreateExecutor(const char *name, const aclextLaunch *launches,
						     size_t launchCount, uint64_t workspaceSize,
						     aclOpExecutor **executor);
/* All of an operator's second call. */
ACL_FUNC_VISIBILITY aclnnStatus aclextRunExecutor(const char *name, void *workspace,
						  uint64_t workspaceSize, aclOpExecutor *executor,
						  aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
