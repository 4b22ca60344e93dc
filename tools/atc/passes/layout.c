// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Layout: where each tensor is, and the order of its axes in memory. A packed layer writes its
 * channels last, and other operations follow their inputs. So a reshape, a transpose or a slice is
 * mostly only another view, and the parts of a concatenation are written where they belong.
 */
#include "../kernels.h"
#include "passes.h"

#define MAX_NESTED_CONCATS 64

static struct layout_counts counts;

static struct view in_order(size_t rank, const int64_t *order)
{
	struct view like = { .rank = rank };

	for (size_t i = 0; i < rank; i++)
		like.axis[order[i]].stride = (int64_t)(rank - i);
	return like;
}

static struct view channels_last(void)
{
	return in_order(SIZES(0, 2, 3, 1));
}

/* Whether @like has an order for all the axes of @shape. */
static bool can_follow(const struct view *like, const struct view *shape)
{
	bool ordered = like->rank == shape->rank;

	for (size_t i = 0; ordered && i < shape->rank; i++)
		ordered = like->axis[i].stride || view_size(shape, i) == 1;
	return ordered;
}

/*
 * Strides that are in the order which suits the operation. Without any, the result is contiguous.
 */
static struct view preferred_order(const struct op *op)
{
	const struct tensor *out = op->out, *x = op->in[0];
	const struct op *user = out->user;
	size_t rank = rank_of(out);

	if (op->kind >= OP_DENSE)
		return op->with.is_matrix ? (struct view){} : channels_last();
	/* Heads are written where the transpose that merges them would put them. */
	if ((op->kind == OP_ATTENTION || op->kind == OP_PRODUCT) && out->uses == 1 && user &&
	    user->kind == OP_PERMUTE && user->with.list[rank - 1] + 1 == (int64_t)rank)
		return in_order(rank, user->with.list);
	/* A shuffle of the channels. */
	if (op->kind == OP_RESHAPE && rank == 4 && rank_of(x) == 5 &&
	    size_of(x, -1) == size_of(out, -1) && size_of(x, -2) == size_of(out, -2) &&
	    x->view.axis[4].stride > 1)
		return channels_last();
	if (op->kind != OP_MAP && op->kind != OP_POOL &&
	    (op->kind < OP_CONCAT || op->kind > OP_LOG_SOFTMAX))
		return (struct view){};
	FOR_EACH_INPUT(input, op) {
		if (!input->is_constant && can_follow(&input->view, &out->view))
			return input->view;
		if (op->kind == OP_GATHER)
			break;
	}
	return (struct view){};
}

/* For the first concatenation that each tensor is a part of: where that is. */
struct home {
	struct op *concat;
	int64_t start;
};

static GHashTable *homes;

static void find_homes(void)
{
	FOR_EACH(struct op, op, graph->ops) {
		int64_t start = 0;

		if (op->kind != OP_CONCAT || !options.on[CONCAT_IN_PLACE])
			continue;
		FOR_EACH_INPUT(part, op) {
			struct home *home = NEW(struct home, 1);

			*home = (struct home){ op, start };
			start += size_of(part, op->with.axis);
			if (type_of(part) == type_of(op->out) &&
			    !g_hash_table_contains(homes, part))
				g_hash_table_insert(homes, part, home);
		}
	}
}

static size_t innermost_axis(const struct view *like, const struct view *shape)
{
	struct view laid_out = *shape;

	view_lay_out_like(&laid_out, like);
	for (size_t i = 0; i < shape->rank; i++) {
		if (laid_out.axis[i].stride == 1)
			return i;
	}
	return MAX_RANK;
}

/* NOLINTNEXTLINE(misc-no-recursion): @depth limits it */
static void place(struct tensor *tensor, const struct view *like, size_t depth)
{
	const struct home *home = depth < MAX_NESTED_CONCATS ? g_hash_table_lookup(homes, tensor) :
							       nullptr;
	struct tensor *whole = home ? home->concat->out : nullptr;

	if (tensor->buffer)
		return;
	if (whole)
		place(whole, like && can_follow(like, &whole->view) ? like : nullptr, depth + 1);
	/* Elsewhere, the operation would have to write across its grain. */
	if (!whole || innermost_axis(&whole->view, &whole->view) !=
			      innermost_axis(like ?: &(struct view){}, &tensor->view)) {
		tensor_allocate(tensor, OM_IN_WORK, like);
		return;
	}
	tensor->view = view_slice(&whole->view, home->concat->with.axis, home->start,
				  size_of(tensor, home->concat->with.axis), 1);
	tensor->buffer = whole->buffer;
	counts.in_place++;
}

static struct tensor *lay_out(struct op *op)
{
	struct view view;

	if (op_is_view(op) && op_view(op, &view)) {
		op->out->view = view;
		op->out->buffer = op->in[0]->buffer;
		counts.views++;
		return nullptr;
	}
	if (op->kind == OP_POOL && op->in[0]->view.axis[1].stride == 1 && pack_op(op) &&
	    op->in[IN_WEIGHTS])
		fold(op->in[IN_WEIGHTS]);
	view = preferred_order(op);
	place(op->out, view.rank ? &view : nullptr, 0);
	counts.channels_last += rank_of(op->out) == 4 && op->out->view.axis[1].stride == 1 &&
				view_span(&op->out->view, 2, 4) > 1;
	return nullptr;
}

/*
 * Each output is written straight into the caller's buffer, by an operation that makes nothing
 * else.
 */
static void place_outputs(void)
{
	for (uint32_t i = 0; i < graph->outputs->len; i++) {
		struct port *port = graph->outputs->pdata[i];

		graph->node = port->tensor->op ? port->tensor->op->node : nullptr;
		if (port->tensor->buffer || !port->tensor->op || op_is_view(port->tensor->op)) {
			port->tensor->uses--;
			port->tensor = map(type_of(port->tensor), SOURCES(port->tensor), nullptr);
			port->tensor->is_constant = false;
			port->tensor->uses++;
		}
		tensor_allocate(port->tensor, OM_FIRST_TENSOR + graph->inputs->len + i, nullptr);
	}
}

struct layout_counts choose_layouts(void)
{
	g_autoptr(GHashTable) table = homes = g_hash_table_new(nullptr, nullptr);

	counts = (struct layout_counts){};
	remove_dead_ops();
	place_outputs();
	find_homes();
	FOR_EACH(struct op, op, graph->ops) {
		FOR_EACH_INPUT(input, op)
			input->user = op;
	}
	graph_rewrite(lay_out);
	remove_dead_ops();
	return counts;
}
