// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Sorts. */
#include "../operator.h"
#include "../order.h"

/* The first @count of the order, or all for -1. Without @valuesOut only the places are wanted. */
static aclnnStatus sort(struct plan *plan, const aclTensor *self, int64_t dim, bool descending,
			int64_t count, const aclTensor *valuesOut, struct view places)
{
	INPUT(src, self);
	OPTIONAL_OUTPUT(values, valuesOut);
	AXIS(axis, dim, &src);
	int64_t size = view_size(&src, axis);
	struct view shape = src, order;

	CHECK(count <= size && size < PLACE_RANGE,
	      "self is %s: dim needs at least k, and less than 2^31, elements", SHAPE(&src));
	shape.axis[axis].size = count < 0 ? size : count;
	TRY(check_index(plan, &places)			?:
		    fit_shape(plan, &places, &shape)	?:
		    check_type(plan, &values, src.type) ?:
							  fit_shape(plan, &values, &shape));
	if (!view_elements(&shape))
		return ACLNN_SUCCESS;

	order = plan_order(plan, &src, axis, descending, view_size(&shape, axis));
	if (values.type) {
		PROTECT(&values, &src);
		plan_indexed(plan, false, &values, &src, &order, axis);
	}
	plan_copy(plan, &places, &order);
	return ACLNN_SUCCESS;
}

OPERATOR(
	argsort, Argsort,
	"out = the places that sort self along dim. Equal elements keep their order, and NaN is the greatest.",
	const aclTensor *self, int64_t dim, bool descending, aclTensor *out)
{
	PLAN(Argsort);
	OUTPUT(places, out);
	TRY(sort(plan, self, dim, descending, -1, nullptr, places));
	return DONE;
}

OPERATOR(
	sort, Sort,
	"valuesOut = self, sorted along dim, and indicesOut their places. It is always stable, and NaN is the greatest.",
	const aclTensor *self, bool stable, int64_t dim, bool descending, aclTensor *valuesOut,
	aclTensor *indicesOut)
{
	PLAN(Sort);
	NN_REQUIRE(plan->call, valuesOut);
	OUTPUT(places, indicesOut);
	TRY(sort(plan, self, dim, descending, -1, valuesOut, places));
	return DONE;
}

OPERATOR(
	topk, Topk,
	"valuesOut = the k largest, or else smallest, elements along dim, always sorted; and indicesOut their places.",
	const aclTensor *self, int64_t k, int64_t dim, bool largest, bool sorted,
	aclTensor *valuesOut, aclTensor *indicesOut)
{
	PLAN(Topk);
	NN_REQUIRE(plan->call, valuesOut);
	OUTPUT(places, indicesOut);
	AT_LEAST(k, 0);
	TRY(sort(plan, self, dim, largest, k, valuesOut, places));
	return DONE;
}
