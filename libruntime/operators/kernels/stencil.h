/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* For two kernels, because a file with a cube instruction faults with the cube's code. */
#ifndef KERNELS_STENCIL_H
#define KERNELS_STENCIL_H

#include <vdavinci/tiling.h>

struct stencil_args {
	/* The first tile's. Its operands go: dst, src, weights, bias, and the two origins. */
	struct vdavinci_stencil stencil;
	struct vd_tiling tiling;
};

#ifdef __riscv
VD_TEMPLATE void run_windows(struct stencil_args *args, bool convolves)
{
	struct vdavinci_stencil *stencil = &args->stencil;
	uint64_t *const addresses[] = { &stencil->dst.address,
					&stencil->src.address,
					&stencil->weights.address,
					&stencil->bias.address,
					(uint64_t *)&stencil->axis[0].origin,
					(uint64_t *)&stencil->axis[1].origin };

	VD_FOR_EACH_MOVED_TILE(&args->tiling, addresses, stencil->shape) {
		if (convolves)
			vd_convolve(stencil);
		else
			vd_stencil(stencil);
	}
}
#endif

#endif
