// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Takes the next task from a ring that the process may be rewriting, and checks the copy. */
#include "task.h"

#include "client.h"
#include "program.h"

static enum vd_task_outcome fail(struct vd_stream *stream, struct vdavinci_fault fault)
{
	if (fault.kind != VDAVINCI_FAULT_RING && stream->task.header.type == VDAVINCI_TASK_LAUNCH) {
		fault.program = stream->task.launch.program;
		fault.entry = stream->task.launch.entry;
	}
	vd_report_fault(stream, &fault);
	return fault.kind == VDAVINCI_FAULT_RING ? VD_TASK_CORRUPT : VD_TASK_FINISHED;
}

static enum vd_task_outcome refuse(struct vd_stream *stream, u32 kind)
{
	return fail(stream, (struct vdavinci_fault){ .kind = kind });
}

static bool pin(struct vd_stream *stream, u64 address, u64 size, bool write, struct vd_range *range)
{
	struct vdavinci_fault fault = {
		.kind = vd_space_pin(&stream->client->space, address, size, write, range),
		.flags = write ? VDAVINCI_FAULT_WRITE : 0,
		.address = address,
		.size = size,
	};

	if (fault.kind)
		fail(stream, fault);
	return !fault.kind;
}

static void read_ring(const struct vd_stream *stream, void *copy, u64 position, u32 size)
{
	const u8 *area = (const u8 *)(stream->ring + 1);
	u32 offset = position & (stream->ring_size - 1);
	u32 first = min(size, stream->ring_size - offset);

	memcpy(copy, area + offset, first);
	if (first < size)
		memcpy((u8 *)copy + first, area, size - first);
	/* The compiler must not read the ring again in place of the copy. */
	barrier();
}

static bool copy_args(struct vd_stream *stream)
{
	const struct vdavinci_launch *launch = &stream->task.launch;
	u32 size = array_index_nospec(launch->args_size, VDAVINCI_MAX_ARGS_SIZE + 1);
	struct vd_range range;

	if (!launch->args_address || !size) {
		read_ring(stream, stream->args, stream->head + sizeof(*launch), size);
		return true;
	}
	if (!pin(stream, launch->args_address, size, false, &range))
		return false;
	memcpy(stream->args, range.memory, size);
	vd_binding_put(range.binding);
	return true;
}

static enum vd_task_outcome start_launch(struct vd_stream *stream)
{
	const struct vdavinci_launch *launch = &stream->task.launch;
	u32 inline_size = launch->args_address ? 0 : launch->args_size;

	if (launch->task.flags || memchr_inv(launch->pad, 0, sizeof(launch->pad)) ||
	    !launch->blocks || launch->blocks > VDAVINCI_MAX_BLOCKS ||
	    launch->args_size > VDAVINCI_MAX_ARGS_SIZE ||
	    launch->task.size != sizeof(*launch) + ALIGN(inline_size, VDAVINCI_TASK_ALIGN))
		return refuse(stream, VDAVINCI_FAULT_TASK);

	stream->program = vd_program_find(stream->client, launch->program);
	if (!stream->program)
		return refuse(stream, VDAVINCI_FAULT_PROGRAM);
	if (launch->entry % sizeof(u32) || launch->entry / sizeof(u32) >= stream->program->length)
		return refuse(stream, VDAVINCI_FAULT_TASK);
	return copy_args(stream) ? VD_TASK_LAUNCHED : VD_TASK_FINISHED;
}

static enum vd_task_outcome run_semaphore(struct vd_stream *stream)
{
	const struct vdavinci_semaphore *task = &stream->task.semaphore;
	bool signal = task->task.type == VDAVINCI_TASK_SIGNAL;
	bool stamp = task->task.flags, reached = true;
	struct vd_range range;
	u64 *word;

	if (task->task.flags & ~(signal ? VDAVINCI_SIGNAL_TIMESTAMP : 0) ||
	    task->task.size != sizeof(*task) || task->address % sizeof(*word) ||
	    memchr_inv(task->pad, 0, sizeof(task->pad)))
		return refuse(stream, VDAVINCI_FAULT_TASK);
	if (!pin(stream, task->address, (1 + stamp) * sizeof(*word), signal, &range))
		return VD_TASK_FINISHED;

	word = (u64 *)range.memory;
	if (signal) {
		if (stamp)
			WRITE_ONCE(word[1], ktime_get_ns());
		/* Pairs with the acquire below, or with the host's. */
		smp_store_release(word, task->value);
		vd_scheduler_signal(&stream->client->scheduler, task->address);
	} else {
		reached = smp_load_acquire(word) >= task->value;
	}
	vd_binding_put(range.binding);
	return reached ? VD_TASK_FINISHED : VD_TASK_WAITING;
}

enum vd_task_outcome vd_task_start(struct vd_stream *stream)
{
	const struct vdavinci_task *header = &stream->task.header;
	u64 queued;

	/* Reading the tail takes its cache line from the producer, so it is put off while it can
	 * be. */
	if (stream->known_tail == stream->head)
		stream->known_tail = smp_load_acquire(&stream->ring->tail);
	queued = stream->known_tail - stream->head;
	if (!queued)
		return VD_TASK_ABSENT;
	if (queued > stream->ring_size || queued % VDAVINCI_TASK_ALIGN)
		return refuse(stream, VDAVINCI_FAULT_RING);

	read_ring(stream, &stream->task, stream->head, sizeof(stream->task));
	if (!header->size || header->size % VDAVINCI_TASK_ALIGN || header->size > queued)
		return refuse(stream, VDAVINCI_FAULT_RING);

	switch (header->type) {
	case VDAVINCI_TASK_LAUNCH:
		return start_launch(stream);
	case VDAVINCI_TASK_SIGNAL:
	case VDAVINCI_TASK_WAIT:
		return run_semaphore(stream);
	default:
		return refuse(stream, VDAVINCI_FAULT_TASK);
	}
}

void vd_task_retire(struct vd_stream *stream)
{
	u64 head = stream->head + stream->task.header.size;

	if (stream->program) {
		vd_program_put(stream->program);
		stream->program = NULL;
	}
	/* What a destroy cut short has not completed. */
	if (READ_ONCE(stream->destroyed))
		return;

	/* The process first: it may look at the status block as soon as its wait sees the head. */
	smp_store_release(&stream->status->completed, head);
	smp_store_release(&stream->head, head);
}
