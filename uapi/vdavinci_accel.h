/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The requests that /dev/davinciN takes. Each open is a client, with its own buffers, address
 * space, programs, streams and workers. Closing it abandons its work and frees them all.
 *
 * A buffer passes to another client, of any of the module's devices, as a dma-buf through DRM's
 * PRIME requests. It keeps its flags, and counts as its creator's until its last user lets go.
 * Other drivers cannot attach to it, and their buffers are refused with EINVAL.
 *
 * Rules for growth:
 *
 * - Fields are naturally aligned, with explicit padding, and pointers are __u64.
 * - Padding and unknown flags must be zero. Fields marked "out" are ignored on the way in.
 * - A struct grows only at its end, and zero in a new field means the earlier behaviour.
 * - The size in the ioctl number says which version the caller has.
 *
 * Errors common to all requests:
 *
 *   ENOTTY  no such request
 *   EINVAL  a struct shorter than its first version, a wrong direction in the ioctl number,
 *           non-zero padding, an unknown flag, or a value out of range
 *   E2BIG   a struct longer than the device knows, whose extra bytes are not zero
 *   EFAULT  a bad pointer
 *   ENOENT  no such handle, program or stream
 *   ENOMEM  the device or the host is out of memory
 *   ENOLINK the device is lost; only from requests that create or transfer something
 */
#ifndef VDAVINCI_ACCEL_H
#define VDAVINCI_ACCEL_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* The DRM driver's name, and that of the nodes' major in /proc/devices. */
#define VDAVINCI_DRIVER_NAME "vdavinci"

#define VDAVINCI_MAX_DEVICES 16
#define VDAVINCI_MAX_WORKERS 64
#define VDAVINCI_MAX_BINDINGS (1U << 20)
#define VDAVINCI_MAX_PROGRAMS 4096
#define VDAVINCI_MAX_CODE_SIZE (1U << 22)
#define VDAVINCI_MAX_CONST_SIZE (1U << 24)
#define VDAVINCI_MAX_STATIC_SIZE (896U << 10)
#define VDAVINCI_LOG_SIZE (1U << 20)
#define VDAVINCI_BIND_ALIGN 64
#define VDAVINCI_PRIORITIES 8

/**
 * struct vdavinci_device_info - what does not change; all out
 * @soc: the chip's name, such as "Ascend910B3"
 * @simd: the instructions that the tile units run on, such as "avx2"
 * @memory_size: bytes of device memory
 * @index: N of /dev/davinciN
 * @isa_version: the newest VDAVINCI_ISA_VERSION that the device runs
 * @cube_cores: of the chip that is modelled
 * @vector_cores: likewise
 * @local_size: bytes of local memory that a block has
 * @max_streams: of one client
 * @workers: how many blocks of this client run at once
 * @flags: VDAVINCI_DEVICE_*
 * @vector_buffer_size: bytes in the unified buffer of one of the chip's vector cores
 * @l2_size: bytes in the chip's L2 cache
 */
struct vdavinci_device_info {
	char soc[32];
	char simd[16];
	__u64 memory_size;
	__u32 index;
	__u32 isa_version;
	__u32 cube_cores;
	__u32 vector_cores;
	__u32 local_size;
	__u32 max_streams;
	__u32 workers;
	__u32 flags;
	__u32 vector_buffer_size;
	__u32 l2_size;
};

#define VDAVINCI_DEVICE_HBM (1U << 0) /* the chip's memory is HBM, not DDR */

/**
 * struct vdavinci_counters - the work that a client has done
 * @busy_ns: run time, summed over its workers
 * @instructions: scalar and tile instructions
 * @macs: multiply-adds of the cube unit
 * @bytes_read: from device memory
 * @bytes_written: to device memory
 */
struct vdavinci_counters {
	__u64 busy_ns;
	__u64 instructions;
	__u64 macs;
	__u64 bytes_read;
	__u64 bytes_written;
};

