// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Bounds, values that nothing wrote, and values that are no numbers. */
#include "faulty.h"

PROGRAM(operator_writes_the_padding, "bounds")
{
	BLAME(queue_add(c + 1, a, b, COUNT - is_fixed, first));
}

PROGRAM(operator_reads_the_padding, "bounds")
{
	BLAME(queue_add(c, a + 1, b, COUNT - is_fixed, first));
}

PROGRAM(queued_copy_is_a_byte_too_long, "bounds")
{
	BLAME(COPY(unwritten(SIZE - !is_fixed), a, SIZE, first));
}

PROGRAM(blocking_copy_is_a_byte_too_long, "bounds")
{
	BLAME(COPY_NOW(unwritten(SIZE - !is_fixed), pageable, SIZE));
}

PROGRAM(kernel_is_off_by_one, "bounds")
{
	BLAME(LAUNCH(store_each, 1, WORD(a), 0, COUNT + !is_fixed));
}

PROGRAM(last_tile_is_whole, "bounds")
{
	BLAME(LAUNCH(double_tiles, COUNT / 64 + !is_fixed, WORD(a), WORD(a), 64));
}

PROGRAM(kernel_goes_beyond_the_padding, "bounds")
{
	BLAME(LAUNCH(store_each, 1, WORD(is_fixed ? a : a + 2L * COUNT), 0, 1));
}

PROGRAM(operand_never_written, "uninitialized")
{
	float *sum = unwritten(SIZE);

	if (is_fixed)
		FILL(sum, SIZE, first);
	BLAME(queue_add(sum, sum, a, COUNT, first));
}

PROGRAM(upload_is_too_short, "uninitialized")
{
	float *input = unwritten(SIZE);

	COPY_NOW(input, pageable, is_fixed ? SIZE : COUNT);
	BLAME(queue_add(c, input, a, COUNT, first));
}

PROGRAM(unwritten_result_is_downloaded, "uninitialized")
{
	float *sum = unwritten(SIZE);

	queue_add(sum, a, b, COUNT - !is_fixed, first);
	BLAME(COPY(pinned, sum, SIZE, first));
}

PROGRAM(unwritten_memory_is_downloaded_at_once, "uninitialized")
{
	BLAME(COPY_NOW(pageable, is_fixed ? a : unwritten(SIZE), SIZE));
}

PROGRAM(copied_padding_is_computed_on, "uninitialized")
{
	float *padded = unwritten(SIZE);

	FILL(padded, SIZE / 2, first);
	COPY(a, padded, SIZE, first);
	BLAME(queue_add(c, a, b, COUNT / 2 + !is_fixed, first));
}

PROGRAM(pool_keeps_no_values, "uninitialized")
{
	void *block;

	CHECK(aclextMemPoolMallocAsync(&block, SIZE, first));
	FILL(block, SIZE, first);
	CHECK(aclextMemPoolFreeAsync(block, first));
	CHECK(aclextMemPoolMallocAsync(&block, SIZE, first));
	BLAME(queue_add(block, is_fixed ? a : block, b, COUNT, first));
	CHECK(aclextMemPoolFreeAsync(block, first));
}

PROGRAM(local_tile_is_half_loaded, "uninitialized")
{
	BLAME(LAUNCH(double_through_tile, 1, WORD(b), WORD(a), is_fixed ? 64 : 32));
}

PROGRAM(local_array_is_half_set, "uninitialized")
{
	BLAME(LAUNCH(sum_array, 1, WORD(b), WORD(a), is_fixed ? 4 : 2));
}

PROGRAM(sum_overflows, "nan")
{
	pageable[5] = is_fixed ? 1 : 3e38F;
	COPY_NOW(a, pageable, SIZE);
	BLAME(queue_add(b, a, a, COUNT, first));
	queue_add(c, b, b, COUNT, first);
}

PROGRAM(kernel_overflows, "nan")
{
	pageable[5] = is_fixed ? INFINITY : 3e38F;
	COPY_NOW(a, pageable, SIZE);
	BLAME(LAUNCH(double_tiles, 1, WORD(b), WORD(a), 64));
}
