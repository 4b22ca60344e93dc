// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Events, on one device and between two. */
#include "samples.h"

DEVICE_FIXTURE

static bool is_complete(TEST_STATE, aclrtEvent event)
{
	aclrtEventRecordedStatus before = ACL_EVENT_RECORDED_STATUS_NOT_READY, after = before;
	aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
	bool complete;

	/* The two calls agree, except that the event may complete between them. */
	ASSERT_OK(aclrtQueryEventStatus(event, &before));
	ASSERT_OK(aclrtQueryEvent(event, &status));
	ASSERT_OK(aclrtQueryEventStatus(event, &after));
	complete = status == ACL_EVENT_STATUS_COMPLETE;
	EXPECT_EQ(complete, (complete ? after : before) == ACL_EVENT_RECORDED_STATUS_COMPLETE);
	return complete;
}

static bool waits_are_over(TEST_STATE, aclrtEvent event)
{
	aclrtEventWaitStatus status = ACL_EVENT_WAIT_STATUS_RESERVED;

	ASSERT_OK(aclrtQueryEventWaitStatus(event, &status));
	return status == ACL_EVENT_WAIT_STATUS_COMPLETE;
}

TEST_F(device, a_wait_is_for_the_latest_record_at_the_time)
{
	aclrtStream slow = new_stream(_metadata), waiter = new_stream(_metadata);
	aclrtEvent event = new_event(_metadata), gate = hold_up(_metadata, slow);
	uint64_t *word = pinned_memory(_metadata, 8);

	EXPECT_TRUE(is_complete(_metadata, event));
	ASSERT_OK(aclrtStreamWaitEvent(waiter, event));
	ASSERT_OK(aclrtSynchronizeStream(waiter) ?: aclrtSynchronizeEvent(event));

	append_digit(_metadata, slow, word, 1);
	ASSERT_OK(aclrtRecordEvent(event, slow));
	ASSERT_OK(aclrtStreamWaitEvent(waiter, event));
	append_digit(_metadata, waiter, word, 2);
	EXPECT_FALSE(is_complete(_metadata, event));
	EXPECT_FALSE(waits_are_over(_metadata, event));
	EXPECT_ERROR(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, aclrtSynchronizeEventWithTimeout(event, 1),
		     "1 ms");

	/* Neither a later record, nor a reset, nor the event's end releases it. */
	ASSERT_OK(aclrtRecordEvent(event, nullptr));
	ASSERT_OK(aclrtSynchronizeEvent(event));
	EXPECT_TRUE(is_complete(_metadata, event));
	ASSERT_OK(aclrtResetEvent(event, waiter));
	ASSERT_OK(aclrtDestroyEvent(event));
	expect_held_up(_metadata, waiter);

	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(waiter));
	EXPECT_EQ(12, *word);
	EXPECT_TRUE(waits_are_over(_metadata, gate));
}

TEST_F(device, an_external_event_is_a_flag)
{
	aclrtStream stream = new_stream(_metadata);
	aclrtEvent gate = hold_up(_metadata, stream);

	for (int round = 0; round < 2; round++) {
		expect_held_up(_metadata, stream);
		release(_metadata, gate);
		ASSERT_OK(aclrtStreamWaitEvent(stream, gate));
		ASSERT_OK(aclrtResetEvent(gate, stream));
		ASSERT_OK(aclrtSynchronizeStream(stream));
		ASSERT_OK(aclrtStreamWaitEvent(stream, gate));
	}
	ASSERT_OK(aclrtSetOpWaitTimeout(1));
	EXPECT_ERROR(ACL_ERROR_RT_WAIT_TIMEOUT, aclrtSynchronizeStream(stream), "more than 1 s");
	ASSERT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(device, elapsed_time)
{
	aclrtEvent start = new_event(_metadata), end = new_event(_metadata), untimed, gate;
	aclrtStream stream = new_stream(_metadata);
	uint64_t before = monotonic_ns(), stamp;
	float ms = 0;

	EXPECT_ERROR(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, aclrtEventElapsedTime(&ms, start, end),
		     "startEvent has no record");
	ASSERT_OK(aclrtRecordEvent(start, stream));
	ASSERT_OK(aclrtSynchronizeEvent(start));
	gate = hold_up(_metadata, stream);
	ASSERT_OK(aclrtRecordEvent(end, stream));
	EXPECT_ERROR(ACL_ERROR_RT_EVENT_NOT_COMPLETE, aclrtEventElapsedTime(&ms, start, end),
		     "endEvent");
	usleep(20000);
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeEvent(end));

	ASSERT_OK(aclrtEventElapsedTime(&ms, start, end));
	EXPECT_TRUE(ms >= 20 && ms * NSEC_PER_MSEC <= monotonic_ns() - before);
	ASSERT_OK(aclrtEventGetTimestamp(start, &stamp));
	EXPECT_TRUE(stamp >= before / 1000 && stamp <= monotonic_ns() / 1000);
	EXPECT_ERROR(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL, aclrtEventElapsedTime(&ms, end, start),
		     "before startEvent");
	ASSERT_OK(aclrtCreateEventExWithFlag(&untimed, ACL_EVENT_SYNC));
	EXPECT_ERROR(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
		     aclrtEventElapsedTime(&ms, start, untimed), "ACL_EVENT_TIME_LINE");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtCreateEventWithFlag(&untimed, 0x4), "flag");
}

