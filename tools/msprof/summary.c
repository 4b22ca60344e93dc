// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "summary.h"

/* Tasks come in the order of their ends, so a long one may still cover this many earlier gaps. */
#define MAX_OPEN_SPANS 65536

struct span {
	uint64_t start, end;
};

static void free_total(void *total)
{
	g_free(((struct total *)total)->name);
	g_free(total);
}

static GHashTable *new_totals(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, free_total);
}

void summary_init(struct summary *summary)
{
	*summary = (struct summary){ new_totals(), new_totals(), new_totals(),
				     g_hash_table_new_full(nullptr, nullptr, nullptr,
							   (GDestroyNotify)g_array_unref) };
}

void summary_fini(struct summary *summary)
{
	g_hash_table_unref(summary->by_operator);
	g_hash_table_unref(summary->by_kernel);
	g_hash_table_unref(summary->by_call);
	g_hash_table_unref(summary->timelines);
	g_free(summary->simd);
}

static void add_time(struct total *total, uint64_t ns)
{
	total->least_ns = total->count++ ? min(total->least_ns, ns) : ns;
	total->most_ns = max(total->most_ns, ns);
	total->ns += ns;
}

static void add(struct total *total, const struct event *event)
{
	const struct vdavinci_task_record *task = event->task;

	add_time(total, duration_of(event));
	if (!task) {
		total->bytes += 2 * event->record.value;
		return;
	}
	total->flops += 2 * task->work.macs;
	total->bytes += task->work.bytes_read + task->work.bytes_written;
	total->busy_ns += task->work.busy_ns;
	for (size_t unit = 0; unit < UNITS; unit++)
		total->unit_ns[unit] += task->unit_ns[unit];
}

static void add_by_name(GHashTable *totals, const char *name, const struct event *event)
{
	struct total *total = g_hash_table_lookup(totals, name);

	if (!total) {
		total = g_new0(struct total, 1);
		total->name = g_strdup(name);
		g_hash_table_insert(totals, total->name, total);
	}
	add(total, event);
}

/* Counts the first spans, and the gap after each. */
static void close_spans(struct summary *summary, GArray *spans, size_t count)
{
	const struct span *span = (struct span *)spans->data;

	for (size_t i = 0; i < count; i++) {
		summary->occupied_ns += span[i].end - span[i].start;
		if (i + 1 < spans->len)
			add_time(&summary->gaps, span[i + 1].start - span[i].end);
	}
	g_array_remove_range(spans, 0, count);
}

static void occupy(struct summary *summary, const struct event *event)
{
	void *device = GSIZE_TO_POINTER(event->process->index * VDAVINCI_MAX_DEVICES +
					event->record.device);
	GArray *spans = g_hash_table_lookup(summary->timelines, device);
	struct span span = { event->record.start_ns, event->record.end_ns };

	if (!spans) {
		spans = g_array_new(false, false, sizeof(span));
		g_hash_table_insert(summary->timelines, device, spans);
	}
	for (; spans->len; g_array_set_size(spans, spans->len - 1)) {
		struct span last = g_array_index(spans, struct span, spans->len - 1);

		if (last.end < span.start)
			break;
		span = (struct span){ min(span.start, last.start), max(span.end, last.end) };
	}
	g_array_append_val(spans, span);
	if (spans->len == 2 * MAX_OPEN_SPANS)
		close_spans(summary, spans, MAX_OPEN_SPANS);
}

void summary_add(struct summary *summary, const struct event *event)
{
	bool launch = event->task && event->task->type == VDAVINCI_TASK_LAUNCH;

	if (event->record.type == RECORD_DEVICE) {
		summary->workers =
			min(max(summary->workers, event->record.value), VDAVINCI_MAX_WORKERS);
		summary->simd = summary->simd ?: g_strdup(event->detail);
	}
	if (event->record.type == RECORD_CALL)
		add_by_name(summary->by_call, event->name, event);
	if (launch || event->record.type == RECORD_COPY) {
		add_by_name(summary->by_operator, event->name, event);
		add(!launch || g_str_has_prefix(event->detail, "aclrtMem") ? &summary->copies :
									     &summary->operators,
		    event);
	}
	if (launch) {
		add_by_name(summary->by_kernel, event->detail, event);
		occupy(summary, event);
	}
}

void summary_finish(struct summary *summary)
{
	GHashTableIter each;
	void *spans;

	g_hash_table_iter_init(&each, summary->timelines);
	while (g_hash_table_iter_next(&each, nullptr, &spans))
		close_spans(summary, spans, ((GArray *)spans)->len);
	summary->peak = host_peak(summary->simd ?: "", max(summary->workers, 1));
}

static int by_time(const void *left, const void *right)
{
	const struct total *a = *(struct total *const *)left, *b = *(struct total *const *)right;

	return (a->ns < b->ns) - (a->ns > b->ns) ?: strcmp(a->name, b->name);
}

GPtrArray *sorted_totals(GHashTable *totals)
{
	GPtrArray *sorted = g_ptr_array_new();
	GHashTableIter each;
	void *total;

	g_hash_table_iter_init(&each, totals);
	while (g_hash_table_iter_next(&each, nullptr, &total))
		g_ptr_array_add(sorted, total);
	g_ptr_array_sort(sorted, by_time);
	return sorted;
}
