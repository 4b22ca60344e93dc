// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The portable reference: nothing but the compiler's generic vectors. */
#define LANES 4
#include "lanes.h"

#define LEVEL vd_simd_baseline
#define LEVEL_NAME "baseline"
#define LEVEL_FEATURES 0
#define PANEL_VECTORS 2
#define PACKED_PAIRS 0
/* As the widest level has it, so that every machine tests that packing. */
#define INTEGER_GROUP 4

#ifdef __FP_FAST_FMAF
static __always_inline vfloat multiply_add(vfloat a, vfloat b, vfloat c)
{
	for (u32 i = 0; i < LANES; i++)
		c[i] = __builtin_fmaf(a[i], b[i], c[i]);
	return c;
}
#else
static __always_inline vfloat multiply_add(vfloat a, vfloat b, vfloat c)
{
	return a * b + c;
}
#endif

static __always_inline vword add_integer_products(vword a, vword b, vword sum)
{
	for (u32 shift = 0; shift < 32; shift += 8)
		sum += (vword)((vint)(a << (24 - shift)) >> 24) * (b >> shift & 0xff);
	return sum;
}

static __always_inline vfloat square_root(vfloat value)
{
	for (u32 i = 0; i < LANES; i++)
		value[i] = __builtin_sqrtf(value[i]);
	return value;
}

static __always_inline vword widen_halves(vhalf halves)
{
	return __builtin_convertvector(halves, vword);
}

#define stream_floats(address, value) store_floats(address, value)
#define end_streaming() ((void)0)

#define REBIAS ((127 - 15) << 23)

static __always_inline vfloat half_to_float(vhalf half)
{
	vint bits = (vint)widen_halves(half), magnitude = bits & 0x7fff;
	vint denormal = (vint)(__builtin_convertvector(magnitude, vfloat) * 0x1p-24F);
	vint special = magnitude << 13 | pick_bits(magnitude > 0x7c00, splat_bits(QUIET_NAN),
						   splat_bits(INFINITY_BITS));
	vint result = pick_bits(magnitude >= 0x7c00, special, (magnitude << 13) + REBIAS);

	result = pick_bits(magnitude < 0x400, denormal, result);
	return (vfloat)((vword)result | ((vword)bits & 0x8000) << 16);
}

static __always_inline vhalf float_to_half(vfloat value)
{
	vint magnitude = (vint)value & MAGNITUDE;
	/* Adding a half leaves the value, rounded by the FPU, in units of 2^-24. */
	vint denormal = (vint)((vfloat)magnitude + 0.5F) - (vint)splat(0.5F);
	vint normal = (magnitude - REBIAS + 0xfff + (magnitude >> 13 & 1)) >> 13;
	vint result = pick_bits((vfloat)magnitude < 0x1p-14F, denormal, normal);

	result = pick_bits((vfloat)magnitude >= 0x1p16F, splat_bits(0x7c00), result);
	result = pick_bits(is_nan(value), 0x7e00 | (magnitude >> 13 & 0x3ff), result);
	return __builtin_convertvector((vword)result | ((vword)value >> 16 & 0x8000), vhalf);
}

#include "routines.h"
