// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Buffers that pass between clients. A memfd does what a dma-buf does on the module. */
#include <fcntl.h>
#include <sys/stat.h>

#include "embedded.h"

/* A mapping of a file that shrinks would raise SIGBUS. */
#define SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

int embedded_share(struct connection *from, uint32_t handle, struct connection *to,
		   uint32_t *shared)
{
	struct vd_buffer *buffer = vd_host_handle_lookup(embedded_client(from), handle);
	int err;

	if (!buffer)
		return -ENOENT;
	err = vd_host_handle_create(embedded_client(to), buffer, shared);
	vd_host_buffer_put(buffer);
	return err;
}

static int map_file(struct embedded_buffer *buffer, int fd)
{
	void *memory = mmap(buffer->base.memory, buffer->base.size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | (buffer->base.memory ? MAP_FIXED : 0), fd, 0);

	if (memory == MAP_FAILED)
		return -errno;
	madvise(memory, buffer->base.size, MADV_DONTFORK);
	if (!buffer->base.memory)
		buffer->base.memory = memory;
	smp_store_release(&buffer->fd, fd);
	return 0;
}

/* Memory starts out anonymous, because that has huge pages and takes no descriptor. */
static int move_into_file(struct embedded_buffer *buffer)
{
	int fd = memfd_create("vdavinci", MFD_CLOEXEC | MFD_ALLOW_SEALING), err = 0;
	size_t size = buffer->base.size, done = 0;

	if (fd < 0)
		return -errno;
	do {
		ssize_t written = write(fd, buffer->base.memory + done, size - done);

		if (written > 0)
			done += written;
		else
			err = -ENOMEM;
	} while (!err && done < size);
	if (!err)
		err = fcntl(fd, F_ADD_SEALS, SEALS) ? -errno : map_file(buffer, fd);
	if (err)
		close(fd);
	return err;
}

static int export_buffer(struct embedded_buffer *buffer, int *fd)
{
	int err = 0;

	if (buffer->registered || buffer->base.flags & ~VDAVINCI_BUFFER_BLOCK)
		return -EOPNOTSUPP;
	if (smp_load_acquire(&buffer->fd) < 0) {
		embedded_freeze();
		if (buffer->fd < 0)
			err = move_into_file(buffer);
		embedded_thaw();
	}
	if (err)
		return err;
	*fd = fcntl(buffer->fd, F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? -errno : 0;
}

int embedded_export(struct connection *connection, uint32_t handle, int *fd)
{
	struct vd_buffer *buffer = vd_host_handle_lookup(embedded_client(connection), handle);
	int err;

	if (!buffer)
		return -ENOENT;
	err = export_buffer(embedded_buffer(buffer), fd);
	vd_host_buffer_put(buffer);
	return err;
}

int embedded_import(struct connection *connection, int fd, uint32_t *handle)
{
	struct embedded_buffer *buffer;
	struct stat status;
	int own, err;

	if (fstat(fd, &status))
		return -errno;
	if (fcntl(fd, F_GET_SEALS) != SEALS || status.st_size <= 0 ||
	    status.st_size % getpagesize())
		return -EINVAL;
	buffer = embedded_buffer_create(status.st_size, VDAVINCI_BUFFER_BLOCK);
	if (!buffer)
		return -ENOMEM;

	own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	err = own < 0 ? -errno : map_file(buffer, own);
	if (!err)
		err = vd_host_handle_create(embedded_client(connection), &buffer->base, handle);
	else if (own >= 0)
		close(own);
	vd_host_buffer_put(&buffer->base);
	return err;
}
