/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Checks accesses: those that a device records while one task runs, and those of a blocking copy.
 */
#ifndef ACCESSES_H
#define ACCESSES_H

#include "finding.h"
#include "libruntime/aclrt/device.h"

/* The clock is the task's, and lasts until the end. */
void accesses_begin(struct device *device, struct actor actor, const struct clock *clock);
/* Reads the records so far. */
void accesses_collect(void);
void accesses_end(void);

#endif
