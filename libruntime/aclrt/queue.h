/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Putting work on a stream, or into the graph that is being captured from it. */
#ifndef QUEUE_H
#define QUEUE_H

#include "stream.h"

/* Work that has a part on the host, so that a graph cannot keep it as tasks. */
struct action {
	struct object object;
	const char *name;
	/* Runs under the stream's submit lock, once for each replay if it was captured. */
	aclError (*queue)(struct action *action, struct stream *stream);
};

/* Keeps an object alive until the stream has got past the task that uses it. */
struct hold {
	STAILQ_ENTRY(hold) link;
	uint64_t end; /* of the task */
	struct object *object;
	bool waits; /* the task is a WAIT, and the object is its marker */
};

/* @extra follows the task's first 64 bytes. */
aclError stream_submit(struct stream *stream, const struct vdavinci_task *task, const void *extra,
		       size_t extra_size);
aclError stream_perform(struct stream *stream, struct action *action);

/* For an action: queues a task of 64 bytes, if there is one, and holds @object until it is past. */
aclError stream_push(struct stream *stream, const struct vdavinci_task *task, void *object);
/* Those that the stream has got past. */
void stream_drop_holds(struct stream *stream);

/* Turns the errno of a ring's function into a failure. */
aclError stream_check(int err);

#endif
