/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A few rows of A against quantised weights, which are read once and never unpacked to memory. */
#ifndef VD_SCALED_H
#define VD_SCALED_H

#include "convert.h"
#include "matvec.h"

/* For @count neighbouring rows of B, whose scales are staged. */
static __always_inline void scaled_streams(const struct vd_matvec *job,
					   const struct vd_view *scales, u32 first, u32 count,
					   u32 row, bool nibbles)
{
	const u8 *b = vd_view_at(&job->b, 0, first, 0).base;
	const float *a = float_row(&job->a, row);
	s64 pitch = job->b.stride[VDAVINCI_ROW];
	vfloat partial[VD_SCALED_STREAMS][DOT_VECTORS], dots[VD_SCALED_STREAMS], totals;

	UNROLL
	for (u32 i = 0; i < count * DOT_VECTORS; i++)
		partial[i / DOT_VECTORS][i % DOT_VECTORS] = (vfloat){};
	for (u32 group = 0; group < job->k / VDAVINCI_SCALE_GROUP; group++) {
		UNROLL
		for (u32 i = 0; i < count; i++) {
			vfloat scale = splat_from(float_row(scales, i) + group);

			__builtin_prefetch(b + (i + 2 * count) * pitch, 0, 2);
			UNROLL
			for (size_t v = 0; v < DOT_VECTORS; v++) {
				const u8 *bytes = b + i * pitch + v * LANES;
				vint low = read_bytes(bytes),
				     high = nibbles ? low >> 4 : read_bytes(bytes + DOT_LANES);
				vfloat sum = load_floats(a + v * LANES) *
					     __builtin_convertvector(
						     nibbles ? low_nibbles(low) : low, vfloat);

				sum = multiply_add(load_floats(a + DOT_LANES + v * LANES),
						   __builtin_convertvector(high, vfloat), sum);
				partial[i][v] = multiply_add(sum, scale, partial[i][v]);
			}
		}
		a += VDAVINCI_SCALE_GROUP;
		b += VDAVINCI_SCALE_GROUP >> nibbles;
	}

	UNROLL
	for (u32 i = 0; i < count; i++)
		dots[i] = fold_vectors(partial[i], DOT_VECTORS, VDAVINCI_REDUCE_SUM);
	totals = canonical(fold_lanes(dots, count, VDAVINCI_REDUCE_SUM));
	UNROLL
	for (u32 i = 0; i < count; i++)
		float_row(&job->sums, row)[first + i] = totals[i * LANES / count];
}

static noinline void scaled_rows(const struct vd_matvec *job, const struct vd_view *scales,
				 u32 first, u32 count)
{
	bool nibbles = job->b.type != VDAVINCI_TYPE_I8;

	for (u32 row = 0; row < job->m; row++) {
		if (count == 1)
			scaled_streams(job, scales, first, 1, row, nibbles);
		else if (nibbles)
			scaled_streams(job, scales, first, VD_SCALED_STREAMS, row, true);
		else
			scaled_streams(job, scales, first, VD_SCALED_STREAMS, row, false);
	}
}

static void scaled_dots(const struct vd_matvec *job, const struct vd_view *scale, float *scratch)
{
	u32 groups = job->k / VDAVINCI_SCALE_GROUP, count;
	/* Scales that follow each other are staged as one row, which has one ragged end. */
	bool adjacent = scale->stride[VDAVINCI_ROW] == groups * scale->stride[VDAVINCI_COLUMN];
	u32 pitch = adjacent ? groups : ALIGN(groups, VD_MAX_LANES);
	u32 batch = ALIGN_DOWN(VD_SCALE_FLOATS / max(pitch, 1U), VD_SCALED_STREAMS);

	for (u32 first = 0; first < job->n; first += count) {
		struct vd_view staged =
			vd_float_view(scratch + (size_t)(first % batch) * pitch, pitch);

		if (first % batch == 0) {
			struct vd_view part = vd_view_at(scale, 0, first, 0);
			u32 rows = min(batch, job->n - first);

			load(&(struct vd_panels){ scratch, pitch, PANEL_WIDTH }, &part,
			     adjacent ? 1 : rows, adjacent ? rows * groups : groups);
		}
		count = job->n - first < VD_SCALED_STREAMS ? 1 : VD_SCALED_STREAMS;
		scaled_rows(job, &staged, first, count);
	}
}

#endif