/**
 * struct vdavinci_process - a client that holds a stream or device memory
 * @pid: in the caller's pid namespace
 * @streams: how many it holds
 * @name: of the process
 * @memory_used: bytes of device memory
 * @counters: its work
 */
struct vdavinci_process {
	__u32 pid;
	__u32 streams;
	char name[16];
	__u64 memory_used;
	struct vdavinci_counters counters;
};

/* What can be injected. Each lasts until a reset. */
enum vdavinci_injection {
	VDAVINCI_INJECT_HANG = 0, /* launches stall until their time limit or a reset, and fault */
	VDAVINCI_INJECT_EXCEPTION = 1, /* launches fault */
	VDAVINCI_INJECT_ECC_CORRECTED = 2, /* is only counted */
	VDAVINCI_INJECT_ECC_UNCORRECTED = 3, /* launches fault; transfers fail with EHWPOISON */
	VDAVINCI_INJECT_ALLOCATION = 4, /* allocations of device memory fail with ENOBUFS */
	VDAVINCI_INJECT_HEAT = 5, /* launches run at half speed */
	VDAVINCI_INJECT_LOSS = 6, /* launches fault; see ENOLINK */
	VDAVINCI_INJECTIONS
};

enum vdavinci_health {
	VDAVINCI_HEALTH_OK = 0,
	VDAVINCI_HEALTH_WARNING = 1,
	VDAVINCI_HEALTH_ALARM = 2,
	VDAVINCI_HEALTH_CRITICAL = 3,
};

#define VDAVINCI_HEALTH_NAMES "OK", "Warning", "Alarm", "Critical"

struct vdavinci_error_count {
	__u32 since_reset;
	__u32 total;
};

/**
 * struct vdavinci_device_usage - live figures, over all clients
 * @memory_used: out, bytes
 * @memory_free: out, the lesser of the device's remainder and what the host can give
 * @load_percent: out, how busy the workers were in about the last quarter of a second
 * @process_size: the caller's sizeof(struct vdavinci_process); ignored without @process_capacity
 * @process_capacity: entries at @processes
 * @process_count: out, how many the caller's pid namespace has, which may exceed the capacity
 * @processes: pointer to an array of struct vdavinci_process
 * @own: out, the work of the calling client alone
 * @bytes_per_second: out, read and written in device memory, over the same time as the load
 * @milliwatts: out; synthetic: it follows the load
 * @celsius: out, likewise
 * @health: out, the worst enum vdavinci_health of @alarms
 * @alarms: out, a bit for each enum vdavinci_injection that has struck since the last reset
 * @failing: out, those of them that still have their effect
 * @pad: out, zero
 * @corrected: out, ECC errors
 * @uncorrected: out, likewise
 */
struct vdavinci_device_usage {
	__u64 memory_used;
	__u64 memory_free;
	__u32 load_percent;
	__u32 process_size;
	__u32 process_capacity;
	__u32 process_count;
	__u64 processes;
	struct vdavinci_counters own;
	__u64 bytes_per_second;
	__u32 milliwatts;
	__u32 celsius;
	__u32 health;
	__u32 alarms;
	__u32 failing;
	__u32 pad;
	struct vdavinci_error_count corrected;
	struct vdavinci_error_count uncorrected;
};

/* Only one operation suffers it, the next if none is named. The alarm stays. */
#define VDAVINCI_INJECT_ONCE (1U << 0)

/**
 * struct vdavinci_device_inject - make the device fail, for all its clients
 * @kind: enum vdavinci_injection
 * @flags: VDAVINCI_INJECT_ONCE or none
 * @operation: 0 for now; else from which launch on, counting from 1. For ALLOCATION, allocations of
 *	device memory are counted instead. It replaces an earlier number for that kind.
 *
 * EPERM without CAP_SYS_ADMIN.
 */
struct vdavinci_device_inject {
	__u32 kind;
	__u32 flags;
	__u64 operation;
};

/**
 * struct vdavinci_device_reset - end all injected faults, also those that are yet to strike
 * @flags: none are defined
 *
 * Clients keep their memory and streams. EPERM without CAP_SYS_ADMIN.
 */
