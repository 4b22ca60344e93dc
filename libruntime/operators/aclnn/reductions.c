// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reductions. The shape of an output may differ from the result's by dimensions of size 1, so
 * keepDim changes nothing.
 */
#include <math.h>

#include "../formulas.h"
#include "../operator.h"
#include "../order.h"

#define SUM VDAVINCI_REDUCE_SUM
#define MIN VDAVINCI_REDUCE_MIN
#define MAX VDAVINCI_REDUCE_MAX

struct reduction {
	struct view src, dst;
	uint32_t axes;
	int64_t count; /* of the elements that go into each result */
};

static aclnnStatus fit_result(struct plan *plan, struct reduction *reduction, const char *name,
			      const aclTensor *out, struct view *dst)
{
	struct view shape = reduction->src;

	reduction->count = 1;
	for (size_t i = 0; i < shape.rank; i++) {
		if (reduction->axes >> i & 1) {
			reduction->count *= view_size(&shape, i);
			shape.axis[i].size = 1;
		}
	}
	TRY(view_of_output(plan->call, name, out, dst) ?: fit_shape(plan, dst, &shape));
	PROTECT(dst, &reduction->src);
	return ACLNN_SUCCESS;
}

static aclnnStatus begin(struct plan *plan, const aclTensor *self, const struct ints *dims,
			 const aclTensor *out, struct reduction *reduction)
{
	TRY(view_of_tensor(plan->call, "self", self, &reduction->src));
	TRY(find_axes(plan, dims, &reduction->src, &reduction->axes));
	return fit_result(plan, reduction, "out", out, &reduction->dst);
}

