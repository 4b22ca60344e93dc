// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The matmul template, with an epilogue of your own. Any number of blocks shares the tiles. */
#include "linear_gelu.h"

#include <vdavinci/matmul.h>

#define TYPE VDAVINCI_TYPE_F32
#define TILE_M 1056
#define TILE_N 256
#define TILE_K 384

void linear_gelu(const struct linear_gelu_args *args)
{
	struct vd_product product = { .cube = {
					      .out = vd_rows(args->y, TYPE, args->n),
					      .a = vd_rows(args->x, TYPE, args->k),
					      .b = vd_rows(args->weight, TYPE, args->n),
					      .epilogue.input = { vd_rows(args->bias, TYPE, 0) },
				      } };

	VD_APPEND(&product.cube.epilogue, VD_WITH(ADD, INPUT0));
	if (args->with_gelu)
		VD_APPEND(&product.cube.epilogue, VD_GELU_STEPS);
	/* An output of another type would need local memory for its sums. */
	vd_product(&product, args->m, args->n, args->k, TILE_M, TILE_N, TILE_K, NULL);
}
