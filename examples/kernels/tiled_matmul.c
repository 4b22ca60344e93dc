// SPDX-License-Identifier: GPL-2.0 OR MIT
/* c = a * b. Each block makes one tile of c. Build it with: npu-cc tiled_matmul.c -o FILE.elf */
#include "tiled_matmul.h"

#include <stdio.h>
#include <vdavinci/kernel.h>

void tiled_matmul(const struct tiled_matmul_args *args)
{
	uint64_t tiles_across = (args->n + TILE_N - 1) / TILE_N;
	uint64_t row = vd_block_index() / tiles_across * TILE_M;
	uint64_t column = vd_block_index() % tiles_across * TILE_N;
	struct vdavinci_cube cube = {
		.planes = 1,
		.m = vd_min(TILE_M, args->m - row),
		.n = vd_min(TILE_N, args->n - column),
		.out = vd_rows(args->c + row * args->n + column, VDAVINCI_TYPE_F32, args->n),
	};

	if (vd_block_index() == 0)
		printf("kernel: %lu blocks, the first of %u by %u\n", vd_block_count(), cube.m,
		       cube.n);

	for (int64_t k = 0; k < args->k; k += TILE_K) {
		cube.k = vd_min(TILE_K, args->k - k);
		cube.a = vd_rows(args->a + row * args->k + k, VDAVINCI_TYPE_F32, args->k);
		cube.b = vd_rows(args->b + k * args->n + column, VDAVINCI_TYPE_F32, args->n);
		vd_matmul(&cube);
		/* The first step started from zero. The others add to what is there. */
		cube.init = cube.out;
	}
}
