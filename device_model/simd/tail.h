/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The end of a layer's work on a vector. */
#ifndef VD_TAIL_H
#define VD_TAIL_H

#include "convert.h"

/* Offsets count bytes from the start of each view. */
static __always_inline void finish_vector(const struct vd_tail *tail, vfloat value, s64 out,
					  s64 residual, u32 type)
{
	if (tail->residual.base)
		value += read_vector(tail->residual.base + residual, type, 0);
	value = LARGER(splat_from(&tail->low), value);
	value = SMALLER(splat_from(&tail->high), value);
	write_vector(tail->out.base + out, canonical(value), type);
}

static __always_inline void finish_at(const struct vd_tail *tail, vfloat value, s64 row, s64 column,
				      s64 channel, u32 type)
{
	const s64 *out = tail->out.stride, *residual = tail->residual.stride;

	channel *= vdavinci_type_size(type);
	finish_vector(tail, value, row * out[VDAVINCI_PLANE] + column * out[VDAVINCI_ROW] + channel,
		      row * residual[VDAVINCI_PLANE] + column * residual[VDAVINCI_ROW] + channel,
		      type);
}

/* Calls function(arguments..., type), for F32 or F16, with a constant type. */
#define WITH_LAYER_TYPE(type, function, ...)                      \
	do {                                                      \
		if ((type) == VDAVINCI_TYPE_F16)                  \
			function(__VA_ARGS__, VDAVINCI_TYPE_F16); \
		else                                              \
			function(__VA_ARGS__, VDAVINCI_TYPE_F32); \
	} while (0)

#endif
