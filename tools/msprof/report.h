/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Turns a folder of records into reports, in one pass and in bounded memory. */
#ifndef REPORT_H
#define REPORT_H

#include <glib.h>
#include <stdio.h>

#include "libruntime/common/util.h"
#include "libruntime/profiler/format.h"
#include "tools/common/child.h"
#include "uapi/vdavinci_ring.h"

struct process {
	struct profile_header header;
	char *program; /* UTF-8 */
	uint32_t index;
};

/*
 * A record that has been checked. Its times count from the start of the run, and its texts are
 * UTF-8.
 */
struct event {
	const struct process *process;
	struct profile_record record;
	const struct vdavinci_task_record *task; /* NULL unless it is one */
	const char *name, *detail;
};

static inline uint64_t duration_of(const struct event *event)
{
	return event->record.end_ns - event->record.start_ns;
}

/* False if the folder has no records. */
bool write_reports(const char *folder);

/* records.c. The first returns the paths; the second how many records were corrupt. */
GPtrArray *find_record_files(const char *folder);
bool read_header(const char *path, struct profile_header *header);
uint64_t read_records(const char *path, const struct process *process, uint64_t origin_ns,
		      void (*visit)(const struct event *event));

/* output.c. A file appears under its name only when it is whole. */
struct output {
	FILE *file;
	char *path, *partial;
};

struct output output_open(const char *folder, const char *name);
void output_close(struct output *output);
/* With its quotes, and safe inside a script element too. It lasts until the next call. */
const char *json_quoted(const char *text);

/* trace.c: the Chrome trace. */
void trace_begin(const char *folder);
void trace_add_process(const struct process *process);
void trace_add(const struct event *event);
void trace_end(uint64_t dropped);

/* page.c: the HTML file. */
struct summary;
void page_add(const struct event *event);
void page_write(const char *folder, const struct summary *summary, const char *table);

#endif
