// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reads a device's live figures. */
#include "card.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libruntime/common/util.h"

#define MAX_PROCESSES 4096

static int by_pid(const void *left, const void *right)
{
	const struct vdavinci_process *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

/* A process may have opened the device more than once. */
static void merge_clients(struct card *card)
{
	uint32_t clients = min(card->usage.process_count, MAX_PROCESSES), count = 0;
	struct vdavinci_process *processes = card->processes;

	qsort(processes, clients, sizeof(*processes), by_pid);
	for (uint32_t i = 0; i < clients; i++) {
		make_printable(processes[i].name);
		if (count && processes[count - 1].pid == processes[i].pid)
			processes[count - 1].memory_used += processes[i].memory_used;
		else
			processes[count++] = processes[i];
	}
	card->usage.process_count = count;
}

int card_read(const struct backend *backend, uint32_t device, struct card *card,
	      struct backend_problem *problem)
{
	struct connection *connection;
	int err;

	TRY(backend->open(device, &connection, problem));
	card->processes = calloc(MAX_PROCESSES, sizeof(*card->processes));
	card->usage = (struct vdavinci_device_usage){
		.process_size = sizeof(*card->processes),
		.process_capacity = MAX_PROCESSES,
		.processes = (uintptr_t)card->processes,
	};
	err = card->processes ? REQUEST(connection, DEVICE_INFO, &card->info) : -ENOMEM;
	if (!err)
		err = REQUEST(connection, DEVICE_USAGE, &card->usage);
	backend->close(connection);

	if (err)
		return backend_complain(problem, err, "Try again.", "cannot read device %u: %s",
					device, strerror(-err));
	merge_clients(card);
	return 0;
}

void card_fini(struct card *card)
{
	free(card->processes);
}

double card_power_watts(const struct card *card)
{
	double idle = card->info.flags & VDAVINCI_DEVICE_HBM ? 90 : 8;

	return idle * (1 + card->usage.load_percent / 50.0);
}

unsigned int card_temperature_celsius(const struct card *card)
{
	return 40 + card->usage.load_percent * 3 / 10;
}
