// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "buffer.h"

#include <errno.h>
#include <stdlib.h>

#include "libruntime/profiler/profiler.h"
#include "pool.h"

/*
 * An import may give a handle that the client has already, and one release ends both. So each
 * device has a table of its handles, and this is held from an import until the table is looked at.
 */
static pthread_mutex_t buffers_lock = PTHREAD_MUTEX_INITIALIZER;

static int adopt(struct device *device, struct host_buffer host, bool counted,
		 struct buffer **buffer)
{
	*buffer = range_map_find(&device->buffers, host.handle);
	if (*buffer) {
		(*buffer)->references++;
		return 0;
	}
	*buffer = malloc(sizeof(**buffer));
	if (!*buffer || range_map_insert(&device->buffers, host.handle, host.handle, *buffer)) {
		free(*buffer);
		*buffer = nullptr;
		host_buffer_destroy(device->connection, &host);
		return -ENOMEM;
	}
	**buffer = (struct buffer){ 1, object_get(device), host, .counted = counted };
	if (counted) {
		device->allocated += host.size;
		device->peak_allocated = max(device->peak_allocated, device->allocated);
		profile_memory(device, device->allocated);
	}
	return 0;
}

static int create_on_device(struct device *device, size_t size, uint32_t flags,
			    struct host_buffer *created)
{
	struct vdavinci_buffer_create create = { size, flags };
	int err;

	do {
		err = REQUEST(device->connection, BUFFER_CREATE, &create);
	} while (err == -ENOMEM && size <= device->info.memory_size && pool_make_room(device));
	*created = (struct host_buffer){ nullptr, create.size, create.handle };
	return err;
}

int buffer_create(struct device *device, size_t size, uint32_t flags, struct buffer **buffer)
{
	bool on_host = flags & VDAVINCI_BUFFER_HOST;
	struct host_buffer created;

	TRY(on_host ? host_buffer_create(device->connection, size, flags, &created) :
		      create_on_device(device, size, flags, &created));
	GUARD(&buffers_lock);
	return adopt(device, created, !on_host, buffer);
}

int buffer_register(struct device *device, void *memory, size_t size, struct buffer **buffer)
{
	struct vdavinci_buffer_register request = { (uintptr_t)memory, size };
	int err = REQUEST(device->connection, BUFFER_REGISTER, &request);

	if (err == -EFAULT) {
		request.flags = VDAVINCI_BUFFER_READ_ONLY;
		err = REQUEST(device->connection, BUFFER_REGISTER, &request);
	}
	if (err)
		return err;
	GUARD(&buffers_lock);
	return adopt(device, (struct host_buffer){ nullptr, size, request.handle }, false, buffer);
}

int buffer_import(struct device *device, int fd, size_t size, struct buffer **buffer)
{
	struct host_buffer imported = { .size = size };

	GUARD(&buffers_lock);
	TRY(device->connection->backend->import_fd(device->connection, fd, &imported.handle));
	return adopt(device, imported, false, buffer);
}

int buffer_export(const struct buffer *buffer, int *fd)
{
	struct connection *connection = buffer->device->connection;

	return connection->backend->export_fd(connection, buffer->host.handle, fd);
}

int buffer_bind(const struct buffer *buffer, struct device *device, struct vdavinci_bind request)
{
	struct connection *from = buffer->device->connection, *to = device->connection;
	int err;

	request.handle = buffer->host.handle;
	if (from == to)
		return REQUEST(to, BIND, &request);
	/* Pinned memory can outlast aclFinalize(), and with it the choice of backend. */
	if (from->backend != to->backend)
		return -EXDEV;

	GUARD(&buffers_lock);
	TRY(from->backend->share(from, buffer->host.handle, to, &request.handle));
	err = REQUEST(to, BIND, &request);
	if (!range_map_find(&device->buffers, request.handle))
		REQUEST(to, BUFFER_FREE, &(struct vdavinci_release){ request.handle });
	return err;
}

struct buffer *buffer_get(struct buffer *buffer)
{
	GUARD(&buffers_lock);
	buffer->references++;
	return buffer;
}

static bool drop_reference(struct buffer *buffer)
{
	struct device *device = buffer->device;

	GUARD(&buffers_lock);
	if (--buffer->references)
		return false;
	if (buffer->counted) {
		device->allocated -= buffer->host.size;
		profile_memory(device, device->allocated);
	}
	range_map_erase(&device->buffers, buffer->host.handle);
	host_buffer_destroy(device->connection, &buffer->host);
	return true;
}

void buffer_put(struct buffer *buffer)
{
	if (!buffer || !drop_reference(buffer))
		return;
	object_put(buffer->device);
	free(buffer);
}

void buffers_usage(const struct device *device, uint64_t *current, uint64_t *peak)
{
	GUARD(&buffers_lock);
	*current = device->allocated;
	*peak = device->peak_allocated;
}

aclError fail_to_allocate(const struct device *device, size_t size, bool on_host, int err)
{
	uint64_t total = device->info.memory_size;
	struct vdavinci_device_usage usage;

	if (err == -ENODEV)
		return FAIL(ACL_ERROR_RT_CONTEXT_NULL,
			    "Reset a device only when no thread uses it.",
			    "device %u was reset during this call", device->id);
	if (err == -ENOSPC)
		return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
			    "Free some, or make fewer and larger ones.",
			    "device %u has its limit of %u allocations and mappings", device->id,
			    VDAVINCI_MAX_BINDINGS);
	if (err != -ENOMEM || on_host)
		return fail_request(on_host ? "pin that many bytes" : "allocate memory", err);

	TRY(device_usage(device, &usage));
	return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "Free some memory, or ask for less.",
		    "out of memory for %zu bytes: device %u has %llu of %lu MiB in use%s", size,
		    device->id, usage.memory_used >> 20, total >> 20,
		    size < total - min(usage.memory_used, total) ?
			    ", but the host cannot give that much" :
			    "");
}
