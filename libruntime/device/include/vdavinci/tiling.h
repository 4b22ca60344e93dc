/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A nest of loops over tiles, which the templates walk. The host or the kernel plans it, and each
 * block takes its share. The structs of the templates can be used on the host too.
 */
#ifndef VDAVINCI_TILING_H
#define VDAVINCI_TILING_H

#ifdef __riscv
#include <string.h>

#include "kernel.h"
#include "steps.h"

/* Inlined, so that what a kernel does not use costs it nothing. */
#define VD_TEMPLATE static inline __attribute__((always_inline))
#else
#include <stdint.h>

#include "vdavinci_isa.h"
#endif

#define VD_MAX_LOOPS 8
/* Each template says which is which. */
#define VD_OPERANDS (2 + VDAVINCI_MAX_INPUTS)
/* The axis of a loop whose tiles are one element thick. */
#define VD_NO_AXIS VDAVINCI_AXES

struct vd_loop {
	uint64_t count;
	int64_t advance[VD_OPERANDS]; /* bytes from one tile to the next */
	uint32_t axis;
	uint32_t tile; /* elements */
	uint64_t size;
};

/* Axes that fit in one tile need no loop. Arguments may end after the last loop that is used. */
struct vd_tiling {
	uint64_t tiles;
	uint64_t tiles_per_block;
	uint64_t depth;
	struct vd_loop loop[VD_MAX_LOOPS]; /* innermost first */
};

#ifdef __riscv
#define VD_FOR_EACH_TILE(index, tiling)                                                           \
	for (uint64_t index = vd_block_index() * (tiling)->tiles_per_block,                       \
		      index##_end = vd_min((index) + (tiling)->tiles_per_block, (tiling)->tiles); \
	     (index) < index##_end; (index)++)

/* Bytes from an operand's first element to element @index of an axis. */
VD_INTRINSIC int64_t vd_offset(const struct vdavinci_operand *operand, int axis, uint64_t index)
{
	return (int64_t)index * operand->stride[axis] * vdavinci_type_size(operand->type);
}

/*
 * Moves @address from the first tile to tile @index, and sets the axes of @shape that have loops.
 */
VD_INTRINSIC void vd_tiling_locate(const struct vd_tiling *tiling, uint64_t index,
				   uint64_t *address, int operands, uint32_t shape[VDAVINCI_AXES])
{
	for (uint64_t level = 0; level < tiling->depth; level++) {
		const struct vd_loop *loop = &tiling->loop[level];
		uint64_t step = index % loop->count;

		index /= loop->count;
		for (int i = 0; i < operands; i++)
			address[i] += step * loop->advance[i];
		if (loop->axis != VD_NO_AXIS)
			shape[loop->axis] = vd_min(loop->tile, loop->size - step * loop->tile);
	}
}

/* Moves addresses that are @moved from the first tile to tile @index, if that is not @end. */
VD_INTRINSIC int vd_tiling_move(const struct vd_tiling *tiling, uint64_t index, uint64_t end,
				uint64_t *const *addresses, int count, uint64_t *moved,
				uint32_t shape[VDAVINCI_AXES])
{
	uint64_t offset[VD_OPERANDS] = { 0 };

	if (index >= end)
		return 0;
	vd_tiling_locate(tiling, index, offset, count, shape);
	for (int i = 0; i < count; i++) {
		*addresses[i] += offset[i] - moved[i];
		moved[i] = offset[i];
	}
	return 1;
}

/* For one instruction on each of the block's tiles. @addresses is an array of pointers into it. */
#define VD_FOR_EACH_MOVED_TILE(tiling, addresses, shape)                                     \
	for (uint64_t vd_moved[VD_OPERANDS] = { 0 },                                         \
		      vd_tile = vd_block_index() * (tiling)->tiles_per_block,                \
		      vd_end = vd_min(vd_tile + (tiling)->tiles_per_block, (tiling)->tiles); \
	     vd_tiling_move(tiling, vd_tile, vd_end, addresses,                              \
			    sizeof(addresses) / sizeof(*(addresses)), vd_moved, shape);      \
	     vd_tile++)

/*
 * For a kernel that plans its own tiling, starting from a depth of 0: adds a loop outside the
 * others, and deals all tiles to the launch's blocks. Operands that are NULL do not move along it.
 */
VD_TEMPLATE struct vd_loop *vd_tiling_add(
	struct vd_tiling *tiling, const struct vdavinci_operand *const operands[VD_OPERANDS],
	int axis, uint64_t size, uint32_t tile)
{
	struct vd_loop *loop = &tiling->loop[tiling->depth];

	loop->count = (size + tile - 1) / tile;
	loop->axis = axis;
	loop->tile = tile;
	loop->size = size;
	for (int i = 0; i < VD_OPERANDS; i++)
		loop->advance[i] = operands[i] ? vd_offset(operands[i], axis, tile) : 0;
	tiling->tiles = (tiling->depth++ ? tiling->tiles : 1) * loop->count;
	tiling->tiles_per_block = (tiling->tiles + vd_block_count() - 1) / vd_block_count();
	return loop;
}

/* Field by field, because the copy of a whole struct is a call. */
VD_INTRINSIC void vd_set(struct vdavinci_operand *operand, const void *first, uint32_t type,
			 int64_t row_stride, int64_t column_stride)
{
	operand->address = (uintptr_t)first;
	operand->stride[VDAVINCI_ROW] = row_stride;
	operand->stride[VDAVINCI_COLUMN] = column_stride;
	operand->type = type;
}
#endif

#endif
