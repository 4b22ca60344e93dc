// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Threads queue random work on shared streams of two devices. Each cell of memory has an event,
 * which every use waits for and then records, so the cells must end as if the calls had run one by
 * one.
 */
#include <pthread.h>

#include "samples.h"

DEVICE_FIXTURE

enum { DEVICES = 2, STREAMS = 6, CELLS = 12, THREADS = 4 };

static struct cell {
	pthread_mutex_t lock; /* held while a use is queued; guards the rest */
	uint64_t *memory;
	bool on_host;
	uint64_t expected;
	aclrtEvent events[DEVICES];
	aclrtEvent latest;
} cells[CELLS];

/* Stream i is of device i % DEVICES. */
static aclrtStream streams[STREAMS];
static aclrtContext contexts[DEVICES];
static aclrtFuncHandle multiply_add;

struct use {
	struct cell *to, *from;
	aclrtStream stream;
	int device;
	uint64_t number;
};

static aclError launch_on(aclrtStream stream, const struct use *use)
{
	return LAUNCH(multiply_add, 1, stream, WORD(use->to->memory), WORD(use->from->memory), 3,
		      use->number);
}

static aclError compute(const struct use *use)
{
	use->to->expected = use->from->expected * 3 + use->number;
	return launch_on(use->stream, use);
}

/* Between two pinned cells that would be from host to host. */
static aclError copy(const struct use *use)
{
	if (use->to->on_host && use->from->on_host)
		return compute(use);
	use->to->expected = use->from->expected;
	return aclrtMemcpyAsync(use->to->memory, 8, use->from->memory, 8, ACL_MEMCPY_DEFAULT,
				use->stream);
}

static aclError fill(const struct use *use)
{
	use->to->expected = (uint8_t)use->number * 0x0101010101010101UL;
	return aclrtMemsetAsync(use->to->memory, 8, (uint8_t)use->number, 8, use->stream);
}

static aclError copy_through_pool(const struct use *use)
{
	void *block;

	use->to->expected = use->from->expected;
	TRY(aclextMemPoolMallocAsync(&block, 8, use->stream));
	TRY(aclrtMemcpyAsync(block, 8, use->from->memory, 8, ACL_MEMCPY_DEFAULT, use->stream));
	TRY(aclrtMemcpyAsync(use->to->memory, 8, block, 8, ACL_MEMCPY_DEFAULT, use->stream));
	return aclextMemPoolFreeAsync(block, use->stream);
}

static void invert(void *word)
{
	*(uint64_t *)word = ~*(uint64_t *)word;
}

static aclError invert_on_host(const struct use *use)
{
	if (!use->to->on_host)
		return fill(use);
	use->to->expected = ~use->to->expected;
	return aclrtLaunchHostFunc(use->stream, invert, use->to->memory);
}

