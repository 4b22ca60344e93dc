/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The end of a layer's work on a vector. */
#ifndef VD_TAIL_H
#define VD_TAIL_H

#include "convert.h"

#define VD_TAIL_VECTORS 4

/* A bound that is not NaN passes one on. */
static __always_inline vfloat clamped(const struct vd_tail *tail, vfloat value)
{
	value = LARGER(splat_from(&tail->low), value);
	return SMALLER(splat_from(&tail->high), value);
}

#define EACH_VECTOR(statement)                                 \
	do {                                                   \
		UNROLL                                         \
		for (s64 p = 0; p < pixels; p++) {             \
			UNROLL                                 \
			for (s64 i = 0; i < vectors; i++) {    \
				vfloat *value = &values[p][i]; \
				statement;                     \
			}                                      \
		}                                              \
	} while (0)

/* For @pixels by @vectors values. Each pixel is the next along @axis from the given place. */
static __always_inline void finish_pixels(const struct vd_tail *tail,
					  vfloat values[][VD_TAIL_VECTORS], u32 pixels, u32 vectors,
					  enum vdavinci_axis axis, u32 row, u32 column, u32 channel,
					  u32 type)
{
	const s64 size = (s64)LANES * vdavinci_type_size(type), pitch = tail->out.stride[axis];
	u8 *const out = vd_view_at(&tail->out, row, column, channel).base;
	vint unordered = {};

	if (tail->residual.base) {
		const u8 *residual = vd_view_at(&tail->residual, row, column, channel).base;

		EACH_VECTOR(*value +=
			    read_vector(residual + p * tail->residual.stride[axis] + i * size, type,
					0));
	}
	if (tail->gated)
		EACH_VECTOR(*value *= clamped(tail, *value * splat_from(&tail->slope) +
							    splat_from(&tail->offset)));
	else if (tail->clamps)
		EACH_VECTOR(*value = clamped(tail, *value));
	EACH_VECTOR(if (i % 2 == 0) unordered |= either_is_nan(*value, value[i + 1 < vectors]));
	if (unlikely(any(unordered)))
		EACH_VECTOR(*value = canonical(*value));
	EACH_VECTOR(write_vector(out + p * pitch + i * size, *value, type));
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
