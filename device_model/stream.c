// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The requests that make, wake, wait for and destroy a stream. */
#include "stream.h"

#include "buffer.h"
#include "client.h"
#include "program.h"

static void stream_release(struct kref *ref)
{
	struct vd_stream *stream = container_of(ref, struct vd_stream, ref);

	if (stream->call.binding)
		vd_binding_put(stream->call.binding);
	if (stream->program)
		vd_program_put(stream->program);
	vd_reports_fini(&stream->reports);
	if (stream->status_buffer)
		vd_host_buffer_put(stream->status_buffer);
	if (stream->ring_buffer)
		vd_host_buffer_put(stream->ring_buffer);
	kvfree(stream);
}

void vd_stream_put(struct vd_stream *stream)
{
	kref_put(&stream->ref, stream_release);
}

struct vd_stream *vd_stream_find(struct vd_client *client, u32 id)
{
	struct vd_stream *stream;

	mutex_lock(&client->lock);
	stream = idr_find(&client->streams, id);
	if (stream)
		kref_get(&stream->ref);
	mutex_unlock(&client->lock);
	return stream;
}

static int attach_buffers(struct vd_stream *stream, const struct vdavinci_stream_create *request)
{
	struct vd_buffer *ring = vd_host_handle_lookup(stream->client, request->ring_handle);
	struct vd_buffer *status = vd_host_handle_lookup(stream->client, request->status_handle);

	stream->ring_buffer = ring;
	stream->status_buffer = status;
	if (!ring || !status)
		return -ENOENT;
	if (ring->flags != VDAVINCI_BUFFER_HOST ||
	    ring->size < sizeof(*stream->ring) + request->ring_size ||
	    status->flags != (VDAVINCI_BUFFER_HOST | VDAVINCI_BUFFER_READ_ONLY))
		return -EINVAL;

	stream->ring = (const struct vdavinci_ring *)ring->memory;
	stream->status = (struct vdavinci_status *)status->memory;
	stream->ring_size = request->ring_size;
	*stream->status = (struct vdavinci_status){ .need_wakeup = 1 };
	return 0;
}

static int publish(struct vd_client *client, struct vd_stream *stream, u32 *id)
{
	struct vd_client_stats *stats = client->stats;
	int result = -ENOSPC;

	mutex_lock(&client->lock);
	if (stats->streams < client->device->config->chip->max_streams)
		result = vd_workers_start(client);
	if (!result)
		result = idr_alloc_cyclic(&client->streams, stream, 1, 0, GFP_KERNEL);
	if (result > 0) {
		stream->id = result;
		WRITE_ONCE(stats->streams, stats->streams + 1);
	}
	mutex_unlock(&client->lock);

	if (result < 0)
		return result;
	*id = result;
	return 0;
}

int vd_stream_create(struct vd_client *client, struct vdavinci_stream_create *request)
{
	struct vd_stream *stream;
	int err;

	if (request->flags || request->pad || request->priority >= VDAVINCI_PRIORITIES ||
	    !is_power_of_2(request->ring_size) || request->ring_size < VDAVINCI_MIN_RING_SIZE ||
	    request->ring_size > VDAVINCI_MAX_RING_SIZE)
		return -EINVAL;

	stream = kvzalloc(sizeof(*stream), VD_GFP);
	if (!stream)
		return -ENOMEM;
	kref_init(&stream->ref);
	stream->client = client;
	stream->priority = request->priority;
	stream->group = request->group;
	stream->state = VD_STREAM_PARKED;
	stream->wake_position = U64_MAX;
	vd_reports_init(&stream->reports);

	err = attach_buffers(stream, request);
	if (!err)
		err = publish(client, stream, &request->stream);
	if (err)
		vd_stream_put(stream);
	return err;
}

int vd_stream_destroy(struct vd_client *client, const struct vdavinci_release *request)
{
	struct vd_stream *stream;

	if (request->pad)
		return -EINVAL;
	mutex_lock(&client->lock);
	stream = idr_remove(&client->streams, request->id);
	mutex_unlock(&client->lock);
	if (!stream)
		return -ENOENT;

	/* It counts until it has left the scheduler's sets, which have room for the limit only. */
	vd_scheduler_remove(&client->scheduler, stream);
	mutex_lock(&client->lock);
	WRITE_ONCE(client->stats->streams, client->stats->streams - 1);
	mutex_unlock(&client->lock);

	vd_stream_put(stream);
	return 0;
}

