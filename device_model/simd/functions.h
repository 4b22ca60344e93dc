/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Element-wise functions. */
#ifndef VD_FUNCTIONS_H
#define VD_FUNCTIONS_H

#include "lanes.h"

static __always_inline vfloat minimum(vfloat v, vfloat x)
{
	return (vfloat)((vint)SMALLER(x, v) | is_nan(x));
}

static __always_inline vfloat maximum(vfloat v, vfloat x)
{
	return (vfloat)((vint)LARGER(x, v) | is_nan(x));
}

static __always_inline vfloat absolute(vfloat v)
{
	return (vfloat)((vint)v & MAGNITUDE);
}

static __always_inline vfloat round_to_even(vfloat v)
{
#ifdef ROUND_TO_EVEN
	return ROUND_TO_EVEN(v);
#else
	/* From 2^23 on, a float has no bits for a fraction. */
	vfloat size = absolute(v);
	vfloat rounded = pick(size < 0x1p23F, (size + 0x1p23F) - 0x1p23F, size);

	return (vfloat)((vint)rounded | ((vint)v & ~MAGNITUDE));
#endif
}

static __always_inline vfloat power_of_two(vint exponent)
{
	return (vfloat)((vword)(exponent + 127) << 23);
}

/*
 * The hot functions take up to this many vectors, an operation at a time. One vector after another
 * would be chains of dependent instructions, longer than a CPU can look ahead.
 */
#define ABREAST 4
#define EACH_OF(array, expression)      \
	UNROLL                          \
	for (u32 i = 0; i < count; i++) \
	(array)[i] = (expression)

/* The coefficients are those of the highest power first. */
#define POLYNOMIALS(results, x, ...)                                                            \
	do {                                                                                    \
		static const float coefficients[] = { __VA_ARGS__ };                            \
                                                                                                \
		EACH_OF(results, splat(coefficients[0]));                                       \
		UNROLL                                                                          \
		for (u32 term = 1; term < sizeof(coefficients) / sizeof(float); term++) {       \
			EACH_OF(results,                                                        \
				multiply_add((results)[i], (x)[i], splat(coefficients[term]))); \
		}                                                                               \
	} while (0)
#define POLYNOMIAL(x, ...)                               \
	({                                               \
		const u32 count = 1;                     \
		vfloat horner;                           \
                                                         \
		POLYNOMIALS(&horner, &(x), __VA_ARGS__); \
		horner;                                  \
	})

/* e^v = 2^n e^r with |r| <= ln(2) / 2, where this minimax fit is good to a twentieth of an ulp. */
static __always_inline void exponentials(vfloat *v, u32 count, bool extreme)
{
	const vfloat shifter = splat(0x1.8p23F);
	vfloat shifted[ABREAST], r[ABREAST], sum[ABREAST];

	EACH_OF(shifted, multiply_add(v[i], splat(0x1.715476p0F), shifter));
	EACH_OF(r, multiply_add(shifted[i] - shifter, splat(-0x1.62e4p-1F), v[i]));
	EACH_OF(r, multiply_add(shifted[i] - shifter, splat(-0x1.7f7d1cp-20F), r[i]));
	POLYNOMIALS(sum, r, 0.00138131646F, 0.00836941414F, 0.041668456F, 0.166665152F, 0.49999994F,
		    1, 1);
	UNROLL
	for (u32 i = 0; i < count; i++) {
		/*
		 * A masked score is -inf, and computing its zero through denormals is slow on
		 * Intel.
		 */
		vint exponent = (vint)((vword)shifted[i] - (vword)shifter) &
				(absolute(v[i]) <= 104.0F);
		/* In two factors, so that each is a normal number. */
		vfloat scaled = sum[i] * power_of_two(exponent >> 1) *
				power_of_two(exponent - (exponent >> 1));

		scaled = pick(v[i] > 89.0F, (vfloat)splat_bits(INFINITY_BITS),
			      pick(v[i] < -104.0F, (vfloat){}, scaled));
		v[i] = extreme ? canonical(scaled) :
				 (vfloat)((vword)sum[i] + ((vword)shifted[i] << 23));
	}
}

static __always_inline void exponential_of_each(vfloat *v, u32 count)
{
	vfloat hidden[ABREAST];
	vint beyond = {};

	UNROLL
	for (u32 i = 0; i < count; i++)
		beyond |= (vint)splat(86) - (vint)absolute(v[i]);
	if (likely(!any(beyond))) {
		exponentials(v, count, false);
		return;
	}
	/* Or the compiler merges the two paths, and the usual one keeps all that this one needs. */
	EACH_OF(hidden, v[i]);
	asm("" : "+m"(hidden));
	EACH_OF(v, hidden[i]);
	exponentials(v, count, true);
}

