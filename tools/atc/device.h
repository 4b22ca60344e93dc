/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The embedded device on which atc computes constants and times tilings. */
#ifndef ATC_DEVICE_H
#define ATC_DEVICE_H

#include "libruntime/operators/plan.h"

/* Returns the chip's own name. */
const char *device_open(const char *soc);
uint32_t device_workers(void);

/* Memory that the host and the device share, for as long as the program runs. */
void *device_memory(size_t size);
/* Runs a finished plan, and waits for it. False after a fault. */
bool device_run(const struct plan *plan);
/* The runtime's last message, without its tag and advice. */
const char *device_message(void);

#endif
