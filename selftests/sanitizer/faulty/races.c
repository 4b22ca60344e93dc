// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Between streams, and between devices. */
#include <pthread.h>

#include "faulty.h"

PROGRAM(two_fills, "race")
{
	BLAME(FILL(a, SIZE, first));
	if (is_fixed)
		order(first, second);
	BLAME(FILL(a, SIZE, second));
}

PROGRAM(result_used_early, "race")
{
	BLAME(queue_add(c, a, b, COUNT, first));
	if (is_fixed)
		order(first, second);
	BLAME(COPY(pinned, c, SIZE, second));
}

PROGRAM(input_reused_early, "race")
{
	BLAME(queue_add(c, a, b, COUNT, first));
	wait_if_fixed(first);
	BLAME(COPY(a, pinned, SIZE, second));
}

PROGRAM(event_recorded_too_soon, "race")
{
	CHECK(aclrtRecordEvent(event, first));
	BLAME(FILL(a, SIZE, first));
	if (is_fixed)
		CHECK(aclrtRecordEvent(event, first));
	CHECK(aclrtStreamWaitEvent(second, event));
	BLAME(COPY(b, a, SIZE, second));
}

PROGRAM(wrong_stream_waits, "race")
{
	BLAME(FILL(a, SIZE, first));
	order(first, is_fixed ? second : nullptr);
	BLAME(COPY(b, a, SIZE, second));
}

PROGRAM(default_stream_is_no_barrier, "race")
{
	BLAME(FILL(a, SIZE, nullptr));
	if (is_fixed) {
		order(nullptr, first);
		order(first, second);
	}
	BLAME(COPY(b, a, SIZE, second));
}

PROGRAM(columns_overlap_by_a_byte, "race")
{
	const size_t width = is_fixed ? 8 : 9;

	BLAME(CHECK(aclrtMemcpy2dAsync(a, 16, b, 16, width, 100, ACL_MEMCPY_DEFAULT, first)));
	BLAME(CHECK(aclrtMemcpy2dAsync(a + 2, 16, c, 16, 8, 100, ACL_MEMCPY_DEFAULT, second)));
}

[[gnu::noinline]] static void double_every(int64_t stride, int64_t offset, aclrtStream stream)
{
	const int64_t count = 100, all = COUNT;
	aclTensor *view =
		aclCreateTensor(&count, 1, ACL_FLOAT, &stride, offset, ACL_FORMAT_ND, &all, 1, a);
	aclScalar *one = aclCreateScalar(&(float){ 1 }, ACL_FLOAT);
	aclOpExecutor *executor;
	uint64_t size;

	CHECK(aclnnAddGetWorkspaceSize(view, view, one, view, &size, &executor));
	CHECK(aclnnAdd(nullptr, size, executor, stream));
	aclDestroyTensor(view);
	aclDestroyScalar(one);
}

PROGRAM(strided_views_meet, "race")
{
	BLAME(double_every(2, 0, first));
	BLAME(double_every(is_fixed ? 4 : 3, 1, second));
}

PROGRAM(two_devices, "race")
{
	BLAME(FILL(a, SIZE, first));
	CHECK(aclrtRecordEvent(event, first));
	CHECK(aclrtSetDevice(1));
	CHECK(aclrtDeviceEnablePeerAccess(0, 0));
	if (is_fixed)
		CHECK(aclrtStreamWaitEvent(nullptr, event));
	BLAME(COPY(unwritten(SIZE), a, SIZE, nullptr));
	CHECK(aclrtSynchronizeDevice());
	CHECK(aclrtSetDevice(0));
}

PROGRAM(graph_beside_a_stream, "race")
{
	aclmdlRI graph = capture_copy(b);

	BLAME(CHECK(aclmdlRIExecuteAsync(graph, first)));
	if (is_fixed)
		order(first, second);
	BLAME(FILL(a, SIZE, second));
	CHECK(aclmdlRIDestroy(graph));
}

static void *fill_in_thread(void *)
{
	CHECK(aclrtSetDevice(0));
	BLAME(FILL(a, SIZE, second));
	wait_if_fixed(second);
	return nullptr;
}

PROGRAM(joining_a_thread_is_no_wait, "race")
{
	pthread_t thread;

	CHECK(pthread_create(&thread, nullptr, fill_in_thread, nullptr));
	CHECK(pthread_join(thread, nullptr));
	BLAME(COPY(b, a, SIZE, first));
}

PROGRAM(flag_written_before_the_data, "race")
{
	FILL(c, SIZE, first);
	CHECK(aclrtSynchronizeStream(first));
	if (!is_fixed)
		CHECK(aclrtValueWrite(c, 1, 0, first));
	BLAME(FILL(a, SIZE, first));
	if (is_fixed)
		CHECK(aclrtValueWrite(c, 1, 0, first));
	CHECK(aclrtValueWait(c, 1, ACL_STREAM_WAIT_VALUE_EQ, second));
	BLAME(COPY(b, a, SIZE, second));
}

PROGRAM(blocks_share_a_total, "block-race")
{
	BLAME(LAUNCH(add_to_total, 4, WORD(b), WORD(a), is_fixed));
}

PROGRAM(tiles_overlap, "block-race")
{
	BLAME(LAUNCH(double_tiles, 4, WORD(b), WORD(a), is_fixed ? 64 : 65));
}

PROGRAM(block_reads_its_neighbour, "block-race")
{
	BLAME(LAUNCH(double_tiles, 4, WORD(a), WORD(a + !is_fixed), 64));
}
