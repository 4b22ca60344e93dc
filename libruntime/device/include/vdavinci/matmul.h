/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Template: out = epilogue(a * b), of any size. k is never split between blocks, so the bits do not
 * depend on the tiles.
 */
#ifndef VDAVINCI_MATMUL_H
#define VDAVINCI_MATMUL_H

#include "tiling.h"

#define VD_EPILOGUE_INPUTS 3

/* A tile is a piece of the output. It takes one instruction for each step of k and of m. */
struct vd_product {
	/* The first tile's. Its operands go: out, a, b, the epilogue's inputs. */
	struct vdavinci_cube cube;
	uint64_t k;
	uint32_t k_step;
	uint32_t m_step;
	uint32_t matvec; /* use that instruction */
	uint32_t reserved;
	struct vd_tiling tiling;
};

#ifdef __riscv
/* One step of k, down all rows of the tile. B is packed for the first instruction only. */
VD_TEMPLATE void vd_product_step(struct vd_product *product, uint32_t m, const uint64_t *inputs)
{
	struct vdavinci_cube *cube = &product->cube;

	cube->flags &= ~VDAVINCI_CUBE_SAME_B;
	for (int i = 0; cube->epilogue.length && i < VD_EPILOGUE_INPUTS; i++)
		cube->epilogue.input[i].address = inputs[i];
	for (;; m -= cube->m) {
		cube->m = vd_min(product->m_step, m);
		if (product->matvec)
			vd_matvec(cube);
		else
			vd_matmul(cube);
		if (m == cube->m)
			return;
		cube->flags |= VDAVINCI_CUBE_SAME_B;
		cube->a.address += vd_offset(&cube->a, VDAVINCI_ROW, cube->m);
		cube->init.address += vd_offset(&cube->init, VDAVINCI_ROW, cube->m);
		cube->out.address += vd_offset(&cube->out, VDAVINCI_ROW, cube->m);
		for (int i = 0; cube->epilogue.length && i < VD_EPILOGUE_INPUTS; i++)
			cube->epilogue.input[i].address +=
				vd_offset(&cube->epilogue.input[i], VDAVINCI_ROW, cube->m);
	}
}

/* Sums between two steps of k are of this type. */
VD_INTRINSIC uint32_t vd_sum_type(const struct vdavinci_cube *cube)
{
	return cube->a.type == VDAVINCI_TYPE_I8 ? VDAVINCI_TYPE_I32 : VDAVINCI_TYPE_F32;
}

/*
 * @sums has room for a tile, with rows rounded up to 16; it is used unless out has the sums' type.
 */
VD_TEMPLATE void vd_product_run(struct vd_product *product, void *sums)
{
	struct vdavinci_cube *cube = &product->cube;
	const struct vdavinci_operand *in = cube->epilogue.input;
	const uint64_t first[VD_OPERANDS] = { cube->out.address, cube->a.address, cube->b.address,
					      in[0].address,	 in[1].address,	  in[2].address };
	const int64_t out_row = cube->out.stride[VDAVINCI_ROW],
		      out_column = cube->out.stride[VDAVINCI_COLUMN];
	const uint32_t out_type = cube->out.type, sum_type = vd_sum_type(cube),
		       steps = cube->epilogue.length;
	uint32_t shape[VDAVINCI_AXES] = { cube->planes, cube->m, cube->n };

	VD_FOR_EACH_TILE(index, &product->tiling) {
		uint64_t address[VD_OPERANDS] = { first[0], first[1], first[2],
						  first[3], first[4], first[5] };
		uint64_t done = 0;

		vd_tiling_locate(&product->tiling, index, address, VD_OPERANDS, shape);
		cube->planes = shape[VDAVINCI_PLANE];
		cube->n = shape[VDAVINCI_COLUMN];
		vd_set(&cube->init, 0, VDAVINCI_TYPE_NONE, 0, 0);
		for (int i = 0; steps && i < VD_EPILOGUE_INPUTS; i++)
			cube->epilogue.input[i].address = address[3 + i];
		do {
			int last = product->k - done <= product->k_step;
			int64_t pitch = (cube->n + 15) & ~15U;

			if (last || out_type == sum_type)
				vd_set(&cube->out, (void *)address[0], out_type, out_row,
				       out_column);
			else
				vd_set(&cube->out, sums, sum_type, pitch, 1);
			if (done && out_type == sum_type)
				vd_set(&cube->init, (void *)address[0], out_type, out_row,
				       out_column);
			else if (done)
				vd_set(&cube->init, sums, sum_type, pitch, 1);
			cube->epilogue.length = last ? steps : 0;
			cube->k = vd_min(product->k_step, product->k - done);
			cube->a.address = address[1] +
					  (done ? vd_offset(&cube->a, VDAVINCI_COLUMN, done) : 0);
			cube->b.address =
				address[2] + (done ? vd_offset(&cube->b, VDAVINCI_ROW, done) : 0);
			done += cube->k;
			vd_product_step(product, shape[VDAVINCI_ROW], address + 3);
		} while (done < product->k);
	}
}

/*
 * For a zeroed @product whose cube has out, a, b and the epilogue, for whole matrices. The launch's
 * blocks share the tiles. @tile_k is at most VDAVINCI_MAX_MATMUL_K, and even.
 */
VD_TEMPLATE void vd_product(struct vd_product *product, uint64_t m, uint64_t n, uint64_t k,
			    uint32_t tile_m, uint32_t tile_n, uint32_t tile_k, void *sums)
{
	struct vdavinci_cube *cube = &product->cube;
	const struct vdavinci_operand *in = cube->epilogue.input;
	const struct vdavinci_operand *const across[] = { &cube->out, 0,      &cube->b,
							  in,	      in + 1, in + 2 };
	const struct vdavinci_operand *const down[] = {
		&cube->out, &cube->a, 0, in, in + 1, in + 2
	};
	uint64_t rows = vd_min(VDAVINCI_MAX_CUBE_MACS / tile_n / tile_k,
			       VDAVINCI_MAX_CUBE_ELEMENTS / (tile_n > tile_k ? tile_n : tile_k));

	cube->planes = 1;
	product->k = k;
	product->k_step = tile_k;
	/* Whole strips of the micro-kernel. */
	product->m_step = rows > 48 ? rows / 48 * 48 : rows;
	vd_tiling_add(&product->tiling, across, VDAVINCI_COLUMN, n, tile_n);
	vd_tiling_add(&product->tiling, down, VDAVINCI_ROW, m, tile_m);
	vd_product_run(product, sums);
}
#endif

#endif
