/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The program's memory, as the sanitizer follows it. */
#ifndef ALLOCATION_H
#define ALLOCATION_H

#include "finding.h"
#include "internal.h"

/* What one actor did to one allocation. */
struct footprint {
	struct actor actor;
	LIST(struct access) accesses;
	struct span {
		uint64_t start, end;
	} read, written; /* around them; empty if there are none */
	uint64_t hash; /* equal for equal accesses */
};

/* The footprints of one slot, oldest first. */
struct track {
	uint32_t slot;
	LIST(struct footprint) footprints;
	size_t distinct; /* when repeats were last dropped */
};

struct allocation {
	struct birth birth;
	enum memory_kind kind;
	uint64_t end; /* with the padding */
	const struct buffer *buffer; /* only compared */
	const struct site *given_back; /* to the pool, where it is now; else NULL */

	LIST(struct track) tracks; /* see history.h */
	bool has_history;
	struct footprint current; /* of the launch that is being read */

	uint8_t *guards; /* for each page; see guard.h */
	struct span guarded; /* pages */
};

static inline bool spans_meet(struct span a, struct span b)
{
	return a.start < b.end && b.start < a.end;
}

static inline void span_cover(struct span *span, uint64_t start, uint64_t end)
{
	*span = span->end ? (struct span){ min(span->start, start), max(span->end, end) } :
			    (struct span){ start, end };
}

/* Whether the host reads and writes it unseen. */
static inline bool is_on_host(const struct allocation *allocation)
{
	return !is_device_memory(allocation->kind);
}

/* NULL if no allocation, or its padding, holds it. */
struct allocation *allocation_at(uint64_t address);
/* Reports what lies beyond the size that was asked for, or is in the pool. */
void allocation_check(const struct allocation *allocation, const struct actor *actor,
		      const struct access *access);
/* For an access that has faulted. */
void report_stray_access(const struct actor *actor, const struct access *access);
/* As the stream gets to a call of the pool. A size of 0 is a free. */
void allocation_pooled(uint64_t address, uint64_t size, const struct actor *actor,
		       const struct clock *clock);

#endif
