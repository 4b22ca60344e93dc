// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Cuts a pool or a convolution into the instructions that slide a window. */
#include "kernels/stencil.h"

#include "elementwise.h"
#include "window.h"

enum { DST, SRC, WEIGHTS, BIAS, ORIGINS };

/* A staged plane should stay in L1; and all channels in L2, beside the weights. */
#define PLANE_FLOATS 4096
#define CHANNELS_FLOATS (96 << 10)
/* Beyond this, most of what is staged would be skipped. */
#define MAX_PHASES 64
#define STRIP_ROWS 6
#define MIN_BLOCK_MACS (1 << 17)

static struct builtin stencil_kernel = { &elementwise_file, "aclnn_stencil" };
static struct builtin convolve_kernel = { &matmul_file, "aclnn_convolve" };

static bool fits(const struct vdavinci_stencil *stencil, uint64_t plane_floats, uint64_t all_floats)
{
	uint64_t floats = vdavinci_stencil_floats(stencil);

	if (!stencil->channels)
		return floats <= plane_floats;
	return floats <= VDAVINCI_MAX_STENCIL_FLOATS && floats * stencil->channels <= all_floats &&
	       stencil->shape[VDAVINCI_ROW] * vdavinci_window_extent(stencil, 1) <=
		       VDAVINCI_MAX_CONVOLVE_N;
}

/* Sets the rows and columns of a tile. Rows stay whole as long as they can. */
static bool choose_patch(struct vdavinci_stencil *stencil, const struct window *window)
{
	uint32_t *patch = &stencil->shape[VDAVINCI_ROW];
	int64_t pieces[2] = { 1, 1 };

	for (;;) {
		int cut;

		for (int i = 0; i < 2; i++)
			patch[i] = min(DIV_ROUND_UP(window->places[i], pieces[i]),
				       VDAVINCI_MAX_STENCIL_FLOATS);
		cut = patch[0] <= 4;
		if (fits(stencil, PLANE_FLOATS, CHANNELS_FLOATS) || (cut && patch[1] <= 16))
			return fits(stencil, VDAVINCI_MAX_STENCIL_FLOATS,
				    VDAVINCI_MAX_STAGED_FLOATS);
		pieces[cut] += 1 + pieces[cut] / 8;
	}
}

/* @others is how many tiles the other axes make, which @ways workers are to share evenly. */
static uint64_t choose_planes(const struct vdavinci_stencil *stencil, uint64_t planes,
			      uint64_t others, uint64_t ways)
{
	uint64_t n = stencil->shape[VDAVINCI_ROW] * vdavinci_window_extent(stencil, 1);
	uint64_t k = (uint64_t)stencil->channels * stencil->axis[0].size * stencil->axis[1].size,
		 limit;

	if (!k)
		limit = VDAVINCI_MAX_TILE_ELEMENTS / vdavinci_stencil_floats(stencil);
	else
		limit = min(VDAVINCI_MAX_TILE_ELEMENTS / n,
			    min(VDAVINCI_MAX_CUBE_MACS / n, VDAVINCI_MAX_CUBE_ELEMENTS) / k);
	ways = others % ways && others < 8 * ways ? ways : 1;
	if (planes <= limit && ways == 1)
		return planes;
	return share_of(planes, limit, k && limit >= STRIP_ROWS ? STRIP_ROWS : 1, ways);
}

bool plan_stencil(struct plan *plan, const struct view *dst, const struct window *window,
		  const struct stencil *work)
{
	const struct view origin = { .type = I8 };
	const struct view *views[OPERANDS] = { dst, &work->src,
					       work->weights.type ? &work->weights : nullptr,
					       work->bias.type ? &work->bias : nullptr };
	struct stencil_args args = {
		{ .reduction = work->reduction, .channels = work->channels, .flags = work->flags }
	};
	struct vdavinci_stencil *stencil = &args.stencil;
	struct vdavinci_operand *const operands[] = { &stencil->dst, &stencil->src,
						      &stencil->weights, &stencil->bias };
	size_t rows = dst->rank - 2;
	int64_t taps = window->size[0] * window->size[1], k = max(work->channels, 1) * taps;
	struct dimension planes = { view_size(dst, rows - 1) };
	uint64_t others = view_span(dst, 0, rows - 1), ways, blocks;
	struct nest nest;

	for (int i = 0; i < 2; i++)
		stencil->axis[i] = (struct vdavinci_window){ -window->before[i],
							     view_size(&work->src, rows + i),
							     window->size[i], window->stride[i],
							     window->dilation[i] };
	if (taps > VDAVINCI_MAX_STENCIL_TAPS || k > VDAVINCI_MAX_CONVOLVE_K ||
	    window->stride[0] * window->stride[1] > MAX_PHASES ||
	    max(view_size(&work->src, rows), view_size(&work->src, rows + 1)) > INT32_MAX ||
	    !choose_patch(stencil, window))
		return false;
	if (!view_elements(dst))
		return true;

	nest_init(&nest, views, rows - 1);
	for (size_t i = 0; i < countof(operands); i++) {
		if (!views[i])
			continue;
		plan_operand(plan, operands[i], views[i], views[i]->axis[rows - 1].stride,
			     views[i]->axis[rows].stride, views[i]->axis[rows + 1].stride);
		planes.stride[i] = i == SRC && work->channels ? 0 :
								operands[i]->stride[VDAVINCI_PLANE];
	}
	views[ORIGINS] = views[ORIGINS + 1] = &origin;
	for (int i = 1; i >= 0; i--) {
		struct dimension places = { window->places[i], { dst->axis[rows + i].stride } };

		places.stride[ORIGINS + i] = window->stride[i];
		others *= DIV_ROUND_UP(places.size, stencil->shape[VDAVINCI_ROW + i]);
		tiling_add(&args.tiling, views, &places, stencil->shape[VDAVINCI_ROW + i],
			   VDAVINCI_ROW + i);
	}
	ways = min(plan->workers,
		   DIV_ROUND_UP(view_elements(dst), max(MIN_BLOCK_MACS / (k + 16), 1)));
	stencil->shape[VDAVINCI_PLANE] =
		tiling_add(&args.tiling, views, &planes,
			   choose_planes(stencil, planes.size, others, ways), VDAVINCI_PLANE);
	blocks = tiling_finish(&args.tiling, views, &nest, ways > 1 ? VDAVINCI_MAX_BLOCKS : 1);
	chain_set_steps(&stencil->epilogue, work->steps);
	plan_launch(plan, work->channels ? &convolve_kernel : &stencil_kernel, blocks, &args,
		    tiling_args_size(&args, &args.tiling));
	return true;
}
