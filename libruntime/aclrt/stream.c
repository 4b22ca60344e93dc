// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Streams. */
#include "stream.h"

#include <errno.h>

#include "fault.h"
#include "print.h"

struct handle_table streams = HANDLE_TABLE('S');

static void stream_release(struct object *object)
{
	struct stream *stream = (struct stream *)object;

	ring_fini(&stream->ring);
	pthread_mutex_destroy(&stream->submit_lock);
	object_put(stream->context);
}

aclError stream_create(struct context *context, aclrtStream *handle)
{
	HELD struct stream *stream = object_create(sizeof(*stream), stream_release);
	int err;

	if (!stream)
		return FAIL_NO_HOST_MEMORY();
	stream->context = object_get(context);
	pthread_mutex_init(&stream->submit_lock, nullptr);

	err = ring_init(&stream->ring, context->device->connection);
	if (err == -ENOSPC)
		return FAIL(ACL_ERROR_RT_NO_STREAM_RESOURCE,
			    "Destroy the streams that are not in use.",
			    "all %u streams of device %u are taken",
			    context->device->info.max_streams, context->device->id);
	if (err)
		return fail_request("create a stream", err);
	if (!handle_publish(&streams, &stream->object)) {
		ring_stop(&stream->ring);
		return FAIL_NO_HOST_MEMORY();
	}
	*handle = stream->object.handle;
	return ACL_SUCCESS;
}

static int wait_for_tail(struct stream *stream)
{
	return ring_wait(&stream->ring, stream->ring.tail, VDAVINCI_NO_DEADLINE);
}

void stream_destroy(struct stream *stream, bool wait)
{
	HELD struct stream *retired = handle_retire(&streams, stream->object.handle);

	if (!retired)
		return;
	if (wait)
		wait_for_tail(stream);
	print_kernel_output(&stream->ring);
	ring_stop(&stream->ring);
}

static aclError find(const struct context *context, aclrtStream handle, struct stream **stream)
{
	*stream = handle_find(&streams, handle ?: context->default_stream);
	return *stream ? ACL_SUCCESS : FAIL_HANDLE("stream", handle);
}

aclError stream_get(aclrtStream handle, struct stream **stream)
{
	USE_CONTEXT(context);

	TRY(find(context, handle, stream));
	if ((*stream)->context == context)
		return ACL_SUCCESS;
	return FAIL(
		ACL_ERROR_RT_STREAM_CONTEXT, "Make the stream's context current first.",
		"stream belongs to a context on device %u, not to the current one, on device %u",
		(*stream)->context->device->id, context->device->id);
}

static aclError check_ring(int err)
{
	if (err == -ENOENT || err == -ECANCELED)
		return FAIL(ACL_ERROR_RT_STREAM_ABORT,
			    "Destroy a stream only when no thread uses it.",
			    "the stream was destroyed during this call");
	return err ? fail_request("run the stream", err) : ACL_SUCCESS;
}

aclError stream_submit(struct stream *stream, const struct vdavinci_task *task, const void *extra,
		       size_t extra_size)
{
	GUARD(&stream->submit_lock);

	return check_ring(ring_submit(&stream->ring, task, extra, extra_size));
}

aclError stream_drain(struct stream *stream)
{
	return check_ring(wait_for_tail(stream));
}

static aclError conclude(struct stream *stream, int wait_error)
{
	print_kernel_output(&stream->ring);
	TRY(fault_report(stream));
	return check_ring(wait_error);
}

aclError aclrtCreateStream(aclrtStream *stream)
{
	ENTER();
	REQUIRE(stream);
	USE_CONTEXT(context);

	return stream_create(context, stream);
}

static aclError destroy(aclrtStream handle, bool wait)
{
	if (!handle)
		return FAIL(ACL_ERROR_INVALID_PARAM, "The default stream goes with its context.",
			    "stream is NULL");
	USE_STREAM(stream, handle);

	stream_destroy(stream, wait);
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

aclError aclrtSynchronizeStream(aclrtStream stream)
{
	HELD struct stream *found = nullptr;

	ENTER();
	USE_CONTEXT(context);

	TRY(find(context, stream, &found));
	return conclude(found, wait_for_tail(found));
}

aclError aclrtSynchronizeDevice(void)
{
	aclError first = ACL_SUCCESS;

	ENTER();
	USE_CONTEXT(context);

	FOR_EACH_HANDLE(struct stream, stream, &streams) {
		aclError result;
		int err;

		if (stream->context != context)
			continue;
		/* Another thread is free to destroy its own stream meanwhile. */
		err = wait_for_tail(stream);
		result = err == -ENOENT || err == -ECANCELED ? ACL_SUCCESS : conclude(stream, err);
		first = first ?: result;
	}
	return first;
}
