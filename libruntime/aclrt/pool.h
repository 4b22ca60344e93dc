/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Each device's pool of memory that is freed in stream order. */
#ifndef POOL_H
#define POOL_H

#include "device.h"

/* Gives free blocks back, after waiting for the work on one if need be. False if there are none. */
bool pool_make_room(struct device *device);
void pool_release(struct device *device);

#endif
