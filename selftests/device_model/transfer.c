// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The transfer unit, and the checks that every operand goes through. */
#include "tiles.h"

static const uint32_t convertible[] = { VDAVINCI_TYPE_F32, VDAVINCI_TYPE_F16, VDAVINCI_TYPE_BF16,
					VDAVINCI_TYPE_I8,  VDAVINCI_TYPE_U8,  VDAVINCI_TYPE_I32 };

static double any_magnitude(void)
{
	static const double edges[] = { NAN,   INFINITY, -INFINITY, 65519.9,
					65520, 0x1p31,	 -0x1p31,   127.9 };

	if (random_bits() % 16 == 0)
		return PICK(edges);
	return ldexp(random_between(-4096, 4096), random_between(-40, 22));
}

TEST_F(device, copy_convert_and_pad)
{
	for (int round = 0; round < repeats(1500, 100); round++, pool_used = 0) {
		struct vdavinci_copy copy = {};
		uint32_t inner[3] = { random_between(1, 2), random_between(0, 40),
				      random_between(1, 70) };
		uint32_t from = PICK(convertible),
			 to = random_bits() % 2 ? from : PICK(convertible);
		size_t start;

		for (int axis = 0; axis < 3; axis++) {
			copy.before[axis] = round % 3 ? 0 : random_between(0, 2);
			copy.after[axis] = round % 3 ? 0 : random_between(0, 2);
			copy.shape[axis] = copy.before[axis] + inner[axis] + copy.after[axis];
		}
		put_number(&copy.fill, to, 0, 3);
		if (round % 10)
			copy.src = OPERAND(inner, from, ANY_INPUT, any_magnitude);
		start = pool_used;
		copy.dst = OPERAND(copy.shape, to, ANY_OUTPUT, nullptr);

		ASSERT_OK(ISSUE(COPY, copy, copy));
		FOR_EACH_ELEMENT(copy.shape)
		{
			uint32_t at[] = { p - copy.before[0], r - copy.before[1],
					  c - copy.before[2] };
			bool inside = copy.src.type && at[0] < inner[0] && at[1] < inner[1] &&
				      at[2] < inner[2];
			double value = inside ? element(&copy.src, at[0], at[1], at[2]) : 3;

			ASSERT_NUMBER(from == to ? value : (float)value, &copy.dst, p, r, c);
		}
		expect_gaps_untouched(_metadata, &copy.dst, copy.shape, start);
	}
}

/* The elements are not defined then, but the rest of memory is. */
TEST_F(device, a_copy_between_overlapping_rows_stays_in_its_output)
{
	enum { ROWS = 3, PITCH = 200, SHIFT = 3 };
	uint8_t *bytes = pinned_memory(_metadata, ROWS * PITCH);

	for (uint32_t columns = 1; columns < PITCH - SHIFT; columns++) {
		struct vdavinci_copy copy = {
			{ 1, ROWS, columns },
			.dst = { (uintptr_t)bytes + SHIFT, { 0, PITCH, 1 }, VDAVINCI_TYPE_U8 },
			.src = { (uintptr_t)bytes, { 0, PITCH, 1 }, VDAVINCI_TYPE_U8 },
		};

		for (size_t i = 0; i < ROWS * PITCH; i++)
			bytes[i] = i % PITCH;
		ASSERT_OK(ISSUE(COPY, copy, copy));
		for (size_t i = 0; i < ROWS * PITCH; i++) {
			if (i % PITCH < SHIFT || i % PITCH >= SHIFT + columns)
				ASSERT_EQ(i % PITCH, bytes[i]);
		}
	}
}

TEST_F(device, every_half_survives_a_round_trip)
{
	for (uint32_t type = VDAVINCI_TYPE_F16; type <= VDAVINCI_TYPE_BF16; type++) {
		struct vdavinci_copy copy = { { 1, 1, 1 << 16 } };
		struct vdavinci_operand halves = OPERAND(copy.shape, type, PACKED, nullptr);

		for (uint32_t bits = 0; bits < 1 << 16; bits++)
			((uint16_t *)halves.address)[bits] = bits;
		copy.src = halves;
		copy.dst = OPERAND(copy.shape, VDAVINCI_TYPE_F32, PACKED, nullptr);
		ASSERT_OK(ISSUE(COPY, copy, copy));
		copy.src = copy.dst;
		copy.dst = OPERAND(copy.shape, type, PACKED, nullptr);
		ASSERT_OK(ISSUE(COPY, copy, copy));
		FOR_EACH_ELEMENT(copy.shape)
		{
			ASSERT_NUMBER(element(&halves, p, r, c), &copy.src, p, r, c);
			ASSERT_NUMBER(element(&halves, p, r, c), &copy.dst, p, r, c);
		}
	}
}

static double wide_integer(void)
{
	return (int32_t)random_bits();
}

