// SPDX-License-Identifier: GPL-2.0 OR MIT
/* aclnnMatmul, against a plain loop in double precision. */
#include <fenv.h>
#include <sched.h>

#include "tensors.h"

BARE_FIXTURE
DEVICE_FIXTURE

#define F32 VDAVINCI_TYPE_F32
#define INVALID ACLNN_ERR_PARAM_INVALID

static struct shape with_matrix(struct shape batch, int64_t rows, int64_t columns)
{
	batch.size[batch.rank++] = rows;
	batch.size[batch.rank++] = columns;
	return batch;
}

/* Element @flat of the product, and the sum of its terms' magnitudes. */
static double product_at(const struct tensor *a, const struct tensor *b, const struct shape *batch,
			 int64_t flat, double *magnitude)
{
	int a_axis = a->shape.rank - 2, b_axis = b->shape.rank - 2;
	int64_t m = a->shape.size[a_axis], n = b->shape.size[b_axis + 1];
	int64_t row = locate(a, a_axis, batch, flat / n / m) + flat / n % m * a->stride[a_axis];
	int64_t column = locate(b, b_axis, batch, flat / n / m) + flat % n * b->stride[b_axis + 1];
	double sum = 0;

	*magnitude = 0;
	for (int64_t k = 0; k < b->shape.size[b_axis]; k++) {
		double term = get_number(a->memory, a->type, row + k * a->stride[a_axis + 1]) *
			      get_number(b->memory, b->type, column + k * b->stride[b_axis]);

		sum += term;
		*magnitude += fabs(term);
	}
	return sum;
}

/* Large products are checked at a spread of their elements. */
static void check_matmul(TEST_STATE, struct shape batch, int64_t m, int64_t n, int64_t k,
			 double (*generate)(void))
{
	uint32_t type = PICK(float_types), b_type = random_bits() % 8 ? type : PICK(float_types);
	bool first_whole = random_bits() % 2;
	OWNED a = TENSOR(with_matrix(first_whole ? batch : broadcast_source(batch), m, k), type,
			 ANY_LAYOUT, generate);
	OWNED b = TENSOR(with_matrix(first_whole ? broadcast_source(batch) : batch, k, n), b_type,
			 ANY_LAYOUT, generate);
	OWNED out = TENSOR(with_matrix(batch, m, n), random_bits() % 4 ? type : PICK(float_types),
			   random_bits() % 2 ? CONTIGUOUS : ANY_LAYOUT, generate);
	int64_t count = count_of(&out.shape), step = count * k / 400000 + 1;

	ASSERT_OK(matmul(_metadata, a.handle, b.handle, out.handle, 1));
	for (int64_t i = count - 1; i >= 0; i -= random_between(1, (int)(2 * step - 1))) {
		double magnitude, sum = product_at(&a, &b, &batch, i, &magnitude);
		/* The documented bound: k roundings of binary32, and then the output's own. */
		double error = generate == small_integer ? 0 : (double)k * 0x1p-24 * magnitude;
		double found = value_at(&out, &out.shape, i);

		ASSERT_TRUE(stored_as(out.type, sum - error) <= found &&
			    found <= stored_as(out.type, sum + error))
		TH_LOG("%ld x %ld x %ld: element %ld is %a, not %a", m, n, k, i, found, sum);
	}
}

TEST_F(device, random_shapes_batches_strides_and_types)
{
	for (int round = 0; round < repeats(600, 40); round++) {
		struct shape batch = { round % 2 ? 0 : random_between(0, MAX_RANK - 2) };
		int most = batch.rank > 2 ? 8 : 70, least = round % 25 != 0;

		for (int i = 0; i < batch.rank; i++)
			batch.size[i] = random_between(1, batch.rank > 2 ? 3 : 5);
		check_matmul(_metadata, batch, random_between(least, round % 3 ? most : 5),
			     random_between(least, round % 7 ? most : 5), random_between(0, most),
			     round % 4 ? small_integer : random_real);
	}
}

