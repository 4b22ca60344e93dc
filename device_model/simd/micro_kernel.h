/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The micro-kernel: a tile of sums stays in registers while k runs. */
#ifndef VD_MICRO_KERNEL_H
#define VD_MICRO_KERNEL_H

#include "convert.h"
#include "functions.h"

/* Words of A between two rounds of prefetches: one cache line of each row. */
#define PREFETCH_DEPTH 16

enum products { FLOAT_PRODUCTS, WINDOW_PRODUCTS, PAIR_PRODUCTS, INTEGER_PRODUCTS };

typedef vfloat tile_t[VD_STRIP_ROWS][PANEL_VECTORS];

#ifdef __x86_64__
#define MXCSR_FLUSH 0x8040 /* denormal inputs and results are zero */

static __always_inline void set_flushing(bool flush)
{
	u32 control = __builtin_ia32_stmxcsr() & ~MXCSR_FLUSH;

	barrier();
	__builtin_ia32_ldmxcsr(flush ? control | MXCSR_FLUSH : control);
	barrier();
}

#define flushed(value) (value)
#else
#define set_flushing(flush) ((void)0)

static __always_inline vfloat flushed(vfloat value)
{
	return pick(absolute(value) < 0x1p-126F, (vfloat)((vint)value & ~MAGNITUDE), value);
}
#endif

#if !PACKED_PAIRS
/* Half of what a level with packed pairs does at once. */
#define add_pair_products(a, b, sum) flushed(multiply_add(flushed(a), flushed(b), flushed(sum)))
#endif

/* Integers travel in the same registers, as bits. */
static __always_inline vfloat add_products(vfloat a, vfloat b, vfloat sum, enum products products)
{
	if (products == INTEGER_PRODUCTS)
		return (vfloat)add_integer_products((vword)a, (vword)b, (vword)sum);
	return products == PAIR_PRODUCTS ? add_pair_products(a, b, sum) : multiply_add(a, b, sum);
}

static __always_inline void add_outer_product(tile_t sums, const u8 *a, s64 a_pitch, const float *b,
					      u32 rows, u32 vectors, enum products products)
{
	vfloat right[PANEL_VECTORS];

	UNROLL
	for (size_t v = 0; v < vectors; v++)
		right[v] = load_floats(b + v * LANES);
	UNROLL
	for (u32 r = 0; r < rows; r++) {
		vfloat left = splat_from(a + r * a_pitch);

		UNROLL
		for (u32 v = 0; v < vectors; v++)
			sums[r][v] = add_products(left, right[v], sums[r][v], products);
	}
}

static __always_inline void prefetch_rows(const u8 *first, s64 pitch)
{
	UNROLL
	for (u32 r = 0; r < VD_STRIP_ROWS; r++)
		__builtin_prefetch(first + r * pitch, 0, 2);
}

static __always_inline void store_tile(tile_t sums, u8 *out, s64 pitch, u32 rows, u32 vectors,
				       u32 type)
{
	UNROLL
	for (u32 r = 0; r < rows; r++, out += pitch) {
		UNROLL
		for (size_t v = 0; v < vectors; v++)
			write_vector(out + v * LANES * vdavinci_type_size(type),
				     type == VDAVINCI_TYPE_I32 ? sums[r][v] : canonical(sums[r][v]),
				     type == VDAVINCI_TYPE_I32 ? VDAVINCI_TYPE_F32 : type);
	}
}

