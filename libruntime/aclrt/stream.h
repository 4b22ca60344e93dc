/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef STREAM_H
#define STREAM_H

#include "context.h"
#include "ring.h"

struct stream {
	struct object object;
	struct context *context;
	pthread_mutex_t submit_lock; /* makes one producer of many threads */
	struct ring ring;
};

extern struct handle_table streams;

aclError stream_create(struct context *context, aclrtStream *handle);
void stream_destroy(struct stream *stream, bool wait);

/* The stream, which must be the current context's, with a reference. NULL is the default one. */
aclError stream_get(aclrtStream handle, struct stream **stream);

#define USE_STREAM(name, handle)            \
	HELD struct stream *name = nullptr; \
	TRY(stream_get(handle, &name))

aclError stream_submit(struct stream *stream, const struct vdavinci_task *task, const void *extra,
		       size_t extra_size);
/* Waits for the work queued so far. A fault stays, for the next synchronise to report. */
aclError stream_drain(struct stream *stream);

#endif
