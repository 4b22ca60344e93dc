/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The launches of one operator, while its first call is collecting them. */
#ifndef PLAN_H
#define PLAN_H

#include "kernels/elementwise.h"
#include "kernels/matmul.h"
#include "libruntime/common/builtin.h"
#include "view.h"

#define MAX_PLAN_LAUNCHES 2

union kernel_args {
	struct elementwise_args elementwise;
	struct matmul_args matmul;
};

struct plan {
	const char *call;
	const char *soc;
	uint32_t workers;
	uint64_t workspace_size;
	size_t count;
	aclextLaunch launch[MAX_PLAN_LAUNCHES];
	size_t workspace_fields[MAX_PLAN_LAUNCHES][OPERANDS];
	union kernel_args args[MAX_PLAN_LAUNCHES];
};

/* Checks the two arguments that every first call ends with, and that there is a device. */
aclnnStatus plan_begin(struct plan *plan, const char *call, const uint64_t *workspaceSize,
		       aclOpExecutor *const *executor);
aclnnStatus plan_end(struct plan *plan, const char *name, uint64_t *workspaceSize,
		     aclOpExecutor **executor);

/* A launch is its arguments, then the operands in them, then the kernel. */
union kernel_args *plan_next_args(struct plan *plan);
void plan_operand(struct plan *plan, struct vdavinci_operand *operand, const struct view *view,
		  int64_t plane_stride, int64_t row_stride, int64_t column_stride);
aclnnStatus plan_launch(struct plan *plan, struct builtin *kernel, uint32_t blocks,
			size_t args_size);

/* A contiguous view in the workspace, of the shape and type of @like. */
struct view plan_temporary(struct plan *plan, const struct view *like);

/* dst = chain(src), with @input, if any, as input 0. All have one shape, with elements. */
aclnnStatus plan_elementwise(struct plan *plan, const struct view *dst, const struct view *src,
			     const struct view *input, const struct vdavinci_step *steps,
			     uint32_t step_count);

static inline aclnnStatus plan_copy(struct plan *plan, const struct view *dst,
				    const struct view *src)
{
	return plan_elementwise(plan, dst, src, nullptr, nullptr, 0);
}

/* out = a @ b, over equal batch axes. @flags are VDAVINCI_CUBE_*. */
aclnnStatus plan_matmul(struct plan *plan, const struct view *out, const struct view *a,
			const struct view *b, uint32_t flags);

#endif
