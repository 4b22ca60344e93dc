/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Runs one tile instruction, on operands in pinned memory with random layouts. */
#ifndef SELFTESTS_TILES_H
#define SELFTESTS_TILES_H

#include "selftests/common/acl.h"
#include "selftests/common/numbers.h"

#include "kernels/tile.h"

#define POOL_SIZE (32 * MiB)
#define UNTOUCHED 0x5a

DEVICE_FIXTURE

static const unsigned char tile_elf[] = {
#embed "selftests/device_model/kernels/tile.elf"
};

static char *pool;
static size_t pool_used;

static inline aclError issue_all(TEST_STATE, const struct tile_args *args)
{
	static aclrtFuncHandle kernel;

	kernel = kernel ?: KERNEL(tile_elf, "run_tile");
	return aclrtLaunchKernel(kernel, 1, args, sizeof(*args), nullptr) ?:
		       aclrtSynchronizeStream(nullptr);
}

#define ISSUE(name, member, value) \
	issue_all(_metadata, &(struct tile_args){ 1, name, { { .member = (value) } } })

#define FOR_EACH_ELEMENT(shape)                          \
	for (int64_t p = 0; p < (shape)[0]; p++)         \
		for (int64_t r = 0; r < (shape)[1]; r++) \
			for (int64_t c = 0; c < (shape)[2]; c++)

static inline int64_t index_of(const struct vdavinci_operand *operand, int64_t p, int64_t r,
			       int64_t c)
{
	return p * operand->stride[0] + r * operand->stride[1] + c * operand->stride[2];
}

static inline double element(const struct vdavinci_operand *operand, int64_t p, int64_t r,
			     int64_t c)
{
	return get_number((void *)operand->address, operand->type, index_of(operand, p, r, c));
}

static inline void set_element(const struct vdavinci_operand *operand, int64_t p, int64_t r,
			       int64_t c, double value)
{
	put_number((void *)operand->address, operand->type, index_of(operand, p, r, c), value);
}

enum layout { PACKED, PITCHED, TRANSPOSED, SPREAD, REVERSED, SAME_ROWS, SAME_COLUMNS };

#define ANY_OUTPUT ((enum layout)random_between(PACKED, REVERSED))
#define ANY_INPUT ((enum layout)random_between(PACKED, SAME_COLUMNS))

/* Takes memory from the pool, and fills the elements from @generate unless that is NULL. */
static inline struct vdavinci_operand operand(TEST_STATE, const uint32_t shape[3], uint32_t type,
					      enum layout layout, double (*generate)(void))
{
	int64_t rows = shape[1], columns = shape[2],
		gap = layout == PACKED ? 0 : random_between(1, 5);
	int64_t step = layout == SPREAD ? 2 : 1, size = vdavinci_type_size(type);
	int64_t plane = (rows + gap) * (columns + gap) * step;
	size_t bytes = ALIGN((shape[0] * plane + 1) * size, 64);
	struct vdavinci_operand made = { 0, { plane, (columns + gap) * step, step }, type };

	pool = pool ?: pinned_memory(_metadata, POOL_SIZE);
	ASSERT_LE(pool_used + bytes, POOL_SIZE);
	made.address = (uintptr_t)memset(pool + pool_used, UNTOUCHED, bytes);
	pool_used += bytes;

	if (layout == TRANSPOSED) {
		made.stride[1] = 1;
		made.stride[2] = rows + gap;
	} else if (layout == REVERSED && rows && columns) {
		made.address += index_of(&made, 0, rows - 1, columns - 1) * size;
		made.stride[1] = -made.stride[1];
		made.stride[2] = -1;
	} else if (layout >= SAME_ROWS) {
		made.stride[layout == SAME_ROWS ? 1 : 2] = 0;
	}
	if (generate)
		FOR_EACH_ELEMENT(shape) set_element(&made, p, r, c, generate());
	return made;
}

#define OPERAND(...) operand(_metadata, __VA_ARGS__)
#define SHAPE(...) ((const uint32_t[3]){ __VA_ARGS__ })

#define ASSERT_NUMBER(expected, output, p, r, c)                                                \
	do {                                                                                    \
		double wanted = stored_as((output)->type, expected);                            \
		double found = element(output, p, r, c);                                        \
                                                                                                \
		ASSERT_TRUE(same_number(wanted, found))                                         \
		TH_LOG("[%ld][%ld][%ld] is %a, not %a", (long)(p), (long)(r), (long)(c), found, \
		       wanted);                                                                 \
	} while (0)

/* For the operand that was made last, from @start in the pool: only its elements were written. */
static inline void expect_gaps_untouched(TEST_STATE, const struct vdavinci_operand *output,
					 const uint32_t shape[3], size_t start)
{
	int64_t size = vdavinci_type_size(output->type);

	FOR_EACH_ELEMENT(shape)
	memset((char *)output->address + index_of(output, p, r, c) * size, UNTOUCHED, size);
	for (size_t i = start; i < pool_used; i++)
		ASSERT_EQ(UNTOUCHED, pool[i]);
}

#define TILE_FAULT ACL_ERROR_RT_AICORE_EXCEPTION

/* Expects a fault when one field of a valid descriptor is changed. */
#define EXPECT_FAULT_WITH(name, member, valid, field, value, text)            \
	do {                                                                  \
		auto changed = (valid);                                       \
                                                                              \
		changed.field = (value);                                      \
		EXPECT_ERROR(TILE_FAULT, ISSUE(name, member, changed), text); \
	} while (0)

#endif
