/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The device's side of uapi/vdavinci_trace.h. */
#ifndef VD_TRACE_H
#define VD_TRACE_H

#include "host.h"
#include "uapi/vdavinci_trace.h"

struct vd_core;
struct vd_stream;
struct vd_worker;

struct vd_trace {
	spinlock_t lock; /* guards the rest; @buffer is also read without it, as a hint */
	struct vd_buffer *buffer; /* a reference; NULL while nothing is traced */
	u32 capacity;
	u32 flags; /* needs no lock */
	u64 produced;
	u64 dropped;
};

void vd_traces_init(struct vd_client *client);
void vd_traces_fini(struct vd_client *client);
int vd_trace_attach(struct vd_client *client, const struct vdavinci_trace_attach *request);

/* For the owner of a stream, as a task starts and ends. */
void vd_trace_task_begin(struct vd_stream *stream);
void vd_trace_task_end(struct vd_stream *stream);
/* For any worker that has run a slice of it in between. */
void vd_trace_slice(struct vd_stream *stream, const struct vd_core *core);

/* For a worker whose block has just started, while accesses are traced. */
void vd_trace_block(struct vd_worker *worker);
/* Passes on a watched core's records. False if some have yet to find room. */
bool vd_trace_accesses(struct vd_client *client, struct vd_core *core);

#endif
