/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The order in which reductions combine their terms. */
#ifndef VD_REDUCE_H
#define VD_REDUCE_H

#include "functions.h"

#define PARTIALS (VD_REDUCTION_LANES / LANES)

static __always_inline vfloat neutral(u32 kind)
{
	if (kind == VDAVINCI_REDUCE_SUM)
		return (vfloat){};
	return splat(kind == VDAVINCI_REDUCE_MIN ? __builtin_inff() : -__builtin_inff());
}

static __always_inline vfloat combine(vfloat a, vfloat b, u32 kind)
{
	if (kind == VDAVINCI_REDUCE_SUM)
		return a + b;
	return kind == VDAVINCI_REDUCE_MIN ? minimum(a, b) : maximum(a, b);
}

/* Combines @count vectors in halves, into the first. */
static __always_inline vfloat fold_vectors(vfloat *partial, u32 count, u32 kind)
{
	UNROLL
	for (int round = __builtin_ctz(count) - 1; round >= 0; round--) {
		u32 half = 1U << round;

		UNROLL
		for (u32 i = 0; i < half; i++)
			partial[i] = combine(partial[i], partial[i + half], kind);
	}
	return partial[0];
}

/*
 * Goes on in halves within each of @count vectors, so that every level pairs the same elements.
 * The total of vector i ends in lane i * LANES / count.
 */
static __always_inline vfloat fold_lanes(vfloat *vectors, u32 count, u32 kind)
{
#define FOLD(v, distance)                                                                        \
	((distance) < LANES ?                                                                    \
		 combine(v, __builtin_shufflevector(v, v, EACH_LANE(SWAPPED, distance)), kind) : \
		 (v))
	/* The same pairs, with cheaper shuffles. */
	if (count == 1) {
		vectors[0] = FOLD(vectors[0], 8);
		vectors[0] = FOLD(vectors[0], 4);
		vectors[0] = FOLD(vectors[0], 2);
		return FOLD(vectors[0], 1);
	}
	UNROLL
	for (int round = 1; round <= __builtin_ctz(LANES); round++) {
		u32 half = count >> round, pairs = half ?: 1;

		UNROLL
		for (u32 i = 0; i < pairs; i++) {
			vfloat first = vectors[i], second = vectors[i + half];

			vectors[i] = combine(__builtin_shufflevector(first, second, ZIP_LOW),
					     __builtin_shufflevector(first, second, ZIP_HIGH),
					     kind);
		}
	}
	return vectors[0];
}

#endif
