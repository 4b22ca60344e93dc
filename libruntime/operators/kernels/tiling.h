/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A nest of loops over tiles. The host plans it, and each block walks its share. */
#ifndef KERNELS_TILING_H
#define KERNELS_TILING_H

#ifdef __riscv
#include <vdavinci/kernel.h>
#else
#include <stdint.h>

#include "uapi/vdavinci_isa.h"
#endif

#define MAX_RANK 8
/* The output, then the inputs. */
#define OPERANDS 3
/* The axis of a loop whose tiles are one element thick. */
#define NO_AXIS VDAVINCI_AXES

struct tile_loop {
	uint64_t count;
	int64_t advance[OPERANDS]; /* bytes from one tile to the next */
	uint32_t axis;
	uint32_t tile; /* elements */
	uint64_t size;
};

/* Axes that fit in one tile have no loop. Arguments end after the last loop that is used. */
struct tiling {
	uint64_t tiles;
	uint64_t tiles_per_block;
	uint64_t depth;
	struct tile_loop loop[MAX_RANK]; /* innermost first */
};

#ifdef __riscv
#define FOR_EACH_TILE(index, tiling)                                                              \
	for (uint64_t index = vd_block_index() * (tiling)->tiles_per_block,                       \
		      index##_end = vd_min((index) + (tiling)->tiles_per_block, (tiling)->tiles); \
	     (index) < index##_end; (index)++)

/* Moves @address from the first tile to tile @index, and sets the axes of @shape that have loops.
 */
VD_INTRINSIC void tiling_locate(const struct tiling *tiling, uint64_t index,
				uint64_t address[OPERANDS], uint32_t shape[VDAVINCI_AXES])
{
	for (uint64_t level = 0; level < tiling->depth; level++) {
		const struct tile_loop *loop = &tiling->loop[level];
		uint64_t step = index % loop->count;

		index /= loop->count;
		for (int i = 0; i < OPERANDS; i++)
			address[i] += step * loop->advance[i];
		if (loop->axis != NO_AXIS)
			shape[loop->axis] = vd_min(loop->tile, loop->size - step * loop->tile);
	}
}
#endif

#endif
