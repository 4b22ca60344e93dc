// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The ring protocol, from a producer that is careful and from one that is hostile. */
#include <pthread.h>
#include <stdatomic.h>

#include "selftests/common/client.h"

UAPI_FIXTURE

#define SOON (monotonic_ns() + 20 * NSEC_PER_MSEC)

/* Another client of the same device runs a task. */
static void expect_device_works(TEST_STATE)
{
	struct connection *suspect = client;
	struct test_stream stream;
	uint64_t *counter;

	client = open_client(_metadata, 0);
	counter = shared_memory(_metadata, ADDRESS, PAGE);
	stream = create_stream(_metadata);
	append_launch(&stream, launch_of(PROGRAM(INCREMENT, RETURN), 1, ADDRESS));
	EXPECT_EQ(0, finish(&stream));
	EXPECT_EQ(1, *counter);
	client->backend->close(client);
	client = suspect;
}

TEST_F(uapi, tasks_run_in_order_around_the_ring)
{
	uint64_t *counter = shared_memory(_metadata, ADDRESS, PAGE);
	struct test_stream stream = create_stream(_metadata);
	uint32_t program = PROGRAM(INCREMENT, RETURN);

	/* One odd slot, so that a task straddles the end. */
	append_semaphore(&stream, VDAVINCI_TASK_SIGNAL, 0, ADDRESS, 1000);
	for (uint64_t round = 1; round <= 20; round++) {
		for (int i = 0; i < 50; i++) {
			append_launch(&stream, launch_of(program, 1, ADDRESS));
			ASSERT_EQ(0, publish(&stream));
		}
		ASSERT_EQ(0, finish(&stream));
		ASSERT_EQ(1000 + 50 * round, *counter);
		ASSERT_EQ(stream.tail, stream.status->completed);
	}
}

/* Around the moment at which the device stops polling, and with nobody standing in for it. */
TEST_F(uapi, no_doorbell_is_lost)
{
	struct test_stream stream = create_stream(_metadata);
	uint32_t program = PROGRAM(RETURN);

	for (int i = 0; i < repeats(2000, 300); i++) {
		uint64_t resume = monotonic_ns() + random_between(0, 150) * NSEC_PER_USEC;
		uint64_t give_up = resume + 20 * NSEC_PER_SEC;

		while (monotonic_ns() < resume)
			continue;
		append_launch(&stream, launch_of(program, random_between(1, 3), 0));
		ASSERT_EQ(0, publish(&stream));
		while (__atomic_load_n(&stream.status->completed, __ATOMIC_ACQUIRE) !=
		       stream.tail) {
			ASSERT_LT(monotonic_ns(), give_up);
			sched_yield();
		}
	}
	ASSERT_SOON(__atomic_load_n(&stream.status->need_wakeup, __ATOMIC_RELAXED));
}

#define EXPECT_REFUSED(expected, field, value)                            \
	do {                                                              \
		struct test_launch task = launch_of(program, 1, ADDRESS); \
		uint64_t position = stream.tail;                          \
		struct vdavinci_stream_fault taken;                       \
                                                                          \
		task.launch.field = (value);                              \
		append_launch(&stream, task);                             \
		ASSERT_EQ(0, finish(&stream));                            \
		taken = take_fault(_metadata, &stream);                   \
		EXPECT_EQ(expected, taken.fault.kind);                    \
		EXPECT_EQ(position, taken.fault.position);                \
	} while (0)

TEST_F(uapi, invalid_tasks_fault_and_the_stream_goes_on)
{
	uint64_t *counter = shared_memory(_metadata, ADDRESS, PAGE);
	struct test_stream stream = create_stream(_metadata);
	uint32_t program = PROGRAM(INCREMENT, RETURN);

	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, task.type, 0);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, task.type, VDAVINCI_TASK_SIGNAL);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, task.flags, 1 << 15);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, pad[4], 1);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, blocks, 0);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, blocks, VDAVINCI_MAX_BLOCKS + 1);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, args_size, 65);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, args_size, UINT32_MAX);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, args_address, ADDRESS);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, entry, 2);
	EXPECT_REFUSED(VDAVINCI_FAULT_TASK, entry, 20);
	EXPECT_REFUSED(VDAVINCI_FAULT_PROGRAM, program, program + 1);
	EXPECT_EQ(0, *counter);

	append_semaphore(&stream, VDAVINCI_TASK_SIGNAL, 0, ADDRESS + PAGE, 1);
	append_semaphore(&stream, VDAVINCI_TASK_SIGNAL, 0, ADDRESS + 4, 1);
	append_semaphore(&stream, VDAVINCI_TASK_SIGNAL, VDAVINCI_SIGNAL_TIMESTAMP,
			 ADDRESS + PAGE - 8, 1);
	append_semaphore(&stream, VDAVINCI_TASK_WAIT, 1, ADDRESS, 0);
	append_launch(&stream, launch_of(program, 1, ADDRESS));
	ASSERT_EQ(0, finish(&stream));
	EXPECT_EQ(VDAVINCI_REPORT_FAULT, stream.status->reports);
	EXPECT_EQ(4, take_fault(_metadata, &stream).count);
	EXPECT_EQ(0, take_fault(_metadata, &stream).count);
	EXPECT_EQ(1, *counter);
}

