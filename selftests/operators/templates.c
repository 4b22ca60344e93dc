// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Kernels that plan their own tiles with the device's templates. */
#include "tensors.h"

DEVICE_FIXTURE

enum { ROWS = 45, COLUMNS = 300 };

static const unsigned char templates_elf[] = {
#embed "selftests/operators/kernels/templates.elf"
};

TEST_F(device, any_number_of_blocks_shares_the_tiles)
{
	OWNED x = TENSOR(SHAPE(ROWS, COLUMNS), VDAVINCI_TYPE_F32, CONTIGUOUS, random_real);
	OWNED y = TENSOR(SHAPE(ROWS, COLUMNS), VDAVINCI_TYPE_F32, CONTIGUOUS, random_real);
	float (*in)[COLUMNS] = x.memory, (*out)[COLUMNS] = y.memory;

	for (uint32_t blocks = 1; blocks < 100; blocks *= 4) {
		ASSERT_OK(RUN(KERNEL(templates_elf, "odd_numbers"), blocks, WORD(in), WORD(out),
			      ROWS, COLUMNS));
		for (int i = 0; i < ROWS * COLUMNS; i++)
			ASSERT_TRUE(out[i / COLUMNS][i % COLUMNS] ==
				    2 * in[i / COLUMNS][i % COLUMNS] + 1);

		ASSERT_OK(RUN(KERNEL(templates_elf, "below_greatest"), blocks, WORD(in), WORD(out),
			      ROWS, COLUMNS));
		for (int r = 0; r < ROWS; r++) {
			float greatest = -INFINITY;

			for (int c = 0; c < COLUMNS; c++)
				greatest = fmaxf(greatest, in[r][c]);
			for (int c = 0; c < COLUMNS; c++)
				ASSERT_TRUE(out[r][c] == in[r][c] - greatest);
		}
	}
}

TEST_HARNESS_MAIN
