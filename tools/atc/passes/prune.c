// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Removes the operations that nothing reads, and those that change nothing. */
#include "passes.h"

static struct tensor *keep(struct op *op)
{
	return nullptr;
}

void remove_dead_ops(void)
{
	for (size_t i = graph->ops->len; i--;) {
		struct op *op = graph->ops->pdata[i];

		if (op->is_dead || op->out->uses)
			continue;
		op_kill(op);
		graph->removed++;
	}
	graph_rewrite(keep);
}

bool is_only_for(const struct tensor *tensor, const struct op *user)
{
	uint32_t reads = 0;

	FOR_EACH_INPUT(input, user)
		reads += input == tensor;
	return reads == tensor->uses;
}

static bool changes_nothing(const struct op *op)
{
	const struct vdavinci_step *step = op->steps;
	bool scales = step->op == VDAVINCI_STEP_MUL || step->op == VDAVINCI_STEP_DIV ||
		      step->op == VDAVINCI_STEP_POW;
	bool shifts = step->op == VDAVINCI_STEP_ADD || step->op == VDAVINCI_STEP_SUB;

	return !step->op || (!step[1].op && step->x == IMMEDIATE && (scales || shifts) &&
			     step->immediate == (float)scales);
}

/* By its first part, a copy of the latest concatenation: its parts as they were, and its result. */
static GHashTable *concats;

/* One that only adds parts to an earlier one starts from that, as in a DenseNet. */
static struct tensor *extend_concat(struct op *op)
{
	const struct op *earlier = g_hash_table_lookup(concats, op->in[0]);
	struct op *copy = NEW(struct op, 1);
	struct tensor **parts;

	*copy = *op;
	g_hash_table_insert(concats, op->in[0], copy);
	if (!earlier || earlier->with.axis != op->with.axis || earlier->inputs >= op->inputs ||
	    memcmp((void *)earlier->in, (void *)op->in, earlier->inputs * sizeof(*op->in)) != 0)
		return nullptr;
	parts = NEW(struct tensor *, op->inputs);
	*parts = earlier->out;
	memcpy((void *)(parts + 1), (void *)(op->in + earlier->inputs),
	       (op->inputs - earlier->inputs) * sizeof(*parts));
	copy->out = concat(parts, 1 + op->inputs - earlier->inputs, op->with.axis);
	return copy->out;
}

static struct tensor *simplify(struct op *op)
{
	struct op *before = made_by(op->in[0], op->kind);
	bool same = op->in[0] && view_same_shape(&op->in[0]->view, &op->out->view) &&
		    type_of(op->in[0]) == type_of(op->out),
	     in_order = true;

	if (before && op->kind == OP_RESHAPE) {
		op_set_input(op, 0, before->in[0]);
		return view_same_shape(&op->in[0]->view, &op->out->view) ? op->in[0] : nullptr;
	}
	if (op->kind == OP_CONCAT && op->inputs > 1)
		return extend_concat(op);
	if (op->kind == OP_PERMUTE) {
		for (size_t i = 0; i < rank_of(op->out); i++) {
			op->with.list[i] = before ? before->with.list[op->with.list[i]] :
						    op->with.list[i];
			in_order &= op->with.list[i] == (int64_t)i;
		}
		op_set_input(op, 0, before ? before->in[0] : op->in[0]);
		return in_order ? op->in[0] : nullptr;
	}
	return same && (op->kind == OP_CONCAT ||
			(op->kind == OP_MAP && !op->role && changes_nothing(op))) ?
		       op->in[0] :
		       nullptr;
}

void remove_identities(void)
{
	g_autoptr(GHashTable) table = concats = g_hash_table_new(nullptr, nullptr);

	if (options.on[IDENTITY_REMOVAL])
		graph->removed += graph_rewrite(simplify);
	remove_dead_ops();
}