TEST_F(uapi, a_corrupt_ring_stops_only_its_stream)
{
	static const struct {
		uint32_t size;
		uint64_t tail;
	} cases[] = { { 0, 128 },
		      { 100, 128 },
		      { 192, 128 },
		      { UINT32_MAX - 63, 128 },
		      { 128, RING_SIZE + 64 },
		      { 128, 130 },
		      { 128, UINT64_MAX - 63 } };
	uint32_t program = PROGRAM(RETURN);

	for (size_t i = 0; i < countof(cases); i++) {
		struct test_stream stream = create_stream(_metadata);
		struct test_launch task = launch_of(program, 1, 0);

		task.launch.task.size = cases[i].size;
		append_launch(&stream, task);
		stream.tail = cases[i].tail;
		EXPECT_EQ(-EIO, finish(&stream));
		EXPECT_EQ(VDAVINCI_FAULT_RING, take_fault(_metadata, &stream).fault.kind);
		EXPECT_EQ(0, ASK(STREAM_DOORBELL, stream_doorbell, stream.id));
		EXPECT_EQ(0, stream.status->completed);
	}
	expect_device_works(_metadata);
}

struct vandal {
	struct vdavinci_ring *ring;
	bool moves_tail;
	atomic_bool stop;
};

/* Racing is the point. */
[[gnu::no_sanitize("thread")]] static void *vandalise(void *argument)
{
	static const uint32_t values[] = { 0, 1, 2, 3, 8, 64, 128, 4096, 0x10001, UINT32_MAX };
	struct vandal *vandal = argument;
	volatile uint32_t *words = (uint32_t *)(vandal->ring + 1);
	volatile __u64 *tail = &vandal->ring->tail;

	while (!vandal->stop) {
		/* Mostly the fields of a launch, and only for a moment. */
		size_t index = random_bits() % (RING_SIZE / 128) * 32 + random_bits() % 18;
		uint32_t before = words[index];

		words[index] = values[random_bits() % countof(values)];
		if (vandal->moves_tail)
			*tail += (int64_t)random_between(-4, 4) * 32;
		sched_yield();
		words[index] = before;
	}
	return nullptr;
}

TEST_F(uapi, a_ring_that_is_rewritten_while_it_is_read)
{
	uint64_t *canary = shared_memory(_metadata, 2 * ADDRESS + PAGE, PAGE);
	uint32_t program = PROGRAM(LOAD_THE_WORD, RETURN), faults = 0;

	shared_memory(_metadata, ADDRESS, PAGE);
	for (int round = 0; round < 20 || !faults; round++) {
		struct test_stream stream = create_stream(_metadata);
		struct vandal vandal = { stream.ring, round % 2 };
		pthread_t thread;
		int err = 0;

		while (stream.tail < RING_SIZE)
			append_launch(&stream, launch_of(program, 2, ADDRESS));
		ASSERT_EQ(0, pthread_create(&thread, nullptr, vandalise, &vandal));
		for (int lap = 0; !err && lap < repeats(40, 8); lap++, stream.tail += RING_SIZE) {
			ASSERT_EQ(0, publish(&stream));
			err = wait_for(&stream, SOON);
		}
		vandal.stop = true;
		pthread_join(thread, nullptr);

		EXPECT_TRUE(!err || err == -EIO || err == -ETIME);
		faults += take_fault(_metadata, &stream).count;
		ASSERT_EQ(0, ASK(STREAM_DESTROY, release, stream.id));
	}
	EXPECT_EQ(0, *canary);
	expect_device_works(_metadata);
}