TEST_F(device, products_of_many_tiles)
{
	static const int64_t sizes[][4] = {
		{ 1, 13, 140, 1100 }, { 1, 2, 9000, 9 },    { 1, 1, 5, 17000 },
		{ 1, 3000, 3, 40 },   { 700, 3, 5, 4 },	    { 1, 1200, 70, 520 },
		{ 1, 1, 1100, 1030 }, { 3, 100, 300, 600 }, { 1, 2500, 1100, 6 },
	};

	for (int round = 0; round < repeats(5 * countof(sizes), 5); round++) {
		const int64_t *size = sizes[round % countof(sizes)];

		check_matmul(_metadata, SHAPE(size[0]), size[1], size[2], size[3], small_integer);
	}
}

static double counting(void)
{
	static int next;

	return next++ % 6 + 1;
}

TEST_F(device, vectors_lose_their_axis)
{
	OWNED matrix = TENSOR(SHAPE(2, 3), F32, CONTIGUOUS, counting);
	OWNED three = TENSOR(SHAPE(3), F32, CONTIGUOUS, counting);
	OWNED two = TENSOR(SHAPE(2), F32, CONTIGUOUS, counting);
	OWNED scalar = TENSOR((struct shape){}, F32, CONTIGUOUS, counting);

	ASSERT_OK(matmul(_metadata, three.handle, three.handle, scalar.handle, 0));
	EXPECT_TRUE(*(float *)scalar.memory == 14);
	ASSERT_OK(matmul(_metadata, matrix.handle, three.handle, two.handle, 0));
	EXPECT_TRUE(((float *)two.memory)[0] == 14 && ((float *)two.memory)[1] == 32);
	ASSERT_OK(matmul(_metadata, two.handle, matrix.handle, three.handle, 0));
	EXPECT_TRUE(((float *)three.memory)[0] == 142 && ((float *)three.memory)[2] == 234);

	EXPECT_ERROR(INVALID, matmul(_metadata, matrix.handle, two.handle, two.handle, 0),
		     "self [2, 3] and mat2 [2]");
	EXPECT_ERROR(INVALID, matmul(_metadata, matrix.handle, three.handle, three.handle, 0),
		     "out is [3], not [2]");
	EXPECT_ERROR(INVALID, matmul(_metadata, scalar.handle, two.handle, two.handle, 0),
		     "self has no");
	EXPECT_ERROR(INVALID, matmul(_metadata, matrix.handle, three.handle, two.handle, 4),
		     "cubeMathType");
	EXPECT_ERROR(ACLNN_ERR_PARAM_NULLPTR,
		     matmul(_metadata, matrix.handle, three.handle, nullptr, 0), "out is NULL");
}

TEST_F(device, an_output_that_is_an_input)
{
	OWNED x = TENSOR(SHAPE(150, 150), F32, CONTIGUOUS, small_integer);
	OWNED apart = TENSOR(SHAPE(150, 150), F32, CONTIGUOUS, small_integer);
	double magnitude, last = product_at(&x, &x, &(struct shape){}, 150 * 150 - 1, &magnitude);

	ASSERT_OK(matmul(_metadata, x.handle, x.handle, apart.handle, 1));
	ASSERT_OK(matmul(_metadata, x.handle, x.handle, x.handle, 1));
	EXPECT_EQ(0, memcmp(x.memory, apart.memory, x.storage * sizeof(float)));
	EXPECT_TRUE(value_at(&x, &x.shape, 150 * 150 - 1) == last);
}

static double past_half_precision(void)
{
	return 70000;
}

TEST_F(device, math_type_2_overflows_as_a_card_does)
{
	for (int64_t side = 1; side <= 8; side += 7) {
		OWNED x = TENSOR(SHAPE(side, side), F32, CONTIGUOUS, past_half_precision);
		OWNED out = TENSOR(SHAPE(side, side), F32, CONTIGUOUS, small_integer);

		for (int8_t math_type = 0; math_type <= 3; math_type++) {
			ASSERT_OK(matmul(_metadata, x.handle, x.handle, out.handle, math_type));
			EXPECT_EQ(math_type == 2, !!isinf(*(float *)out.memory));
		}
	}
}

