/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_FILE_H
#define VDAVINCI_FILE_H

#include <drm/drm_file.h>

#include "device_model/client.h"

struct vdavinci_file {
	struct vd_client client;
	struct drm_file *drm_file;
	struct list_head link; /* in the node's files */
	u64 id;
	struct pid *pid;
	char name[TASK_COMM_LEN];
	struct vd_client_stats stats;
};

static inline struct drm_file *vdavinci_drm_file(struct vd_client *client)
{
	return container_of(client, struct vdavinci_file, client)->drm_file;
}

extern const struct file_operations vdavinci_file_operations;

int vdavinci_file_open(struct drm_device *drm, struct drm_file *drm_file);
void vdavinci_file_close(struct drm_device *drm, struct drm_file *drm_file);

#endif