TEST_F(device, a_copy_within_a_type_keeps_every_bit)
{
	for (int round = 0; round < 30; round++) {
		uint32_t type = round % 2 ? VDAVINCI_TYPE_I32 : VDAVINCI_TYPE_I64;
		struct vdavinci_copy copy = { { 2, 35, 37 } };

		copy.src =
			OPERAND(copy.shape, type, round < 2 ? TRANSPOSED : ANY_INPUT, wide_integer);
		copy.dst = OPERAND(copy.shape, type, ANY_OUTPUT, nullptr);
		ASSERT_OK(ISSUE(COPY, copy, copy));
		FOR_EACH_ELEMENT(copy.shape)
		ASSERT_NUMBER(element(&copy.src, p, r, c), &copy.dst, p, r, c);
	}
}

TEST_F(device, gather_and_scatter)
{
	for (int round = 0; round < repeats(200, 30); round++, pool_used = 0) {
		uint32_t rows = random_between(1, 9), columns = random_between(1, 40);
		struct vdavinci_indexed move = { { 2, rows, columns }, 11 };
		struct vdavinci_operand table = OPERAND(SHAPE(2, 11, columns), PICK(float_types),
							ANY_OUTPUT, small_integer);
		struct vdavinci_operand tile =
			OPERAND(move.shape, PICK(float_types), ANY_OUTPUT, small_integer);
		bool gather = round % 2;

		move.index = OPERAND(SHAPE(2, rows, 1),
				     round % 4 < 2 ? VDAVINCI_TYPE_I32 : VDAVINCI_TYPE_I64,
				     ANY_OUTPUT, nullptr);
		FOR_EACH_ELEMENT(SHAPE(2, rows, 1))
		set_element(&move.index, p, r, 0, (double)((7 * r + p + round) % 11));
		move.src = gather ? table : tile;
		move.dst = gather ? tile : table;
		ASSERT_OK(ISSUE(gather ? GATHER : SCATTER, indexed, move));
		FOR_EACH_ELEMENT(move.shape)
		ASSERT_NUMBER(element(&table, p, (int64_t)element(&move.index, p, r, 0), c), &tile,
			      p, r, c);

		set_element(&move.index, 1, rows - 1, 0, round % 3 ? 11 : -1);
		EXPECT_ERROR(TILE_FAULT, ISSUE(gather ? GATHER : SCATTER, indexed, move),
			     round % 3 ? "outside its table: 11" : "outside its table: -1");
	}
}

TEST_F(device, operands_are_checked_whole)
{
	float *memory = pinned_memory(_metadata, 400);
	struct vdavinci_copy copy = { .shape = { 1, 10, 10 },
				      .dst = { (uintptr_t)memory, { 0, 10, 1 }, VDAVINCI_TYPE_F32 },
				      .fill = 0x3f800000 };

#define EXPECT_COPY_FAULT(...) EXPECT_FAULT_WITH(COPY, copy, copy, __VA_ARGS__)
	EXPECT_COPY_FAULT(dst.address, copy.dst.address + 4, "out-of-bounds write of 400 bytes");
	EXPECT_COPY_FAULT(dst.address, copy.dst.address + 2, "misaligned");
	EXPECT_COPY_FAULT(dst.address, 0, "invalid write");
	EXPECT_COPY_FAULT(dst.address, VDAVINCI_CODE_BASE, "invalid write");
	EXPECT_COPY_FAULT(dst.stride[1], 11, "out-of-bounds");
	EXPECT_COPY_FAULT(dst.stride[2], -1, "write of 400 bytes");
	EXPECT_COPY_FAULT(dst.stride[1], INT64_MAX, "out-of-bounds");
	EXPECT_COPY_FAULT(dst.stride[1], INT64_MIN, "out-of-bounds");
	EXPECT_COPY_FAULT(dst.stride[1], INT64_MAX / 9, "out-of-bounds");
	EXPECT_COPY_FAULT(dst.stride[1], -(1L << 50), "out-of-bounds");
	EXPECT_COPY_FAULT(dst.type, 99, "descriptor, at offset 80");
	EXPECT_COPY_FAULT(dst.flags, 2, "descriptor, at offset 84");
	EXPECT_COPY_FAULT(src.address, 64, "descriptor");
	EXPECT_COPY_FAULT(dst.type, VDAVINCI_TYPE_I4_LOW, "descriptor");
	EXPECT_COPY_FAULT(pad, 1, "descriptor, at offset 12");
	EXPECT_COPY_FAULT(after[1], UINT32_MAX, "descriptor");
	/* Its plane stride is zero, so only the cap on work stops these. */
	EXPECT_COPY_FAULT(shape[0], 656, "too large");
	EXPECT_COPY_FAULT(shape[0], UINT32_MAX, "too large");
	for (int i = 0; i < 100; i++)
		ASSERT_TRUE(memory[i] == 0);

	ASSERT_OK(ISSUE(COPY, copy, copy));
	EXPECT_TRUE(memory[0] == 1 && memory[99] == 1);
	copy.dst.address = 0;
	copy.shape[0] = UINT32_MAX;
	copy.shape[2] = 0;
	ASSERT_OK(ISSUE(COPY, copy, copy));
}

TEST_HARNESS_MAIN
