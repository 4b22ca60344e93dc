/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The reader's side of uapi/vdavinci_trace.h. One thread at a time. */
#ifndef TRACE_H
#define TRACE_H

#include "device.h"
#include "uapi/vdavinci_trace.h"

struct trace {
	struct device *device; /* a reference; NULL while there is no trace */
	struct host_buffer buffer;
	struct vdavinci_trace_attach settings;
	size_t record_size;
	uint64_t next, end; /* records that have been read, and that are known to be there */
};

/* Returns 0 or a negative errno. */
int trace_start(struct trace *trace, struct device *device, enum vdavinci_trace_kind kind,
		size_t record_size, uint32_t capacity, uint32_t flags);
void trace_stop(struct trace *trace);
/* NULL if there is none yet. The record lasts until the next call. */
const void *trace_next(struct trace *trace);
uint64_t trace_dropped(const struct trace *trace);

#endif
