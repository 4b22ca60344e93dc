/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A device's health, which all embedded clients of one statistics folder map and write. */
#ifndef HEALTH_FILE_H
#define HEALTH_FILE_H

#include "device_model/health.h"

/* NULL without memory. If the folder is unusable, the result is private and @shared false. */
struct vd_health *health_file_map(u32 device, bool *shared);
void health_file_unmap(struct vd_health *health);

#endif
