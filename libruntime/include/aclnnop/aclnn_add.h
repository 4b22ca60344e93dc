/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ACLNNOP_ACLNN_ADD_H
#define ACLNNOP_ACLNN_ADD_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = self + alpha * other, with broadcasting. Each tensor is FLOAT, FLOAT16 or BF16. */
ACLNN_API aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
					       const aclScalar *alpha, aclTensor *out,
					       uint64_t *workspaceSize, aclOpExecutor **executor);
ACLNN_API aclnnStatus aclnnAdd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
			       aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
