/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Where RISC-V's floating point is not simply C's. For the interpreter only. */
#ifndef VD_SCALAR_FLOAT_H
#define VD_SCALAR_FLOAT_H

#include "../simd/view.h"
#include "decode.h"

#ifdef __CHECKER__
/* sparse does not know these. */
float __builtin_sqrtf(float value);
double __builtin_sqrt(double value);
#endif

#define NAN_BOX 0xffffffff00000000ULL
#define QUIET_NAN_S 0x7fc00000U
#define QUIET_NAN_D 0x7ff8000000000000ULL
#define SIGN_S (1ULL << 31)
#define SIGN_D (1ULL << 63)

/* A single is kept NaN-boxed in a 64-bit register; anything else there reads as NaN. */
static __always_inline u64 bits_S(u64 reg)
{
	return likely(reg >= NAN_BOX) ? (u32)reg : QUIET_NAN_S;
}

static __always_inline u64 bits_D(u64 reg)
{
	return reg;
}

/* Straight from memory into a float register, which spares a trip through an integer one. */
static __always_inline float value_S(const u64 *reg)
{
	bool boxed = READ_AS(u32, (const u8 *)reg + sizeof(float)) == U32_MAX;

	return likely(boxed) ? READ_AS(float, reg) : __builtin_nanf("");
}

static __always_inline double value_D(const u64 *reg)
{
	return READ_AS(double, reg);
}

static __always_inline u64 box_S(u64 bits)
{
	return bits | NAN_BOX;
}

static __always_inline u64 box_D(u64 bits)
{
	return bits;
}

static __always_inline u64 to_x_S(u64 reg)
{
	return (s32)reg;
}

static __always_inline u64 to_x_D(u64 reg)
{
	return reg;
}

#ifdef __x86_64__
/* The interpreter is built for every x86-64, so the compiler may not emit an FMA by itself. */
#define FUSE(suffix, builtin, has_fma, a, b, c)                                               \
	do {                                                                                  \
		if (likely(has_fma))                                                          \
			__asm__("vfmadd231" suffix " %2, %1, %0" : "+x"(c) : "x"(a), "x"(b)); \
		else                                                                          \
			(c) += (a) * (b);                                                     \
	} while (0)
#else
#define FUSE(suffix, builtin, has_fma, a, b, c) ((void)(has_fma), (c) = builtin(a, b, c))
#endif

#define FLOAT_HELPERS(p, type, integer, suffix, fma_builtin)                       \
	union float_##p {                                                          \
		type value;                                                        \
		integer bits;                                                      \
	};                                                                         \
                                                                                   \
	static __always_inline u64 result_##p(type value)                          \
	{                                                                          \
		if (unlikely(value != value))                                      \
			return box_##p(QUIET_NAN_##p);                             \
		return box_##p((union float_##p){ .value = value }.bits);          \
	}                                                                          \
                                                                                   \
	static __always_inline u64 fused_##p(bool has_fma, type a, type b, type c) \
	{                                                                          \
		FUSE(suffix, fma_builtin, has_fma, a, b, c);                       \
		return result_##p(c);                                              \
	}                                                                          \
                                                                                   \
	/* NaN only if both are, and -0 is less than +0. */                        \
	static inline u64 extreme_##p(u64 first, u64 second, bool max)             \
	{                                                                          \
		type a = value_##p(&first), b = value_##p(&second);                \
                                                                                   \
		if (a != a || b != b)                                              \
			return result_##p(a != a ? b : a);                         \
		if (a == b)                                                        \
			return max ? first & second : first | second;              \
		return (a < b) == max ? second : first;                            \
	}

FLOAT_HELPERS(S, float, u32, "ss", __builtin_fmaf)
FLOAT_HELPERS(D, double, u64, "sd", __builtin_fma)

#define PRECISION_S 24
#define PRECISION_D 53

static inline u64 classify(u64 bits, u64 sign, u32 precision)
{
	u64 smallest_normal = 1ULL << (precision - 1);
	u64 magnitude = bits & (sign - 1);
	u64 infinity = sign - smallest_normal;
	u32 rank;

	if (magnitude > infinity)
		return magnitude & smallest_normal >> 1 ? 1 << 9 : 1 << 8;
	rank = (magnitude > 0) + (magnitude >= smallest_normal) + (magnitude == infinity);
	return 1ULL << (bits & sign ? 3 - rank : 4 + rank);
}

/* Whether a magnitude rounds up, given the part that is dropped and the size of a half. */
static inline bool rounds_up(u32 mode, bool negative, u64 kept, u64 dropped, u64 half)
{
	switch (mode) {
	case VD_ROUND_NEAREST_EVEN:
		return dropped > half || (dropped == half && kept & 1);
	case VD_ROUND_NEAREST_AWAY:
		return dropped >= half;
	case VD_ROUND_TOWARD_ZERO:
		return false;
	default:
		return dropped && negative == (mode == VD_ROUND_DOWN);
	}
}

static inline u64 to_integer(double value, u32 kind, u32 mode)
{
	u64 highest = (kind & VD_INTEGER_64 ? U64_MAX : U32_MAX) >> !(kind & VD_INTEGER_UNSIGNED);
	u64 lowest_magnitude = kind & VD_INTEGER_UNSIGNED ? 0 : highest + 1;
	double size = __builtin_fabs(value);
	bool negative = value < 0;
	u64 magnitude = U64_MAX, result;

	if (size < 0x1p64) {
		double fraction;

		magnitude = (u64)size;
		fraction = size - (double)magnitude;
		magnitude += rounds_up(mode, negative, magnitude,
				       (fraction > 0) + (fraction >= 0.5) + (fraction > 0.5), 2);
	}
	result = negative ? -min(magnitude, lowest_magnitude) : min(magnitude, highest);
	return kind & VD_INTEGER_64 ? result : (u64)(s32)result;
}

/* The result has at most @precision significant bits. */
static inline double from_integer(u64 reg, u32 kind, u32 mode, u32 precision)
{
	bool is_signed = !(kind & VD_INTEGER_UNSIGNED), negative;
	u64 magnitude, unit = 1;

	if (!(kind & VD_INTEGER_64))
		reg = is_signed ? (u64)(s32)reg : (u32)reg;
	negative = is_signed && (s64)reg < 0;
	magnitude = negative ? -reg : reg;

	if (magnitude >> precision) {
		u32 shift = 64 - __builtin_clzll(magnitude) - precision;
		u64 kept = magnitude >> shift;

		unit <<= shift;
		magnitude =
			kept + rounds_up(mode, negative, kept, magnitude & (unit - 1), unit / 2);
	}
	return (double)(s64)(negative ? -magnitude : magnitude) * (double)(s64)unit;
}

#endif
