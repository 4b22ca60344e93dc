/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Work on the host, in stream order. The stream signals a marker when it gets there and, for a
 * blocking step, waits for the host to advance it. A stream with steps has a thread that runs them.
 */
#ifndef STEP_H
#define STEP_H

#include "queue.h"

/* One run of a step. */
struct job {
	struct object object;
	STAILQ_ENTRY(job) link; /* in its stream's queue */
	struct step *step;
	struct stream *stream;
	struct marker *marker;
	uint64_t reached; /* the position after its signal */
	uint64_t end;
};

/* The first member of each kind of step. */
struct step {
	struct action action;
	bool blocking;
	/* On the stream's thread. A blocking step sees to it that its job is finished. */
	void (*run)(struct job *job);
};

/* Zeroed beyond the struct step, with a reference; or NULL. */
void *step_create(size_t size, const char *name, bool blocking, void (*run)(struct job *job),
		  void (*release)(struct object *object));
/* Queues or captures it. For NULL, fails for want of memory. */
aclError step_perform(struct stream *stream, void *step);

/* Each finishes the job: after calling @function, or once @is_ready has returned true. */
void job_call(struct job *job, void (*function)(void *argument), void *argument);
void job_poll(struct job *job, bool (*is_ready)(struct job *job));
/* Whether its stream has been aborted or destroyed. */
bool job_is_abandoned(const struct job *job);
/* Passes the calling thread's latest error on to the stream's next synchronise. */
void job_fail(struct job *job, aclError code);

/* Sleeps, for longer each time that it is called with one @round, which starts at 0. */
void poll_pause(uint32_t *round);

/* Whether the calling thread is in a job that keeps @stream from @position. */
bool step_holds_up(const struct stream *stream, uint64_t position);
/* Lets a destroyed stream's thread end. */
void steps_stop(struct stream *stream);

#endif
