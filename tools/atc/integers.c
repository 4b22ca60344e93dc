// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Quantised arithmetic, in terms of what the cube multiplies: U8 by packed I8, or I8 by I8. */
#include "build.h"
#include "libruntime/operators/layer.h"

#define SIGN_OFFSET 128
/* Sums of this many products of bytes are exact in binary32. */
#define MAX_EXACT_TERMS 256

static struct tensor *flip_sign(struct tensor *x)
{
	struct tensor *flipped;

	if (x->op && x->op->role == FLIPS_SIGN)
		return x->op->in[0];
	flipped = FN(type_of(x) == I8 ? U8 : I8, (x),
		     BY(ADD, type_of(x) == I8 ? SIGN_OFFSET : -SIGN_OFFSET));
	flipped->op->role = FLIPS_SIGN;
	return flipped;
}

/* The same numbers as @type, and their zero as I32. */
static struct quantised convert(struct quantised x, uint32_t type)
{
	SUPPORT(type_of(x.values) == I8 || type_of(x.values) == U8,
		"an operand is %s, not INT8 or UINT8", type_name(type_of(x.values)));
	x.zero = x.zero ? cast(x.zero, I32) : cast(integer(0), I32);
	if (type_of(x.values) == type)
		return x;
	return (struct quantised){ flip_sign(x.values),
				   OP(ADD, x.zero,
				      integer(type == U8 ? SIGN_OFFSET : -SIGN_OFFSET)) };
}

static bool is_zero(struct tensor *tensor)
{
	struct ints numbers = tensor->is_constant ? integers_of(tensor) : (struct ints){};

	for (size_t i = 0; i < numbers.count; i++) {
		if (numbers.values[i])
			return false;
	}
	return tensor->is_constant;
}

/* sums - factor * terms. The cube starts from it if it is a constant for each output. */
static struct tensor *subtract(struct tensor *sums, struct tensor *factor, struct tensor *terms,
			       size_t channel_axis)
{
	struct tensor *amount = FN(I32, (factor, terms), WITH(MUL, X1), BY(MUL, -1));
	struct op *op = sums->op;

	if (op->kind == OP_MAP || type_of(op->in[IN_X]) != U8 || !amount->is_constant ||
	    elements_of(factor) != 1 || elements_of(amount) != size_of(sums, (int64_t)channel_axis))
		return OP(ADD, sums, amount);
	amount = reshape(amount, SIZES(-1));
	amount = op->in[IN_BIAS] ? OP(ADD, amount, op->in[IN_BIAS]) : amount;
	op_set_input(op, IN_BIAS, amount);
	return sums;
}

struct tensor *integer_product(struct quantised a, struct quantised b)
{
	int64_t depth;
	struct tensor *sums;

	SUPPORT(min(rank_of(a.values), rank_of(b.values)) >= 2, "an operand is a vector");
	depth = size_of(b.values, -2);
	a = convert(a, rank_of(b.values) == 2 && b.values->is_constant &&
				       dense_fits(&(struct window){ { 1, 1 } }, depth) ?
			       U8 :
			       I8);
	b = convert(b, I8);
	if (rank_of(a.zero) == 1)
		a.zero = reshape(a.zero, SIZES(-1, 1));
	sums = product(a.values, b.values);
	if (!is_zero(a.zero))
		sums = subtract(sums, a.zero,
				reduce(cast(b.values, I32), 1U << (rank_of(b.values) - 2), SUM),
				rank_of(sums) - 1);
	if (is_zero(b.zero))
		return sums;
	return FN(I32,
		  (a.zero, integer(depth),
		   reduce(cast(a.values, I32), 1U << (rank_of(a.values) - 1), SUM), b.zero, sums),
		  WITH(MUL, X1), WITH(SUB, X2), WITH(MUL_ADD, X3, X4));
}

static struct tensor *centred(struct quantised x)
{
	return FN(F32, (x.values, x.zero), WITH(SUB, X1));
}

/* With x's zero around it. The weights' zero is taken to be 0. */
static struct tensor *convolve_bytes(struct quantised x, struct tensor *weights,
				     struct tensor *bias, struct window window, int64_t groups)
{
	struct tensor *sums, *totals = along(reduce(cast(weights, I32), 0b1110, SUM), 1, 4);

	if (!x.zero->is_constant) {
		x.values = pad(x.values, (int64_t[]){ 0, 0, window.before[0], window.before[1] },
			       (int64_t[]){ 0, 0, window.after[0], window.after[1] }, x.zero);
		memset(window.before, 0, sizeof(window.before));
	}
	sums = convolve(OP_CONVOLUTION, x.values, weights,
			bias && bias->is_constant ? bias : nullptr, &window, groups);
	sums->op->with.fill = x.zero->is_constant ? *integers_of(x.zero).values : 0;
	sums = is_zero(x.zero) ? sums : subtract(sums, x.zero, totals, 1);
	return bias && !bias->is_constant ? OP(ADD, sums, along(bias, 1, 4)) : sums;
}

struct tensor *integer_convolution(struct quantised x, struct quantised weights,
				   struct tensor *bias, const struct window *window, int64_t groups)
{
	struct tensor *sums, *ones;

	x = convert(x, U8);
	weights = convert(weights, I8);
	x.zero = reshape(x.zero, 0, nullptr);
	/* The cube would waste all but one of its columns. */
	if (groups > 1 && size_of(weights.values, 1) == 1 &&
	    window->size[0] * window->size[1] <= MAX_EXACT_TERMS) {
		weights.zero = along(weights.zero, 0, 4);
		sums = convolve(OP_CONVOLUTION, centred(x), centred(weights),
				bias ? cast(bias, F32) : nullptr, window, groups);
		sums->op->precision = HIGH_PRECISION;
		return sums;
	}
	SUPPORT(dense_fits(window, size_of(weights.values, 1)),
		"the window is too large for integers");
	sums = convolve_bytes(x, weights.values, bias, *window, groups);
	if (is_zero(weights.zero))
		return sums;
	ones = expand(cast(integer(1), I8), &weights.values->view);
	return FN(I32,
		  (convolve_bytes(x, ones, nullptr, *window, groups), along(weights.zero, 1, 4),
		   sums),
		  BY(MUL, -1), WITH(MUL_ADD, X1, X2));
}

struct tensor *quantise(struct tensor *x, struct tensor *scale, struct tensor *zero)
{
	/* The cube takes U8. What reads the result as I8 mostly sees through the flip. */
	bool flips = type_of(zero) == I8 && !x->is_constant;
	struct tensor *result;

	zero = flips ? flip_sign(zero) : zero;
	if (is_zero(zero))
		result = FN(type_of(zero), (x, scale), WITH(DIV, X1), DO(ROUND));
	else
		result = FN(type_of(zero), (x, scale, zero), WITH(DIV, X1), DO(ROUND),
			    WITH(ADD, X2));
	result->op->role = QUANTISES;
	return flips ? flip_sign(result) : result;
}

struct tensor *dequantise(struct quantised x, struct tensor *scale, uint32_t type)
{
	struct tensor *result;

	if (x.values->op && x.values->op->role == FLIPS_SIGN)
		x = convert(x, type_of(x.values->op->in[0]));
	if (!x.zero || is_zero(x.zero))
		result = FN(type, (x.values, scale), WITH(MUL, X1));
	else
		result = FN(type, (x.values, x.zero, scale), WITH(SUB, X1), WITH(MUL, X2));
	result->op->role = DEQUANTISES;
	result->op->scale = scale;
	result->op->zero = x.zero;
	return result;
}
