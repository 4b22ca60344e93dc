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
		fault.label = stream->task.launch.label;
	}
	WRITE_ONCE(stream->abandoned, true);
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

/* Part of the task at the head of the ring, or of the list that is being called. */
static void read_task(const struct vd_stream *stream, void *copy, u32 offset, u32 size)
{
	if (!stream->call.binding) {
		read_ring(stream, copy, stream->head + offset, size);
		return;
	}
	memcpy(copy, stream->call.memory + offset,
	       array_index_nospec(size, stream->call_size - offset + 1));
	barrier();
}

static bool find_program(struct vd_stream *stream, u32 id)
{
	if (stream->program && stream->program_id == id && !READ_ONCE(stream->program->unloaded))
		return true;
	if (stream->program)
		vd_program_put(stream->program);
	stream->program = vd_program_find(stream->client, id);
	stream->program_id = id;
	return stream->program;
}

static bool copy_args(struct vd_stream *stream)
{
	const struct vdavinci_launch *launch = &stream->task.launch;
	u32 size = array_index_nospec(launch->args_size, VDAVINCI_MAX_ARGS_SIZE + 1);
	struct vd_range range;

	if (!launch->args_address || !size) {
		read_task(stream, stream->args, sizeof(*launch), size);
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

	if (!find_program(stream, launch->program))
		return refuse(stream, VDAVINCI_FAULT_PROGRAM);
	if (launch->entry % sizeof(u32) || launch->entry / sizeof(u32) >= stream->program->length)
		return refuse(stream, VDAVINCI_FAULT_TASK);
	if (!copy_args(stream))
		return VD_TASK_FINISHED;
	stream->launches++;
	stream->resets_seen = atomic64_read(&stream->client->health->resets);
	stream->injected = vd_health_operation(stream->client->health, ~VD_INJECTED(ALLOCATION));
	return VD_TASK_LAUNCHED;
}

static enum vd_task_outcome run_semaphore(struct vd_stream *stream)
{
	const struct vdavinci_semaphore *task = &stream->task.semaphore;
	bool signal = task->task.type == VDAVINCI_TASK_SIGNAL;
	bool stamp = task->task.flags & VDAVINCI_SIGNAL_TIMESTAMP, reached = true;
	struct vd_range range;
	u64 *word;

	if (task->task.flags & ~(signal ? VDAVINCI_SIGNAL_TIMESTAMP | VDAVINCI_SIGNAL_ALWAYS :
					  VDAVINCI_WAIT_POLL) ||
	    task->task.size != sizeof(*task) || task->address % sizeof(*word) ||
	    memchr_inv(task->pad, 0, sizeof(task->pad)))
		return refuse(stream, VDAVINCI_FAULT_TASK);
	if (!pin(stream, task->address, (1 + stamp) * sizeof(*word), signal, &range))
		return VD_TASK_FINISHED;

	word = (u64 *)range.memory;
	if (signal) {
		if (stamp)
			WRITE_ONCE(word[1], ktime_get_ns());
		/* So that its record comes before those of the tasks that it releases. */
		if (stream->record.type)
			vd_trace_task_end(stream);
		/* Pairs with the acquire below, or with the host's. */
		smp_store_release(word, task->value);
		vd_space_signal(&stream->client->space, task->address);
	} else {
		reached = smp_load_acquire(word) >= task->value;
	}
	vd_binding_put(range.binding);
	return reached ? VD_TASK_FINISHED : VD_TASK_WAITING;
}

static enum vd_task_outcome start(struct vd_stream *stream)
{
	u32 type = stream->task.header.type;

	trace_vdavinci_task_start(stream->client->device->index, stream->id, stream->head, type);
	/* A WAIT starts again each time that it is woken, and keeps its record. */
	if (unlikely(READ_ONCE(stream->client->trace[VDAVINCI_TRACE_TASKS].buffer)) &&
	    !stream->record.type && type <= VDAVINCI_TASK_WAIT)
		vd_trace_task_begin(stream);

	switch (type) {
	case VDAVINCI_TASK_LAUNCH:
		return start_launch(stream);
	case VDAVINCI_TASK_SIGNAL:
	case VDAVINCI_TASK_WAIT:
		return run_semaphore(stream);
	case VDAVINCI_TASK_NOP:
		if (!stream->task.header.flags)
			return VD_TASK_FINISHED;
		break;
	default:
		break;
	}
	return refuse(stream, VDAVINCI_FAULT_TASK);
}

static bool is_discarded(const struct vd_stream *stream)
{
	return stream->head < READ_ONCE(stream->discard_until);
}

/* Copies the first slot of the next task. False if it has no size within @room. */
static bool fetch(struct vd_stream *stream, u64 room)
{
	const struct vdavinci_task *header = &stream->task.header;

	read_task(stream, &stream->task, 0, sizeof(stream->task));
	return header->size && header->size % VDAVINCI_TASK_ALIGN == 0 && header->size <= room;
}

static enum vd_task_outcome continue_call(struct vd_stream *stream)
{
	if (is_discarded(stream)) {
		WRITE_ONCE(stream->abandoned, true);
		return VD_TASK_FINISHED;
	}
	return fetch(stream, stream->call_size) ? start(stream) :
						  refuse(stream, VDAVINCI_FAULT_TASK);
}

static enum vd_task_outcome begin_call(struct vd_stream *stream)
{
	const struct vdavinci_call *call = &stream->task.call;
	struct vd_range list;

	if (call->task.flags || call->task.size != sizeof(*call) || !call->size ||
	    call->size > VDAVINCI_MAX_CALL_SIZE ||
	    (call->address | call->size) % VDAVINCI_TASK_ALIGN ||
	    memchr_inv(call->pad, 0, sizeof(call->pad)))
		return refuse(stream, VDAVINCI_FAULT_TASK);
	if (!pin(stream, call->address, call->size, false, &list))
		return VD_TASK_FINISHED;
	stream->call = list;
	stream->call_size = call->size;
	stream->call_advanced = false;
	return continue_call(stream);
}

enum vd_task_outcome vd_task_start(struct vd_stream *stream)
{
	const struct vdavinci_task *header = &stream->task.header;
	u64 queued;

	if (stream->call.binding)
		return continue_call(stream);

	/*
	 * Reading the tail takes its cache line from the producer, so it is put off if it can be.
	 */
	if (stream->known_tail == stream->head)
		stream->known_tail = smp_load_acquire(&stream->ring->tail);
	queued = stream->known_tail - stream->head;
	if (!queued)
		return VD_TASK_ABSENT;
	if (queued > stream->ring_size || queued % VDAVINCI_TASK_ALIGN || !fetch(stream, queued))
		return refuse(stream, VDAVINCI_FAULT_RING);

	if (is_discarded(stream) &&
	    (header->type != VDAVINCI_TASK_SIGNAL || !(header->flags & VDAVINCI_SIGNAL_ALWAYS)))
		return VD_TASK_FINISHED;
	return header->type == VDAVINCI_TASK_CALL ? begin_call(stream) : start(stream);
}

void vd_task_retire(struct vd_stream *stream)
{
	u32 size = stream->task.header.size;
	u64 head;

	stream->waiting_since = 0;
	trace_vdavinci_task_end(stream->client->device->index, stream->id, stream->head,
				stream->task.header.type);
	if (unlikely(stream->record.type))
		vd_trace_task_end(stream);
	if (stream->call.binding) {
		if (!READ_ONCE(stream->abandoned) && size < stream->call_size) {
			stream->call.memory += size;
			stream->call_size -= size;
			stream->call_advanced = true;
			for (u32 ahead = size; ahead < min(2 * size, stream->call_size);
			     ahead += VDAVINCI_TASK_ALIGN)
				__builtin_prefetch(stream->call.memory + ahead);
			return;
		}
		vd_binding_put(stream->call.binding);
		stream->call.binding = NULL;
		size = sizeof(struct vdavinci_call);
	}
	/* What a destroy cut short has not completed. */
	if (READ_ONCE(stream->destroyed))
		return;

	/* The process first: it may look at the status block as soon as its wait sees the head. */
	head = stream->head + size;
	smp_store_release(&stream->status->completed, head);
	smp_store_release(&stream->head, head);
}
