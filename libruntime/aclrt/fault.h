/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef FAULT_H
#define FAULT_H

#include "failure.h"

/* Fills in a zeroed @failure with the card's code for the fault, and words for it. */
void fault_explain(const struct device *device, const struct vdavinci_stream_fault *taken,
		   struct failure *failure);

#endif
