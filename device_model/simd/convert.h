/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tiles of any type and strides, to and from binary32: staging, packing and transposing. */
#ifndef VD_CONVERT_H
#define VD_CONVERT_H

#include "element.h"

#define PANEL_WIDTH (PANEL_VECTORS * LANES)
/* Short rows end before the hardware's prefetcher has found them. */
#define PREFETCH_ROWS 8

static __always_inline float *panel_column(const struct vd_panels *panels, u32 column)
{
	return panels->base + column / PANEL_WIDTH * panels->panel_pitch + column % PANEL_WIDTH;
}

/* How far ahead to prefetch for a single row, which is usually one chunk of a long one. */
static __always_inline s64 next_chunk(const struct vd_view *view, u32 rows, u32 columns)
{
	return rows == 1 ? (s64)columns * view->size : 0;
}

static __always_inline void load_dense(const struct vd_panels *panels, const struct vd_view *src,
				       u32 rows, u32 columns, u32 type)
{
	s64 pitch = src->stride[VDAVINCI_ROW], partner = src->stride[VD_PARTNER];
	struct vd_panels dst = *panels;
	const u8 *from = src->base;
	size_t size = src->size;
	s64 beyond = next_chunk(src, rows, columns);

	for (u32 row = 0; row < rows; row++, from += pitch, dst.base += dst.row_pitch) {
		s64 ahead = row + PREFETCH_ROWS < rows ? PREFETCH_ROWS * pitch : beyond;
		u32 column = 0;

		for (; column + LANES <= columns; column += LANES) {
			const u8 *address = from + column * size;

			__builtin_prefetch(address + ahead, 0, 2);
			if (type == VD_TYPE_BF16_PAIR)
				__builtin_prefetch(address + partner + ahead, 0, 2);
			store_floats(panel_column(&dst, column),
				     read_vector(address, type, partner));
		}
		if (column < columns)
			store_floats(panel_column(&dst, column),
				     read_lanes(src, from + column * size, (s64)size,
						columns - column));
	}
}

/* Interleaving the two halves, once for each bit of LANES, transposes a square. */
static __always_inline void transpose(vfloat square[LANES])
{
	UNROLL
	for (int round = 0; round < __builtin_ctz(LANES); round++) {
		vfloat zipped[LANES];

		UNROLL
		for (size_t i = 0; i < LANES / 2; i++) {
			vfloat first = square[i], second = square[i + LANES / 2];

			zipped[2 * i] = __builtin_shufflevector(first, second, ZIP_LOW);
			zipped[2 * i + 1] = __builtin_shufflevector(first, second, ZIP_HIGH);
		}
		UNROLL
		for (u32 i = 0; i < LANES; i++)
			square[i] = zipped[i];
	}
}

static noinline void load_ragged_square(float *dst, s64 dst_pitch, const struct vd_view *src,
					const u8 *from, u32 rows, u32 columns)
{
	vfloat square[LANES];

	for (u32 i = 0; i < LANES; i++, from += src->stride[VDAVINCI_COLUMN])
		square[i] = i < columns ? read_lanes(src, from, src->size, rows) : (vfloat){};
	transpose(square);
	for (u32 i = 0; i < rows; i++)
		store_floats(dst + i * dst_pitch, square[i]);
}

static __always_inline void load_transposed(const struct vd_panels *panels,
					    const struct vd_view *src, u32 rows, u32 columns,
					    u32 type)
{
	s64 pitch = src->stride[VDAVINCI_COLUMN], partner = src->stride[VD_PARTNER];
	s64 dst_pitch = panels->row_pitch;

	for (u32 column = 0; column < columns; column += LANES) {
		s64 ahead = column + 2 * LANES <= columns ? LANES * pitch : 0;

		for (u32 row = 0; row < rows; row += LANES) {
			const u8 *from = vd_view_at(src, 0, row, column).base;
			float *dst = panel_column(panels, column) + row * dst_pitch;
			vfloat square[LANES];

			if (row + LANES > rows || column + LANES > columns) {
				load_ragged_square(dst, dst_pitch, src, from,
						   min_t(u32, LANES, rows - row),
						   min_t(u32, LANES, columns - column));
				continue;
			}
			UNROLL
			for (u32 i = 0; i < LANES; i++, from += pitch) {
				__builtin_prefetch(from + ahead, 0, 2);
				square[i] = read_vector(from, type, partner);
			}
			transpose(square);
			UNROLL
			for (u32 i = 0; i < LANES; i++, dst += dst_pitch)
				store_floats(dst, square[i]);
		}
	}
}

static __always_inline void load_scattered(const struct vd_panels *panels,
					   const struct vd_view *src, u32 rows, u32 columns,
					   u32 type)
{
	s64 step = src->stride[VDAVINCI_COLUMN];

	for (u32 row = 0; row < rows; row++) {
		const u8 *from = vd_view_at(src, 0, row, 0).base;
		u32 column = 0;

		for (; vd_type_is_float(type) && column + LANES <= columns; column += LANES)
			store_floats(panel_column(panels, column) + row * panels->row_pitch,
				     read_apart(from + column * step, step, type));
		for (; column < columns; column += LANES)
			store_floats(panel_column(panels, column) + row * panels->row_pitch,
				     read_lanes(src, from + column * step, step,
						min_t(u32, LANES, columns - column)));
	}
}

