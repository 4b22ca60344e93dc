// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Task lists, discards and halts; and memory that is joined, registered or shared. */
#include "selftests/common/client.h"

UAPI_FIXTURE

#define LIST (ADDRESS + MiB)
#define SLOT VDAVINCI_TASK_ALIGN

static void append_call(struct test_stream *stream, uint64_t address, uint64_t size)
{
	struct vdavinci_call call = { { VDAVINCI_TASK_CALL, 0, sizeof(call) }, address, size };

	append(stream, &call, sizeof(call));
}

static uint32_t fault_of_call(TEST_STATE, struct test_stream *stream, uint64_t address,
			      uint64_t size)
{
	append_call(stream, address, size);
	ASSERT_EQ(0, finish(stream));
	return take_fault(_metadata, stream).fault.kind;
}

TEST_F(uapi, a_call_runs_a_list_up_to_its_first_failure)
{
	struct test_launch *list = shared_memory(_metadata, LIST, PAGE);
	uint64_t *count = shared_memory(_metadata, ADDRESS, PAGE);
	struct test_stream stream = create_stream(_metadata);
	const size_t size = 4 * sizeof(*list);
	struct vdavinci_fault fault;

	list[0] = list[1] = list[2] = list[3] = launch_of(PROGRAM(INCREMENT, RETURN), 1, ADDRESS);
	list[1].launch.task.type = VDAVINCI_TASK_NOP;
	EXPECT_EQ(0, fault_of_call(_metadata, &stream, LIST, size));
	EXPECT_EQ(3, *count);

	list[2].args[0] = 8;
	append_call(&stream, LIST, size);
	ASSERT_EQ(0, finish(&stream));
	fault = take_fault(_metadata, &stream).fault;
	EXPECT_TRUE(fault.kind == VDAVINCI_FAULT_UNMAPPED &&
		    fault.flags == VDAVINCI_FAULT_IN_CALL && fault.position == SLOT);
	EXPECT_EQ(4, *count);

	EXPECT_EQ(VDAVINCI_FAULT_TASK, fault_of_call(_metadata, &stream, LIST, 0));
	EXPECT_EQ(VDAVINCI_FAULT_TASK, fault_of_call(_metadata, &stream, LIST + 8, size));
	EXPECT_EQ(VDAVINCI_FAULT_TASK, fault_of_call(_metadata, &stream, LIST, SLOT));
	EXPECT_EQ(VDAVINCI_FAULT_TASK, fault_of_call(_metadata, &stream, LIST + size, size));
	EXPECT_EQ(VDAVINCI_FAULT_BOUNDS, fault_of_call(_metadata, &stream, LIST, 2 * PAGE));
	*(struct vdavinci_call *)list =
		(struct vdavinci_call){ { VDAVINCI_TASK_CALL, 0, SLOT }, LIST, SLOT };
	EXPECT_EQ(VDAVINCI_FAULT_TASK, fault_of_call(_metadata, &stream, LIST, SLOT));
	EXPECT_EQ(4, *count);
}

TEST_F(uapi, a_discard_runs_only_the_signals_that_ask_for_it)
{
	uint64_t *words = shared_memory(_metadata, ADDRESS, PAGE);
	struct test_launch *list = shared_memory(_metadata, LIST, PAGE);
	struct test_stream stream = create_stream(_metadata);
	uint64_t position;

	list[0] = list[1] = launch_of(PROGRAM(LOOP_FOR_EVER), 9, 0);
	append_call(&stream, LIST, 2 * sizeof(*list));
	append_semaphore(&stream, VDAVINCI_TASK_WAIT, 0, ADDRESS, 1);
	append_semaphore(&stream, VDAVINCI_TASK_SIGNAL, 0, ADDRESS + 8, 1);
	append_semaphore(&stream, VDAVINCI_TASK_SIGNAL, VDAVINCI_SIGNAL_ALWAYS, ADDRESS + 16, 1);
	position = stream.tail;
	append_semaphore(&stream, VDAVINCI_TASK_SIGNAL, 0, ADDRESS + 24, 1);
	ASSERT_EQ(0, publish(&stream));
	ASSERT_SOON(usage_of(_metadata, client).own.instructions);

	EXPECT_EQ(-EINVAL, ASK(STREAM_DISCARD, stream_discard, stream.id, 3, position));
	EXPECT_EQ(-ENOENT, ASK(STREAM_DISCARD, stream_discard, stream.id + 1, 0, position));
	ASSERT_EQ(0, ASK(STREAM_DISCARD, stream_discard, stream.id, 0, position));
	ASSERT_EQ(0, finish(&stream));
	EXPECT_TRUE(!words[1] && words[2] && words[3] && !take_fault(_metadata, &stream).count);
}

