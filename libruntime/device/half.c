// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What the compiler calls for _Float16 and __bf16, which the scalar unit does not have. */
#include <stdint.h>

#define F16_FRACTION 10
#define F16_BIAS 15
#define BF16_FRACTION 7
#define BF16_BIAS 127

union double_bits {
	double value;
	uint64_t bits;
};

union half_bits {
	_Float16 half;
	__bf16 brain;
	uint16_t bits;
};

/* Every float is a double, so one rounding from there serves both. */
static uint16_t narrow(double value, int fraction_bits, int bias)
{
	uint64_t bits = (union double_bits){ value }.bits;
	uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52, kept, dropped, half;
	uint32_t sign = bits >> 63 << 15, infinity = (2U * bias + 1) << fraction_bits;
	int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
	int shift = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);

	if (__builtin_isnan(value))
		return infinity | 1U << (fraction_bits - 1);
	if (shift > 54)
		return sign;

	half = 1ULL << (shift - 1);
	kept = significand >> shift;
	dropped = significand & (2 * half - 1);
	kept += dropped > half || (dropped == half && kept & 1);
	/* The leading bit carries into the exponent, as does a rounding up. */
	kept += (uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits;
	return sign | (kept < infinity ? kept : infinity);
}

_Float16 __truncdfhf2(double value)
{
	return (union half_bits){ .bits = narrow(value, F16_FRACTION, F16_BIAS) }.half;
}

_Float16 __truncsfhf2(float value)
{
	return __truncdfhf2(value);
}

__bf16 __truncdfbf2(double value)
{
	return (union half_bits){ .bits = narrow(value, BF16_FRACTION, BF16_BIAS) }.brain;
}

__bf16 __truncsfbf2(float value)
{
	return __truncdfbf2(value);
}

float __extendhfsf2(_Float16 half)
{
	uint32_t bits = (union half_bits){ half }.bits;
	uint32_t exponent = bits >> F16_FRACTION & 31, fraction = bits & ((1 << F16_FRACTION) - 1);
	float size = (float)fraction * 0x1p-24F;

	if (exponent == 31)
		size = fraction ? __builtin_nanf("") : __builtin_inff();
	else if (exponent)
		size = (size + 0x1p-14F) * (float)(1U << (exponent - 1));
	return bits >> 15 ? -size : size;
}
