// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The vector unit. */
#include "tiles.h"

static double awkward_real(void)
{
	static const double edges[] = { NAN,	  INFINITY, -INFINITY, 0,     -0.0,
					0x1p-140, 2.5,	    -3.5,      0x1p24 };

	return random_bits() % 32 ? random_between(-64, 64) / 8.0 : PICK(edges);
}

/* The baseline level rounds each product. */
static float multiply_add(float a, float b, float c)
{
	return strcmp(aclextGetDeviceInfo()->simd, "baseline") != 0 ? fmaf(a, b, c) : a * b + c;
}

static float apply(uint32_t op, float v, float x, float y)
{
	/* clang-format off */
	switch (op) {
	case VDAVINCI_STEP_ABS:		return fabsf(v);
	case VDAVINCI_STEP_RECIPROCAL:	return 1 / v;
	case VDAVINCI_STEP_SQRT:	return sqrtf(v);
	case VDAVINCI_STEP_ROUND:	return roundevenf(v);
	case VDAVINCI_STEP_LOAD:	return x;
	case VDAVINCI_STEP_ADD:		return v + x;
	case VDAVINCI_STEP_SUB:		return v - x;
	case VDAVINCI_STEP_MUL:		return v * x;
	case VDAVINCI_STEP_DIV:		return v / x;
	case VDAVINCI_STEP_MIN:		return v == x ? v : fminimumf(v, x);
	case VDAVINCI_STEP_MAX:		return v == x ? v : fmaximumf(v, x);
	case VDAVINCI_STEP_LESS:	return v < x ? 1 : 0;
	case VDAVINCI_STEP_EQUAL:	return v == x ? 1 : 0;
	case VDAVINCI_STEP_GREATER:	return v > x ? 1 : 0;
	case VDAVINCI_STEP_AT_MOST:	return v <= x ? 1 : 0;
	case VDAVINCI_STEP_AT_LEAST:	return v >= x ? 1 : 0;
	case VDAVINCI_STEP_ADD_PRODUCT:	return multiply_add(x, y, v);
	case VDAVINCI_STEP_MUL_ADD:	return multiply_add(v, x, y);
	case VDAVINCI_STEP_SELECT:	return v != 0 ? x : y;
	default:			return v;
	}
	/* clang-format on */
}

static float evaluate(const struct vdavinci_vector *vector, int64_t p, int64_t r, int64_t c)
{
	float v = (float)element(&vector->src, p, r, c), args[VDAVINCI_ARG_INPUT3 + 1] = {};

	for (int i = 0; i < VDAVINCI_MAX_INPUTS && vector->chain.input[i].type; i++)
		args[VDAVINCI_ARG_INPUT0 + i] = (float)element(&vector->chain.input[i], p, r, c);
	for (uint32_t i = 0; i < vector->chain.length; i++) {
		const struct vdavinci_step *step = &vector->chain.step[i];

		args[VDAVINCI_ARG_IMMEDIATE] = step->immediate;
		if (step->op == VDAVINCI_STEP_SAVE)
			args[VDAVINCI_ARG_SAVED] = v;
		v = apply(step->op, v, args[step->x], args[step->y]);
	}
	return v;
}

static void random_chain(struct vdavinci_chain *chain, int inputs)
{
	bool saved = false;

	chain->length = random_between(0, random_bits() % 2 ? 3 : VDAVINCI_MAX_STEPS);
	for (uint32_t i = 0; i < chain->length; i++) {
		const int ops[] = { random_between(VDAVINCI_STEP_SAVE, VDAVINCI_STEP_ROUND),
				    random_between(VDAVINCI_STEP_LOAD, VDAVINCI_STEP_AT_LEAST),
				    random_between(VDAVINCI_STEP_ADD_PRODUCT,
						   VDAVINCI_STEP_SELECT) };
		int arity = random_between(0, 2);
		uint8_t args[2] = {};

		for (int a = 0; a < arity; a++) {
			args[a] =
				random_between(VDAVINCI_ARG_IMMEDIATE, VDAVINCI_ARG_SAVED + inputs);
			if (args[a] == VDAVINCI_ARG_SAVED && !saved)
				args[a] = VDAVINCI_ARG_IMMEDIATE;
		}
		chain->step[i] = (struct vdavinci_step){ ops[arity], args[0], args[1], 0,
							 (float)random_real() };
		saved |= ops[arity] == VDAVINCI_STEP_SAVE;
	}
}

/* In the order that the ISA states. */
static float reduce_row(const struct vdavinci_vector *vector, int64_t p, int64_t r)
{
	static const uint32_t ops[] = { 0, VDAVINCI_STEP_ADD, VDAVINCI_STEP_MIN,
					VDAVINCI_STEP_MAX };
	static const float neutral[] = { 0, 0, INFINITY, -INFINITY };
	uint32_t op = ops[vector->reduction];
	float partial[32];

	for (int i = 0; i < 32; i++)
		partial[i] = neutral[vector->reduction];
	for (int64_t c = 0; c < vector->shape[2]; c++)
		partial[c % 32] = apply(op, partial[c % 32], evaluate(vector, p, r, c), 0);
	for (int half = 16; half; half /= 2) {
		for (int i = 0; i < half; i++)
			partial[i] = apply(op, partial[i], partial[i + half], 0);
	}
	return partial[0];
}

