/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef CARD_H
#define CARD_H

#include "libruntime/backend/backend.h"

/* One reading of a device. */
struct card {
	struct vdavinci_device_info info;
	struct vdavinci_device_usage usage;
	struct vdavinci_process *processes; /* usage.process_count of them, one for each pid */
};

int card_read(const struct backend *backend, uint32_t device, struct card *card,
	      struct backend_problem *problem);
void card_fini(struct card *card);

/* Synthetic: they follow the load, and measure nothing. */
double card_power_watts(const struct card *card);
unsigned int card_temperature_celsius(const struct card *card);

void print_table(const struct card *cards, uint32_t count);

#endif
