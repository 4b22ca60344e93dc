/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The ELF note that marks a kernel file as ours. Its descriptor is a struct kernel_note. */
#ifndef DEVICE_NOTE_H
#define DEVICE_NOTE_H

#include <stdint.h>

#define KERNEL_NOTE_OWNER "vdavinci"
#define KERNEL_NOTE_TYPE 1
/* Covers the file's layout, and the records of print_record.h. */
#define KERNEL_FILE_VERSION 1

struct kernel_note {
	uint32_t file_version;
	uint32_t isa_version;
};

#endif
