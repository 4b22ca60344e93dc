// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Puts independent branches on streams. That pays only for operations that are too small to occupy
 * a second worker themselves, and only if the branches are long enough to be worth two hand-overs.
 * The branches of one join are a stage of their own, just in front of it.
 */
#include "../kernels.h"
#include "passes.h"

/* In nanoseconds. */
#define LAUNCH_COST 400
#define HAND_OVER_COST 15000
#define MACS_PER_NS 30
#define ELEMENTS_PER_NS 4
/* Within a stage no memory is reused. */
#define MAX_STAGE_BYTES (4 << 20)
/*
 * Branches that turn out not to pay are explored again from the next join, so many times on
 * average.
 */
#define VISITS_PER_OP 16

struct estimate {
	double cost; /* negative if it occupies several workers */
	uint32_t reads; /* of its result, by the branch that is growing */
	uint32_t branch; /* that those count for */
	bool is_taken;
	GPtrArray *stage; /* that goes in front of it */
};

struct scheduler {
	struct estimate *estimates; /* by the operations' numbers */
	uint32_t branches;
	int64_t visits;
};

static double cost_of(const struct op *op)
{
	[[gnu::cleanup(plan_fini)]] struct plan plan;
	double elements = (double)elements_of(op->out), terms = 0;

	op_plan(&plan, op, 2);
	for (size_t i = 0, cursor = 0; i < plan.count; i++) {
		if (plan_record(&plan, &cursor).launch.blockDim > 1)
			return -1;
	}
	if (op->kind > OP_MAP && op->in[IN_WEIGHTS])
		terms = (double)elements_of(op->in[IN_WEIGHTS]) /
			fmax((double)size_of(op->out,
					     op->kind == OP_PRODUCT || op->with.is_matrix ? -1 : 1),
			     1);
	return plan.count ?
		       (double)plan.count * LAUNCH_COST +
			       elements * ((1 + (double)steps_length(op->steps)) / ELEMENTS_PER_NS +
					   terms / MACS_PER_NS) :
		       0;
}

/* Adds what only the branch reads, from its last result back. Returns its cost. */
static double grow(struct scheduler *scheduler, struct tensor *result, GPtrArray *members)
{
	g_autoptr(GPtrArray) read = g_ptr_array_new();
	double cost = 0;

	scheduler->branches++;
	g_ptr_array_add(read, result);
	while (read->len && scheduler->visits-- > 0) {
		struct tensor *tensor = g_ptr_array_remove_index(read, read->len - 1);
		struct estimate *estimate = tensor->op ? &scheduler->estimates[tensor->op->number] :
							 nullptr;

		if (!estimate || estimate->cost < 0)
			continue;
		estimate->reads =
			(estimate->branch == scheduler->branches ? estimate->reads : 0) + 1;
		estimate->branch = scheduler->branches;
		if (estimate->reads < tensor->uses)
			continue;
		cost += estimate->cost;
		g_ptr_array_add(members, tensor->op);
		FOR_EACH_INPUT(input, tensor->op)
			g_ptr_array_add(read, input);
	}
	return cost;
}

static int by_number(const void *a, const void *b)
{
	return (int)(*(struct op *const *)a)->number - (int)(*(struct op *const *)b)->number;
}

/* The operations that are to run side by side before @results are read; or NULL. */
static GPtrArray *find_stage(struct scheduler *scheduler, struct tensor *const *results,
			     size_t count)
{
	g_autoptr(GPtrArray) members = g_ptr_array_new();
	double loads[OM_MAX_STREAMS] = {}, total = 0, longest = 0, hand_overs = 0, bytes = 0;
	size_t computed = 0;

	for (size_t i = 0; i < count; i++)
		computed += results[i] && results[i]->op;
	for (size_t i = 0; computed > 1 && i < count; i++) {
		size_t first = members->len, stream = 0;
		double cost = results[i] ? grow(scheduler, results[i], members) : 0;

		for (size_t other = 1; other < OM_MAX_STREAMS && cost > HAND_OVER_COST; other++)
			stream = loads[other] < loads[stream] ? other : stream;
		hand_overs += stream && !loads[stream] ? HAND_OVER_COST : 0;
		loads[stream] += cost;
		total += cost;
		longest = fmax(longest, loads[stream]);
		for (; first < members->len; first++) {
			struct op *op = members->pdata[first];

			op->stream = stream;
			bytes +=
				(double)elements_of(op->out) * vdavinci_type_size(type_of(op->out));
		}
	}
	/* There may be only two workers. */
	if (bytes > MAX_STAGE_BYTES ||
	    total - fmax(longest, total / 2) <= hand_overs + HAND_OVER_COST) {
		FOR_EACH(struct op, op, members)
			op->stream = 0;
		return nullptr;
	}
	FOR_EACH(struct op, op, members)
		scheduler->estimates[op->number].is_taken = true;
	g_ptr_array_sort(members, by_number);
	return g_steal_pointer(&members);
}

static size_t append_stage(GPtrArray *members)
{
	size_t moved = 0;

	if (!members)
		return 0;
	graph->stages++;
	FOR_EACH(struct op, op, members) {
		op->stage = graph->stages;
		moved += op->stream > 0;
	}
	g_ptr_array_extend_and_steal(graph->ops, members);
	return moved;
}

size_t schedule(void)
{
	g_autoptr(GPtrArray) ops = graph->ops;
	g_autofree struct estimate *estimates = g_new0(struct estimate, ops->len);
	struct scheduler scheduler = { estimates, .visits = (int64_t)VISITS_PER_OP * ops->len };
	struct tensor **outputs = NEW(struct tensor *, graph->outputs->len);
	GPtrArray *last;
	size_t moved = 0;

	for (uint32_t i = 0; i < ops->len; i++) {
		struct op *op = ops->pdata[i];

		op->number = i;
		estimates[i].cost = options.on[MULTI_STREAM] ? cost_of(op) : -1;
		progress("scheduling", i, ops->len);
	}
	for (size_t i = 0; i < graph->outputs->len; i++)
		outputs[i] = ((struct port *)graph->outputs->pdata[i])->tensor;
	last = find_stage(&scheduler, outputs, graph->outputs->len);
	for (size_t i = ops->len; i--;) {
		struct op *op = ops->pdata[i];

		if (!estimates[i].is_taken)
			estimates[i].stage = find_stage(&scheduler, op->in, OP_SLOTS(op));
	}

	graph->ops = g_ptr_array_sized_new(ops->len);
	FOR_EACH(struct op, op, ops) {
		if (estimates[op->number].is_taken)
			continue;
		moved += append_stage(estimates[op->number].stage);
		op->stage = ++graph->stages;
		g_ptr_array_add(graph->ops, op);
	}
	return moved + append_stage(last);
}
