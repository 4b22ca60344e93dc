// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The cube unit, and that its instructions can express what operators need. */
#include "tiles.h"

static double product_at(const struct vdavinci_cube *cube, int64_t p, int64_t r, int64_t c)
{
	double sum = cube->init.type ? element(&cube->init, p, r, c) : 0;

	for (int64_t k = 0; k < cube->k; k++)
		sum += element(&cube->a, p, r, k) * element(&cube->b, p, k, c);
	return sum;
}

static void add_operands(TEST_STATE, struct vdavinci_cube *cube, uint32_t a_type, uint32_t b_type,
			 enum layout b_layout, double (*generate)(void))
{
	cube->a = OPERAND(SHAPE(cube->planes, cube->m, cube->k), a_type, ANY_INPUT, generate);
	cube->b = OPERAND(SHAPE(cube->planes, cube->k, cube->n), b_type, b_layout, generate);
}

/* A bias, a residual and a ReLU. */
static void add_epilogue(TEST_STATE, struct vdavinci_cube *cube, const uint32_t *shape)
{
	cube->epilogue = (struct vdavinci_chain){
		3,
		.step = { { VDAVINCI_STEP_ADD, VDAVINCI_ARG_INPUT0 },
			  { VDAVINCI_STEP_ADD, VDAVINCI_ARG_INPUT1 },
			  { VDAVINCI_STEP_MAX, VDAVINCI_ARG_IMMEDIATE } },
		.input = { OPERAND(shape, PICK(float_types), SAME_ROWS, small_integer),
			   OPERAND(shape, PICK(float_types), ANY_INPUT, small_integer) },
	};
}

static void check_exact(TEST_STATE, enum tile_instruction instruction, struct vdavinci_cube cube,
			enum layout b_layout)
{
	const uint32_t shape[] = { cube.planes, cube.m, cube.n }, a_type = PICK(float_types);
	size_t start;

	pool_used = 0;
	add_operands(_metadata, &cube, a_type, random_bits() % 4 ? a_type : PICK(float_types),
		     b_layout, small_integer);
	if (random_bits() % 2)
		cube.init = OPERAND(shape, PICK(float_types), ANY_INPUT, small_integer);
	if (random_bits() % 3 == 0)
		add_epilogue(_metadata, &cube, shape);
	start = pool_used;
	cube.out = OPERAND(shape, PICK(float_types), random_bits() % 2 ? PITCHED : ANY_OUTPUT,
			   nullptr);

	ASSERT_OK(ISSUE(instruction, cube, cube));
	FOR_EACH_ELEMENT(shape)
	{
		double sum = product_at(&cube, p, r, c);

		if (cube.epilogue.length)
			sum = fmax(0, sum + element(&cube.epilogue.input[0], p, r, c) +
					      element(&cube.epilogue.input[1], p, r, c));
		ASSERT_NUMBER(sum, &cube.out, p, r, c);
	}
	expect_gaps_untouched(_metadata, &cube.out, shape, start);
}

TEST_F(device, matmul_of_any_layout)
{
	for (int round = 0; round < repeats(500, 40); round++) {
		uint32_t n = round % 2 ? 16 * random_between(1, 6) : random_between(1, 100);

		check_exact(_metadata, MATMUL,
			    (struct vdavinci_cube){ random_between(1, 2),
						    random_between(1, round % 5 ? 14 : 60), n,
						    random_between(0, 40) },
			    ANY_INPUT);
	}
}

TEST_F(device, matmul_at_its_limits)
{
	for (int round = 0; round < repeats(4, 1); round++) {
		check_exact(_metadata, MATMUL, (struct vdavinci_cube){ 1, 2, 130, 1024 - round },
			    ANY_INPUT);
		check_exact(_metadata, MATMUL, (struct vdavinci_cube){ 1, 49, 3, 1023 + round % 2 },
			    ANY_INPUT);
		check_exact(_metadata, MATMUL, (struct vdavinci_cube){ 1, 7, 2100, 3 }, ANY_INPUT);
	}
}

TEST_F(device, matvec_of_either_layout)
{
	for (int round = 0; round < repeats(400, 40); round++)
		check_exact(_metadata, MATVEC,
			    (struct vdavinci_cube){ random_between(1, 2), random_between(1, 4),
						    random_between(1, 150), random_between(0, 70) },
			    round % 2 ? PITCHED : TRANSPOSED);
	check_exact(_metadata, MATVEC, (struct vdavinci_cube){ 1, 4, VDAVINCI_MAX_MATVEC_N, 3 },
		    PACKED);
	check_exact(_metadata, MATVEC, (struct vdavinci_cube){ 1, 4, 3, VDAVINCI_MAX_MATVEC_K },
		    TRANSPOSED);
}

