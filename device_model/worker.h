/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_WORKER_H
#define VD_WORKER_H

#include "host.h"

#define VD_NO_BLOCK U32_MAX

struct vd_stream;

enum vd_worker_state {
	VD_WORKER_ASLEEP,
	VD_WORKER_AWAKE,
	VD_WORKER_LENT, /* its thread sleeps, and a waiting thread drives its core */
};

/* An AI core, and the thread that usually drives it. */
struct vd_worker {
	struct vd_client *client;
	struct vd_worker_stats *stats;
	struct vd_core *core;
	struct vd_thread *thread;
	wait_queue_head_t wakeup;
	u32 state; /* changed under the scheduler's lock */
	bool stopping;
	u32 paused_in; /* the latest of the scheduler's pauses that it has heeded */

	/* These belong to whichever thread drives the core. */
	struct vd_stream *stream; /* that it owns, or has a block of */
	u32 block;
	bool block_started;
	u32 held_stop; /* the enum vd_stop of a slice whose records wait for room */
	u64 block_ns; /* for the watchdog */
	u64 throttle_ns; /* run time that an overheated core has yet to pause for */
	u64 signals_seen;
	u64 now;
	u32 untimed; /* counts the slices that need no reading of the clock */
	u64 idle_at; /* when it last found no work */
	u64 worked_at; /* when it last had some */

	u8 gap[64]; /* keeps the next worker off these cache lines */
};

/* Starts the workers unless they run already. Takes the client's lock as held. */
int vd_workers_start(struct vd_client *client);
/* The client must have no streams left. */
void vd_workers_stop(struct vd_client *client);
/*
 * After an unbind: makes sleeping workers let go of the memory. The others soon do by themselves.
 */
void vd_workers_drop_stale(struct vd_client *client);
/* Waits until no worker holds on to memory that has been unbound. */
void vd_workers_drain(struct vd_client *client);
/* Between these no worker touches memory. One caller at a time. */
void vd_workers_pause(struct vd_client *client);
void vd_workers_resume(struct vd_client *client);

/* Works on the calling thread, or else spins for a moment, until the wait is over or looks long. */
void vd_worker_stand_in(struct vd_stream *stream, u64 position, u64 deadline_ns);

/* Does one bounded piece of work. False if there was none. */
bool vd_worker_step(struct vd_worker *worker);

#endif
