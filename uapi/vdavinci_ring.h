/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A stream: a ring of tasks that the process writes, and a status block that the device writes.
 *
 * Positions count bytes from the stream's creation and never wrap. Position p is byte
 * p % ring_size of the task area, and a task may wrap around the area's end. Tasks run one after
 * another, in order; a task that fails leaves a fault, and the stream goes on.
 *
 * Memory ordering. To submit, the producer:
 *
 *   1. loads status.completed with acquire, and checks that the task fits before
 *      completed + ring_size;
 *   2. writes the task, and stores ring.tail with release;
 *   3. issues a full barrier, and loads status.need_wakeup;
 *   4. if that is set, calls VDAVINCI_IOCTL_STREAM_DOORBELL.
 *
 * Before the device stops polling a stream, it sets need_wakeup, issues a full barrier and loads
 * the tail again. So one side always sees the other. The device stores status.completed with
 * release, after all that the task wrote, status.reports included.
 *
 * The device trusts nothing in the ring. It copies each task once and checks the copy.
 */
#ifndef VDAVINCI_RING_H
#define VDAVINCI_RING_H

#include <linux/types.h>

#define VDAVINCI_MIN_RING_SIZE (1U << 13)
#define VDAVINCI_MAX_RING_SIZE (1U << 24)
#define VDAVINCI_TASK_ALIGN 64
#define VDAVINCI_MAX_ARGS_SIZE 4096
#define VDAVINCI_MAX_CALL_SIZE (1U << 30)
#define VDAVINCI_MAX_BLOCKS 65535
#define VDAVINCI_DEFAULT_TIMEOUT_MS 30000

/**
 * struct vdavinci_ring - the start of a ring buffer; the task area follows
 * @tail: the position after the last submitted task
 * @pad: ignored
 */
struct vdavinci_ring {
	__u64 tail;
	__u64 pad[7];
};

#define VDAVINCI_REPORT_FAULT (1U << 0) /* see VDAVINCI_IOCTL_STREAM_FAULT */
#define VDAVINCI_REPORT_LOG (1U << 1) /* see VDAVINCI_IOCTL_STREAM_LOG */
#define VDAVINCI_REPORT_HALTED (1U << 2) /* see VDAVINCI_STREAM_HALT_ON_FAULT */

/**
 * struct vdavinci_status - the start of a status buffer
 * @completed: the position after the last finished task
 * @reports: VDAVINCI_REPORT_* for what is waiting to be read
 * @pad0: zero
 * @need_wakeup: non-zero while the device does not poll the tail. It has a cache line to itself,
 *	because each submission reads it.
 * @pad1: zero
 */
struct vdavinci_status {
	__u64 completed;
	__u32 reports;
	__u32 pad0[13];
	__u32 need_wakeup;
	__u32 pad1[15];
};

enum vdavinci_task_type {
	VDAVINCI_TASK_LAUNCH = 1, /* struct vdavinci_launch */
	VDAVINCI_TASK_SIGNAL = 2, /* struct vdavinci_semaphore */
	VDAVINCI_TASK_WAIT = 3, /* struct vdavinci_semaphore */
	VDAVINCI_TASK_CALL = 4, /* struct vdavinci_call */
	VDAVINCI_TASK_NOP = 5, /* no flags; any size, whose bytes are ignored */
};

/**
 * struct vdavinci_task - the start of every task
 * @type: enum vdavinci_task_type
 * @flags: depend on the type; unknown ones fault
 * @size: of the whole task, rounded up to VDAVINCI_TASK_ALIGN. If it is zero, misaligned or past
 *	the tail, the next task cannot be found: the stream faults and runs nothing more.
 */
struct vdavinci_task {
	__u16 type;
	__u16 flags;
	__u32 size;
};

/**
 * struct vdavinci_launch - run a function once for each block
 * @task: no flags
 * @program: from VDAVINCI_IOCTL_PROGRAM_LOAD
 * @entry: the function's offset from VDAVINCI_CODE_BASE
 * @blocks: 1 to VDAVINCI_MAX_BLOCKS. After a fault in one, the others are abandoned.
 * @args_size: at most VDAVINCI_MAX_ARGS_SIZE
 * @args_address: where in device memory the arguments are when the task starts. If zero, they
 *	follow this struct.
 * @timeout_ms: the run time after which a block faults; 0 for VDAVINCI_DEFAULT_TIMEOUT_MS
 * @pad: must be zero
 * @label: any number, which a fault repeats
 *
 * Copies and fills are launches too, of kernels that use the transfer unit.
 */
struct vdavinci_launch {
	struct vdavinci_task task;
	__u32 program;
	__u32 entry;
	__u32 blocks;
	__u32 args_size;
	__u64 args_address;
	__u32 timeout_ms;
	__u32 pad[5];
	__u64 label;
};

/* SIGNAL: first store CLOCK_MONOTONIC, in nanoseconds, in the 8 bytes that follow the word. */
#define VDAVINCI_SIGNAL_TIMESTAMP (1U << 0)
/* SIGNAL: run even if it is discarded from the ring, so that nobody is left waiting for it. */
#define VDAVINCI_SIGNAL_ALWAYS (1U << 1)
/* WAIT: keep reading the word for a millisecond first, since another process will write it. */
#define VDAVINCI_WAIT_POLL (1U << 2)

/**
 * struct vdavinci_semaphore - order streams through a 64-bit word of device memory
 * @task: VDAVINCI_SIGNAL_* for a SIGNAL, and VDAVINCI_WAIT_* for a WAIT
 * @address: of the word, aligned to 8
 * @value: SIGNAL stores it, with release. WAIT holds its stream until the word is at least this.
 * @pad: must be zero
 *
 * A waiting stream uses no worker and no time. It reads the word again when any stream signals
 * it, through any binding, and at its own doorbell, which is how the host releases it.
 */
struct vdavinci_semaphore {
	struct vdavinci_task task;
	__u64 address;
	__u64 value;
	__u64 pad[5];
};

/**
 * struct vdavinci_call - run a list of tasks that lies in device memory
 * @task: no flags
 * @address: of the first, aligned to VDAVINCI_TASK_ALIGN
 * @size: of the list: not zero, aligned likewise, and at most VDAVINCI_MAX_CALL_SIZE
 * @pad: must be zero
 *
 * The list counts as this one task, and holds no CALL. Each of its tasks is read when it starts.
 * A task that fails ends the list.
 */
struct vdavinci_call {
	struct vdavinci_task task;
	__u64 address;
	__u64 size;
	__u64 pad[5];
};

#endif
