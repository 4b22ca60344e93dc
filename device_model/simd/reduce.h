/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Row reductions. */
#ifndef VD_REDUCE_H
#define VD_REDUCE_H

#include "functions.h"

#define PARTIALS (VD_REDUCTION_LANES / LANES)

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
		UNROLL
		for (u32 i = 0; i < 1U << round; i++)
			partial[i] = combine(partial[i], partial[i + (1U << round)], kind);
	}
	return partial[0];
}

/*
 * Goes on in halves within each of @count vectors, so that every level pairs the same elements.
 * The total of vector i ends in lane i * LANES / count.
 */
static __always_inline vfloat fold_lanes(vfloat *vectors, u32 count, u32 kind)
{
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

static __always_inline void reduce_rows(const struct vd_reduction *job, u32 kind, float neutral)
{
	for (u32 row = 0; row < job->rows; row++) {
		const float *from = (const float *)vd_view_at(job->src, 0, row, 0).base;
		float ragged[VD_REDUCTION_LANES];
		vfloat partial[PARTIALS];

		UNROLL
		for (size_t i = 0; i < PARTIALS; i++)
			partial[i] = job->resume ? load_floats(job->carry + i * LANES) :
						   splat(neutral);

		for (u32 column = 0; column < job->columns; column += VD_REDUCTION_LANES) {
			const float *piece = from + column;

			if (column + VD_REDUCTION_LANES > job->columns) {
				for (u32 i = 0; i < VD_REDUCTION_LANES; i++)
					ragged[i] = column + i < job->columns ? piece[i] : neutral;
				piece = ragged;
			}
			UNROLL
			for (size_t i = 0; i < PARTIALS; i++)
				partial[i] =
					combine(partial[i], load_floats(piece + i * LANES), kind);
		}

		UNROLL
		for (size_t i = 0; i < PARTIALS; i++)
			store_floats(job->carry + i * LANES, partial[i]);
		if (!job->totals)
			continue;
		fold_vectors(partial, PARTIALS, kind);
		job->totals[row] = canonical(fold_lanes(partial, 1, kind))[0];
	}
}

static void reduce(const struct vd_reduction *job)
{
	if (job->kind == VDAVINCI_REDUCE_SUM)
		reduce_rows(job, VDAVINCI_REDUCE_SUM, 0);
	else if (job->kind == VDAVINCI_REDUCE_MIN)
		reduce_rows(job, VDAVINCI_REDUCE_MIN, __builtin_inff());
	else
		reduce_rows(job, VDAVINCI_REDUCE_MAX, -__builtin_inff());
}

#endif
