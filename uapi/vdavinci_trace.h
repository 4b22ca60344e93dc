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
	/*
	 * A struct vdavinci_access_record for each access of a kernel. A block that finds no room
	 * stalls. Only a block for which the host has no memory goes untraced, and counts as
	 * dropped.
	 */
	VDAVINCI_TRACE_ACCESSES = 1,
	VDAVINCI_TRACE_KINDS
};

/* For ACCESSES: set VDAVINCI_ACCESS_NON_FINITE, for operands of up to 2^25 elements. */
#define VDAVINCI_TRACE_VALUES (1U << 0)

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

enum vdavinci_access_kind {
	/* A block starts, and all of its stack is unwritten. The record has a @launch. */
	VDAVINCI_ACCESS_BLOCK = 0,
	VDAVINCI_ACCESS_READ = 1, /* of values that are computed on */
	VDAVINCI_ACCESS_PEEK = 2, /* of others, such as a descriptor */
	VDAVINCI_ACCESS_WRITE = 3,
	/* Elements are moved, or converted. A FROM's TO is the next that the worker has. */
	VDAVINCI_ACCESS_COPY_FROM = 4,
	VDAVINCI_ACCESS_COPY_TO = 5,
	/* A scalar is moved through a register. */
	VDAVINCI_ACCESS_LOAD = 6,
	VDAVINCI_ACCESS_STORE = 7,
	/* It was outside all memory, and did not happen. */
	VDAVINCI_ACCESS_BAD_READ = 8,
	VDAVINCI_ACCESS_BAD_WRITE = 9,
};

#define VDAVINCI_ACCESS_NON_FINITE (1U << 0) /* floats, of which one is a NaN or infinite */

/**
 * struct vdavinci_access_record - a strided access of device or local memory
 * @kind: enum vdavinci_access_kind
 * @flags: VDAVINCI_ACCESS_NON_FINITE or none
 * @worker: which made it. Each one's records are in order, and belong to its latest BLOCK.
 * @reg: of a LOAD or STORE; from 32 on, a floating-point one
 * @pc: the instruction's offset in the code
 * @view.address: of element [0][0][0]
 * @view.stride: in bytes
 * @view.shape: in elements
 * @view.return_offset: register ra, as an offset in the code
 * @view.size: of an element, in bytes
 * @launch.label: of the launch, as are its program and entry
 * @launch.number: counts the stream's launches
 * @launch.stack_end: the address at which the arguments start
 * @launch.block: which starts
 *
 * Every access of device memory is recorded, and none of the constants. Those of local memory are
 * left out or put off as far as a reader can still tell which bytes hold written values.
 */
struct vdavinci_access_record {
	__u8 kind;
	__u8 flags;
	__u8 worker;
	__u8 reg;
	__u32 pc;
	__extension__ union {
		struct {
			__u64 address;
			__s64 stride[3];
			__u32 shape[3];
			__u32 return_offset;
			__u64 size;
		} view;
		struct {
			__u64 label;
			__u64 number;
			__u64 stack_end;
			__u32 program;
			__u32 entry;
			__u32 block;
			__u32 pad[5];
		} launch;
	};
};

#endif
