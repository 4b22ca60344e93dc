/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef KERNELS_ELEMENTWISE_H
#define KERNELS_ELEMENTWISE_H

#include "tiling.h"

struct elementwise_args {
	struct vdavinci_vector vector; /* the instruction for the first tile */
	struct tiling tiling;
};

#endif
