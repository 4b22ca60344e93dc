/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef MEMORY_H
#define MEMORY_H

#include "device.h"

enum memory_kind {
	MEMORY_PAGEABLE, /* not ours */
	MEMORY_PINNED,
	MEMORY_DEVICE,
	MEMORY_DANGLING, /* a device address that is not allocated */
};

/* What a pointer points into. */
struct location {
	enum memory_kind kind;
	struct device *device; /* that has it bound, if any; a reference */
	size_t room; /* bytes from there to the end */
};

static inline void location_fini(struct location *location)
{
	object_put(location->device);
}

#define LOCATION [[gnu::cleanup(location_fini)]] struct location

struct location memory_locate(const void *pointer);
/* Words such as "8 bytes past the end of a 64-byte allocation". @device may be NULL. */
void memory_describe(uint64_t address, const struct device *device, char *text, size_t size);
/* Frees all of its device memory. Pinned memory is the host's, and stays. */
void memory_release_device(struct device *device);

#endif