TEST_F(uapi, a_fault_halts_its_group)
{
	struct test_stream faulty = create_stream(_metadata), other = create_stream(_metadata);

	shared_memory(_metadata, ADDRESS, PAGE);
	EXPECT_EQ(-EINVAL, ASK(STREAM_CREATE, stream_create, 1, 2, RING_SIZE,
			       .priority = VDAVINCI_PRIORITIES));
	EXPECT_EQ(-EINVAL, ASK(STREAM_CONFIGURE, stream_configure, faulty.id, 2));
	EXPECT_EQ(-ENOENT, ASK(STREAM_CONFIGURE, stream_configure, 0, 0));
	ASSERT_EQ(0, ASK(STREAM_CONFIGURE, stream_configure, faulty.id,
			 VDAVINCI_STREAM_HALT_ON_FAULT));
	append_semaphore(&other, VDAVINCI_TASK_WAIT, 0, ADDRESS, 1);
	append_launch(&faulty, launch_of(99, 1, 0));
	ASSERT_EQ(0, publish(&other) ?: publish(&faulty) ?: finish(&other));
	EXPECT_EQ(VDAVINCI_REPORT_HALTED, other.status->reports);
}

static int fill(uint64_t address, uint64_t size)
{
	return ASK(TRANSFER, transfer, VDAVINCI_TRANSFER_FILL, 0, address, 1, size);
}

TEST_F(uapi, only_whole_writable_pages_of_blocks_join)
{
	uint32_t block = create_buffer(_metadata, 2 * MiB, VDAVINCI_BUFFER_BLOCK),
		 plain = create_buffer(_metadata, PAGE, 0);
	const struct vdavinci_bind unjoined[] = {
		{ plain, 0, ADDRESS + PAGE, 0, PAGE },
		{ block, VDAVINCI_BIND_READ_ONLY, ADDRESS + PAGE, 0, PAGE },
		{ block, 0, ADDRESS + PAGE, 64, PAGE },
		{ block, 0, ADDRESS + PAGE, 0, 64 },
		{ block, 0, ADDRESS + 2 * PAGE, 0, PAGE },
	};

	ASSERT_EQ(0, ASK(BIND, bind, block, 0, ADDRESS, 0, PAGE));
	for (size_t i = 0; i < countof(unjoined); i++) {
		ASSERT_EQ(0, REQUEST(client, BIND, (void *)&unjoined[i]));
		EXPECT_EQ(-ENXIO, fill(ADDRESS + PAGE - 1, 2));
		ASSERT_EQ(0, ASK(UNBIND, unbind, unjoined[i].address));
	}

	/* One block, bound until it is more than the device has. */
	for (uint64_t end = PAGE; end < DEVICE_MEMORY; end += 2 * MiB) {
		if (end == PAGE + 4 * MiB)
			EXPECT_EQ(0, fill(ADDRESS + 1, end - 1));
		ASSERT_EQ(0, ASK(BIND, bind, block, 0, ADDRESS + end, 0, 2 * MiB));
	}
	EXPECT_EQ(-ENXIO, fill(ADDRESS + PAGE + 6 * MiB - 1, 2));
}

