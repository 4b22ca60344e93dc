/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What region.c and region_text.c share. */
#ifndef REGION_TABLE_H
#define REGION_TABLE_H

#include "region.h"

extern pthread_mutex_t regions_lock;
extern struct range_map regions;

/* Under the lock: keeps it for the message about a later use. */
void region_remember_free(const struct region *region, const void *caller);

#endif
