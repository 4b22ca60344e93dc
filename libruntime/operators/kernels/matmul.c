// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: matrix products. */
#include "matmul.h"

#include "stencil.h"

void aclnn_matmul(struct matmul_args *args)
{
	VD_ALIGNED float sums[MATMUL_LOCAL_SUMS];

	if (args->share.type && *(const float *)args->share.address >= args->threshold)
		args->product.cube.flags |= VDAVINCI_CUBE_SHIFTS;
	vd_product_run(&args->product, sums);
}

void aclnn_scaled_matvec(struct scaled_args *args)
{
	struct vdavinci_scaled *scaled = &args->scaled;
	uint64_t *const addresses[] = { &scaled->out.address, &scaled->a.address,
					&scaled->b.address, &scaled->scale.address };
	uint32_t shape[VDAVINCI_AXES] = { 1, scaled->m, scaled->n };

	VD_FOR_EACH_MOVED_TILE(&args->tiling, addresses, shape) {
		scaled->m = shape[VDAVINCI_ROW];
		scaled->n = shape[VDAVINCI_COLUMN];
		vd_scaled_matvec(scaled);
	}
}

void aclnn_convolve(struct stencil_args *args)
{
	run_windows(args, true);
}
