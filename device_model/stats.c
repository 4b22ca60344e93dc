// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Keeps the workers' counters, and sums them over a device. */
#include "stats.h"

#include "client.h"

#define PERIOD_SHIFT 28
#define PERIOD_NS (1ULL << PERIOD_SHIFT)
/* Left to the host, so that a client that takes all that is free does not bring it down. */
#define HOST_RESERVE ((u64)SZ_64M)
#define MAX_PROCESSES 4096

struct survey {
	u64 now;
	u64 memory_used;
	u64 busy_ns; /* in the last period, as a mean over each client's workers */
	u32 count;
	u32 capacity;
	struct vdavinci_process *processes;
};

static void add_counters(struct vdavinci_counters *sum, const struct vdavinci_counters *part)
{
	WRITE_ONCE(sum->busy_ns, sum->busy_ns + READ_ONCE(part->busy_ns));
	WRITE_ONCE(sum->instructions, sum->instructions + READ_ONCE(part->instructions));
	WRITE_ONCE(sum->macs, sum->macs + READ_ONCE(part->macs));
	WRITE_ONCE(sum->bytes_read, sum->bytes_read + READ_ONCE(part->bytes_read));
	WRITE_ONCE(sum->bytes_written, sum->bytes_written + READ_ONCE(part->bytes_written));
}

void vd_stats_add(struct vd_worker_stats *stats, const struct vdavinci_counters *work, u64 now)
{
	u64 period = now >> PERIOD_SHIFT;

	add_counters(&stats->total, work);
	if (period != stats->period) {
		WRITE_ONCE(stats->previous_busy_ns,
			   period == stats->period + 1 ? stats->busy_ns : 0);
		WRITE_ONCE(stats->busy_ns, 0);
		WRITE_ONCE(stats->period, period);
	}
	WRITE_ONCE(stats->busy_ns, stats->busy_ns + work->busy_ns);
}

/* This period's run time, and a share of the previous one's that makes up a whole period. */
static u64 recent_busy_ns(const struct vd_worker_stats *stats, u64 now)
{
	u64 age = (now >> PERIOD_SHIFT) - READ_ONCE(stats->period);
	u64 share = PERIOD_NS - (now & (PERIOD_NS - 1));
	u64 latest = READ_ONCE(stats->busy_ns);

	if (age == 0)
		return latest + (READ_ONCE(stats->previous_busy_ns) * share >> PERIOD_SHIFT);
	return age == 1 ? latest * share >> PERIOD_SHIFT : 0;
}

static void survey_client(void *context, u32 pid, const char *name,
			  const struct vd_client_stats *stats)
{
	u32 workers = clamp_t(u32, READ_ONCE(stats->workers), 1, VDAVINCI_MAX_WORKERS);
	struct survey *survey = context;
	struct vdavinci_process process = {
		.pid = pid,
		.streams = READ_ONCE(stats->streams),
		.memory_used = atomic64_read(&stats->memory_used),
	};

	for (u32 i = 0; i < workers; i++) {
		add_counters(&process.counters, &stats->worker[i].total);
		survey->busy_ns += recent_busy_ns(&stats->worker[i], survey->now) / workers;
	}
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
	usage->process_count = survey.count;
	return err;
}

int vd_device_usage(struct vd_client *client, struct vdavinci_device_usage *usage)
{
	usage->own = (struct vdavinci_counters){};
	for (u32 i = 0; i < client->stats->workers; i++)
		add_counters(&usage->own, &client->stats->worker[i].total);
	vd_workers_drain(client);
	return vd_stats_collect(client->device, usage);
}
