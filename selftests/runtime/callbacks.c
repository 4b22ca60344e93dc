// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Callbacks, host functions and the exception callback. */
#include <pthread.h>

#include "samples.h"

DEVICE_FIXTURE

static pthread_t ran_on;

static void append_five(void *word)
{
	*(uint64_t *)word = *(uint64_t *)word * 10 + 5;
	ran_on = pthread_self();
}

TEST_F(device, a_blocking_callback_holds_its_stream_until_it_is_processed)
{
	aclrtStream stream = new_stream(_metadata);
	uint64_t *word = pinned_memory(_metadata, 8), aside = 0;

	EXPECT_ERROR(ACL_ERROR_RT_STREAM_NO_CB_REG,
		     aclrtLaunchCallback(append_five, word, ACL_CALLBACK_BLOCK, stream),
		     "aclrtSubscribeReport()");
	EXPECT_ERROR(ACL_ERROR_RT_THREAD_SUBSCRIBE, aclrtProcessReport(-1), "serves no stream");
	ASSERT_OK(aclrtSubscribeReport(pthread_self(), stream));
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_SUBSCRIBE, aclrtSubscribeReport(7, stream), "already");
	EXPECT_ERROR(ACL_ERROR_RT_REPORT_TIMEOUT, aclrtProcessReport(1), "1 ms");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclrtLaunchCallback(nullptr, word, ACL_CALLBACK_BLOCK, stream), "fn is NULL");

	append_digit(_metadata, stream, word, 1);
	ASSERT_OK(aclrtLaunchCallback(append_five, word, ACL_CALLBACK_BLOCK, stream));
	append_digit(_metadata, stream, word, 2);
	ASSERT_OK(aclrtLaunchCallback(append_five, &aside, ACL_CALLBACK_NO_BLOCK, stream));
	expect_held_up(_metadata, stream);
	ASSERT_OK(aclrtProcessReport(-1));
	EXPECT_EQ(pthread_self(), ran_on);
	ASSERT_OK(aclrtSynchronizeStream(stream));
	EXPECT_EQ(152, *word);
	EXPECT_EQ(0, aside);
	ASSERT_OK(aclrtProcessReport(-1));
	EXPECT_EQ(5, aside);

	EXPECT_ERROR(ACL_ERROR_RT_THREAD_SUBSCRIBE, aclrtUnSubscribeReport(7, stream),
		     "threadId is 7");
	ASSERT_OK(aclrtUnSubscribeReport(pthread_self(), stream));
	EXPECT_EQ(ACL_ERROR_RT_STREAM_NO_CB_REG, aclrtUnSubscribeReport(pthread_self(), stream));
}

/* Until it serves no stream any more. */
static void *process_reports(void *unused)
{
	intptr_t count = 0;

	while (!aclrtProcessReport(-1) ? ++count : !count)
		continue;
	return (void *)count;
}

TEST_F(device, a_thread_serves_many_streams_of_one_device)
{
	uint64_t *words = pinned_memory(_metadata, 3 * sizeof(*words));
	aclrtStream streams[3];
	pthread_t thread;
	void *count;

	ASSERT_EQ(0, pthread_create(&thread, nullptr, process_reports, nullptr));
	for (int i = 0; i < 3; i++) {
		streams[i] = new_stream(_metadata);
		ASSERT_OK(aclrtSubscribeReport(thread, streams[i]));
	}
	for (int i = 0; i < 12; i++) {
		append_digit(_metadata, streams[i % 3], &words[i % 3], i % 3 + 1);
		ASSERT_OK(aclrtLaunchCallback(append_five, &words[i % 3], ACL_CALLBACK_BLOCK,
					      streams[i % 3]));
	}
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_TRUE(words[0] == 15151515 && words[1] == 25252525 && words[2] == 35353535);

	ASSERT_OK(aclrtSetDevice(1));
	EXPECT_ERROR(ACL_ERROR_RT_THREAD_SUBSCRIBE, aclrtSubscribeReport(thread, nullptr),
		     "device 0");
	ASSERT_OK(aclrtResetDevice(0));
	pthread_join(thread, &count);
	EXPECT_EQ(12, (intptr_t)count);
}

TEST_F(device, host_functions_run_in_order_unless_aborted)
{
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtStream stream = new_stream(_metadata);

	hold_up(_metadata, stream);
	ASSERT_OK(aclrtLaunchHostFunc(stream, append_five, word));
	ASSERT_OK(aclrtStreamAbort(stream));
	for (int i = 1; i <= 3; i++) {
		append_digit(_metadata, stream, word, i);
		ASSERT_OK(aclrtLaunchHostFunc(stream, append_five, word));
	}
	ASSERT_OK(aclrtDestroyStream(stream));
	EXPECT_EQ(152535, *word);
	EXPECT_NE(pthread_self(), ran_on);
}

static aclError own_wait;

static void wait_for_own_stream(void *stream)
{
	own_wait = aclrtSynchronizeStream(stream);
}

TEST_F(device, a_callback_that_waits_for_its_own_stream_is_told)
{
	ASSERT_OK(aclrtSubscribeReport(gettid(), nullptr));
	ASSERT_OK(aclrtLaunchCallback(wait_for_own_stream, nullptr, ACL_CALLBACK_BLOCK, nullptr));
	EXPECT_ERROR(ACL_SUCCESS, aclrtProcessReport(-1),
		     "cannot wait for the stream that it holds up");
	EXPECT_EQ(ACL_ERROR_RT_STREAM_CONTEXT, own_wait);
}

static struct exception {
	int calls;
	const aclrtExceptionInfo *info;
	uint32_t task, stream, thread, device, code;
} seen;

static void note_exception(aclrtExceptionInfo *info)
{
	seen = (struct exception){ seen.calls + 1,
				   info,
				   aclrtGetTaskIdFromExceptionInfo(info),
				   aclrtGetStreamIdFromExceptionInfo(info),
				   aclrtGetThreadIdFromExceptionInfo(info),
				   aclrtGetDeviceIdFromExceptionInfo(info),
				   aclrtGetErrorCodeFromExceptionInfo(info) };
}

TEST_F(device, the_exception_callback)
{
	aclrtStream stream;
	uint32_t first_task;
	int32_t id;

	ASSERT_OK(aclrtSetExceptionInfoCallback(note_exception));
	ASSERT_OK(aclrtSetDevice(1));
	stream = new_stream(_metadata);
	ASSERT_OK(aclrtStreamGetId(stream, &id));
	ASSERT_OK(LAUNCH(SAMPLE("illegal"), 1, stream, 0));
	EXPECT_ERROR(EXCEPTION, aclrtSynchronizeStream(stream),
		     "aclrtSynchronizeStream: kernel illegal");
	EXPECT_TRUE(seen.calls == 1 && seen.stream == id && seen.thread == gettid() &&
		    seen.device == 1 && seen.code == EXCEPTION);
	EXPECT_EQ(UINT32_MAX, aclrtGetTaskIdFromExceptionInfo(seen.info));

	first_task = seen.task;
	ASSERT_OK(LAUNCH(SAMPLE("illegal"), 1, stream, 0));
	EXPECT_EQ(EXCEPTION, aclrtSynchronizeDevice());
	EXPECT_GT(seen.task, first_task);
	ASSERT_OK(aclrtSetExceptionInfoCallback(nullptr));
	EXPECT_EQ(EXCEPTION, RUN(SAMPLE("illegal"), 1, 0));
	EXPECT_EQ(2, seen.calls);
}

TEST_HARNESS_MAIN