static void load(const struct vd_panels *dst, const struct vd_view *src, u32 rows, u32 columns)
{
	if (PACKED_PAIRS && src->type == VD_TYPE_BF16_PAIR && vd_view_is_dense(src))
		load_dense(dst, src, rows, columns, VD_TYPE_BF16_PAIR);
	else if (src->type == VD_TYPE_I8_GROUP && vd_view_is_dense(src))
		load_dense(dst, src, rows, columns, VD_TYPE_I8_GROUP);
	else if (src->type == VD_TYPE_I8_ADJACENT && vd_view_is_dense(src))
		load_dense(dst, src, rows, columns, VD_TYPE_I8_ADJACENT);
	else if (src->type == VDAVINCI_TYPE_U8 && vd_view_is_dense(src))
		load_dense(dst, src, rows, columns, VDAVINCI_TYPE_U8);
	else if (vd_view_is_dense(src))
		WITH_FLOAT_TYPE(src->type, load_dense, dst, src, rows, columns);
	else if (vd_view_is_transposed(src) && rows >= LANES / 4)
		WITH_FLOAT_TYPE(src->type, load_transposed, dst, src, rows, columns);
	else
		WITH_FLOAT_TYPE(src->type, load_scattered, dst, src, rows, columns);
}

/* The first @count floats at @address, and zeros. */
static __always_inline vfloat load_first(const void *address, u32 count)
{
	vfloat lanes = {};

	if (count == LANES)
		return load_floats(address);
	copy_short(&lanes, address, count * sizeof(float));
	return lanes;
}

static __always_inline void store_rows(const struct vd_view *dst, const struct vd_view *src,
				       u32 rows, u32 columns, u32 type)
{
	u32 whole = vd_view_is_dense(dst) ? columns / LANES * LANES : 0;
	s64 step = dst->stride[VDAVINCI_COLUMN], beyond = next_chunk(dst, rows, columns);

	for (u32 row = 0; row < rows; row++) {
		const float *from = (const float *)vd_view_at(src, 0, row, 0).base;
		u8 *to = vd_view_at(dst, 0, row, 0).base;
		vfloat last = whole ? load_floats(from + columns - LANES) : (vfloat){};
		u32 column = 0;

		for (; column < whole; column += LANES) {
			__builtin_prefetch(to + column * step + beyond, 1, 2);
			write_vector(to + column * step, load_floats(from + column), type);
		}
		for (; vd_type_is_float(type) && column + LANES <= columns; column += LANES)
			write_apart(to + column * step, step, load_floats(from + column), type);
		/* A ragged end overlaps the vector before it, which may have been its source. */
		if (whole && column < columns) {
			write_vector(to + (columns - LANES) * step, last, type);
			continue;
		}
		for (; column < columns; column += LANES) {
			u32 count = min_t(u32, LANES, columns - column);

			write_lanes(dst, to + column * step, load_first(from + column, count),
				    count);
		}
	}
}

static void store(const struct vd_view *dst, const struct vd_view *src, u32 rows, u32 columns)
{
	if (dst->type == VDAVINCI_TYPE_U8)
		store_rows(dst, src, rows, columns, VDAVINCI_TYPE_U8);
	else if (dst->type == VDAVINCI_TYPE_BOOL)
		store_rows(dst, src, rows, columns, VDAVINCI_TYPE_BOOL);
	else
		WITH_FLOAT_TYPE(dst->type, store_rows, dst, src, rows, columns);
}

/* Through a register, since a kernel may give operands that overlap. */
static __always_inline void copy_piece(u8 *to, const u8 *from, size_t size)
{
	vfloat held;

	__builtin_memcpy(&held, from, size);
	__builtin_memcpy(to, &held, size);
}

static __always_inline void copy_pieces(const struct vd_view *dst, const struct vd_view *src,
					u32 rows, size_t bytes, size_t piece)
{
	s64 dst_pitch = dst->stride[VDAVINCI_ROW], src_pitch = src->stride[VDAVINCI_ROW];
	u8 *to = dst->base;
	const u8 *from = src->base;

	for (s64 row = 0; row < rows; row++) {
		for (size_t done = 0; done + piece < bytes; done += piece)
			copy_piece(to + row * dst_pitch + done, from + row * src_pitch + done,
				   piece);
		copy_piece(to + row * dst_pitch + bytes - piece,
			   from + row * src_pitch + bytes - piece, piece);
	}
}

static void copy_every_other(const struct vd_view *dst, const struct vd_view *src, u32 rows,
			     size_t columns)
{
	const s64 step = 2 * sizeof(float);

	for (u32 row = 0; row < rows; row++) {
		float *to = (float *)vd_view_at(dst, 0, row, 0).base;
		const u8 *from = vd_view_at(src, 0, row, 0).base;

		for (size_t done = 0; done + LANES < columns; done += LANES)
			store_floats(to + done,
				     read_apart(from + done * step, step, VDAVINCI_TYPE_F32));
		store_floats(to + columns - LANES,
			     read_apart(from + (columns - LANES) * step, step, VDAVINCI_TYPE_F32));
	}
}

static void copy_rows(const struct vd_view *dst, const struct vd_view *src, u32 rows, u32 columns)
{
	size_t bytes = (size_t)columns * dst->size;

	if (!vd_view_is_dense(src))
		copy_every_other(dst, src, rows, columns);
	else if (bytes >= sizeof(vfloat))
		copy_pieces(dst, src, rows, bytes, sizeof(vfloat));
	else if (bytes >= 16)
		copy_pieces(dst, src, rows, bytes, 16);
	else if (bytes >= 4)
		copy_pieces(dst, src, rows, bytes, 4);
	else
		copy_pieces(dst, src, rows, bytes, 1);
}

#endif
