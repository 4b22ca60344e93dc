// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of a client. */
#include "client.h"

#include "program.h"
#include "stream.h"

/* Asking the host costs more than a small allocation, so it is asked once in this many bytes. */
#define ADMISSION_SHIFT 22

void vd_client_init(struct vd_client *client, struct vd_device *device,
		    struct vd_client_stats *stats, struct vd_health *health)
{
	kref_init(&client->ref);
	client->device = device;
	client->stats = stats;
	client->health = health;
	spin_lock_init(&client->transfers_lock);
	WRITE_ONCE(stats->workers, clamp_t(u32, vd_host_cpu_count(), 1, VDAVINCI_MAX_WORKERS));
	atomic64_set(&client->admitted, 0);
	vd_space_init(&client->space);
	mutex_init(&client->lock);
	idr_init(&client->programs);
	idr_init(&client->streams);
	client->program_count = 0;
	vd_scheduler_init(&client->scheduler);
	vd_traces_init(client);
}

void vd_client_fini(struct vd_client *client)
{
	for (int id = 0; idr_get_next(&client->streams, &id); id++)
		vd_stream_destroy(client, &(struct vdavinci_release){ .id = id });
	vd_space_fini(&client->space);
	vd_workers_stop(client);
	vd_traces_fini(client);
	for (int id = 0; idr_get_next(&client->programs, &id); id++)
		vd_program_unload(client, &(struct vdavinci_release){ .id = id });

	idr_destroy(&client->streams);
	idr_destroy(&client->programs);
	mutex_destroy(&client->lock);
}

static void client_release(struct kref *ref)
{
	vd_host_client_free(container_of(ref, struct vd_client, ref));
}

void vd_client_put(struct vd_client *client)
{
	kref_put(&client->ref, client_release);
}

bool vd_client_admit(struct vd_client *client, u64 size, bool on_device)
{
	u64 total = atomic64_add_return(size, &client->admitted);
	struct vdavinci_device_usage usage = {};

	if (total >> ADMISSION_SHIFT == (total - size) >> ADMISSION_SHIFT)
		return true;

	if (on_device)
		vd_stats_collect(client->device, &usage);
	else
		usage.memory_free = vd_stats_host_room();
	if (size <= usage.memory_free)
		return true;
	atomic64_sub(size, &client->admitted);
	return false;
}
