/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What maps, reductions and indexed moves share. */
#ifndef ELEMENTWISE_H
#define ELEMENTWISE_H

#include "kernels/elementwise.h"
#include "nest.h"
#include "plan.h"
#include "uapi/vdavinci_ring.h"

/* Fewer elements than this are done sooner than a second worker can start. */
#define MIN_BLOCK_ELEMENTS 16384

extern struct builtin_file elementwise_file, matmul_file;

/* Where a block finds its arguments, if they have that size. */
static inline uint64_t args_address(size_t size)
{
	return VDAVINCI_STATIC_BASE - ALIGN(size, VDAVINCI_TASK_ALIGN);
}

/* The output and the sources of a formula, all of one shape. Absent ones are NULL in @views. */
struct map {
	struct view operands[OPERANDS];
	const struct view *views[OPERANDS];
	const struct vdavinci_step *steps;
};

struct view formula_shape(const struct formula *formula);
bool formula_has_floats(const struct formula *formula);
void map_init(struct map *map, const struct view *dst, const struct formula *formula,
	      const struct view *shape);
/*
 * For the workers to share @elements: how many one tile should have, and how many blocks there are.
 */
uint64_t tile_room(const struct plan *plan, uint64_t elements);
uint64_t block_limit(const struct plan *plan, uint64_t elements);
/* @args has the shape, the reduction and the tiling. @axes are the tile's dimensions. */
void map_launch(struct plan *plan, const struct map *map, struct elementwise_args *args,
		const struct dimension axes[VDAVINCI_AXES], uint32_t blocks);

#endif
