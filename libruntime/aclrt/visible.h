/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* ASCEND_RT_VISIBLE_DEVICES. */
#ifndef VISIBLE_H
#define VISIBLE_H

#include "error.h"
#include "uapi/vdavinci_accel.h"

struct visible {
	uint32_t count;
	uint32_t index[VDAVINCI_MAX_DEVICES]; /* the backend's number for each */
	char note[384]; /* for the end of a message: how the variable led to these */
};

/* Fails if none of the @present devices is visible. */
aclError visible_read(struct visible *visible, uint32_t present);

#endif
