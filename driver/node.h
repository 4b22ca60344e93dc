/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_NODE_H
#define VDAVINCI_NODE_H

#include <linux/list.h>

#include <drm/drm_device.h>

#include "device_model/device.h"
#include "device_model/health.h"

/* A DRM device, and the /dev/davinciN through which it is opened. */
struct vdavinci_node {
	struct drm_device drm;
	struct vd_device model;
	struct vd_health health;
	struct cdev *cdev;

	struct mutex files_lock; /* guards @files and @file_count */
	struct list_head files;
	u32 file_count;
};

int vdavinci_nodes_init(void);
void vdavinci_nodes_fini(void);
bool vdavinci_node_is_ours(const struct inode *inode);

struct vdavinci_node *vdavinci_node_create(const struct vd_config *config, u32 index);
void vdavinci_node_destroy(struct vdavinci_node *node);

#endif
