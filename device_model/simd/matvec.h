/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A few rows of A against a B that is read once. Memory is the limit, so each has many streams. */
#ifndef VD_MATVEC_H
#define VD_MATVEC_H

#include "element.h"
#include "reduce.h"

#define STREAMS 8
/* The ISA fixes the number of a dot product's partial sums. */
#define DOT_LANES 16
#define DOT_VECTORS (DOT_LANES / LANES)
#define DOT_STREAMS (STREAMS / DOT_VECTORS)

static __always_inline float *float_row(const struct vd_view *view, u32 row)
{
	return (float *)(view->base + row * view->stride[VDAVINCI_ROW]);
}

static __always_inline void add_scaled_rows(const struct vd_matvec *job, u32 first, u32 count,
					    u32 row, u32 type)
{
	const u8 *b = vd_view_at(&job->b, 0, first, 0).base;
	s64 pitch = job->b.stride[VDAVINCI_ROW];
	float *sums = float_row(&job->sums, row);
	u32 n = job->n, column = 0;
	size_t size = job->b.size;
	vfloat scale[STREAMS];

	UNROLL
	for (u32 i = 0; i < count; i++)
		scale[i] = splat_from(float_row(&job->a, row) + first + i);

	for (; column + LANES <= n; column += LANES, b += LANES * size) {
		vfloat sum = load_floats(sums + column);

		UNROLL
		for (u32 i = 0; i < count; i++)
			sum = multiply_add(scale[i], read_vector(b + i * pitch, type, 0), sum);
		store_floats(sums + column, sum);
	}
	for (u32 i = 0; column < n && i < count; i++)
		store_floats(sums + column,
			     multiply_add(splat_from(float_row(&job->a, row) + first + i),
					  read_lanes(&job->b, b + i * pitch, (s64)size, n - column),
					  load_floats(sums + column)));
}

static __always_inline void add_rows_of(const struct vd_matvec *job, u32 type)
{
	u32 first = 0;

	for (; first + STREAMS <= job->k; first += STREAMS) {
		for (u32 row = 0; row < job->m; row++)
			add_scaled_rows(job, first, STREAMS, row, type);
	}
	for (; first < job->k; first++) {
		for (u32 row = 0; row < job->m; row++)
			add_scaled_rows(job, first, 1, row, type);
	}
}

static void make_canonical(const struct vd_matvec *job)
{
	for (u32 row = 0; row < job->m; row++) {
		float *sums = float_row(&job->sums, row);

		for (u32 column = 0; column < job->n; column += LANES)
			store_floats(sums + column, canonical(load_floats(sums + column)));
	}
}

static void add_rows(const struct vd_matvec *job)
{
	WITH_FLOAT_TYPE(job->b.type, add_rows_of, job);
	make_canonical(job);
}

/* The part of a dot product from @done on, which is less than DOT_LANES, and the total. */
static noinline float finish_dot(const struct vd_matvec *job, const float *a, const u8 *b, u32 done,
				 vfloat *partial)
{
	for (u32 i = 0; i < DOT_VECTORS; i++, done += LANES) {
		vfloat left = {}, right = {};

		/* Every level adds the same zeros, which can change the sign of a zero sum. */
		if (done < job->k) {
			left = load_floats(a + done);
			right = read_lanes(&job->b, b + (size_t)done * job->b.size, job->b.size,
					   min_t(u32, LANES, job->k - done));
		}
		partial[i] = multiply_add(left, right, partial[i]);
	}
	return combine_halves(partial, DOT_VECTORS, VDAVINCI_REDUCE_SUM);
}

static __always_inline void add_some_dots(const struct vd_matvec *job, u32 first, u32 count,
					  u32 row, u32 type)
{
	const u8 *b = vd_view_at(&job->b, 0, 0, first).base;
	s64 pitch = job->b.stride[VDAVINCI_COLUMN];
	const float *a = float_row(&job->a, row);
	vfloat partial[DOT_STREAMS][DOT_VECTORS] = {};
	u32 whole = job->k / DOT_LANES * DOT_LANES;
	size_t size = job->b.size;

	for (size_t done = 0; done < whole; done += DOT_LANES) {
		UNROLL
		for (size_t v = 0; v < DOT_VECTORS; v++) {
			size_t at = done + v * LANES;

			UNROLL
			for (u32 i = 0; i < count; i++)
				partial[i][v] = multiply_add(load_floats(a + at),
							     read_vector(b + i * pitch + at * size,
									 type, 0),
							     partial[i][v]);
		}
	}
	UNROLL
	for (u32 i = 0; i < count; i++) {
		vfloat spilled[DOT_VECTORS];

		UNROLL
		for (u32 v = 0; v < DOT_VECTORS; v++)
			spilled[v] = partial[i][v];
		float_row(&job->sums, row)[first + i] +=
			finish_dot(job, a, b + i * pitch, whole, spilled);
	}
}

static __always_inline void add_dots_of(const struct vd_matvec *job, u32 type)
{
	u32 first = 0;

	for (; first + DOT_STREAMS <= job->n; first += DOT_STREAMS) {
		for (u32 row = 0; row < job->m; row++)
			add_some_dots(job, first, DOT_STREAMS, row, type);
	}
	for (; first < job->n; first++) {
		for (u32 row = 0; row < job->m; row++)
			add_some_dots(job, first, 1, row, type);
	}
}

static void add_dots(const struct vd_matvec *job)
{
	WITH_FLOAT_TYPE(job->b.type, add_dots_of, job);
	make_canonical(job);
}

#endif
