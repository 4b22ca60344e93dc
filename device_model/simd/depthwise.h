/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Sliding windows over an image whose channels fill the lanes. */
#ifndef VD_DEPTHWISE_H
#define VD_DEPTHWISE_H

#include "functions.h"
#include "tail.h"

/* Neighbouring pixels share each load of the weights. */
#define SHARING_PIXELS 4

/* The taps from @first to @end - 1 lie in the image; the first one at @place. */
struct taps {
	u32 first, end;
	s64 place;
};

static __always_inline struct taps taps_inside(const struct vdavinci_window *axis, u32 output)
{
	struct taps taps = { 0, axis->size, axis->origin + (s64)output * axis->stride };

	while (taps.end && taps.place + (s64)(taps.end - 1) * axis->dilation >= axis->source)
		taps.end--;
	for (; taps.first < taps.end && taps.place < 0; taps.first++)
		taps.place += axis->dilation;
	return taps;
}

struct patch {
	const u8 *image, *weights; /* at the first tap */
	u32 rows, columns; /* of taps */
	u32 pixel;
};

static __always_inline void slide_channels(const struct vd_line *line, const struct vd_tail *tail,
					   const struct patch *patch, size_t channel, u32 pixels,
					   u32 vectors, bool sums)
{
	const struct vdavinci_window *axis = line->image.axis;
	const s64 *stride = line->image.view.stride, *weight_stride = line->weights.stride;
	const s64 between = stride[VDAVINCI_ROW] * axis[1].stride,
		  across = stride[VDAVINCI_ROW] * axis[1].dilation,
		  down = stride[VDAVINCI_PLANE] * axis[0].dilation;
	vfloat v[SHARING_PIXELS][VD_TAIL_VECTORS];

	UNROLL
	for (size_t i = 0; i < vectors; i++) {
		vfloat start = (vfloat)splat_bits(sums ? 0 : (s32)0xff800000);

		if (line->bias)
			start = load_floats(line->bias + (channel + i * LANES) * sizeof(float));
		UNROLL
		for (u32 p = 0; p < pixels; p++)
			v[p][i] = start;
	}
	for (s64 row = 0; row < patch->rows; row++) {
		const u8 *from = patch->image + row * down + channel * sizeof(float);
		s64 weight = row * weight_stride[VDAVINCI_PLANE] + (s64)(channel * sizeof(float));

		for (u32 tap = patch->columns; tap--;
		     from += across, weight += weight_stride[VDAVINCI_ROW]) {
			UNROLL
			for (size_t i = 0; i < vectors; i++) {
				vfloat w = sums ? load_floats(patch->weights + weight +
							      i * sizeof(vfloat)) :
						  (vfloat){};

				UNROLL
				for (s64 p = 0; p < pixels; p++) {
					vfloat x = load_floats(from + p * between +
							       i * sizeof(vfloat));

					if (sums)
						v[p][i] = multiply_add(x, w, v[p][i]);
					else
						v[p][i] = maximum(v[p][i], x);
				}
			}
		}
	}
	WITH_LAYER_TYPE(tail->out.type, finish_pixels, tail, v, pixels, vectors, VDAVINCI_ROW, 0,
			patch->pixel, channel);
}

static __always_inline void slide_patch(const struct vd_line *line, const struct vd_tail *tail,
					const struct patch *patch, u32 pixels, u32 vectors,
					bool sums)
{
	size_t channels = max_t(u32, line->image.channels, LANES), channel = 0;

	for (; channel + (size_t)vectors * LANES <= channels; channel += (size_t)vectors * LANES)
		slide_channels(line, tail, patch, channel, pixels, vectors, sums);
	/* The last vector may overlap the one before. */
	for (; channel < channels; channel += LANES)
		slide_channels(line, tail, patch, min(channel, channels - LANES), pixels, 1, sums);
}

static __always_inline void slide_line(const struct vd_line *line, bool sums)
{
	const struct vdavinci_window *axis = &line->image.axis[1];
	const struct taps down = taps_inside(&line->image.axis[0], line->row);
	const s64 reach =
		(s64)(SHARING_PIXELS - 1) * axis->stride + (s64)(axis->size - 1) * axis->dilation;
	const struct vd_tail tail = line->tail;
	struct patch patch = {};

	while (patch.pixel < line->columns) {
		struct taps across = taps_inside(axis, patch.pixel);

		patch.columns = across.end - across.first;
		patch.rows = patch.columns ? down.end - down.first : 0;
		patch.image = vd_view_at(&line->image.view, down.place, across.place, 0).base;
		patch.weights = vd_view_at(&line->weights, down.first, across.first, 0).base;
		if (patch.columns == axis->size && across.place + reach < axis->source &&
		    patch.pixel + SHARING_PIXELS <= line->columns) {
			slide_patch(line, &tail, &patch, SHARING_PIXELS, 2, sums);
			patch.pixel += SHARING_PIXELS;
		} else {
			slide_patch(line, &tail, &patch, 1, VD_TAIL_VECTORS, sums);
			patch.pixel++;
		}
	}
}

static void depthwise(const struct vd_line *line)
{
	if (line->weights.base)
		slide_line(line, true);
	else
		slide_line(line, false);
}

#endif
