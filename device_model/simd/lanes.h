/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The vector types for a level's LANES, and what needs no instruction of that level's own. */
#ifndef VD_LANES_H
#define VD_LANES_H

#include "simd.h"

#define VECTOR(type) __attribute__((vector_size(LANES * sizeof(type)))) type
typedef VECTOR(float) vfloat;
typedef VECTOR(s32) vint;
typedef VECTOR(u32) vword;
typedef VECTOR(u16) vhalf;
typedef VECTOR(s8) vchar;
typedef VECTOR(u8) vbyte;
typedef VECTOR(s16) vshort;
/* Two registers wide, so never an argument or a result. */
typedef VECTOR(double) vdouble;
typedef VECTOR(s64) vlong;

/* Arrays of vectors stay in registers only if the loops over them are unrolled. */
#define UNROLL _Pragma("GCC unroll 16")

/* Indices for __builtin_shufflevector(). */
#define FOUR_LANES(index, first, x) \
	index(first, x), index((first) + 1, x), index((first) + 2, x), index((first) + 3, x)
#define EIGHT_LANES(index, first, x) FOUR_LANES(index, first, x), FOUR_LANES(index, (first) + 4, x)
#if LANES == 4
#define EACH_LANE(index, x) FOUR_LANES(index, 0, x)
#elif LANES == 8
#define EACH_LANE(index, x) EIGHT_LANES(index, 0, x)
#else
#define EACH_LANE(index, x) EIGHT_LANES(index, 0, x), EIGHT_LANES(index, 8, x)
#endif
#define ZIPPED(lane, first) ((lane) % 2 * LANES + (lane) / 2 + (first))
#define SWAPPED(lane, distance) (((lane) ^ (distance)) % LANES)
#define EVEN(lane, overlap) (2 * (lane) + (lane) / (LANES / 2) * (overlap))
#define ZIP_LOW EACH_LANE(ZIPPED, 0)
#define ZIP_HIGH EACH_LANE(ZIPPED, LANES / 2)

#define QUIET_NAN 0x7fc00000
#define INFINITY_BITS 0x7f800000
#define MAGNITUDE 0x7fffffff

static __always_inline vfloat load_floats(const void *address)
{
	return READ_AS(vfloat, address);
}

static __always_inline void store_floats(void *address, vfloat value)
{
	WRITE_AS(vfloat, address, value);
}

static __always_inline vint splat_bits(s32 bits)
{
	return (vint){} + bits;
}

static __always_inline vfloat splat(float value)
{
	/* Subtracting zero keeps the sign of a zero; adding it would not. */
	return value - (vfloat){};
}

static __always_inline vfloat splat_from(const void *address)
{
	return (vfloat)splat_bits(READ_AS(s32, address));
}

static __always_inline vint pick_bits(vint mask, vint chosen, vint other)
{
#ifdef BLEND
	return (vint)BLEND((vfloat)other, (vfloat)chosen, (vfloat)mask);
#else
	return (mask & chosen) | (~mask & other);
#endif
}

static __always_inline vfloat pick(vint mask, vfloat chosen, vfloat other)
{
	return (vfloat)pick_bits(mask, (vint)chosen, (vint)other);
}

static __always_inline vint is_nan(vfloat value)
{
	return value != value;
}

static __always_inline vint either_is_nan(vfloat a, vfloat b)
{
#ifdef UNORDERED
	return (vint)UNORDERED(a, b);
#else
	return is_nan(a) | is_nan(b);
#endif
}

/* The sign bit of each lane. */
static __always_inline u32 lane_bits(vint mask)
{
#ifdef SIGN_BITS
	return SIGN_BITS(mask);
#else
	u32 bits = 0;

	for (u32 i = 0; i < LANES; i++)
		bits |= (u32)(mask[i] < 0) << i;
	return bits;
#endif
}

static __always_inline bool any(vint mask)
{
	return lane_bits(mask);
}

/* Each gives @b if the two are equal, or if either is NaN. */
#ifndef SMALLER
#define SMALLER(a, b) pick((a) < (b), a, b)
#define LARGER(a, b) pick((a) > (b), a, b)
#endif

/* Which NaN survives an operation depends on the order that a compiler gives its operands. */
static __always_inline vfloat canonical(vfloat value)
{
	return pick(is_nan(value), (vfloat)splat_bits(QUIET_NAN), value);
}

/* Less than a vector of bytes, without a call, and without masked moves: QEMU's can fault. */
static __always_inline void copy_short(void *dst, const void *src, u32 bytes)
{
	u32 done = 0;

	UNROLL
	for (u32 shift = 1; shift <= 6; shift++) {
		u32 piece = sizeof(vfloat) >> shift;

		if (piece && bytes & piece) {
			__builtin_memcpy((u8 *)dst + done, (const u8 *)src + done, piece);
			done += piece;
		}
	}
}

#endif
