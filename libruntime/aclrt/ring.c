// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "ring.h"

#include <string.h>

#include "libruntime/common/util.h"
#include "libruntime/sanitizer/sanitizer.h"

#define PATIENCE_NS (2 * NSEC_PER_SEC)

static const struct vdavinci_status *status_of(const struct ring *ring)
{
	return ring->status.memory;
}

int ring_init(struct ring *ring, struct connection *connection,
	      struct vdavinci_stream_create settings)
{
	int err;

	*ring = (struct ring){ .connection = connection, .size = settings.ring_size };
	err = host_buffer_create(connection, sizeof(struct vdavinci_ring) + ring->size, 0,
				 &ring->tasks);
	if (!err)
		err = host_buffer_create(connection, sizeof(struct vdavinci_status),
					 VDAVINCI_BUFFER_READ_ONLY, &ring->status);
	if (err)
		return err;

	settings.ring_handle = ring->tasks.handle;
	settings.status_handle = ring->status.handle;
	err = REQUEST(connection, STREAM_CREATE, &settings);
	ring->id = settings.stream;
	return err;
}

void ring_stop(struct ring *ring)
{
	REQUEST(ring->connection, STREAM_DESTROY, &(struct vdavinci_release){ ring->id });
}

void ring_fini(struct ring *ring)
{
	host_buffer_destroy(ring->connection, &ring->status);
	host_buffer_destroy(ring->connection, &ring->tasks);
}

uint64_t ring_completed(const struct ring *ring)
{
	return __atomic_load_n(&status_of(ring)->completed, __ATOMIC_ACQUIRE);
}

int ring_discard(struct ring *ring, enum vdavinci_discard_scope scope, uint64_t position)
{
	/* First, since a task that runs holds the sanitizer's lock. */
	int err = REQUEST(ring->connection, STREAM_DISCARD,
			  &((struct vdavinci_stream_discard){ ring->id, scope, position }));

	if (ring->is_held_back)
		sanitize_discarded(ring, scope, position);
	return err;
}

thread_local const struct ring *ring_of_sequence;

static int wake_device(struct ring *ring)
{
	return REQUEST(ring->connection, STREAM_DOORBELL,
		       &(struct vdavinci_stream_doorbell){ ring->id });
}

int ring_doorbell(struct ring *ring)
{
	if (!ring->is_held_back)
		return wake_device(ring);
	sanitize_doorbell();
	return 0;
}

int ring_wait_for_device(struct ring *ring, uint64_t position, uint64_t deadline_ns)
{
	struct vdavinci_stream_wait wait = { ring->id, 0, position, deadline_ns };

	/* No spinning here: the request puts this thread to work instead. */
	return ring_completed(ring) >= position ? 0 : REQUEST(ring->connection, STREAM_WAIT, &wait);
}

int ring_wait(struct ring *ring, uint64_t position, uint64_t deadline_ns)
{
	if (ring->is_held_back && ring_completed(ring) < position)
		return sanitize_wait(ring, position, deadline_ns);
	return ring_wait_for_device(ring, position, deadline_ns);
}

int ring_publish(struct ring *ring, uint64_t position)
{
	struct vdavinci_ring *shared = ring->tasks.memory;

	/* The pair is the protocol's full barrier. */
	__atomic_store_n(&shared->tail, position, __ATOMIC_SEQ_CST);
	return ring != ring_of_sequence &&
			       __atomic_load_n(&status_of(ring)->need_wakeup, __ATOMIC_SEQ_CST) ?
		       wake_device(ring) :
		       0;
}

static void write_at(struct ring *ring, uint64_t position, const void *bytes, size_t size)
{
	char *area = (char *)ring->tasks.memory + sizeof(struct vdavinci_ring);
	size_t offset = position & (ring->size - 1), first = min(size, ring->size - offset);

	memcpy(area + offset, bytes, first);
	if (first < size)
		memcpy(area, (const char *)bytes + first, size - first);
}

static int make_room(struct ring *ring, uint64_t end)
{
	int err;

	if (end - ring->known_completed <= ring->size)
		return 0;
	/* Each wait makes room for many tasks. */
	err = end - ring_completed(ring) <= ring->size ?
		      0 :
		      ring_wait(ring, end - ring->size + ring->size / 4,
				monotonic_ns() + PATIENCE_NS);
	ring->known_completed = ring_completed(ring);
	return err;
}

int ring_submit(struct ring *ring, const struct vdavinci_task *task, const void *extra,
		size_t extra_size)
{
	uint64_t start = atomic_load_explicit(&ring->tail, memory_order_relaxed);
	uint64_t end = start + task->size;
	int err = make_room(ring, end);

	if (err)
		return err;
	write_at(ring, start, task, VDAVINCI_TASK_ALIGN);
	if (extra_size)
		write_at(ring, start + VDAVINCI_TASK_ALIGN, extra, extra_size);
	atomic_store_explicit(&ring->tail, end, memory_order_relaxed);
	return ring->is_held_back ? 0 : ring_publish(ring, end);
}

uint32_t ring_reports(const struct ring *ring)
{
	return __atomic_load_n(&status_of(ring)->reports, __ATOMIC_RELAXED);
}
