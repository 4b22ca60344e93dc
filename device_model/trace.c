// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "trace.h"

#include "buffer.h"
#include "client.h"
#include "core/watch.h"

static const u32 record_sizes[VDAVINCI_TRACE_KINDS] = {
	[VDAVINCI_TRACE_TASKS] = sizeof(struct vdavinci_task_record),
	[VDAVINCI_TRACE_ACCESSES] = sizeof(struct vdavinci_access_record),
};

/* Takes over the reference to @buffer. */
static void replace_buffer(struct vd_trace *trace, struct vd_buffer *buffer, u32 capacity)
{
	struct vd_buffer *old;

	spin_lock(&trace->lock);
	old = trace->buffer;
	WRITE_ONCE(trace->buffer, buffer);
	trace->capacity = capacity;
	trace->produced = 0;
	trace->dropped = 0;
	spin_unlock(&trace->lock);
	if (old)
		vd_host_buffer_put(old);
}

void vd_traces_init(struct vd_client *client)
{
	for (u32 kind = 0; kind < VDAVINCI_TRACE_KINDS; kind++) {
		client->trace[kind] = (struct vd_trace){};
		spin_lock_init(&client->trace[kind].lock);
	}
}

void vd_traces_fini(struct vd_client *client)
{
	for (u32 kind = 0; kind < VDAVINCI_TRACE_KINDS; kind++)
		replace_buffer(&client->trace[kind], NULL, 0);
}

int vd_trace_attach(struct vd_client *client, const struct vdavinci_trace_attach *request)
{
	struct vd_buffer *buffer = NULL;
	u32 kind;

	if (request->kind >= VDAVINCI_TRACE_KINDS ||
	    request->flags &
		    ~(request->kind == VDAVINCI_TRACE_ACCESSES ? VDAVINCI_TRACE_VALUES : 0) ||
	    (request->handle ? !is_power_of_2(request->capacity) : request->capacity != 0))
		return -EINVAL;
	kind = array_index_nospec(request->kind, VDAVINCI_TRACE_KINDS);

	if (request->handle) {
		buffer = vd_host_handle_lookup(client, request->handle);
		if (!buffer)
			return -ENOENT;
		if (buffer->flags != VDAVINCI_BUFFER_HOST ||
		    buffer->size < sizeof(struct vdavinci_trace_ring) +
					   (u64)request->capacity * record_sizes[kind]) {
			vd_host_buffer_put(buffer);
			return -EINVAL;
		}
	}
	WRITE_ONCE(client->trace[kind].flags, request->flags);
	replace_buffer(&client->trace[kind], buffer, request->capacity);
	return 0;
}

/* Takes the lock as held. Returns how many of the records found room. */
static u32 append(struct vd_trace *trace, const void *records, u32 size, u32 count)
{
	struct vdavinci_trace_ring *ring = (struct vdavinci_trace_ring *)trace->buffer->memory;
	u64 unread = trace->produced - smp_load_acquire(&ring->consumed);

	count = min_t(u64, count, trace->capacity - min_t(u64, unread, trace->capacity));
	for (size_t i = 0; i < count; i++)
		memcpy((u8 *)(ring + 1) + (trace->produced++ & (trace->capacity - 1)) * size,
		       (const u8 *)records + i * size, size);
	smp_store_release(&ring->produced, trace->produced);
	return count;
}

/* Takes the lock as held. */
static void count_dropped(struct vd_trace *trace)
{
	WRITE_ONCE(((struct vdavinci_trace_ring *)trace->buffer->memory)->dropped,
		   ++trace->dropped);
}

void vd_trace_block(struct vd_worker *worker)
{
	struct vd_client *client = worker->client;
	struct vd_trace *trace = &client->trace[VDAVINCI_TRACE_ACCESSES];

	if (vd_watch_begin(worker->core, worker - client->scheduler.workers,
			   READ_ONCE(trace->flags), &worker->stream->task.launch,
			   worker->stream->launches))
		return;
	spin_lock(&trace->lock);
	if (trace->buffer)
		count_dropped(trace);
	spin_unlock(&trace->lock);
}

bool vd_trace_accesses(struct vd_client *client, struct vd_core *core)
{
	struct vd_trace *trace = &client->trace[VDAVINCI_TRACE_ACCESSES];
	struct vd_watch *watch = core->watch;
	bool complete;

	do {
		u32 left;

		complete = vd_watch_record(core);
		left = watch->count - watch->sent;
		spin_lock(&trace->lock);
		watch->sent += trace->buffer ? append(trace, watch->records + watch->sent,
						      sizeof(*watch->records), left) :
					       left;
		spin_unlock(&trace->lock);
		if (watch->sent < watch->count)
			return false;
		watch->sent = 0;
		watch->count = 0;
	} while (!complete);
	return true;
}

void vd_trace_task_begin(struct vd_stream *stream)
{
	const union vd_task *task = &stream->task;
	struct vdavinci_task_record *record = &stream->record;

	*record = (struct vdavinci_task_record){
		.stream = stream->id,
		.type = task->header.type,
		.flags = stream->call.binding && stream->call_advanced ? VDAVINCI_RECORD_FOLLOWS :
									 0,
		.position = stream->head,
		.start_ns = ktime_get_ns(),
	};
	if (record->type == VDAVINCI_TASK_LAUNCH) {
		record->label = task->launch.label;
		record->program = task->launch.program;
		record->entry = task->launch.entry;
		record->blocks = task->launch.blocks;
	} else {
		record->label = task->semaphore.address;
		record->value = task->semaphore.value;
	}
}

void vd_trace_slice(struct vd_stream *stream, const struct vd_core *core)
{
	struct vd_trace *trace = &stream->client->trace[VDAVINCI_TRACE_TASKS];

	spin_lock(&trace->lock);
	vd_counters_add(&stream->record.work, &core->work);
	for (u32 i = 0; i < ARRAY_SIZE(core->unit_ns); i++)
		stream->record.unit_ns[i] += core->unit_ns[i];
	spin_unlock(&trace->lock);
}

void vd_trace_task_end(struct vd_stream *stream)
{
	struct vd_trace *trace = &stream->client->trace[VDAVINCI_TRACE_TASKS];
	struct vdavinci_task_record *record = &stream->record;

	record->end_ns = ktime_get_ns();
	if (READ_ONCE(stream->abandoned))
		record->flags |= VDAVINCI_RECORD_FAILED;

	spin_lock(&trace->lock);
	if (trace->buffer && !append(trace, record, sizeof(*record), 1))
		count_dropped(trace);
	spin_unlock(&trace->lock);
	record->type = 0;
}
