/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_CLIENT_H
#define VD_CLIENT_H

#include "device.h"
#include "health.h"
#include "scheduler.h"
#include "space.h"
#include "stats.h"
#include "trace.h"

/* One open of a device. Each backend embeds it in a struct of its own. */
struct vd_client {
	struct kref ref; /* the open's, and one for each buffer that is charged to it */
	struct vd_device *device;
	struct vd_client_stats *stats;
	struct vd_health *health; /* the device's */
	spinlock_t transfers_lock; /* makes one writer of the stats' transfers */
	atomic64_t admitted; /* bytes, ever */
	struct vd_space space;

	struct mutex lock; /* guards the two tables, their counts and the start of the workers */
	struct idr programs;
	struct idr streams;
	u32 program_count;

	struct vd_scheduler scheduler;
	struct vd_trace trace[VDAVINCI_TRACE_KINDS];
};

/* @stats is zeroed storage. It and @health last until vd_host_client_free(). */
void vd_client_init(struct vd_client *client, struct vd_device *device,
		    struct vd_client_stats *stats, struct vd_health *health);
/* Ends all that it does. The backend then drops the open's reference. */
void vd_client_fini(struct vd_client *client);
void vd_client_put(struct vd_client *client);

/* Whether there is room for @size more bytes: on the host, and if asked on the device too. */
bool vd_client_admit(struct vd_client *client, u64 size, bool on_device);

/* Runs one VDAVINCI_IOCTL_*. Returns 0 or a negative errno. */
int vd_client_request(struct vd_client *client, unsigned int command, void __user *argument);

#endif
