// SPDX-License-Identifier: GPL-2.0 OR MIT
/* SORT, against qsort(). */
#include "tiles.h"

struct placed {
	double value;
	int64_t place;
};

static double with_ties(void)
{
	static const double edges[] = { NAN,  -NAN,	INFINITY, -INFINITY, 0.0,
					-0.0, 0x1p-140, 16777217, 16777216 };

	return random_bits() % 8 ? random_between(-300, 300) / 4.0 : PICK(edges);
}

static int compare_values(double a, double b)
{
	return isnan(a) || isnan(b) ? isnan(a) - isnan(b) : (a > b) - (a < b);
}

static int compare_placed(const void *left, const void *right, void *descending)
{
	const struct placed *a = left, *b = right;

	return compare_values(a->value, b->value) * (descending ? -1 : 1) ?:
		       (int)(a->place - b->place);
}

static void check_row(TEST_STATE, const struct vdavinci_sort *sort, int64_t p, int64_t r)
{
	static struct placed row[VDAVINCI_MAX_TILE_ELEMENTS];
	const int64_t *keys = (const int64_t *)sort->dst.address;

	for (int64_t c = 0; c < sort->shape[2]; c++)
		row[c] = (struct placed){ element(&sort->src, p, r, c), c };
	qsort_r(row, sort->shape[2], sizeof(*row), compare_placed, sort->flags ? row : nullptr);
	for (int64_t c = 0; c < sort->count; c++) {
		int64_t key = keys[index_of(&sort->dst, p, r, c)],
			before = keys[index_of(&sort->dst, p, r, c - !!c)];

		ASSERT_EQ(row[c].place, (uint32_t)key);
		ASSERT_LE(before, key);
		ASSERT_EQ(!compare_values(row[c - !!c].value, row[c].value),
			  before >> 32 == key >> 32);
	}
}

TEST_F(device, rows_come_out_in_order)
{
	static const uint32_t types[] = { VDAVINCI_TYPE_F32, VDAVINCI_TYPE_F16, VDAVINCI_TYPE_BF16,
					  VDAVINCI_TYPE_I8,  VDAVINCI_TYPE_U8,	VDAVINCI_TYPE_I32 };

	for (int round = 0; round < repeats(400, 30); round++) {
		struct vdavinci_sort sort = { { random_between(1, 2), random_between(1, 3),
						random_between(1, round % 2 ? 70 :
									      repeats(3000, 700)) },
					      .flags = random_between(0, 1) };
		size_t start;

		if (!round)
			memcpy(sort.shape, SHAPE(1, 1, repeats(VDAVINCI_MAX_TILE_ELEMENTS, 1)),
			       sizeof(sort.shape));
		sort.count = round % 4 ? 1 + random_bits() % min(sort.shape[2], 100U) :
					 sort.shape[2];
		pool_used = 0;
		sort.src = OPERAND(sort.shape, PICK(types), ANY_INPUT, with_ties);
		start = pool_used;
		sort.dst = OPERAND(SHAPE(sort.shape[0], sort.shape[1], sort.count),
				   VDAVINCI_TYPE_I64, ANY_OUTPUT, nullptr);
		ASSERT_OK(ISSUE(SORT, sort, sort));
		FOR_EACH_ELEMENT(SHAPE(sort.shape[0], sort.shape[1], 1))
		check_row(_metadata, &sort, p, r);
		expect_gaps_untouched(_metadata, &sort.dst,
				      SHAPE(sort.shape[0], sort.shape[1], sort.count), start);
	}
}

TEST_F(device, invalid_sorts)
{
	struct vdavinci_sort valid = { { 1, 1, 8 }, 8 };

	valid.src = OPERAND(valid.shape, VDAVINCI_TYPE_F32, PACKED, with_ties);
	valid.dst = OPERAND(valid.shape, VDAVINCI_TYPE_I64, PACKED, nullptr);
	ASSERT_OK(ISSUE(SORT, sort, valid));
	EXPECT_FAULT_WITH(SORT, sort, valid, count, 9, "descriptor");
	EXPECT_FAULT_WITH(SORT, sort, valid, flags, 2, "descriptor");
	EXPECT_FAULT_WITH(SORT, sort, valid, pad, 1, "descriptor");
	EXPECT_FAULT_WITH(SORT, sort, valid, dst.type, VDAVINCI_TYPE_I32, "descriptor");
	EXPECT_FAULT_WITH(SORT, sort, valid, src.type, VDAVINCI_TYPE_I64, "descriptor");
	EXPECT_FAULT_WITH(SORT, sort, valid, shape[1], 8193, "tile");
}

TEST_HARNESS_MAIN
