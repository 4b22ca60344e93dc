/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The ranges of the process's addresses that devices reach, and which devices reach each. */
#ifndef REGION_H
#define REGION_H

#include "buffer.h"

enum memory_kind {
	MEMORY_PAGEABLE, /* not a region */
	MEMORY_DANGLING, /* nor this: a device address that is not allocated */
	/* These are bound on their own device, and on those that have peer access to it. */
	MEMORY_DEVICE,
	MEMORY_POOLED,
	MEMORY_MAPPED,
	MEMORY_IMPORTED,
	/* These are bound on every device, at their host addresses. */
	MEMORY_UNIFIED,
	MEMORY_PINNED,
	MEMORY_REGISTERED,
	MEMORY_INTERNAL,
};

extern const char *const memory_kind_names[];

#define KIND(kind) (1U << (kind))

static inline bool is_device_memory(enum memory_kind kind)
{
	return kind >= MEMORY_DEVICE && kind < MEMORY_UNIFIED;
}

struct extent {
	uintptr_t address;
	size_t size; /* as asked for */
	size_t bound_size; /* with a card's padding */
};

struct region {
	enum memory_kind kind;
	struct extent extent;
	struct buffer *buffer; /* a reference */
	size_t offset; /* in the buffer */
	uint32_t bound_on; /* a bit for each device id */
	uint32_t registrations; /* of pinned memory, which programs register although it needs none
				 */
};

/* What a pointer points into. */
struct location {
	enum memory_kind kind;
	struct device *device; /* that the region belongs to, if there is one; a reference */
	uint32_t bound_on;
	size_t room; /* bytes from there to the end, or at least as many as were wanted */
};

static inline void location_fini(struct location *location)
{
	object_put(location->device);
}

#define LOCATION [[gnu::cleanup(location_fini)]] struct location

static inline bool location_is_on(const struct location *location, const struct device *device)
{
	return location->bound_on >> device->id & 1;
}

/* The size that a card gives an allocation of device memory. */
size_t padded_size(size_t size, bool with_guard);

/*
 * Copies the first four fields of @region, and binds it. Without an address it gets a device
 * address of its own. Returns 0 or a negative errno: -EEXIST for an overlap.
 */
int region_create(struct region *region);
/* A buffer and a region for it. @bound_size may be 0 for @size. */
aclError region_allocate(struct device *device, enum memory_kind kind, size_t size,
			 size_t bound_size, void **pointer);
/* False if none of @kinds starts there. @caller, which may be NULL, is for later messages. */
bool region_destroy(const void *pointer, uint32_t kinds, const void *caller);

struct location region_find(const void *pointer, size_t wanted);
/* The same, but fails unless @count bytes fit. */
aclError region_locate(const char *argument, const void *pointer, size_t count,
		       struct location *location);
/* Copies the region that holds @pointer, with a reference to its buffer. */
bool region_get(const void *pointer, struct region *region);
bool region_exists_in(uintptr_t address, size_t size);
/*
 * Adds @change to a pinned region's registrations. False if there is no such region or none to
 * take.
 */
bool region_count_registration(const void *pointer, int change);

/* Words such as "8 bytes past the end of a 64-byte allocation". @device may be NULL. */
void region_describe(uint64_t address, const struct device *device, char *text, size_t size);
/* Fails with those words, for a pointer that the call does not take. */
aclError region_fail(const char *argument, const void *pointer, const struct device *device,
		     const char *solution);

/* While a device has contexts. Its own memory is freed with the last; the host's stays. */
aclError regions_attach(struct device *device);
void regions_detach(struct device *device);
bool regions_attached(const struct device *device);
aclError regions_set_peer(struct device *device, uint32_t peer, bool enabled);

#endif
