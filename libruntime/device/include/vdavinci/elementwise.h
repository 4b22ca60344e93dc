/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Template: a chain of element-wise steps over tensors of any size, perhaps reducing each row. */
#ifndef VDAVINCI_ELEMENTWISE_H
#define VDAVINCI_ELEMENTWISE_H

#include "tiling.h"

#ifdef __riscv
/* @vector is the first tile's. Its operands go: dst or, with a reduction, reduced; src; the inputs.
 */
VD_TEMPLATE void vd_elementwise_run(struct vdavinci_vector *vector, const struct vd_tiling *tiling)
{
	struct vdavinci_operand *out = vector->reduction ? &vector->reduced : &vector->dst;
	struct vdavinci_operand *in = vector->chain.input;
	const uint64_t first[VD_OPERANDS] = { out->address,  vector->src.address, in[0].address,
					      in[1].address, in[2].address,	  in[3].address };

	VD_FOR_EACH_TILE(index, tiling) {
		uint64_t address[VD_OPERANDS] = { first[0], first[1], first[2],
						  first[3], first[4], first[5] };

		vd_tiling_locate(tiling, index, address, VD_OPERANDS, vector->shape);
		out->address = address[0];
		vector->src.address = address[1];
		for (int i = 0; i < VDAVINCI_MAX_INPUTS; i++)
			in[i].address = address[2 + i];
		vd_map(vector);
	}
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
