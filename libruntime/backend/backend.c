// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Chooses a backend, and builds on what both offer. */
#include "backend.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>

#include "libruntime/common/util.h"

int backend_complain(struct backend_problem *problem, int err, const char *cure, const char *format,
		     ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(problem->cause, sizeof(problem->cause), format, args);
	va_end(args);
	make_printable(problem->cause);
	problem->cure = cure;
	return err;
}

const struct backend *backend_select(uint32_t *count, struct backend_problem *problem)
{
	/* In order of preference. */
	const struct backend *const backends[] = { &kernel_backend, &embedded_backend };
	const char *wanted = getenv("VDAVINCI_BACKEND") ?: "";

	backend_complain(problem, -EINVAL, "Set it to kernel or embedded, or unset it.",
			 "VDAVINCI_BACKEND=%s names no backend", wanted);
	for (size_t i = 0; i < countof(backends); i++) {
		int err;

		if (*wanted && strcasecmp(wanted, backends[i]->name) != 0)
			continue;
		err = backends[i]->probe(count, problem);
		if (err != -ENODEV)
			return err ? nullptr : backends[i];
	}
	return nullptr;
}

int host_buffer_create(struct connection *connection, size_t size, uint32_t flags,
		       struct host_buffer *buffer)
{
	struct vdavinci_buffer_create create = { size, flags | VDAVINCI_BUFFER_HOST };
	int protection = PROT_READ | (flags & VDAVINCI_BUFFER_READ_ONLY ? 0 : PROT_WRITE);
	struct vdavinci_buffer_map map = {};
	int err = REQUEST(connection, BUFFER_CREATE, &create);

	*buffer = (struct host_buffer){};
	if (err)
		return err;
	buffer->size = create.size;
	buffer->handle = map.handle = create.handle;

	err = REQUEST(connection, BUFFER_MAP, &map);
	if (!err)
		err = connection->backend->map(connection, map.offset, create.size, protection,
					       &buffer->memory);
	/* A child that kept the mapping would keep the client, and its memory, after our death. */
	if (!err && madvise(buffer->memory, buffer->size, MADV_DONTFORK))
		err = -errno;
	if (err)
		host_buffer_destroy(connection, buffer);
	return err;
}

void host_buffer_destroy(struct connection *connection, struct host_buffer *buffer)
{
	if (buffer->memory)
		connection->backend->unmap(buffer->memory, buffer->size);
	if (buffer->handle)
		REQUEST(connection, BUFFER_FREE, &(struct vdavinci_release){ buffer->handle });
	*buffer = (struct host_buffer){};
}
