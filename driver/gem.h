/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_GEM_H
#define VDAVINCI_GEM_H

#include <drm/drm_gem.h>

/* In one array of pages; kvmalloc() warns beyond this. */
#define VDAVINCI_MAX_PAGES (INT_MAX / sizeof(struct page *))

/* An object of @drm that stands for the buffer of @object, which is another device's. */
struct drm_gem_object *vdavinci_gem_proxy(struct drm_device *drm, struct drm_gem_object *object);

#endif
