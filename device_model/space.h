/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_SPACE_H
#define VD_SPACE_H

#include "host.h"
#include "uapi/vdavinci_accel.h"

/* A range of device addresses, and the memory behind it. */
struct vd_window {
	u64 start;
	u64 size;
	u8 *memory;
	bool writable;
};

struct vd_binding {
	struct kref ref;
	struct vd_window window;
	struct vd_buffer *buffer; /* NULL in a run */
	struct vd_client *client;
	struct vd_run *run; /* that it is a part of; under the space's lock */
	struct vd_binding *next; /* in the buffer's list, under its lock */
	struct vd_binding **link; /* what points here in that list */
};

/* Adjacent bindings as one, for the accesses that cross between them. Made at the first such. */
struct vd_run {
	struct vd_binding whole;
	u32 count;
	struct vd_binding *parts[];
};

struct vd_space {
	struct mutex lock; /* guards the rest; @generation is also read without it */
	struct maple_tree bindings;
	u32 count;
	u64 joined; /* bytes, in all runs */
	/* Never zero. An unbind or a new run advances it, and workers drop what they cached. */
	u64 generation;
};

void vd_space_init(struct vd_space *space);
void vd_space_fini(struct vd_space *space);

/*
 * The binding or run that holds @address, and @size bytes if any does; with a reference, or NULL.
 */
struct vd_binding *vd_space_find(struct vd_space *space, u64 address, u64 size);
void vd_binding_put(struct vd_binding *binding);
/* Wakes the streams, of any client, that wait for the word at @address. */
void vd_space_signal(struct vd_space *space, u64 address);
/* For a backend that has moved a buffer to other pages. */
void vd_space_drop_runs(struct vd_space *space);

/*
 * These take the space's lock as held. vd_run_create() is false if there is no longer run to make.
 */
bool vd_run_create(struct vd_space *space, struct vd_binding *part);
void vd_run_drop(struct vd_space *space, struct vd_run *run);
void vd_run_free(struct vd_run *run);

static inline bool vd_window_holds(const struct vd_window *window, u64 address, u64 size)
{
	return size <= window->size - (address - window->start);
}

/* Memory that stays valid until vd_binding_put(). */
struct vd_range {
	struct vd_binding *binding;
	u8 *memory;
};

/* Returns VDAVINCI_FAULT_NONE, or why the access fails. */
u32 vd_space_pin(struct vd_space *space, u64 address, u64 size, bool write, struct vd_range *range);

/*
 * The security boundary: every access that a client describes is checked here. @size is not zero,
 * and @address is in @window. A mispredicted check yields NULL, not a pointer beyond the window.
 */
static __always_inline u32 vd_window_access(const struct vd_window *window, u64 address, u64 size,
					    bool write, u8 **memory)
{
	u64 offset = address - window->start;
	unsigned long inside;

	if (unlikely(!vd_window_holds(window, address, size)))
		return VDAVINCI_FAULT_BOUNDS;
	if (unlikely(write && !window->writable))
		return VDAVINCI_FAULT_READ_ONLY;
	inside = array_index_mask_nospec(offset, window->size) &
		 array_index_mask_nospec(size - 1, window->size - offset);
	*memory = (u8 *)((unsigned long)(window->memory + offset) & inside);
	return VDAVINCI_FAULT_NONE;
}

int vd_space_bind(struct vd_client *client, const struct vdavinci_bind *request);
int vd_space_unbind(struct vd_client *client, const struct vdavinci_unbind *request);
int vd_space_transfer(struct vd_client *client, const struct vdavinci_transfer *request);

#endif
