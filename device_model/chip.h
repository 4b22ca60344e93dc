/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_CHIP_H
#define VD_CHIP_H

#include "host.h"

#define VD_DEFAULT_SOC "Ascend910B3"

struct vd_chip {
	const char *name;
	const char *alias;
	u32 cube_cores;
	u32 vector_cores;
	u32 local_size;
	u32 vector_buffer_size;
	u32 l2_mb;
	u32 memory_mb;
	u32 max_streams;
	u32 idle_watts;
	bool hbm;
};

/* For a message that refuses another name. */
extern const char vd_chip_names[];

const struct vd_chip *vd_chip_find(const char *name);

#endif
