// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <aclnnop/aclnn_add.h>

#include "plan.h"

/* An element may be overwritten only by the result that it goes into. */
static bool clobbers(const struct view *out, const struct view *input)
{
	return view_may_overlap(out, input) && !view_same_elements(out, input);
}

static aclnnStatus plan_add(struct plan *plan, const struct view *out, const struct view *self,
			    const struct view *other, float alpha)
{
	const struct vdavinci_step step = { VDAVINCI_STEP_ADD_PRODUCT, VDAVINCI_ARG_INPUT0,
					    VDAVINCI_ARG_IMMEDIATE, 0, alpha };
	uint32_t promoted = self->type == other->type ? self->type : VDAVINCI_TYPE_F32;
	struct view sum = *out;

	/* The sum has the inputs' type first, so it overflows where a card's does. */
	if (promoted != VDAVINCI_TYPE_F32)
		sum.type = promoted;
	if (sum.type == out->type && !clobbers(out, self) && !clobbers(out, other))
		return plan_elementwise(plan, out, self, other, &step, 1);
	sum = plan_temporary(plan, &sum);
	TRY(plan_elementwise(plan, &sum, self, other, &step, 1));
	return plan_copy(plan, out, &sum);
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
				     const aclScalar *alpha, aclTensor *out,
				     uint64_t *workspaceSize, aclOpExecutor **executor)
{
	struct view first, second, left, right, result;
	struct plan plan;
	float factor;

	TRY(view_of_tensor(__func__, "self", self, &first));
	TRY(view_of_tensor(__func__, "other", other, &second));
	TRY(scalar_as_float(__func__, "alpha", alpha, &factor));
	TRY(view_of_output(__func__, "out", out, &result));
	left = first;
	right = second;
	if (!view_broadcast(&left, &right, 0))
		return NN_INVALID(__func__,
				  "Counting from the last, dimensions must be equal or 1.",
				  "self %s and other %s do not broadcast", SHAPE(&first),
				  SHAPE(&second));
	if (!view_same_shape(&result, &left))
		return NN_INVALID(__func__, "Give out the broadcast shape.", "out is %s, not %s",
				  SHAPE(&result), SHAPE(&left));

	TRY(plan_begin(&plan, __func__, workspaceSize, executor));
	if (view_elements(&result))
		TRY(plan_add(&plan, &result, &left, &right, factor));
	return plan_end(&plan, "aclnnAdd", workspaceSize, executor);
}

aclnnStatus aclnnAdd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
		     aclrtStream stream)
{
	return aclextRunExecutor(__func__, workspace, workspaceSize, executor, stream);
}
