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
#include "prime.h"

/* Between these, a caller that pins its pages can be preempted. */
#define PIN_BATCH 1024UL

struct vdavinci_gem {
	struct drm_gem_object base;
	/* Itself; or in a proxy, which uses none of the rest, a reference to the real object. */
	struct vdavinci_gem *origin;
	struct vd_buffer buffer;
	struct page **pages;
	unsigned long page_count;
	bool registered; /* the pages are a process's */
};

static struct vdavinci_gem *from_object(struct drm_gem_object *object)
{
	return container_of(object, struct vdavinci_gem, base);
}

static struct drm_gem_object *to_object(struct vd_buffer *buffer)
{
	return &container_of(buffer, struct vdavinci_gem, buffer)->base;
}

static void release_pages_of(struct vdavinci_gem *gem)
{
	bool writable = !(gem->buffer.flags & VDAVINCI_BUFFER_READ_ONLY);

	vunmap(gem->buffer.memory);
	for (unsigned long i = 0; i < gem->page_count; i++) {
		if (gem->registered)
			unpin_user_pages_dirty_lock(&gem->pages[i], 1, writable);
		else
			put_page(gem->pages[i]);
		cond_resched();
	}
	kvfree(gem->pages);
}

static void gem_free(struct drm_gem_object *object)
{
	struct vdavinci_gem *gem = from_object(object);

	drm_gem_object_release(object);
	if (gem->origin == gem) {
		release_pages_of(gem);
		vd_buffer_fini(&gem->buffer);
	} else {
		drm_gem_object_put(&gem->origin->base);
	}
	kfree(gem);
}

static const struct vm_operations_struct gem_vm_operations = {
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

/* GEM's default would be write-combined. */
static int gem_mmap(struct drm_gem_object *object, struct vm_area_struct *vma)
{
	struct vdavinci_gem *gem = from_object(object)->origin;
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

static const struct drm_gem_object_funcs gem_functions = {
	.free = gem_free,
	.mmap = gem_mmap,
	.export = vdavinci_prime_export,
	.vm_ops = &gem_vm_operations,
};

static struct vdavinci_gem *gem_create(struct drm_device *drm, u64 size)
{
	struct vdavinci_gem *gem = kzalloc(sizeof(*gem), VD_GFP);

	if (gem) {
		gem->base.funcs = &gem_functions;
		drm_gem_private_object_init(drm, &gem->base, size);
	}
	return gem;
}

struct drm_gem_object *vdavinci_gem_proxy(struct drm_device *drm, struct drm_gem_object *object)
{
	struct vdavinci_gem *gem = gem_create(drm, object->size);

	if (!gem)
		return ERR_PTR(-ENOMEM);
	gem->origin = from_object(object)->origin;
	drm_gem_object_get(&gem->origin->base);
	return &gem->base;
}

/* Returns how many it has added, or an errno. */
static long take_pages(struct vdavinci_gem *gem, u64 address, unsigned long wanted)
{
	bool writable = !(gem->buffer.flags & VDAVINCI_BUFFER_READ_ONLY);
	struct page **next = &gem->pages[gem->page_count];
	long pinned;

	if (!gem->registered) {
		*next = alloc_page(VD_GFP | __GFP_ZERO);
		return *next ? 1 : -ENOMEM;
	}
	pinned = pin_user_pages_fast(address + (gem->page_count << PAGE_SHIFT),
				     min(wanted, PIN_BATCH),
				     FOLL_LONGTERM | (writable ? FOLL_WRITE : 0), next);
	return pinned > 0 || pinned == -ENOMEM ? pinned : -EFAULT;
}

static int populate(struct vdavinci_gem *gem, u64 address)
{
	unsigned long count = gem->base.size >> PAGE_SHIFT;

	if (count <= VDAVINCI_MAX_PAGES)
		gem->pages = kvmalloc_array(count, sizeof(*gem->pages), VD_GFP);
	if (!gem->pages)
		return -ENOMEM;

	while (gem->page_count < count) {
		long added = take_pages(gem, address, count - gem->page_count);

		if (added < 0)
			return added;
		gem->page_count += added;
		if (fatal_signal_pending(current))
			return -ENOMEM;
		cond_resched();
	}
	gem->buffer.memory = vmap(gem->pages, count, VM_MAP, PAGE_KERNEL);
	return gem->buffer.memory ? 0 : -ENOMEM;
}

/* Of the caller's pages at @address if @registered, and else of new ones. */
static int buffer_create(struct vd_client *client, bool registered, u64 address, u64 size,
			 u32 flags, struct vd_buffer **buffer)
{
	struct vdavinci_gem *gem = gem_create(vdavinci_drm_file(client)->minor->dev, size);
	int err;

	if (!gem)
		return -ENOMEM;
	gem->origin = gem;
	gem->registered = registered;
	vd_buffer_init(&gem->buffer, size, flags);

	err = populate(gem, address);
	if (err)
		drm_gem_object_put(&gem->base);
	else
		*buffer = &gem->buffer;
	return err;
}

struct vd_buffer *vd_host_buffer_create(struct vd_client *client, u64 size, u32 flags)
{
	struct vd_buffer *buffer;

	return buffer_create(client, false, 0, size, flags, &buffer) ? NULL : buffer;
}

int vd_host_buffer_register(struct vd_client *client, u64 address, u64 size, u32 flags,
			    struct vd_buffer **buffer)
{
	if (!access_ok(u64_to_user_ptr(address), size))
		return -EFAULT;
	return buffer_create(client, true, address, size, flags, buffer);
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
	struct vdavinci_gem *origin;

	if (!object)
		return NULL;
	origin = from_object(object)->origin;
	drm_gem_object_get(&origin->base);
	drm_gem_object_put(object);
	return &origin->buffer;
}

int vd_host_map_offset(struct vd_client *client, u32 handle, u64 *offset)
{
	struct drm_gem_object *object = drm_gem_object_lookup(vdavinci_drm_file(client), handle);
	int err;

	if (!object)
		return -ENOENT;
	err = drm_gem_create_mmap_offset(object);
	if (!err)
		*offset = drm_vma_node_offset_addr(&object->vma_node);
	drm_gem_object_put(object);
	return err;
}
