// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Streams: priorities, timeouts, aborts, failure modes, values, and the chip's limit. */
#include <pthread.h>

#include "samples.h"

BARE_FIXTURE
DEVICE_FIXTURE

static aclrtStreamStatus status_of(TEST_STATE, aclrtStream stream)
{
	aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;

	ASSERT_OK(aclrtStreamQuery(stream, &status));
	return status;
}

TEST_F(device, a_synchronise_times_out_and_then_succeeds)
{
	aclrtStream stream = new_stream(_metadata);
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtEvent gate = hold_up(_metadata, stream);

	append_digit(_metadata, stream, word, 7);
	EXPECT_EQ(ACL_STREAM_STATUS_NOT_READY, status_of(_metadata, stream));
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, aclrtSynchronizeStreamWithTimeout(stream, 5),
		     "timeout of 5 ms", "Wait again");
	EXPECT_EQ(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, aclrtSynchronizeStreamWithTimeout(stream, 0));
	EXPECT_EQ(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, aclrtSynchronizeDeviceWithTimeout(1));
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtSynchronizeStreamWithTimeout(stream, -2),
		     "timeout is -2");
	/* The default stream orders no other. */
	expect_device_works(_metadata);

	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStreamWithTimeout(stream, -1));
	EXPECT_EQ(7, *word);
	EXPECT_EQ(ACL_STREAM_STATUS_COMPLETE, status_of(_metadata, stream));
}

TEST_F(bare, the_higher_priority_runs_first)
{
	aclrtStream low, high;
	aclrtEvent gate;
	uint64_t *word;
	cpu_set_t one = {};

	/* With one worker, the order is not left to chance. */
	CPU_SET(sched_getcpu(), &one);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	open_device(_metadata);
	word = pinned_memory(_metadata, 8);
	ASSERT_OK(aclrtCreateStreamWithConfig(&low, 7, ACL_STREAM_FAST_LAUNCH));
	ASSERT_OK(aclrtCreateStreamWithConfig(&high, 2, ACL_STREAM_FAST_SYNC));
	gate = hold_up(_metadata, low);
	ASSERT_OK(aclrtStreamWaitEvent(high, gate));
	for (int i = 0; i < 4; i++) {
		append_digit(_metadata, low, word, 7);
		append_digit(_metadata, high, word, 2);
	}
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_EQ(22227777, *word);

	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtCreateStreamWithConfig(&low, 8, 0),
		     "priority is 8");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtCreateStreamWithConfig(&low, 0, 0x100), "flag");
	EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
		     aclrtCreateStreamWithConfig(&low, 0, ACL_STREAM_PERSISTENT), "PERSISTENT");
}

/* Each launch has as many arguments as an operator's. A queue that is too short hangs. */
static void queue_behind_a_gate(TEST_STATE, uint32_t flags, uint64_t launches)
{
	uint64_t *count = pinned_memory(_metadata, 8);
	const uint64_t args[56] = { WORD(count), 1 };
	aclrtFuncHandle add = SAMPLE("number_blocks");
	aclrtStream stream;
	aclrtEvent gate;

	ASSERT_OK(aclrtCreateStreamWithConfig(&stream, 0, flags));
	gate = hold_up(_metadata, stream);
	for (uint64_t i = 0; i < launches; i++)
		ASSERT_OK(aclrtLaunchKernel(add, 1, args, sizeof(args), stream));
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(stream));
	EXPECT_EQ(launches, *count);
}

TEST_F(device, a_stream_that_waits_takes_a_deep_queue)
{
	queue_behind_a_gate(_metadata, 0, 2000);
	queue_behind_a_gate(_metadata, ACL_STREAM_HUGE, 8000);
}

static void *synchronise(void *stream)
{
	return (void *)(intptr_t)(aclrtSetDevice(0) ?: aclrtSynchronizeStream(stream));
}

TEST_F(device, an_abort_drops_the_work_and_releases_those_who_wait)
{
	aclrtStream stream = new_stream(_metadata), other = new_stream(_metadata);
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtEvent event = new_event(_metadata);
	pthread_t waiter;
	void *result;

	ASSERT_OK(LAUNCH(SAMPLE("spin"), 100, stream, 0));
	append_digit(_metadata, stream, word, 1);
	hold_up(_metadata, stream);
	ASSERT_OK(aclrtRecordEvent(event, stream));
	ASSERT_OK(aclrtStreamWaitEvent(other, event));
	append_digit(_metadata, other, word, 2);
	ASSERT_EQ(0, pthread_create(&waiter, nullptr, synchronise, stream));
	expect_held_up(_metadata, other);

	ASSERT_OK(aclrtStreamAbort(stream));
	pthread_join(waiter, &result);
	/* It has nothing to be told if it came too late to wait. */
	EXPECT_TRUE(!result || (intptr_t)result == ACL_ERROR_RT_STREAM_ABORT);
	ASSERT_OK(aclrtSynchronizeStream(other));
	append_digit(_metadata, stream, word, 3);
	ASSERT_OK(aclrtSynchronizeStream(stream));
	EXPECT_EQ(23, *word);

	hold_up(_metadata, stream);
	ASSERT_OK(aclrtRecordEvent(event, stream));
	ASSERT_OK(aclrtStreamWaitEvent(other, event));
	append_digit(_metadata, other, word, 4);
	ASSERT_OK(aclrtDeviceTaskAbort(0, 0));
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_EQ(23, *word);
}

