/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The sums of a run: by operator, by kernel and by call, and over all of them. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include "peak.h"
#include "report.h"

#define UNITS 3

struct total {
	char *name;
	uint64_t count, ns, least_ns, most_ns;
	uint64_t flops, bytes;
	uint64_t busy_ns, unit_ns[UNITS];
};

struct summary {
	GHashTable *by_operator, *by_kernel, *by_call;
	GHashTable *timelines; /* for each device of each process, when it was busy of late */
	struct total operators, copies, gaps;
	uint64_t occupied_ns; /* with at least one task running, summed over the devices */
	uint64_t dropped;
	uint32_t workers;
	char *simd;
	struct peak peak;
};

void summary_init(struct summary *summary);
void summary_add(struct summary *summary, const struct event *event);
void summary_finish(struct summary *summary);
void summary_fini(struct summary *summary);
/* Each is a struct total, the longest first. */
GPtrArray *sorted_totals(GHashTable *totals);

/* tables.c */
void write_csv_files(const char *folder, const struct summary *summary);
char *summary_table(const struct summary *summary);

/* In units of 10^9 for each second. */
static inline double rate(uint64_t amount, uint64_t ns)
{
	return ns ? (double)amount / (double)ns : 0;
}

#endif
