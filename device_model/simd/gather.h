/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Brings the windows of an image into rows, as the micro-kernel for packed weights reads them. */
#ifndef VD_GATHER_H
#define VD_GATHER_H

#include "tail.h"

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
			store_floats(to + done * gathered,
				     read_vector(from + done * size, type, 0));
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
	const bool adjacent = across.dilation == 1 &&
			      view.stride[VDAVINCI_ROW] == (s64)channels * (s64)size;
	const s64 left = across.origin + (s64)column * across.stride;
	s64 y = down.origin + (s64)row * down.stride + (s64)terms.tap_row * down.dilation;

	while (terms.count) {
		s64 x = left + (s64)terms.tap_column * across.dilation;
		bool inside = (u64)y < down.source && (u64)x < across.source;
		size_t taps = inside && adjacent ? min_t(u64, across.size - terms.tap_column,
							 across.source - x) :
						   1;
		size_t count = min_t(size_t, taps *channels - terms.channel, terms.count);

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
}

/* A window that lies inside the image, as runs from which whole vectors can be read. */
struct runs {
	size_t length, per_row; /* elements of a run, and runs in a row of taps */
	size_t first, skipped; /* where the terms start: a run of that row, and an element of it */
	size_t count;
	s64 across, down; /* bytes */
};

static __always_inline void gather_runs(u8 *to, const u8 *from, struct runs runs, u32 type)
{
	const bool bytes = type == VDAVINCI_TYPE_U8;
	const size_t lanes = bytes ? sizeof(vfloat) : LANES, size = vdavinci_type_size(type),
		     gathered = sizeof(vfloat) / lanes;

	while (runs.count) {
		const u8 *run = from + (s64)runs.first * runs.across + runs.skipped * size;
		size_t length = min(runs.length - runs.skipped, runs.count);

		for (size_t done = 0; done < length; done += lanes)
			store_floats(to + done * gathered,
				     read_vector(run + done * size,
						 bytes ? VDAVINCI_TYPE_F32 : type, 0));
		to += length * gathered;
		runs.count -= length;
		runs.skipped = 0;
		if (++runs.first == runs.per_row) {
			runs.first = 0;
			from += runs.down;
		}
	}
}

static __always_inline void gather_pixels(const struct vd_view *staged,
					  const struct vd_image *image, u32 row, u32 column,
					  u32 pixels, const struct vd_terms *terms, u32 type)
{
	const struct vdavinci_window down = image->axis[0], across = image->axis[1];
	const struct vd_view view = image->view;
	const u32 size = vdavinci_type_size(type),
		  vector = type == VDAVINCI_TYPE_F16 ? sizeof(vhalf) : sizeof(vfloat);
	const s64 top = down.origin + (s64)row * down.stride, pitch = staged->stride[VDAVINCI_ROW];
	const bool adjacent = across.dilation == 1 &&
			      view.stride[VDAVINCI_ROW] == (s64)image->channels * size;
	const struct runs runs = { (size_t)image->channels * (adjacent ? across.size : 1),
				   adjacent ? 1 : across.size,
				   adjacent ? 0 : terms->tap_column,
				   (adjacent ? terms->tap_column * image->channels : 0) +
					   terms->channel,
				   terms->count,
				   (s64)((u64)view.stride[VDAVINCI_ROW] * across.dilation),
				   (s64)((u64)view.stride[VDAVINCI_PLANE] * down.dilation) };
	/* A run that does not end with a vector is read on, into the next pixels. */
	const bool ragged = (runs.length | runs.skipped) * size % vector;
	const s64 reach = (s64)(across.size - 1) * across.dilation +
			  (ragged ? DIV_ROUND_UP(vector, image->channels * size) : 0);
	const bool inner_row = top >= 0 &&
			       top + (s64)(down.size - 1) * down.dilation < down.source &&
			       (adjacent || !ragged);
	const u32 first_row = top + (s64)terms->tap_row * down.dilation;
	u8 *to = staged->base;

	for (s64 x = across.origin + (s64)column * across.stride; pixels--;
	     column++, x += across.stride, to += pitch) {
		if (inner_row && x >= 0 && x + reach < across.source)
			gather_runs(to, vd_view_at(&view, first_row, x, 0).base, runs, type);
		else
			gather_terms(to, image, row, column, *terms, type);
		if (type == VDAVINCI_TYPE_U8)
			WRITE_AS(u32, to + runs.count, 0);
	}
}

static void gather_windows(const struct vd_view *to, const struct vd_image *image, u32 row,
			   u32 column, u32 pixels, const struct vd_terms *terms)
{
	if (image->view.type == VDAVINCI_TYPE_U8)
		gather_pixels(to, image, row, column, pixels, terms, VDAVINCI_TYPE_U8);
	else
		WITH_LAYER_TYPE(image->view.type, gather_pixels, to, image, row, column, pixels,
				terms);
}

typedef s16 vpairs __attribute__((vector_size(sizeof(vfloat))));
typedef u16 vunsigned_pairs __attribute__((vector_size(sizeof(vfloat))));

static __always_inline void split_vector(u8 *even, size_t distance, vfloat bytes, bool is_signed)
{
	vunsigned_pairs pairs = (vunsigned_pairs)bytes;

	store_floats(even,
		     is_signed ? (vfloat)((vpairs)(pairs << 8) >> 8) : (vfloat)(pairs & 0xff));
	store_floats(even + distance,
		     is_signed ? (vfloat)((vpairs)pairs >> 8) : (vfloat)(pairs >> 8));
}

static __always_inline void split_rows(const struct vd_view *to, const struct vd_view *from,
				       u32 rows, u32 words, bool is_signed)
{
	const size_t bytes = words * sizeof(u32), last = bytes - sizeof(vfloat);

	for (u32 row = 0; row < rows; row++) {
		const u8 *first = vd_view_at(from, 0, row, 0).base;
		u8 *even = vd_view_at(to, 0, row, 0).base;

		if (words < LANES) {
			split_vector(even, bytes, load_first(first, words), is_signed);
			continue;
		}
		for (size_t done = 0; done < last; done += sizeof(vfloat))
			split_vector(even + done, bytes, load_floats(first + done), is_signed);
		split_vector(even + last, bytes, load_floats(first + last), is_signed);
	}
}

static void split_bytes(const struct vd_view *to, const struct vd_view *from, u32 rows, u32 words)
{
	if (from->type == VDAVINCI_TYPE_I8)
		split_rows(to, from, rows, words, true);
	else
		split_rows(to, from, rows, words, false);
}

#endif