struct vdavinci_device_reset {
	__u64 flags;
};

/* Host memory: it can be mapped, and does not count against the device's. */
#define VDAVINCI_BUFFER_HOST (1U << 0)
/* Only the device's own bookkeeping writes it: mappings and bindings are read-only. */
#define VDAVINCI_BUFFER_READ_ONLY (1U << 1)
/*
 * Device memory for bindings that lie end to end. Where they are whole pages and writable, one
 * access can run through several, as long as all that a client joins so is no more than the
 * device's memory. An access of any other memory has to lie inside one binding.
 */
#define VDAVINCI_BUFFER_BLOCK (1U << 2)

/**
 * struct vdavinci_buffer_create - allocate zeroed memory
 * @size: bytes, not zero; rounded up to pages, also on the way out
 * @flags: VDAVINCI_BUFFER_*
 * @handle: out, a GEM handle
 */
struct vdavinci_buffer_create {
	__u64 size;
	__u32 flags;
	__u32 handle;
};

/**
 * struct vdavinci_buffer_register - make a buffer of the caller's own pages, which are pinned
 * @address: of the first, aligned to a page
 * @size: bytes, not zero; rounded up to pages
 * @flags: VDAVINCI_BUFFER_READ_ONLY or none; without it the pages have to be writable
 * @handle: out, a GEM handle. The buffer can be bound, but not mapped.
 */
struct vdavinci_buffer_register {
	__u64 address;
	__u64 size;
	__u32 flags;
	__u32 handle;
};

/**
 * struct vdavinci_buffer_map - prepare to map a host buffer; EPERM for any other
 * @handle: the buffer
 * @pad: must be zero
 * @offset: out, for a shared mmap() of the device
 */
struct vdavinci_buffer_map {
	__u32 handle;
	__u32 pad;
	__u64 offset;
};

/**
 * struct vdavinci_release - give up a handle, a program or a stream
 * @id: which
 * @pad: must be zero
 *
 * A buffer lives on while it is bound, mapped or used by a stream. A program lives on while a
 * launch of it runs; queued ones fault. A stream's work is abandoned, and has stopped on return.
 */
struct vdavinci_release {
	__u32 id;
	__u32 pad;
};

#define VDAVINCI_BIND_READ_ONLY (1U << 0)

/**
 * struct vdavinci_bind - put part of a buffer into the device address space
 * @handle: the buffer
 * @flags: VDAVINCI_BIND_*
 * @address: not zero, and aligned to VDAVINCI_BIND_ALIGN
 * @offset: in the buffer, aligned likewise
 * @size: not zero; accesses are checked against it to the byte
 *
 * EEXIST if the range overlaps a binding; ENOSPC past VDAVINCI_MAX_BINDINGS.
 */
struct vdavinci_bind {
	__u32 handle;
	__u32 flags;
	__u64 address;
	__u64 offset;
	__u64 size;
};

/**
 * struct vdavinci_unbind - remove a binding, without waiting for work that uses it
 * @address: where it starts; ENOENT for any other
 *
 * Such work faults at its next tile instruction or time slice.
 */
struct vdavinci_unbind {
	__u64 address;
};

enum vdavinci_transfer_op {
	VDAVINCI_TRANSFER_TO_DEVICE = 1, /* src is a pointer */
	VDAVINCI_TRANSFER_FROM_DEVICE = 2, /* dst is a pointer */
	VDAVINCI_TRANSFER_ON_DEVICE = 3, /* the ranges may overlap */
	VDAVINCI_TRANSFER_FILL = 4, /* src is the value of each byte */
};

/**
 * struct vdavinci_transfer - copy or fill now, on the calling thread, beside any stream
 * @op: enum vdavinci_transfer_op
 * @pad: must be zero
 * @dst: a device address, unless @op says otherwise
 * @src: likewise
 * @size: bytes in a row, not zero
 * @rows: zero for one
 * @dst_pitch: bytes from one row to the next; with several rows, at least @size
 * @src_pitch: likewise, except for a fill
 *
 * Rows are copied in ascending order. ENXIO if a device range is not bound; EACCES if @dst is
 * read-only.
 */
