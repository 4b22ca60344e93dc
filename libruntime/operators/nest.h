/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The loops that visit several views of one shape, and how they are cut into tiles. */
#ifndef NEST_H
#define NEST_H

#include "view.h"

struct dimension {
	uint64_t size;
	int64_t stride[OPERANDS]; /* elements */
};

struct nest {
	size_t rank;
	struct dimension dimension[MAX_RANK]; /* innermost first */
};

/* Whether the two are one longer dimension, for every operand. */
bool dimension_continues(const struct dimension *inner, const struct dimension *outer);
/* Over the first @rank axes: as few dimensions as possible, in the order of the first view. */
void nest_init(struct nest *nest, const struct view *const views[OPERANDS], size_t rank);
/* Removes and returns a dimension. One that is not there has a single element. */
struct dimension nest_take(struct nest *nest, size_t index);

/* Adds the next loop outwards, unless one tile covers @dimension. Returns the first tile's size. */
uint32_t tiling_add(struct vd_tiling *tiling, const struct view *const views[OPERANDS],
		    const struct dimension *dimension, uint64_t tile, uint32_t axis);
/* Adds what is left of @nest, and deals the tiles to at most @max_blocks. Returns how many. */
uint32_t tiling_finish(struct vd_tiling *tiling, const struct view *const views[OPERANDS],
		       const struct nest *nest, uint64_t max_blocks);

/* Of arguments that end with @tiling. */
static inline size_t tiling_args_size(const void *args, const struct vd_tiling *tiling)
{
	return (const char *)&tiling->loop[tiling->depth] - (const char *)args;
}

/*
 * The size that cuts @size into equal pieces of at most @limit, in multiples of @multiple. The
 * number of pieces is a multiple of @ways, as far as the rounding allows.
 */
static inline uint64_t share_of(uint64_t size, uint64_t limit, uint64_t multiple, uint64_t ways)
{
	uint64_t largest = max(ALIGN_DOWN(limit, multiple), multiple);
	uint64_t pieces = max(ALIGN(DIV_ROUND_UP(size, largest), ways), ways);

	return max(ALIGN(DIV_ROUND_UP(size, pieces), multiple), multiple);
}

/* The same for one worker; a size that fits is not rounded. */
static inline uint64_t even_piece(uint64_t size, uint64_t limit, uint64_t multiple)
{
	if (size <= limit)
		return max(size, 1UL);
	return share_of(size, limit, limit < multiple ? 1 : multiple, 1);
}

#endif
