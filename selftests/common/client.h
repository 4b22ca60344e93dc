/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The fixture and helpers for tests that speak the uapi. */
#ifndef SELFTESTS_CLIENT_H
#define SELFTESTS_CLIENT_H

#include "backends.h"
#include "instructions.h"
#include "libruntime/backend/backend.h"
#include "uapi/vdavinci_isa.h"
#include "uapi/vdavinci_ring.h"

#define PAGE (4 * KiB)
#define RING_SIZE VDAVINCI_MIN_RING_SIZE
/* Any address will do: this one is not a pointer. */
#define ADDRESS ((uint64_t)1 << 40)

static struct connection *client;

#define ASK(name, type, ...) REQUEST(client, name, &((struct vdavinci_##type){ __VA_ARGS__ }))

static inline struct connection *open_client(TEST_STATE, uint32_t device)
{
	struct connection *connection = nullptr;
	struct backend_problem problem;
	uint32_t count;
	const struct backend *backend = backend_select(&count, &problem);

	ASSERT_NE(NULL, backend) TH_LOG("%s", problem.cause);
	ASSERT_EQ(0, backend->open(device, &connection, &problem)) TH_LOG("%s", problem.cause);
	return connection;
}

#define UAPI_FIXTURE                                \
	FIXTURE(uapi){};                            \
	BACKEND_VARIANTS(uapi);                     \
	FIXTURE_SETUP(uapi)                         \
	{                                           \
		BEGIN_TEST(variant->backend);       \
		client = open_client(_metadata, 0); \
	}                                           \
	FIXTURE_TEARDOWN(uapi)                      \
	{                                           \
		client->backend->close(client);     \
		end_test(_metadata);                \
	}

static inline uint32_t create_buffer(TEST_STATE, uint64_t size, uint32_t flags)
{
	struct vdavinci_buffer_create create = { size, flags };

	ASSERT_EQ(0, REQUEST(client, BUFFER_CREATE, &create));
	return create.handle;
}

/* Host memory that is bound at @address. */
static inline void *shared_memory(TEST_STATE, uint64_t address, size_t size)
{
	struct host_buffer buffer;

	ASSERT_EQ(0, host_buffer_create(client, size, 0, &buffer));
	ASSERT_EQ(0, ASK(BIND, bind, buffer.handle, 0, address, 0, size));
	return buffer.memory;
}

static inline struct vdavinci_device_usage usage_of(TEST_STATE, struct connection *connection)
{
	struct vdavinci_device_usage usage = {};

	ASSERT_EQ(0, REQUEST(connection, DEVICE_USAGE, &usage));
	return usage;
}

static inline uint32_t load_program(TEST_STATE, const uint32_t *code, size_t size)
{
	struct vdavinci_program_load load = { .code = (uintptr_t)code,
					      .code_size = size,
					      .isa_version = VDAVINCI_ISA_VERSION };

	ASSERT_EQ(0, REQUEST(client, PROGRAM_LOAD, &load));
	return load.program;
}

#define PROGRAM(...)                                               \
	load_program(_metadata, (const uint32_t[]){ __VA_ARGS__ }, \
		     sizeof((uint32_t[]){ __VA_ARGS__ }))

struct test_stream {
	uint32_t id;
	struct vdavinci_ring *ring;
	const struct vdavinci_status *status;
	uint64_t tail;
};

static inline struct test_stream create_stream(TEST_STATE)
{
	struct vdavinci_stream_create create = { .ring_size = RING_SIZE };
	struct host_buffer ring, status;

	ASSERT_EQ(0,
		  host_buffer_create(client, sizeof(struct vdavinci_ring) + RING_SIZE, 0, &ring));
	ASSERT_EQ(0, host_buffer_create(client, PAGE, VDAVINCI_BUFFER_READ_ONLY, &status));
	create.ring_handle = ring.handle;
	create.status_handle = status.handle;
	ASSERT_EQ(0, REQUEST(client, STREAM_CREATE, &create));
	return (struct test_stream){ create.stream, ring.memory, status.memory };
}

/* Writes whole 64-byte slots at the tail, without publishing them. */
static inline void append(struct test_stream *stream, const void *slots, size_t size)
{
	for (size_t done = 0; done < size; done += VDAVINCI_TASK_ALIGN) {
		memcpy((char *)(stream->ring + 1) + stream->tail % RING_SIZE,
		       (const char *)slots + done, VDAVINCI_TASK_ALIGN);
		stream->tail += VDAVINCI_TASK_ALIGN;
	}
}

static inline int publish(struct test_stream *stream)
{
	__atomic_store_n(&stream->ring->tail, stream->tail, __ATOMIC_SEQ_CST);
	if (!__atomic_load_n(&stream->status->need_wakeup, __ATOMIC_SEQ_CST))
		return 0;
	return ASK(STREAM_DOORBELL, stream_doorbell, stream->id);
}

static inline int wait_for(const struct test_stream *stream, uint64_t deadline_ns)
{
	return ASK(STREAM_WAIT, stream_wait, stream->id, 0, stream->tail, deadline_ns);
}

static inline int finish(struct test_stream *stream)
{
	return publish(stream) ?: wait_for(stream, VDAVINCI_NO_DEADLINE);
}

/* A launch with one slot of arguments. */
struct test_launch {
	struct vdavinci_launch launch;
	uint64_t args[8];
};

static inline struct test_launch launch_of(uint32_t program, uint32_t blocks, uint64_t argument)
{
	return (struct test_launch){
		.launch = { .task = { VDAVINCI_TASK_LAUNCH, 0, sizeof(struct test_launch) },
			    .program = program,
			    .blocks = blocks,
			    .args_size = sizeof(uint64_t) },
		.args = { argument },
	};
}

static inline void append_launch(struct test_stream *stream, struct test_launch launch)
{
	append(stream, &launch, sizeof(launch));
}

/* One block, whose arguments are in bound memory. */
static inline void append_launch_at(struct test_stream *stream, uint32_t program,
				    uint64_t args_address, uint32_t args_size)
{
	struct vdavinci_launch launch = { .task = { VDAVINCI_TASK_LAUNCH, 0, sizeof(launch) },
					  .program = program,
					  .blocks = 1,
					  .args_size = args_size,
					  .args_address = args_address };

	append(stream, &launch, sizeof(launch));
}

static inline void append_semaphore(struct test_stream *stream, uint16_t type, uint16_t flags,
				    uint64_t address, uint64_t value)
{
	struct vdavinci_semaphore task = { { type, flags, sizeof(task) }, address, value };

	append(stream, &task, sizeof(task));
}

static inline struct vdavinci_stream_fault take_fault(TEST_STATE, const struct test_stream *stream)
{
	struct vdavinci_stream_fault taken = { stream->id };

	ASSERT_EQ(0, REQUEST(client, STREAM_FAULT, &taken));
	return taken;
}

#endif