static __always_inline vfloat exponential(vfloat v)
{
	exponential_of_each(&v, 1);
	return v;
}

static __always_inline vfloat round_below(vfloat v)
{
	vfloat nearest = round_to_even(v);

	return pick(nearest > v, nearest - 1, nearest);
}

static __always_inline vfloat with_sign_of(vfloat size, vfloat v)
{
	return (vfloat)((vint)size | ((vint)v & ~MAGNITUDE));
}

static __always_inline vfloat add_to_exponent(vfloat v, vfloat x)
{
	vint change = __builtin_convertvector(
		pick(x > -512, pick(x < 512, x, splat(512)), splat(-512)), vint);
	vint own = (vint)v >> 23 & 0xff, exponent = own + change, sign = (vint)v & ~MAGNITUDE;
	vint moved = (vint)((vword)v + ((vword)change << 23));

	moved = pick_bits(exponent >= 0xff, sign | INFINITY_BITS, moved);
	moved = pick_bits((exponent <= 0) | (own == 0), sign, moved);
	return pick(is_nan(x), x, pick(own == 0xff, v, (vfloat)moved));
}

/* Writes a positive, finite v as m 2^e, with m within a factor of sqrt(2) of 1. */
static __always_inline vfloat split_exponent(vfloat v, vfloat *e)
{
	const s32 root_half = 0x3f3504f3;
	vint denormal = v < 0x1p-126F, bits = (vint)pick(denormal, v * 0x1p24F, v) & MAGNITUDE;
	vint exponent = (bits - root_half) >> 23;

	*e = __builtin_convertvector(exponent - (denormal & 24), vfloat);
	return (vfloat)((vword)bits - ((vword)exponent << 23));
}

/* ln(m) = 2 atanh(s), where s = (m - 1) / (m + 1) is small. */
static __always_inline vfloat logarithm(vfloat v)
{
	const vfloat infinity = (vfloat)splat_bits(INFINITY_BITS);
	vfloat e, m = split_exponent(v, &e), s = (m - 1) / (m + 1), z = s * s;
	vfloat rest = s * z * POLYNOMIAL(z, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3);
	vfloat result = multiply_add(e, splat(0x1.62e4p-1F),
				     s + s + multiply_add(e, splat(0x1.7f7d1cp-20F), rest));

	result = pick(v == 0, -infinity, pick(v == infinity, v, result));
	return pick(v >= 0, result, (vfloat)splat_bits(QUIET_NAN));
}

/* The second term makes up for the rounding of the sum. */
static __always_inline vfloat logarithm_of_successor(vfloat v)
{
	vfloat sum = v + 1, result = logarithm(sum);

	return pick((sum > 0) & (v < 0x1p24F) & (v != 0), result + (v - (sum - 1)) / sum,
		    pick(v == 0, v, result));
}

static __always_inline vfloat exponential_less_one(vfloat v)
{
	vfloat series = POLYNOMIAL(v, 1.0F / 3628800, 1.0F / 362880, 1.0F / 40320, 1.0F / 5040,
				   1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1);

	return pick(absolute(v) < 1, v * series, exponential(v) - 1);
}

/* Rational minimax fits, up to 9 and 4. Beyond, they rise past 1, so the result is exactly that. */
static __always_inline void tanh_or_erf_of_each(vfloat *v, u32 count, bool erf)
{
	vfloat x[ABREAST], z[ABREAST], above[ABREAST], below[ABREAST];

	EACH_OF(x, SMALLER(splat(erf ? 5 : 11), absolute(v[i])));
	EACH_OF(z, x[i] * x[i]);
	if (erf)
		POLYNOMIALS(above, z, 1.989878e-6F, 0.000283824134F, 0.00385642052F, 0.0530194901F,
			    0.192935407F, 1.12837923F);
	else
		POLYNOMIALS(above, z, 1.34198137e-8F, 2.06612567e-5F, 0.00349899568F, 0.133839801F,
			    1);
	EACH_OF(above, above[i] * x[i]);
	if (erf)
		POLYNOMIALS(below, z, 3.74130286e-5F, 0.00117875985F, 0.0151539408F, 0.115096293F,
			    0.504317343F, 1);
	else
		POLYNOMIALS(below, z, 7.8047259e-7F, 0.000329103786F, 0.0258902051F, 0.46717301F,
			    1);
	EACH_OF(v, with_sign_of(SMALLER(splat(1), above[i] / below[i]), v[i]));
}

