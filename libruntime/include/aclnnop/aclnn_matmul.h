/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ACLNNOP_ACLNN_MATMUL_H
#define ACLNNOP_ACLNN_MATMUL_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * out = self @ mat2, as in NumPy: leading dimensions broadcast, and either may be a vector. Each
 * tensor is FLOAT, FLOAT16 or BF16; sums are binary32. @cubeMathType 2 rounds FLOAT inputs to
 * FLOAT16; 0, 1 and 3 keep their precision.
 */
ACLNN_API aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2,
						  aclTensor *out, int8_t cubeMathType,
						  uint64_t *workspaceSize,
						  aclOpExecutor **executor);
ACLNN_API aclnnStatus aclnnMatmul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
				  aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
