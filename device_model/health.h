/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Faults that are injected into a device, and what they do to its readings. */
#ifndef VD_HEALTH_H
#define VD_HEALTH_H

#include "host.h"
#include "uapi/vdavinci_accel.h"

#define VD_INJECTED(kind) (1U << VDAVINCI_INJECT_##kind)

/*
 * One for each device, and all zero at first. The embedded backend keeps it in a file that several
 * processes write, so it has no pointers and no lock, and any value is safe.
 */
struct vd_health {
	/* Masks of VD_INJECTED(). */
	atomic64_t failing;
	atomic64_t armed;
	atomic64_t once;
	atomic64_t alarms;

	atomic64_t resets;
	atomic64_t countdown[VDAVINCI_INJECTIONS];
	atomic64_t strikes[VDAVINCI_INJECTIONS];
	atomic64_t strikes_at_reset[VDAVINCI_INJECTIONS];
};

u32 vd_health_count_down(struct vd_health *health, u32 kinds);

static inline u32 vd_health_failing(const struct vd_health *health)
{
	return atomic64_read(&health->failing);
}

/* Counts an operation for the faults in @kinds, and returns those that it suffers. */
static inline u32 vd_health_operation(struct vd_health *health, u32 kinds)
{
	u32 armed = atomic64_read(&health->armed) & kinds;

	return (unlikely(armed) ? vd_health_count_down(health, armed) : 0) |
	       (vd_health_failing(health) & kinds);
}

/* Fills in the health and the sensors, once @usage has its load. */
void vd_health_read(const struct vd_device *device, const struct vd_health *health,
		    struct vdavinci_device_usage *usage);

int vd_health_inject(struct vd_client *client, const struct vdavinci_device_inject *request);
int vd_health_reset(struct vd_client *client, const struct vdavinci_device_reset *request);

#endif
