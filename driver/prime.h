/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_PRIME_H
#define VDAVINCI_PRIME_H

#include <drm/drm_gem.h>

struct dma_buf *vdavinci_prime_export(struct drm_gem_object *object, int flags);
struct drm_gem_object *vdavinci_prime_import(struct drm_device *drm, struct dma_buf *dma_buf);

#endif
