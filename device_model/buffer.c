// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers, and the accounting of device memory. */
#include "buffer.h"

#include "client.h"
#include "uapi/vdavinci_isa.h"

static bool reserve(struct vd_client *client, u64 size, bool on_device)
{
	struct vd_device *device = client->device;

	if (!vd_client_admit(client, size, on_device))
		return false;
	if (!on_device)
		return true;
	if ((u64)atomic64_add_return(size, &device->memory_used) > device->config->memory_size) {
		atomic64_sub(size, &device->memory_used);
		return false;
	}
	atomic64_add(size, &client->stats->memory_used);
	kref_get(&client->ref);
	return true;
}

static void uncharge(struct vd_client *client, u64 size)
{
	if (!client)
		return;
	atomic64_sub(size, &client->stats->memory_used);
	atomic64_sub(size, &client->device->memory_used);
	vd_client_put(client);
}

void vd_buffer_init(struct vd_buffer *buffer, u64 size, u32 flags)
{
	buffer->size = size;
	buffer->flags = flags;
	mutex_init(&buffer->lock);
}

void vd_buffer_fini(struct vd_buffer *buffer)
{
	mutex_destroy(&buffer->lock);
	uncharge(buffer->charged, buffer->size);
}

int vd_buffer_create(struct vd_client *client, struct vdavinci_buffer_create *request)
{
	bool on_device = !(request->flags & VDAVINCI_BUFFER_HOST);
	struct vd_client *charged = on_device ? client : NULL;
	u32 known = VDAVINCI_BUFFER_READ_ONLY |
		    (on_device ? VDAVINCI_BUFFER_BLOCK : VDAVINCI_BUFFER_HOST);
	struct vd_buffer *buffer;
	u64 size;
	int err;

	if (!request->size || request->flags & ~known)
		return -EINVAL;
	if (request->size > VDAVINCI_ADDRESS_LIMIT)
		return -ENOMEM;
	if (on_device && vd_health_operation(client->health, VD_INJECTED(ALLOCATION)))
		return -ENOBUFS;

	size = PAGE_ALIGN(request->size);
	if (!reserve(client, size, on_device)) {
		/* A worker may not yet have let go of memory that was freed a moment ago. */
		vd_workers_drain(client);
		if (!reserve(client, size, on_device))
			return -ENOMEM;
	}

	buffer = vd_host_buffer_create(client, size, request->flags);
	if (!buffer) {
		uncharge(charged, size);
		return -ENOMEM;
	}
	buffer->charged = charged;

	request->size = size;
	err = vd_host_handle_create(client, buffer, &request->handle);
	vd_host_buffer_put(buffer);
	return err;
}

int vd_buffer_register(struct vd_client *client, struct vdavinci_buffer_register *request)
{
	struct vd_buffer *buffer;
	int err;

	if (!request->size || request->size > VDAVINCI_ADDRESS_LIMIT ||
	    PAGE_ALIGN(request->address) != request->address ||
	    request->flags & ~VDAVINCI_BUFFER_READ_ONLY)
		return -EINVAL;
	if (!vd_client_admit(client, request->size, false))
		return -ENOMEM;

	err = vd_host_buffer_register(client, request->address, PAGE_ALIGN(request->size),
				      request->flags, &buffer);
	if (err)
		return err;
	err = vd_host_handle_create(client, buffer, &request->handle);
	vd_host_buffer_put(buffer);
	return err;
}

int vd_buffer_may_map(const struct vd_buffer *buffer, bool writable)
{
	if (!(buffer->flags & VDAVINCI_BUFFER_HOST))
		return -EPERM;
	return writable && (buffer->flags & VDAVINCI_BUFFER_READ_ONLY) ? -EACCES : 0;
}

int vd_buffer_map(struct vd_client *client, struct vdavinci_buffer_map *request)
{
	struct vd_buffer *buffer;
	u64 offset = 0;
	int err;

	if (request->pad)
		return -EINVAL;
	buffer = vd_host_handle_lookup(client, request->handle);
	if (!buffer)
		return -ENOENT;

	err = vd_buffer_may_map(buffer, false);
	if (!err)
		err = vd_host_map_offset(client, request->handle, &offset);
	request->offset = offset;
	vd_host_buffer_put(buffer);
	return err;
}

int vd_buffer_free(struct vd_client *client, const struct vdavinci_release *request)
{
	if (request->pad)
		return -EINVAL;
	return vd_host_handle_delete(client, request->id) ? -ENOENT : 0;
}
