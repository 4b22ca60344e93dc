/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Decides which worker takes which stream or block, and when workers sleep and wake.
 *
 * While a stream is POLLED or has blocks on offer, at least one worker is awake. A worker that is
 * busy looks between its slices for work that nobody has taken, and wakes another for it.
 *
 * The last worker is woken only then. Until it is, a thread that waits for a stream can stand in
 * for it: so a launch and a wait keep each CPU busy with one thread, and nobody has to be woken.
 */
#ifndef VD_SCHEDULER_H
#define VD_SCHEDULER_H

#include "stream.h"
#include "worker.h"

/* How long an empty stream is polled, and how long a worker with nothing to wait for spins. */
#define VD_IDLE_SPIN_NS (50 * NSEC_PER_USEC)

struct vd_stream_set {
	struct vd_stream **streams;
	u32 count;
};

struct vd_scheduler {
	/* Fixed once the first stream exists. */
	struct vd_worker *workers;
	u32 worker_count;

	/* Guards what follows. The counts are also read without it, as hints. */
	spinlock_t lock;
	struct vd_stream_set active; /* POLLED, OWNED or SHARED */
	struct vd_stream_set blocked;
	u32 cursor; /* in @active, for taking turns */
	u32 polled; /* streams */
	u32 offered; /* blocks that nobody has taken */
	u32 awake; /* workers, one that is lent included */
	u32 busy; /* those of them that have a stream */
	u32 pauses; /* begun and ended: odd during one */
	u64 signals; /* SIGNAL tasks so far */
	struct vd_worker *poller; /* the idle worker that watches the tails, so that not all do */

	wait_queue_head_t progress;
};

void vd_scheduler_init(struct vd_scheduler *scheduler);

/* For requests. */
void vd_scheduler_ring(struct vd_scheduler *scheduler, struct vd_stream *stream);
/* For a SIGNAL, which may be another client's. */
void vd_scheduler_signal(struct vd_scheduler *scheduler, u64 address);
void vd_scheduler_remove(struct vd_scheduler *scheduler, struct vd_stream *stream);
int vd_scheduler_wait(struct vd_scheduler *scheduler, struct vd_stream *stream, u64 position,
		      u64 deadline_ns);
/* If the worker is asleep, the caller drives its core until vd_scheduler_leave(). */
bool vd_scheduler_borrow(struct vd_scheduler *scheduler, struct vd_worker *worker);

/*
 * For a worker without a stream. vd_scheduler_leave() is false if there is work for it after all.
 */
bool vd_scheduler_take(struct vd_scheduler *scheduler, struct vd_worker *worker);
bool vd_scheduler_leave(struct vd_scheduler *scheduler, struct vd_worker *worker);

/* For a worker that owns a stream. */
void vd_scheduler_offer(struct vd_scheduler *scheduler, struct vd_worker *worker);
void vd_scheduler_release(struct vd_scheduler *scheduler, struct vd_worker *worker,
			  enum vd_stream_state state);

/* For a worker with a block. vd_scheduler_end_block() is true if it now owns the stream. */
bool vd_scheduler_abandon(struct vd_scheduler *scheduler, struct vd_stream *stream);
bool vd_scheduler_end_block(struct vd_scheduler *scheduler, struct vd_worker *worker);
void vd_scheduler_call_for_help(struct vd_scheduler *scheduler);

/* A hint: whether there may be work that no worker has taken. */
static inline bool vd_scheduler_work_waiting(const struct vd_scheduler *scheduler)
{
	return READ_ONCE(scheduler->offered) || READ_ONCE(scheduler->polled);
}

static inline bool vd_scheduler_tasks_running(const struct vd_scheduler *scheduler)
{
	return READ_ONCE(scheduler->busy);
}

#endif
