// SPDX-License-Identifier: GPL-2.0 OR MIT
/* report.html: page.html, with the run's data as JSON in the place of its marker. */
#include <string.h>

#include "summary.h"

/* More would make the page slow. trace.json has them all. */
#define MAX_SPANS 100'000
#define MARKER "@DATA@"

static const char page[] = {
#embed "tools/msprof/page.html" suffix(, 0)
};

static GString *spans;
static uint64_t span_count;

static char *lane_of(const struct event *event)
{
	const struct profile_record *record = &event->record;
	uint64_t pid = event->process->header.pid;

	switch (record->type) {
	case RECORD_CALL:
		return g_strdup_printf("%lu: thread %u", pid, record->thread);
	case RECORD_NESTED_RANGE:
	case RECORD_FREE_RANGE:
	case RECORD_MARK:
		return g_strdup_printf("%lu: ranges %u", pid, record->thread);
	case RECORD_TASK:
		return g_strdup_printf("%lu: device %u, stream %u", pid, record->device,
				       record->stream);
	default:
		return nullptr;
	}
}

void page_add(const struct event *event)
{
	g_autofree char *lane = span_count > MAX_SPANS ? nullptr : lane_of(event);

	if (!lane || ++span_count > MAX_SPANS)
		return;
	spans = spans ? g_string_append_c(spans, ',') : g_string_new("");
	g_string_append_printf(spans, "[\"%s\",%s,%lu,%lu]", lane, json_quoted(event->name),
			       event->record.start_ns, duration_of(event));
}

static void write_data(FILE *out, const struct summary *summary, const char *table)
{
	g_autoptr(GPtrArray) operators = sorted_totals(summary->by_operator);

	fprintf(out,
		"{\"table\":%s,\"gflops\":%f,\"bandwidth\":%f,\"cut\":%d,\"spans\":[%s],\"operators\":[",
		json_quoted(table), summary->peak.gflops, summary->peak.gb_per_second,
		span_count > MAX_SPANS, spans ? spans->str : "");
	for (size_t i = 0; i < operators->len; i++) {
		const struct total *total = operators->pdata[i];

		fprintf(out, "%s[%s,%lu,%lu,%lu]", i ? "," : "", json_quoted(total->name),
			total->ns, total->flops, total->bytes);
	}
	fputs("]}", out);
}

void page_write(const char *folder, const struct summary *summary, const char *table)
{
	struct output output = output_open(folder, "report.html");
	const char *marker = strstr(page, MARKER);

	fwrite(page, 1, marker - page, output.file);
	write_data(output.file, summary, table);
	fputs(marker + strlen(MARKER), output.file);
	output_close(&output);
	if (spans)
		g_string_free(g_steal_pointer(&spans), true);
	span_count = 0;
}
