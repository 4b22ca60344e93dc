/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A kernel file. */
#ifndef IMAGE_H
#define IMAGE_H

#include "error.h"
#include "uapi/vdavinci_accel.h"

#define MAX_IMAGE_SIZE ((size_t)256 << 20)

struct image_kernel {
	char *name;
	uint32_t entry;
};

struct image {
	char *bytes;
	size_t size;
	struct vdavinci_program_load program; /* points into @bytes */
	struct image_kernel *kernels;
	size_t kernel_count;
	bool uses_cube;
};

/* Takes over @bytes, even if it fails. Messages call the file @name. */
aclError image_parse(struct image *image, char *bytes, size_t size, const char *name);
void image_fini(struct image *image);

/*
 * Writes "file:line", or returns false. The device library has no lines, so there it is the
 * caller's.
 */
bool image_place(const struct image *image, uint64_t pc, uint64_t return_address, char *text,
		 size_t size);

#endif
