/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef KERNELS_MATMUL_H
#define KERNELS_MATMUL_H

#include "tiling.h"

/* What local memory holds of an output that is not binary32, while k is still running. */
#define MATMUL_LOCAL_SUMS (208 * 1024)

/* A tile is a piece of the output: planes by m by n. It takes one instruction per step of k and m.
 */
struct matmul_args {
	struct vdavinci_cube cube; /* the operands and the shape of the first tile */
	uint64_t k;
	uint32_t k_step;
	uint32_t m_step;
	uint32_t matvec;
	uint32_t local_sums;
	struct tiling tiling;
};

#endif
