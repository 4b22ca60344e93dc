/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The accesses that something may yet race with, by allocation. */
#ifndef HISTORY_H
#define HISTORY_H

#include "allocation.h"

struct conflict {
	const struct actor *actor; /* NULL if there is none */
	const struct access *access;
	uint64_t address;
};

/* Adds an access, as a part of an earlier one if it can. */
void footprint_add(struct footprint *footprint, const struct access *access);

/*
 * An access of another slot than @slot that @clock does not know, and that @access collides with.
 */
struct conflict history_find(const struct allocation *allocation, const struct access *access,
			     uint32_t slot, const struct clock *clock);
/* Reports its races with the history, and then adds it or drops it. Takes over its accesses. */
void history_add(struct allocation *allocation, struct footprint *footprint,
		 const struct clock *clock, bool keeps);
/* Drops what every later access is sure to come after. */
void history_retire(void);
void history_forget(struct allocation *allocation);

/* blocks.c: reports the races within the footprint of one launch. */
void check_blocks(const struct allocation *allocation, struct footprint *footprint);

#endif