TEST_F(device, random_chains_and_reductions)
{
	for (int round = 0; round < repeats(1200, 60); round++, pool_used = 0) {
		bool long_rows = round % 8 == 0, plain = round % 3 == 0;
		struct vdavinci_vector vector = {
			{ random_between(1, 2), random_between(1, long_rows ? 2 : 20),
			  random_between(1, long_rows ? 2500 : 200) },
			round % 2 ? random_between(1, 3) : 0,
		};
		double (*generate)(void) = vector.reduction ? random_real : awkward_real;
		const uint32_t per_row[] = { vector.shape[0], vector.shape[1], 1 };
		int inputs = random_between(0, VDAVINCI_MAX_INPUTS);
		size_t start;

#define ANY_TYPE \
	(plain ? VDAVINCI_TYPE_F32 : (uint32_t)random_between(VDAVINCI_TYPE_F32, VDAVINCI_TYPE_I32))
		random_chain(&vector.chain, inputs);
		vector.src = OPERAND(vector.shape, ANY_TYPE, ANY_INPUT, generate);
		for (int i = 0; i < inputs; i++)
			vector.chain.input[i] =
				OPERAND(vector.shape, ANY_TYPE, ANY_INPUT, generate);
		if (vector.reduction)
			vector.reduced = OPERAND(per_row, PICK(float_types), ANY_OUTPUT, nullptr);
		start = pool_used;
		if (round % 4 != 1)
			vector.dst = OPERAND(vector.shape, ANY_TYPE, ANY_OUTPUT, nullptr);
		vector.dst.flags = round % 4 == 0 ? VDAVINCI_OPERAND_STREAMING : 0;

		ASSERT_OK(ISSUE(MAP, vector, vector));
		if (vector.reduction)
			FOR_EACH_ELEMENT(per_row)
		ASSERT_NUMBER(reduce_row(&vector, p, r), &vector.reduced, p, r, c);
		if (!vector.dst.type)
			continue;
		FOR_EACH_ELEMENT(vector.shape)
		ASSERT_NUMBER(evaluate(&vector, p, r, c), &vector.dst, p, r, c);
		expect_gaps_untouched(_metadata, &vector.dst, vector.shape, start);
	}
}

static double exponent(void)
{
	static const double edges[] = { NAN,   INFINITY, -INFINITY, 0,	 88.72,
					88.73, -103.9,	 -104.1,    1e30 };

	return random_bits() % 64 ? random_real() * (random_bits() % 2 ? 110 : 1) : PICK(edges);
}

TEST_F(device, exp_is_within_two_ulp)
{
	struct vdavinci_vector vector = { { 1, 1, repeats(1 << 16, 1 << 12) },
					  .chain = { 1, .step = { { VDAVINCI_STEP_EXP } } } };

	vector.src = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, exponent);
	vector.dst = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, nullptr);
	ASSERT_OK(ISSUE(MAP, vector, vector));
	FOR_EACH_ELEMENT(vector.shape)
	{
		double exact = exp(element(&vector.src, p, r, c)),
		       found = element(&vector.dst, p, r, c);
		double ulp = nextafterf((float)exact, INFINITY) - (float)exact;

		ASSERT_TRUE(same_number((float)exact, found) || fabs(found - exact) <= 2 * ulp)
		TH_LOG("exp(%a) is %a, not %a", element(&vector.src, p, r, c), found, exact);
	}
}

static double any_size(void)
{
	return ldexp(random_real(),
		     random_bits() % 4 ? random_between(-3, 4) : random_between(-30, 27));
}

TEST_F(device, functions_are_within_their_bounds)
{
	static const struct {
		uint8_t op;
		double (*exact)(double);
		double relative, absolute;
	} functions[] = {
		{ VDAVINCI_STEP_FLOOR, floor },		 { VDAVINCI_STEP_LOG, log, 0x1p-21 },
		{ VDAVINCI_STEP_LOG1P, log1p, 0x1p-21 }, { VDAVINCI_STEP_EXPM1, expm1, 0x1p-21, 0 },
		{ VDAVINCI_STEP_TANH, tanh, 0x1p-21 },	 { VDAVINCI_STEP_ERF, erf, 0x1p-21 },
		{ VDAVINCI_STEP_SIN, sin, 0, 0x1p-22 },	 { VDAVINCI_STEP_COS, cos, 0, 0x1p-22 },
	};
	struct vdavinci_vector vector = { { 1, 1, repeats(1 << 16, 1 << 9) }, .chain.length = 1 };

	vector.src = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, any_size);
	vector.dst = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, nullptr);
	for (size_t i = 0; i < countof(functions); i++) {
		vector.chain.step[0].op = functions[i].op;
		ASSERT_OK(ISSUE(MAP, vector, vector));
		FOR_EACH_ELEMENT(vector.shape)
		{
			double x = element(&vector.src, p, r, c), exact = functions[i].exact(x),
			       found = element(&vector.dst, p, r, c);

			ASSERT_TRUE(same_number((float)exact, found) ||
				    fabs(found - exact) <= functions[i].relative * fabs(exact) +
								   functions[i].absolute)
			TH_LOG("step %d of %a is %a, not %a", functions[i].op, x, found, exact);
		}
	}
}

