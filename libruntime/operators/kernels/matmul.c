// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: matrix products. */
#include "matmul.h"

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
	const uint64_t first[] = { scaled->out.address, scaled->a.address, scaled->b.address,
				   scaled->scale.address };
	uint32_t shape[VDAVINCI_AXES] = { 1, scaled->m, scaled->n };

	VD_FOR_EACH_TILE(index, &args->tiling) {
		uint64_t address[] = { first[0], first[1], first[2], first[3] };

		vd_tiling_locate(&args->tiling, index, address, 4, shape);
		scaled->m = shape[VDAVINCI_ROW];
		scaled->n = shape[VDAVINCI_COLUMN];
		scaled->out.address = address[0];
		scaled->a.address = address[1];
		scaled->b.address = address[2];
		scaled->scale.address = address[3];
		vd_scaled_matvec(scaled);
	}
}
