/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What all calls that queue work share: their checks, their launches and their life on a stream. */
#ifndef HCCL_WORK_H
#define HCCL_WORK_H

#include "comm.h"

enum call {
	CALL_ALL_REDUCE,
	CALL_REDUCE,
	CALL_REDUCE_SCATTER,
	CALL_BROADCAST,
	CALL_ALL_GATHER,
	CALL_SCATTER,
	CALL_ALL_TO_ALL,
	CALL_ALL_TO_ALL_V,
	CALL_ALL_GATHER_V,
	CALL_REDUCE_SCATTER_V,
	CALL_BARRIER,
	CALL_TRANSFER,
	CALLS
};

/* In a signature, for what its call does not have. */
#define NO_OP UINT8_MAX
#define NO_ROOT UINT8_MAX

struct span {
	char *start;
	uint64_t size;
};

/* The first member of a call's description. It is queued once, or for each replay. */
struct work {
	struct comm *comm;
	const char *name;
	int (*queue)(const struct work *work, aclrtStream stream);
};

/* A launch that is being put together: first its checks, then its sources, then its moves. */
struct step {
	struct step_args args;
	size_t words;
	uint64_t bytes;
};

size_t type_size(HcclDataType type);
/* For the caller to free. */
char *signature_text(const struct signature *signature);
/* Checks that the device reaches @count elements from element @first on. */
int find_span(const char *argument, const void *buffer, uint64_t first, uint64_t count,
	      HcclDataType type, struct span *span);
/* Queues a copy of the @size bytes at @work. */
int work_submit(struct comm *comm, struct work *work, size_t size, aclrtStream stream);
/*
 * Takes the next @rounds, and gives the one before them. They come after the lane's earlier ones.
 */
int lane_reserve(struct comm *comm, struct lane *lane, uint64_t rounds, const struct counter *done,
		 aclrtStream stream, uint64_t *before);

/* At most @limit bytes, from @offset on. */
static inline struct span span_part(struct span span, uint64_t offset, uint64_t limit)
{
	return offset < span.size ?
		       (struct span){ span.start + offset, min(limit, span.size - offset) } :
		       (struct span){};
}

static inline char *slot_data(const struct comm *comm, uint32_t rank, uint32_t channel,
			      uint64_t round)
{
	return (char *)(segment_slot(comm->peers[rank].segment, channel, round) + 1);
}

void step_begin(struct step *step, const struct comm *comm, const struct signature *signature,
		uint64_t total_size);
void step_check(struct step *step, const struct comm *comm, uint32_t rank, uint32_t channel,
		uint64_t round);
void step_source(struct step *step, const void *source);
void step_reduce(struct step *step, struct span result, void *copy);
void step_move(struct step *step, void *to, const void *from, uint64_t size);
void step_post(struct step *step, const struct comm *comm, uint32_t channel, uint64_t round,
	       uint64_t used);
int step_launch(const struct step *step, const struct work *work, aclrtStream stream);

/* collective.c: a round in which the ranks only compare their signatures. */
int queue_agreement(const struct work *work, const struct signature *signature, aclrtStream stream);

#endif
