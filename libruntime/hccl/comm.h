/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A communicator, as one of its ranks has it. */
#ifndef HCCL_COMM_H
#define HCCL_COMM_H

#include "libruntime/common/handle.h"
#include "network.h"
#include "segment.h"

#define FOR_EACH_RANK(rank, mask)                                      \
	for (uint32_t rank##_left = (mask), rank;                      \
	     rank##_left && (rank = __builtin_ctz(rank##_left), true); \
	     rank##_left &= rank##_left - 1)

/*
 * Rounds that follow each other: the collectives, the sends to one rank, or the receives from one.
 */
struct lane {
	atomic_uint_least64_t queued; /* changed under the communicator's lock */
	aclrtStream stream; /* of the latest; likewise */

	/* The watcher's. */
	uint64_t progress, progress_at, woken_for;
	uint64_t forwarded;
};

struct peer {
	struct segment *segment;
	int process; /* a pidfd, or -1 */
	uint32_t job_rank;
	struct lane sends, receives;
};

struct comm {
	struct object object;
	struct token token;
	char name[COMM_NAME_MAX_LENGTH];
	uint32_t rank, ranks;
	uint32_t remote; /* a bit for each rank on another host */
	int32_t device;
	uint32_t timeout;
	struct peer peers[MAX_RANKS]; /* with itself */
	struct lane collectives;
	atomic_bool is_registered; /* by its first call, so it has all its segments */
	atomic_int error;

	pthread_mutex_t lock;
	GHashTable *streams; /* how many of its calls each has, that are not known to be over */
	GArray *children; /* the tokens of all that were ever made from it */

	/* The rest is under the watcher's lock. */
	struct watcher *watcher;
	uint32_t welcomed,
		answered; /* remote ranks that have answered its hello; and the reverse */
	uint64_t greeted_at;
	bool has_told_state;
};

extern struct handle_table communicators;

static inline struct segment_head *head_of(const struct comm *comm, uint32_t rank)
{
	return comm->peers[rank].segment->head;
}

static inline uint32_t others(const struct comm *comm)
{
	return ((1U << comm->ranks) - 1) & ~(1U << comm->rank);
}

#define USE_COMM(name, handle)                                                                    \
	HELD struct comm *name = handle_find(&communicators, handle);                             \
	if (!(name))                                                                              \
	return FAIL((handle) ? HCCL_E_PARA : HCCL_E_PTR, "Pass one that has not been destroyed.", \
		    "%s (%p) is not a live communicator", #handle, handle)

/* With its own segment, whose descriptor the caller closes. */
int comm_create(uint32_t ranks, uint32_t rank, int32_t device, struct comm **comm, int *fd);
/* Ends it for good, and drops its queued work. Only the first failure counts. */
[[gnu::format(printf, 3, 4)]] void comm_fail(struct comm *comm, HcclResult code, const char *format,
					     ...);
/* Fails it, if its device has seen ranks disagree. Returns its error. */
int comm_check(struct comm *comm);
/* The same, with a message for the call. */
int comm_report(struct comm *comm);
bool comm_is_busy(const struct comm *comm);
void comm_for_each_stream(struct comm *comm, aclError (*act)(aclrtStream stream));
/* Tells the peers, and leaves the watcher. */
void comm_close(struct comm *comm);
/* Such as "ranks 1 and 3", for the caller to free. */
char *rank_names(uint32_t mask);

/*
 * local.c: exchanges segments with the ranks on this host. Those that have not come are @missing.
 */
int link_local_ranks(struct comm *comm, int own_fd, uint64_t deadline_ns, uint32_t *missing);

#endif