int vd_stream_configure(struct vd_client *client, const struct vdavinci_stream_configure *request)
{
	struct vd_stream *stream;

	if (request->flags & ~VDAVINCI_STREAM_HALT_ON_FAULT)
		return -EINVAL;
	stream = vd_stream_find(client, request->stream);
	if (!stream)
		return -ENOENT;
	WRITE_ONCE(stream->halts_group, request->flags);
	vd_stream_put(stream);
	return 0;
}

static struct vd_stream *next_in_scope(struct vd_stream *stream, u32 scope, int *id)
{
	struct vd_stream *member;

	for (; (member = idr_get_next(&stream->client->streams, id)); ++*id) {
		if (scope == VDAVINCI_DISCARD_CLIENT || member == stream ||
		    (scope == VDAVINCI_DISCARD_GROUP && member->group == stream->group))
			break;
	}
	return member;
}

/* Takes the client's lock as held. */
static void discard(struct vd_stream *stream, u32 scope, int first_id, u64 position)
{
	struct vd_scheduler *scheduler = &stream->client->scheduler;
	int last_id = scope == VDAVINCI_DISCARD_STREAM ? first_id : S32_MAX - 1;
	struct vd_stream *member;

	/* Each stream passes through this lock between two tasks, and so sees all or nothing. */
	spin_lock(&scheduler->lock);
	for (int id = first_id; id <= last_id && (member = next_in_scope(stream, scope, &id));
	     id++) {
		u64 end = position ?: READ_ONCE(member->ring->tail);

		WRITE_ONCE(member->discard_until, max(member->discard_until, end));
		/*
		 * If its owner is just retiring the last such task, the scheduler clears this
		 * again.
		 */
		if (READ_ONCE(member->head) < end)
			WRITE_ONCE(member->abandoned, true);
	}
	spin_unlock(&scheduler->lock);
	for (int id = first_id; id <= last_id && (member = next_in_scope(stream, scope, &id)); id++)
		vd_scheduler_ring(scheduler, member);
}

void vd_stream_failed(struct vd_stream *stream)
{
	struct vd_stream *member;

	if (!READ_ONCE(stream->halts_group))
		return;
	mutex_lock(&stream->client->lock);
	/* First, so that whoever sees their tasks complete also sees why. */
	for (int id = 0; (member = next_in_scope(stream, VDAVINCI_DISCARD_GROUP, &id)); id++)
		vd_report_halted(member);
	discard(stream, VDAVINCI_DISCARD_GROUP, 0, U64_MAX);
	mutex_unlock(&stream->client->lock);
}

int vd_stream_discard(struct vd_client *client, const struct vdavinci_stream_discard *request)
{
	struct vd_stream *stream;

	if (request->scope > VDAVINCI_DISCARD_CLIENT)
		return -EINVAL;
	mutex_lock(&client->lock);
	stream = idr_find(&client->streams, request->stream);
	if (stream)
		discard(stream, request->scope,
			request->scope == VDAVINCI_DISCARD_STREAM ? request->stream : 0,
			request->position);
	mutex_unlock(&client->lock);
	return stream ? 0 : -ENOENT;
}

int vd_stream_doorbell(struct vd_client *client, const struct vdavinci_stream_doorbell *request)
{
	struct vd_stream *stream;

	if (request->pad)
		return -EINVAL;
	stream = vd_stream_find(client, request->stream);
	if (!stream)
		return -ENOENT;
	vd_scheduler_ring(&client->scheduler, stream);
	vd_stream_put(stream);
	return 0;
}

int vd_stream_wait(struct vd_client *client, const struct vdavinci_stream_wait *request)
{
	struct vd_stream *stream;
	int err;

	if (request->pad)
		return -EINVAL;
	stream = vd_stream_find(client, request->stream);
	if (!stream)
		return -ENOENT;

	vd_worker_stand_in(stream, request->position, request->deadline_ns);
	err = vd_scheduler_wait(&client->scheduler, stream, request->position,
				request->deadline_ns);
	if (!err && READ_ONCE(stream->head) < request->position)
		err = READ_ONCE(stream->destroyed) ? -ECANCELED : -EIO;
	vd_stream_put(stream);
	return err;
}
