// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "scaled.h"

#include "elementwise.h"
#include "kernels/matmul.h"
#include "product.h"

/* Up to this many rows, reading the weights several times beats unpacking them once. */
#define MAX_STREAMED_ROWS 16

static struct builtin scaled_kernel = { &matmul_file, "aclnn_scaled_matvec" };

static void stream_weights(struct plan *plan, const struct view *y, const struct view *x,
			   const struct scaled_weights *weights)
{
	const struct view *scale = &weights->scale;
	const struct view *const views[OPERANDS] = { y, x, &weights->bytes, scale };
	struct dimension rows = { view_size(y, 0), { y->axis[0].stride, x->axis[0].stride } };
	struct dimension columns = { weights->n,
				     { y->axis[1].stride, 0, weights->bytes.axis[1].stride,
				       scale->axis[1].stride } };
	uint64_t ways = min(plan->workers, DIV_ROUND_UP(weights->n * weights->k * rows.size,
							4 * MIN_BLOCK_ELEMENTS));
	uint64_t tile = share_of(
		weights->n, min(VDAVINCI_MAX_CUBE_ELEMENTS / weights->k, VDAVINCI_MAX_MATVEC_N), 4,
		ways);
	struct scaled_args args = { .scaled.k = weights->k };
	struct vdavinci_scaled *scaled = &args.scaled;

	scaled->m = tiling_add(&args.tiling, views, &rows, VDAVINCI_MAX_MATVEC_M, VDAVINCI_ROW);
	scaled->n = tiling_add(&args.tiling, views, &columns, tile, VDAVINCI_COLUMN);
	plan_operand(plan, &scaled->out, y, 0, y->axis[0].stride, y->axis[1].stride);
	plan_operand(plan, &scaled->a, x, 0, x->axis[0].stride, x->axis[1].stride);
	plan_operand(plan, &scaled->b, &weights->bytes, 0, columns.stride[2], 1);
	plan_operand(plan, &scaled->scale, scale, 0, scale->axis[1].stride, scale->axis[0].stride);
	uint32_t blocks = tiling_finish(&args.tiling, views, &(struct nest){},
					ways > 1 ? VDAVINCI_MAX_BLOCKS : 1);

	plan_launch(plan, &scaled_kernel, blocks, &args, tiling_args_size(&args, &args.tiling));
}

/* Rows @first to @first + @groups * @size - 1 of a [k][n] view, as [groups][size][n]. */
static struct view grouped(const struct view *view, int64_t first, int64_t groups, int64_t size)
{
	struct view part = view_slice(view, 0, first, groups * size, 1);

	view_reshape(&part, SIZES(groups, size, view_size(view, 1)));
	return part;
}

/* As F32, laid out as the weights are. */
static struct view unpack(struct plan *plan, const struct scaled_weights *weights)
{
	const struct view *scale = &weights->scale, *offset = &weights->offset;
	const int64_t group = weights->group;
	bool by_columns = weights->bytes.axis[0].stride == 1;
	struct view full = view_shaped(
		SIZES(by_columns ? weights->n : weights->k, by_columns ? weights->k : weights->n));
	struct view integers = weights->bytes;
	int64_t whole = weights->k / group;

	full = plan_temporary(plan, &full, F32);
	if (by_columns)
		view_transpose(&full);
	if (weights->nibbles) {
		integers = plan_temporary(plan, &full, I8);
		integers.axis[0] = full.axis[0];
		integers.axis[1] = full.axis[1];
		plan_nibbles(plan, &integers, &weights->bytes, weights->packed_axis);
	}
	/* The last group may be short. */
	for (int ragged = 0; ragged < 2; ragged++) {
		int64_t first = ragged * whole,
			groups = ragged ? weights->k > whole * group : whole,
			size = ragged ? weights->k - whole * group : group;
		struct view dst = grouped(&full, first * group, groups, size),
			    src = grouped(&integers, first * group, groups, size);
		struct view factor = grouped(scale, first, groups, 1),
			    shift = offset->type ? grouped(offset, first, groups, 1) : *offset;

		if (offset->type)
			MAP(&dst, OF(&src, &factor, &shift), WITH(ADD, X2), WITH(MUL, X1));
		else
			MAP(&dst, OF(&src, &factor), WITH(MUL, X1));
	}
	return full;
}

static bool can_stream(const struct view *x, const struct scaled_weights *weights)
{
	return view_size(x, 0) <= MAX_STREAMED_ROWS && weights->k &&
	       weights->k % VDAVINCI_SCALE_GROUP == 0 && weights->k <= VDAVINCI_MAX_MATVEC_K &&
	       !weights->offset.type && weights->bytes.axis[0].stride == 1 &&
	       !(weights->nibbles && weights->packed_axis) &&
	       (weights->group >= weights->k || weights->group == VDAVINCI_SCALE_GROUP);
}

void plan_scaled_product(struct plan *plan, const struct view *y, const struct view *x,
			 const struct scaled_weights *weights, const struct vdavinci_step *steps,
			 const struct view *input)
{
	const uint64_t workspace = plan->workspace_size;
	struct view other;

	if (!can_stream(x, weights)) {
		other = unpack(plan, weights);
		plan_product(plan, y,
			     &(struct product){ x, &other, .steps = steps, .input = { input } });
	} else if (steps || view_may_overlap(y, x) || view_may_overlap(y, &weights->bytes) ||
		   view_may_overlap(y, &weights->scale)) {
		other = plan_temporary(plan, y, F32);
		stream_weights(plan, &other, x, weights);
		plan_map(plan, y, &(struct formula){ OF(&other, input), .steps = steps });
	} else {
		stream_weights(plan, y, x, weights);
	}
	plan_reuse_workspace(plan, workspace);
}
