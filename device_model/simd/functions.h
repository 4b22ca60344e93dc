/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Element-wise functions. */
#ifndef VD_FUNCTIONS_H
#define VD_FUNCTIONS_H

#include "lanes.h"

static __always_inline vfloat minimum(vfloat v, vfloat x)
{
	return pick((x < v) | is_nan(x), x, v);
}

static __always_inline vfloat maximum(vfloat v, vfloat x)
{
	return pick((x > v) | is_nan(x), x, v);
}

static __always_inline vfloat absolute(vfloat v)
{
	return (vfloat)((vint)v & MAGNITUDE);
}

static __always_inline vfloat round_to_even(vfloat v)
{
	/* From 2^23 on, a float has no bits for a fraction. */
	vfloat size = absolute(v);
	vfloat rounded = pick(size < 0x1p23F, (size + 0x1p23F) - 0x1p23F, size);

	return (vfloat)((vint)rounded | ((vint)v & ~MAGNITUDE));
}

static __always_inline vfloat power_of_two(vint exponent)
{
	return (vfloat)((vword)(exponent + 127) << 23);
}

/* e^v = 2^n e^r with |r| <= ln(2) / 2, where the series to r^7 is good to a tenth of an ulp. */
static __always_inline vfloat exponential(vfloat v)
{
	static const float series[] = { 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1 };
	const vfloat shifter = splat(0x1.8p23F);
	vint underflows = v < -104.0F, exponent;
	vfloat n, r, sum = splat(1.0F / 5040);

	/* A masked score is -inf, and computing its zero through denormals is slow on Intel. */
	v = pick(v > 89.0F, splat(89), pick(underflows, (vfloat){}, v));
	n = multiply_add(v, splat(0x1.715476p0F), shifter);
	exponent = (vint)((vword)n - (vword)shifter);
	n -= shifter;
	r = multiply_add(n, splat(-0x1.62e4p-1F), v);
	r = multiply_add(n, splat(-0x1.7f7d1cp-20F), r);
	UNROLL
	for (u32 i = 0; i < sizeof(series) / sizeof(*series); i++)
		sum = multiply_add(sum, r, splat(series[i]));

	/* In two factors, so that each is a normal number. */
	sum = sum * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
	return pick(underflows, (vfloat){}, sum);
}

#endif
