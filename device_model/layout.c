// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Pins the layout of the uapi, with each compiler that builds the model. */
#include "host.h"

/* With no hidden padding, a struct's size and the order of its fields fix every offset. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#include "uapi/vdavinci_accel.h"
#include "uapi/vdavinci_isa.h"
#include "uapi/vdavinci_ring.h"
#include "uapi/vdavinci_trace.h"
#pragma GCC diagnostic pop

#define PIN(name, size, field, offset)                                              \
	_Static_assert(sizeof(struct vdavinci_##name) == (size) &&                  \
			       offsetof(struct vdavinci_##name, field) == (offset), \
		       "struct vdavinci_" #name " has changed")

PIN(device_info, 96, workers, 80);
PIN(counters, 40, bytes_read, 24);
PIN(process, 72, counters, 32);
PIN(device_usage, 128, bytes_per_second, 80);
PIN(device_inject, 16, operation, 8);
PIN(device_reset, 8, flags, 0);
PIN(buffer_create, 16, handle, 12);
PIN(buffer_register, 24, handle, 20);
PIN(buffer_map, 16, offset, 8);
PIN(release, 8, pad, 4);
PIN(bind, 32, offset, 16);
PIN(unbind, 8, address, 0);
PIN(transfer, 56, src, 16);
PIN(program_load, 48, isa_version, 40);
PIN(stream_create, 32, stream, 16);
PIN(stream_configure, 8, flags, 4);
PIN(stream_discard, 16, position, 8);
PIN(stream_doorbell, 8, pad, 4);
PIN(stream_wait, 24, deadline_ns, 16);
PIN(fault, 80, address, 48);
PIN(stream_fault, 88, fault, 8);
PIN(stream_log, 24, dropped, 16);
PIN(trace_attach, 16, capacity, 8);

PIN(trace_ring, 128, consumed, 64);
PIN(task_record, 128, work, 64);
PIN(access_record, 64, view.size, 56);

PIN(ring, 64, tail, 0);
PIN(status, 128, need_wakeup, 64);
PIN(task, 8, size, 4);
PIN(launch, VDAVINCI_TASK_ALIGN, timeout_ms, 32);
PIN(semaphore, VDAVINCI_TASK_ALIGN, value, 16);
PIN(call, VDAVINCI_TASK_ALIGN, pad, 24);

PIN(operand, 40, type, 32);
PIN(copy, 128, dst, 48);
PIN(indexed, 136, index, 96);
PIN(step, 8, immediate, 4);
PIN(chain, 264, input, 104);
PIN(vector, 400, chain, 136);
PIN(sort, 104, dst, 24);
PIN(window, 24, stride, 16);
PIN(stencil, 496, epilogue, 232);
PIN(layer, 576, epilogue, 312);
PIN(cube, 448, epilogue, 184);
PIN(scaled, 176, b, 96);
