// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A scale and a shift for each channel, such as a batch norm or a bias, go into the weights of the
 * layer before.
 */
#include "passes.h"

struct tensor *channel_vector(struct tensor *tensor, const struct op *layer)
{
	size_t rank = rank_of(layer->out), axis = layer->kind == OP_CONVOLUTION ? 1 : rank - 1;
	struct view vector = view_shaped(SIZES(size_of(layer->out, (int64_t)axis)));

	if (!tensor || !tensor->is_constant ||
	    (elements_of(tensor) != 1 &&
	     (rank_of(tensor) < rank - axis ||
	      size_of(tensor, (int64_t)(axis - rank)) != elements_of(tensor))))
		return nullptr;
	return expand(reshape(cast(tensor, F32), SIZES(-1)), &vector);
}

static bool takes_affine(const struct op *layer, bool shifts)
{
	bool is_norm = layer->kind == OP_LAYER_NORM || (layer->kind == OP_RMS_NORM && !shifts);

	if (!is_norm && layer->kind != OP_CONVOLUTION &&
	    (layer->kind != OP_PRODUCT || rank_of(layer->in[IN_WEIGHTS]) != 2))
		return false;
	for (size_t i = IN_WEIGHTS; i <= IN_BIAS; i++) {
		if (layer->in[i] && !layer->in[i]->is_constant)
			return false;
	}
	return type_is_float(type_of(layer->out)) &&
	       options.on[is_norm		    ? NORM_FUSION :
			  layer->kind == OP_PRODUCT ? MATMUL_FUSION :
						      CONV_FUSION];
}

/* An infinite weight would turn a zero of the input into NaN. */
static bool is_finite(struct tensor *vector)
{
	return isfinite(largest_magnitude(vector));
}

static struct tensor *absorb(struct op *op)
{
	struct op *layer = op->kind == OP_MAP && !op->role && op->in[0]->uses == 1 ? op->in[0]->op :
										     nullptr;
	const struct vdavinci_step *step = op->steps;
	bool scales = step->op == VDAVINCI_STEP_MUL || step->op == VDAVINCI_STEP_MUL_ADD,
	     shifts = step->op == VDAVINCI_STEP_ADD || step->op == VDAVINCI_STEP_MUL_ADD;
	struct tensor *scale = nullptr, *shift = nullptr, *weights, *bias;
	struct chain chain;

	if (!layer || (!scales && !shifts) || step[1].op || !takes_affine(layer, shifts) ||
	    type_of(op->out) != type_of(layer->out) ||
	    !view_same_shape(&op->out->view, &layer->out->view) || !elements_of(op->out))
		return nullptr;
	chain = chain_of(op);
	if (scales)
		scale = channel_vector(chain_operand(&chain, step, step->x), layer);
	if (shifts)
		shift = channel_vector(chain_operand(&chain, step, scales ? step->y : step->x),
				       layer);
	if ((scales && (!scale || !is_finite(scale))) || (shifts && !shift))
		return nullptr;

	weights = layer->in[IN_WEIGHTS];
	bias = layer->in[IN_BIAS];
	if (scale) {
		weights = weights ? scale_weights(weights, layer->kind == OP_CONVOLUTION ?
								   along(scale, 0, 4) :
								   scale) :
				    scale;
		bias = bias ? OP(MUL, scale, bias) : nullptr;
	}
	op_set_input(layer, IN_WEIGHTS, weights);
	op_set_input(layer, IN_BIAS, shift && bias ? OP(ADD, shift, bias) : shift ?: bias);
	layer->precision = max(layer->precision, op->precision);
	layer->fused++;
	return layer->out;
}

size_t fuse_affine(void)
{
	size_t count = graph_rewrite(absorb);

	remove_dead_ops();
	return count;
}
