/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_PROGRAM_H
#define VD_PROGRAM_H

#include "core/decode.h"
#include "uapi/vdavinci_accel.h"

/* Only @unloaded ever changes. */
struct vd_program {
	struct kref ref;
	bool unloaded;
	u32 length; /* instructions */
	u32 constants_size;
	u32 data_size;
	u32 static_size;
	u8 *constants;
	u8 *data;
	struct vd_insn code[]; /* and a VD_OP_END after them */
};

/* With a reference; or NULL. */
struct vd_program *vd_program_find(struct vd_client *client, u32 id);
void vd_program_put(struct vd_program *program);

int vd_program_load(struct vd_client *client, struct vdavinci_program_load *request);
int vd_program_unload(struct vd_client *client, const struct vdavinci_release *request);

#endif
