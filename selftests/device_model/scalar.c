// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The interpreter and the device library, against the host's own arithmetic. */
#include <fenv.h>

#include "kernels/instructions.h"
#include "selftests/common/acl.h"
#include "selftests/common/numbers.h"

DEVICE_FIXTURE

static const unsigned char scalar_elf[] = {
#embed "selftests/device_model/kernels/scalar.elf"
};

#define BOX 0xffffffff00000000
#define TIES_AWAY (-1)

#define BITS_AS(type, value)         \
	((union {                    \
		 typeof(value) from; \
		 type to;            \
	 }){ value }                 \
		 .to)
#define W(value) ((int64_t)(int32_t)(value))
#define SIGNED(value) ((__int128)(int64_t)(value))
#define QUOTIENT(a, b) ((b) ? (uint64_t)((a) / (b)) : UINT64_MAX)
#define REMAINDER(a, b) ((b) ? (a) % (b) : (a))
#define RAW_S(reg) ((reg) >= BOX ? (reg) : BOX | 0x7fc00000)
#define RAW_D(reg) (reg)
#define S(reg) BITS_AS(float, (uint32_t)RAW_S(reg))
#define D(reg) BITS_AS(double, reg)
#define CLASS(value) class_bit(fpclassify(value), signbit(value), issignaling(value))
#define ROUNDED_S(value, mode) OF_S((float)rounded(value, mode, true))
#define ROUNDED_D(value, mode) OF_D((double)rounded(value, mode, false))

static uint64_t OF_S(float value)
{
	return BOX | (isnan(value) ? 0x7fc00000 : BITS_AS(uint32_t, value));
}

static uint64_t OF_D(double value)
{
	return isnan(value) ? 0x7ff8000000000000 : BITS_AS(uint64_t, value);
}

static uint64_t class_bit(int class, bool negative, bool signalling)
{
	switch (class) {
	case FP_INFINITE:
		return negative ? 1 << 0 : 1 << 7;
	case FP_NORMAL:
		return negative ? 1 << 1 : 1 << 6;
	case FP_SUBNORMAL:
		return negative ? 1 << 2 : 1 << 5;
	case FP_ZERO:
		return negative ? 1 << 3 : 1 << 4;
	default:
		return signalling ? 1 << 8 : 1 << 9;
	}
}

static long double rounded(long double value, int mode, bool single)
{
	volatile long double input = value, result;

	if (mode == TIES_AWAY) {
		long double inner = rounded(value, FE_TOWARDZERO, single);
		long double outer = rounded(value, value < 0 ? FE_DOWNWARD : FE_UPWARD, single);

		return fabsl(value - inner) < fabsl(outer - value) ? inner : outer;
	}
	fesetround(mode);
	result = single ? (long double)(float)input : (long double)(double)input;
	fesetround(FE_TONEAREST);
	return result;
}

static uint64_t to_integer(long double value, int mode, long double low, long double high)
{
	if (mode == FE_TONEAREST)
		value = roundevenl(value);
	else if (mode == TIES_AWAY)
		value = roundl(value);
	else if (mode == FE_TOWARDZERO)
		value = truncl(value);
	else
		value = mode == FE_UPWARD ? ceill(value) : floorl(value);
	return (uint64_t)(__int128)(isnan(value) ? high : fminl(fmaxl(value, low), high));
}

static uint64_t awkward_register(void)
{
	static const uint64_t integers[] = {
		0,
		1,
		31,
		32,
		63,
		64,
		UINT64_MAX,
		INT64_MAX,
		1UL << 63,
		INT32_MAX,
		1UL << 31,
		UINT32_MAX,
		-(1UL << 31),
		(1 << 24) + 1,
		(1 << 24) + 3,
		(1UL << 53) + 1,
		-(1UL << 53) - 3,
		BOX | 0x7f800001,
		0x7ff0000000000001,
	};
	static const double reals[] = { 0,	0.5,	      1.5,	 2.5,	   0.49999,
					1,	0x1p31 - 0.5, 0x1p31,	 0x1p32,   0x1p63,
					0x1p64, 0x1p-140,     0x1p-1060, INFINITY, NAN,
					3e38,	1e300 };
	double real = random_bits() % 2 ? PICK(reals) :
					  ldexp(random_real(), random_between(-3, 66));

	real = random_bits() % 2 ? -real : real;
	switch (random_bits() % 6) {
	case 0:
		return PICK(integers);
	case 1:
		return (int64_t)random_bits() >> random_bits() % 64;
	case 2:
		return BITS_AS(uint64_t, real);
	case 3:
		return BOX | random_bits();
	default:
		return random_bits() % 3 ? BOX | BITS_AS(uint32_t, (float)real) :
					   BITS_AS(uint64_t, real);
	}
}