/*
 * Takes the whole turns off the angles of 2^28 and more, as Payne and Hanek do: of the bits of 2 /
 * pi, only 64 matter to a given exponent.
 */
static noinline void reduce_huge_angles(vdouble *angles)
{
	static const u64 two_over_pi[] = { 0xa2f9836e4e441529, 0xfc2757d1f534ddc0,
					   0xdb6295993c439041 };

	for (u32 i = 0; i < LANES; i++) {
		u32 bits = READ_AS(u32, &(float){ (float)(*angles)[i] }),
		    exponent = bits >> 23 & 0xff;
		u32 skipped = exponent - 152, shift = skipped % 64;
		u64 window, quarter_turns;

		if (exponent < 127 + 28)
			continue;
		window = two_over_pi[skipped / 64] << shift |
			 two_over_pi[skipped / 64 + 1] >> 1 >> (63 - shift);
		quarter_turns = ((bits & 0x7fffff) | 0x800000) * window;
		(*angles)[i] = (double)(s64)(bits >> 31 ? -quarter_turns : quarter_turns) *
			       0x1.921fb54442d18p-62;
	}
}

/* sin(v + quarters pi / 2). Whole quarter turns are taken off in double precision. */
static __always_inline vfloat sine(vfloat v, s32 quarters)
{
	vint finite = absolute(v) < (vfloat)splat_bits(INFINITY_BITS);
	vdouble wide = __builtin_convertvector(pick(finite, v, (vfloat){}), vdouble), turns;
	vfloat r, z, odd, even, result;
	vint quadrant;

	if (unlikely(any(absolute(v) >= 0x1p28F))) {
		vdouble reduced = wide;

		reduce_huge_angles(&reduced);
		wide = reduced;
	}
	turns = (wide * 0x1.45f306dc9c883p-1 + 0x1.8p52) - 0x1.8p52;
	r = __builtin_convertvector((wide - turns * 0x1.921fb4p0) - turns * 0x1.4442d18469899p-24,
				    vfloat);
	z = r * r;
	quadrant = __builtin_convertvector(turns, vint) + quarters;
	odd = r * POLYNOMIAL(z, 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1);
	even = POLYNOMIAL(z, -1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1);
	result = pick((quadrant & 1) != 0, even, odd);

	return pick(finite, pick((quadrant & 2) != 0, -result, result),
		    (vfloat)splat_bits(QUIET_NAN));
}

/* |v|^x for a finite v that is not zero. The exponent needs more bits than a float has. */
static __always_inline vfloat power_of_size(vfloat v, vfloat x)
{
	vfloat e, high, low, result;
	vdouble m = __builtin_convertvector(split_exponent(absolute(v), &e), vdouble);
	vdouble s = (m - 1) / (m + 1), z = s * s;
	vdouble series =
		((((z * (2.0 / 13) + 2.0 / 11) * z + 2.0 / 9) * z + 2.0 / 7) * z + 2.0 / 5) * z +
		2.0 / 3;
	vdouble exponent = (__builtin_convertvector(e, vdouble) * 0x1.62e42fefa39efp-1 +
			    s * (series * z + 2)) *
			   __builtin_convertvector(x, vdouble);

	high = __builtin_convertvector(exponent, vfloat);
	low = __builtin_convertvector(exponent - __builtin_convertvector(high, vdouble), vfloat);
	result = exponential(high);
	return pick((result > 0) & (result < (vfloat)splat_bits(INFINITY_BITS)),
		    multiply_add(result, low, result), result);
}

static __always_inline vfloat power(vfloat v, vfloat x)
{
	const vfloat infinity = (vfloat)splat_bits(INFINITY_BITS), zero = {}, one = splat(1);
	vint whole = round_to_even(x) == x, odd = whole & (round_to_even(x * 0.5F) != x * 0.5F);
	vint extreme = (v == 0) | (absolute(v) == infinity);
	vfloat result =
		pick(extreme, pick((v == 0) == (x < 0), infinity, zero), power_of_size(v, x));

	result = pick(absolute(v) == 1, one, result);
	result = pick(odd, with_sign_of(result, v), result);
	result = pick(is_nan(v) | is_nan(x) | ((v < 0) & ~extreme & ~whole),
		      (vfloat)splat_bits(QUIET_NAN), result);
	return pick((v == 1) | (x == 0), one, result);
}

#endif
