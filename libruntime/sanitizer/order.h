/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The order that the program has asked for. The host is one timeline, whatever its threads, because
 * their own locks cannot be seen: so a call that has returned comes before any that starts later.
 */
#ifndef ORDER_H
#define ORDER_H

#include "finding.h"
#include "internal.h"

/* The pool's calls are in a stream's order, but not in its ring. */
#define TASK_POOL 0

struct task {
	STAILQ_ENTRY(task) link;
	uint16_t type;
	uint64_t end; /* its position */
	uint64_t address, value; /* of a semaphore; or of a pool's block, and its size */
	const struct site *site;
	struct clock *host; /* as it was queued */
	uint64_t host_epoch;
};

/* A stream. Its epochs are its positions, after those of the slot's earlier streams. */
struct timeline {
	struct stream *stream; /* NULL while the slot is free */
	uint32_t slot;
	uint64_t base;
	uint64_t done; /* the position that has run */
	uint64_t discarded; /* the position that is not to run */
	uint64_t polled; /* the address of a value that it is waiting for */
	STAILQ_HEAD(, task) tasks; /* that are held back */

	struct clock *clock; /* of the other slots */
	struct clock *joined_host; /* the latest that it has taken in */
	/* The clock from each position on, back to the one that the host knows. */
	LIST(struct change {
		uint64_t position;
		struct clock *clock;
	})
	changes;
};

/* Those that have tasks held back. */
typedef LIST(struct timeline *) timeline_list;
extern timeline_list pending;

static inline bool has_pending_tasks(void)
{
	return pending.count;
}

struct timeline *timeline_create(struct stream *stream);
void timeline_destroy(struct timeline *timeline);
/* For its first task, which is about to run: takes in what that comes after. Returns who acts. */
struct actor timeline_advance(struct timeline *timeline, const struct task *task);
/* The host learns of all before @position. */
void timeline_synchronize(struct timeline *timeline, uint64_t position);
/* It comes after all that the host has done and knows. */
void timeline_follow_host(struct timeline *timeline);
/* It comes after the latest signal of the word, and after the latest writes of it. */
void timeline_saw_value(struct timeline *timeline, uint64_t address);

struct clock *host_clock(void);
/* With @advances, one that no task so far comes after. */
struct moment host_moment(bool advances);
/* What the host and every task that is held back know of the slot. */
uint64_t epoch_known_to_all(uint32_t slot);
void forget_signals(uint64_t address, uint64_t size);

/* run.c: runs all that can. */
void run_remaining(void);
/* deadlock.c: a member of a circle of waits that @timeline is in or waits for; or NULL. */
const struct timeline *circle_behind(const struct timeline *timeline);
/* Returns whether there is such a circle. */
bool report_deadlock(const struct timeline *timeline);
bool is_blocked(const struct timeline *timeline);

#endif
