/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef DEVICE_H
#define DEVICE_H

#include "error.h"
#include "libruntime/backend/backend.h"
#include "libruntime/common/handle.h"

/* This process's client of a device. It is open from its first use until aclFinalize(). */
struct device {
	struct object object;
	uint32_t id;
	uint64_t serial; /* never used again, unlike the id */
	struct connection *connection;
	struct vdavinci_device_info info;
	aclextDeviceInfo public_info;

	/* Under the lifecycle lock. */
	uint32_t references; /* from aclrtSetDevice() */
	struct context *default_context;
};

/* Held while devices and contexts come and go. Never taken on the way to a launch. */
extern pthread_mutex_t lifecycle_lock;

static inline void unlock_variable(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Holds @mutex until the end of the scope. */
#define GUARD(mutex)                                                          \
	[[gnu::cleanup(unlock_variable)]] pthread_mutex_t *guarded = (mutex); \
	pthread_mutex_lock(guarded)

extern struct handle_table open_devices;

/* These need the lifecycle lock. The device is borrowed, for as long as that is held. */
aclError device_open(int32_t id, struct device **device);
void devices_close(void);
void devices_allow(void);

#endif
