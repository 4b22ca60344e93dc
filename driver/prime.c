// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers as dma-bufs, between the module's own devices. They have no DMA address for any other. */
#include "prime.h"

#include <linux/dma-buf.h>
#include <linux/module.h>

#include <drm/drm_device.h>
#include <drm/drm_prime.h>

#include "gem.h"

static int refuse_attach(struct dma_buf *dma_buf, struct dma_buf_attachment *attachment)
{
	return -EOPNOTSUPP;
}

/* The dma-buf core insists on the pair, although nothing is ever attached. */
static const struct dma_buf_ops prime_operations = {
	.attach = refuse_attach,
	.map_dma_buf = drm_gem_map_dma_buf,
	.unmap_dma_buf = drm_gem_unmap_dma_buf,
	.release = drm_gem_dmabuf_release,
};

struct dma_buf *vdavinci_prime_export(struct drm_gem_object *object, int flags)
{
	DEFINE_DMA_BUF_EXPORT_INFO(info);

	info.ops = &prime_operations;
	info.size = object->size;
	info.flags = flags;
	info.priv = object;
	info.resv = object->resv;
	return drm_gem_dmabuf_export(object->dev, &info);
}

struct drm_gem_object *vdavinci_prime_import(struct drm_device *drm, struct dma_buf *dma_buf)
{
	struct drm_gem_object *object = dma_buf->priv;

	if (dma_buf->ops != &prime_operations)
		return ERR_PTR(-EINVAL);
	if (object->dev != drm)
		return vdavinci_gem_proxy(drm, object);
	drm_gem_object_get(object);
	return object;
}
