// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Nodes that make, read or multiply quantised numbers. */
#include "sliding.h"

static struct tensor *checked_scale(struct tensor *scale)
{
	const float *values = scale->is_constant ? reals_of(scale) : nullptr;

	for (int64_t i = 0; values && i < elements_of(scale); i++) {
		if (!values[i] || !isfinite(values[i]))
			reject(BAD_SCALE, "a quantisation scale is %g", values[i]);
	}
	return scale;
}

/* A scale or a zero point, so that it broadcasts to @x. */
static struct tensor *spread(struct call *call, struct tensor *numbers, const struct tensor *x)
{
	int64_t block = get_integer(call, "block_size", 0), given = get_integer(call, "axis", 1);
	size_t axis;

	if (!numbers || elements_of(numbers) == 1)
		return numbers ? reshape(numbers, 0, nullptr) : nullptr;
	axis = axis_of(given, rank_of(x));
	if (block > 0)
		return take(numbers, OP(DIV, iota(size_of(x, (int64_t)axis), 0, 1), integer(block)),
			    axis_of(given, rank_of(numbers)));
	return along(numbers, axis, rank_of(x));
}

static void quantise_node(struct call *call)
{
	uint32_t type = get_type(call, "output_dtype", OPTIONAL(2) ? type_of(IN(2)) : U8);
	struct tensor *zero = spread(call, OPTIONAL(2), IN(0));

	attribute(call, "saturate");
	attribute(call, "precision");
	EXPECT(!type_is_float(type), "its zero point is a float");
	*call->out = quantise(cast(IN(0), F32), spread(call, checked_scale(IN(1)), IN(0)),
			      cast(zero ?: integer(0), type));
}

static void dequantise_node(struct call *call)
{
	*call->out = dequantise((struct quantised){ IN(0), spread(call, OPTIONAL(2), IN(0)) },
				spread(call, checked_scale(IN(1)), IN(0)),
				get_type(call, "output_dtype", type_of(IN(1))));
}

static void quantise_dynamically(struct call *call)
{
	struct tensor *x = IN(0), *flat = reshape(x, SIZES(-1));
	struct tensor *low = FN(F32, (remove_axis(reduce(flat, 1, LEAST), 0)), BY(MIN, 0));
	struct tensor *scale = FN(F32, (remove_axis(reduce(flat, 1, GREATEST), 0), low), BY(MAX, 0),
				  WITH(SUB, X1), BY(DIV, UINT8_MAX), DO(SAVE),
				  WITH(SELECT, SAVED, IMMEDIATE, 0, 1));

	call->out[1] = scale;
	call->out[2] = FN(U8, (low, scale), NEGATED, WITH(DIV, X1), DO(ROUND));
	call->out[0] = quantise(x, scale, call->out[2]);
}

/* Where each side's values and zero point are among the inputs; a variant has scales too. */
static struct quantised side(struct call *call, size_t which)
{
	size_t values = call->type->variant ? 3 * which : which;

	return (struct quantised){ IN(values), OPTIONAL(values + 2) };
}

static struct tensor *requantise(struct call *call, struct tensor *sums, struct tensor *left,
				 struct tensor *right)
{
	struct tensor *scale = FN(F32, (checked_scale(left), checked_scale(right)), WITH(MUL, X1));

	return quantise(FN(F32, (sums, scale), WITH(MUL, X1)), checked_scale(IN(6)), IN(7));
}

static void matmul(struct call *call)
{
	*call->out = integer_product(side(call, 0), side(call, 1));
	if (call->type->variant)
		*call->out = requantise(call, *call->out,
					rank_of(IN(1)) == 1 ? along(IN(1), 0, 2) : IN(1), IN(4));
}

static void convolution(struct call *call)
{
	struct quantised x = side(call, 0), weights = side(call, 1);
	struct sliding sliding = read_sliding(call, x.values, weights.values, false);
	struct window window = plane_window(&sliding);
	struct tensor *sums;

	SUPPORT(sliding.dimensions < MAX_DIMENSIONS, "three dimensions are not supported");
	x.values = as_planes(x.values);
	weights.values = as_planes(weights.values);
	sums = integer_convolution(x, weights, OPTIONAL(8), &window, get_integer(call, "group", 1));
	*call->out = from_planes(call->type->variant ?
					 requantise(call, sums, IN(1), along(IN(4), 1, 4)) :
					 cast(sums, I32),
				 &sliding);
}

/*
 * Codes of @from bits each along the last axis, as @count of @to bits: through their single bits,
 * the lowest first.
 */
static struct tensor *regroup_bits(struct tensor *x, int64_t from, int64_t to, int64_t count)
{
	struct view shape = x->view;
	struct tensor *places = iota(count * to, 0, 1), *codes = OP(DIV, places, integer(from)),
		      *bits;

	x = pad(reshape(x, SIZES(view_span(&shape, 0, shape.rank - 1), size_of(x, -1))),
		(int64_t[2]){}, (int64_t[]){ 0, to }, integer(0));
	bits = FN(I64,
		  (take(x, codes, 1),
		   OP(POW, integer(2),
		      FN(I64, (codes, places), WITH(MUL_ADD, IMMEDIATE, X1, 0, (float)-from)))),
		  WITH(DIV, X1), DO(SAVE), BY(DIV, 2), WITH(MUL_ADD, IMMEDIATE, SAVED, 0, -2));
	bits = OP(MUL, reshape(bits, SIZES(size_of(x, 0), count, to)),
		  OP(POW, integer(2), iota(to, 0, 1)));
	shape.axis[shape.rank - 1].size = count;
	return reshape_like(cast(reduce(bits, 0b100, SUM), U8), &shape);
}

/* With a variant, it unpacks. */
static void pack_codes(struct call *call)
{
	size_t axis = GET_AXIS(-1, IN(0)), last = rank_of(IN(0)) - 1;
	int64_t bits = get_integer(call, "bits", 0),
		count = call->type->variant ? only_integer(IN(1)) : size_of(IN(0), (int64_t)axis);
	struct tensor *x = move_axis(IN(0), axis, last);

	SUPPORT(bits > 0 && bits <= CHAR_BIT && type_of(x) == U8 &&
			get_type(call, "output_type", U8) == U8,
		"only codes of 1 to 8 bits in bytes are supported");
	EXPECT(count >= 0 && count <= size_of(x, -1) * CHAR_BIT / bits, "count is %ld", count);
	x = call->type->variant ?
		    regroup_bits(x, CHAR_BIT, bits, count) :
		    regroup_bits(x, bits, CHAR_BIT, DIV_ROUND_UP(count * bits, CHAR_BIT));
	*call->out = move_axis(x, last, axis);
}

/* clang-format off */
const struct node_type quantised_nodes[] = {
	{ "QuantizeLinear", quantise_node },
	{ "DequantizeLinear", dequantise_node },
	{ "DynamicQuantizeLinear", quantise_dynamically },
	{ "Pack", pack_codes },
	{ "Unpack", pack_codes, true },
	{ "MatMulInteger", matmul },
	{ "QLinearMatMul", matmul, true },
	{ "ConvInteger", convolution },
	{ "QLinearConv", convolution, true },
	{}
};
/* clang-format on */
