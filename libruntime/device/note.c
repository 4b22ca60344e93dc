// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "note.h"

#include <vdavinci/kernel.h>

[[gnu::section(".note.vdavinci"), gnu::aligned(4)]] const struct {
	uint32_t name_size;
	uint32_t descriptor_size;
	uint32_t type;
	char name[(sizeof(KERNEL_NOTE_OWNER) + 3) / 4 * 4];
	struct kernel_note descriptor;
} vd_note = {
	sizeof(KERNEL_NOTE_OWNER),
	sizeof(struct kernel_note),
	KERNEL_NOTE_TYPE,
	KERNEL_NOTE_OWNER,
	{ KERNEL_FILE_VERSION, VDAVINCI_ISA_VERSION },
};
