// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Memory reuse: buffers whose live ranges do not meet may have the same offsets. The largest choose
 * first.
 */
#include "../kernels.h"
#include "../om_writer.h"
#include "passes.h"

/* A buffer that starts among more than this gets memory of its own, which keeps the time linear. */
#define MAX_LIVE 256

struct entry {
	struct buffer *buffer;
	uint64_t size;
	GPtrArray *neighbours; /* NULL if it shares with none */
};

static void touch(struct buffer *buffer, uint32_t stage)
{
	buffer->first = buffer->first ?: stage;
	buffer->last = stage;
}

static void add_workspace(struct op *op)
{
	op->workspace = NEW(struct buffer, 1);
	op->workspace->space = OM_IN_WORK;
	for (size_t i = 0; i < countof(worker_counts); i++) {
		[[gnu::cleanup(plan_fini)]] struct plan plan;

		op_plan(&plan, op, worker_counts[i]);
		op->workspace->size = max(op->workspace->size, plan.workspace_peak);
	}
	if (op->workspace->size)
		g_ptr_array_add(graph->buffers, op->workspace);
	touch(op->workspace, op->stage);
}

static int by_start(const void *a, const void *b)
{
	return (int)(*(struct entry *const *)a)->buffer->first -
	       (int)(*(struct entry *const *)b)->buffer->first;
}

static int by_size(const void *a, const void *b)
{
	uint64_t left = (*(struct entry *const *)a)->size,
		 right = (*(struct entry *const *)b)->size;

	return (left < right) - (left > right);
}

static int by_offset(const void *a, const void *b)
{
	uint64_t left = (*(struct entry *const *)a)->buffer->offset,
		 right = (*(struct entry *const *)b)->buffer->offset;

	return (left > right) - (left < right);
}

static void find_neighbours(GPtrArray *entries)
{
	g_autoptr(GPtrArray) live = g_ptr_array_new();

	g_ptr_array_sort(entries, by_start);
	FOR_EACH(struct entry, entry, entries) {
		for (size_t i = live->len; i--;) {
			if (((struct entry *)live->pdata[i])->buffer->last < entry->buffer->first)
				g_ptr_array_remove_index_fast(live, i);
		}
		if (live->len == MAX_LIVE)
			continue;
		entry->neighbours = g_ptr_array_copy(live, nullptr, nullptr);
		FOR_EACH(struct entry, other, live)
			g_ptr_array_add(other->neighbours, entry);
		g_ptr_array_add(live, entry);
	}
}

/* In the lowest gap that is large enough. */
static void place(struct entry *entry)
{
	uint64_t offset = 0;

	g_ptr_array_sort(entry->neighbours, by_offset);
	FOR_EACH(struct entry, other, entry->neighbours) {
		if (other->buffer->is_placed && other->buffer->offset < offset + entry->size)
			offset = max(offset, other->buffer->offset + other->size);
	}
	entry->buffer->offset = offset;
	entry->buffer->is_placed = true;
	graph->work_size = max(graph->work_size, offset + entry->size);
}

static struct memory_sizes measure(GPtrArray *entries)
{
	uint64_t *changes = NEW(uint64_t, graph->stages + 2);
	struct memory_sizes sizes = {};

	FOR_EACH(struct entry, entry, entries) {
		sizes.unshared += entry->size;
		changes[entry->buffer->first] += entry->size;
		changes[entry->buffer->last + 1] -= entry->size;
	}
	for (uint64_t stage = 0, live = 0; stage <= graph->stages; stage++) {
		live += changes[stage];
		sizes.least = max(sizes.least, live);
	}
	return sizes;
}

struct memory_sizes plan_memory(void)
{
	g_autoptr(GPtrArray) entries = g_ptr_array_new();

	FOR_EACH(struct op, op, graph->ops) {
		progress("planning memory", op->stage, graph->stages);
		touch(op->out->buffer, op->stage);
		FOR_EACH_INPUT(input, op)
			touch(input->buffer, op->stage);
		add_workspace(op);
	}
	FOR_EACH(struct buffer, buffer, graph->buffers) {
		struct entry *entry = NEW(struct entry, 1);

		*entry = (struct entry){ buffer, ALIGN(buffer->size, OM_ALIGN) };
		g_ptr_array_add(entries, entry);
	}
	if (options.on[MEMORY_REUSE])
		find_neighbours(entries);
	g_ptr_array_sort(entries, by_size);
	FOR_EACH(struct entry, entry, entries) {
		if (entry->neighbours)
			place(entry);
		g_clear_pointer(&entry->neighbours, g_ptr_array_unref);
	}
	FOR_EACH(struct entry, entry, entries) {
		if (entry->buffer->is_placed)
			continue;
		entry->buffer->offset = graph->work_size;
		graph->work_size += entry->size;
	}
	return measure(entries);
}