static aclError compute_in_graph(const struct use *use)
{
	aclrtStream own;
	aclmdlRI graph;

	use->to->expected = use->from->expected * 3 + use->number;
	TRY(aclrtCreateStream(&own));
	TRY(aclmdlRICaptureBegin(own, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
	TRY(launch_on(own, use));
	TRY(aclmdlRICaptureEnd(own, &graph));
	TRY(aclmdlRIExecuteAsync(graph, use->stream));
	return aclmdlRIDestroy(graph) ?: aclrtDestroyStream(own);
}

/* Pageable memory makes the copy wait for the stream. */
static aclError check_by_copy(const struct use *use)
{
	uint64_t word;

	if (use->from->on_host) {
		TRY(aclrtSynchronizeEvent(use->from->latest));
		word = *use->from->memory;
	} else {
		TRY(aclrtMemcpyAsync(&word, 8, use->from->memory, 8, ACL_MEMCPY_DEVICE_TO_HOST,
				     use->stream));
	}
	return word == use->from->expected ? ACL_SUCCESS : -1;
}

static aclError queue_use(const struct use *use)
{
	static aclError (*const kinds[])(const struct use *) = {
		compute,
		compute,
		compute,
		copy,
		copy,
		fill,
		copy_through_pool,
		copy_through_pool,
		invert_on_host,
		compute_in_graph,
		check_by_copy,
	};
	struct cell *both[] = { use->to, use->from };

	TRY(aclrtSetCurrentContext(contexts[use->device]));
	for (int i = 0; i < 2; i++)
		TRY(aclrtStreamWaitEvent(use->stream, both[i]->latest));
	TRY(kinds[use->number % countof(kinds)](use));
	for (int i = 0; i < 2; i++) {
		both[i]->latest = both[i]->events[use->device];
		TRY(aclrtRecordEvent(both[i]->latest, use->stream));
	}
	return ACL_SUCCESS;
}

static void *drive(void *seed)
{
	aclError result = ACL_SUCCESS;

	for (intptr_t skipped = 0; skipped < (intptr_t)seed * 100003; skipped++)
		random_bits();
	for (int step = 0; !result && step < repeats(2500, 150); step++) {
		int to = random_between(0, CELLS - 1),
		    from = (to + random_between(1, CELLS - 1)) % CELLS;
		int stream = random_between(0, STREAMS - 1);

		pthread_mutex_lock(&cells[min(to, from)].lock);
		pthread_mutex_lock(&cells[max(to, from)].lock);
		result = queue_use(&(struct use){ &cells[to], &cells[from], streams[stream],
						  stream % DEVICES, random_bits() });
		pthread_mutex_unlock(&cells[to].lock);
		pthread_mutex_unlock(&cells[from].lock);
		if (!result && step % 64 == 0)
			result = aclextMemPoolTrimTo(0) ?: aclrtSynchronizeStream(streams[stream]);
	}
	if (result)
		fprintf(stderr, "%s\n", aclGetRecentErrMsg() ?: "a cell has the wrong value");
	return (void *)(intptr_t)result;
}

static void create_world(TEST_STATE)
{
	for (int device = 0; device < DEVICES; device++) {
		ASSERT_OK(aclrtCreateContext(&contexts[device], device));
		ASSERT_OK(aclrtDeviceEnablePeerAccess(!device, 0));
		for (int i = device; i < STREAMS; i += DEVICES)
			ASSERT_OK(aclrtCreateStreamWithConfig(&streams[i], i % 3, 0));
		for (int i = 0; i < CELLS; i++)
			cells[i].latest = cells[i].events[device] = new_event(_metadata);
		for (int i = device; i < CELLS; i += DEVICES) {
			pthread_mutex_init(&cells[i].lock, nullptr);
			cells[i].on_host = i % 3 == 0;
			cells[i].memory =
				(cells[i].on_host ? pinned_memory : device_memory)(_metadata, 8);
		}
	}
	multiply_add = SAMPLE("multiply_add");
}

TEST_F(device, random_work_ends_as_the_sequential_model_does)
{
	pthread_t threads[THREADS];

	create_world(_metadata);
	for (intptr_t i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], nullptr, drive, (void *)i));
	for (int i = 0; i < THREADS; i++) {
		void *result;

		pthread_join(threads[i], &result);
		EXPECT_EQ(NULL, result);
	}
	for (int i = 0; i < CELLS; i++) {
		ASSERT_OK(aclrtSynchronizeEvent(cells[i].latest));
		EXPECT_EQ(cells[i].expected, read_word(_metadata, cells[i].memory));
	}
}

/* Any call may fail here, as its device goes away under it. None may crash, race or hang. */
static void *work_regardless(void *stop)
{
	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED)) {
		aclrtStream stream = nullptr;
		aclrtEvent event = nullptr;
		void *memory = nullptr, *block = nullptr;

		aclrtSetDevice(0);
		aclrtCreateStream(&stream);
		aclrtCreateEvent(&event);
		aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
		aclextMemPoolMallocAsync(&block, 64, stream);
		aclrtRecordEvent(event, stream);
		aclrtStreamWaitEvent(nullptr, event);
		aclextMemPoolFreeAsync(block, stream);
		aclrtLaunchHostFunc(stream, free, nullptr);
		aclrtSynchronizeDevice();
		aclrtFree(memory);
		aclrtDestroyEvent(event);
		aclrtDestroyStream(stream);
		aclrtResetDevice(0);
	}
	return nullptr;
}

TEST_F(device, resets_race_with_work)
{
	pthread_t threads[THREADS - 1];
	bool stop = false;

	for (size_t i = 0; i < countof(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], nullptr, work_regardless, &stop));
	for (int i = 0; i < repeats(300, 30); i++) {
		usleep(random_between(0, 2000));
		if (i % 8)
			aclrtResetDeviceForce(0);
		else
			ASSERT_OK(aclFinalize() ?: aclInit(nullptr));
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < countof(threads); i++)
		pthread_join(threads[i], nullptr);

	ASSERT_OK(aclFinalize());
	open_device(_metadata);
	ASSERT_SOON(free_memory(_metadata) == DEVICE_MEMORY);
	expect_device_works(_metadata);
}

TEST_HARNESS_MAIN
