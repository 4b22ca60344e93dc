/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* One vector of any type to and from binary32. With a constant type, the switches fold away. */
#ifndef VD_ELEMENT_H
#define VD_ELEMENT_H

#include "lanes.h"

static __always_inline vfloat read_vector(const u8 *address, u32 type, s64 partner)
{
	switch (type) {
	case VDAVINCI_TYPE_F32:
		return load_floats(address);
	case VDAVINCI_TYPE_F16:
		return half_to_float(READ_AS(vhalf, address));
	case VDAVINCI_TYPE_BF16:
		return (vfloat)(widen_halves(READ_AS(vhalf, address)) << 16);
	case VDAVINCI_TYPE_I8:
		return __builtin_convertvector(
			__builtin_convertvector(READ_AS(vchar, address), vint), vfloat);
	case VDAVINCI_TYPE_U8:
		return __builtin_convertvector(
			__builtin_convertvector(READ_AS(vbyte, address), vint), vfloat);
	case VDAVINCI_TYPE_I32:
		return __builtin_convertvector(READ_AS(vint, address), vfloat);
	case VD_TYPE_F32_VIA_F16:
		return half_to_float(float_to_half(load_floats(address)));
	case VD_TYPE_BF16_PAIR:
		return (vfloat)(widen_halves(READ_AS(vhalf, address)) |
				widen_halves(READ_AS(vhalf, address + partner)) << 16);
	default:
		return (vfloat)widen_halves(READ_AS(vhalf, address));
	}
}

static __always_inline void copy_lanes(u8 *dst, s64 dst_step, const u8 *src, s64 src_step,
				       u32 count, u32 size)
{
	if (dst_step == src_step && count < LANES) {
		copy_short(dst, src, count * size);
		return;
	}
	for (u32 i = 0; i < count; i++, dst += dst_step, src += src_step) {
		if (size == 4)
			__builtin_memcpy(dst, src, 4);
		else if (size == 2)
			__builtin_memcpy(dst, src, 2);
		else
			*dst = *src;
	}
}

/* @count elements that are @step bytes apart, and zeros after them. */
static noinline vfloat read_lanes(const struct vd_view *view, const u8 *address, s64 step,
				  u32 count)
{
	vfloat lanes[2] = {};

	copy_lanes((u8 *)&lanes[0], view->size, address, step, count, view->size);
	if (view->type == VD_TYPE_BF16_PAIR)
		copy_lanes((u8 *)&lanes[1], view->size, address + view->stride[VD_PARTNER], step,
			   count, view->size);
	return read_vector((const u8 *)lanes, view->type, sizeof(vfloat));
}

/* @high is the greatest float that fits. */
static __always_inline vint saturate(vfloat value, float low, float high)
{
	value = pick(is_nan(value), (vfloat){}, value);
	value = pick(value < low, splat(low), value);
	return __builtin_convertvector(pick(value > high, splat(high), value), vint);
}

static __always_inline vhalf float_to_bfloat(vfloat value)
{
	vword bits = (vword)value;
	vword rounded = bits + 0x7fff + (bits >> 16 & 1);

	bits = (vword)pick_bits(is_nan(value), (vint)bits | QUIET_NAN, (vint)rounded);
	return __builtin_convertvector(bits >> 16, vhalf);
}

static __always_inline void write_vector(u8 *address, vfloat value, u32 type)
{
	switch (type) {
	case VDAVINCI_TYPE_F32:
		store_floats(address, value);
		break;
	case VDAVINCI_TYPE_F16:
		WRITE_AS(vhalf, address, float_to_half(value));
		break;
	case VDAVINCI_TYPE_BF16:
		WRITE_AS(vhalf, address, float_to_bfloat(value));
		break;
	case VDAVINCI_TYPE_I8:
		WRITE_AS(vchar, address,
			 __builtin_convertvector(saturate(value, -128, 127), vchar));
		break;
	case VDAVINCI_TYPE_U8:
		WRITE_AS(vbyte, address, __builtin_convertvector(saturate(value, 0, 255), vbyte));
		break;
	default:
		WRITE_AS(vint, address,
			 pick_bits(value >= 0x1p31F, splat_bits(S32_MAX),
				   saturate(value, -0x1p31F, 0x1p31F - 128)));
	}
}

static noinline void write_lanes(const struct vd_view *view, u8 *address, vfloat value, u32 count)
{
	vfloat lanes = {};

	write_vector((u8 *)&lanes, value, view->type);
	copy_lanes(address, view->stride[VDAVINCI_COLUMN], (const u8 *)&lanes, view->size, count,
		   view->size);
}

/* Calls function(arguments..., type), with a constant type if that is one of the common ones. */
#define WITH_FLOAT_TYPE(type, function, ...)                       \
	do {                                                       \
		if ((type) == VDAVINCI_TYPE_F32)                   \
			function(__VA_ARGS__, VDAVINCI_TYPE_F32);  \
		else if ((type) == VDAVINCI_TYPE_F16)              \
			function(__VA_ARGS__, VDAVINCI_TYPE_F16);  \
		else if ((type) == VDAVINCI_TYPE_BF16)             \
			function(__VA_ARGS__, VDAVINCI_TYPE_BF16); \
		else                                               \
			function(__VA_ARGS__, type);               \
	} while (0)

#endif
