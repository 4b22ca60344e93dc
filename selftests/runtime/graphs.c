// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Capture and replay. */
#include <pthread.h>

#include "samples.h"

DEVICE_FIXTURE

#define GLOBAL ACL_MODEL_RI_CAPTURE_MODE_GLOBAL
#define THREAD_LOCAL ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL
#define RELAXED ACL_MODEL_RI_CAPTURE_MODE_RELAXED
#define FORBIDDEN ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT

static aclrtStream begin(TEST_STATE, aclmdlRICaptureMode mode)
{
	aclrtStream stream = new_stream(_metadata);

	ASSERT_OK(aclmdlRICaptureBegin(stream, mode));
	return stream;
}

static aclmdlRI end(TEST_STATE, aclrtStream stream)
{
	aclmdlRI graph = nullptr;

	ASSERT_OK(aclmdlRICaptureEnd(stream, &graph));
	return graph;
}

static aclError replay(aclmdlRI graph)
{
	return aclmdlRIExecuteAsync(graph, nullptr) ?: aclrtSynchronizeStream(nullptr);
}

static aclmdlRICaptureStatus status_of(TEST_STATE, aclrtStream stream)
{
	aclmdlRICaptureStatus status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;

	ASSERT_OK(aclmdlRICaptureGetInfo(stream, &status, nullptr));
	return status;
}

static aclrtEvent order(TEST_STATE, aclrtStream first, aclrtStream then)
{
	aclrtEvent event = new_event(_metadata);

	ASSERT_OK(aclrtRecordEvent(event, first) ?: aclrtStreamWaitEvent(then, event));
	return event;
}

static void append_five(void *word)
{
	*(uint64_t *)word = *(uint64_t *)word * 10 + 5;
}

TEST_F(device, captured_work_runs_only_in_replays)
{
	uint64_t *words = pinned_memory(_metadata, 16), *memory = device_memory(_metadata, 8);
	aclrtStream stream = begin(_metadata, GLOBAL), side = new_stream(_metadata);
	const char *output, *path = scratch_file(_metadata, "graph.json", "", 0);
	aclmdlRI graph;

	append_digit(_metadata, stream, words, 1);
	order(_metadata, stream, side);
	EXPECT_EQ(ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE, status_of(_metadata, side));
	ASSERT_OK(aclrtLaunchHostFunc(side, append_five, words));
	ASSERT_OK(aclrtMemcpyAsync(memory, 8, words, 8, ACL_MEMCPY_HOST_TO_DEVICE, side));
	order(_metadata, side, stream);
	ASSERT_OK(aclrtMemcpyAsync(words + 1, 8, memory, 8, ACL_MEMCPY_DEVICE_TO_HOST, stream));
	graph = end(_metadata, stream);
	EXPECT_EQ(ACL_MODEL_RI_CAPTURE_STATUS_NONE, status_of(_metadata, side));
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_EQ(0, words[0]);

	ASSERT_OK(aclrtDestroyStream(side) ?: aclrtDestroyStream(stream));
	ASSERT_OK(replay(graph) ?: replay(graph));
	EXPECT_EQ(1515, words[1]);
	ASSERT_OK(aclmdlRIDebugJsonPrint(graph, path));
	shell(&output, "grep '\"name\"' %s | cut -d'\"' -f4 | xargs", path);
	EXPECT_STREQ("multiply_add aclrtLaunchHostFunc aclrtMemcpyAsync aclrtMemcpyAsync\n",
		     output);
	EXPECT_ERROR(ACL_ERROR_RT_FILE_WRITE, aclmdlRIDebugJsonPrint(graph, "/no/such"),
		     "/no/such");
	ASSERT_OK(aclrtSetDevice(1));
	EXPECT_ERROR(ACL_ERROR_RT_MODEL_CONTEXT, replay(graph), "device 0");
}

TEST_F(device, a_replay_is_asynchronous_and_outlives_its_graph)
{
	aclrtStream stream = begin(_metadata, GLOBAL);
	aclrtFuncHandle add = SAMPLE("number_blocks");
	uint64_t *counts = pinned_memory(_metadata, 24);
	aclmdlRI graph;
	aclrtEvent gate;

	/* More than a ring holds. */
	for (int i = 0; i < 9000; i++)
		ASSERT_OK(LAUNCH(add, 1 + i % 3, stream, WORD(counts), 1));
	graph = end(_metadata, stream);
	hold_up(_metadata, stream);
	ASSERT_OK(aclmdlRIExecuteAsync(graph, stream) ?: aclrtStreamAbort(stream));
	gate = hold_up(_metadata, stream);
	ASSERT_OK(aclmdlRIExecuteAsync(graph, stream) ?: aclmdlRIExecuteAsync(graph, stream));
	ASSERT_OK(aclmdlRIDestroy(graph));
	EXPECT_EQ(ACL_ERROR_RT_INVALID_HANDLE, aclmdlRIExecuteAsync(graph, stream));
	release(_metadata, gate);
	ASSERT_OK(aclrtSynchronizeStream(stream));
	EXPECT_TRUE(counts[0] == 18000 && counts[1] == 24000 && counts[2] == 18000);
}

