/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_GEM_H
#define VDAVINCI_GEM_H

#include <drm/drm_gem.h>

struct drm_gem_object *vdavinci_gem_import(struct drm_device *drm, struct dma_buf *dma_buf);

#endif
