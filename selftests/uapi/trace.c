// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The requests that inject faults and trace tasks. */
#include "selftests/common/client.h"
#include "uapi/vdavinci_trace.h"

UAPI_FIXTURE

#define CAPACITY 4

TEST_F(uapi, inject_and_reset_check_their_fields)
{
	EXPECT_EQ(-EINVAL, ASK(DEVICE_INJECT, device_inject, VDAVINCI_INJECTIONS));
	EXPECT_EQ(-EINVAL, ASK(DEVICE_INJECT, device_inject, 0, 2));
	EXPECT_EQ(-EINVAL, ASK(DEVICE_INJECT, device_inject, 0, 0, UINT64_MAX));
	EXPECT_EQ(-EINVAL, ASK(DEVICE_RESET, device_reset, 1));
	EXPECT_EQ(VDAVINCI_HEALTH_OK, usage_of(_metadata, client).health);

	ASSERT_EQ(0, ASK(DEVICE_INJECT, device_inject, VDAVINCI_INJECT_LOSS));
	EXPECT_EQ(-ENOLINK, ASK(BUFFER_CREATE, buffer_create, PAGE));
	EXPECT_EQ(0, ASK(DEVICE_RESET, device_reset));
	EXPECT_EQ(0, ASK(BUFFER_CREATE, buffer_create, PAGE));
}

TEST_F(uapi, attach_checks_its_fields)
{
	uint32_t host = create_buffer(_metadata, PAGE, VDAVINCI_BUFFER_HOST);

	EXPECT_EQ(-EINVAL, ASK(TRACE_ATTACH, trace_attach, VDAVINCI_TRACE_KINDS, host, CAPACITY));
	EXPECT_EQ(-EINVAL, ASK(TRACE_ATTACH, trace_attach, 0, host, 3));
	EXPECT_EQ(-EINVAL, ASK(TRACE_ATTACH, trace_attach, 0, host, 32));
	EXPECT_EQ(-EINVAL, ASK(TRACE_ATTACH, trace_attach, 0, host, CAPACITY, 1));
	EXPECT_EQ(-EINVAL, ASK(TRACE_ATTACH, trace_attach, 0, 0, CAPACITY));
	EXPECT_EQ(-EINVAL,
		  ASK(TRACE_ATTACH, trace_attach, 0, create_buffer(_metadata, PAGE, 0), CAPACITY));
	EXPECT_EQ(-ENOENT, ASK(TRACE_ATTACH, trace_attach, 0, 999, CAPACITY));
	EXPECT_EQ(0, ASK(TRACE_ATTACH, trace_attach, 0, host, 16));
}

TEST_F(uapi, a_full_trace_counts_what_it_drops)
{
	struct test_stream stream = create_stream(_metadata);
	struct test_launch task = launch_of(PROGRAM(INCREMENT, RETURN), 1, ADDRESS);
	const struct vdavinci_task_record *records;
	struct vdavinci_trace_ring *ring;
	struct host_buffer buffer;

	shared_memory(_metadata, ADDRESS, PAGE);
	ASSERT_EQ(0, host_buffer_create(client, PAGE, 0, &buffer));
	ring = buffer.memory;
	records = (const void *)(ring + 1);
	ASSERT_EQ(0,
		  ASK(TRACE_ATTACH, trace_attach, VDAVINCI_TRACE_TASKS, buffer.handle, CAPACITY));
	for (task.launch.label = 0; task.launch.label < CAPACITY + 2; task.launch.label++)
		append_launch(&stream, task);
	ASSERT_EQ(0, finish(&stream));
	EXPECT_EQ(CAPACITY, ring->produced);
	EXPECT_EQ(2, ring->dropped);
	for (size_t i = 0; i < CAPACITY; i++) {
		EXPECT_EQ(i, records[i].label);
		EXPECT_EQ(i * sizeof(task), records[i].position);
		EXPECT_EQ(8, records[i].work.bytes_written);
		EXPECT_LE(i ? records[i - 1].end_ns : 1, records[i].start_ns);
	}

	/* A reader that lies gets nothing; an honest one makes room. */
	for (int honest = 0; honest < 2; honest++) {
		ring->consumed = honest ? 1 : 1000;
		append_launch(&stream, task);
		ASSERT_EQ(0, finish(&stream));
		EXPECT_EQ(CAPACITY + honest, ring->produced);
	}
	EXPECT_EQ(task.launch.label, records->label);
}

TEST_F(uapi, a_stalled_block_lets_go_of_unbound_memory)
{
	uint32_t handle = create_buffer(_metadata, MiB, 0);
	struct test_stream stream = create_stream(_metadata);
	struct host_buffer buffer;

	ASSERT_EQ(0, host_buffer_create(client, PAGE, 0, &buffer));
	ASSERT_EQ(0, ASK(TRACE_ATTACH, trace_attach, VDAVINCI_TRACE_ACCESSES, buffer.handle,
			 CAPACITY));
	ASSERT_EQ(0, ASK(BIND, bind, handle, 0, ADDRESS, 0, MiB));
	ASSERT_EQ(0, ASK(BUFFER_FREE, release, handle));
	/* Nobody reads the trace. */
	append_launch(&stream, launch_of(PROGRAM(INCREMENT_FOR_EVER), 1, ADDRESS));
	ASSERT_EQ(0, publish(&stream));
	ASSERT_SOON(__atomic_load_n(&((struct vdavinci_trace_ring *)buffer.memory)->produced,
				    __ATOMIC_ACQUIRE) == CAPACITY);

	ASSERT_EQ(0, ASK(UNBIND, unbind, ADDRESS));
	EXPECT_EQ(0, usage_of(_metadata, client).memory_used);
}

/* Four pixels of an image with 2^60, all at one address. */
TEST_F(uapi, a_vast_image_is_not_searched_for_nans)
{
	const struct vdavinci_window far_apart = { 0, UINT32_MAX, 1, 1 << 30, 1 };
	const uint32_t dense_of_the_arguments = 0x0805300b;
	struct vdavinci_layer *layer = shared_memory(_metadata, ADDRESS, 2 * PAGE);
	struct test_stream stream = create_stream(_metadata);

	*layer = (struct vdavinci_layer){
		{ 2, 2, 1 },
		.channels = 1,
		.axis = { far_apart, far_apart },
		.dst = { ADDRESS + PAGE, { 2, 1, 1 }, VDAVINCI_TYPE_F32 },
		.src = { ADDRESS, { 0, 0, 1 }, VDAVINCI_TYPE_F32 },
		.weights = { ADDRESS, { 0, VDAVINCI_PANEL, 1 }, VDAVINCI_TYPE_F32 },
	};
	append_launch_at(&stream, PROGRAM(dense_of_the_arguments, RETURN), ADDRESS, sizeof(*layer));
	ASSERT_EQ(0, ASK(TRACE_ATTACH, trace_attach, VDAVINCI_TRACE_ACCESSES,
			 create_buffer(_metadata, PAGE, VDAVINCI_BUFFER_HOST), 32,
			 VDAVINCI_TRACE_VALUES));
	ASSERT_EQ(0, finish(&stream));
	EXPECT_EQ(VDAVINCI_FAULT_NONE, take_fault(_metadata, &stream).fault.kind);
}

TEST_HARNESS_MAIN
