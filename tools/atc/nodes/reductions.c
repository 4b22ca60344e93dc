// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reductions and scans. */
#include "node.h"

enum reduction { TOTAL, SMALLEST, LARGEST, MEAN, PRODUCT, L1, L2, SQUARES, LOG_SUM, LOG_SUM_EXP };

static struct tensor *scan(struct tensor *x, size_t axis, enum vdavinci_step_op step)
{
	struct op *op = along_axis(OP_SCAN, x, axis);

	op->with.step = step;
	return op->out;
}

/* One more element in front. */
static struct tensor *prepend(struct tensor *x, size_t axis, struct tensor *value)
{
	int64_t before[MAX_RANK] = {};

	before[axis] = 1;
	return pad(x, before, (int64_t[MAX_RANK]){}, value);
}

static struct tensor *multiply_along(struct tensor *x, uint32_t axes)
{
	for (size_t i = 0; i < rank_of(x); i++) {
		if (axes >> i & 1)
			x = slice(scan(prepend(x, i, integer(1)), i, VDAVINCI_STEP_MUL), i,
				  size_of(x, (int64_t)i), 1, 1);
	}
	return x;
}

static struct tensor *extreme(struct tensor *x, uint32_t axes, enum vdavinci_reduction kind)
{
	struct tensor *result = reduce(x, axes, kind);

	if (elements_of(x))
		return result;
	/* A cast saturates. */
	return expand(cast(real(kind == LEAST	   ? INFINITY :
				type_of(x) == BOOL ? 0 :
						     -INFINITY),
			   type_of(x)),
		      &result->view);
}

static struct tensor *log_sum_exp(struct tensor *x, uint32_t axes)
{
	struct tensor *largest = extreme(cast(x, F32), axes, GREATEST);
	struct tensor *shift = FN(F32, (largest), DO(SAVE), DO(ABS), BY(LESS, INFINITY),
				  WITH(SELECT, SAVED, IMMEDIATE));

	return FN(F32, (reduce(FN(F32, (x, shift), WITH(SUB, X1), DO(EXP)), axes, SUM), shift),
		  DO(LOG), WITH(ADD, X1));
}

static struct tensor *reduce_by(enum reduction kind, struct tensor *x, uint32_t axes)
{
	uint32_t wide = type_widened(type_of(x));

	/* clang-format off */
	switch (kind) {
	case TOTAL:	return reduce(x, axes, SUM);
	case SMALLEST:	return extreme(x, axes, LEAST);
	case LARGEST:	return extreme(x, axes, GREATEST);
	case MEAN:	return mean(x, axes);
	case PRODUCT:	return multiply_along(x, axes);
	case L1:	return reduce(FN(wide, (x), DO(ABS)), axes, SUM);
	case L2:	return FN(F32, (reduce(FN(wide, (x), SQUARED), axes, SUM)), DO(SQRT));
	case SQUARES:	return reduce(FN(wide, (x), SQUARED), axes, SUM);
	case LOG_SUM:	return FN(F32, (reduce(x, axes, SUM)), DO(LOG));
	default:	return log_sum_exp(x, axes);
	}
	/* clang-format on */
}

static void finish(struct call *call, struct tensor *result, uint32_t axes)
{
	*call->out = get_integer(call, "keepdims", 1) ? result : drop_axes(result, axes);
}

static void reduction(struct call *call)
{
	struct ints listed = get_integers(call, "axes", 1);
	bool all = !get_integer(call, "noop_with_empty_axes", 0) && !listed.count;
	uint32_t axes = all ? axes_from(IN(0), 0) : axes_of(listed, rank_of(IN(0)));

	finish(call, cast(reduce_by(call->type->variant, IN(0), axes), type_of(IN(0))), axes);
}

static void global_pool(struct call *call)
{
	*call->out =
		cast(reduce_by(call->type->variant, IN(0), axes_from(IN(0), 2)), type_of(IN(0)));
}

static void global_lp_pool(struct call *call)
{
	float p = (float)get_integer(call, "p", 2);

	*call->out = FN(type_of(IN(0)),
			(reduce(FN(F32, (IN(0)), DO(ABS), BY(POW, p)), axes_from(IN(0), 2), SUM)),
			BY(POW, 1 / p));
}

