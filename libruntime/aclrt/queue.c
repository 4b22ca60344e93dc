// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "queue.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture.h"
#include "failure.h"
#include "libruntime/profiler/profiler.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "log.h"
#include "marker.h"

aclError stream_check(int err)
{
	if (err == -ENOENT || err == -ECANCELED)
		return FAIL(ACL_ERROR_RT_STREAM_ABORT, "Queue the work again, on a live stream.",
			    "the stream was aborted or destroyed during this call");
	return err ? fail_request("run the stream", err) : ACL_SUCCESS;
}

static int submit(struct stream *stream, const struct vdavinci_task *task, const void *extra,
		  size_t extra_size)
{
	static thread_local int thread;
	bool told = false;
	int err;

	if (stream->stopped)
		return -ECANCELED;
	if (!thread)
		thread = gettid();
	atomic_store_explicit(&stream->last_thread, thread, memory_order_relaxed);
	if (is_profiled(PROFILE_TASKS))
		profile_submit(stream);
	while ((err = ring_submit(&stream->ring, task, extra, extra_size)) == -ETIME) {
		if (told || !marker_stalls(stream))
			continue;
		LOG(ACL_ERROR,
		    "stream %u is full, and waits for an event, a value or a callback. If this thread is to provide that, it hangs: create the stream with ACL_STREAM_HUGE",
		    stream->ring.id);
		told = true;
	}
	if (!err && stream->ring.is_held_back)
		sanitize_submitted(stream, task);
	return err;
}

aclError stream_submit(struct stream *stream, const struct vdavinci_task *task, const void *extra,
		       size_t extra_size)
{
	aclError result;

	if (&stream->ring == ring_of_sequence)
		return stream_check(submit(stream, task, extra, extra_size));
	if (stream->capture && capture_task(stream, task, extra, extra_size, &result))
		return result;
	TRY(failure_check_stopped(stream));
	GUARD(&stream->submit_lock);
	return stream_check(submit(stream, task, extra, extra_size));
}

aclError stream_perform(struct stream *stream, struct action *action)
{
	aclError result;

	if (stream->capture && capture_action(stream, action, &result))
		return result;
	TRY(failure_check_stopped(stream));
	stream_drop_holds(stream);
	GUARD(&stream->submit_lock);
	return action->queue(action, stream);
}

aclError stream_push(struct stream *stream, const struct vdavinci_task *task, void *object)
{
	struct hold *hold = malloc(sizeof(*hold));
	int err;

	if (!hold)
		return FAIL_NO_HOST_MEMORY();
	err = task ? submit(stream, task, nullptr, 0) : 0;
	if (err) {
		free(hold);
		return stream_check(err);
	}
	*hold = (struct hold){ .end = stream->ring.tail,
			       .object = object_get(object),
			       .waits = task && task->type == VDAVINCI_TASK_WAIT };
	GUARD(&stream->lock);
	STAILQ_INSERT_TAIL(&stream->holds, hold, link);
	return ACL_SUCCESS;
}

static struct hold *take_passed_hold(struct stream *stream)
{
	struct hold *hold;

	GUARD(&stream->lock);
	hold = STAILQ_FIRST(&stream->holds);
	if (!hold || !stream_passed(stream, hold->end))
		return nullptr;
	STAILQ_REMOVE_HEAD(&stream->holds, link);
	return hold;
}

void stream_drop_holds(struct stream *stream)
{
	for (struct hold *hold; (hold = take_passed_hold(stream)); free(hold))
		object_put(hold->object);
}