struct vdavinci_transfer {
	__u32 op;
	__u32 pad;
	__u64 dst;
	__u64 src;
	__u64 size;
	__u64 rows;
	__u64 dst_pitch;
	__u64 src_pitch;
};

/**
 * struct vdavinci_program_load - copy a program into the device; see vdavinci_isa.h
 * @code: pointer to the instructions. An illegal one faults only if it is reached.
 * @constants: pointer to the constants
 * @data: pointer to the initial value of the static variables
 * @code_size: not zero, a multiple of 4, at most VDAVINCI_MAX_CODE_SIZE
 * @constants_size: at most VDAVINCI_MAX_CONST_SIZE
 * @data_size: at most @static_size
 * @static_size: at most VDAVINCI_MAX_STATIC_SIZE; what follows the data is zero
 * @isa_version: what the code was built for; EOPNOTSUPP if that is newer than the device
 * @program: out
 *
 * ENOSPC past VDAVINCI_MAX_PROGRAMS.
 */
struct vdavinci_program_load {
	__u64 code;
	__u64 constants;
	__u64 data;
	__u32 code_size;
	__u32 constants_size;
	__u32 data_size;
	__u32 static_size;
	__u32 isa_version;
	__u32 program;
};

/**
 * struct vdavinci_stream_create - make a stream; see vdavinci_ring.h
 * @ring_handle: a writable host buffer that holds a struct vdavinci_ring and the task area
 * @status_handle: a read-only host buffer, for a struct vdavinci_status
 * @ring_size: of the task area; a power of two within VDAVINCI_{MIN,MAX}_RING_SIZE
 * @flags: none are defined
 * @stream: out
 * @pad: must be zero
 * @priority: below VDAVINCI_PRIORITIES. A free worker takes from the lowest number that has work.
 * @group: any number; see VDAVINCI_STREAM_HALT_ON_FAULT
 *
 * ENOSPC past the chip's stream limit.
 */
struct vdavinci_stream_create {
	__u32 ring_handle;
	__u32 status_handle;
	__u32 ring_size;
	__u32 flags;
	__u32 stream;
	__u32 pad;
	__u32 priority;
	__u32 group;
};

/* A fault halts each of the client's streams in this one's group: they discard all, for good. */
#define VDAVINCI_STREAM_HALT_ON_FAULT (1U << 0)

/**
 * struct vdavinci_stream_configure - replace a stream's settings
 * @stream: which
 * @flags: VDAVINCI_STREAM_*
 */
struct vdavinci_stream_configure {
	__u32 stream;
	__u32 flags;
};

enum vdavinci_discard_scope {
	VDAVINCI_DISCARD_STREAM = 0,
	VDAVINCI_DISCARD_GROUP = 1, /* each stream in the group of the one that is named */
	VDAVINCI_DISCARD_CLIENT = 2,
};

/**
 * struct vdavinci_stream_discard - give up tasks, those that are running included
 * @stream: which
 * @scope: enum vdavinci_discard_scope. All go at one instant, so none releases another's work.
 * @position: the tasks before it complete soon, without running or waiting; 0 for the tail
 */
struct vdavinci_stream_discard {
	__u32 stream;
	__u32 scope;
	__u64 position;
};

/**
 * struct vdavinci_stream_doorbell - make the device look at a stream
 * @stream: which
 * @pad: must be zero
 */
struct vdavinci_stream_doorbell {
	__u32 stream;
	__u32 pad;
};

#define VDAVINCI_NO_DEADLINE (~0ULL)

