// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Cuts a pool or a depthwise convolution into the vector unit's stencils. */
#include "elementwise.h"
#include "window.h"

enum { DST, SRC, WEIGHTS, INPUT };

/* What a tile stages should stay in L2, with its source and its results. */
#define TILE_FLOATS 16384
/* Beyond this, most of what is staged would be skipped. */
#define MAX_PHASES 64

static struct builtin kernel = { &elementwise_file, "aclnn_stencil" };

/* For all planes of one rectangle of the output. */
static void plan_patch(struct plan *plan, const struct view *const views[OPERANDS], struct stencil_args *args)
{
	struct vdavinci_stencil *stencil = &args->stencil;
	struct vdavinci_operand *const operands[] = { &stencil->dst, &stencil->src, &stencil->weights, stencil->epilogue.input };
	uint64_t floats = vdavinci_stencil_floats(stencil), elements = view_elements(views[DST]);
	size_t rows = views[DST]->rank - 2;
	struct dimension planes;
	struct nest nest;
	uint32_t blocks;

	nest_init(&nest, views, rows);
	planes = nest_take(&nest, 0);
	args->tiling.depth = 0;
	stencil->shape[VDAVINCI_PLANE] = tiling_add(&args->tiling, views, &planes, even_piece(planes.size, max(VDAVINCI_MAX_TILE_ELEMENTS / floats, 1), 1), VDAVINCI_PLANE);
	blocks = tiling_finish(&args->tiling, views, &nest, block_limit(plan, elements * 4));
	for (size_t i = 0; i < countof(operands); i++) {
		if (views[i])
			plan_operand(plan, operands[i], views[i], planes.stride[i], views[i]->axis[rows].stride, views[i]->axis[rows + 1].stride);
	}
	plan_launch(plan, &kernel, blocks, args, tiling_args_size(args, &args->tiling));
}

/* Narrows axis @i of @part to at most @count outputs from @first on. */
static void cut(struct view part[], struct vdavinci_stencil *stencil, const struct window *window, int i, int64_t first, int64_t count)
{
	size_t axis = part[DST].rank - 2 + i;
	int64_t origin = first * window->stride[i] - window->before[i], size = view_size(&part[SRC], axis);
	int64_t start = min(max(origin, 0), size), end;

	count = min(count, window->places[i] - first);
	end = max(min(origin + (count - 1) * window->stride[i] + window_reach(window, i), size), start);
	part[DST] = view_slice(&part[DST], axis, first, count, 1);
	part[SRC] = view_slice(&part[SRC], axis, start, end - start, 1);
	if (part[INPUT].type)
		part[INPUT] = view_slice(&part[INPUT], axis, first, count, 1);
	stencil->shape[VDAVINCI_ROW + i] = count;
	stencil->axis[i].source = end - start;
	stencil->axis[i].before = max(-origin, 0);
}

bool plan_stencil(struct plan *plan, const struct view *dst, const struct window *window, const struct stencil *work)
{
	struct stencil_args args = { .stencil.reduction = work->reduction };
	struct vdavinci_stencil *stencil = &args.stencil;
	uint32_t *patch = &stencil->shape[VDAVINCI_ROW];
	int64_t step[2];

	for (int i = 0; i < 2; i++) {
		stencil->axis[i] = (struct vdavinci_window){ 0, window->size[i], window->stride[i], window->dilation[i] };
		patch[i] = min(window->places[i], TILE_FLOATS);
	}
	while (vdavinci_stencil_floats(stencil) > TILE_FLOATS && max(patch[0], patch[1]) > 16)
		patch[patch[0] <= 16] = DIV_ROUND_UP(patch[patch[0] <= 16], 2);
	if (vdavinci_stencil_floats(stencil) > VDAVINCI_MAX_STENCIL_FLOATS || window->stride[0] * window->stride[1] > MAX_PHASES)
		return false;

	chain_set_steps(&stencil->epilogue, work->steps);
	step[0] = patch[0];
	step[1] = patch[1];
	for (int64_t row = 0; view_elements(dst) && row < window->places[0] && !plan->status; row += step[0]) {
		for (int64_t column = 0; column < window->places[1]; column += step[1]) {
			struct view part[] = { *dst, work->src, work->weights, work->input };
			const struct view *views[OPERANDS] = {};

			view_expand(&part[INPUT], dst);
			cut(part, stencil, window, 0, row, step[0]);
			cut(part, stencil, window, 1, column, step[1]);
			for (size_t i = 0; i < countof(part); i++)
				views[i] = part[i].type ? &part[i] : nullptr;
			plan_patch(plan, views, &args);
		}
	}
	return true;
}
