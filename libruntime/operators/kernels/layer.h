/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef KERNELS_LAYER_H
#define KERNELS_LAYER_H

#include <vdavinci/tiling.h>

#define WINOGRAD_TAPS (3 * 3)
/* What local memory holds of transformed tiles and of their products. */
#define WINOGRAD_LOCAL_FLOATS (224 * 1024)

/*
 * A layer has more operands than a tiling moves, so there are two with the same loops. The first
 * is for dst, src, weights, bias and the two origins; the second for scale and the epilogue's
 * inputs.
 */
struct layer_tilings {
	struct vd_tiling main, extra;
};

struct layer_args {
	struct vdavinci_layer layer; /* the first tile's */
	struct layer_tilings tilings;
};

/* The addresses of what is in local memory are offsets there. */
struct winograd_args {
	struct vdavinci_layer in, product, out;
	struct layer_tilings tilings;
};

#ifdef __riscv
VD_TEMPLATE void move_extras(const struct vd_tiling *tiling, uint64_t tile,
			     struct vdavinci_layer *layer, uint64_t *moved)
{
	struct vdavinci_operand *in = layer->epilogue.input;
	uint64_t *const addresses[] = { &layer->scale.address, &in[0].address, &in[1].address,
					&in[2].address, &in[3].address };

	if (tiling->depth)
		vd_tiling_move(tiling, tile, tile + 1, addresses, 1 + VDAVINCI_MAX_INPUTS, moved,
			       layer->shape);
}

VD_TEMPLATE void run_layer(struct layer_args *args, bool dense)
{
	struct vdavinci_layer *layer = &args->layer;
	uint64_t *const addresses[] = { &layer->dst.address,
					&layer->src.address,
					&layer->weights.address,
					&layer->bias.address,
					(uint64_t *)&layer->axis[0].origin,
					(uint64_t *)&layer->axis[1].origin };
	uint64_t moved[VD_OPERANDS] = {};

	VD_FOR_EACH_MOVED_TILE(&args->tilings.main, addresses, layer->shape) {
		move_extras(&args->tilings.extra, vd_tile, layer, moved);
		if (dense)
			vd_dense(layer);
		else
			vd_depthwise(layer);
	}
}
#endif

#endif
