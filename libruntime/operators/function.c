// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "function.h"

#include "formulas.h"

#define MAX_ARGUMENTS (1 + VDAVINCI_MAX_INPUTS)

/*
 * A scalar decides only the kind of the type, and only if it is of a higher kind than the tensors.
 */
static uint32_t common_type(const struct argument *arguments, const struct view *views)
{
	uint32_t tensors = BOOL, scalars = BOOL;

	for (size_t i = 0; arguments[i].name; i++) {
		uint32_t *type = arguments[i].is_scalar ? &scalars : &tensors;

		if (arguments[i].promotes)
			*type = type_promote(*type, views[i].type);
	}
	return type_kind(scalars) > type_kind(tensors) ? scalars : tensors;
}

static aclnnStatus read_arguments(struct plan *plan, const struct argument *arguments,
				  struct view *views, struct view *shape)
{
	const struct view *widest = nullptr;

	shape->rank = 0;
	for (size_t i = 0; arguments[i].name; i++) {
		const struct argument *argument = &arguments[i];
		struct view own;

		if (argument->is_scalar) {
			TRY(view_of_scalar(plan->call, argument->name, argument->scalar,
					   &views[i]));
			continue;
		}
		TRY(view_of_tensor(plan->call, argument->name, argument->tensor, &views[i]));
		CHECK(argument->promotes || views[i].type == BOOL || views[i].type == U8,
		      "%s is %s, not ACL_BOOL", argument->name, type_name(views[i].type));
		own = views[i];
		if (!widest)
			*shape = own;
		else if (!view_same_shape(shape, &own) && !view_broadcast(shape, &own, 0))
			return NN_INVALID(plan->call,
					  "Counting from the last, dimensions must be equal or 1.",
					  "%s %s and %s %s do not broadcast", widest->name,
					  SHAPE(widest), argument->name, SHAPE(&views[i]));
		widest = widest && view_elements(widest) >= view_elements(&views[i]) ? widest :
										       &views[i];
	}
	return ACLNN_SUCCESS;
}

aclnnStatus plan_function(struct plan *plan, const char *out_name, const aclTensor *out,
			  const struct argument *arguments, enum result result,
			  const struct vdavinci_step *steps)
{
	static const struct vdavinci_step square[] = { SQUARED, {} };
	struct view views[MAX_ARGUMENTS], shape, dst, exact;
	struct formula formula = { .steps = steps };
	uint32_t common, type;

	TRY(read_arguments(plan, arguments, views, &shape));
	TRY(view_of_output(plan->call, out_name, out, &dst));
	TRY(check_shape(plan, &dst, &shape));
	common = common_type(arguments, views);
	if (result == FLOATING && !type_is_float(common))
		common = F32;
	type = result == BOOLEAN ? BOOL : common;
	TRY(check_cast(plan, type, &dst));

	for (size_t i = 0; arguments[i].name; i++) {
		struct view *view = &views[i];

		formula.source[i] = view;
		if (!arguments[i].is_scalar)
			continue;
		TRY(check_whole(plan, view, common));
		/*
		 * A comparison is with what the tensor's type would hold; arithmetic keeps the
		 * precision.
		 */
		*view = constant_for(view, arguments[i].is_element || (result == BOOLEAN &&
								       type_is_float(common)) ?
						   common :
						   type_widened(common));
	}

	if (steps->op == VDAVINCI_STEP_POW && formula.source[1] && views[1].place == CONSTANT &&
	    constant_value(&views[1]) == 2)
		formula.steps = square;

	/* The result has its own type first, so it rounds and overflows where a card's does. */
	if (type == dst.type || (type_is_float(common) && (type == F32 || type == BOOL))) {
		plan_map(plan, &dst, &formula);
		return ACLNN_SUCCESS;
	}
	exact = plan_value(plan, type, &formula);
	plan_copy(plan, &dst, &exact);
	return ACLNN_SUCCESS;
}