TEST_F(uapi, a_wait_holds_its_stream_until_a_signal)
{
	uint64_t *words = shared_memory(_metadata, ADDRESS, PAGE), start = monotonic_ns();
	struct test_stream waiter = create_stream(_metadata), signaller = create_stream(_metadata);

	append_semaphore(&waiter, VDAVINCI_TASK_WAIT, 0, ADDRESS, 5);
	append_launch(&waiter, launch_of(PROGRAM(INCREMENT, RETURN), 1, ADDRESS + 64));
	ASSERT_EQ(0, publish(&waiter));
	append_semaphore(&signaller, VDAVINCI_TASK_SIGNAL, 0, ADDRESS, 4);
	ASSERT_EQ(0, finish(&signaller));
	EXPECT_EQ(-ETIME, wait_for(&waiter, SOON));

	append_semaphore(&signaller, VDAVINCI_TASK_SIGNAL, VDAVINCI_SIGNAL_TIMESTAMP, ADDRESS, 6);
	ASSERT_EQ(0, publish(&signaller));
	ASSERT_EQ(0, finish(&waiter));
	EXPECT_EQ(1, words[8]);
	EXPECT_GT(words[1], start);
	EXPECT_LT(words[1], monotonic_ns());

	/* The host releases one with a store and the doorbell. */
	append_semaphore(&waiter, VDAVINCI_TASK_WAIT, 0, ADDRESS, 7);
	ASSERT_EQ(0, publish(&waiter));
	EXPECT_EQ(-ETIME, wait_for(&waiter, SOON));
	__atomic_store_n(words, 7, __ATOMIC_RELEASE);
	ASSERT_EQ(0, ASK(STREAM_DOORBELL, stream_doorbell, waiter.id));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_F(uapi, two_streams_take_turns_through_one_word)
{
	uint64_t *words = shared_memory(_metadata, ADDRESS, PAGE), turn = 0;
	struct test_stream streams[] = { create_stream(_metadata), create_stream(_metadata) };
	uint32_t program = PROGRAM(INCREMENT, RETURN);

	for (int round = 0; round < repeats(100, 10); round++) {
		for (int i = 0; i < 40; i++, turn++) {
			struct test_stream *stream = &streams[turn % 2];

			append_semaphore(stream, VDAVINCI_TASK_WAIT, 0, ADDRESS, turn);
			append_launch(stream, launch_of(program, 1, ADDRESS + 64));
			append_semaphore(stream, VDAVINCI_TASK_SIGNAL, 0, ADDRESS, turn + 1);
			ASSERT_EQ(0, publish(stream));
		}
		ASSERT_EQ(0, finish(&streams[0]) ?: finish(&streams[1]));
		ASSERT_EQ(turn, words[8]);
	}
}

static void *wait_without_deadline(void *stream)
{
	return (void *)(intptr_t)wait_for(stream, VDAVINCI_NO_DEADLINE);
}

TEST_F(uapi, destroy_stops_a_kernel_and_its_waiter)
{
	uint32_t program = PROGRAM(LOOP_FOR_EVER);

	for (uint32_t blocks = 1; blocks <= 5; blocks += 2) {
		struct test_stream stream = create_stream(_metadata);
		pthread_t waiter;
		void *result;

		append_launch(&stream, launch_of(program, blocks, 0));
		ASSERT_EQ(0, publish(&stream));
		ASSERT_EQ(0, pthread_create(&waiter, nullptr, wait_without_deadline, &stream));
		EXPECT_EQ(-ETIME, wait_for(&stream, SOON));
		ASSERT_EQ(0, ASK(STREAM_DESTROY, release, stream.id));
		pthread_join(waiter, &result);
		EXPECT_TRUE((intptr_t)result == -ECANCELED || (intptr_t)result == -ENOENT);
		EXPECT_EQ(0, stream.status->completed);
	}
}

TEST_F(uapi, a_running_kernel_keeps_its_program_and_loses_its_memory)
{
	uint64_t *counter = shared_memory(_metadata, ADDRESS, PAGE);
	uint32_t program = PROGRAM(INCREMENT_FOR_EVER);
	struct test_stream stream = create_stream(_metadata);
	struct vdavinci_stream_fault taken;

	append_launch(&stream, launch_of(program, 1, ADDRESS));
	ASSERT_EQ(0, publish(&stream));
	ASSERT_SOON(usage_of(_metadata, client).own.bytes_written);
	ASSERT_EQ(0, ASK(PROGRAM_UNLOAD, release, program));
	ASSERT_EQ(0, ASK(UNBIND, unbind, ADDRESS));
	ASSERT_EQ(0, finish(&stream));

	taken = take_fault(_metadata, &stream);
	EXPECT_EQ(VDAVINCI_FAULT_UNMAPPED, taken.fault.kind);
	EXPECT_EQ(ADDRESS, taken.fault.address);
	EXPECT_EQ(8 * *counter, usage_of(_metadata, client).own.bytes_written);
}

/* Whatever the words are, the worst that they can do is fault. */
TEST_F(uapi, random_code_stays_inside_the_core)
{
	struct test_stream stream = create_stream(_metadata);
	static const uint32_t opcodes[] = { 0x03, 0x07, 0x0b, 0x13, 0x17, 0x1b, 0x23, 0x27,
					    0x33, 0x37, 0x3b, 0x43, 0x53, 0x63, 0x67, 0x6f };
	uint32_t seen = 0;

	for (int round = 0; round < repeats(3000, 300); round++) {
		struct test_launch task;
		uint32_t code[32];

		for (size_t i = 0; i < countof(code); i++) {
			code[i] = (random_bits() & ~0x7fU) |
				  opcodes[random_bits() % countof(opcodes)];
			if (random_bits() % 4)
				code[i] &= 0x01ffffff;
		}
		task = launch_of(load_program(_metadata, code, sizeof(code)), 1, 0);
		task.launch.timeout_ms = 1;
		append_launch(&stream, task);
		ASSERT_EQ(0, finish(&stream));
		seen |= 1U << take_fault(_metadata, &stream).fault.kind;
		ASSERT_EQ(0, ASK(PROGRAM_UNLOAD, release, task.launch.program));
	}
	EXPECT_TRUE(seen >> VDAVINCI_FAULT_INSTRUCTION & seen >> VDAVINCI_FAULT_UNMAPPED &
		    seen >> VDAVINCI_FAULT_JUMP & 1);
	expect_device_works(_metadata);
}

TEST_HARNESS_MAIN
