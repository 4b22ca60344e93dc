/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The devices' buffers. Functions that return int give 0 or a negative errno. */
#ifndef BUFFER_H
#define BUFFER_H

#include "device.h"

struct buffer {
	uint32_t references; /* under buffer.c's lock */
	struct device *device; /* whose client has the handle; a reference */
	struct host_buffer
		host; /* the handle and the size; the memory is NULL unless it is mapped */
	bool may_hold_data; /* that the sanitizer has not followed; under its lock */
	bool counted; /* device memory that this process has created */
};

/* @flags are VDAVINCI_BUFFER_*. A host buffer is mapped. The pool gives way if memory is short. */
int buffer_create(struct device *device, size_t size, uint32_t flags, struct buffer **buffer);
/* Read-only if the pages are. */
int buffer_register(struct device *device, void *memory, size_t size, struct buffer **buffer);
int buffer_import(struct device *device, int fd, size_t size, struct buffer **buffer);
int buffer_export(const struct buffer *buffer, int *fd);
/* On any device. @request has all but the handle. */
int buffer_bind(const struct buffer *buffer, struct device *device, struct vdavinci_bind request);

struct buffer *buffer_get(struct buffer *buffer);
/* Takes NULL too. */
void buffer_put(struct buffer *buffer);

static inline void buffer_put_variable(struct buffer **variable)
{
	buffer_put(*variable);
}

#define HELD_BUFFER [[gnu::cleanup(buffer_put_variable)]] struct buffer

/* Of the counted ones, in bytes. */
void buffers_usage(const struct device *device, uint64_t *current, uint64_t *peak);
/* Explains the errno of an allocation. */
aclError fail_to_allocate(const struct device *device, size_t size, bool on_host, int err);

#endif
