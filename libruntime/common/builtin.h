/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A kernel that is embedded in a library, and loaded at its first use. */
#ifndef BUILTIN_H
#define BUILTIN_H

#include <acl/acl_rt.h>
#include <stdatomic.h>

struct builtin {
	const char *name;
	const unsigned char *image;
	size_t image_size;
	_Atomic(aclrtFuncHandle) function;
};

#define BUILTIN(kernel, elf) { .name = (kernel), .image = (elf), .image_size = sizeof(elf) }

aclError builtin_get(struct builtin *builtin, aclrtFuncHandle *function);

#endif
