// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "report.h"

#include <err.h>

#include "summary.h"

static struct summary summary;

static void visit(const struct event *event)
{
	trace_add(event);
	summary_add(&summary, event);
	page_add(event);
}

/* Leaves out the files that are no records, and returns when the first process began. */
static uint64_t check_headers(GPtrArray *paths)
{
	uint64_t origin_ns = UINT64_MAX;

	for (size_t i = paths->len; i--;) {
		struct profile_header header;

		if (read_header(paths->pdata[i], &header)) {
			origin_ns = min(origin_ns, header.start_ns);
			continue;
		}
		make_printable(paths->pdata[i]);
		warnx("%s is left out: it is corrupt, or from another release",
		      (char *)paths->pdata[i]);
		g_ptr_array_remove_index(paths, i);
	}
	return origin_ns;
}

static void read_process(const char *path, uint32_t index, uint64_t origin_ns)
{
	struct process process = { .index = index };

	read_header(path, &process.header);
	process.program = g_utf8_make_valid(process.header.program, -1);
	trace_add_process(&process);
	summary.dropped += process.header.dropped + read_records(path, &process, origin_ns, visit);
	g_free(process.program);
}

bool write_reports(const char *folder)
{
	g_autoptr(GPtrArray) paths = find_record_files(folder);
	g_autofree char *table = nullptr, *shown = g_strdup(folder);
	uint64_t origin_ns = check_headers(paths);

	if (!paths->len)
		return false;
	summary_init(&summary);
	trace_begin(folder);
	for (uint32_t i = 0; i < paths->len; i++)
		read_process(paths->pdata[i], i, origin_ns);
	trace_end(summary.dropped);
	summary_finish(&summary);

	table = summary_table(&summary);
	write_csv_files(folder, &summary);
	page_write(folder, &summary, table);
	make_printable(shown);
	printf("\n%s\nThe trace, the CSV files and report.html are in %s\n", table, shown);
	summary_fini(&summary);
	return true;
}
