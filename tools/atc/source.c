// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Puts a source graph's nodes in order. */
#include "source.h"

enum state { UNSEEN, OPEN, NEEDED, PLACED };

struct vertex {
	const struct node *node;
	GPtrArray *reads; /* names */
	size_t next; /* of those, to visit */
	enum state state;
};

static void add_names(GPtrArray *reads, struct names names)
{
	for (size_t i = 0; i < names.count; i++)
		g_ptr_array_add(reads, (void *)names.name[i]);
}

/* NOLINTBEGIN(misc-no-recursion): the importer has limited the nesting of subgraphs */
static void add_reads(GPtrArray *reads, const struct node *node);

/* What a subgraph reads from outside. A value of its own may have the name of a later one there. */
static void add_outer_reads(GPtrArray *reads, const struct source_graph *inner)
{
	g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) all = g_ptr_array_new();

	for (size_t i = 0; i < inner->literal_count; i++)
		g_hash_table_add(own, (void *)inner->literals[i].name);
	for (size_t i = 0; i < inner->input_count; i++)
		g_hash_table_add(own, (void *)inner->inputs[i].name);
	for (const struct node *node = inner->nodes; node < inner->nodes + inner->node_count;
	     node++) {
		add_reads(all, node);
		for (size_t i = 0; i < node->outputs.count; i++)
			g_hash_table_add(own, (void *)node->outputs.name[i]);
	}
	add_names(all, inner->outputs);
	FOR_EACH(char, name, all) {
		if (!g_hash_table_contains(own, name))
			g_ptr_array_add(reads, name);
	}
}

static void add_reads(GPtrArray *reads, const struct node *node)
{
	add_names(reads, node->inputs);
	for (size_t i = 0; i < node->attribute_count; i++) {
		if (node->attributes[i].graph)
			add_outer_reads(reads, node->attributes[i].graph);
	}
}
/* NOLINTEND(misc-no-recursion) */

/* Depth first, over the vertices in state @from. They end up in state @to, and in @order. */
static void visit(GHashTable *producers, struct vertex *root, enum state from, enum state to,
		  GPtrArray *order)
{
	g_autoptr(GPtrArray) stack = g_ptr_array_new();

	for (struct vertex *next = root;;) {
		struct vertex *top;

		if (next && next->state == OPEN)
			fail(BAD_MODEL, "Export the model again.",
			     "the graph has a cycle, through node \"%s\" (%s)", next->node->name,
			     next->node->type);
		if (next && next->state == from) {
			next->state = OPEN;
			next->next = 0;
			g_ptr_array_add(stack, next);
		}
		if (!stack->len)
			return;
		top = stack->pdata[stack->len - 1];
		next = nullptr;
		if (top->next < top->reads->len) {
			next = g_hash_table_lookup(producers, top->reads->pdata[top->next++]);
			continue;
		}
		top->state = to;
		g_ptr_array_remove_index(stack, stack->len - 1);
		if (order)
			g_ptr_array_add(order, (void *)top->node);
	}
}

GPtrArray *source_order(const struct source_graph *source, struct names outputs)
{
	g_autoptr(GHashTable) producers = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree struct vertex *vertices = g_new0(struct vertex, source->node_count);
	GPtrArray *order = g_ptr_array_new();

	for (size_t i = 0; i < source->node_count; i++) {
		const struct node *node = &source->nodes[i];

		vertices[i] = (struct vertex){ node, g_ptr_array_new() };
		add_reads(vertices[i].reads, node);
		for (size_t j = 0; j < node->outputs.count; j++) {
			const char *name = node->outputs.name[j];

			if (*name && !g_hash_table_insert(producers, (void *)name, &vertices[i]))
				fail(BAD_MODEL, "Export the model again.",
				     "two nodes make the value \"%s\"", name);
		}
	}
	for (size_t i = 0; i < outputs.count; i++)
		visit(producers, g_hash_table_lookup(producers, outputs.name[i]), UNSEEN, NEEDED,
		      nullptr);
	/* The file's order stays, as far as it is a valid one. */
	for (size_t i = 0; i < source->node_count; i++)
		visit(producers, &vertices[i], NEEDED, PLACED, order);
	for (size_t i = 0; i < source->node_count; i++)
		g_ptr_array_unref(vertices[i].reads);
	return order;
}
