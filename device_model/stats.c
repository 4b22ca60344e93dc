// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Keeps the workers' counters, and sums them over a device. */
#include "stats.h"

#include "client.h"

#define PERIOD_SHIFT 28
#define PERIOD_NS (1ULL << PERIOD_SHIFT)
#define SHARE_BITS 16
/* Left to the host, so that a client that takes all that is free does not bring it down. */
#define HOST_RESERVE ((u64)SZ_64M)
#define MAX_PROCESSES 4096

struct survey {
	u64 now;
	u64 memory_used;
	u64 busy_ns; /* in the last period, as a mean over each client's workers */
	u64 bytes; /* in the last period */
	u32 count;
	u32 capacity;
	struct vdavinci_process *processes;
};

void vd_counters_add(struct vdavinci_counters *sum, const struct vdavinci_counters *part)
{
	WRITE_ONCE(sum->busy_ns, sum->busy_ns + READ_ONCE(part->busy_ns));
	WRITE_ONCE(sum->instructions, sum->instructions + READ_ONCE(part->instructions));
	WRITE_ONCE(sum->macs, sum->macs + READ_ONCE(part->macs));
	WRITE_ONCE(sum->bytes_read, sum->bytes_read + READ_ONCE(part->bytes_read));
	WRITE_ONCE(sum->bytes_written, sum->bytes_written + READ_ONCE(part->bytes_written));
}

static void add_to_rate(struct vd_rate *rate, u64 amount, u64 now)
{
	u64 period = now >> PERIOD_SHIFT;

	if (period != rate->period) {
		WRITE_ONCE(rate->previous, period == rate->period + 1 ? rate->latest : 0);
		WRITE_ONCE(rate->latest, 0);
		WRITE_ONCE(rate->period, period);
	}
	WRITE_ONCE(rate->latest, rate->latest + amount);
}

/* This period's amount, and a share of the previous one's that makes up a whole period. */
static u64 recent(const struct vd_rate *rate, u64 now)
{
	u64 age = (now >> PERIOD_SHIFT) - READ_ONCE(rate->period);
	u64 share = (PERIOD_NS - (now & (PERIOD_NS - 1))) >> (PERIOD_SHIFT - SHARE_BITS);
	u64 latest = READ_ONCE(rate->latest);

	if (age == 0)
		return latest + (READ_ONCE(rate->previous) * share >> SHARE_BITS);
	return age == 1 ? latest * share >> SHARE_BITS : 0;
}

void vd_stats_add(struct vd_worker_stats *stats, const struct vdavinci_counters *work, u64 now)
{
	vd_counters_add(&stats->total, work);
	add_to_rate(&stats->busy_ns, work->busy_ns, now);
	add_to_rate(&stats->bytes, work->bytes_read + work->bytes_written, now);
}

void vd_stats_add_transfer(struct vd_client *client, u64 bytes)
{
	spin_lock(&client->transfers_lock);
	add_to_rate(&client->stats->transferred, bytes, ktime_get_ns());
	spin_unlock(&client->transfers_lock);
}

static u32 workers_of(const struct vd_client_stats *stats)
{
	return clamp_t(u32, READ_ONCE(stats->workers), 1, VDAVINCI_MAX_WORKERS);
}

struct vdavinci_counters vd_stats_total(const struct vd_client_stats *stats)
{
	struct vdavinci_counters total = {};

	for (u32 i = workers_of(stats); i--;)
		vd_counters_add(&total, &stats->worker[i].total);
	return total;
}

static void survey_client(void *context, u32 pid, const char *name,
			  const struct vd_client_stats *stats)
{
	u32 workers = workers_of(stats);
	struct survey *survey = context;
	struct vdavinci_process process = {
		.pid = pid,
		.streams = READ_ONCE(stats->streams),
		.memory_used = atomic64_read(&stats->memory_used),
		.counters = vd_stats_total(stats),
	};

	for (u32 i = 0; i < workers; i++) {
		survey->busy_ns += recent(&stats->worker[i].busy_ns, survey->now) / workers;
		survey->bytes += recent(&stats->worker[i].bytes, survey->now);
	}
	survey->bytes += recent(&stats->transferred, survey->now);
	survey->memory_used += process.memory_used;

	if (!pid || (!process.streams && !process.memory_used))
		return;
	if (survey->count < survey->capacity) {
		strscpy(process.name, name, sizeof(process.name));
		survey->processes[survey->count] = process;
	}
	survey->count++;
}

static int copy_processes(const struct vdavinci_device_usage *usage, const struct survey *survey)
{
	size_t known = sizeof(*survey->processes);
	u8 __user *entry = u64_to_user_ptr(usage->processes);

	for (u32 i = 0; i < min(survey->count, survey->capacity); i++) {
		if (copy_to_user(entry, &survey->processes[i], known) ||
		    clear_user(entry + known, usage->process_size - known))
			return -EFAULT;
		entry += usage->process_size;
	}
	return 0;
}

static u64 remainder_of(u64 whole, u64 part)
{
	return whole - min(whole, part);
}

u64 vd_stats_host_room(void)
{
	return remainder_of(vd_host_memory_available(), HOST_RESERVE);
}

int vd_stats_collect(struct vd_device *device, struct vdavinci_device_usage *usage)
{
	struct survey survey = {
		.now = ktime_get_ns(),
		.capacity = min_t(u32, usage->process_capacity, MAX_PROCESSES),
	};
	int err;

	if (survey.capacity) {
		if (usage->process_size < sizeof(*survey.processes) || usage->process_size > SZ_4K)
			return -EINVAL;
		survey.processes = kvcalloc(survey.capacity, sizeof(*survey.processes), VD_GFP);
		if (!survey.processes)
			return -ENOMEM;
	}

	vd_host_for_each_client(device, survey_client, &survey);
	err = copy_processes(usage, &survey);
	kvfree(survey.processes);

	usage->memory_used = survey.memory_used;
	usage->memory_free = min(remainder_of(device->config->memory_size, survey.memory_used),
				 vd_stats_host_room());
	usage->load_percent =
		min_t(u64, (survey.busy_ns * 100 + PERIOD_NS / 2) >> PERIOD_SHIFT, 100);
	usage->bytes_per_second = survey.bytes * MSEC_PER_SEC / (PERIOD_NS / NSEC_PER_MSEC);
	usage->process_count = survey.count;
	return err;
}

int vd_device_usage(struct vd_client *client, struct vdavinci_device_usage *usage)
{
	int err;

	usage->own = vd_stats_total(client->stats);
	usage->pad = 0;
	vd_workers_drain(client);
	err = vd_stats_collect(client->device, usage);
	vd_health_read(client->device, client->health, usage);
	return err;
}