static float flushed(float value)
{
	return fpclassify(value) == FP_SUBNORMAL ? 0 : value;
}

static double real_or_tiny(void)
{
	return ldexp(random_real(), random_bits() % 8 ? 0 : -128);
}

/* The bits, by the ISA's words. */
static float ordered_sum(const struct vdavinci_cube *cube, int64_t r, int64_t c, bool fused)
{
	bool pairs = cube->a.type == VDAVINCI_TYPE_BF16;
	uint32_t read_as = cube->flags ? VDAVINCI_TYPE_F16 : VDAVINCI_TYPE_F32;
	float sum = 0;

	for (int64_t step = 0; step < ALIGN(cube->k, 2); step++) {
		int64_t k = step ^ pairs;
		float a = k < cube->k ? (float)stored_as(read_as, element(&cube->a, 0, r, k)) : 0;
		float b = k < cube->k ? (float)stored_as(read_as, element(&cube->b, 0, k, c)) : 0;

		if (pairs) {
			a = flushed(a);
			b = flushed(b);
		}
		sum = fused ? fmaf(a, b, sum) : sum + a * b;
		sum = pairs ? flushed(sum) : sum;
	}
	return sum;
}

TEST_F(device, sums_have_the_specified_order)
{
	bool fused = strcmp(aclextGetDeviceInfo()->simd, "baseline") != 0;

	for (int round = 0; round < repeats(40, 8); round++, pool_used = 0) {
		struct vdavinci_cube cube = { 1, 9, 24, random_between(30, 60),
					      round % 4 == 3 ? VDAVINCI_CUBE_ROUND_F16 : 0 };
		uint32_t type = float_types[round % 4 % 3];

		add_operands(_metadata, &cube, type, type, ANY_INPUT, real_or_tiny);
		cube.out = OPERAND(SHAPE(1, 9, 24), VDAVINCI_TYPE_F32, PACKED, nullptr);
		ASSERT_OK(ISSUE(MATMUL, cube, cube));
		FOR_EACH_ELEMENT(SHAPE(1, 9, 24))
		ASSERT_NUMBER(ordered_sum(&cube, r, c, fused), &cube.out, p, r, c);
	}
}

static double extreme_byte(void)
{
	return random_bits() % 64 ? -128 : random_between(-128, 127);
}

static double large_sum(void)
{
	return random_between(-(1 << 29), 1 << 29);
}

TEST_F(device, int8_is_exact)
{
	for (int round = 0; round < repeats(20, 4); round++, pool_used = 0) {
		struct vdavinci_cube cube = { 1, 7, random_between(1, 40), VDAVINCI_MAX_MATMUL_K };
		const uint32_t shape[] = { 1, cube.m, cube.n };
		bool scaled = round % 2;

		add_operands(_metadata, &cube, VDAVINCI_TYPE_I8, VDAVINCI_TYPE_I8, ANY_INPUT,
			     extreme_byte);
		cube.init = OPERAND(shape, VDAVINCI_TYPE_I32, ANY_INPUT, large_sum);
		cube.out = OPERAND(shape, scaled ? VDAVINCI_TYPE_F32 : VDAVINCI_TYPE_I32,
				   ANY_OUTPUT, nullptr);
		cube.epilogue.length = scaled;
		cube.epilogue.step[0] = (struct vdavinci_step){ VDAVINCI_STEP_MUL,
								VDAVINCI_ARG_IMMEDIATE, 0, 0,
								0.25F };
		ASSERT_OK(ISSUE(MATMUL, cube, cube));
		FOR_EACH_ELEMENT(shape)
		ASSERT_NUMBER(product_at(&cube, p, r, c) / (scaled ? 4 : 1), &cube.out, p, r, c);
	}
}

