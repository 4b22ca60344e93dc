/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The memory that one rank writes, and its peers' devices read. For a peer on another host it is a
 * copy, which the network keeps up.
 *
 * Channel 0 is for collectives, and channel 1 + r for what is sent to rank r. Each has two slots,
 * which take turns. A rank fills the slot of round n, and then sets its count of posted rounds to
 * n.
 */
#ifndef HCCL_SEGMENT_H
#define HCCL_SEGMENT_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "call.h"
#include "kernels/step.h"

#define COLLECTIVE 0
#define PAIR(rank) (1 + (rank))
#define CHANNELS PAIR(MAX_RANKS)
#define FAILURE_SIZE 512

enum rank_state { RANK_LIVE, RANK_FAILED, RANK_CLOSED };

struct segment_head {
	/* For a pair, @taken counts the rounds that have come from that rank. */
	struct counter {
		alignas(64) uint64_t value;
	} posted[CHANNELS], taken[CHANNELS];
	/*
	 * The last round of a call's sends to each rank: once it is posted, and once it is taken.
	 */
	struct counter offered[MAX_RANKS], delivered[MAX_RANKS];
	struct complaint complaint;
	atomic_uint state;
	char failure[FAILURE_SIZE]; /* once the state says so */
};

/* A process maps each once, so that a signal wakes its other ranks by itself. */
struct segment {
	struct segment_head *head;
	uint32_t ranks;

	/* Under segment.c's lock. */
	LIST_ENTRY(segment) link;
	uint32_t references;
	ino_t inode;
	bool is_registered;
};

/* Each gives a reference. The caller closes @fd. */
int segment_create(uint32_t ranks, struct segment **segment, int *fd);
int segment_open(uint32_t ranks, int fd, struct segment **segment);
struct segment *segment_get(struct segment *segment);
/* Takes NULL too. */
void segment_put(struct segment *segment);
/* Lets the devices reach it. Needs a context. */
int segment_register(struct segment *segment);

/* Bytes, after the header. */
size_t slot_size(uint32_t ranks, uint32_t channel);
struct slot_header *segment_slot(const struct segment *segment, uint32_t channel, uint64_t round);

static inline uint64_t counter_read(const struct counter *counter)
{
	return __atomic_load_n(&counter->value, __ATOMIC_ACQUIRE);
}

#endif
