/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Documentation/monitoring.md lists these. A stream is named by its device and its id. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM vdavinci

#if !defined(VDAVINCI_TRACEPOINTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define VDAVINCI_TRACEPOINTS_H

#include <linux/tracepoint.h>

/* clang-format off */
DECLARE_EVENT_CLASS(vdavinci_task,
	TP_PROTO(u32 device, u32 stream, u64 position, u32 kind),
	TP_ARGS(device, stream, position, kind),
	TP_STRUCT__entry(
		__field(u32, device)
		__field(u32, stream)
		__field(u64, position)
		__field(u32, kind)
	),
	TP_fast_assign(
		__entry->device = device;
		__entry->stream = stream;
		__entry->position = position;
		__entry->kind = kind;
	),
	TP_printk("device=%u stream=%u position=%llu kind=%u",
		  __entry->device, __entry->stream, __entry->position, __entry->kind)
);

DEFINE_EVENT(vdavinci_task, vdavinci_task_start,
	TP_PROTO(u32 device, u32 stream, u64 position, u32 kind),
	TP_ARGS(device, stream, position, kind));

DEFINE_EVENT(vdavinci_task, vdavinci_task_end,
	TP_PROTO(u32 device, u32 stream, u64 position, u32 kind),
	TP_ARGS(device, stream, position, kind));

DEFINE_EVENT(vdavinci_task, vdavinci_fault,
	TP_PROTO(u32 device, u32 stream, u64 position, u32 kind),
	TP_ARGS(device, stream, position, kind));

TRACE_EVENT(vdavinci_inject,
	TP_PROTO(u32 device, u32 kind, u64 operation),
	TP_ARGS(device, kind, operation),
	TP_STRUCT__entry(
		__field(u32, device)
		__field(u32, kind)
		__field(u64, operation)
	),
	TP_fast_assign(
		__entry->device = device;
		__entry->kind = kind;
		__entry->operation = operation;
	),
	TP_printk("device=%u kind=%u operation=%llu",
		  __entry->device, __entry->kind, __entry->operation)
);

TRACE_EVENT(vdavinci_reset,
	TP_PROTO(u32 device),
	TP_ARGS(device),
	TP_STRUCT__entry(__field(u32, device)),
	TP_fast_assign(__entry->device = device;),
	TP_printk("device=%u", __entry->device)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH driver
#define TRACE_INCLUDE_FILE tracepoints
#include <trace/define_trace.h>
