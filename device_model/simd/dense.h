/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The micro-kernel for packed weights, and the gathering of its other side. */
#ifndef VD_SIMD_DENSE_H
#define VD_SIMD_DENSE_H

#include "micro_kernel.h"
#include "tail.h"

/* Bytes of one output's weights, for one word of depth. */
#define WEIGHT_SIZE(type) ((type) == VDAVINCI_TYPE_F16 ? sizeof(u16) : sizeof(u32))

static __always_inline s64 weight_offset(size_t column, s64 panel_pitch, u32 type)
{
	return (s64)(column / VDAVINCI_PANEL) * panel_pitch +
	       (s64)(column % VDAVINCI_PANEL * WEIGHT_SIZE(type));
}

static __always_inline void add_dense_products(tile_t sums, const u8 *const *a, size_t word,
					       const u8 *b, s64 panel_pitch, u32 rows, u32 vectors,
					       u32 type)
{
	vfloat weights[PANEL_VECTORS];

	UNROLL
	for (size_t v = 0; v < vectors; v++)
		weights[v] = read_vector(b + weight_offset(v * LANES, panel_pitch, type),
					 type == VDAVINCI_TYPE_F16 ? type : VDAVINCI_TYPE_F32, 0);
	UNROLL
	for (u32 r = 0; r < rows; r++) {
		vfloat term = splat_from(a[r] + word * sizeof(u32));

		UNROLL
		for (u32 v = 0; v < vectors; v++)
			sums[r][v] = add_products(weights[v], term, sums[r][v],
						  type == VDAVINCI_TYPE_I8 ? INTEGER_PRODUCTS :
									     FLOAT_PRODUCTS);
	}
}

static __always_inline void finish_tile(const struct vd_dense *strip, tile_t sums, size_t column,
					u32 rows, u32 vectors, u32 type)
{
	const struct vd_tail tail = strip->tail;

	UNROLL
	for (u32 r = 0; r < rows; r++) {
		UNROLL
		for (size_t v = 0; v < vectors; v++)
			finish_at(&tail, sums[r][v], 0, r, (s64)(column + v * LANES), type);
	}
}

static __always_inline void scale_tile(const u8 *scale, tile_t sums, u32 rows, u32 vectors)
{
	UNROLL
	for (u32 r = 0; r < rows; r++) {
		UNROLL
		for (size_t v = 0; v < vectors; v++)
			sums[r][v] = __builtin_convertvector((vint)sums[r][v], vfloat) *
				     load_floats(scale + v * sizeof(vfloat));
	}
}

/* These arrive while the tile is being summed. */
static __always_inline void prefetch_tile(const struct vd_view *view, size_t column, u32 rows,
					  u32 vectors)
{
	const u8 *first = vd_view_at(view, 0, 0, column).base;

	UNROLL
	for (u32 r = 0; r < rows; r++) {
		UNROLL
		for (size_t done = 0; done < vectors * sizeof(vfloat); done += VD_CACHE_LINE)
			__builtin_prefetch(first + r * view->stride[VDAVINCI_ROW] + done);
	}
}

