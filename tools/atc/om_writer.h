/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Collects the graphs of a model's gears, and writes the .om file. */
#ifndef OM_WRITER_H
#define OM_WRITER_H

#include "graph.h"

/* Each graph is tiled for so many workers, so that the file suits any machine. */
static const uint32_t worker_counts[] = { 2, 4, 8, 32 };

void writer_begin(const char *soc, size_t gears);
/* Takes the finished graph. Returns how many launches a run has. */
size_t writer_add_gear(size_t gear);
/* With the dumps that the options ask for. After a failure there is no new file. */
void writer_finish(const char *path);

/* describe.c: the graph as JSON, which the caller frees; and the dumps of an .om file. */
char *describe_graph(void);
void dump_model(const char *path);
/* Atomically. */
void write_text_file(const char *path, const char *text);

#endif
