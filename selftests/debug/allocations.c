// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Each allocation and each copy of the caller's memory fails in turn, in a run through all
 * requests. It needs the debug kernel, whose checks find what an error path leaks or frees twice.
 */
#include <fcntl.h>

#include "selftests/common/client.h"
#include "selftests/fuzz/rig.h"
#include "uapi/vdavinci_trace.h"

FIXTURE(failing){};
FIXTURE_VARIANT(failing){};
FIXTURE_VARIANT_ADD(failing, kernel){};

FIXTURE_SETUP(failing)
{
	const char *output;

	BEGIN_TEST("kernel");
	ASSERT_EQ(0, shell(&output,
			   "cd /sys/kernel/debug && echo 0 >fail_page_alloc/min-order &&"
			   "echo N | tee failslab/ignore-gfp-wait fail_page_alloc/ignore-gfp-* &&"
			   "echo 0 | tee fail*/verbose"))
	TH_LOG("%s", output);
}

FIXTURE_TEARDOWN(failing)
{
	end_test(_metadata);
}

#define BLOCKS_ADDRESS (RIG_ADDRESS + GiB)

static struct rig rig;
static bool made[countof(request_forms)];

#define MAKE(connection, name, argument)                                            \
	({                                                                          \
		made[_IOC_NR(VDAVINCI_IOCTL_##name) - VDAVINCI_IOCTL_FIRST] = true; \
		REQUEST(connection, name, argument);                                \
	})
#undef ASK
#define ASK(name, type, ...) MAKE(client, name, &((struct vdavinci_##type){ __VA_ARGS__ }))

/* DRM installs an exported descriptor, and leaves it open if it then cannot copy the number out. */
static int share_with_the_other(uint32_t handle)
{
	int next_fd = dup(STDIN_FILENO), err;
	uint32_t shared;

	close(next_fd);
	err = client->backend->share(client, handle, rig.clients[1].connection, &shared);
	if (err == -EFAULT)
		close(next_fd);
	return err;
}

/* Two blocks end to end, which the second transfer has to join. */
static int use_memory(void)
{
	struct vdavinci_buffer_register registered = { (uintptr_t)arena, 2 * PAGE };
	struct vdavinci_buffer_create create = { PAGE, VDAVINCI_BUFFER_BLOCK };

	for (size_t i = 0; i < 2; i++) {
		TRY(MAKE(client, BUFFER_CREATE, &create));
		TRY(ASK(BIND, bind, create.handle, 0, BLOCKS_ADDRESS + i * PAGE, 0, PAGE));
	}
	TRY(ASK(TRANSFER, transfer, VDAVINCI_TRANSFER_TO_DEVICE, 0, BLOCKS_ADDRESS,
		(uintptr_t)arena, 64));
	TRY(ASK(TRANSFER, transfer, VDAVINCI_TRANSFER_FROM_DEVICE, 0, (uintptr_t)arena,
		BLOCKS_ADDRESS, 2 * PAGE));
	TRY(MAKE(client, BUFFER_REGISTER, &registered));
	TRY(ASK(BUFFER_MAP, buffer_map, rig.clients[0].memory.handle));
	TRY(share_with_the_other(create.handle));
	TRY(ASK(UNBIND, unbind, BLOCKS_ADDRESS));
	return ASK(BUFFER_FREE, release, create.handle);
}

/* A traced kernel that logs. A task that fails for want of memory leaves a fault. */
static int run_a_task(void)
{
	struct rig_client *first = &rig.clients[0];
	struct test_stream stream = { first->lanes->stream, first->lanes->ring.memory,
				      first->lanes->status.memory };
	struct test_launch task = launch_of(first->program, 2, 0);

	task.launch.entry = 2 * sizeof(*rig_code);
	TRY(ASK(TRACE_ATTACH, trace_attach, VDAVINCI_TRACE_ACCESSES, first->memory.handle, 64));
	TRY(ASK(STREAM_CONFIGURE, stream_configure, stream.id));
	append_launch(&stream, task);
	__atomic_store_n(&stream.ring->tail, stream.tail, __ATOMIC_SEQ_CST);
	TRY(ASK(STREAM_DOORBELL, stream_doorbell, stream.id));
	TRY(ASK(STREAM_WAIT, stream_wait, stream.id, 0, stream.tail, VDAVINCI_NO_DEADLINE));
	TRY(ASK(STREAM_LOG, stream_log, stream.id, VDAVINCI_LOG_SIZE, (uintptr_t)arena));
	TRY(ASK(STREAM_FAULT, stream_fault, stream.id));
	return ASK(STREAM_DISCARD, stream_discard, stream.id);
}

static int make_the_other_requests(void)
{
	struct vdavinci_program_load load = {
		(uintptr_t)rig_code, (uintptr_t)arena, (uintptr_t)arena, 64, 64, 64, 64,
		VDAVINCI_ISA_VERSION
	};
	struct lane *lane = &rig.clients[0].lanes[1];

	TRY(ASK(DEVICE_INFO, device_info));
	TRY(ASK(DEVICE_USAGE, device_usage, .process_size = sizeof(struct vdavinci_process),
		.process_capacity = 4, .processes = (uintptr_t)arena));
	TRY(MAKE(client, PROGRAM_LOAD, &load));
	TRY(ASK(PROGRAM_UNLOAD, release, load.program));
	TRY(ASK(STREAM_DESTROY, release, lane->stream));
	TRY(ASK(STREAM_CREATE, stream_create, lane->ring.handle, lane->status.handle,
		RIG_RING_SIZE));
	TRY(ASK(DEVICE_INJECT, device_inject, VDAVINCI_INJECT_ECC_CORRECTED));
	return ASK(DEVICE_RESET, device_reset);
}

static int run_through(void)
{
	TRY(rig_open(&rig));
	client = rig.clients[0].connection;
	return use_memory() ?: run_a_task() ?: make_the_other_requests();
}

/* Ends the count. Reading and writing it are copies too, and so may be what fails. */
static bool has_struck(int fd)
{
	char left[16] = {};
	bool struck = pread(fd, left, sizeof(left) - 1, 0) > 0 && *left == '0';

	while (write(fd, "0", 1) < 0)
		continue;
	return struck;
}

TEST_F_TIMEOUT(failing, each_allocation_in_turn, 3600)
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR), nth = 0, errors = 0, err;
	bool struck;

	ASSERT_LE(0, fd);
	/* A failure to map the arena or to grow the stack is not the module's. */
	ASSERT_EQ(0, run_through());
	rig_close(&rig);
	do {
		ASSERT_LT(0, dprintf(fd, "%d", ++nth));
		err = run_through();
		struck = has_struck(fd);
		rig_close(&rig);
		errors += !!err;
		ASSERT_TRUE(!err || (struck && err < 0)) TH_LOG("at %d: %s", nth, strerror(-err));
	} while (struck);
	close(fd);

	TH_LOG("%d failures, of which %d were errors", nth - 1, errors);
	EXPECT_LT(100, errors);
	for (size_t i = 0; i < countof(made); i++) {
		EXPECT_TRUE(made[i]) TH_LOG("%s was never made", request_forms[i].name);
	}
	expect_module_idle(_metadata);
}

TEST_HARNESS_MAIN