TEST_F(device, same_b_is_only_a_hint)
{
	struct tile_args args = { 2, MATMUL };
	struct vdavinci_cube *first = &args.descriptor[0].cube, *second = &args.descriptor[1].cube;

	for (int same = 0; same < 2; same++) {
		*first = *second = (struct vdavinci_cube){ 1, 8, 70, 20, VDAVINCI_CUBE_SAME_B };
		for (int i = 0; i < 2; i++) {
			add_operands(_metadata, i ? second : first, VDAVINCI_TYPE_F32,
				     VDAVINCI_TYPE_F32, PACKED, small_integer);
			args.descriptor[i].cube.out =
				OPERAND(SHAPE(1, 8, 70), VDAVINCI_TYPE_F32, PACKED, nullptr);
		}
		second->b = same ? first->b : second->b;
		ASSERT_OK(issue_all(_metadata, &args));
		FOR_EACH_ELEMENT(SHAPE(1, 8, 70))
		ASSERT_NUMBER(product_at(second, p, r, c), &second->out, p, r, c);
	}
}

/* One output row of a 3 by 3 convolution with stride 2, in one instruction, without copies. */
TEST_F(device, planes_sum_over_the_taps_of_a_convolution)
{
	enum { WIDTH = 21, IN = 5, OUT = 32, POSITIONS = 10 };
	struct vdavinci_operand image =
		OPERAND(SHAPE(3, WIDTH, IN), VDAVINCI_TYPE_F32, PACKED, small_integer);
	struct vdavinci_cube cube = { 3, POSITIONS, OUT, 3 * IN, .a = image };

	cube.a.stride[VDAVINCI_ROW] *= 2;
	cube.b = OPERAND(SHAPE(3, 3 * IN, OUT), VDAVINCI_TYPE_F32, PACKED, small_integer);
	cube.out = OPERAND(SHAPE(1, POSITIONS, OUT), VDAVINCI_TYPE_F32, PACKED, nullptr);
	FOR_EACH_ELEMENT(SHAPE(1, POSITIONS, OUT)) set_element(&cube.out, p, r, c, 0);
	cube.out.stride[VDAVINCI_PLANE] = 0;
	cube.init = cube.out;
	ASSERT_OK(ISSUE(MATMUL, cube, cube));

	for (int64_t at = 0; at < (int64_t)POSITIONS * OUT; at++) {
		int64_t x = at / OUT, channel = at % OUT;
		double sum = 0;

		FOR_EACH_ELEMENT(SHAPE(3, 3, IN))
		sum += element(&image, p, 2 * x + r, c) * element(&cube.b, p, r * IN + c, channel);
		ASSERT_NUMBER(sum, &cube.out, 0, x, channel);
	}
}

/* Attention is four instructions: scores, their maxima, subtract-exp-sum, and a scaled product. */
TEST_F(device, attention_from_four_instructions)
{
	enum { QUERIES = 7, KEYS = 50, DEPTH = 16 };
	const uint32_t f32 = VDAVINCI_TYPE_F32;
	struct vdavinci_operand scores = OPERAND(SHAPE(1, QUERIES, KEYS), f32, PACKED, nullptr);
	struct vdavinci_operand maxima = OPERAND(SHAPE(1, QUERIES, 1), f32, SAME_COLUMNS, nullptr);
	struct vdavinci_operand sums = OPERAND(SHAPE(1, QUERIES, 1), f32, SAME_COLUMNS, nullptr);
	struct vdavinci_cube first = { 1, QUERIES, KEYS, DEPTH, .out = scores };
	struct vdavinci_vector highest = {
		{ 1, QUERIES, KEYS }, VDAVINCI_REDUCE_MAX, {}, maxima, scores
	};
	struct vdavinci_vector weights = {
		{ 1, QUERIES, KEYS },
		VDAVINCI_REDUCE_SUM,
		scores,
		sums,
		scores,
		{ 2,
		  0,
		  { { VDAVINCI_STEP_SUB, VDAVINCI_ARG_INPUT0 }, { VDAVINCI_STEP_EXP } },
		  { maxima } },
	};
	struct vdavinci_cube second = {
		1,
		QUERIES,
		DEPTH,
		KEYS,
		.out = OPERAND(SHAPE(1, QUERIES, DEPTH), f32, PACKED, nullptr),
		.a = scores,
		.b = OPERAND(SHAPE(1, KEYS, DEPTH), VDAVINCI_TYPE_F16, PITCHED, random_real),
		.epilogue = { 1, 0, { { VDAVINCI_STEP_DIV, VDAVINCI_ARG_INPUT0 } }, { sums } },
	};

	add_operands(_metadata, &first, VDAVINCI_TYPE_F16, VDAVINCI_TYPE_F16, TRANSPOSED,
		     random_real);
	ASSERT_OK(ISSUE(MATMUL, cube, first));
	ASSERT_OK(ISSUE(MAP, vector, highest));
	ASSERT_OK(ISSUE(MAP, vector, weights));
	ASSERT_OK(ISSUE(MATMUL, cube, second));

	FOR_EACH_ELEMENT(SHAPE(1, QUERIES, DEPTH))
	{
		double total = 0, value = 0;

		for (int key = 0; key < KEYS; key++) {
			double weight = exp(product_at(&first, 0, r, key));

			total += weight;
			value += weight * element(&second.b, 0, key, c);
		}
		ASSERT_TRUE(fabs(value / total - element(&second.out, p, r, c)) < 1e-5);
	}
}

