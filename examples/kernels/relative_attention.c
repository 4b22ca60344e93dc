// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The attention template, with a bias that depends on the distance between query and key. */
#include "relative_attention.h"

#include <math.h>
#include <vdavinci/attention.h>

#define TYPE VDAVINCI_TYPE_F32
#define TILE_QUERIES 252
#define TILE_KEYS 256

void relative_attention(const struct relative_attention_args *args)
{
	VD_ALIGNED float local[VD_ATTENTION_FLOATS(TILE_QUERIES, TILE_KEYS, DEPTH, DEPTH)];
	int64_t head = args->length * DEPTH;
	struct vd_attention attention = {
		.out = vd_strided(args->out, TYPE, head, DEPTH, 1),
		.q = vd_strided(args->q, TYPE, head, DEPTH, 1),
		.k = vd_strided(args->k, TYPE, head, DEPTH, 1),
		.v = vd_strided(args->v, TYPE, head, DEPTH, 1),
		/* Each row starts one element earlier, so the whole matrix is never made. */
		.bias = vd_strided(args->bias + args->length - 1, TYPE, 2 * args->length - 1, -1,
				   1),
		.keys = args->length,
		.scale = 1 / sqrtf(DEPTH),
		.depth = DEPTH,
		.value_depth = DEPTH,
		.tile_queries = TILE_QUERIES,
		.tile_keys = TILE_KEYS,
	};

	vd_attention(&attention, args->heads, args->length, local);
}
