// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: runs one chain over tensors of any rank. */
#include "elementwise.h"

void aclnn_elementwise_tile(const struct vdavinci_vector *vector)
{
	vd_map(vector);
}

void aclnn_elementwise(struct elementwise_args *args)
{
	struct vdavinci_vector *vector = &args->vector;
	uint64_t dst = vector->dst.address, src = vector->src.address;
	uint64_t input = vector->chain.input[0].address;

	FOR_EACH_TILE(index, &args->tiling) {
		uint64_t address[OPERANDS] = { dst, src, input };

		tiling_locate(&args->tiling, index, address, vector->shape);
		vector->dst.address = address[0];
		vector->src.address = address[1];
		vector->chain.input[0].address = address[2];
		vd_map(vector);
	}
}
