/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Kernels that are embedded in a library, and loaded at their first use. */
#ifndef BUILTIN_H
#define BUILTIN_H

#include <acl/acl_rt.h>
#include <stdatomic.h>

struct builtin_file {
	const unsigned char *image;
	size_t size;
	_Atomic(aclrtBinHandle) binary;
};

#define BUILTIN_FILE(elf) { .image = (elf), .size = sizeof(elf) }

struct builtin {
	struct builtin_file *file;
	const char *name;
	_Atomic(aclrtFuncHandle) function;
};

aclError builtin_get(struct builtin *builtin, aclrtFuncHandle *function);

#endif