static struct tensor *reversed(struct tensor *x, size_t axis)
{
	return slice(x, axis, size_of(x, (int64_t)axis) - 1, size_of(x, (int64_t)axis), -1);
}

static struct tensor *first_extreme(struct tensor *x, size_t axis, enum vdavinci_reduction kind)
{
	struct tensor *best = reduce(x, 1U << axis, kind);
	struct op *op = op_new(OP_FIRST_MATCH, I64, &best->view, 2, (struct tensor *[]){ x, best });

	EXPECT(size_of(x, (int64_t)axis), "there is nothing to choose from");
	op->with.axis = (int64_t)axis;
	return op->out;
}

static void arg_extreme(struct call *call)
{
	size_t axis = GET_AXIS(0, IN(0));
	bool last = get_integer(call, "select_last_index", 0);
	struct tensor *place =
		first_extreme(last ? reversed(IN(0), axis) : IN(0), axis, call->type->variant);

	finish(call, last ? OP(SUB, integer(size_of(IN(0), (int64_t)axis) - 1), place) : place,
	       1U << axis);
}

/* Before opset 13, the axes from that one on count as one. */
static void softmax(struct call *call)
{
	const struct view *shape = &IN(0)->view;
	size_t axis = GET_AXIS(call->opset < 13 ? 1 : -1, IN(0));
	struct tensor *x = IN(0);

	if (call->opset < 13 && axis + 1 < shape->rank) {
		x = reshape(x,
			    SIZES(view_span(shape, 0, axis), view_span(shape, axis, shape->rank)));
		axis = 1;
	}
	EXPECT(type_is_float(shape->type), "its input is not floats");
	if (call->type->variant != OP_FIRST_MATCH)
		x = along_axis(call->type->variant, x, axis)->out;
	else if (elements_of(x))
		x = FN(shape->type,
		       (first_extreme(x, axis, GREATEST),
			iota(size_of(x, (int64_t)axis), axis, rank_of(x))),
		       WITH(EQUAL, X1));
	*call->out = reshape_like(x, shape);
}

static void cumulate(struct call *call)
{
	size_t axis = axis_of(only_integer(IN(1)), rank_of(IN(0)));
	bool backwards = get_integer(call, "reverse", 0);
	struct tensor *x = backwards ? reversed(IN(0), axis) : IN(0);

	if (get_integer(call, "exclusive", 0))
		x = slice(prepend(x, axis, integer(call->type->variant == VDAVINCI_STEP_MUL)), axis,
			  0, size_of(x, (int64_t)axis), 1);
	x = scan(x, axis, call->type->variant);
	*call->out = backwards ? reversed(x, axis) : x;
}

static void cumulate_logarithms(struct call *call)
{
	EXPECT(type_is_float(type_of(IN(0))), "its input is not floats");
	*call->out = scan(IN(0), GET_AXIS(0, IN(0)), VDAVINCI_STEP_LOG);
}

/* clang-format off */
const struct node_type reduction_nodes[] = {
	{ "ReduceSum", reduction, TOTAL },
	{ "ReduceMin", reduction, SMALLEST },
	{ "ReduceMax", reduction, LARGEST },
	{ "ReduceMean", reduction, MEAN },
	{ "ReduceProd", reduction, PRODUCT },
	{ "ReduceL1", reduction, L1 },
	{ "ReduceL2", reduction, L2 },
	{ "ReduceSumSquare", reduction, SQUARES },
	{ "ReduceLogSum", reduction, LOG_SUM },
	{ "ReduceLogSumExp", reduction, LOG_SUM_EXP },
	{ "GlobalAveragePool", global_pool, MEAN },
	{ "GlobalMaxPool", global_pool, LARGEST },
	{ "GlobalLpPool", global_lp_pool },
	{ "ArgMin", arg_extreme, LEAST },
	{ "ArgMax", arg_extreme, GREATEST },
	{ "Softmax", softmax, OP_SOFTMAX },
	{ "LogSoftmax", softmax, OP_LOG_SOFTMAX },
	{ "Hardmax", softmax, OP_FIRST_MATCH },
	{ "CumSum", cumulate, VDAVINCI_STEP_ADD },
	{ "LogCumSumExp", cumulate_logarithms },
	{ "CumProd", cumulate, VDAVINCI_STEP_MUL },
	{}
};
/* clang-format on */