static __always_inline void dense_tile(const struct vd_dense *strip, size_t column, u32 rows,
				       u32 vectors, u32 type)
{
	const size_t b_pitch = VDAVINCI_PANEL * WEIGHT_SIZE(type), depth = strip->depth,
		     next_step = strip->next_step;
	const s64 panel_pitch = strip->panel_pitch, next_pitch = strip->next_panel_pitch;
	const u8 *b = strip->b + weight_offset(column, panel_pitch, type), *a[VD_STRIP_ROWS];
	const u8 *next = strip->next_b + (s64)(column / VDAVINCI_PANEL) * next_pitch;
	size_t word = 0;
	tile_t sums;

	UNROLL
	for (u32 r = 0; r < rows; r++) {
		a[r] = strip->a[r];
		UNROLL
		for (size_t v = 0; v < vectors; v++)
			sums[r][v] = strip->init ? load_floats(strip->init + r * strip->init_pitch +
							       (column + v * LANES) * sizeof(float)) :
						   (vfloat){};
	}
	prefetch_tile(&strip->tail.out, column, rows, vectors);
	if (strip->tail.residual.base)
		prefetch_tile(&strip->tail.residual, column, rows, vectors);

	for (; word + 2 <= depth; word += 2, b += 2 * b_pitch, next += next_step) {
		UNROLL
		for (s64 panel = 0; panel * VDAVINCI_PANEL < (s64)vectors * LANES; panel++)
			__builtin_prefetch(next + panel * next_pitch, 0, 2);
		add_dense_products(sums, a, word, b, panel_pitch, rows, vectors, type);
		add_dense_products(sums, a, word + 1, b + b_pitch, panel_pitch, rows, vectors, type);
	}
	if (word < depth)
		add_dense_products(sums, a, word, b, panel_pitch, rows, vectors, type);

	if (strip->tail.out.type == VDAVINCI_TYPE_I32) {
		store_tile(sums, strip->tail.out.base + column * sizeof(u32),
			   strip->tail.out.stride[VDAVINCI_ROW], rows, vectors, VDAVINCI_TYPE_I32);
		return;
	}
	if (type == VDAVINCI_TYPE_I8)
		scale_tile(strip->scale + column * sizeof(float), sums, rows, vectors);
	WITH_LAYER_TYPE(strip->tail.out.type, finish_tile, strip, sums, column, rows, vectors);
}

static __always_inline void dense_rows(const struct vd_dense *strip, u32 rows, u32 type)
{
	u32 vectors = DIV_ROUND_UP(strip->columns, LANES), fetched = 0;
	u32 share = strip->next_a_bytes / DIV_ROUND_UP(vectors, PANEL_VECTORS);
	size_t column = 0;

	for (u32 wanted = share; vectors >= PANEL_VECTORS;
	     vectors -= PANEL_VECTORS, column += PANEL_WIDTH, wanted += share) {
		for (; fetched < wanted; fetched += VD_CACHE_LINE)
			prefetch_rows(strip->next_a + fetched, strip->next_a_pitch);
		dense_tile(strip, column, rows, PANEL_VECTORS, type);
	}
	if (PANEL_VECTORS > 2 && vectors >= 2) {
		dense_tile(strip, column, rows, 2, type);
		column += (size_t)2 * LANES;
	}
	if (vectors % 2)
		dense_tile(strip, column, rows, 1, type);
}

#define DEFINE_DENSE(name, type)                                     \
	static noinline void name(const struct vd_dense *strip)      \
	{                                                            \
		switch (strip->rows) {                               \
		case 1: dense_rows(strip, 1, type); break;           \
		case 2: dense_rows(strip, 2, type); break;           \
		case 3: dense_rows(strip, 3, type); break;           \
		case 4: dense_rows(strip, 4, type); break;           \
		case 5: dense_rows(strip, 5, type); break;           \
		default: dense_rows(strip, VD_STRIP_ROWS, type);     \
		}                                                    \
	}

DEFINE_DENSE(dense_floats, VDAVINCI_TYPE_F32)
DEFINE_DENSE(dense_halves, VDAVINCI_TYPE_F16)
DEFINE_DENSE(dense_integers, VDAVINCI_TYPE_I8)

static void dense(const struct vd_dense *strip)
{
	if (strip->type == VDAVINCI_TYPE_F32)
		dense_floats(strip);
	else if (strip->type == VDAVINCI_TYPE_F16)
		dense_halves(strip);
	else
		dense_integers(strip);
}

