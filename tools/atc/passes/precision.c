// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Chooses which tensors are stored as F16. The kernels convert as they load and store, and always
 * compute in binary32, so no operation has to be added.
 */
#include "passes.h"

#define LARGEST_HALF 65504
#define LEAST_NORMAL_HALF 0x1p-14F

static size_t halved;

static bool only_moves(const struct op *op)
{
	return op->kind <= OP_SCATTER;
}

static bool is_cube(const struct op *op)
{
	return op->kind == OP_PRODUCT || op->kind == OP_CONVOLUTION ||
	       op->kind == OP_TRANSPOSED_CONVOLUTION;
}

static bool is_sensitive(const struct op *op)
{
	if (op->precision)
		return op->precision == HIGH_PRECISION;
	return options.precision == KEEP_TYPES ||
	       (options.precision == ALLOW_F16 && op->kind >= OP_REDUCE && op->kind <= OP_RMS_NORM);
}

static bool wants_halves(const struct op *op)
{
	if (is_sensitive(op))
		return false;
	return op->precision || options.precision == FORCE_F16 || is_cube(op) ||
	       (op->kind == OP_POOL && type_of(op->in[0]) == F16);
}

static bool is_normal_half(float magnitude)
{
	return magnitude >= LEAST_NORMAL_HALF && magnitude <= LARGEST_HALF;
}

static bool fits_halves(struct tensor *weights)
{
	float largest = largest_magnitude(weights);

	return !largest || is_normal_half(largest);
}

struct tensor *scale_weights(struct tensor *weights, struct tensor *scale)
{
	struct tensor *halves = type_of(weights) == F16 ? OP(MUL, weights, scale) : nullptr;

	return halves && is_normal_half(largest_magnitude(halves)) ?
		       halves :
		       FN(F32, (weights, scale), WITH(MUL, X1));
}

static struct tensor *choose_type(struct op *op)
{
	struct tensor *weights = is_cube(op) ? op->in[IN_WEIGHTS] : nullptr;
	bool halves = wants_halves(op);

	if (op->out->is_constant)
		return nullptr;
	if (only_moves(op)) {
		halves = op_is_view(op) || !op->out->keeps_precision;
		FOR_EACH_INPUT(input, op)
			halves &= type_of(input) != F32 ||
				  (input->is_constant && op->kind == OP_PAD);
		halves &= type_of(op->in[0]) == F16;
	} else if (halves && weights && weights->is_constant && type_of(weights) == F32) {
		halves = fits_halves(weights);
		if (halves)
			op_set_input(op, IN_WEIGHTS, cast(weights, F16));
		else
			warn("node \"%s\" stays in fp32: its weights do not fit fp16",
			     op->node->name);
	}
	if (halves && type_of(op->out) == F32 && (!op->out->keeps_precision || op_is_view(op))) {
		op->out->view.type = F16;
		halved += !op_is_view(op);
	}
	return nullptr;
}

/*
 * What a node computes on the way to its results is no tensor of the model. As F16, a sum of
 * squares would overflow, and a maximum would equal none of its operands. A product is what the
 * modes are for, so it is left to them.
 */
void keep_inner_precision(size_t first)
{
	g_autoptr(GHashTable) operands = g_hash_table_new(nullptr, nullptr);

	for (size_t i = graph->ops->len; i-- > first;) {
		struct op *op = graph->ops->pdata[i];
		bool is_inner = g_hash_table_contains(operands, op->out);

		if (only_moves(op) && !is_inner)
			continue;
		op->out->keeps_precision = is_inner && !only_moves(op) && !is_cube(op);
		FOR_EACH_INPUT(input, op)
			g_hash_table_add(operands, input);
	}
}

size_t choose_precision(void)
{
	halved = 0;
	FOR_EACH(struct port, port, graph->outputs)
		port->tensor->keeps_precision = true;
	for (size_t i = graph->ops->len; i--;) {
		struct op *op = graph->ops->pdata[i];
		/*
		 * Under the default mode, a node that is marked for speed hands F16 to any other.
		 */
		bool keeps = only_moves(op) ? op->out->keeps_precision :
					      is_sensitive(op) && (op->precision ||
								   options.precision != KEEP_TYPES);

		FOR_EACH_INPUT(input, op)
			input->keeps_precision |= keeps;
	}
	graph_rewrite(choose_type);
	return halved;
}
