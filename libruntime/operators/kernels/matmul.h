/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef KERNELS_MATMUL_H
#define KERNELS_MATMUL_H

#include <vdavinci/matmul.h>

/* What local memory holds of an output that is not of the sums' type, while k is still running. */
#define MATMUL_LOCAL_SUMS (208 * 1024)

struct matmul_args {
	/*
	 * If present: the share of the weights that shifts can stand for, and from which on they
	 * do.
	 */
	struct vdavinci_operand share;
	float threshold;
	struct vd_product product;
};

struct scaled_args {
	struct vdavinci_scaled scaled; /* the first tile's. Its operands go: out, a, b, scale. */
	struct vd_tiling tiling;
};

#endif
