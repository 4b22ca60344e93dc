// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of a stream. */
#include "stream.h"

#include <stdlib.h>

#include "callback.h"
#include "capture.h"
#include "failure.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "print.h"
#include "queue.h"
#include "step.h"
#include "wait.h"

#define RING_SIZE (1U << 20)
#define HUGE_RING_SIZE (1U << 22)
/* Rings are backed at once, and a process may have thousands of streams. */
#define FULL_SIZE_RINGS 64
#define SMALL_RING_SIZE (1U << 17)
#define SPEED_HINTS (ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC)
#define MODEL_FLAGS (ACL_STREAM_PERSISTENT | ACL_STREAM_CPU_SCHEDULE)

struct handle_table streams = HANDLE_TABLE('S');

static void stream_release(struct object *object)
{
	struct stream *stream = (struct stream *)object;

	free(stream->failure);
	ring_fini(&stream->ring);
	pthread_cond_destroy(&stream->job_added);
	pthread_mutex_destroy(&stream->lock);
	pthread_mutex_destroy(&stream->submit_lock);
	object_put(stream->context);
}

/* A program hangs if it fills a stream that waits for one of its own later calls. */
static uint32_t ring_size(const struct device *device, uint32_t flags)
{
	if (flags & ACL_STREAM_HUGE)
		return HUGE_RING_SIZE;
	return device->streams_taken <= FULL_SIZE_RINGS ? RING_SIZE : SMALL_RING_SIZE;
}

static aclError start(struct stream *stream, uint32_t priority, uint32_t flags)
{
	const struct context *context = stream->context;
	int err = ring_init(&stream->ring, context->device->connection,
			    (struct vdavinci_stream_create){
				    .ring_size = ring_size(context->device, flags),
				    .priority = priority,
				    .group = context->group,
			    });

	if (err)
		return fail_request("create a stream", err);
	SANITIZE(stream_created, stream);
	if (handle_publish(&streams, &stream->object))
		return ACL_SUCCESS;
	SANITIZE(stream_destroyed, stream);
	ring_stop(&stream->ring);
	return FAIL_NO_HOST_MEMORY();
}

aclError stream_create(struct context *context, uint32_t priority, uint32_t flags,
		       aclrtStream *handle)
{
	HELD struct stream *stream = object_create(sizeof(*stream), stream_release);
	aclError result;

	if (!stream)
		return FAIL_NO_HOST_MEMORY();
	stream->context = object_get(context);
	pthread_mutex_init(&stream->submit_lock, nullptr);
	pthread_mutex_init(&stream->lock, nullptr);
	pthread_cond_init(&stream->job_added, nullptr);
	STAILQ_INIT(&stream->holds);
	STAILQ_INIT(&stream->jobs);

	TRY(device_take_stream(context->device));
	result = start(stream, priority, flags);
	if (result) {
		device_return_streams(context->device, 1);
		return result;
	}
	/* Either this sees the context's end, or that sees the stream. */
	if (context->destroyed) {
		stream_destroy(stream);
		return FAIL(ACL_ERROR_RT_CONTEXT_NULL,
			    "Reset a device only when no thread uses it.",
			    "the context was destroyed during this call");
	}
	*handle = stream->object.handle;
	return ACL_SUCCESS;
}

/* So that those who wait for it are told. */
static void count_abort(struct stream *stream)
{
	if (!stream_passed(stream, stream->ring.tail))
		stream->aborts++;
}

/* The tasks are discarded, not cut off, so that their events still complete. */
void stream_abort(struct stream *stream)
{
	uint64_t tail = stream->ring.tail;

	count_abort(stream);
	ring_discard(&stream->ring, VDAVINCI_DISCARD_STREAM, 0);
	ring_wait(&stream->ring, tail, VDAVINCI_NO_DEADLINE);
	stream_drop_holds(stream);
}

void streams_discard(const struct device *device, const struct context *context)
{
	HELD struct stream *any = nullptr;

	FOR_EACH_HANDLE(struct stream, stream, &streams) {
		if (context ? stream->context != context : stream->context->device != device)
			continue;
		count_abort(stream);
		any = any ?: object_get(stream);
	}
	if (any)
		ring_discard(&any->ring, context ? VDAVINCI_DISCARD_GROUP : VDAVINCI_DISCARD_CLIENT,
			     0);
}

