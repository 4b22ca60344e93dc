/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Template: a chain of element-wise steps over tensors of any size, perhaps reducing each row. */
#ifndef VDAVINCI_ELEMENTWISE_H
#define VDAVINCI_ELEMENTWISE_H

#include "tiling.h"

#ifdef __riscv
/*
 * @vector is the first tile's. Its operands go: dst or, with a reduction, reduced; src; the inputs.
 */
VD_TEMPLATE void vd_elementwise_run(struct vdavinci_vector *vector, const struct vd_tiling *tiling)
{
	struct vdavinci_operand *in = vector->chain.input;
	uint64_t *const addresses[] = {
		&(vector->reduction ? &vector->reduced : &vector->dst)->address,
		&vector->src.address,
		&in[0].address,
		&in[1].address,
		&in[2].address,
		&in[3].address
	};

	VD_FOR_EACH_MOVED_TILE(tiling, addresses, vector->shape)
		vd_map(vector);
}

/*
 * Runs @vector over @rows by @columns, in tiles of @tile_rows by @tile_columns, which the launch's
 * blocks share. With a reduction there is no dst, and a tile takes whole rows.
 */
VD_TEMPLATE void vd_elementwise(struct vdavinci_vector *vector, uint64_t rows, uint64_t columns,
				uint32_t tile_rows, uint32_t tile_columns)
{
	const struct vdavinci_operand *in = vector->chain.input;
	const struct vdavinci_operand *const operands[] = {
		vector->reduction ? &vector->reduced : &vector->dst,
		&vector->src,
		in,
		in + 1,
		in + 2,
		in + 3
	};
	struct vd_tiling tiling;

	tiling.depth = 0;
	vector->shape[VDAVINCI_PLANE] = 1;
	vd_tiling_add(&tiling, operands, VDAVINCI_COLUMN, columns,
		      vector->reduction && columns ? (uint32_t)columns : tile_columns);
	vd_tiling_add(&tiling, operands, VDAVINCI_ROW, rows, tile_rows);
	vd_elementwise_run(vector, &tiling);
}
#endif

#endif