TEST_F(device, a_synchronise_reports_only_the_faults_before_the_record)
{
	aclrtEvent before = new_event(_metadata), after = new_event(_metadata);

	ASSERT_OK(aclrtRecordEvent(before, nullptr));
	ASSERT_OK(LAUNCH(SAMPLE("illegal"), 1, nullptr, 0));
	ASSERT_OK(aclrtRecordEvent(after, nullptr));
	ASSERT_SOON(is_complete(_metadata, after));
	ASSERT_OK(aclrtSynchronizeEvent(before));
	EXPECT_ERROR(EXCEPTION, aclrtSynchronizeEvent(after), "aclrtSynchronizeEvent", "illegal");
}

TEST_F(device, between_devices)
{
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtEvent events[2] = { new_event(_metadata) };
	aclrtStream streams[2] = { new_stream(_metadata) };
	aclrtEvent gate = hold_up(_metadata, streams[0]);
	float ms;

	ASSERT_OK(aclrtSetDevice(1));
	streams[1] = new_stream(_metadata);
	events[1] = new_event(_metadata);
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_CONTEXT, aclrtRecordEvent(events[0], streams[1]),
		     "event belongs to device 0");
	for (int turn = 0; turn < 8; turn++) {
		ASSERT_OK(aclrtSetDevice(turn % 2));
		ASSERT_OK(aclrtStreamWaitEvent(streams[turn % 2], events[!(turn % 2)]));
		append_digit(_metadata, streams[turn % 2], word, turn + 1);
		ASSERT_OK(aclrtRecordEvent(events[turn % 2], streams[turn % 2]));
	}
	expect_held_up(_metadata, streams[1]);
	ASSERT_OK(aclrtSetDevice(0));
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeEvent(events[1]));
	EXPECT_EQ(12345678, *word);
	ASSERT_OK(aclrtSynchronizeEvent(events[0]) ?:
			  aclrtEventElapsedTime(&ms, events[0], events[1]));

	/* A device that is reset leaves nobody waiting. */
	hold_up(_metadata, streams[0]);
	ASSERT_OK(aclrtRecordEvent(events[0], streams[0]));
	ASSERT_OK(aclrtSetDevice(1));
	ASSERT_OK(aclrtStreamWaitEvent(streams[1], events[0]));
	ASSERT_OK(aclrtResetDeviceForce(0));
	ASSERT_OK(aclrtSynchronizeStream(streams[1]));
}

TEST_F(device, many_records)
{
	aclrtStream streams[2] = { new_stream(_metadata), new_stream(_metadata) };
	aclrtFuncHandle step = SAMPLE("multiply_add");
	uint64_t *word = pinned_memory(_metadata, 8), expected = 0;
	aclrtEvent event = new_event(_metadata);

	for (int i = 0; i < repeats(20000, 2500); i++) {
		ASSERT_OK(aclrtStreamWaitEvent(streams[i % 2], event));
		ASSERT_OK(LAUNCH(step, 1, streams[i % 2], WORD(word), WORD(word), 3, i));
		ASSERT_OK(aclrtRecordEvent(event, streams[i % 2]));
		expected = expected * 3 + i;
	}
	ASSERT_OK(aclrtSynchronizeEvent(event));
	EXPECT_EQ(expected, *word);
}

TEST_HARNESS_MAIN