/**
 * struct vdavinci_stream_wait - wait until a stream has completed a position
 * @stream: which
 * @pad: must be zero
 * @position: to wait for
 * @deadline_ns: on CLOCK_MONOTONIC, so that an interrupted wait can be repeated as it is
 *
 * The calling thread may run blocks in place of a worker meanwhile. ETIME at the deadline; EINTR
 * for a signal; EIO if the ring is corrupt; ECANCELED if the stream is destroyed.
 */
struct vdavinci_stream_wait {
	__u32 stream;
	__u32 pad;
	__u64 position;
	__u64 deadline_ns;
};

enum vdavinci_fault_kind {
	VDAVINCI_FAULT_NONE = 0,
	VDAVINCI_FAULT_RING = 1, /* a tail or a task size that cannot be followed */
	VDAVINCI_FAULT_TASK = 2, /* an invalid task */
	VDAVINCI_FAULT_PROGRAM = 3, /* a launch of a program that is not loaded */
	VDAVINCI_FAULT_UNMAPPED = 4, /* nothing is at the address */
	VDAVINCI_FAULT_BOUNDS = 5, /* the access runs out of its window or binding */
	VDAVINCI_FAULT_READ_ONLY = 6,
	VDAVINCI_FAULT_ALIGNMENT = 7,
	VDAVINCI_FAULT_INSTRUCTION = 8, /* illegal; the value is its encoding */
	VDAVINCI_FAULT_JUMP = 9, /* to an address that holds no code */
	VDAVINCI_FAULT_TRAP = 10, /* ECALL or EBREAK */
	VDAVINCI_FAULT_DESCRIPTOR = 11, /* an invalid one; the value is the field's offset */
	VDAVINCI_FAULT_TILE_SIZE = 12, /* more work than one instruction may do */
	VDAVINCI_FAULT_INDEX = 13, /* outside its table; the value is the index */
	VDAVINCI_FAULT_TIMEOUT = 14, /* the value is the limit, in milliseconds */
	VDAVINCI_FAULT_INJECTED = 15, /* the value is an enum vdavinci_injection */
};

#define VDAVINCI_FAULT_WRITE (1U << 0) /* the access was a write */
#define VDAVINCI_FAULT_IN_CALL (1U << 1) /* in the list of the CALL at the position */

/**
 * struct vdavinci_fault - why a task failed. A field that does not apply is zero.
 * @kind: enum vdavinci_fault_kind
 * @flags: VDAVINCI_FAULT_WRITE and VDAVINCI_FAULT_IN_CALL
 * @position: of the task
 * @program: of the launch
 * @entry: of the launch
 * @block: that faulted
 * @unit: enum vdavinci_unit
 * @pc: the instruction's address
 * @return_address: register ra, which finds the caller of a leaf function
 * @address: the lowest byte of the access, or the target of a jump
 * @size: from the lowest byte of the access to its highest
 * @value: depends on the kind
 * @label: of the launch
 */
struct vdavinci_fault {
	__u32 kind;
	__u32 flags;
	__u64 position;
	__u32 program;
	__u32 entry;
	__u32 block;
	__u32 unit;
	__u64 pc;
	__u64 return_address;
	__u64 address;
	__u64 size;
	__u64 value;
	__u64 label;
};

/**
 * struct vdavinci_stream_fault - take a stream's first fault since the last call
 * @stream: which
 * @count: out, how many tasks failed in that time; may be zero
 * @fault: out, the first of them
 */
struct vdavinci_stream_fault {
	__u32 stream;
	__u32 count;
	struct vdavinci_fault fault;
};

/**
 * struct vdavinci_stream_log - take all that kernels have logged on a stream
 * @stream: which
 * @size: of the buffer, and out, the bytes written. ENOSPC if that is too small;
 *	VDAVINCI_LOG_SIZE never is.
 * @buffer: pointer. Each record is a __u32 length and that many bytes, without padding.
 * @dropped: out, records that did not fit in the log
 */
struct vdavinci_stream_log {
	__u32 stream;
	__u32 size;
	__u64 buffer;
	__u64 dropped;
};

