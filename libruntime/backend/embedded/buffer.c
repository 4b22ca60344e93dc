// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers and their handles. The program and the device each have their own mapping of one. */
#include <sys/syscall.h>

#include "embedded.h"
#include "libruntime/common/host_memory.h"

/* ThreadSanitizer tracks addresses: it would not see that two mappings are the same memory. */
#ifdef __SANITIZE_THREAD__
#define ONE_MAPPING true
#else
#define ONE_MAPPING false
#endif

#define HANDLE_SHIFT 32
#define HUGE_PAGE ((size_t)2 << 20)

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

struct embedded_buffer *embedded_buffer_create(u64 size, u32 flags)
{
	struct embedded_buffer *buffer = calloc(1, sizeof(*buffer));

	if (buffer) {
		vd_buffer_init(&buffer->base, size, flags);
		kref_init(&buffer->ref);
		buffer->fd = -1;
	}
	return buffer;
}

struct vd_buffer *vd_host_buffer_create(struct vd_client *client, u64 size, u32 flags)
{
	struct embedded_buffer *buffer = embedded_buffer_create(size, flags);
	bool mapped_again = flags & (VDAVINCI_BUFFER_HOST | VDAVINCI_BUFFER_BLOCK);

	if (!buffer)
		return nullptr;
	buffer->base.memory = mapped_again ? map_shared(size) : map_private(size);

	/* Take the pages now, so that the host's free memory is true for the next allocation. */
	if (!buffer->base.memory ||
	    (madvise(buffer->base.memory, size, MADV_POPULATE_WRITE) && errno != EINVAL)) {
		vd_host_buffer_put(&buffer->base);
		return nullptr;
	}
	return &buffer->base;
}

/* A process cannot pin its pages: they have to stay mapped for as long as they are bound. */
int vd_host_buffer_register(struct vd_client *client, u64 address, u64 size, u32 flags,
			    struct vd_buffer **buffer)
{
	struct embedded_buffer *created;

	if (!host_memory_probe((void *)address, size, !(flags & VDAVINCI_BUFFER_READ_ONLY)))
		return -EFAULT;
	created = embedded_buffer_create(size, flags);
	if (!created)
		return -ENOMEM;
	created->registered = true;
	created->base.memory = (u8 *)address;
	*buffer = &created->base;
	return 0;
}

bool vd_host_run_map(struct vd_run *run)
{
	size_t size = run->whole.window.size, done = 0;
	u8 *memory =
		mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return false;
	for (u32 i = 0; i < run->count; done += run->parts[i++]->window.size) {
		const struct vd_window *part = &run->parts[i]->window;

		/*
		 * Not mremap(): UCX 1.13, which MPI loads too, patches in one that drops the
		 * address.
		 */
		if (syscall(SYS_mremap, part->memory, 0, part->size, MREMAP_MAYMOVE | MREMAP_FIXED,
			    memory + done) < 0) {
			munmap(memory, size);
			return false;
		}
	}
	run->whole.window.memory = memory;
	return true;
}

void vd_host_run_unmap(struct vd_run *run)
{
	munmap(run->whole.window.memory, run->whole.window.size);
}

static void buffer_release(struct kref *ref)
{
	struct embedded_buffer *buffer = container_of(ref, struct embedded_buffer, ref);

	if (buffer->base.memory && !buffer->registered)
		munmap(buffer->base.memory, buffer->base.size);
	if (buffer->fd >= 0)
		close(buffer->fd);
	vd_buffer_fini(&buffer->base);
	free(buffer);
}

void vd_host_buffer_put(struct vd_buffer *buffer)
{
	kref_put(&embedded_buffer(buffer)->ref, buffer_release);
}

int vd_host_handle_create(struct vd_client *client, struct vd_buffer *buffer, u32 *handle)
{
	struct embedded_connection *connection = from_client(client);
	int id;

	mutex_lock(&connection->lock);
	id = idr_alloc_cyclic(&connection->handles, buffer, 1, 0, GFP_KERNEL);
	if (id > 0)
		kref_get(&embedded_buffer(buffer)->ref);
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
		kref_get(&embedded_buffer(buffer)->ref);
	mutex_unlock(&connection->lock);
	return buffer;
}

int vd_host_map_offset(struct vd_client *client, u32 handle, u64 *offset)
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
	struct vd_buffer *buffer =
		vd_host_handle_lookup(embedded_client(connection), offset >> HANDLE_SHIFT);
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