static void *blocking_fill(void *memory)
{
	return (void *)(intptr_t)(aclrtSetDevice(0) ?: aclrtMemset(memory, 8, 0, 8));
}

static aclError fill_on_another_thread(void *memory)
{
	pthread_t thread;
	void *result;

	pthread_create(&thread, nullptr, blocking_fill, memory);
	pthread_join(thread, &result);
	return (intptr_t)result;
}

TEST_F(device, the_three_modes)
{
	void *memory = device_memory(_metadata, 8);
	uint64_t pageable = 1;

	for (aclmdlRICaptureMode mode = GLOBAL; mode <= RELAXED; mode++) {
		aclError own = mode == RELAXED ? ACL_SUCCESS : FORBIDDEN;
		aclrtStream stream = begin(_metadata, mode);
		aclmdlRICaptureMode swapped = RELAXED;
		aclmdlRI graph;

		EXPECT_EQ(mode == GLOBAL ? FORBIDDEN : ACL_SUCCESS, fill_on_another_thread(memory));
		EXPECT_EQ(own, aclrtMemcpy(memory, 8, &pageable, 8, ACL_MEMCPY_HOST_TO_DEVICE));
		EXPECT_EQ(own, aclrtMemcpyAsync(memory, 8, &pageable, 8, ACL_MEMCPY_HOST_TO_DEVICE,
						stream));
		ASSERT_OK(aclmdlRICaptureThreadExchangeMode(&swapped) ?:
									aclrtMemset(memory, 8, 0, 8));
		EXPECT_EQ(GLOBAL, swapped);
		ASSERT_OK(aclmdlRICaptureThreadExchangeMode(&swapped));
		ASSERT_OK(aclrtFree(device_memory(_metadata, 8)));
		graph = end(_metadata, stream);

		pageable = 2;
		ASSERT_OK(replay(graph));
		EXPECT_EQ(mode == RELAXED ? 2 : 0, read_word(_metadata, memory));
	}
}

TEST_F(device, forbidden_calls)
{
	aclrtEvent outside = new_event(_metadata), inside;
	aclrtStream stream, side = new_stream(_metadata), second;
	void *memory = device_memory(_metadata, 8);
	aclmdlRICaptureStatus status;
	aclmdlRI graph;

	ASSERT_OK(aclrtRecordEvent(outside, side));
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, aclmdlRICaptureBegin(nullptr, GLOBAL),
		     "default stream");
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_NOT_CAPTURED, aclmdlRICaptureEnd(side, &graph),
		     "aclmdlRICaptureBegin()");
	stream = begin(_metadata, GLOBAL);
	inside = order(_metadata, stream, side);
	ASSERT_OK(aclmdlRICaptureGetInfo(side, &status, &graph));

	EXPECT_ERROR(FORBIDDEN, aclrtMemset(memory, 8, 0, 8), "aclrtMemset",
		     "this thread's capture", "RELAXED");
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_CAPTURED, aclrtSynchronizeStream(side),
		     "is being captured");
	EXPECT_EQ(ACL_ERROR_RT_STREAM_CAPTURED, aclrtSynchronizeDevice());
	EXPECT_EQ(ACL_ERROR_RT_STREAM_CAPTURED, aclrtStreamQuery(stream, &(aclrtStreamStatus){}));
	EXPECT_EQ(ACL_ERROR_RT_STREAM_CAPTURED, aclrtDestroyStream(stream));
	EXPECT_EQ(ACL_ERROR_RT_STREAM_CAPTURED, aclmdlRICaptureBegin(side, GLOBAL));
	EXPECT_EQ(ACL_ERROR_RT_STREAM_CAPTURED, aclextMemPoolMallocAsync(&memory, 8, stream));
	EXPECT_EQ(ACL_ERROR_RT_EVENT_CAPTURED, aclrtSynchronizeEvent(inside));
	EXPECT_EQ(ACL_ERROR_RT_CAPTURE_DEPENDENCY, aclrtStreamWaitEvent(stream, outside));
	EXPECT_EQ(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, aclmdlRICaptureEnd(side, &graph));
	EXPECT_EQ(ACL_ERROR_RT_MODEL_CAPTURED, aclmdlRIExecuteAsync(graph, nullptr));
	EXPECT_EQ(ACL_ERROR_RT_MODEL_CAPTURED, aclmdlRIDestroy(graph));
	second = begin(_metadata, GLOBAL);
	EXPECT_EQ(ACL_ERROR_STREAM_CAPTURE_CONFLICT, aclrtStreamWaitEvent(second, inside));
	ASSERT_OK(aclrtDestroyStreamForce(second));

	order(_metadata, side, stream);
	EXPECT_EQ(graph, end(_metadata, stream));
	EXPECT_EQ(ACL_ERROR_RT_EVENT_CAPTURED, aclrtStreamWaitEvent(side, inside));
	ASSERT_OK(aclrtRecordEvent(inside, side) ?: aclrtSynchronizeEvent(inside));
	ASSERT_OK(replay(graph) ?: aclrtMemset(memory, 8, 0, 8));
}

