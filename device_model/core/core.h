/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * An AI core. It runs a block in slices of about 100 us. Within a slice the FPU guard is held, so
 * nothing blocks: what needs a lock ends the slice, and the instruction is run again afterwards.
 */
#ifndef VD_CORE_H
#define VD_CORE_H

#include "../program.h"
#include "../simd/simd.h"
#include "../space.h"
#include "uapi/vdavinci_ring.h"

enum vd_stop {
	VD_STOP_NONE, /* keep going */
	VD_STOP_DONE,
	VD_STOP_YIELD, /* out of budget */
	VD_STOP_MISS, /* the translation of fault.address is not cached */
	VD_STOP_LOG, /* log_record is to be passed on */
	VD_STOP_FAULT,
};

enum vd_register { VD_RA = 1, VD_SP = 2, VD_GP = 3, VD_TP = 4, VD_A0 = 10 };

/* The first windows are the core's own; the rest cache bindings. */
enum { VD_LOCAL_WINDOW, VD_CONST_WINDOW, VD_OWN_WINDOWS };

#define VD_SLICE_BUDGET 100000

/* More than one instruction needs, so that running it again always gets further. */
#define VD_CACHED_BINDINGS 16

union vd_descriptor {
	struct vdavinci_copy copy;
	struct vdavinci_indexed indexed;
	struct vdavinci_vector vector;
	struct vdavinci_sort sort;
	struct vdavinci_cube cube;
	struct vdavinci_scaled scaled;
	struct vdavinci_stencil stencil;
	struct vdavinci_layer layer;
};

/* What the cube's staging area holds. */
struct vd_staged_b {
	struct vd_view source;
	u32 k;
	u32 n;
	u32 mode;
	u32 flags;
	bool with_rest; /* for shifts: some weights have no pattern */
};

struct vd_core {
	u64 x[VD_DISCARD + 1];
	u64 f[32];
	u32 pc; /* an index into the program's code */
	s64 budget; /* of the slice, in the time of a scalar instruction */
	enum vd_stop stop;
	const struct vd_program *program;
	const struct vd_simd *simd;
	bool has_fma;

	struct vd_window window[VD_OWN_WINDOWS + VD_CACHED_BINDINGS];
	const struct vd_window *window_of[32]; /* a guess for each register */
	struct vd_binding *binding[VD_CACHED_BINDINGS];
	u32 cached;
	u32 oldest;
	struct vd_space *space;
	u64 generation; /* of the space, when the cache was last empty; zero while it is */

	struct vdavinci_counters work; /* of the last slice */
	struct vd_watch *watch; /* NULL unless the block's accesses are traced */
	struct vd_watch *watch_memory; /* kept for the next such block */
	bool timed; /* whether @unit_ns is kept, which takes two readings of the clock for a tile */
	u64 unit_ns[VDAVINCI_UNIT_CUBE]; /* of the last slice, from the transfer unit on */
	struct vdavinci_fault fault;
	void *memory; /* holds @local and @scratch */
	u8 *local;
	u32 local_size;

	union vd_descriptor descriptor;
	struct vd_staged_b staged_b;
	struct vd_scratch *scratch;
	u32 log_size;
	u8 log_record[VDAVINCI_MAX_LOG_RECORD];
};

struct vd_core *vd_core_create(struct vd_client *client);
void vd_core_destroy(struct vd_core *core);

void vd_core_start_block(struct vd_core *core, const struct vd_program *program,
			 const struct vdavinci_launch *launch, const void *args, u32 block);
/* Returns DONE, YIELD, LOG or FAULT. May sleep. */
enum vd_stop vd_core_run_slice(struct vd_core *core);
struct vdavinci_fault vd_core_fault(const struct vd_core *core);

static inline s64 vd_core_slice_cost(const struct vd_core *core)
{
	return VD_SLICE_BUDGET - core->budget;
}

void vd_core_drop_stale(struct vd_core *core);
/* May be called by any thread. */
bool vd_core_holds_older(const struct vd_core *core, u64 generation);

/* The rest is for the units, within a slice. */

/* Returns false, for the caller to return in turn. */
static inline bool vd_core_raise(struct vd_core *core, u32 kind, u64 value)
{
	core->fault = (struct vdavinci_fault){ .kind = kind, .value = value };
	core->stop = VD_STOP_FAULT;
	return false;
}

static inline bool vd_core_is_stale(const struct vd_core *core)
{
	return core->generation && core->generation != READ_ONCE(core->space->generation);
}

/* Sets the stop and the fault, and returns false. UNMAPPED and BOUNDS are only misses, so far. */
bool vd_core_refuse(struct vd_core *core, u32 kind, u64 address, u64 size, bool write);
const struct vd_window *vd_core_find_window(const struct vd_core *core, u64 address);

/* For a load or store of a watched core, whose guesses are all wrong. False with the stop set. */
bool vd_watch_scalar(struct vd_core *core, const struct vd_insn *insn, u64 address, u32 size,
		     bool write);

/*
 * Turns @size bytes at @address into a host pointer, or returns false with the stop set. @traffic
 * is how many of those bytes the instruction touches. @guess is tried first, and corrected.
 * @scalar is the instruction, if it is a load or a store.
 */
static __always_inline bool vd_core_access(struct vd_core *core, const struct vd_window **guess,
					   u64 address, u64 size, u64 traffic, bool write,
					   const struct vd_insn *scalar, u8 **memory)
{
	const struct vd_window *window = *guess;
	u32 fault;

	if (unlikely(address - window->start >= window->size)) {
		window = vd_core_find_window(core, address);
		if (!window) {
			vd_core_refuse(core, VDAVINCI_FAULT_UNMAPPED, address, size, write);
			return false;
		}
		if (!scalar || !core->watch)
			*guess = window;
		else if (vd_window_holds(window, address, size) &&
			 !vd_watch_scalar(core, scalar, address, size, write))
			return false;
	}
	fault = vd_window_access(window, address, size, write, memory);
	if (unlikely(fault)) {
		vd_core_refuse(core, fault, address, size, write);
		return false;
	}
	/* The core's own windows have negative addresses, and do not count. */
	if ((s64)address >= 0)
		*(write ? &core->work.bytes_written : &core->work.bytes_read) += traffic;
	return true;
}

/* Runs instructions until one sets the stop. */
void vd_scalar_run(struct vd_core *core);
/* False if the instruction did not complete; the stop says why. */
bool vd_tile_run(struct vd_core *core, const struct vd_insn *insn);

#endif
