// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "nest.h"

#include <stdlib.h>
#include <string.h>

bool dimension_continues(const struct dimension *inner, const struct dimension *outer)
{
	for (size_t i = 0; i < OPERANDS; i++) {
		if (outer->stride[i] != inner->stride[i] * (int64_t)inner->size)
			return false;
	}
	return true;
}

void nest_init(struct nest *nest, const struct view *const views[OPERANDS], size_t rank)
{
	struct dimension *sorted = nest->dimension;
	size_t count = 0;

	for (size_t axis = rank; axis--;) {
		struct dimension next = { views[0]->axis[axis].size };
		size_t slot = count;

		if (next.size == 1)
			continue;
		for (size_t i = 0; i < OPERANDS; i++)
			next.stride[i] = views[i] ? views[i]->axis[axis].stride : 0;
		for (; slot && labs(sorted[slot - 1].stride[0]) > labs(next.stride[0]); slot--)
			sorted[slot] = sorted[slot - 1];
		sorted[slot] = next;
		count++;
	}

	nest->rank = 0;
	for (size_t i = 0; i < count; i++) {
		if (nest->rank && dimension_continues(&sorted[nest->rank - 1], &sorted[i]))
			sorted[nest->rank - 1].size *= sorted[i].size;
		else
			sorted[nest->rank++] = sorted[i];
	}
}

struct dimension nest_take(struct nest *nest, size_t index)
{
	struct dimension taken = { 1 };

	if (index < nest->rank) {
		taken = nest->dimension[index];
		memmove(&nest->dimension[index], &nest->dimension[index + 1],
			(--nest->rank - index) * sizeof(taken));
	}
	return taken;
}

uint32_t tiling_add(struct vd_tiling *tiling, const struct view *const views[OPERANDS],
		    const struct dimension *dimension, uint64_t tile, uint32_t axis)
{
	struct vd_loop *loop = &tiling->loop[tiling->depth];

	if (dimension->size <= tile)
		return dimension->size;

	*loop = (struct vd_loop){
		.count = DIV_ROUND_UP(dimension->size, tile),
		.axis = axis,
		.tile = tile,
		.size = dimension->size,
	};
	for (size_t i = 0; i < OPERANDS; i++) {
		if (views[i])
			loop->advance[i] = dimension->stride[i] * (int64_t)tile *
					   vdavinci_type_size(views[i]->type);
	}
	tiling->depth++;
	return tile;
}

uint32_t tiling_finish(struct vd_tiling *tiling, const struct view *const views[OPERANDS],
		       const struct nest *nest, uint64_t max_blocks)
{
	for (size_t i = 0; i < nest->rank; i++)
		tiling_add(tiling, views, &nest->dimension[i], 1, VD_NO_AXIS);

	tiling->tiles = 1;
	for (size_t i = 0; i < tiling->depth; i++)
		tiling->tiles *= tiling->loop[i].count;
	tiling->tiles_per_block = DIV_ROUND_UP(tiling->tiles, max_blocks);
	return DIV_ROUND_UP(tiling->tiles, tiling->tiles_per_block);
}