TEST_F(device, side_streams_have_to_be_joined)
{
	aclrtStream stream = begin(_metadata, GLOBAL), side = new_stream(_metadata),
		    far = new_stream(_metadata);
	uint64_t *word = pinned_memory(_metadata, 8);
	aclmdlRI graph;

	order(_metadata, stream, side);
	order(_metadata, side, stream);
	append_digit(_metadata, side, word, 1);
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_UNJOINED, aclmdlRICaptureEnd(stream, &graph),
		     "side stream", "Record an event");
	ASSERT_OK(aclrtSynchronizeDevice());

	/* Through another will do. */
	ASSERT_OK(aclmdlRICaptureBegin(stream, GLOBAL));
	order(_metadata, stream, side);
	append_digit(_metadata, side, word, 2);
	order(_metadata, side, far);
	order(_metadata, far, stream);
	ASSERT_OK(replay(end(_metadata, stream)));
	EXPECT_EQ(2, *word);

	ASSERT_OK(aclmdlRICaptureBegin(stream, GLOBAL));
	order(_metadata, stream, side);
	ASSERT_OK(aclrtDestroyStreamForce(side));
	EXPECT_EQ(ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED, status_of(_metadata, stream));
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, aclmdlRICaptureEnd(stream, &graph),
		     "destroyed");
	ASSERT_OK(aclmdlRICaptureBegin(stream, GLOBAL) ?: aclrtResetDevice(0) ?: aclrtSetDevice(0));
	ASSERT_OK(aclrtMemset(word, 8, 0, 8));
}

TEST_F(device, a_replay_whose_memory_was_freed)
{
	void *memory = device_memory(_metadata, 8);
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtStream stream = begin(_metadata, GLOBAL);
	aclmdlRI graph;

	append_digit(_metadata, stream, memory, 1);
	append_digit(_metadata, stream, word, 1);
	graph = end(_metadata, stream);
	ASSERT_OK(replay(graph) ?: aclrtFree(memory));
	EXPECT_ERROR(ACL_ERROR_RT_MODEL_EXECUTE, replay(graph), "multiply_add",
		     "in a replayed graph", "aclrtFree freed", "Keep a graph's memory");
	EXPECT_EQ(1, *word);
	expect_device_works(_metadata);
}

/* As torch_npu does it: the replay waits, inside the graph, until the group has been updated. */
TEST_F(device, a_task_group_is_updated_under_a_queued_replay)
{
	aclrtStream stream = begin(_metadata, GLOBAL), updater = new_stream(_metadata);
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtEvent updated = hold_up(_metadata, stream);
	aclrtTaskGrp group;
	aclmdlRI graph;

	ASSERT_OK(aclrtResetEvent(updated, stream));
	append_digit(_metadata, stream, word, 1);
	EXPECT_EQ(ACL_ERROR_STREAM_TASK_GROUP_STATUS, aclmdlRICaptureTaskGrpEnd(stream, &group));
	ASSERT_OK(aclmdlRICaptureTaskGrpBegin(stream));
	append_digit(_metadata, stream, word, 0);
	EXPECT_EQ(ACL_ERROR_STREAM_TASK_GROUP_INTR, aclrtLaunchHostFunc(stream, append_five, word));
	ASSERT_OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
	append_digit(_metadata, stream, word, 9);
	graph = end(_metadata, stream);

	for (int digit = 2; digit <= 3; digit++) {
		ASSERT_OK(aclmdlRIExecuteAsync(graph, stream));
		ASSERT_OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
		append_digit(_metadata, updater, word, digit);
		ASSERT_OK(aclmdlRICaptureTaskUpdateEnd(updater));
		ASSERT_OK(aclrtRecordEvent(updated, updater) ?: aclrtSynchronizeStream(stream));
	}
	EXPECT_EQ(129139, *word);

	ASSERT_OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
	for (int i = 0; i < 40; i++)
		append_digit(_metadata, updater, word, 0);
	EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT_UPDATE_OP,
		     aclmdlRICaptureTaskUpdateEnd(updater), "do not fit");
	ASSERT_OK(aclmdlRIDestroy(graph));
	EXPECT_EQ(ACL_ERROR_RT_INVALID_HANDLE, aclmdlRICaptureTaskUpdateBegin(updater, group));
}

TEST_HARNESS_MAIN
