// SPDX-License-Identifier: GPL-2.0 OR MIT
/* One reading of a device, in DCMI's units. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"

#define VENDOR_ID 0x19e5
#define AICORE_MHZ 1800
#define MEMORY_MHZ 1600
#define CENTIVOLTS 85
#define MILLIWATTS_PER_UNIT 100
#define CHIP_TYPE "Ascend"
/* What counts as all of the bandwidth, for each worker. A host's true limit is not known here. */
#define FULL_BYTES_PER_SECOND 20'000'000'000ULL

static int by_pid(const void *left, const void *right)
{
	const struct vdavinci_process *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

/* A process may have opened the device more than once. */
static unsigned int merge_clients(struct vdavinci_process *clients, size_t client_count,
				  struct dcmi_ext_process *processes, unsigned int capacity)
{
	unsigned int count = 0;

	qsort(clients, client_count, sizeof(*clients), by_pid);
	for (size_t i = 0; i < client_count; i++) {
		if (!i || clients[i].pid != clients[i - 1].pid) {
			if (count == capacity)
				break;
			processes[count] = (struct dcmi_ext_process){ (int)clients[i].pid };
			memcpy(processes[count++].name, clients[i].name, sizeof(clients->name));
		}
		processes[count - 1].memory_bytes += clients[i].memory_used;
	}
	return count;
}

static void identify(struct dcmi_ext_reading *reading, const struct vdavinci_device_info *info)
{
	*reading = (struct dcmi_ext_reading){
		.chip = { CHIP_TYPE, "", "V1", info->cube_cores },
		.pcie = { VENDOR_ID, VENDOR_ID, .bdf_busid = info->index + 1 },
		.die = { { [DIE_ID_COUNT - 1] = info->index + 1 } },
		.phyid = info->index,
		.has_hbm = !!(info->flags & VDAVINCI_DEVICE_HBM),
		.memory_bytes = info->memory_size,
	};
	snprintf((char *)reading->chip.chip_name, MAX_CHIP_NAME_LEN, "%s",
		 info->soc + strlen(CHIP_TYPE));
}

static void diagnose(struct dcmi_ext_reading *reading, const struct vdavinci_device_usage *usage)
{
	reading->health = usage->health;
	reading->error_count = fault_codes(usage, reading->error_codes);
	reading->ecc = (struct dcmi_ecc_info){ true, usage->corrected.since_reset,
					       usage->uncorrected.since_reset,
					       usage->corrected.total, usage->uncorrected.total };
	reading->is_lost = (int)(usage->failing >> VDAVINCI_INJECT_LOSS & 1);
}

static void measure(struct dcmi_ext_reading *reading, const struct vdavinci_device_info *info,
		    const struct vdavinci_device_usage *usage)
{
	reading->used_bytes = min(usage->memory_used, info->memory_size);
	reading->bytes_per_second = usage->bytes_per_second;
	reading->aicore_rate = usage->load_percent;
	reading->memory_rate = reading->used_bytes * 100 / info->memory_size;
	reading->bandwidth_rate =
		min(usage->bytes_per_second / (FULL_BYTES_PER_SECOND / 100 * info->workers), 100);
	reading->max_frequency = AICORE_MHZ;
	reading->aicore_frequency = AICORE_MHZ >> (usage->failing >> VDAVINCI_INJECT_HEAT & 1);
	reading->memory_frequency = MEMORY_MHZ;
	reading->voltage = CENTIVOLTS;
	reading->power = (int)(usage->milliwatts / MILLIWATTS_PER_UNIT);
	reading->temperature = (int)usage->celsius;
}

int dcmi_ext_get_device_reading(int card_id, int device_id, struct dcmi_ext_reading *reading,
				struct dcmi_ext_process *processes, unsigned int capacity)
{
	struct vdavinci_device_usage usage = { .process_size = sizeof(struct vdavinci_process) };
	struct vdavinci_device_info info;
	struct vdavinci_process *clients = nullptr;
	int err;

	REQUIRE(reading);
	if (capacity)
		REQUIRE(processes);
	USE_CARD(card, card_id, device_id);
	TRY(card_result(card_id, REQUEST(card, DEVICE_INFO, &info)));

	if (capacity) {
		clients = calloc(DCMI_EXT_MAX_PROCESSES, sizeof(*clients));
		if (!clients)
			return card_result(card_id, -ENOMEM);
		usage.process_capacity = DCMI_EXT_MAX_PROCESSES;
		usage.processes = (uintptr_t)clients;
	}
	err = REQUEST(card, DEVICE_USAGE, &usage);
	identify(reading, &info);
	diagnose(reading, &usage);
	if (!reading->is_lost)
		measure(reading, &info, &usage);
	if (!reading->is_lost && clients)
		reading->process_count =
			merge_clients(clients, min(usage.process_count, usage.process_capacity),
				      processes, capacity);
	free(clients);
	return card_result(card_id, err);
}