/* Bytes stay bytes. The last vector overlaps the one before, so nothing beyond the run is read. */
static __always_inline void gather_run(u8 *to, const u8 *from, size_t count, u32 type)
{
	const bool bytes = type == VDAVINCI_TYPE_U8;
	const size_t lanes = bytes ? sizeof(vfloat) : LANES, size = vdavinci_type_size(type),
		     gathered = sizeof(vfloat) / lanes;
	vfloat few = {};

	if (count < lanes && type != VDAVINCI_TYPE_F16) {
		copy_short(to, from, count * size);
	} else if (count < lanes) {
		copy_short(&few, from, count * size);
		store_floats(to, read_vector((const u8 *)&few, type, 0));
	} else {
		type = bytes ? VDAVINCI_TYPE_F32 : type;
		for (size_t done = 0; done + lanes < count; done += lanes)
			store_floats(to + done * gathered, read_vector(from + done * size, type, 0));
		store_floats(to + (count - lanes) * gathered,
			     read_vector(from + (count - lanes) * size, type, 0));
	}
}

static __always_inline void gather_terms(u8 *to, const struct vd_image *image, u32 row, u32 column,
					 struct vd_terms terms, u32 type)
{
	const struct vdavinci_window down = image->axis[0], across = image->axis[1];
	const size_t size = vdavinci_type_size(type), channels = image->channels,
		     gathered = type == VDAVINCI_TYPE_U8 ? 1 : sizeof(float);
	const struct vd_view view = image->view;
	const vfloat fill = (vfloat)((vword){} + image->fill * 0x01010101U);
	const bool adjacent =
		across.dilation == 1 && view.stride[VDAVINCI_ROW] == (s64)(channels * size);
	const s64 left = across.origin + (s64)column * across.stride;
	s64 y = down.origin + (s64)row * down.stride + (s64)terms.tap_row * down.dilation;

	while (terms.count) {
		s64 x = left + (s64)terms.tap_column * across.dilation;
		bool inside = (u64)y < down.source && (u64)x < across.source;
		size_t taps = inside && adjacent ? min_t(u64, across.size - terms.tap_column,
							 across.source - x) :
						   1;
		size_t count = min_t(size_t, taps * channels - terms.channel, terms.count);

		if (inside)
			gather_run(to, vd_view_at(&view, y, x, terms.channel).base, count, type);
		for (size_t done = 0; !inside && done < count * gathered; done += sizeof(vfloat))
			store_floats(to + done, fill);
		to += count * gathered;
		terms.count -= count;
		terms.channel = 0;
		terms.tap_column += taps;
		if (terms.tap_column == across.size) {
			terms.tap_column = 0;
			y += down.dilation;
		}
	}
	WRITE_AS(u32, to, 0);
}

static void gather_window(u8 *to, const struct vd_image *image, u32 row, u32 column,
			  const struct vd_terms *terms)
{
	if (image->view.type == VDAVINCI_TYPE_U8)
		gather_terms(to, image, row, column, *terms, VDAVINCI_TYPE_U8);
	else
		WITH_LAYER_TYPE(image->view.type, gather_terms, to, image, row, column, *terms);
}

typedef s16 vpairs __attribute__((vector_size(sizeof(vfloat))));
typedef u16 vunsigned_pairs __attribute__((vector_size(sizeof(vfloat))));

static void split_bytes(u8 *even, u8 *odd, const u8 *from, u32 words, bool is_signed)
{
	const vunsigned_pairs kept = (vunsigned_pairs){} + (u16)(is_signed ? 0xffff : 0xff);
	const size_t bytes = words * sizeof(u32);

	for (size_t done = 0; done < bytes; done += sizeof(vfloat)) {
		size_t first = bytes < sizeof(vfloat) ? 0 : min(done, bytes - sizeof(vfloat));
		vunsigned_pairs pairs =
			(vunsigned_pairs)load_first(from + first, min_t(u32, LANES, words));

		WRITE_AS(vunsigned_pairs, even + first,
			 (vunsigned_pairs)((vpairs)(pairs << 8) >> 8) & kept);
		WRITE_AS(vunsigned_pairs, odd + first, (vunsigned_pairs)((vpairs)pairs >> 8) & kept);
	}
}

#endif
