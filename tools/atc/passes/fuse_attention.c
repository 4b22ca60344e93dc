// SPDX-License-Identifier: GPL-2.0 OR MIT
/* softmax(scale * q k' + bias) v becomes FlashAttention, which never stores the scores. */
#include "passes.h"

/* Takes factors that are numbers off @tensor. */
static struct tensor *without_scale(struct tensor *tensor, double *scale)
{
	for (;;) {
		struct op *times = made_by_steps(tensor, STEPS(WITH(MUL, IMMEDIATE))),
			  *op = times ?: made_by_steps(tensor, STEPS(WITH(DIV, IMMEDIATE)));

		if (!op || tensor->uses > 1 ||
		    !(op->steps->immediate > 0 && isfinite(op->steps->immediate)))
			return tensor;
		*scale *= times ? op->steps->immediate : 1 / (double)op->steps->immediate;
		tensor = op->in[0];
	}
}

/* PyTorch sets the weights of a query that sees no key to zero, which is what the kernel does. */
static struct tensor *without_guard(struct tensor *weights)
{
	struct op *choice = made_by(weights, OP_MAP),
		  *test = choice ? made_by_steps(choice->in[0],
						 STEPS(WITH(EQUAL, X1), WITH(EQUAL, IMMEDIATE))) :
				   nullptr;

	if (!test || !steps_match(choice->steps, STEPS(WITH(SELECT, IMMEDIATE))) ||
	    choice->steps[1].op || choice->steps->immediate || test->steps[1].immediate ||
	    choice->in[1] != test->in[0] || test->in[1] != test->in[0] || test->in[0]->uses != 3)
		return weights;
	return test->in[0];
}

/* With the batch of @like, in two axes. */
static struct tensor *as_heads(struct tensor *x, const struct tensor *like)
{
	struct view shape = like->view;

	for (size_t back = 1; back <= 2; back++)
		shape.axis[shape.rank - back].size = size_of(x, -(int64_t)back);
	x = expand(x, &shape);
	return reshape(x,
		       SIZES(view_span(&shape, 0, max(shape.rank, 3UL) - 3),
			     shape.rank > 2 ? size_of(x, -3) : 1, size_of(x, -2), size_of(x, -1)));
}

static struct tensor *find_attention(struct op *op)
{
	struct op *softmax = op->kind == OP_PRODUCT && op->in[IN_X]->uses == 1 ?
				     made_by(without_guard(op->in[IN_X]), OP_SOFTMAX) :
				     nullptr,
		  *sum, *scores = nullptr, *fused;
	struct tensor *bias = nullptr, *v, *k, *q;
	double scale = 1;

	if (!softmax || softmax->with.axis + 1 != (int64_t)rank_of(softmax->out) ||
	    softmax->in[0]->uses > 1 || !elements_of(softmax->out))
		return nullptr;
	sum = made_by(softmax->in[0], OP_MAP);
	sum = sum && steps_match(sum->steps, STEPS(WITH(ADD, X1))) && !sum->steps[1].op ? sum :
											  nullptr;
	for (int side = 0; !scores && side <= (sum != nullptr); side++) {
		scale = 1;
		scores = made_by(without_scale(sum ? sum->in[side] : softmax->in[0], &scale),
				 OP_PRODUCT);
		bias = sum ? sum->in[1 - side] : nullptr;
	}
	v = op->in[IN_WEIGHTS];
	/* Constants are better off packed. */
	if (!scores || v->is_constant || scores->in[IN_WEIGHTS]->is_constant ||
	    scores->out->uses > 1 || !type_is_float(type_of(scores->out)) ||
	    !view_same_shape(&scores->out->view, &softmax->out->view) ||
	    !size_of(scores->in[IN_X], -1) || !size_of(v, -1) ||
	    max(size_of(scores->in[IN_X], -1), size_of(v, -1)) > VDAVINCI_MAX_MATMUL_K)
		return nullptr;
	q = as_heads(without_scale(scores->in[IN_X], &scale), op->out);
	k = as_heads(transpose(without_scale(scores->in[IN_WEIGHTS], &scale)), op->out);
	bias = bias ? as_heads(expand(bias, &softmax->out->view), op->out) : nullptr;
	v = as_heads(v, op->out);
	fused = op_new(OP_ATTENTION, type_of(op->out), &q->view, 4,
		       (struct tensor *[]){ q, k, v, bias });
	fused->out->view.axis[3].size = size_of(v, 3);
	fused->with.number = scale;
	return reshape_like(fused->out, &op->out->view);
}

size_t fuse_attention(void)
{
	size_t count = options.on[ATTENTION_FUSION] ? graph_rewrite(find_attention) : 0;

	remove_identities();
	return count;
}