#define NAME(assembly, meaning) assembly,
#define MEANING(assembly, meaning) (uint64_t)(meaning),

TEST_F(device, each_instruction)
{
	static const char *const names[] = { INSTRUCTIONS(NAME) };
	uint64_t *results = pinned_memory(_metadata, countof(names) * sizeof(*results));
	aclrtFuncHandle kernel = KERNEL(scalar_elf, "each_instruction");

	for (int round = 0; round < repeats(20000, 1000); round++) {
		uint64_t a = awkward_register(), b = awkward_register(), c = awkward_register();
		const uint64_t expected[] = { INSTRUCTIONS(MEANING) };

		ASSERT_OK(RUN(kernel, 1, a, b, c, WORD(results)));
		for (size_t i = 0; i < countof(names); i++) {
			ASSERT_EQ(expected[i], results[i])
			TH_LOG("%s on %#lx, %#lx, %#lx", names[i], a, b, c);
		}
	}
}

TEST_F(device, half_precision_types)
{
	const size_t count = 4000;
	double *values = pinned_memory(_metadata, count * sizeof(*values));
	float *results = pinned_memory(_metadata, 4 * count * sizeof(*results));

	/* Short significands give ties. */
	for (size_t i = 0; i < count; i++)
		values[i] =
			i % 2 ? D(awkward_register()) :
				ldexp(random_between(-4096, 4096),
				      i % 4 ? random_between(-40, 8) : random_between(-150, 120));
	ASSERT_OK(RUN(KERNEL(scalar_elf, "through_halves"), 1, WORD(values), count, WORD(results)));
	for (size_t i = 0; i < 4 * count; i++) {
		double value = i % 4 < 2 ? values[i / 4] : (float)values[i / 4];
		double expected = stored_as(i % 2 ? VDAVINCI_TYPE_BF16 : VDAVINCI_TYPE_F16, value);

		ASSERT_TRUE(same_number(expected, results[i]))
		TH_LOG("%a gave %a, not %a", value, results[i], expected);
	}
}

TEST_F(device, statics_constants_calls_and_the_library)
{
	static const int fibonacci[] = { 0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89 };
	int (*results)[8] = pinned_memory(_metadata, countof(fibonacci) * sizeof(*results));

	ASSERT_OK(RUN(KERNEL(scalar_elf, "plain_c"), countof(fibonacci), WORD(results), 100));
	for (int block = 0; block < (int)countof(fibonacci); block++) {
		const int expected[] = { 107,
					 (block % 8) * (block % 8),
					 fibonacci[block],
					 countof(fibonacci),
					 (int)(1000 * exp(block / 8.0)),
					 0,
					 8,
					 (int)floor(sqrt(block) * -10) };

		for (size_t i = 0; i < countof(expected); i++)
			EXPECT_EQ(expected[i], results[block][i]);
	}
}

TEST_F(device, a_straight_run_takes_several_slices)
{
	aclrtFuncHandle kernel = KERNEL(scalar_elf, "without_a_jump");
	uint64_t *sum = pinned_memory(_metadata, sizeof(*sum));

	ASSERT_OK(RUN(kernel, 1, WORD(sum)));
	EXPECT_EQ(STRAIGHT_STEPS, *sum);
	/* The watchdog looks only between slices. */
	ASSERT_OK(aclrtSetOpExecuteTimeOutV2(1000, &(uint64_t){ 0 }));
	EXPECT_ERROR(ACL_ERROR_RT_VECTOR_CORE_TIMEOUT, RUN(kernel, 1, WORD(sum)), "timeout");
}

TEST_HARNESS_MAIN
