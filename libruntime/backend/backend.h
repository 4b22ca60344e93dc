/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The two ways to reach a device. Both take the requests of uapi/vdavinci_accel.h. */
#ifndef BACKEND_H
#define BACKEND_H

#include <stddef.h>
#include <stdint.h>

#include "uapi/vdavinci_accel.h"

/* Why a backend or a device cannot be had, for the user. */
struct backend_problem {
	char cause[256];
	const char *cure;
};

/* One client of one device. */
struct connection {
	const struct backend *backend;
};

/* Functions that return int give 0 or a negative errno. */
struct backend {
	const char *name;
	/* Must succeed before an open. Devices are numbered from 0. */
	int (*probe)(uint32_t *count, struct backend_problem *problem);
	int (*open)(uint32_t device, struct connection **connection,
		    struct backend_problem *problem);
	/* For a monitor: a client that takes only the DEVICE_ requests, and is cheaper to open. */
	int (*observe)(uint32_t device, struct connection **connection,
		       struct backend_problem *problem);
	void (*close)(struct connection *connection);
	/* In a forked child: lets go of what would keep the parent's client alive. */
	void (*disown)(struct connection *connection);
	int (*request)(struct connection *connection, unsigned long command, void *argument);
	/* @offset is from VDAVINCI_IOCTL_BUFFER_MAP. */
	int (*map)(struct connection *connection, uint64_t offset, size_t size, int protection,
		   void **address);
	void (*unmap)(void *address, size_t size);
	/*
	 * These pass a buffer to another client: directly, or for device memory as a descriptor. A
	 * client that has a handle for the buffer may get that one again, and it is not counted.
	 */
	int (*share)(struct connection *from, uint32_t handle, struct connection *to,
		     uint32_t *shared);
	int (*export_fd)(struct connection *connection, uint32_t handle, int *fd);
	int (*import_fd)(struct connection *connection, int fd, uint32_t *handle);
};

extern const struct backend kernel_backend, embedded_backend;

/* The backend that VDAVINCI_BACKEND asks for, or else the module if it is there. Probes it. */
const struct backend *backend_select(uint32_t *count, struct backend_problem *problem);

/* Returns @err. */
[[gnu::format(printf, 4, 5)]] int backend_complain(struct backend_problem *problem, int err,
						   const char *cure, const char *format, ...);

#define REQUEST(connection, name, argument) \
	((connection)->backend->request(connection, VDAVINCI_IOCTL_##name, argument))

/* A host buffer, and the process's mapping of it. */
struct host_buffer {
	void *memory;
	size_t size;
	uint32_t handle;
};

int host_buffer_create(struct connection *connection, size_t size, uint32_t flags,
		       struct host_buffer *buffer);
/* Does nothing to a zeroed one. */
void host_buffer_destroy(struct connection *connection, struct host_buffer *buffer);

#endif
