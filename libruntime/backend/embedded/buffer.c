// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers and their handles. The program and the device each have their own mapping of one. */
#include "device_model/buffer.h"

#include "embedded.h"

/* ThreadSanitizer tracks addresses: it would not see that two mappings are the same memory. */
#ifdef __SANITIZE_THREAD__
#define ONE_MAPPING true
#else
#define ONE_MAPPING false
#endif

#define HANDLE_SHIFT 32
#define HUGE_PAGE ((size_t)2 << 20)

struct embedded_buffer {
	struct vd_buffer base;
	struct kref ref;
	size_t size;
};

static struct embedded_connection *from_client(struct vd_client *client)
{
	return container_of(client, struct embedded_connection, client);
}

static struct embedded_buffer *from_base(struct vd_buffer *buffer)
{
	return container_of(buffer, struct embedded_buffer, base);
}

/* With huge pages where they fit. */
static void *map_private(size_t size)
{
	size_t slack = size >= HUGE_PAGE ? HUGE_PAGE : 0, before;
	u8 *memory = mmap(nullptr, size + slack, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return nullptr;
	if (slack) {
		before = -(uintptr_t)memory % HUGE_PAGE;
		if (before)
			munmap(memory, before);
		memory += before;
		munmap(memory + size, slack - before);
		madvise(memory, size, MADV_HUGEPAGE);
	}
	/* A child has no use for them, and sharing would make each later write a fault. */
	madvise(memory, size, MADV_DONTFORK);
	return memory;
}

/* Only shared pages can be mapped twice. They need no descriptor, of which there may be few. */
static void *map_shared(size_t size)
{
	void *memory =
		mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return nullptr;
	madvise(memory, size, MADV_DONTFORK);
	return memory;
}

struct vd_buffer *vd_host_buffer_create(struct vd_client *client, u64 size, u32 flags)
{
	struct embedded_buffer *buffer = calloc(1, sizeof(*buffer));

	if (!buffer)
		return nullptr;
	buffer->base.memory = flags & VDAVINCI_BUFFER_HOST ? map_shared(size) : map_private(size);
	if (!buffer->base.memory) {
		free(buffer);
		return nullptr;
	}
	kref_init(&buffer->ref);
	buffer->size = size;

	/* Take the pages now, so that the host's free memory is true for the next allocation. */
	if (madvise(buffer->base.memory, size, MADV_POPULATE_WRITE) && errno != EINVAL) {
		vd_host_buffer_put(&buffer->base);
		return nullptr;
	}
	return &buffer->base;
}

static void buffer_release(struct kref *ref)
{
	struct embedded_buffer *buffer = container_of(ref, struct embedded_buffer, ref);

	munmap(buffer->base.memory, buffer->size);
	vd_buffer_fini(&buffer->base);
	free(buffer);
}

void vd_host_buffer_put(struct vd_buffer *buffer)
{
	kref_put(&from_base(buffer)->ref, buffer_release);
}

int vd_host_handle_create(struct vd_client *client, struct vd_buffer *buffer, u32 *handle)
{
	struct embedded_connection *connection = from_client(client);
	int id;

	mutex_lock(&connection->lock);
	id = idr_alloc_cyclic(&connection->handles, buffer, 1, 0, GFP_KERNEL);
	if (id > 0)
		kref_get(&from_base(buffer)->ref);
	mutex_unlock(&connection->lock);

	if (id < 0)
		return id;
	*handle = id;
	return 0;
}

int vd_host_handle_delete(struct vd_client *client, u32 handle)
{
	struct embedded_connection *connection = from_client(client);
	struct vd_buffer *buffer;

	mutex_lock(&connection->lock);
	buffer = idr_remove(&connection->handles, handle);
	mutex_unlock(&connection->lock);

	if (!buffer)
		return -ENOENT;
	vd_host_buffer_put(buffer);
	return 0;
}

struct vd_buffer *vd_host_handle_lookup(struct vd_client *client, u32 handle)
{
	struct embedded_connection *connection = from_client(client);
	struct vd_buffer *buffer;

	mutex_lock(&connection->lock);
	buffer = idr_find(&connection->handles, handle);
	if (buffer)
		kref_get(&from_base(buffer)->ref);
	mutex_unlock(&connection->lock);
	return buffer;
}

int vd_host_map_offset(struct vd_buffer *buffer, u32 handle, u64 *offset)
{
	*offset = (u64)handle << HANDLE_SHIFT;
	return 0;
}

static int map_again(struct vd_buffer *buffer, size_t size, int protection, void **address)
{
	void *mapping = ONE_MAPPING ? buffer->memory :
				      mremap(buffer->memory, 0, size, MREMAP_MAYMOVE);

	if (mapping == MAP_FAILED)
		return -errno;
	if (!ONE_MAPPING && mprotect(mapping, size, protection)) {
		munmap(mapping, size);
		return -ENOMEM;
	}
	*address = mapping;
	return 0;
}

int embedded_map(struct connection *connection, uint64_t offset, size_t size, int protection,
		 void **address)
{
	struct vd_client *client =
		&container_of(connection, struct embedded_connection, base)->client;
	struct vd_buffer *buffer = vd_host_handle_lookup(client, offset >> HANDLE_SHIFT);
	int err = -EINVAL;

	if (!buffer)
		return err;
	if (!(u32)offset && size && size <= buffer->size)
		err = vd_buffer_may_map(buffer, protection & PROT_WRITE);
	if (!err)
		err = map_again(buffer, size, protection, address);
	vd_host_buffer_put(buffer);
	return err;
}

void embedded_unmap(void *address, size_t size)
{
	if (!ONE_MAPPING)
		munmap(address, size);
}
