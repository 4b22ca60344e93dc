/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the examples that add vectors share. */
#ifndef EXAMPLES_SUMS_H
#define EXAMPLES_SUMS_H

#include <aclnnop/aclnn_add.h>

#include "common.h"

/* sum = a + b. The descriptors may go as soon as the work is queued. */
static inline void queue_add(void *sum, void *a, void *b, int64_t count, aclrtStream stream)
{
	void *const memory[] = { a, b, sum };
	aclScalar *one = aclCreateScalar(&(float){ 1 }, ACL_FLOAT);
	aclOpExecutor *executor;
	uint64_t workspace_size;
	aclTensor *tensors[3];
	void *workspace = NULL;

	for (int i = 0; i < 3; i++)
		tensors[i] = aclCreateTensor(&count, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &count,
					     1, memory[i]);
	CHECK(aclnnAddGetWorkspaceSize(tensors[0], tensors[1], one, tensors[2], &workspace_size,
				       &executor));
	if (workspace_size)
		workspace = device_memory(workspace_size);
	CHECK(aclnnAdd(workspace, workspace_size, executor, stream));
	for (int i = 0; i < 3; i++)
		aclDestroyTensor(tensors[i]);
	aclDestroyScalar(one);
}

static inline void check_sum(const float *sum, const float *a, const float *b, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (sum[i] != a[i] + b[i]) {
			fprintf(stderr, "element %zu is %g, not %g\n", i, sum[i], a[i] + b[i]);
			exit(EXIT_FAILURE);
		}
	}
}

#endif
