/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A few rows of A against a B that is read once. Memory is the limit, so each has many streams. */
#ifndef VD_MATVEC_H
#define VD_MATVEC_H

#include "element.h"
#include "reduce.h"

/* Rows of B that are read together, and the vectors that are taken from each at a time. */
#define STREAMS 8
#define BURST 4
/* The ISA fixes the number of a dot product's partial sums. */
#define DOT_LANES 16
#define DOT_VECTORS (DOT_LANES / LANES)
#define DOT_STREAMS 4

static __always_inline float *float_row(const struct vd_view *view, u32 row)
{
	return (float *)(view->base + row * view->stride[VDAVINCI_ROW]);
}

static __always_inline void add_scaled_vectors(float *sums, const vfloat *scale, const u8 *b,
					       const struct vd_view *view, u32 count, u32 vectors,
					       u32 type)
{
	s64 pitch = view->stride[VDAVINCI_ROW];
	size_t step = (size_t)LANES * view->size;
	vfloat sum[BURST];

	UNROLL
	for (size_t v = 0; v < vectors; v++)
		sum[v] = load_floats(sums + v * LANES);
	UNROLL
	for (u32 i = 0; i < count; i++, b += pitch) {
		UNROLL
		for (u32 v = 0; v < vectors; v++)
			sum[v] = multiply_add(scale[i], read_vector(b + v * step, type, 0), sum[v]);
	}
	UNROLL
	for (size_t v = 0; v < vectors; v++)
		store_floats(sums + v * LANES, sum[v]);
}

static __always_inline void add_scaled_rows(const struct vd_matvec *job, u32 first, u32 count,
					    u32 row, u32 type)
{
	const struct vd_view b = vd_view_at(&job->b, 0, first, 0);
	const float *a = float_row(&job->a, row) + first;
	float *sums = float_row(&job->sums, row);
	size_t n = job->n, column = 0;
	vfloat scale[STREAMS];

	UNROLL
	for (u32 i = 0; i < count; i++)
		scale[i] = splat_from(a + i);
	for (; column + BURST * LANES <= n; column += BURST * LANES)
		add_scaled_vectors(sums + column, scale, b.base + column * b.size, &b, count, BURST,
				   type);
	for (; column + LANES <= n; column += LANES)
		add_scaled_vectors(sums + column, scale, b.base + column * b.size, &b, count, 1,
				   type);

	for (u32 i = 0; column < n && i < count; i++) {
		vfloat end =
			read_lanes(&job->b, vd_view_at(&b, 0, i, column).base, b.size, n - column);

		store_floats(sums + column,
			     multiply_add(splat_from(a + i), end, load_floats(sums + column)));
	}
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

/* Up to DOT_LANES elements of a column of B, and zeros: each level then adds the same ones. */
static noinline void pad_end(vfloat end[DOT_VECTORS], const struct vd_view *view, const u8 *address,
			     u32 count)
{
	for (u32 v = 0, done = 0; v < DOT_VECTORS; v++, done += LANES)
		end[v] = done < count ? read_lanes(view, address + (size_t)done * view->size,
						   view->size, min_t(u32, LANES, count - done)) :
					(vfloat){};
}

/* For @count columns of B that are @apart from each other. */
static __always_inline void add_some_dots(const struct vd_matvec *job, u32 first, u32 apart,
					  u32 count, u32 row, u32 type)
{
	const u8 *b = vd_view_at(&job->b, 0, 0, first).base;
	s64 pitch = apart * job->b.stride[VDAVINCI_COLUMN];
	const float *a = float_row(&job->a, row);
	vfloat partial[DOT_STREAMS][DOT_VECTORS], dots[DOT_STREAMS], totals;
	vfloat a_end[DOT_VECTORS], b_end[DOT_STREAMS][DOT_VECTORS];
	u32 whole = job->k / DOT_LANES * DOT_LANES;
	size_t size = job->b.size;

	UNROLL
	for (u32 i = 0; i < count * DOT_VECTORS; i++)
		partial[i / DOT_VECTORS][i % DOT_VECTORS] = (vfloat){};
	for (size_t done = 0; done < whole; done += DOT_LANES) {
		UNROLL
		for (u32 i = 0; i < count; i++) {
			const u8 *address = b + i * pitch + done * size;

			UNROLL
			for (size_t v = 0; v < DOT_VECTORS; v++)
				partial[i][v] = multiply_add(load_floats(a + done + v * LANES),
							     read_vector(address + v * LANES * size,
									 type, 0),
							     partial[i][v]);
		}
	}

	if (whole < job->k) {
		pad_end(a_end, &job->a, (const u8 *)(a + whole), job->k - whole);
		for (u32 i = 0; i < count; i++)
			pad_end(b_end[i], &job->b, b + i * pitch + whole * size, job->k - whole);
		UNROLL
		for (u32 i = 0; i < count; i++) {
			UNROLL
			for (u32 v = 0; v < DOT_VECTORS; v++)
				partial[i][v] = multiply_add(a_end[v], b_end[i][v], partial[i][v]);
		}
	}

	UNROLL
	for (u32 i = 0; i < count; i++)
		dots[i] = fold_vectors(partial[i], DOT_VECTORS, VDAVINCI_REDUCE_SUM);
	totals = fold_lanes(dots, count, VDAVINCI_REDUCE_SUM);
	UNROLL
	for (u32 i = 0; i < count; i++)
		float_row(&job->sums, row)[first + i * apart] += totals[i * LANES / count];
}

static __always_inline void add_dots_of(const struct vd_matvec *job, u32 type)
{
	/*
	 * Each stream takes neighbouring columns in turn, so it runs on unbroken from one to the
	 * next.
	 */
	u32 share = job->n / DOT_STREAMS;

	for (u32 first = 0; first < share; first++) {
		for (u32 row = 0; row < job->m; row++)
			add_some_dots(job, first, share, DOT_STREAMS, row, type);
	}
	for (u32 first = share * DOT_STREAMS; first < job->n; first++) {
		for (u32 row = 0; row < job->m; row++)
			add_some_dots(job, first, 0, 1, row, type);
	}
}

static void add_dots(const struct vd_matvec *job)
{
	WITH_FLOAT_TYPE(job->b.type, add_dots_of, job);
	make_canonical(job);
}

#endif