TEST_F(device, a_tensor_larger_than_its_memory_faults)
{
	OWNED x = TENSOR(SHAPE(8, 8), F32, CONTIGUOUS, small_integer);
	OWNED out = TENSOR(SHAPE(8, 8), F32, CONTIGUOUS, small_integer);

	x.stride[0] = 9;
	describe(&x);
	EXPECT_ERROR(ACL_ERROR_RT_AICORE_EXCEPTION,
		     matmul(_metadata, x.handle, x.handle, out.handle, 1), "aclnn_matmul",
		     "out-of-bounds read");
}

TEST_F(bare, the_first_910_cannot_keep_fp32)
{
	setenv("VDAVINCI_BACKEND", "embedded", 1);
	setenv("VDAVINCI_SOC", "Ascend910", 1);
	open_device(_metadata);
	OWNED x = TENSOR(SHAPE(2, 2), F32, CONTIGUOUS, small_integer);

	EXPECT_STREQ("Ascend910A", aclrtGetSocName());
	EXPECT_ERROR(INVALID, matmul(_metadata, x.handle, x.handle, x.handle, 0),
		     "cubeMathType is 0");
	ASSERT_OK(matmul(_metadata, x.handle, x.handle, x.handle, 1));
}

static uint32_t sequence;

static double repeatable_real(void)
{
	sequence = sequence * 1664525 + 1013904223;
	return sequence % 40009 ? ldexp((int32_t)sequence, sequence % 61 ? -31 : -160) : -NAN;
}

/* Of products and sums in each type and on each of the cube's paths. */
static uint64_t digest_of_results(TEST_STATE)
{
	static const int64_t sizes[][3] = { { 20, 130, 601 }, { 1, 300, 333 }, { 70, 2, 500 } };
	uint64_t digest = 0;

	sequence = 0;
	open_device(_metadata);
	for (size_t i = 0; i < 2 * countof(float_types) * countof(sizes); i++) {
		const int64_t *size = sizes[i / 2 / countof(float_types)];
		uint32_t type = float_types[i / 2 % countof(float_types)];
		int rounding = fegetround();

		fesetround(FE_TONEAREST);
		OWNED a = TENSOR(SHAPE(size[0], size[2]), type, CONTIGUOUS, repeatable_real);
		OWNED b = TENSOR(SHAPE(size[2], size[1]), type, (enum layout)(i % 2),
				 repeatable_real);
		OWNED out = TENSOR(SHAPE(size[0], size[1]), type, CONTIGUOUS, repeatable_real);

		fesetround(rounding);
		ASSERT_OK(matmul(_metadata, a.handle, b.handle, out.handle, 1));
		ASSERT_OK(add(_metadata, out.handle, out.handle, 0.3125F, out.handle));
		EXPECT_EQ(rounding, fegetround());
		for (int64_t byte = 0; byte < out.storage * vdavinci_type_size(type); byte++)
			digest = digest * 1000003 + ((uint8_t *)out.memory)[byte];
	}
	ASSERT_OK(aclFinalize());
	return digest;
}

TEST_F(bare, the_same_bits_everywhere)
{
	static const char *const levels[] = { "avx2", "avx512", "avx512_bf16" };
	uint64_t digest;
	cpu_set_t one;
	uint32_t count;

	unsetenv("VDAVINCI_SIMD");
	digest = digest_of_results(_metadata);

	/* With one worker, and a caller that has changed its rounding. */
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	fesetround(FE_UPWARD);
	EXPECT_EQ(digest, digest_of_results(_metadata));
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	EXPECT_EQ(digest, digest_of_results(_metadata));

	setenv("VDAVINCI_BACKEND", "embedded", 1);
	for (size_t i = 0; i < countof(levels); i++) {
		bool runs_here;

		setenv("VDAVINCI_SIMD", levels[i], 1);
		runs_here = !aclInit(nullptr) && !aclrtGetDeviceCount(&count);
		ASSERT_OK(aclFinalize());
		if (runs_here) {
			EXPECT_EQ(digest, digest_of_results(_metadata)) TH_LOG("%s", levels[i]);
		}
	}
}

TEST_HARNESS_MAIN
