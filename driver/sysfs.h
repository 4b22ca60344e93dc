/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_SYSFS_H
#define VDAVINCI_SYSFS_H

#include <linux/sysfs.h>

/* For a device whose driver data is a struct vdavinci_node. */
extern const struct attribute_group *vdavinci_sysfs_groups[];

#endif
