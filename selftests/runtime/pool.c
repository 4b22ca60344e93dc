// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The memory pool. */
#include "samples.h"

DEVICE_FIXTURE

static void *take(TEST_STATE, size_t size, aclrtStream stream)
{
	void *memory = nullptr;

	ASSERT_OK(aclextMemPoolMallocAsync(&memory, size, stream));
	return memory;
}

static aclextMemPoolStats stats(TEST_STATE)
{
	aclextMemPoolStats figures = {};

	ASSERT_OK(aclextMemPoolGetStats(&figures));
	return figures;
}

TEST_F(device, another_stream_gets_a_block_only_when_the_work_on_it_is_done)
{
	aclrtStream slow = new_stream(_metadata), other = new_stream(_metadata);
	aclrtEvent gate = hold_up(_metadata, slow);
	void *block = take(_metadata, 1000, slow), *second;

	append_digit(_metadata, slow, block, 1);
	ASSERT_OK(aclextMemPoolFreeAsync(block, slow));
	second = take(_metadata, 1000, other);
	EXPECT_NE(block, second);
	EXPECT_EQ(block, take(_metadata, 1001, slow));
	append_digit(_metadata, slow, block, 2);
	ASSERT_OK(aclextMemPoolFreeAsync(block, slow));
	ASSERT_OK(aclextMemPoolTrimTo(0));

	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(slow));
	EXPECT_EQ(block, take(_metadata, 1000, other));
	EXPECT_EQ(12, read_word(_metadata, block));
	EXPECT_TRUE(stats(_metadata).allocations == 4 && stats(_metadata).reuses == 2);
}

TEST_F(device, sizes_statistics_and_trimming)
{
	uint64_t used = 0;
	void *blocks[40];

	for (size_t i = 0; i < countof(blocks); i++) {
		size_t size = random_between(1, 1 << (i / 2 + 1)), padded = ALIGN(size, 32) + 32,
		       grown;

		blocks[i] = take(_metadata, size, nullptr);
		ASSERT_OK(aclrtMemset(blocks[i], padded, 0, padded));
		grown = stats(_metadata).usedBytes - used;
		EXPECT_LE(grown, max(padded + padded / 8, 512));
		EXPECT_NE(ACL_SUCCESS, aclrtMemset(blocks[i], grown + 1, 0, grown + 1));
		used += grown;
	}
	for (size_t i = 0; i < countof(blocks); i++)
		ASSERT_OK(aclextMemPoolFreeAsync(blocks[i], nullptr));
	EXPECT_TRUE(stats(_metadata).usedBytes == 0 && stats(_metadata).peakUsedBytes == used &&
		    stats(_metadata).reservedBytes == used);
	ASSERT_OK(aclextMemPoolTrimTo(10000));
	EXPECT_TRUE(stats(_metadata).reservedBytes <= 10000 && stats(_metadata).reservedBytes);
	ASSERT_OK(aclextMemPoolTrimTo(0));
	EXPECT_TRUE(!stats(_metadata).reservedBytes && stats(_metadata).peakReservedBytes == used);
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
}

TEST_F(device, the_pool_gives_way_when_memory_runs_out)
{
	aclrtStream stream = new_stream(_metadata);
	aclrtEvent gate = hold_up(_metadata, stream);
	void *block = take(_metadata, 140 * MiB, stream), *memory;

	ASSERT_OK(aclrtMemsetAsync(block, 140 * MiB, 1, 140 * MiB, stream));
	ASSERT_OK(aclextMemPoolFreeAsync(block, stream));
	EXPECT_ERROR(ACL_ERROR_RT_MEMORY_ALLOCATION,
		     aclextMemPoolMallocAsync(&memory, 140 * MiB, nullptr), "out of memory");
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeEvent(gate));
	device_memory(_metadata, 200 * MiB);
	ASSERT_OK(aclrtSynchronizeStream(stream));

	take(_metadata, MiB, stream);
	ASSERT_OK(aclrtResetDevice(0) ?: aclrtSetDevice(0));
	EXPECT_TRUE(free_memory(_metadata) == DEVICE_MEMORY && !stats(_metadata).reservedBytes);
}

static void do_nothing(void *)
{
}

/* Most of this stream's time passes between its getting to a step and the host's noticing that. */
TEST_F(device, the_pool_waits_for_a_stream_that_is_only_slow_to_wake)
{
	aclrtStream stream = new_stream(_metadata), other = new_stream(_metadata);
	aclrtEvent event = new_event(_metadata);

	for (int round = 0; round < 4; round++) {
		void *block = take(_metadata, 140 * MiB, stream);
		aclrtEvent gate = hold_up(_metadata, stream);

		for (int i = 0; i < 300; i++) {
			ASSERT_OK(aclrtLaunchHostFunc(stream, do_nothing, nullptr));
			ASSERT_OK(aclrtRecordEvent(event, stream) ?:
					  aclrtStreamWaitEvent(other, event));
			ASSERT_OK(aclrtLaunchHostFunc(other, do_nothing, nullptr));
			ASSERT_OK(aclrtRecordEvent(event, other) ?:
					  aclrtStreamWaitEvent(stream, event));
		}
		ASSERT_OK(aclextMemPoolFreeAsync(block, stream));
		release(_metadata, gate);
		ASSERT_OK(aclrtFree(device_memory(_metadata, 140 * MiB)));
	}
}

TEST_F(device, mistakes)
{
	char *block = take(_metadata, 100, nullptr);
	void *memory;

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclextMemPoolMallocAsync(&memory, 0, nullptr),
		     "size is 0");
	EXPECT_EQ(ACL_ERROR_RT_MEMORY_ALLOCATION,
		  aclextMemPoolMallocAsync(&memory, SIZE_MAX, nullptr));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(block), "pooled");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclextMemPoolFreeAsync(block + 1, nullptr),
		     "1 bytes into");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID,
		     aclextMemPoolFreeAsync(device_memory(_metadata, 8), nullptr),
		     "device allocation");
	ASSERT_OK(aclextMemPoolFreeAsync(block, nullptr));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclextMemPoolFreeAsync(block, nullptr),
		     "back in the pool");
}

TEST_HARNESS_MAIN
