/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * One launch of a collective: it takes what the peers have posted, and fills this rank's next slot.
 */
#ifndef KERNELS_STEP_H
#define KERNELS_STEP_H

#include <stdint.h>

#define MAX_RANKS 16

/* What the ranks have to agree on. */
struct signature {
	uint64_t round;
	uint64_t count;
	uint32_t digest; /* of the counts, if there is one for each rank */
	uint8_t call, type, op, root;
};

/* At the start of each slot. */
struct slot_header {
	alignas(64) struct signature signature;
	uint64_t used; /* bytes, after the header */
};

/* The first disagreement that a rank's device has seen. */
struct complaint {
	uint64_t ranks; /* a bit for each that is in @seen; written last */
	struct signature expected, seen[MAX_RANKS];
};

enum number_kind { NUMBER_TILED, NUMBER_UNSIGNED, NUMBER_DOUBLE };

#define STEP_STREAMS (1U << 0) /* its results are too many for the caches */

struct move {
	uint64_t to, from, size;
};

struct step_args {
	struct signature signature; /* with the round that it posts */
	uint64_t own_header, used; /* an address, or 0 if it posts nothing */
	uint64_t taken_round, complaint;
	uint64_t result, result_copy, count; /* of the reduction; the copy may be 0 */
	uint16_t checks, sources, moves;
	uint8_t flags;
	uint8_t kind, type, size; /* enum number_kind; a VDAVINCI_TYPE_; of an element */
	uint8_t step; /* a VDAVINCI_STEP_ */
	/* For each check a rank and its header's address; then the sources; then the moves. */
	uint64_t words[9 * MAX_RANKS];
};

#endif