static double power_of_two(void)
{
	return random_between(-300, 300);
}

TEST_F(device, adding_to_the_exponent_scales_and_flushes)
{
	struct vdavinci_vector vector = {
		{ 1, 1, 2000 },
		.chain = { 1, .step = { { VDAVINCI_STEP_SCALE2, VDAVINCI_ARG_INPUT0 } } }
	};

	vector.src = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, awkward_real);
	vector.chain.input[0] = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, power_of_two);
	vector.dst = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, nullptr);
	ASSERT_OK(ISSUE(MAP, vector, vector));
	FOR_EACH_ELEMENT(vector.shape)
	{
		double x = element(&vector.src, p, r, c),
		       scaled = ldexp(x, (int)element(vector.chain.input, p, r, c));

		ASSERT_NUMBER(fabs(x) < 0x1p-126 || fabs(scaled) < 0x1p-126 ? 0 : scaled,
			      &vector.dst, p, r, c);
	}
}

TEST_F(device, a_conversion_in_place)
{
	struct vdavinci_vector vector = { { 1, 3, 29 } };

	vector.dst = vector.src = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PITCHED, nullptr);
	vector.dst.type = VDAVINCI_TYPE_I32;
	FOR_EACH_ELEMENT(vector.shape) set_element(&vector.src, p, r, c, (double)(r + c));
	ASSERT_OK(ISSUE(MAP, vector, vector));
	FOR_EACH_ELEMENT(vector.shape) ASSERT_NUMBER((double)(r + c), &vector.dst, p, r, c);
}

TEST_F(device, a_zero_row_stride_reduces_columns)
{
	for (size_t i = 0; i < countof(float_types); i++) {
		struct vdavinci_vector vector = {
			{ 1, 20, 45 },
			.chain = { 1, .step = { { VDAVINCI_STEP_ADD, VDAVINCI_ARG_INPUT0 } } },
		};

		vector.chain.input[0] =
			OPERAND(vector.shape, float_types[i], PITCHED, small_integer);
		vector.dst = vector.src = OPERAND(vector.shape, float_types[i], SAME_ROWS, nullptr);
		FOR_EACH_ELEMENT(vector.shape) set_element(&vector.dst, p, r, c, 0);
		ASSERT_OK(ISSUE(MAP, vector, vector));
		for (int64_t column = 0; column < 45; column++) {
			double sum = 0;

			for (int64_t row = 0; row < 20; row++)
				sum += element(vector.chain.input, 0, row, column);
			ASSERT_NUMBER(sum, &vector.dst, 0, 0, column);
		}
	}
}

TEST_F(device, invalid_chains_fault)
{
	struct vdavinci_vector vector = {
		{ 1, 2, 3 },
		.chain = { 1, .step = { { VDAVINCI_STEP_ADD, VDAVINCI_ARG_IMMEDIATE } } }
	};

	vector.dst = vector.src = OPERAND(vector.shape, VDAVINCI_TYPE_F32, PACKED, small_integer);
	ASSERT_OK(ISSUE(MAP, vector, vector));
#define EXPECT_INVALID(...) EXPECT_FAULT_WITH(MAP, vector, vector, __VA_ARGS__, "descriptor")
	EXPECT_INVALID(chain.length, 2);
	EXPECT_INVALID(chain.length, VDAVINCI_MAX_STEPS + 1);
	EXPECT_INVALID(chain.lane_type, UINT32_MAX);
	EXPECT_INVALID(chain.step[0].op, 127);
	EXPECT_INVALID(chain.step[0].x, VDAVINCI_ARG_NONE);
	EXPECT_INVALID(chain.step[0].x, VDAVINCI_ARG_SAVED);
	EXPECT_INVALID(chain.step[0].x, VDAVINCI_ARG_INPUT0);
	EXPECT_INVALID(chain.step[0].x, UINT8_MAX);
	EXPECT_INVALID(chain.step[0].y, VDAVINCI_ARG_IMMEDIATE);
	EXPECT_INVALID(chain.step[0].pad, 1);
	EXPECT_INVALID(reduction, VDAVINCI_REDUCE_SUM);
	EXPECT_INVALID(reduced, vector.dst);
	EXPECT_INVALID(dst, (struct vdavinci_operand){});
	EXPECT_INVALID(chain.lane_type, VDAVINCI_LANES_I64);
	EXPECT_FAULT_WITH(MAP, vector, vector, shape[2], 32769, "too large");
}

TEST_HARNESS_MAIN
