/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Traces: records of what a client's device does, in a host buffer that the process reads.
 *
 * The buffer holds a struct vdavinci_trace_ring and then the records. Record n is in slot
 * n % capacity. The device writes records and stores @produced with release. The reader loads that
 * with acquire, copies the records, and stores @consumed with release. A wrong @consumed only makes
 * the ring seem full. A task's records are written before the task completes.
 */
#ifndef VDAVINCI_TRACE_H
#define VDAVINCI_TRACE_H

#include "vdavinci_accel.h"

enum vdavinci_trace_kind {
	/* A struct vdavinci_task_record for each task. One that finds no room is dropped. */
	VDAVINCI_TRACE_TASKS = 0,
	VDAVINCI_TRACE_KINDS
};

/**
 * struct vdavinci_trace_ring - the start of a trace buffer
 * @produced: records so far
 * @dropped: those that found no room
 * @pad0: zero
 * @consumed: records that the process has read
 * @pad1: ignored
 */
struct vdavinci_trace_ring {
	__u64 produced;
	__u64 dropped;
	__u64 pad0[6];
	__u64 consumed;
	__u64 pad1[7];
};

#define VDAVINCI_RECORD_FAILED (1U << 0) /* or was discarded */
#define VDAVINCI_RECORD_FOLLOWS (1U << 1) /* in the list of a CALL, and not its first */

/**
 * struct vdavinci_task_record - a LAUNCH, SIGNAL or WAIT that has ended
 * @stream: which ran it
 * @type: enum vdavinci_task_type
 * @flags: VDAVINCI_RECORD_*
 * @position: of the task, or of its CALL
 * @start_ns: on CLOCK_MONOTONIC
 * @end_ns: likewise
 * @label: of a launch; or the address of a semaphore
 * @value: of a semaphore
 * @program: of a launch
 * @entry: likewise
 * @blocks: likewise
 * @pad: zero
 * @work: summed over the blocks
 * @unit_ns: the parts of its run time in the transfer, vector and cube units
 */
struct vdavinci_task_record {
	__u32 stream;
	__u16 type;
	__u16 flags;
	__u64 position;
	__u64 start_ns;
	__u64 end_ns;
	__u64 label;
	__u64 value;
	__u32 program;
	__u32 entry;
	__u32 blocks;
	__u32 pad;
	struct vdavinci_counters work;
	__u64 unit_ns[3];
};

#endif
