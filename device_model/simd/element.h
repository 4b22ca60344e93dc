/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* One vector of any type to and from binary32. With a constant type, the switches fold away. */
#ifndef VD_ELEMENT_H
#define VD_ELEMENT_H

#include "lanes.h"

static noinline vfloat read_longs(const u8 *address)
{
	vfloat lanes = {};

	for (size_t i = 0; i < LANES; i++)
		lanes[i] = (float)READ_AS(s64, address + i * sizeof(s64));
	return lanes;
}

static noinline void write_longs(u8 *address, vfloat lanes)
{
	if (!any(((vint)lanes & MAGNITUDE) >= (vint)splat(0x1p31F))) {
		WRITE_AS(vlong, address,
			 __builtin_convertvector(__builtin_convertvector(lanes, vint), vlong));
		return;
	}
	for (size_t i = 0; i < LANES; i++)
		WRITE_AS(s64, address + i * sizeof(s64), vd_float_to_long(lanes[i]));
}

static __always_inline vint read_bytes(const u8 *address)
{
#ifdef WIDEN_BYTES
	return (vint)WIDEN_BYTES(address);
#else
	return __builtin_convertvector(READ_AS(vchar, address), vint);
#endif
}

static __always_inline vint low_nibbles(vint bytes)
{
	return (vint)((vword)bytes << 28) >> 28;
}

#define MEMBER_BITS (32 / INTEGER_GROUP)

static __always_inline vword read_group(const u8 *address, s64 partner)
{
	vword word = {};

	UNROLL
	for (u32 i = 0; i < INTEGER_GROUP; i++)
		word |= ((vword)read_bytes(address + i * partner) & ((1U << MEMBER_BITS) - 1))
			<< i * MEMBER_BITS;
	return word;
}

static __always_inline vword read_adjacent(const u8 *address)
{
#if INTEGER_GROUP == 4
	return READ_AS(vword, address);
#else
	vword pair = widen_halves(READ_AS(vhalf, address));

	return (vword)((vint)(pair << 24) >> 8) >> 16 | (vword)((vint)(pair << 16) >> 24) << 16;
#endif
}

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
		return __builtin_convertvector(read_bytes(address), vfloat);
	case VDAVINCI_TYPE_U8:
		return __builtin_convertvector(read_bytes(address) & 0xff, vfloat);
	case VDAVINCI_TYPE_BOOL:
		return __builtin_convertvector((read_bytes(address) != 0) & 1, vfloat);
	case VDAVINCI_TYPE_I4_LOW:
		return __builtin_convertvector(low_nibbles(read_bytes(address)), vfloat);
	case VDAVINCI_TYPE_I4_HIGH:
		return __builtin_convertvector(read_bytes(address) >> 4, vfloat);
	case VDAVINCI_TYPE_I16:
		return __builtin_convertvector(
			__builtin_convertvector(READ_AS(vshort, address), vint), vfloat);
	case VDAVINCI_TYPE_I64:
		return read_longs(address);
	case VDAVINCI_TYPE_I32:
		return __builtin_convertvector(READ_AS(vint, address), vfloat);
	case VD_TYPE_I8_GROUP:
		return (vfloat)read_group(address, partner);
	case VD_TYPE_I8_ADJACENT:
		return (vfloat)read_adjacent(address);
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
	if (dst_step == src_step && count < LANES && size <= sizeof(float)) {
		copy_short(dst, src, count * size);
		return;
	}
	for (u32 i = 0; i < count; i++, dst += dst_step, src += src_step) {
		if (size == 4)
			__builtin_memcpy(dst, src, 4);
		else if (size == 8)
			__builtin_memcpy(dst, src, 8);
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
	u32 members = view->type == VD_TYPE_I8_GROUP ? INTEGER_GROUP :
						       1 + (view->type == VD_TYPE_BF16_PAIR);
	vfloat lanes[INTEGER_GROUP] = {};

	for (u32 i = 0; i < members; i++)
		copy_lanes((u8 *)&lanes[i], view->size, address + i * view->stride[VD_PARTNER],
			   step, count, view->size);
	return read_vector((const u8 *)lanes, view->type, sizeof(vfloat));
}

/* A whole vector of a float type, whose elements are @step bytes apart. */
static __always_inline vfloat read_apart(const u8 *address, s64 step, u32 type)
{
	vhalf halves = {};
	vword words = {};

	/* The second load starts one float early, so that it ends with the last element. */
	if (type == VDAVINCI_TYPE_F32 && step == 2 * sizeof(float))
		return __builtin_shufflevector(
			load_floats(address), load_floats(address + sizeof(vfloat) - sizeof(float)),
			EACH_LANE(EVEN, 1));
	UNROLL
	for (s64 i = 0; i < LANES; i++) {
		if (type == VDAVINCI_TYPE_F32)
			words[i] = READ_AS(u32, address + i * step);
		else
			halves[i] = READ_AS(u16, address + i * step);
	}
	return type == VDAVINCI_TYPE_F32 ?
		       (vfloat)words :
		       read_vector((const u8 *)&halves,
				   type == VDAVINCI_TYPE_F16 ? type : VDAVINCI_TYPE_BF16, 0);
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

static __always_inline void write_bytes(u8 *address, vfloat value)
{
	vint whole;

	/* In this order of the operands, a NaN becomes zero. */
	value = LARGER(value, (vfloat){});
	whole = __builtin_convertvector((vfloat)SMALLER(value, splat(255)), vint);
#ifdef NARROW_TO_BYTES
	NARROW_TO_BYTES(address, whole);
#else
	WRITE_AS(vbyte, address, __builtin_convertvector(whole, vbyte));
#endif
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
		write_bytes(address, value);
		break;
	case VDAVINCI_TYPE_BOOL:
		write_bytes(address, (vfloat)((value != 0) & (vint)splat(1)));
		break;
	case VDAVINCI_TYPE_I16:
		WRITE_AS(vshort, address,
			 __builtin_convertvector(saturate(value, -32768, 32767), vshort));
		break;
	case VDAVINCI_TYPE_I64:
		write_longs(address, value);
		break;
	default:
		WRITE_AS(vint, address,
			 pick_bits(value >= 0x1p31F, splat_bits(S32_MAX),
				   saturate(value, -0x1p31F, 0x1p31F - 128)));
	}
}

static __always_inline void write_apart(u8 *address, s64 step, vfloat value, u32 type)
{
	size_t size = type == VDAVINCI_TYPE_F32 ? sizeof(float) : sizeof(u16);
	vfloat lanes[2];

	write_vector((u8 *)lanes, value, type);
	UNROLL
	for (s64 i = 0; i < LANES; i++)
		__builtin_memcpy(address + i * step, (const u8 *)lanes + i * size, size);
}

static noinline void write_lanes(const struct vd_view *view, u8 *address, vfloat value, u32 count)
{
	vfloat lanes[2] = {};

	write_vector((u8 *)lanes, value, view->type);
	copy_lanes(address, view->stride[VDAVINCI_COLUMN], (const u8 *)lanes, view->size, count,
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
