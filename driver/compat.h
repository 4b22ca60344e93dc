/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* All that differs between the supported kernels, 6.1 and 6.12. */
#ifndef VDAVINCI_COMPAT_H
#define VDAVINCI_COMPAT_H

#include <linux/device.h>
#include <linux/mm.h>
#include <linux/version.h>

#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_prime.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#define COMPAT_FOP_FLAGS .fop_flags = FOP_UNSIGNED_OFFSET,
#define COMPAT_DRIVER_FIELDS
#define COMPAT_DEVNODE_CONST const
#define compat_class_create(name) class_create(name)
#else
#define COMPAT_FOP_FLAGS
#define COMPAT_DRIVER_FIELDS                                           \
	.date = "0", .prime_handle_to_fd = drm_gem_prime_handle_to_fd, \
	.prime_fd_to_handle = drm_gem_prime_fd_to_handle,
#define COMPAT_DEVNODE_CONST
#define compat_class_create(name) class_create(THIS_MODULE, name)

static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}

static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

#if IS_ENABLED(CONFIG_DRM_ACCEL)
#include <drm/drm_accel.h>

#define COMPAT_DRIVER_NODE DRIVER_COMPUTE_ACCEL
#define compat_drm_minor(drm) ((drm)->accel->index)
#define compat_drm_open accel_open
#else
#define COMPAT_DRIVER_NODE DRIVER_RENDER
#define compat_drm_minor(drm) ((drm)->render->index)
#define compat_drm_open drm_open
#endif

#endif
