// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "graph.h"

#include <stdckdint.h>

#include "source.h"

struct graph *graph;

void graph_begin(void)
{
	graph = NEW(struct graph, 1);
	graph->ops = g_ptr_array_new();
	graph->inputs = g_ptr_array_new();
	graph->outputs = g_ptr_array_new();
	graph->buffers = g_ptr_array_new();
}

struct tensor *tensor_new(uint32_t type, const struct view *shape)
{
	struct tensor *tensor = NEW(struct tensor, 1);
	int64_t elements = 1;

	tensor->view = (struct view){ "a tensor", .type = type, .rank = shape->rank };
	for (size_t i = 0; i < shape->rank; i++) {
		tensor->view.axis[i].size = view_size(shape, i);
		EXPECT(view_size(shape, i) >= 0, "a tensor would have the shape %s", SHAPE(shape));
		EXPECT(!ckd_mul(&elements, elements, max(view_size(shape, i), 1)) &&
			       elements <= MAX_ELEMENTS,
		       "a tensor of %s is oversized: the limit is %ld elements", SHAPE(shape),
		       MAX_ELEMENTS);
	}
	return tensor;
}

void op_set_input(struct op *op, size_t slot, struct tensor *tensor)
{
	if (op->in[slot])
		op->in[slot]->uses--;
	op->in[slot] = tensor;
	if (!tensor)
		return;
	tensor->uses++;
	tensor->user = op;
	op->out->is_constant &= tensor->is_constant;
}

struct op *op_new(enum op_kind kind, uint32_t type, const struct view *shape, size_t inputs,
		  struct tensor *const *in)
{
	static uint32_t count;
	struct op *op = NEW(struct op, 1);

	EXPECT(graph->ops->len < 4 * MAX_NODES,
	       "the model is oversized: it needs more than %d operations", 4 * MAX_NODES);
	*op = (struct op){ kind,
			   graph->node,
			   tensor_new(type, shape),
			   inputs,
			   .precision = graph->precision,
			   .number = count++ };
	op->in = NEW(struct tensor *, OP_SLOTS(op));
	op->out->op = op;
	op->out->is_constant = true;
	for (size_t i = 0; i < inputs; i++)
		op_set_input(op, i, in[i]);
	g_ptr_array_add(graph->ops, op);
	return op;
}

void op_kill(struct op *op)
{
	FOR_EACH_INPUT(input, op)
		input->uses -= !op->is_dead;
	op->is_dead = true;
}

static void place(struct tensor *tensor, uint32_t space, const struct view *like, uint64_t base)
{
	struct buffer *buffer = NEW(struct buffer, 1);
	struct view *view = &tensor->view, shape = *view;

	for (size_t i = 0; i < shape.rank; i++)
		shape.axis[i].stride = like ? like->axis[i].stride : 0;
	view_lay_out_like(view, &shape);
	*buffer = (struct buffer){ view_elements(view) * vdavinci_type_size(view->type), base,
				   space };
	tensor->buffer = buffer;
	view->place = ON_DEVICE;
	view->address = base;
	/* The planners pass this on, in the address fields of a launch. */
	view->tensor = (const aclTensor *)buffer;
}

void tensor_allocate(struct tensor *tensor, uint32_t space, const struct view *like)
{
	/* Above every address of a constant. */
	static uint64_t next = VDAVINCI_ADDRESS_LIMIT;

	place(tensor, space, like, next);
	next += ALIGN(tensor->buffer->size + 1, OM_ALIGN);
	if (space == OM_IN_WORK)
		g_ptr_array_add(graph->buffers, tensor->buffer);
}

void tensor_attach(struct tensor *tensor, void *data)
{
	place(tensor, OM_IN_WEIGHTS, nullptr, (uintptr_t)data);
	tensor->is_constant = true;
}

static struct tensor *current(struct tensor *tensor)
{
	while (tensor->replacement)
		tensor = tensor->replacement;
	return tensor;
}

size_t graph_rewrite(struct tensor *(*visit)(struct op *op))
{
	g_autoptr(GPtrArray) old = graph->ops;
	size_t replaced = 0;

	graph->ops = g_ptr_array_sized_new(old->len);
	FOR_EACH(struct op, op, old) {
		struct tensor *result;

		if (op->is_dead)
			continue;
		for (size_t i = 0; i < OP_SLOTS(op); i++)
			op->in[i] = op->in[i] ? current(op->in[i]) : nullptr;
		graph->node = op->node;
		graph->precision = op->precision;
		result = visit(op);
		if (result) {
			op->out->replacement = result;
			result->uses += op->out->uses;
			op_kill(op);
			replaced++;
		} else {
			g_ptr_array_add(graph->ops, op);
		}
	}
	FOR_EACH(struct port, port, graph->outputs)
		port->tensor = current(port->tensor);
	return replaced;
}
