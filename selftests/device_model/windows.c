// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The instructions that slide a window. */
#include "tiles.h"

static double source_at(const struct vdavinci_stencil *stencil, int64_t plane, int64_t r, int64_t c,
			int64_t tap)
{
	static const double padding[] = { 0, 0, INFINITY, -INFINITY };
	const struct vdavinci_window *axis = stencil->axis;
	int64_t row = axis[0].origin + r * axis[0].stride + tap / axis[1].size * axis[0].dilation;
	int64_t column =
		axis[1].origin + c * axis[1].stride + tap % axis[1].size * axis[1].dilation;

	if (row < 0 || row >= axis[0].source || column < 0 || column >= axis[1].source)
		return padding[stencil->reduction];
	return element(&stencil->src, plane, row, column);
}

static double expected_at(const struct vdavinci_stencil *stencil, int64_t p, int64_t r, int64_t c)
{
	int64_t width = stencil->axis[1].size, taps = stencil->axis[0].size * width;
	double sum = stencil->bias.type ? element(&stencil->bias, p, 0, 0) : 0, least = INFINITY,
	       greatest = -INFINITY;

	for (int64_t k = 0; k < max(stencil->channels, 1) * taps; k++) {
		double x = source_at(stencil, stencil->channels ? k / taps : p, r, c, k % taps);

		least = fmin(least, x);
		greatest = fmax(greatest, x);
		if (stencil->weights.type)
			x *= stencil->channels ?
				     element(&stencil->weights, p, 0, k) :
				     element(&stencil->weights, p, k / width, k % width);
		sum += x;
	}
	return (double[]){ 0, sum, least, greatest }[stencil->reduction] +
	       (stencil->epilogue.length ? element(stencil->epilogue.input, p, r, c) : 0);
}

static struct vdavinci_stencil random_stencil(TEST_STATE, bool convolves)
{
	struct vdavinci_stencil stencil = {
		{ random_between(1, 14), random_between(1, 9), random_between(1, 30) },
		convolves ? VDAVINCI_REDUCE_SUM : random_between(1, 3),
		convolves ? random_between(1, random_bits() % 8 ? 5 : repeats(24, 5)) : 0,
		random_bits() % 4 ? 0 : VDAVINCI_CUBE_ROUND_F16,
	};
	struct vdavinci_window *axis = stencil.axis;
	uint32_t planes = stencil.shape[0];

	for (int i = 0; i < 2; i++)
		axis[i] = (struct vdavinci_window){ random_between(-6, 3), random_between(0, 40),
						    random_between(1, 6), random_between(1, 2 + i),
						    random_between(1, 2) };
	stencil.src = OPERAND(SHAPE(stencil.channels ?: planes, axis[0].source, axis[1].source),
			      PICK(float_types), ANY_INPUT, small_integer);
	if (convolves)
		stencil.weights =
			OPERAND(SHAPE(planes, 1, stencil.channels * axis[0].size * axis[1].size),
				PICK(float_types), ANY_INPUT, small_integer);
	else if (stencil.reduction == VDAVINCI_REDUCE_SUM && random_bits() % 4)
		stencil.weights = OPERAND(SHAPE(planes, axis[0].size, axis[1].size),
					  PICK(float_types), ANY_INPUT, small_integer);
	if (stencil.reduction == VDAVINCI_REDUCE_SUM && random_bits() % 2)
		stencil.bias =
			OPERAND(SHAPE(planes, 1, 1), PICK(float_types), ANY_INPUT, small_integer);
	if (random_bits() % 2)
		stencil.epilogue = (struct vdavinci_chain){
			1,
			0,
			{ { VDAVINCI_STEP_ADD, VDAVINCI_ARG_INPUT0 } },
			{ OPERAND(stencil.shape, PICK(float_types), ANY_INPUT, small_integer) }
		};
	return stencil;
}

