/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef SELFTESTS_SAMPLES_H
#define SELFTESTS_SAMPLES_H

#include "selftests/common/acl.h"

static const unsigned char samples_elf[] = {
#embed "selftests/runtime/kernels/samples.elf"
};

#define SAMPLE(name) KERNEL(samples_elf, name)

/* No sample uses the cube. */
#define EXCEPTION ACL_ERROR_RT_VECTOR_CORE_EXCEPTION

static inline aclrtStream new_stream(TEST_STATE)
{
	aclrtStream stream = nullptr;

	ASSERT_OK(aclrtCreateStream(&stream));
	return stream;
}

static inline aclrtEvent new_event(TEST_STATE)
{
	aclrtEvent event = nullptr;

	ASSERT_OK(aclrtCreateEvent(&event));
	return event;
}

#define BLOCK_PROPERTIES                                      \
	((aclrtPhysicalMemProp){ .memAttr = ACL_HBM_MEM_HUGE, \
				 .location.type = ACL_MEM_LOCATION_TYPE_DEVICE })

static inline aclrtDrvMemHandle new_block(TEST_STATE, size_t size)
{
	aclrtDrvMemHandle block = nullptr;

	ASSERT_OK(aclrtMallocPhysical(&block, size, &BLOCK_PROPERTIES, 0));
	return block;
}

/* Holds the stream up until the result is given to release(). */
static inline aclrtEvent hold_up(TEST_STATE, aclrtStream stream)
{
	aclrtEvent gate = nullptr;

	ASSERT_OK(aclrtCreateEventWithFlag(&gate, ACL_EVENT_EXTERNAL));
	ASSERT_OK(aclrtStreamWaitEvent(stream, gate));
	return gate;
}

/* Through the default stream of the gate's device, which has to be current. */
static inline void release(TEST_STATE, aclrtEvent gate)
{
	ASSERT_OK(aclrtRecordEvent(gate, nullptr));
}

static inline void expect_held_up(TEST_STATE, aclrtStream stream)
{
	EXPECT_EQ(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, aclrtSynchronizeStreamWithTimeout(stream, 20));
}

static inline uint64_t read_word(TEST_STATE, const void *memory)
{
	uint64_t word = 0;

	ASSERT_OK(aclrtMemcpy(&word, sizeof(word), memory, sizeof(word), ACL_MEMCPY_DEFAULT));
	return word;
}

/* Queues *word = *word * 10 + digit, so that the result shows the order of launches. */
static inline void append_digit(TEST_STATE, aclrtStream stream, void *word, int digit)
{
	static aclrtFuncHandle kernel;

	kernel = kernel ?: SAMPLE("multiply_add");
	ASSERT_OK(LAUNCH(kernel, 1, stream, WORD(word), WORD(word), 10, digit));
}

/* A launch of several blocks on the default stream gives the right result. */
static inline void expect_device_works(TEST_STATE)
{
	uint64_t *numbers = pinned_memory(_metadata, 5 * sizeof(*numbers));

	ASSERT_OK(RUN(SAMPLE("number_blocks"), 5, WORD(numbers), 10));
	for (int i = 0; i < 5; i++)
		EXPECT_EQ(10 + i, numbers[i]);
	ASSERT_OK(aclrtFreeHost(numbers));
}

#endif
