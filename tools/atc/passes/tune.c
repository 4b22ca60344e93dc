// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Times each layer's candidate tilings on this machine, and keeps the best in a file for later
 * runs.
 */
#include <jansson.h>

#include "../device.h"
#include "../kernels.h"
#include "../om_writer.h"
#include "libruntime/operators/layer.h"
#include "passes.h"

#define ROUNDS 5
#define ROUND_NS 300000
/* The cost model's choice gives way only to a clear gain. */
#define MARGIN 0.98

static json_t *read_tunings(void)
{
	json_error_t error;
	json_t *tunings;

	if (!g_file_test(options.tuning_file, G_FILE_TEST_EXISTS))
		return json_object();
	tunings = json_loads(read_text(options.tuning_file), 0, &error);
	if (!json_is_object(tunings))
		fail(BAD_FILE, "Delete it, and atc times the layers again.",
		     "%s is not a tuning file: %s", options.tuning_file,
		     tunings ? "it holds no object" : error.text);
	return tunings;
}

static const char *key_of(const struct op *op, uint32_t workers)
{
	const struct window *window = &op->with.window;

	return text_of(
		"%s %s %s to %s, weights %s %s, window %ldx%ld by %ldx%ld, %zu steps, %u workers on %s",
		op_kind_name(op->kind), type_name(type_of(op->in[IN_X])),
		SHAPE(&op->in[IN_X]->view), SHAPE(&op->out->view),
		op->in[IN_WEIGHTS] ? type_name(type_of(op->in[IN_WEIGHTS])) : "none",
		op->in[IN_WEIGHTS] ? SHAPE(&op->in[IN_WEIGHTS]->view) : "", window->size[0],
		window->size[1], window->stride[0], window->stride[1], steps_length(op->steps),
		workers, aclextGetDeviceInfo()->simd);
}

/* The same tensor, in memory that exists. */
static struct tensor *stand_in(struct tensor *tensor, GPtrArray *memories)
{
	struct tensor *copy = NEW(struct tensor, 1);
	void *memory;

	if (!tensor || tensor->is_constant)
		return tensor;
	EXPECT(!aclrtMalloc(&memory, tensor->buffer->size + 1, ACL_MEM_MALLOC_HUGE_FIRST) &&
		       !aclrtMemset(memory, tensor->buffer->size + 1, 0, tensor->buffer->size + 1),
	       "%s", device_message());
	g_ptr_array_add(memories, memory);
	*copy = *tensor;
	copy->view.address += (uintptr_t)memory - tensor->buffer->base;
	return copy;
}

static double time_cut(const struct op *op, uint32_t workers)
{
	[[gnu::cleanup(plan_fini)]] struct plan plan;
	uint64_t start, runs = 0;

	op_plan(&plan, op, workers);
	for (start = monotonic_ns(); monotonic_ns() - start < ROUND_NS; runs++)
		EXPECT(device_run(&plan), "%s", device_message());
	return (double)(monotonic_ns() - start) / (double)runs;
}

static uint32_t find_best_cut(const struct op *original, uint32_t workers)
{
	g_autoptr(GPtrArray) memories = g_ptr_array_new();
	double least[LAYER_CUTS];
	struct op op = *original;
	uint32_t best = 0;

	op.out = stand_in(op.out, memories);
	op.in = NEW(struct tensor *, OP_SLOTS(original));
	for (size_t i = 0; i < OP_SLOTS(original); i++)
		op.in[i] = stand_in(original->in[i], memories);
	for (int round = 0; round < ROUNDS; round++) {
		for (op.cut = 0; op.cut < LAYER_CUTS; op.cut++)
			least[op.cut] = fmin(round ? least[op.cut] : INFINITY,
					     time_cut(&op, workers) * (op.cut ? 1 : MARGIN));
	}
	for (uint32_t cut = 1; cut < LAYER_CUTS; cut++)
		best = least[cut] < least[best] ? cut : best;
	FOR_EACH(void, memory, memories)
		aclrtFree(memory);
	return best;
}

size_t tune(void)
{
	json_auto_t *tunings = read_tunings();
	g_autofree char *text = nullptr;
	size_t timed = 0, tiling = 0;

	while (tiling + 1 < countof(worker_counts) && worker_counts[tiling] < device_workers())
		tiling++;
	FOR_EACH(struct op, op, graph->ops) {
		const char *key = op->kind >= OP_DENSE ? key_of(op, worker_counts[tiling]) :
							 nullptr;
		const json_t *known = json_object_get(tunings, key);

		if (!key)
			continue;
		progress("tuning", op->stage, graph->stages);
		op->tuned_for = worker_counts[tiling];
		if (json_is_integer(known) && (uint64_t)json_integer_value(known) < LAYER_CUTS) {
			op->cut = json_integer_value(known);
			continue;
		}
		op->cut = find_best_cut(op, op->tuned_for);
		json_object_set_new(tunings, key, json_integer(op->cut));
		timed++;
	}
	text = json_dumps(tunings, JSON_INDENT(1) | JSON_SORT_KEYS);
	if (timed)
		write_text_file(options.tuning_file, text);
	return timed;
}