TEST_F(uapi, rows)
{
	char *memory = shared_memory(_metadata, ADDRESS, PAGE), text[] = "ab.cd.ef";

#define ROWS(op, dst, src, ...) \
	ASK(TRANSFER, transfer, VDAVINCI_TRANSFER_##op, 0, dst, src, __VA_ARGS__)
	ASSERT_EQ(0, ROWS(FILL, ADDRESS, '-', 3, 3, 4));
	ASSERT_EQ(0, ROWS(TO_DEVICE, ADDRESS, (uintptr_t)text, 2, 3, 4, 3));
	EXPECT_EQ(0, memcmp(memory, "ab-\0cd-\0ef-", 12));
	EXPECT_EQ(-EINVAL, ROWS(FILL, ADDRESS, 0, 3, 2, 2));
	EXPECT_EQ(-EINVAL, ROWS(FILL, ADDRESS, 0, 1, 3, 1ULL << 63));
	EXPECT_EQ(-ENXIO, ROWS(ON_DEVICE, ADDRESS, ADDRESS, 1, 2, 1, PAGE));
}

TEST_F(uapi, registered_pages)
{
	char *pages =
		mmap(nullptr, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct vdavinci_buffer_register request = { (uintptr_t)pages, 1 };

	ASSERT_EQ(0, mprotect(pages + PAGE, PAGE, PROT_READ));
	EXPECT_EQ(-EINVAL, ASK(BUFFER_REGISTER, buffer_register, request.address + 64, 1));
	EXPECT_EQ(-EINVAL,
		  ASK(BUFFER_REGISTER, buffer_register, request.address, 1, VDAVINCI_BUFFER_HOST));
	EXPECT_EQ(-EFAULT, ASK(BUFFER_REGISTER, buffer_register, request.address, 2 * PAGE));
	EXPECT_EQ(-EFAULT, ASK(BUFFER_REGISTER, buffer_register, -PAGE, 2 * PAGE));
	EXPECT_EQ(0, ASK(BUFFER_REGISTER, buffer_register, request.address, 2 * PAGE,
			 VDAVINCI_BUFFER_READ_ONLY));

	ASSERT_EQ(0, REQUEST(client, BUFFER_REGISTER, &request));
	EXPECT_EQ(-EPERM, ASK(BUFFER_MAP, buffer_map, request.handle));
	ASSERT_EQ(0, ASK(BIND, bind, request.handle, 0, ADDRESS, 0, PAGE) ?: fill(ADDRESS + 5, 1));
	EXPECT_EQ(1, pages[5]);
	EXPECT_EQ(0, usage_of(_metadata, client).memory_used);
}

TEST_F(uapi, a_signal_wakes_another_devices_stream_at_another_address)
{
	struct connection *first = client, *second = open_client(_metadata, 1);
	struct test_stream signaller = create_stream(_metadata), waiter;
	uint32_t handle = create_buffer(_metadata, PAGE, 0), shared;

	ASSERT_EQ(0, ASK(BIND, bind, handle, 0, ADDRESS, 0, PAGE));
	ASSERT_EQ(0, first->backend->share(first, handle, second, &shared));
	client = second;
	ASSERT_EQ(0, ASK(BIND, bind, shared, 0, LIST, 128, 64));
	waiter = create_stream(_metadata);
	append_semaphore(&waiter, VDAVINCI_TASK_WAIT, 0, LIST + 8, 1);
	EXPECT_EQ(-ETIME,
		  publish(&waiter) ?: wait_for(&waiter, monotonic_ns() + 20 * NSEC_PER_MSEC));

	client = first;
	append_semaphore(&signaller, VDAVINCI_TASK_SIGNAL, 0, ADDRESS + 136, 1);
	ASSERT_EQ(0, finish(&signaller));
	ASSERT_SOON(__atomic_load_n(&waiter.status->completed, __ATOMIC_ACQUIRE));
	first->backend->close(first);
	client = second;
}

TEST_HARNESS_MAIN
