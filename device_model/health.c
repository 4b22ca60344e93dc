// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "health.h"

#include "client.h"

#define IDLE_CELSIUS 40
#define CELSIUS_FROM_LOAD 30
#define OVERHEATED_CELSIUS 105

static const u8 severities[VDAVINCI_INJECTIONS] = {
	[VDAVINCI_INJECT_HANG] = VDAVINCI_HEALTH_ALARM,
	[VDAVINCI_INJECT_EXCEPTION] = VDAVINCI_HEALTH_ALARM,
	[VDAVINCI_INJECT_ECC_CORRECTED] = VDAVINCI_HEALTH_WARNING,
	[VDAVINCI_INJECT_ECC_UNCORRECTED] = VDAVINCI_HEALTH_ALARM,
	[VDAVINCI_INJECT_ALLOCATION] = VDAVINCI_HEALTH_WARNING,
	[VDAVINCI_INJECT_HEAT] = VDAVINCI_HEALTH_ALARM,
	[VDAVINCI_INJECT_LOSS] = VDAVINCI_HEALTH_CRITICAL,
};

static void strike(struct vd_health *health, u32 kind, bool once)
{
	atomic64_add(1, &health->strikes[kind]);
	atomic64_or(1U << kind, &health->alarms);
	if (!once)
		atomic64_or(1U << kind, &health->failing);
}

u32 vd_health_count_down(struct vd_health *health, u32 kinds)
{
	u32 struck = 0;

	for (u32 kind = 0; kind < VDAVINCI_INJECTIONS; kind++) {
		if (!(kinds >> kind & 1) || atomic64_add_return(-1, &health->countdown[kind]))
			continue;
		strike(health, kind, atomic64_read(&health->once) >> kind & 1);
		atomic64_andnot(1U << kind, &health->armed);
		struck |= 1U << kind;
	}
	return struck;
}

static struct vdavinci_error_count count_errors(const struct vd_health *health, u32 kind)
{
	u32 total = atomic64_read(&health->strikes[kind]);

	return (struct vdavinci_error_count){
		total - (u32)atomic64_read(&health->strikes_at_reset[kind]), total
	};
}

void vd_health_read(const struct vd_device *device, const struct vd_health *health,
		    struct vdavinci_device_usage *usage)
{
	const u32 known = (1U << VDAVINCI_INJECTIONS) - 1;

	usage->alarms = atomic64_read(&health->alarms) & known;
	usage->failing = vd_health_failing(health) & known;
	usage->health = VDAVINCI_HEALTH_OK;
	for (u32 kind = 0; kind < VDAVINCI_INJECTIONS; kind++) {
		if (usage->alarms >> kind & 1)
			usage->health = max_t(u32, usage->health, severities[kind]);
	}
	usage->corrected = count_errors(health, VDAVINCI_INJECT_ECC_CORRECTED);
	usage->uncorrected = count_errors(health, VDAVINCI_INJECT_ECC_UNCORRECTED);

	/* At full load it is three times the idle power. */
	usage->milliwatts = device->config->chip->idle_watts * (1000 + 20 * usage->load_percent);
	usage->celsius = usage->failing & VD_INJECTED(HEAT) ?
				 OVERHEATED_CELSIUS :
				 IDLE_CELSIUS + usage->load_percent * CELSIUS_FROM_LOAD / 100;
}

int vd_health_inject(struct vd_client *client, const struct vdavinci_device_inject *request)
{
	struct vd_health *health = client->health;
	bool once = request->flags & VDAVINCI_INJECT_ONCE;
	u32 kind;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (request->kind >= VDAVINCI_INJECTIONS || request->flags & ~VDAVINCI_INJECT_ONCE ||
	    (s64)request->operation < 0)
		return -EINVAL;
	kind = array_index_nospec(request->kind, VDAVINCI_INJECTIONS);
	trace_vdavinci_inject(client->device->index, kind, request->operation);

	if (!request->operation && !once) {
		strike(health, kind, false);
		return 0;
	}
	atomic64_andnot(1U << kind, &health->armed);
	atomic64_andnot(1U << kind, &health->once);
	atomic64_or((u32)once << kind, &health->once);
	atomic64_set(&health->countdown[kind], request->operation ?: 1);
	/* Whoever sees it armed counts down from the new number. */
	smp_mb();
	atomic64_or(1U << kind, &health->armed);
	return 0;
}

int vd_health_reset(struct vd_client *client, const struct vdavinci_device_reset *request)
{
	struct vd_health *health = client->health;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (request->flags)
		return -EINVAL;
	trace_vdavinci_reset(client->device->index);

	atomic64_set(&health->armed, 0);
	atomic64_set(&health->failing, 0);
	atomic64_set(&health->alarms, 0);
	for (u32 kind = 0; kind < VDAVINCI_INJECTIONS; kind++)
		atomic64_set(&health->strikes_at_reset[kind],
			     atomic64_read(&health->strikes[kind]));
	atomic64_add(1, &health->resets);
	return 0;
}
