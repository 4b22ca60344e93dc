/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The micro-kernel: a tile of sums stays in registers while k runs. */
#ifndef VD_MICRO_KERNEL_H
#define VD_MICRO_KERNEL_H

#include "convert.h"
#include "functions.h"

/* Words of A between two rounds of prefetches: one cache line of each row. */
#define PREFETCH_DEPTH 16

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

static __always_inline void add_outer_product(tile_t sums, const u8 *a, s64 a_pitch, const float *b,
					      u32 rows, u32 vectors, bool pairs)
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
			sums[r][v] = pairs ? add_pair_products(left, right[v], sums[r][v]) :
					     multiply_add(left, right[v], sums[r][v]);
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
				     canonical(sums[r][v]), type);
	}
}

static __always_inline void multiply_tile(const struct vd_strip *strip, u32 column, u32 rows,
					  u32 vectors, bool pairs)
{
	const u32 group = pairs && !PACKED_PAIRS ? 2 : 1;
	s64 a_pitch = strip->a.stride[VDAVINCI_ROW], b_pitch = strip->b.row_pitch;
	s64 out_pitch = strip->out.stride[VDAVINCI_ROW];
	const u8 *a = strip->a.base, *a_end = a + strip->depth * sizeof(float);
	const u8 *ahead = column ? NULL : strip->ahead.base;
	u8 *out = vd_view_at(&strip->out, 0, 0, column).base;
	const float *b = panel_column(&strip->b, column);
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
		for (; a < pause; a += group * sizeof(float), b += group * b_pitch) {
			UNROLL
			for (u32 i = group; i--;)
				add_outer_product(sums, a + i * sizeof(float), a_pitch,
						  b + i * b_pitch, rows, vectors, pairs);
		}
	}

	if (strip->out.type == VDAVINCI_TYPE_F32)
		store_tile(sums, out, out_pitch, rows, vectors, VDAVINCI_TYPE_F32);
	else if (strip->out.type == VDAVINCI_TYPE_F16)
		store_tile(sums, out, out_pitch, rows, vectors, VDAVINCI_TYPE_F16);
	else
		store_tile(sums, out, out_pitch, rows, vectors, VDAVINCI_TYPE_BF16);
}

static __always_inline void multiply_rows(const struct vd_strip *strip, u32 rows, bool pairs)
{
	u32 column = 0, vectors = (strip->columns + LANES - 1) / LANES;

	for (; vectors >= PANEL_VECTORS; vectors -= PANEL_VECTORS, column += PANEL_WIDTH)
		multiply_tile(strip, column, rows, PANEL_VECTORS, pairs);
	UNROLL
	for (u32 narrow = 1; narrow < PANEL_VECTORS; narrow++) {
		if (vectors == narrow)
			multiply_tile(strip, column, rows, narrow, pairs);
	}
}

static __always_inline void multiply_strip(const struct vd_strip *strip, bool pairs)
{
	/* clang-format off */
	switch (strip->rows) {
	case 1: multiply_rows(strip, 1, pairs); break;
	case 2: multiply_rows(strip, 2, pairs); break;
	case 3: multiply_rows(strip, 3, pairs); break;
	case 4: multiply_rows(strip, 4, pairs); break;
	case 5: multiply_rows(strip, 5, pairs); break;
	default: multiply_rows(strip, VD_STRIP_ROWS, pairs);
	}
	/* clang-format on */
}

static void multiply(const struct vd_strip *strip)
{
	multiply_strip(strip, false);
}

static void multiply_pairs(const struct vd_strip *strip)
{
	if (!PACKED_PAIRS)
		set_flushing(true);
	multiply_strip(strip, true);
	if (!PACKED_PAIRS)
		set_flushing(false);
}

static void add_integers(const struct vd_view *sums, const struct vd_view *init, u32 rows,
			 u32 columns)
{
	struct vd_view bits = *init;

	bits.type = VDAVINCI_TYPE_F32;
	for (u32 row = 0; row < rows; row++) {
		for (u32 column = 0; column < columns; column += LANES) {
			u8 *address = vd_view_at(sums, 0, row, column).base;
			vword sum = (vword) __builtin_convertvector(load_floats(address), vint);

			if (init->type)
				sum += (vword)read_lanes(&bits,
							 vd_view_at(init, 0, row, column).base,
							 init->stride[VDAVINCI_COLUMN],
							 min_t(u32, LANES, columns - column));
			WRITE_AS(vword, address, sum);
		}
	}
}

#endif
