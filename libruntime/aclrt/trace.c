// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "trace.h"

/* Often enough for the device to have room, and seldom enough to leave it the cache line. */
#define RELEASE_INTERVAL 256

int trace_start(struct trace *trace, struct device *device, enum vdavinci_trace_kind kind,
		size_t record_size, uint32_t capacity, uint32_t flags)
{
	int err;

	*trace = (struct trace){ .record_size = record_size };
	TRY(host_buffer_create(device->connection,
			       sizeof(struct vdavinci_trace_ring) + record_size * capacity, 0,
			       &trace->buffer));
	trace->settings =
		(struct vdavinci_trace_attach){ kind, trace->buffer.handle, capacity, flags };
	err = REQUEST(device->connection, TRACE_ATTACH, &trace->settings);
	if (err)
		host_buffer_destroy(device->connection, &trace->buffer);
	else
		trace->device = object_get(device);
	return err;
}

void trace_stop(struct trace *trace)
{
	if (!trace->device)
		return;
	REQUEST(trace->device->connection, TRACE_ATTACH,
		&(struct vdavinci_trace_attach){ trace->settings.kind });
	host_buffer_destroy(trace->device->connection, &trace->buffer);
	object_put(trace->device);
	trace->device = nullptr;
}

const void *trace_next(struct trace *trace)
{
	struct vdavinci_trace_ring *ring = trace->buffer.memory;

	if (trace->next == trace->end || trace->next % RELEASE_INTERVAL == 0) {
		__atomic_store_n(&ring->consumed, trace->next, __ATOMIC_RELEASE);
		trace->end = __atomic_load_n(&ring->produced, __ATOMIC_ACQUIRE);
	}
	if (trace->next == trace->end)
		return nullptr;
	return (char *)(ring + 1) +
	       (trace->next++ & (trace->settings.capacity - 1)) * trace->record_size;
}

uint64_t trace_dropped(const struct trace *trace)
{
	const struct vdavinci_trace_ring *ring = trace->buffer.memory;

	return __atomic_load_n(&ring->dropped, __ATOMIC_RELAXED);
}