#define BEGIN(name, dims_parameter)                 \
	OPTIONAL_INTS(name##_dims, dims_parameter); \
	struct reduction name;                      \
	TRY(begin(plan, self, &name##_dims, out, &name))

/* As in PyTorch, the elements are cast to @dtype first, unless that is only wider. */
static aclnnStatus cast_terms(struct plan *plan, struct view *src, aclDataType dtype,
			      const struct view *dst)
{
	TRY(check_type(plan, dst, type_of_acl(dtype)));
	if (type_promote(src->type, dst->type) != dst->type)
		*src = plan_converted(plan, src, dst->type);
	return ACLNN_SUCCESS;
}

OPERATOR(
	reduce_sum, ReduceSum,
	"out = the sum of self over dims, or over all if there are none. dtype is the type of out.",
	const aclTensor *self, const aclIntArray *dims, bool keepDims, aclDataType dtype,
	aclTensor *out)
{
	PLAN(ReduceSum);
	BEGIN(sum, dims);
	TRY(cast_terms(plan, &sum.src, dtype, &sum.dst));
	plan_reduce(plan, &sum.dst, &(struct formula){ OF(&sum.src) }, sum.axes, SUM);
	return DONE;
}

OPERATOR(
	mean, Mean,
	"out = the mean of self over dim, or over all if there are none. dtype is the type of out, a float.",
	const aclTensor *self, const aclIntArray *dim, bool keepDim, aclDataType dtype,
	aclTensor *out)
{
	struct view sum;

	PLAN(Mean);
	BEGIN(mean, dim);
	TRY(check_float(plan, &mean.dst) ?: cast_terms(plan, &mean.src, dtype, &mean.dst));
	sum = plan_reduced(plan, &(struct formula){ OF(&mean.src) }, mean.axes, SUM);
	MAP(&mean.dst, OF(&sum), BY(DIV, (float)mean.count));
	return DONE;
}

OPERATOR(
	norm, Norm,
	"out = the p-norm of self over dim, or over all if there are none. p may be 0 or infinite.",
	const aclTensor *self, const aclScalar *pScalar, const aclIntArray *dim, bool keepdim,
	aclTensor *out)
{
	PLAN(Norm);
	SCALAR(order, pScalar);
	BEGIN(norm, dim);
	float p = (float)constant_value(&order);
	struct view sum;

	TRY(check_float(plan, &norm.src) ?: check_float(plan, &norm.dst));
	if (isinf(p) || p == 1) {
		plan_reduce(plan, &norm.dst, FORMULA(OF(&norm.src), DO(ABS)), norm.axes,
			    p == 1 ? SUM :
			    p > 0  ? MAX :
				     MIN);
	} else if (p == 0) {
		plan_reduce(plan, &norm.dst, FORMULA(OF(&norm.src), TRUTH), norm.axes, SUM);
	} else if (p == 2) {
		sum = plan_reduced(plan, FORMULA(OF(&norm.src), SQUARED), norm.axes, SUM);
		MAP(&norm.dst, OF(&sum), DO(SQRT));
	} else {
		sum = plan_reduced(plan, FORMULA(OF(&norm.src), DO(ABS), BY(POW, p)), norm.axes,
				   SUM);
		MAP(&norm.dst, OF(&sum), BY(POW, 1 / p));
	}
	return DONE;
}

static aclnnStatus check_not_empty(const struct plan *plan, const struct reduction *reduction)
{
	CHECK(reduction->count || !view_elements(&reduction->dst),
	      "self is %s, so there is nothing to choose from", SHAPE(&reduction->src));
	return ACLNN_SUCCESS;
}

static aclnnStatus extreme(struct plan *plan, const aclTensor *self, const aclIntArray *dim,
			   const aclTensor *out, enum vdavinci_reduction kind)
{
	BEGIN(best, dim);

	TRY(check_not_empty(plan, &best) ?: check_type(plan, &best.dst, best.src.type));
	plan_reduce(plan, &best.dst, &(struct formula){ OF(&best.src) }, best.axes, kind);
	return ACLNN_SUCCESS;
}

/* The first place of the extreme, or of a NaN. */
static aclnnStatus find_extreme(struct plan *plan, const aclTensor *self, int64_t dim,
				const aclTensor *out, const aclTensor *indices,
				enum vdavinci_reduction kind)
{
	struct view values, best;
	struct reduction search;

	TRY(view_of_tensor(plan->call, "self", self, &search.src));
	AXIS(axis, dim, &search.src);
	search.axes = 1U << axis;
	TRY(fit_result(plan, &search, out ? "indices" : "out", indices, &search.dst));
	TRY(check_index(plan, &search.dst) ?: check_not_empty(plan, &search));
	best = plan_reduced(plan, &(struct formula){ OF(&search.src) }, search.axes, kind);
	if (out) {
		TRY(fit_result(plan, &search, "out", out, &values) ?:
			    check_type(plan, &values, search.src.type));
		plan_copy(plan, &values, &best);
	}

	plan_first_match(plan, &search.dst, &search.src, &best, axis);
	return ACLNN_SUCCESS;
}

#define EXTREMES(lower, name, word, kind)                                                     \
	OPERATOR(a##lower, A##lower,                                                          \
		 "out = the " word                                                            \
		 " of self over dim, or over all if there are none; NaN if any is.",          \
		 const aclTensor *self, const aclIntArray *dim, bool keepDim, aclTensor *out) \
	{                                                                                     \
		PLAN(A##lower);                                                               \
		TRY(extreme(plan, self, dim, out, kind));                                     \
		return DONE;                                                                  \
	}                                                                                     \
	OPERATOR(lower, name, "out = the " word " of all of self; NaN if any is.",            \
		 const aclTensor *self, aclTensor *out)                                       \
	{                                                                                     \
		PLAN(name);                                                                   \
		TRY(extreme(plan, self, nullptr, out, kind));                                 \
		return DONE;                                                                  \
	}                                                                                     \
	OPERATOR(arg##lower, Arg##name,                                                       \
		 "out = the first place along dim of the " word " element, or of a NaN.",     \
		 const aclTensor *self, int64_t dim, bool keepdim, aclTensor *out)            \
	{                                                                                     \
		PLAN(Arg##name);                                                              \
		TRY(find_extreme(plan, self, dim, nullptr, out, kind));                       \
		return DONE;                                                                  \
	}                                                                                     \
	OPERATOR(lower##_dim, name##Dim,                                                      \
		 "out = the " word " element along dim, and indices its first place.",        \
		 const aclTensor *self, int64_t dim, bool keepdim, aclTensor *out,            \
		 aclTensor *indices)                                                          \
	{                                                                                     \
		PLAN(name##Dim);                                                              \
		NN_REQUIRE(plan->call, out);                                                  \
		TRY(find_extreme(plan, self, dim, out, indices, kind));                       \
		return DONE;                                                                  \
	}

EXTREMES(max, Max, "greatest", MAX)
EXTREMES(min, Min, "least", MIN)

static aclnnStatus count_truths(struct plan *plan, const aclTensor *self, const aclIntArray *dim,
				const aclTensor *out, bool all)
{
	BEGIN(test, dim);
	/* It counts the elements that would decide against the answer for no elements. */
	struct view against =
		plan_reduced(plan, FORMULA(OF(&test.src, REAL(0)), WITH(EQUAL, X1), BY(EQUAL, all)),
			     test.axes, SUM);

	MAP(&test.dst, OF(&against), BY(EQUAL, 0), BY(EQUAL, all));
	return ACLNN_SUCCESS;
}

#define TRUTHS(header, name, word, all)                                                        \
	OPERATOR(header, name, "out = whether " word " element of self over dim is not zero.", \
		 const aclTensor *self, const aclIntArray *dim, bool keepdim, aclTensor *out)  \
	{                                                                                      \
		PLAN(name);                                                                    \
		TRY(count_truths(plan, self, dim, out, all));                                  \
		return DONE;                                                                   \
	}

TRUTHS(all, All, "each", true)
TRUTHS(any, Any, "any", false)

OPERATOR(cumsum, Cumsum, "out[i] = self[0] + ... + self[i] along dim. dtype is the type of out.",
	 const aclTensor *self, int64_t dim, aclDataType dtype, aclTensor *out)
{
	PLAN(Cumsum);
	INPUT(src, self);
	OUTPUT(dst, out);
	AXIS(axis, dim, &src);
	TRY(fit_shape(plan, &dst, &src) ?: cast_terms(plan, &src, dtype, &dst));
	plan_scan(plan, &dst, &src, axis, STEPS(WITH(ADD, X1)));
	return DONE;
}
