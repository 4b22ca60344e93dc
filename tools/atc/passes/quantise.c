// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A product or a convolution of two dequantised operands runs on their integers. */
#include "libruntime/operators/layer.h"
#include "passes.h"

/* So many products of bytes, each less its zero point, always fit an I32. */
#define MAX_TERMS (INT32_MAX / (UINT8_MAX * UINT8_MAX))

struct operand {
	struct quantised numbers;
	struct tensor *scale;
};

static bool is_byte(uint32_t type)
{
	return type == I8 || type == U8;
}

/* Its scale is one number, or if there is a @channel_axis one for each element of that. */
static bool find_operand(struct tensor *tensor, size_t channel_axis, struct operand *operand)
{
	struct op *turn = made_by(tensor, OP_PERMUTE),
		  *op = made_by(turn ? turn->in[0] : tensor, OP_MAP);

	if (!op || op->role != DEQUANTISES || !is_byte(type_of(op->in[0])) ||
	    !op->scale->is_constant || (op->zero && !op->zero->is_constant))
		return false;
	if (turn && channel_axis < MAX_RANK)
		channel_axis = turn->with.list[channel_axis];
	for (struct tensor **each = (struct tensor *[]){ op->scale, op->zero, nullptr }; *each;
	     each++) {
		if (elements_of(*each) != 1 &&
		    (channel_axis >= rank_of(*each) ||
		     elements_of(*each) != size_of(*each, (int64_t)channel_axis)))
			return false;
	}
	operand->numbers.values = turn ? permute(op->in[0], rank_of(tensor), turn->with.list) :
					 op->in[0];
	operand->numbers.zero = op->zero ? reshape(op->zero, SIZES(-1)) : nullptr;
	operand->scale = cast(reshape(op->scale, SIZES(-1)), F32);
	return true;
}

static bool suits_the_cube(const struct op *op)
{
	const struct tensor *weights = op->in[IN_WEIGHTS];

	if (op->kind == OP_PRODUCT)
		return size_of(weights, -2) <= MAX_TERMS;
	return view_span(&weights->view, 1, 4) <= MAX_TERMS &&
	       dense_fits(&op->with.window, size_of(weights, 1)) &&
	       (op->with.groups == 1 || size_of(weights, 1) > 1);
}

/* Whether a bias was quantised in units of @scale. */
static bool is_in_units(const struct tensor *bias, struct tensor *scale)
{
	const struct op *op = made_by(bias, OP_MAP);

	return op && op->role == DEQUANTISES && type_of(op->in[0]) == I32 &&
	       op->scale->is_constant &&
	       largest_magnitude(FN(F32, (op->scale, scale), WITH(DIV, X1), BY(SUB, 1))) < 1e-6F;
}

static struct tensor *convert(struct op *op)
{
	struct tensor *scale, *sums, *bias = op->kind == OP_CONVOLUTION ? op->in[IN_BIAS] : nullptr,
				     *result;
	bool convolves = op->kind == OP_CONVOLUTION, quantised_bias;
	struct operand x, weights;

	if ((!convolves && op->kind != OP_PRODUCT) || op->out->is_constant ||
	    !type_is_float(type_of(op->out)) || !suits_the_cube(op) ||
	    !find_operand(op->in[IN_X], MAX_RANK, &x) ||
	    !find_operand(op->in[IN_WEIGHTS], convolves ? 0 : rank_of(op->in[IN_WEIGHTS]) - 1,
			  &weights))
		return nullptr;
	scale = OP(MUL, weights.scale, x.scale);
	if (!convolves)
		return FN(type_of(op->out), (integer_product(x.numbers, weights.numbers), scale),
			  WITH(MUL, X1));

	/* The sums start from such a bias. Any other is added afterwards. */
	quantised_bias = is_in_units(bias, scale);
	sums = integer_convolution(
		x.numbers, weights.numbers,
		quantised_bias ? FN(I32, (bias, scale), WITH(DIV, X1), DO(ROUND)) : nullptr,
		&op->with.window, op->with.groups);
	result = FN(type_of(op->out), (sums, along(scale, 1, 4)), WITH(MUL, X1));
	return bias && !quantised_bias ? OP(ADD, result, along(bias, 1, 4)) : result;
}

size_t use_integers(void)
{
	size_t count = options.on[QUANTISED_FUSION] ? graph_rewrite(convert) : 0;

	remove_dead_ops();
	return count;
}