TEST_F(device, a_stream_runs_on_after_a_failure_unless_told_to_stop)
{
	aclrtStream stream = new_stream(_metadata), other = new_stream(_metadata), elsewhere;
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtFuncHandle illegal = SAMPLE("illegal");
	aclrtEvent event = new_event(_metadata), gate;
	aclrtContext context;

	ASSERT_OK(LAUNCH(illegal, 1, stream, 0));
	append_digit(_metadata, stream, word, 1);
	EXPECT_ERROR(EXCEPTION, aclrtSynchronizeStream(stream), "illegal");

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclrtSetStreamFailureMode(nullptr, ACL_STOP_ON_FAILURE), "default");
	ASSERT_OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID,
		     aclrtSetStreamAttribute(stream, ACL_STREAM_ATTR_FAILURE_MODE,
					     &(aclrtStreamAttrValue){}),
		     "already");
	gate = hold_up(_metadata, stream);
	ASSERT_OK(LAUNCH(illegal, 3, stream, 0));
	append_digit(_metadata, stream, word, 2);
	ASSERT_OK(aclrtRecordEvent(event, stream));
	ASSERT_OK(aclrtStreamWaitEvent(other, event));
	append_digit(_metadata, other, word, 3);
	release(_metadata, gate);

	EXPECT_ERROR(EXCEPTION, aclrtSynchronizeStream(other), "samples.c:300",
		     "stopped the context");
	EXPECT_ERROR(EXCEPTION, aclrtSynchronizeStream(stream), "stopped the context");
	EXPECT_ERROR(EXCEPTION, aclrtMemsetAsync(word, 8, 0, 8, nullptr), "aclrtMemsetAsync",
		     "stopped the context");
	EXPECT_EQ(1, *word);

	ASSERT_OK(aclrtCreateContext(&context, 0));
	elsewhere = new_stream(_metadata);
	append_digit(_metadata, elsewhere, word, 4);
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_EQ(14, *word);
	ASSERT_OK(aclrtResetDevice(0));
	ASSERT_OK(aclrtSetDevice(0));
	expect_device_works(_metadata);
}

TEST_F(device, values)
{
	static const struct {
		uint32_t flag;
		uint64_t operand, too_early, enough;
	} waits[] = {
		{ ACL_STREAM_WAIT_VALUE_GEQ, 5, 4, 6 },
		{ ACL_STREAM_WAIT_VALUE_EQ, 5, 6, 5 },
		{ ACL_STREAM_WAIT_VALUE_AND, 4, 3, 12 },
		{ ACL_STREAM_WAIT_VALUE_NOR, ~1UL, 1, 2 },
	};
	aclrtStream stream = new_stream(_metadata);
	char *word = device_memory(_metadata, 8);

	for (size_t i = 0; i < countof(waits); i++) {
		ASSERT_OK(aclrtValueWrite(word, waits[i].too_early, 0, stream));
		ASSERT_OK(aclrtSynchronizeStream(stream));
		ASSERT_OK(aclrtValueWait(word, waits[i].operand, waits[i].flag, stream));
		expect_held_up(_metadata, stream);
		/* ThreadSanitizer would take the polling for a race. */
#ifdef __SANITIZE_THREAD__
		ASSERT_OK(aclrtStreamAbort(stream));
		word = device_memory(_metadata, 8);
#else
		ASSERT_OK(
			RUN(SAMPLE("multiply_add"), 1, WORD(word), WORD(word), 0, waits[i].enough));
#endif
		ASSERT_OK(aclrtSynchronizeStream(stream));
	}
	EXPECT_ERROR(ACL_ERROR_RT_ADDR_UNALIGNED, aclrtValueWrite(word + 4, 0, 0, stream),
		     "devAddr");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtValueWait(&word, 0, 0, stream),
		     "not in this process's");
	ASSERT_OK(aclrtValueWait(word, 99, ACL_STREAM_WAIT_VALUE_EQ, stream));
	ASSERT_OK(aclrtFree(word));
	EXPECT_ERROR(ACL_ERROR_RT_TS_ERROR, aclrtSynchronizeStream(stream), "aclrtValueWait",
		     "freed");
}

TEST_F(bare, running_out_of_streams_and_recovering)
{
	static aclrtStream streams[2048];
	aclrtStream extra;
	aclrtContext context;
	aclmdlRI graph;
	size_t limit = is_kernel_backend() ? 2048 : 512;

	setenv("VDAVINCI_SOC", "Ascend310B4", 1);
	open_device(_metadata);
	/* The default stream is one. */
	for (size_t i = 1; i < limit; i++)
		streams[i] = new_stream(_metadata);
	EXPECT_ERROR(ACL_ERROR_RT_NO_STREAM_RESOURCE, aclrtCreateStream(&extra),
		     "streams of device 0 are taken");
	EXPECT_EQ(ACL_ERROR_RT_NO_STREAM_RESOURCE, aclrtCreateContext(&context, 0));
	EXPECT_EQ(ACL_ERROR_RT_NO_STREAM_RESOURCE,
		  aclmdlRICaptureBegin(streams[2], ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));

	ASSERT_OK(aclrtDestroyStream(streams[1]));
	ASSERT_OK(aclmdlRICaptureBegin(streams[2], ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	ASSERT_OK(aclmdlRICaptureEnd(streams[2], &graph));
	EXPECT_EQ(ACL_ERROR_RT_NO_STREAM_RESOURCE, aclrtCreateStream(&extra));
	ASSERT_OK(aclmdlRIDestroy(graph));
	ASSERT_OK(aclrtCreateStream(&extra));
	expect_device_works(_metadata);
}

/* As ggml does it. */
TEST_F(device, streams_outlive_a_reset_that_is_not_the_last)
{
	aclrtStream stream;

	ASSERT_OK(aclrtSetDevice(0));
	stream = new_stream(_metadata);
	ASSERT_OK(aclrtSynchronizeDevice());
	ASSERT_OK(aclrtResetDevice(0));
	ASSERT_OK(aclrtDestroyStream(stream));
}

TEST_HARNESS_MAIN