TEST_F(device, random_windows)
{
	for (int round = 0; round < repeats(500, 20); round++, pool_used = 0) {
		struct vdavinci_stencil stencil = random_stencil(_metadata, round % 2);
		size_t start = pool_used;

		stencil.dst = OPERAND(stencil.shape, PICK(float_types), ANY_OUTPUT, nullptr);
		ASSERT_OK(ISSUE(round % 2 ? CONVOLVE : STENCIL, stencil, stencil));
		FOR_EACH_ELEMENT(stencil.shape)
		ASSERT_NUMBER(expected_at(&stencil, p, r, c), &stencil.dst, p, r, c);
		expect_gaps_untouched(_metadata, &stencil.dst, stencil.shape, start);
	}
}

/* One element each, so that nothing but the limits is in the way. */
static struct vdavinci_stencil plain_stencil(TEST_STATE, bool convolves)
{
	struct vdavinci_stencil stencil = { { 4, 8, 8 },
					    VDAVINCI_REDUCE_SUM,
					    convolves ? 64 : 0,
					    0,
					    { { -1, 8, 3, 1, 1 }, { -1, 8, 3, 1, 1 } } };

	stencil.src = OPERAND(SHAPE(1, 1, 1), VDAVINCI_TYPE_F32, PACKED, small_integer);
	memset(stencil.src.stride, 0, sizeof(stencil.src.stride));
	stencil.dst = stencil.weights = stencil.src;
	return stencil;
}

TEST_F(device, limits_and_invalid_fields_fault)
{
	struct vdavinci_stencil pool_like = plain_stencil(_metadata, false),
				convolution = plain_stencil(_metadata, true);

	ASSERT_OK(ISSUE(STENCIL, stencil, pool_like) ?: ISSUE(CONVOLVE, stencil, convolution));
#define EXPECT_STENCIL_FAULT(...) EXPECT_FAULT_WITH(STENCIL, stencil, pool_like, __VA_ARGS__)
#define EXPECT_CONVOLVE_FAULT(...) EXPECT_FAULT_WITH(CONVOLVE, stencil, convolution, __VA_ARGS__)
	EXPECT_STENCIL_FAULT(reduction, VDAVINCI_REDUCE_MAX, "descriptor");
	EXPECT_STENCIL_FAULT(channels, 1, "descriptor");
	EXPECT_STENCIL_FAULT(flags, VDAVINCI_CUBE_SAME_B, "descriptor");
	EXPECT_STENCIL_FAULT(axis[0].stride, 0, "descriptor");
	EXPECT_STENCIL_FAULT(axis[1].origin, INT64_MIN, "descriptor");
	EXPECT_STENCIL_FAULT(axis[1].size, 22, "too large");
	EXPECT_STENCIL_FAULT(axis[0].dilation, UINT32_MAX, "too large");
	EXPECT_STENCIL_FAULT(src.stride[1], 1L << 30, "out-of-bounds");
	EXPECT_CONVOLVE_FAULT(channels, 0, "descriptor");
	EXPECT_CONVOLVE_FAULT(channels, 1300, "too large");
	EXPECT_CONVOLVE_FAULT(shape[0], 800, "too large");
	EXPECT_CONVOLVE_FAULT(shape[2], 130, "too large");
	EXPECT_CONVOLVE_FAULT(weights, (struct vdavinci_operand){}, "descriptor");
}

/* The sanitizers and the module's kernel watch what the unit does with them. */
TEST_F(device, any_geometry_runs_or_faults)
{
	static const uint32_t values[] = {
		0, 1, 2, 7, 64, 1000, 4095, 1 << 15, 1 << 16, INT32_MAX, UINT32_MAX - 5, UINT32_MAX
	};

	for (int round = 0; round < repeats(3000, 100); round++, pool_used = 0) {
		struct vdavinci_stencil stencil = plain_stencil(_metadata, round % 2);
		aclError result;

		for (int i = 0; i < 3; i++) {
			size_t word = random_bits() %
				      (offsetof(struct vdavinci_stencil, dst) / sizeof(uint32_t));

			memcpy((uint32_t *)&stencil + word, &PICK(values), sizeof(uint32_t));
		}
		result = ISSUE(round % 2 ? CONVOLVE : STENCIL, stencil, stencil);
		ASSERT_TRUE(result == ACL_SUCCESS || result == TILE_FAULT);
	}
}

TEST_HARNESS_MAIN
