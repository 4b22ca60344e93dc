/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Counters. Each has one writer at a time and is read without a lock. They hold no pointers,
 * because the embedded backend keeps them in a file that other processes read.
 */
#ifndef VD_STATS_H
#define VD_STATS_H

#include "host.h"
#include "uapi/vdavinci_accel.h"

/* Kept by period, so that a reading needs neither a timer nor a wait. */
struct vd_rate {
	u64 period;
	u64 latest;
	u64 previous;
};

/* Two cache lines. */
struct vd_worker_stats {
	struct vdavinci_counters total;
	struct vd_rate busy_ns;
	struct vd_rate bytes;
	u64 pad[5];
};

struct vd_client_stats {
	struct vd_rate transferred; /* bytes, by blocking copies */
	atomic64_t memory_used;
	u32 workers;
	u32 streams;
	u64 pad[3];
	struct vd_worker_stats worker[VDAVINCI_MAX_WORKERS]; /* last: most are unused */
};

void vd_counters_add(struct vdavinci_counters *sum, const struct vdavinci_counters *part);
void vd_stats_add(struct vd_worker_stats *stats, const struct vdavinci_counters *work, u64 now);
void vd_stats_add_transfer(struct vd_client *client, u64 bytes);
/* Over all its workers. */
struct vdavinci_counters vd_stats_total(const struct vd_client_stats *stats);

/* Bytes that clients may still take from the host. */
u64 vd_stats_host_room(void);

/*
 * Fills the memory, the load and the bandwidth of @usage, and the caller's process array if it has
 * one.
 */
int vd_stats_collect(struct vd_device *device, struct vdavinci_device_usage *usage);
int vd_device_usage(struct vd_client *client, struct vdavinci_device_usage *usage);

#endif
