/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The transforms of F(2, 3) and F(4, 3), as in Lavin and Gray's "Fast Algorithms for Convolutional
 * Neural Networks".
 */
#ifndef VD_WINOGRAD_H
#define VD_WINOGRAD_H

#include "tail.h"

#define MAX_POINTS 6

/* The points of F(4, 3), with their negatives. They round four times less than 1 and 2 do. */
#define NEAR 0.75F
#define FAR 1.5F

/* @d becomes B'd. */
static __always_inline void to_points(vfloat *d, u32 size)
{
	const vfloat near = splat(NEAR), far = splat(FAR), near_square = near * near,
		     far_square = far * far;
	const vfloat product = near_square * far_square, sum = near_square + far_square;
	vfloat first, even, odd, far_even, far_odd;

	if (size == 4) {
		first = d[1];
		d[0] -= d[2];
		d[1] += d[2];
		d[2] -= first;
		d[3] -= first;
		return;
	}
	even = multiply_add(-far_square, d[2], d[4]);
	odd = multiply_add(-far_square, d[1], d[3]);
	far_even = multiply_add(-near_square, d[2], d[4]);
	far_odd = multiply_add(-near_square, d[1], d[3]);
	d[0] = multiply_add(product, d[0], multiply_add(-sum, d[2], d[4]));
	d[5] = multiply_add(product, d[1], multiply_add(-sum, d[3], d[5]));
	d[1] = multiply_add(near, odd, even);
	d[2] = multiply_add(-near, odd, even);
	d[3] = multiply_add(far, far_odd, far_even);
	d[4] = multiply_add(-far, far_odd, far_even);
}

/* The first @size - 2 of @m become A'm. */
static __always_inline void from_points(vfloat *m, u32 size)
{
	vfloat sum = m[1] + m[2], difference = m[1] - m[2], far_sum, far_difference;

	if (size == 4) {
		m[0] += sum;
		m[1] = difference + m[3];
		return;
	}
	far_sum = m[3] + m[4];
	far_difference = m[3] - m[4];
	m[0] += sum + far_sum;
	m[1] = multiply_add(splat(FAR), far_difference, difference * NEAR);
	m[2] = multiply_add(splat(FAR * FAR), far_sum, sum * (NEAR * NEAR));
	m[3] = multiply_add(splat(FAR * FAR * FAR), far_difference,
			    multiply_add(splat(NEAR * NEAR * NEAR), difference, m[5]));
}

static __always_inline void transform_tile(const u8 *pixels[][MAX_POINTS], size_t offset, u8 *to,
					   s64 point_pitch, u32 size, u32 type)
{
	vfloat tile[MAX_POINTS][MAX_POINTS], d[MAX_POINTS];

	_Pragma("GCC unroll 1") for (u32 x = 0; x < size; x++)
	{
		UNROLL
		for (u32 y = 0; y < size; y++)
			d[y] = read_vector(pixels[y][x] + offset, type, 0);
		to_points(d, size);
		UNROLL
		for (u32 y = 0; y < size; y++)
			tile[y][x] = d[y];
	}
	_Pragma("GCC unroll 1") for (u32 y = 0; y < size; y++)
	{
		UNROLL
		for (u32 x = 0; x < size; x++)
			d[x] = tile[y][x];
		to_points(d, size);
		UNROLL
		for (u32 x = 0; x < size; x++, to += point_pitch)
			store_floats(to, canonical(d[x]));
	}
}

static __always_inline void transform_line(const struct vd_line *line, u32 size, u32 type)
{
	const struct vdavinci_window *axis = line->image.axis;
	const u8 *pixels[MAX_POINTS][MAX_POINTS];

	for (u32 tile = 0; tile < line->columns; tile++) {
		u8 *to = vd_view_at(&line->tiles, 0, tile, 0).base;

		for (u32 i = 0; i < size; i++) {
			u64 y = axis[0].origin + (s64)line->row * (size - 2) + i;

			for (u32 j = 0; j < size; j++) {
				u64 x = axis[1].origin + (s64)tile * (size - 2) + j;

				pixels[i][j] = y < axis[0].source && x < axis[1].source ?
						       vd_view_at(&line->image.view, y, x, 0).base :
						       line->zeros;
			}
		}
		for (size_t channel = 0; channel < line->image.channels; channel += LANES)
			transform_tile(pixels, channel * vdavinci_type_size(type),
				       to + channel * sizeof(float),
				       line->tiles.stride[VDAVINCI_PLANE], size, type);
	}
}

static void winograd_in(const struct vd_line *line)
{
	if (line->image.axis->size == 4)
		WITH_LAYER_TYPE(line->image.view.type, transform_line, line, 4);
	else
		WITH_LAYER_TYPE(line->image.view.type, transform_line, line, 6);
}

static __always_inline void restore_tile(const struct vd_line *line, const struct vd_tail *tail,
					 u32 number, size_t channel, u32 size, u32 type)
{
	const u8 *from = vd_view_at(&line->tiles, 0, number, channel).base;
	const s64 point_pitch = line->tiles.stride[VDAVINCI_PLANE];
	const u32 first = number * (size - 2), columns = min(size - 2, line->columns - first);
	const vfloat bias = line->bias ? load_floats(line->bias + channel * sizeof(float)) :
					 (vfloat){};
	vfloat tile[MAX_POINTS][MAX_POINTS - 2], m[MAX_POINTS],
		pixels[MAX_POINTS - 2][VD_TAIL_VECTORS];

	_Pragma("GCC unroll 1") for (u32 y = 0; y < size; y++)
	{
		UNROLL
		for (u32 x = 0; x < size; x++, from += point_pitch)
			m[x] = load_floats(from);
		from_points(m, size);
		UNROLL
		for (u32 x = 0; x < size - 2; x++)
			tile[y][x] = m[x];
	}
	for (u32 x = 0; x < columns; x++) {
		UNROLL
		for (u32 y = 0; y < size; y++)
			m[y] = tile[y][x];
		from_points(m, size);
		UNROLL
		for (u32 y = 0; y < size - 2; y++)
			*pixels[y] = m[y] + bias;
		if (line->rows == size - 2)
			finish_pixels(tail, pixels, size - 2, 1, VDAVINCI_PLANE, 0, first + x,
				      channel, type);
		UNROLL
		for (u32 y = 0; y < size - 3; y++) {
			if (line->rows < size - 2 && y < line->rows)
				finish_pixels(tail, pixels + y, 1, 1, VDAVINCI_PLANE, y, first + x,
					      channel, type);
		}
	}
}

static __always_inline void restore_line(const struct vd_line *line, u32 size, u32 type)
{
	const struct vd_tail tail = line->tail;

	for (u32 tile = 0; tile * (size - 2) < line->columns; tile++) {
		for (size_t channel = 0; channel < line->image.channels; channel += LANES)
			restore_tile(line, &tail, tile, channel, size, type);
	}
}

static void winograd_out(const struct vd_line *line)
{
	if (line->image.axis->size == 4)
		WITH_LAYER_TYPE(line->tail.out.type, restore_line, line, 4);
	else
		WITH_LAYER_TYPE(line->tail.out.type, restore_line, line, 6);
}

#endif
