/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The producer's side of uapi/vdavinci_ring.h. Functions return 0 or a negative errno. */
#ifndef RING_H
#define RING_H

#include <stdatomic.h>

#include "libruntime/backend/backend.h"
#include "uapi/vdavinci_ring.h"

struct ring {
	struct connection *connection;
	uint32_t id;
	size_t size;
	struct host_buffer tasks;
	struct host_buffer status;
	uint64_t known_completed; /* spares reading a cache line that the device writes */
	atomic_uint_least64_t tail;
	bool is_held_back; /* the sanitizer publishes its tasks */
	struct timeline *timeline; /* under the sanitizer's lock */
};

static inline struct vdavinci_semaphore semaphore_task(uint16_t type, uint16_t flags,
						       const void *word, uint64_t value)
{
	return (struct vdavinci_semaphore){ { type, flags, sizeof(struct vdavinci_semaphore) },
					    (uintptr_t)word,
					    value };
}

/* @settings has the size, the priority and the group. */
int ring_init(struct ring *ring, struct connection *connection,
	      struct vdavinci_stream_create settings);
/* Abandons the work. The mappings stay, for threads that are still in a call. */
void ring_stop(struct ring *ring);
void ring_fini(struct ring *ring);

/*
 * One thread at a time. -ETIME if the ring stays full for seconds. @extra follows the task's first
 * 64 bytes.
 */
int ring_submit(struct ring *ring, const struct vdavinci_task *task, const void *extra,
		size_t extra_size);
uint64_t ring_completed(const struct ring *ring);
int ring_discard(struct ring *ring, enum vdavinci_discard_scope scope, uint64_t position);
/* After a store to a word that the stream may be waiting for. */
int ring_doorbell(struct ring *ring);
int ring_wait(struct ring *ring, uint64_t position, uint64_t deadline_ns);
/*
 * That on which a library is queueing a sequence. This thread holds its stream's submit lock, and
 * leaves the doorbell to a wait, or to a later ring_doorbell().
 */
extern thread_local const struct ring *ring_of_sequence;
/* For the sanitizer, which stands between the calls above and these. */
int ring_publish(struct ring *ring, uint64_t position);
int ring_wait_for_device(struct ring *ring, uint64_t position, uint64_t deadline_ns);
/* VDAVINCI_REPORT_* */
uint32_t ring_reports(const struct ring *ring);

#endif