static __always_inline void multiply_tile(const struct vd_strip *strip, u32 column, u32 rows,
					  u32 vectors, enum products products)
{
	const u32 group = products == PAIR_PRODUCTS && !PACKED_PAIRS ? 2 : 1;
	s64 a_pitch = strip->a.stride[VDAVINCI_ROW],
	    b_pitch = products == WINDOW_PRODUCTS ? 0 : strip->b.row_pitch;
	s64 out_pitch = strip->out.stride[VDAVINCI_ROW];
	const u8 *a = strip->a.base, *a_end = a + strip->depth * sizeof(float);
	const u8 *ahead = column ? NULL : strip->ahead.base;
	u8 *out = vd_view_at(&strip->out, 0, 0, column).base;
	const float *b = panel_column(&strip->b, column);
	const u32 *offset = strip->b_offsets;
	tile_t sums;

	UNROLL
	for (u32 r = 0; r < rows; r++) {
		const u8 *init = vd_view_at(&strip->init, 0, r, column).base;

		UNROLL
		for (size_t v = 0; v < vectors; v++)
			sums[r][v] = strip->init.base ? load_floats(init + v * sizeof(vfloat)) :
							(vfloat){};
	}
	for (u32 done = 0; strip->more_rows && done < vectors * LANES * strip->out.size;
	     done += VD_CACHE_LINE)
		prefetch_rows(out + VD_STRIP_ROWS * out_pitch + done, out_pitch);

	while (a < a_end) {
		const u8 *pause = a_end;

		if (ahead) {
			prefetch_rows(ahead, strip->ahead.stride[VDAVINCI_ROW]);
			ahead += PREFETCH_DEPTH * strip->ahead.stride[VDAVINCI_COLUMN];
			pause = a + min_t(size_t, PREFETCH_DEPTH * sizeof(float), a_end - a);
		}
		_Pragma("GCC unroll 2") for (; a < pause;
					     a += group * sizeof(float), b += group * b_pitch)
		{
			UNROLL
			for (u32 i = group; i--;)
				add_outer_product(sums, a + i * sizeof(float), a_pitch,
						  b + (products == WINDOW_PRODUCTS ? *offset++ :
										     i * b_pitch),
						  rows, vectors, products);
		}
	}

	if (products == INTEGER_PRODUCTS)
		store_tile(sums, out, out_pitch, rows, vectors, VDAVINCI_TYPE_I32);
	else if (strip->out.type == VDAVINCI_TYPE_F32)
		store_tile(sums, out, out_pitch, rows, vectors, VDAVINCI_TYPE_F32);
	else if (strip->out.type == VDAVINCI_TYPE_F16)
		store_tile(sums, out, out_pitch, rows, vectors, VDAVINCI_TYPE_F16);
	else
		store_tile(sums, out, out_pitch, rows, vectors, VDAVINCI_TYPE_BF16);
}

static __always_inline void multiply_rows(const struct vd_strip *strip, u32 rows,
					  enum products products)
{
	u32 column = 0, vectors = (strip->columns + LANES - 1) / LANES;

	for (; vectors >= PANEL_VECTORS; vectors -= PANEL_VECTORS, column += PANEL_WIDTH)
		multiply_tile(strip, column, rows, PANEL_VECTORS, products);
	UNROLL
	for (u32 narrow = 1; narrow < PANEL_VECTORS; narrow++) {
		if (vectors == narrow)
			multiply_tile(strip, column, rows, narrow, products);
	}
}

static __always_inline void multiply_strip(const struct vd_strip *strip, enum products products)
{
	/* clang-format off */
	switch (strip->rows) {
	case 1: multiply_rows(strip, 1, products); break;
	case 2: multiply_rows(strip, 2, products); break;
	case 3: multiply_rows(strip, 3, products); break;
	case 4: multiply_rows(strip, 4, products); break;
	case 5: multiply_rows(strip, 5, products); break;
	default: multiply_rows(strip, VD_STRIP_ROWS, products);
	}
	/* clang-format on */
}

static void multiply(const struct vd_strip *strip)
{
	multiply_strip(strip, FLOAT_PRODUCTS);
}

static void multiply_windows(const struct vd_strip *strip)
{
	multiply_strip(strip, WINDOW_PRODUCTS);
}

static void multiply_pairs(const struct vd_strip *strip)
{
	if (!PACKED_PAIRS)
		set_flushing(true);
	multiply_strip(strip, PAIR_PRODUCTS);
	if (!PACKED_PAIRS)
		set_flushing(false);
}

/* Groups of four take one side as unsigned, so B is stored as b + 128. */
static void finish_integers(float *b, u32 count)
{
	for (u32 i = 0; INTEGER_GROUP == 4 && i < count; i += LANES)
		WRITE_AS(vword, b + i, READ_AS(vword, b + i) ^ 0x80808080);
}

/* 128 times the sum of a row of A, which that offset has added to each of its results. */
static u32 offset_of_row(const struct vd_strip *strip, u32 row)
{
	const u8 *a = vd_view_at(&strip->a, 0, row, 0).base;
	vword sums = {};
	u32 total = 0;

	for (u32 done = 0; done < strip->depth; done += LANES)
		sums = add_integer_products(
			(vword)load_first(a + done * sizeof(u32),
					  min_t(u32, LANES, strip->depth - done)),
			(vword){} + 0x80808080, sums);
	for (u32 i = 0; i < LANES; i++)
		total += sums[i];
	return total;
}

static void multiply_integers(const struct vd_strip *strip)
{
	multiply_strip(strip, INTEGER_PRODUCTS);
	for (u32 row = 0; INTEGER_GROUP == 4 && row < strip->rows; row++) {
		u8 *out = vd_view_at(&strip->out, 0, row, 0).base;
		u32 offset = offset_of_row(strip, row);

		for (u32 column = 0; column < strip->columns; column += LANES, out += sizeof(vword))
			WRITE_AS(vword, out, READ_AS(vword, out) - offset);
	}
}

#endif
