/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef BINARY_H
#define BINARY_H

#include "device.h"
#include "image.h"

/* A kernel file. It goes onto a device at its first launch there. */
struct binary {
	struct object object;
	struct image image;
	bool cube; /* which of a card's two kinds of core its faults name */

	pthread_mutex_t lock; /* guards the rest; @placed may also be read without it */
	bool unloaded;
	aclrtFuncHandle *functions; /* by kernel, made when they are asked for */
	atomic_uint_least64_t
		placed[VDAVINCI_MAX_DEVICES]; /* the device's serial, and the program */
};

struct function {
	struct object object;
	struct binary *binary;
	const struct image_kernel *kernel;
};

extern struct handle_table functions;

/* Its program on @device, which is loaded now if it has to be. */
aclError binary_place(struct binary *binary, const struct device *device, uint32_t *program);
/* With a reference; or NULL. */
struct binary *binary_of_program(const struct device *device, uint32_t program);
/* NULL if there is no such kernel, or no binary. */
const char *binary_kernel_name(const struct binary *binary, uint32_t entry);

#endif
