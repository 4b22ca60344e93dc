/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_STREAM_H
#define VD_STREAM_H

#include "host.h"
#include "report.h"
#include "space.h"
#include "uapi/vdavinci_ring.h"
#include "uapi/vdavinci_trace.h"

enum vd_stream_state {
	VD_STREAM_PARKED, /* empty, and need_wakeup is set */
	VD_STREAM_POLLED, /* between tasks; workers watch its tail */
	VD_STREAM_OWNED, /* one worker has it to itself */
	VD_STREAM_SHARED, /* its launch has several blocks, which any worker may take */
	VD_STREAM_BLOCKED, /* at a WAIT */
	VD_STREAM_STOPPED, /* destroyed, or its ring is corrupt */
};

/* The device's own copy of the task at a stream's head. */
union vd_task {
	struct vdavinci_task header;
	struct vdavinci_launch launch;
	struct vdavinci_semaphore semaphore;
	struct vdavinci_call call;
};

struct vd_stream {
	struct kref ref;
	struct vd_client *client;
	struct vd_buffer *ring_buffer;
	struct vd_buffer *status_buffer;
	const struct vdavinci_ring *ring;
	struct vdavinci_status *status; /* written, never read: others may share the buffer */
	u32 id;
	u32 ring_size;
	u32 priority;
	u32 group;
	bool halts_group;

	/* Changed under the scheduler's lock. */
	enum vd_stream_state state;
	u32 slot; /* in the scheduler's set for that state */
	u32 next_block; /* those from here up to @end_block are on offer */
	u32 end_block;
	u32 running_blocks;
	u64 polled_since;
	u64 waiting_since; /* at a WAIT that polls; its owner's */
	u64 wake_position; /* the least that a sleeping waiter wants */
	u64 discard_until;
	bool rung; /* something may have released its WAIT since the owner took it */
	bool destroyed;
	bool abandoned; /* the task has failed, or is being discarded */

	/* Changed by the owner. */
	u64 head;
	u64 known_tail;
	union vd_task task;
	struct vd_range
		call; /* what is left of the list of the CALL at the head, if that has begun */
	u32 call_size;
	bool call_advanced; /* past the first task of its list */
	u64 launches;
	u32 injected; /* VD_INJECTED() that the launch suffers; its blocks may add to them */
	u64 resets_seen; /* of the device, when the launch began */
	struct vdavinci_task_record record; /* has a type while the task is traced */
	struct vd_program *program; /* of the latest launch, and so most likely of the next */
	u32 program_id;
	u8 args[VDAVINCI_MAX_ARGS_SIZE];

	struct vd_reports reports;
};

/* With a reference; or NULL. */
struct vd_stream *vd_stream_find(struct vd_client *client, u32 id);
void vd_stream_put(struct vd_stream *stream);
/* After a fault: halts the stream's group, if that is its setting. */
void vd_stream_failed(struct vd_stream *stream);

static inline bool vd_stream_has_tasks(const struct vd_stream *stream)
{
	return stream->known_tail != stream->head || READ_ONCE(stream->ring->tail) != stream->head;
}

/* Whether a wait for @position is over, for whatever reason. */
static inline bool vd_stream_settled(const struct vd_stream *stream, u64 position)
{
	/* Pairs with the release in vd_task_retire(). */
	return smp_load_acquire(&stream->head) >= position ||
	       READ_ONCE(stream->state) == VD_STREAM_STOPPED;
}

int vd_stream_create(struct vd_client *client, struct vdavinci_stream_create *request);
int vd_stream_destroy(struct vd_client *client, const struct vdavinci_release *request);
int vd_stream_configure(struct vd_client *client, const struct vdavinci_stream_configure *request);
int vd_stream_discard(struct vd_client *client, const struct vdavinci_stream_discard *request);
int vd_stream_doorbell(struct vd_client *client, const struct vdavinci_stream_doorbell *request);
int vd_stream_wait(struct vd_client *client, const struct vdavinci_stream_wait *request);

#endif