/**
 * struct vdavinci_trace_attach - start, move or end a trace; see vdavinci_trace.h
 * @kind: enum vdavinci_trace_kind
 * @handle: a writable host buffer, whose ring is zeroed; or 0 to end the trace
 * @capacity: in records, a power of two; 0 without a buffer
 * @flags: VDAVINCI_TRACE_VALUES or none
 */
struct vdavinci_trace_attach {
	__u32 kind;
	__u32 handle;
	__u32 capacity;
	__u32 flags;
};

/* DRM's type, and its range for a driver's own requests. */
#define VDAVINCI_IOCTL_TYPE 'd'
#define VDAVINCI_IOCTL_FIRST 0x40
#define VDAVINCI_IOCTL_END 0xa0
#define VDAVINCI_IOCTL(direction, number, name) \
	direction(VDAVINCI_IOCTL_TYPE, VDAVINCI_IOCTL_FIRST + (number), struct vdavinci_##name)

#define VDAVINCI_IOCTL_DEVICE_INFO VDAVINCI_IOCTL(_IOWR, 0x00, device_info)
#define VDAVINCI_IOCTL_DEVICE_USAGE VDAVINCI_IOCTL(_IOWR, 0x01, device_usage)
#define VDAVINCI_IOCTL_BUFFER_CREATE VDAVINCI_IOCTL(_IOWR, 0x02, buffer_create)
#define VDAVINCI_IOCTL_BUFFER_MAP VDAVINCI_IOCTL(_IOWR, 0x03, buffer_map)
#define VDAVINCI_IOCTL_BUFFER_FREE VDAVINCI_IOCTL(_IOW, 0x04, release)
#define VDAVINCI_IOCTL_BIND VDAVINCI_IOCTL(_IOW, 0x05, bind)
#define VDAVINCI_IOCTL_UNBIND VDAVINCI_IOCTL(_IOW, 0x06, unbind)
#define VDAVINCI_IOCTL_TRANSFER VDAVINCI_IOCTL(_IOW, 0x07, transfer)
#define VDAVINCI_IOCTL_PROGRAM_LOAD VDAVINCI_IOCTL(_IOWR, 0x08, program_load)
#define VDAVINCI_IOCTL_PROGRAM_UNLOAD VDAVINCI_IOCTL(_IOW, 0x09, release)
#define VDAVINCI_IOCTL_STREAM_CREATE VDAVINCI_IOCTL(_IOWR, 0x0a, stream_create)
#define VDAVINCI_IOCTL_STREAM_DESTROY VDAVINCI_IOCTL(_IOW, 0x0b, release)
#define VDAVINCI_IOCTL_STREAM_DOORBELL VDAVINCI_IOCTL(_IOW, 0x0c, stream_doorbell)
#define VDAVINCI_IOCTL_STREAM_WAIT VDAVINCI_IOCTL(_IOW, 0x0d, stream_wait)
#define VDAVINCI_IOCTL_STREAM_FAULT VDAVINCI_IOCTL(_IOWR, 0x0e, stream_fault)
#define VDAVINCI_IOCTL_STREAM_LOG VDAVINCI_IOCTL(_IOWR, 0x0f, stream_log)
#define VDAVINCI_IOCTL_STREAM_CONFIGURE VDAVINCI_IOCTL(_IOW, 0x10, stream_configure)
#define VDAVINCI_IOCTL_STREAM_DISCARD VDAVINCI_IOCTL(_IOW, 0x11, stream_discard)
#define VDAVINCI_IOCTL_BUFFER_REGISTER VDAVINCI_IOCTL(_IOWR, 0x12, buffer_register)
#define VDAVINCI_IOCTL_DEVICE_INJECT VDAVINCI_IOCTL(_IOW, 0x13, device_inject)
#define VDAVINCI_IOCTL_DEVICE_RESET VDAVINCI_IOCTL(_IOW, 0x14, device_reset)
#define VDAVINCI_IOCTL_TRACE_ATTACH VDAVINCI_IOCTL(_IOW, 0x15, trace_attach)

#endif