void stream_destroy(struct stream *stream)
{
	HELD struct stream *retired = handle_retire(&streams, stream->object.handle);

	if (!retired)
		return;
	/* Before the lock, which a producer holds while it waits for room. */
	count_abort(stream);
	ring_discard(&stream->ring, VDAVINCI_DISCARD_STREAM, UINT64_MAX);
	pthread_mutex_lock(&stream->submit_lock);
	ring_wait(&stream->ring, stream->ring.tail, VDAVINCI_NO_DEADLINE);
	SANITIZE(stream_destroyed, stream);
	stream->stopped = true;
	pthread_mutex_unlock(&stream->submit_lock);

	print_kernel_output(&stream->ring);
	failure_log_unreported(stream);
	ring_stop(&stream->ring);
	capture_forget(stream);
	callbacks_forget(stream);
	steps_stop(stream);
	stream_drop_holds(stream);
	device_return_streams(stream->context->device, 1);
}

aclError stream_get(aclrtStream handle, bool own, struct stream **stream)
{
	/* A live stream has a live context, which spares the usual call a second lookup. */
	*stream = handle ? handle_find(&streams, handle) : nullptr;
	if (*stream && context_is_current((*stream)->context))
		return ACL_SUCCESS;
	USE_CONTEXT(context);

	if (!handle)
		*stream = handle_find(&streams, context->default_stream);
	if (!*stream)
		return FAIL_HANDLE("stream", handle ?: context->default_stream);
	if (!own || (*stream)->context == context)
		return ACL_SUCCESS;
	return FAIL(
		ACL_ERROR_RT_STREAM_CONTEXT,
		"Make the stream's context current first, with aclrtSetDevice() or aclrtSetCurrentContext().",
		"stream belongs to a context on device %u, not to the current one, on device %u",
		(*stream)->context->device->id, context->device->id);
}

static aclError create(aclrtStream *stream, uint32_t priority, uint32_t flag)
{
	REQUIRE(stream);
	REQUIRE_FLAGS(flag, SPEED_HINTS | MODEL_FLAGS | ACL_STREAM_HUGE);
	if (flag & MODEL_FLAGS)
		return FAIL_UNSUPPORTED("Capture the work with aclmdlRICaptureBegin().",
					"a PERSISTENT or CPU_SCHEDULE stream");
	if (priority >= VDAVINCI_PRIORITIES)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Use 0, which is the highest, to 7.",
			    "priority is %u", priority);
	USE_CONTEXT(context);

	TRY(stream_create(context, priority, flag, stream));
	SANITIZE(created, "stream", *stream, 0);
	return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream *stream)
{
	ENTER();
	return create(stream, 0, 0);
}

aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag)
{
	ENTER();
	return create(stream, priority, flag);
}

static aclError destroy(aclrtStream handle, bool wait)
{
	if (!handle)
		return FAIL(ACL_ERROR_INVALID_PARAM, "The default stream goes with its context.",
			    "stream is NULL");
	USE_STREAM(stream, handle);

	if (wait)
		TRY(stream_drain(stream));
	SANITIZE(destroyed, handle);
	stream_destroy(stream);
	return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream)
{
	ENTER();
	return destroy(stream, true);
}

aclError aclrtDestroyStreamForce(aclrtStream stream)
{
	ENTER();
	return destroy(stream, false);
}

aclError aclrtStreamAbort(aclrtStream stream)
{
	ENTER();
	USE_ANY_STREAM(found, stream);

	TRY(capture_check_stream(found));
	stream_abort(found);
	return ACL_SUCCESS;
}

aclError aclrtDeviceTaskAbort(int32_t deviceId, uint32_t timeout)
{
	ENTER();
	USE_DEVICE(device, deviceId);

	streams_discard(device, nullptr);
	FOR_EACH_HANDLE(struct stream, stream, &streams) {
		if (stream->context->device == device)
			stream_abort(stream);
	}
	return ACL_SUCCESS;
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t *streamId)
{
	ENTER();
	REQUIRE(streamId);
	USE_ANY_STREAM(found, stream);

	*streamId = (int32_t)found->ring.id;
	return ACL_SUCCESS;
}

aclError stream_set_failure_mode(struct stream *stream, uint64_t mode)
{
	struct vdavinci_stream_configure halt = { stream->ring.id, VDAVINCI_STREAM_HALT_ON_FAULT };

	REQUIRE_ENUM(mode, ACL_STOP_ON_FAILURE);
	if (stream->object.handle == stream->context->default_stream)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Use a stream from aclrtCreateStream().",
			    "stream is NULL, and the default stream's mode is fixed");
	if (atomic_exchange(&stream->has_failure_mode, true))
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Set it once, or create another stream.",
			    "stream has a failure mode already");
	if (mode == ACL_CONTINUE_ON_FAILURE)
		return ACL_SUCCESS;

	stream->stops_context = true;
	stream->context->may_stop = true;
	return stream_check(REQUEST(stream->ring.connection, STREAM_CONFIGURE, &halt));
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode)
{
	ENTER();
	USE_STREAM(found, stream);

	return stream_set_failure_mode(found, mode);
}
