/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A set of addresses: a bit for each byte, but only in the chunks that are partly in it. */
#ifndef BYTE_SET_H
#define BYTE_SET_H

#include "box.h"

/* All of a process's addresses, and as many again for the workers' local memories. */
#define BYTE_SET_LIMIT (1ULL << 49)

/* Zeroed, it is empty. It is large, and mostly never touched. */
struct byte_set {
	struct chunk **tables[1 << 18];
};

void byte_set_put(struct byte_set *set, uint64_t start, uint64_t end, bool member);
/* The first address that is a @member, or is none; @end if there is no such one. */
uint64_t byte_set_find(const struct byte_set *set, uint64_t start, uint64_t end, bool member);

/* These leave out what lies outside @low to @high. */
void byte_set_put_box(struct byte_set *set, const struct box *box, uint64_t low, uint64_t high,
		      bool member);
/* A member, or NOWHERE. */
uint64_t byte_set_find_in_box(const struct byte_set *set, const struct box *box, uint64_t low,
			      uint64_t high);

#endif