TEST_F(device, limits_and_invalid_fields_fault)
{
	struct vdavinci_cube cube = { 1, 4, 256, 256 };

	/* One element each, so that nothing but the limits is in the way. */
	cube.a = cube.b = OPERAND(SHAPE(1, 1, 1), VDAVINCI_TYPE_F32, PACKED, small_integer);
	cube.out = OPERAND(SHAPE(1, 1, 1), VDAVINCI_TYPE_F32, PACKED, nullptr);
	memset(cube.a.stride, 0, sizeof(cube.a.stride));
	memset(cube.b.stride, 0, sizeof(cube.b.stride));
	memset(cube.out.stride, 0, sizeof(cube.out.stride));
	ASSERT_OK(ISSUE(MATMUL, cube, cube));

#define EXPECT_MATMUL_FAULT(...) EXPECT_FAULT_WITH(MATMUL, cube, cube, __VA_ARGS__)
	EXPECT_MATMUL_FAULT(m, 513, "too large");
	EXPECT_MATMUL_FAULT(n, 4097, "too large");
	EXPECT_MATMUL_FAULT(k, VDAVINCI_MAX_MATMUL_K + 1, "too large");
	EXPECT_MATMUL_FAULT(planes, UINT32_MAX, "too large");
	EXPECT_MATMUL_FAULT(flags, 1U << 8, "descriptor");
	EXPECT_MATMUL_FAULT(pad, 1, "descriptor");
	EXPECT_MATMUL_FAULT(a.type, VDAVINCI_TYPE_I8, "descriptor");
	EXPECT_MATMUL_FAULT(b.type, VDAVINCI_TYPE_I32, "descriptor");
	EXPECT_MATMUL_FAULT(out.type, VDAVINCI_TYPE_I4_LOW, "descriptor");
	EXPECT_FAULT_WITH(MATVEC, cube, cube, m, 5, "too large");
	EXPECT_FAULT_WITH(MATVEC, cube, cube, m, 1, "descriptor");
}

TEST_F(device, a_scaled_matvec_checks_its_fields)
{
	struct vdavinci_scaled scaled = { 2, 5, 64 };

	scaled.a = OPERAND(SHAPE(1, 2, 64), VDAVINCI_TYPE_F16, PITCHED, small_integer);
	scaled.b = OPERAND(SHAPE(1, 5, 64), VDAVINCI_TYPE_I8, PITCHED, small_integer);
	scaled.scale = OPERAND(SHAPE(1, 5, 2), VDAVINCI_TYPE_BF16, TRANSPOSED, small_integer);
	scaled.out = OPERAND(SHAPE(1, 2, 5), VDAVINCI_TYPE_F32, SPREAD, nullptr);
	ASSERT_OK(ISSUE(SCALED_MATVEC, scaled, scaled));
	FOR_EACH_ELEMENT(SHAPE(1, 2, 5))
	{
		double sum = 0;

		for (int k = 0; k < 64; k++)
			sum += element(&scaled.a, 0, r, k) * element(&scaled.b, 0, c, k) *
			       element(&scaled.scale, 0, c, k / VDAVINCI_SCALE_GROUP);
		ASSERT_NUMBER(sum, &scaled.out, p, r, c);
	}

#define EXPECT_SCALED_FAULT(...) EXPECT_FAULT_WITH(SCALED_MATVEC, scaled, scaled, __VA_ARGS__)
	EXPECT_SCALED_FAULT(m, 5, "too large");
	EXPECT_SCALED_FAULT(k, 48, "descriptor");
	EXPECT_SCALED_FAULT(b.type, VDAVINCI_TYPE_U8, "descriptor");
	EXPECT_SCALED_FAULT(b.stride[2], 2, "descriptor");
	EXPECT_SCALED_FAULT(scale.stride[1], 1L << 30, "out-of-bounds");
}

TEST_HARNESS_MAIN
