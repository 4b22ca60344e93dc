// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Finds layer norms, RMS norms and log-softmax that are written out; and moves a norm's weights
 * into a product that follows.
 */
#include "passes.h"

/* What @tensor is the mean of, along the last axis; or NULL. */
static struct tensor *mean_of(const struct tensor *tensor)
{
	struct op *division = made_by_steps(tensor, STEPS(WITH(DIV, IMMEDIATE))),
		  *sum = division ? made_by(division->in[0], OP_REDUCE) : nullptr;

	if (!sum || sum->with.reduction != SUM || !rank_of(sum->out) ||
	    sum->with.axis != 1L << (rank_of(sum->out) - 1) ||
	    division->steps->immediate != (float)size_of(sum->in[0], -1))
		return nullptr;
	return sum->in[0];
}

/* Whether @tensor is sqrt(mean(x^2) + epsilon). */
static bool is_deviation(const struct tensor *tensor, const struct tensor *x, float *epsilon)
{
	struct op *root = made_by_steps(tensor, STEPS(DO(SQRT)));
	struct op *sum = root ? made_by_steps(root->in[0], STEPS(WITH(ADD, IMMEDIATE))) : nullptr;
	struct op *square = sum ? made_by_steps(mean_of(sum->in[0]), STEPS(SQUARED)) : nullptr;

	if (!square || square->in[0] != x)
		return false;
	*epsilon = sum->steps->immediate;
	return true;
}

/* x - ln(sum(exp(x))) */
static struct tensor *find_log_softmax(struct op *op)
{
	struct op *logarithm = made_by_steps(op->in[1], STEPS(DO(LOG))), *rounding, *sum, *powers;

	if (!logarithm)
		return nullptr;
	rounding = made_by_steps(logarithm->in[0], &(struct vdavinci_step){});
	sum = made_by((rounding ?: logarithm)->in[0], OP_REDUCE);
	powers = sum ? made_by_steps(sum->in[0], STEPS(DO(EXP))) : nullptr;
	if (!powers || powers->in[0] != op->in[0] || sum->with.reduction != SUM ||
	    __builtin_popcountl(sum->with.axis) != 1)
		return nullptr;
	return along_axis(OP_LOG_SOFTMAX, op->in[0], __builtin_ctzl(sum->with.axis))->out;
}

static struct tensor *find_norm(struct op *op)
{
	struct op *inverse, *centring;
	struct tensor *x, *deviation;
	float epsilon;

	if (made_by_steps(op->out, STEPS(WITH(SUB, X1))))
		return find_log_softmax(op);
	if (!made_by_steps(op->out, STEPS(WITH(DIV, X1))) &&
	    !made_by_steps(op->out, STEPS(WITH(MUL, X1))))
		return nullptr;
	x = op->in[0];
	deviation = op->in[1];
	if (op->steps->op == VDAVINCI_STEP_MUL) {
		inverse = made_by_steps(deviation, STEPS(DO(RECIPROCAL)));
		deviation = inverse ? inverse->in[0] : nullptr;
	}
	if (!is_deviation(deviation, x, &epsilon))
		return nullptr;
	centring = made_by_steps(x, STEPS(WITH(SUB, X1)));
	if (centring && mean_of(centring->in[1]) == centring->in[0])
		return norm(OP_LAYER_NORM, centring->in[0], nullptr, nullptr, epsilon);
	return norm(OP_RMS_NORM, x, real(1), nullptr, epsilon);
}

size_t fuse_norms(void)
{
	size_t count = options.on[NORM_FUSION] ? graph_rewrite(find_norm) : 0;

	remove_dead_ops();
	return count;
}

/* The norm in front of a product, if constants are all that has to move. */
static struct op *norm_before(const struct op *op)
{
	struct op *norm = op->kind == OP_PRODUCT && !op->is_dead ?
				  made_by(op->in[IN_X], OP_LAYER_NORM) :
				  nullptr;

	if (!norm || !op->in[IN_WEIGHTS]->is_constant || rank_of(op->in[IN_WEIGHTS]) != 2 ||
	    !norm->in[IN_WEIGHTS] || !norm->in[IN_WEIGHTS]->is_constant ||
	    (norm->in[IN_BIAS] && !norm->in[IN_BIAS]->is_constant))
		return nullptr;
	return norm;
}

/* (n * g + b) W = n (diag(g) W) + b W */
static void take_weights(struct op *op, const struct op *norm)
{
	struct tensor *weights = op->in[IN_WEIGHTS];

	if (norm->in[IN_BIAS]) {
		struct view row = view_shaped(SIZES(size_of(weights, 0)));
		struct tensor *shift = product(expand(cast(norm->in[IN_BIAS], F32), &row), weights);

		op_set_input(op, IN_BIAS,
			     op->in[IN_BIAS] ? OP(ADD, shift, op->in[IN_BIAS]) : shift);
	}
	op_set_input(op, IN_WEIGHTS, scale_weights(weights, along(norm->in[IN_WEIGHTS], 0, 2)));
}

size_t fuse_norms_with_products(void)
{
	g_autoptr(GHashTable) readers = g_hash_table_new(nullptr, nullptr);
	g_autoptr(GPtrArray) products = g_ptr_array_new();
	size_t count = 0;

	FOR_EACH(struct op, op, graph->ops) {
		struct op *norm = options.on[NORM_MATMUL_FUSION] ? norm_before(op) : nullptr;

		if (norm) {
			g_hash_table_insert(
				readers, norm,
				(void *)((uintptr_t)g_hash_table_lookup(readers, norm) + 1));
			g_ptr_array_add(products, op);
		}
	}
	for (int pass = 0; pass < 2; pass++) {
		FOR_EACH(struct op, op, products) {
			struct op *norm = op->in[IN_X]->op;

			if ((uintptr_t)g_hash_table_lookup(readers, norm) != norm->out->uses)
				continue;
			if (!pass) {
				take_weights(op, norm);
				count++;
				continue;
			}
			op_set_input(norm, IN_WEIGHTS, nullptr);
			op_set_input(norm, IN_BIAS, nullptr);
		}
	}
	return count;
}
