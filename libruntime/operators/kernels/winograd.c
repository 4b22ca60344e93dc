// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: a 3 by 3 convolution through Winograd's transform. */
#include "layer.h"

/* Within the cube's limits, for any number of channels. */
#define DIRECT_PIXELS 64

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

/* Each pixel has a share in one of the transform's four corners, so only those are looked at. */
VD_TEMPLATE bool is_finite(const struct vdavinci_layer *in)
{
	const int64_t side = in->axis[0].size, last = side - 1;
	struct vdavinci_vector sum;
	float total = 0, part = 0;

	memset(&sum, 0, sizeof(sum));
	sum.shape[VDAVINCI_PLANE] = sum.shape[VDAVINCI_ROW] = 1;
	sum.shape[VDAVINCI_COLUMN] = in->shape[0] * in->shape[1] * in->shape[2];
	sum.reduction = VDAVINCI_REDUCE_SUM;
	vd_set(&sum.reduced, &part, VDAVINCI_TYPE_F32, 0, 0);
	for (int corner = 0; corner < 4; corner++) {
		int64_t point = corner / 2 * last * side + corner % 2 * last;

		vd_set(&sum.src,
		       (void *)(in->dst.address + vd_offset(&in->dst, VDAVINCI_PLANE, point)),
		       VDAVINCI_TYPE_F32, 0, 1);
		vd_map(&sum);
		total += part;
	}
	return __builtin_isfinite(total);
}

/* Undoes the transform of one panel of weights. */
static void recover_taps(float *taps, const struct vdavinci_layer *product, uint64_t weights,
			 uint32_t side)
{
	static const float inverses[][3][6] = {
		{ { 1 }, { 0, 1, -1 }, { 0, 0, 0, 1 } },
		{ { 81 / 64.0F }, { 0, -81 / 64.0F, 81 / 64.0F }, { 0, 0, 0, 0, 0, 1 } },
	};
	const float (*inverse)[6] = inverses[side == 6];
	const uint32_t points = side * side, each = product->channels * VDAVINCI_PANEL;
	float square[WINOGRAD_TAPS][36];

	for (uint32_t tap = 0; tap < WINOGRAD_TAPS; tap++) {
		for (uint32_t point = 0; point < points; point++)
			square[tap][point] =
				inverse[tap / 3][point / side] * inverse[tap % 3][point % side];
	}
	vd_matmul(&(struct vdavinci_cube){
		1, WINOGRAD_TAPS, each, points, .out = vd_rows(taps, VDAVINCI_TYPE_F32, each),
		.a = vd_rows(square, VDAVINCI_TYPE_F32, 36),
		.b = vd_rows((void *)weights, product->weights.type, each) });
}

static void move_to(struct vdavinci_operand *part, const struct vdavinci_operand *whole,
		    const uint32_t at[VDAVINCI_AXES])
{
	part->address = whole->address;
	for (int axis = 0; axis < VDAVINCI_AXES; axis++)
		part->address += vd_offset(whole, axis, at[axis]);
}

/* The transform would spread a NaN or an infinity to outputs whose windows do not hold it. */
[[gnu::noinline]] static void convolve_directly(const struct winograd_args *args, uint64_t weights,
						float *taps)
{
	const struct vdavinci_layer *in = &args->in, *out = &args->out;
	struct vdavinci_layer part = *out;
	uint32_t at[VDAVINCI_AXES];

	part.channels = args->product.channels;
	part.src = in->src;
	part.weights = vd_strided(taps, VDAVINCI_TYPE_F32, 0, VDAVINCI_PANEL, 1);
	part.shape[0] = 1;
	part.shape[2] = VDAVINCI_PANEL;
	for (at[2] = 0; at[2] < out->shape[2]; at[2] += VDAVINCI_PANEL) {
		recover_taps(taps, &args->product,
			     weights + vd_offset(&args->product.weights, VDAVINCI_PLANE,
						 at[2] / VDAVINCI_PANEL),
			     in->axis[0].size);
		for (at[0] = 0; at[0] < out->shape[0]; at[0]++) {
			for (at[1] = 0; at[1] < out->shape[1]; at[1] += DIRECT_PIXELS) {
				part.shape[1] = vd_min(DIRECT_PIXELS, out->shape[1] - at[1]);
				for (int i = 0; i < 2; i++)
					part.axis[i] = (struct vdavinci_window){
						in->axis[i].origin + at[i], in->axis[i].source, 3,
						1, 1
					};
				move_to(&part.dst, &out->dst, at);
				move_to(&part.bias, &out->bias, at);
				for (int i = 0; i < VDAVINCI_MAX_INPUTS; i++)
					move_to(&part.epilogue.input[i], &out->epilogue.input[i],
						at);
				vd_dense(&part);
			}
		}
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
	bool transformed = false, finite = false;

	in->dst.address += (uintptr_t)local;
	out->src.address += (uintptr_t)local;
	VD_FOR_EACH_MOVED_TILE(&args->tilings.main, addresses, out->shape) {
		move_extras(&args->tilings.extra, vd_tile, out, moved);
		for (int i = 0; i < 2; i++)
			in->shape[i] =
				(out->shape[i] + in->axis[i].stride - 1) / in->axis[i].stride;
		if (!transformed) {
			vd_winograd_in(in);
			finite = is_finite(in);
		}
		transformed = true;
		if (!finite) {
			convolve_directly(args, weights, local);
			continue;
		}
		multiply_points(&args->product, in, out, weights, vd_tile + 1 < vd_end);
		vd_winograd_out(out);
	}
}
