/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef STREAM_H
#define STREAM_H

#include <sys/queue.h>

#include "context.h"
#include "ring.h"

struct stream {
	struct object object;
	struct context *context;
	struct ring ring;
	pthread_mutex_t submit_lock; /* makes one producer of many threads; taken before @lock */
	atomic_int last_thread; /* that queued a task */
	atomic_bool stopped; /* destroyed: nothing more is queued, and nothing runs */
	atomic_uint aborts;
	atomic_bool has_failure_mode;
	atomic_bool stops_context;
	_Atomic(aclrtStream)
		helps; /* it runs a model's branch for that stream, which gets its faults */
	atomic_bool has_helpers;

	/* Each is guarded by the file of its name. */
	struct failure *_Atomic failure;
	struct capture *_Atomic capture;
	struct subscriber *subscriber; /* callback.c */

	pthread_mutex_t lock; /* guards the rest */
	STAILQ_HEAD(holds, hold) holds; /* see queue.h */
	STAILQ_HEAD(, job) jobs; /* see step.h */
	pthread_cond_t job_added;
	bool has_thread;
};

extern struct handle_table streams;

#define FOR_EACH_STREAM_OF(name, owner)                \
	FOR_EACH_HANDLE(struct stream, name, &streams) \
		if ((name)->context == (owner))

/* @flags are ACL_STREAM_*. */
aclError stream_create(struct context *context, uint32_t priority, uint32_t flags,
		       aclrtStream *handle);
/* Abandons its work. */
void stream_destroy(struct stream *stream);
void stream_abort(struct stream *stream);
/* All of the context's work at one instant; or without one, the device's. Does not wait. */
void streams_discard(const struct device *device, const struct context *context);
aclError stream_set_failure_mode(struct stream *stream, uint64_t mode);

/* With a reference. NULL is the default one. If @own, it has to be the current context's. */
aclError stream_get(aclrtStream handle, bool own, struct stream **stream);

#define USE_STREAM(name, handle)            \
	HELD struct stream *name = nullptr; \
	TRY(stream_get(handle, true, &name))
#define USE_ANY_STREAM(name, handle)        \
	HELD struct stream *name = nullptr; \
	TRY(stream_get(handle, false, &name))

/* Whether what was queued before @position will never run again. */
static inline bool stream_passed(const struct stream *stream, uint64_t position)
{
	return ring_completed(&stream->ring) >= position || stream->stopped;
}

#endif
