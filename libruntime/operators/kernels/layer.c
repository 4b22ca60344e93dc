// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: layers whose channels come last. */
#include "layer.h"

void aclnn_dense(struct layer_args *args)
{
	run_layer(args, true);
}

void aclnn_depthwise(struct layer_args *args)
{
	run_layer(args, false);
}

/* One product for each point of the transform. */
VD_TEMPLATE void multiply_points(struct vdavinci_layer *product, const struct vdavinci_layer *in,
				 const struct vdavinci_layer *out, uint64_t weights, bool more)
{
	const uint64_t points = (uint64_t)in->axis[0].size * in->axis[0].size;
	const int64_t src_step = vd_offset(&in->dst, VDAVINCI_PLANE, 1),
		      dst_step = vd_offset(&out->src, VDAVINCI_PLANE, 1),
		      weights_step = vd_offset(&product->weights, VDAVINCI_ROW, product->channels);
	const int64_t following = vd_offset(&product->weights, VDAVINCI_PLANE,
					    out->shape[VDAVINCI_COLUMN] / VDAVINCI_PANEL);

	product->shape[VDAVINCI_ROW] = product->axis[1].source = in->shape[0] * in->shape[1];
	product->shape[VDAVINCI_COLUMN] = out->shape[VDAVINCI_COLUMN];
	product->src.address = in->dst.address;
	product->dst.address = out->src.address;
	product->next.address = weights;
	for (uint64_t left = points; left--;) {
		product->weights.address = product->next.address;
		product->next.address = left ? product->next.address + weights_step :
					       weights + (more ? following : 0);
		vd_dense(product);
		product->src.address += src_step;
		product->dst.address += dst_step;
	}
}

/* The tiles of a block are outputs of the same pixels, so one transform serves them all. */
void aclnn_winograd(struct winograd_args *args)
{
	VD_ALIGNED float local[WINOGRAD_LOCAL_FLOATS];
	struct vdavinci_layer *in = &args->in, *out = &args->out;
	uint64_t weights = args->product.weights.address, moved[VD_OPERANDS] = {};
	uint64_t *const addresses[] = { &out->dst.address,
					&in->src.address,
					&weights,
					&out->bias.address,
					(uint64_t *)&in->axis[0].origin,
					(uint64_t *)&in->axis[1].origin };
	bool transformed = false;

	in->dst.address += (uintptr_t)local;
	out->src.address += (uintptr_t)local;
	VD_FOR_EACH_MOVED_TILE(&args->tilings.main, addresses, out->shape) {
		move_extras(&args->tilings.extra, vd_tile, out, moved);
		for (int i = 0; i < 2; i++)
			in->shape[i] =
				(out->shape[i] + in->axis[i].stride - 1) / in->axis[i].stride;
		if (!transformed)
			vd_winograd_in(in);
		transformed = true;
		multiply_points(&args->product, in, out, weights, vd_tile + 1 < vd_end);
		vd_winograd_out(out);
	}
}
