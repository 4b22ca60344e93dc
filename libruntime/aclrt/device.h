/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef DEVICE_H
#define DEVICE_H

#include "error.h"
#include "libruntime/backend/backend.h"
#include "libruntime/common/range_map.h"

/* This process's client of a device. It is open from its first use until aclFinalize(). */
struct device {
	struct object object;
	uint32_t id;
	uint64_t serial; /* never used again, unlike the id */
	struct connection *connection;
	struct vdavinci_device_info info;
	aclextDeviceInfo public_info;
	atomic_uint streams_taken; /* by streams and graphs */

	/* Under buffer.c's lock. */
	struct range_map buffers; /* by handle */
	uint64_t allocated;
	uint64_t peak_allocated;

	/* Under the lifecycle lock. */
	uint32_t references; /* from aclrtSetDevice() */
	uint32_t contexts;
	struct context *default_context;
};

/* Held while devices and contexts come and go. Never taken on the way to a launch. */
extern pthread_mutex_t lifecycle_lock;
extern struct handle_table open_devices;
/* From aclFinalize() until the next aclInit(). */
extern atomic_bool finalized;

/* Opens it if need be, and gives a reference. @argument names @id in a message. */
aclError device_get(const char *argument, int64_t id, struct device **device);

#define USE_DEVICE(name, id)                \
	HELD struct device *name = nullptr; \
	TRY(device_get(#id, id, &name))

/* The chip's stream limit, which graphs draw on too. */
aclError device_take_stream(struct device *device);
void device_return_streams(struct device *device, uint32_t count);
aclError device_usage(const struct device *device, struct vdavinci_device_usage *usage);

/* These need the lifecycle lock. What a device holds goes with its last context. */
aclError device_add_context(struct device *device);
void device_remove_context(struct device *device);
void devices_close(void);

#endif
