/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_BUFFER_H
#define VD_BUFFER_H

#include "host.h"
#include "uapi/vdavinci_accel.h"

/* Each backend embeds it in a struct of its own, and fills in @memory. */
struct vd_buffer {
	u8 *memory;
	u64 size;
	u32 flags;
	struct vd_client *charged; /* whose device memory it counts as, if anyone's; a reference */

	struct mutex lock; /* guards @bindings; taken before any scheduler's lock */
	struct vd_binding *bindings; /* of all clients */
};

/* For a backend, on a zeroed buffer. */
void vd_buffer_init(struct vd_buffer *buffer, u64 size, u32 flags);
void vd_buffer_fini(struct vd_buffer *buffer);
/* 0 if the process may map it so. */
int vd_buffer_may_map(const struct vd_buffer *buffer, bool writable);

int vd_buffer_create(struct vd_client *client, struct vdavinci_buffer_create *request);
int vd_buffer_register(struct vd_client *client, struct vdavinci_buffer_register *request);
int vd_buffer_map(struct vd_client *client, struct vdavinci_buffer_map *request);
int vd_buffer_free(struct vd_client *client, const struct vdavinci_release *request);

#endif
