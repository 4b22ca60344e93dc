// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Buffers as private GEM objects. Their pages are allocated and vmapped at once: a worker runs
 * with preemption off, and cannot take a fault.
 */
#include "gem.h"

#include <linux/vmalloc.h>

#include "compat.h"
#include "device_model/buffer.h"
#include "file.h"

struct vdavinci_gem {
	struct drm_gem_object base;
	struct vd_buffer buffer;
	struct page **pages;
	unsigned long page_count;
};

static struct vdavinci_gem *from_object(struct drm_gem_object *object)
{
	return container_of(object, struct vdavinci_gem, base);
}

static struct drm_gem_object *to_object(struct vd_buffer *buffer)
{
	return &container_of(buffer, struct vdavinci_gem, buffer)->base;
}

static void gem_free(struct drm_gem_object *object)
{
	struct vdavinci_gem *gem = from_object(object);

	drm_gem_object_release(object);
	vunmap(gem->buffer.memory);
	while (gem->page_count) {
		put_page(gem->pages[--gem->page_count]);
		cond_resched();
	}
	kvfree(gem->pages);
	vd_buffer_fini(&gem->buffer);
	kfree(gem);
}

static const struct vm_operations_struct gem_vm_operations = {
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

/* GEM's default would be write-combined. */
static int gem_mmap(struct drm_gem_object *object, struct vm_area_struct *vma)
{
	struct vdavinci_gem *gem = from_object(object);
	unsigned long count = vma_pages(vma);
	int err;

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	err = vd_buffer_may_map(&gem->buffer, vma->vm_flags & VM_WRITE);
	if (err)
		return err;
	if (vd_buffer_may_map(&gem->buffer, true))
		vm_flags_clear(vma, VM_MAYWRITE);

	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	return vm_insert_pages(vma, vma->vm_start, gem->pages, &count);
}

static struct dma_buf *gem_export(struct drm_gem_object *object, int flags)
{
	return ERR_PTR(-EOPNOTSUPP);
}

struct drm_gem_object *vdavinci_gem_import(struct drm_device *drm, struct dma_buf *dma_buf)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static const struct drm_gem_object_funcs gem_functions = {
	.free = gem_free,
	.mmap = gem_mmap,
	.export = gem_export,
	.vm_ops = &gem_vm_operations,
};

static bool populate(struct vdavinci_gem *gem, unsigned long count)
{
	gem->pages = kvmalloc_array(count, sizeof(*gem->pages), VD_GFP);
	if (!gem->pages)
		return false;

	while (gem->page_count < count) {
		struct page *page = alloc_page(VD_GFP | __GFP_ZERO);

		if (!page)
			return false;
		gem->pages[gem->page_count++] = page;
		if (fatal_signal_pending(current))
			return false;
		cond_resched();
	}
	gem->buffer.memory = vmap(gem->pages, count, VM_MAP, PAGE_KERNEL);
	return gem->buffer.memory;
}

struct vd_buffer *vd_host_buffer_create(struct vd_client *client, u64 size, u32 flags)
{
	struct vdavinci_gem *gem;

	/* kvmalloc() warns beyond this. */
	if (size >> PAGE_SHIFT > INT_MAX / sizeof(*gem->pages))
		return NULL;
	gem = kzalloc(sizeof(*gem), VD_GFP);
	if (!gem)
		return NULL;
	gem->base.funcs = &gem_functions;
	drm_gem_private_object_init(vdavinci_drm_file(client)->minor->dev, &gem->base, size);

	if (populate(gem, size >> PAGE_SHIFT))
		return &gem->buffer;
	drm_gem_object_put(&gem->base);
	return NULL;
}

void vd_host_buffer_put(struct vd_buffer *buffer)
{
	drm_gem_object_put(to_object(buffer));
}

int vd_host_handle_create(struct vd_client *client, struct vd_buffer *buffer, u32 *handle)
{
	return drm_gem_handle_create(vdavinci_drm_file(client), to_object(buffer), handle);
}

int vd_host_handle_delete(struct vd_client *client, u32 handle)
{
	return drm_gem_handle_delete(vdavinci_drm_file(client), handle);
}

struct vd_buffer *vd_host_handle_lookup(struct vd_client *client, u32 handle)
{
	struct drm_gem_object *object = drm_gem_object_lookup(vdavinci_drm_file(client), handle);

	return object ? &from_object(object)->buffer : NULL;
}

int vd_host_map_offset(struct vd_buffer *buffer, u32 handle, u64 *offset)
{
	struct drm_gem_object *object = to_object(buffer);
	int err = drm_gem_create_mmap_offset(object);

	if (!err)
		*offset = drm_vma_node_offset_addr(&object->vma_node);
	return err;
}
