// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <aclnnop/aclnn_matmul.h>
#include <string.h>

#include "plan.h"

enum cube_math_type { KEEP_DTYPE, ALLOW_FP32_DOWN_PRECISION, USE_FP16, USE_HF32 };

static aclnnStatus check_math_type(const struct plan *plan, int math_type, const struct view *a,
				   const struct view *b)
{
	bool single = a->type == VDAVINCI_TYPE_F32 || b->type == VDAVINCI_TYPE_F32;

	if (math_type < KEEP_DTYPE || math_type > USE_HF32)
		return NN_INVALID(plan->call, "Use 0, 1, 2 or 3.", "cubeMathType is %d", math_type);
	if (math_type == KEEP_DTYPE && single && !strcmp(plan->soc, "Ascend910A"))
		return NN_INVALID(plan->call, "Use cubeMathType 1.",
				  "cubeMathType is 0, but this chip's cube cannot keep ACL_FLOAT");
	return ACLNN_SUCCESS;
}

/* Turns all three into batches of matrices of one batch shape. */
static aclnnStatus match_shapes(const char *call, struct view *a, struct view *b, struct view *out)
{
	bool row_vector = a->rank == 1, column_vector = b->rank == 1;
	struct view expected, self = *a, mat2 = *b;
	size_t rank;

	if (!a->rank || !b->rank)
		return NN_INVALID(call, "Give it at least one dimension.", "%s has no dimensions",
				  a->rank ? b->name : a->name);
	if (row_vector)
		view_insert_axis(a, 0);
	if (column_vector)
		view_insert_axis(b, 1);
	if (a->axis[a->rank - 1].size != b->axis[b->rank - 2].size || !view_broadcast(a, b, 2))
		return NN_INVALID(call,
				  "Multiply [..., m, k] by [..., k, n]; the dots must broadcast.",
				  "self %s and mat2 %s cannot be multiplied", SHAPE(&self),
				  SHAPE(&mat2));

	rank = a->rank;
	expected = *a;
	expected.axis[rank - 1] = b->axis[rank - 1];
	if (column_vector)
		view_remove_axis(&expected, rank - 1);
	if (row_vector)
		view_remove_axis(&expected, rank - 2);
	if (!view_same_shape(out, &expected))
		return NN_INVALID(call, "Give out the product's shape.", "out is %s, not %s",
				  SHAPE(out), SHAPE(&expected));

	if (row_vector)
		view_insert_axis(out, rank - 2);
	if (column_vector)
		view_insert_axis(out, rank - 1);
	return ACLNN_SUCCESS;
}

static aclnnStatus plan_product(struct plan *plan, const struct view *out, const struct view *a,
				const struct view *b, uint32_t flags)
{
	struct view product;

	if (!view_may_overlap(out, a) && !view_may_overlap(out, b))
		return plan_matmul(plan, out, a, b, flags);
	product = plan_temporary(plan, out);
	TRY(plan_matmul(plan, &product, a, b, flags));
	return plan_copy(plan, out, &product);
}

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2,
					aclTensor *out, int8_t cubeMathType,
					uint64_t *workspaceSize, aclOpExecutor **executor)
{
	struct view a, b, result;
	struct plan plan;

	TRY(view_of_tensor(__func__, "self", self, &a));
	TRY(view_of_tensor(__func__, "mat2", mat2, &b));
	TRY(view_of_output(__func__, "out", out, &result));
	TRY(match_shapes(__func__, &a, &b, &result));
	TRY(plan_begin(&plan, __func__, workspaceSize, executor));
	TRY(check_math_type(&plan, cubeMathType, &a, &b));

	if (view_elements(&result))
		TRY(plan_product(&plan, &result, &a, &b,
				 cubeMathType == USE_FP16 ? VDAVINCI_CUBE_ROUND_F16 : 0));
	return plan_end(&plan, "aclnnMatmul", workspaceSize, executor);
}

aclnnStatus aclnnMatmul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
			aclrtStream stream)
{
	return aclextRunExecutor(__func__, workspace, workspaceSize, executor, stream);
}
