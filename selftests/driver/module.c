// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * What only the module has: its parameters, its nodes, and its life. It is reloaded, so run it
 * alone.
 */
#include <fcntl.h>
#include <glob.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <xf86drm.h>

#include "selftests/common/client.h"

#define SUITE_PARAMETERS "devices=2 memory_mb=256"

static const char *output;

static int reload(const char *parameters)
{
	return shell(&output,
		     "PATH=$PATH:/sbin; [ ! -d /sys/module/vdavinci ] || rmmod vdavinci || exit 9;"
		     "dmesg -C; insmod \"$VDAVINCI_MODULE\" %s || { dmesg; exit 1; }",
		     parameters);
}

FIXTURE(module){};
FIXTURE_VARIANT(module){};
FIXTURE_VARIANT_ADD(module, kernel){};

FIXTURE_SETUP(module)
{
	BEGIN_TEST("kernel");
}

FIXTURE_TEARDOWN(module)
{
	if (client)
		client->backend->close(client);
	EXPECT_EQ(0, reload(SUITE_PARAMETERS)) TH_LOG("%s", output);
	end_test(_metadata);
}

static size_t count_matches(const char *pattern)
{
	glob_t found = {};
	size_t count = glob(pattern, 0, nullptr, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return count;
}

static struct vdavinci_device_info info_of(TEST_STATE, uint32_t device)
{
	struct vdavinci_device_info info = {};

	client = open_client(_metadata, device);
	ASSERT_EQ(0, REQUEST(client, DEVICE_INFO, &info));
	return info;
}

/* A mapping keeps the device open, and so the module loaded. */
static void unmap_stream(const struct test_stream *stream)
{
	munmap(stream->ring, sizeof(*stream->ring) + RING_SIZE);
	munmap((void *)stream->status, PAGE);
}

TEST_F(module, no_parameters)
{
	struct vdavinci_device_info info;
	struct sysinfo host;
	struct stat node;

	ASSERT_EQ(0, reload(""));
	EXPECT_EQ(1, count_matches("/dev/davinci*"));
	ASSERT_EQ(0, stat("/dev/davinci0", &node));
	EXPECT_EQ(S_IFCHR | 0660, node.st_mode);
	info = info_of(_metadata, 0);
	EXPECT_STREQ("Ascend910B3", info.soc);
	EXPECT_STREQ("avx2", info.simd);
	EXPECT_EQ(64 * GiB, info.memory_size);

	/* That is more than the guest has. */
	ASSERT_EQ(0, sysinfo(&host));
	EXPECT_GT(host.totalram * host.mem_unit, usage_of(_metadata, client).memory_free);
	EXPECT_EQ(-ENOMEM, ASK(BUFFER_CREATE, buffer_create, host.totalram * host.mem_unit));
}

TEST_F(module, all_parameters)
{
	struct vdavinci_device_info info;

	ASSERT_EQ(0, reload("devices=11 memory_mb=64 soc=Ascend310P3 simd=baseline"));
	EXPECT_EQ(11, count_matches("/dev/davinci*"));
	EXPECT_EQ(0, shell(&output, BUILD "/examples/demo 70")) TH_LOG("%s", output);
	EXPECT_CONTAINS(output, "Ascend310P3, kernel backend, baseline");

	/* As in a container that is given some of the nodes. */
	ASSERT_EQ(0, unlink("/dev/davinci0"));
	info = info_of(_metadata, 9);
	EXPECT_EQ(10, info.index);
	EXPECT_EQ(64 * MiB, info.memory_size);
}

TEST_F(module, bad_parameters_are_refused_with_the_reason)
{
	static const char *const cases[][2] = {
		{ "devices=0", "devices=0: expected a number from 1 to 16" },
		{ "devices=17", "devices=17: expected" },
		{ "memory_mb=lots", "memory_mb=lots: expected a number" },
		{ "soc=Ascend1", "soc=Ascend1: expected Ascend910B3," },
		{ "simd=avx512", "simd=avx512: expected" },
	};

	for (size_t i = 0; i < countof(cases); i++) {
		EXPECT_EQ(1, reload(cases[i][0]));
		EXPECT_CONTAINS(output, cases[i][1]);
		EXPECT_EQ(0, count_matches("/dev/davinci*"));
	}
}

TEST_F(module, rmmod_is_refused_while_in_use_and_then_clean)
{
	const char *remove = "/sbin/rmmod vdavinci";
	struct test_stream stream;

	client = open_client(_metadata, 1);
	stream = create_stream(_metadata);
	append_launch(&stream, launch_of(PROGRAM(LOOP_FOR_EVER), 4, 0));
	ASSERT_EQ(0, publish(&stream));
	EXPECT_NE(0, shell(&output, "%s", remove));
	EXPECT_CONTAINS(output, "in use");

	client->backend->close(client);
	client = nullptr;
	EXPECT_NE(0, shell(&output, "%s", remove));
	unmap_stream(&stream);
	EXPECT_EQ(0, shell(&output, "%s", remove));

	EXPECT_EQ(0, count_matches("/dev/davinci*"));
	EXPECT_EQ(0, count_matches("/sys/class/vdavinci") +
			     count_matches("/sys/devices/platform/vdav*"));
	EXPECT_EQ(1,
		  shell(&output, "grep vdavinci /proc/devices /proc/[0-9]*/comm /proc/vmallocinfo"))
	TH_LOG("%s", output);
}

TEST_F(module, only_our_nodes_open_the_device)
{
	glob_t stock = {};

	glob("/dev/dri/*", 0, nullptr, &stock);
	glob("/dev/accel/*", GLOB_APPEND, nullptr, &stock);
	EXPECT_LE(2, stock.gl_pathc);
	for (size_t i = 0; i < stock.gl_pathc; i++) {
		EXPECT_EQ(-1, open(stock.gl_pathv[i], O_RDWR));
		EXPECT_EQ(ENODEV, errno);
	}
	globfree(&stock);
}

TEST_F(module, a_node_that_cannot_be_opened_is_no_reason_to_fall_back)
{
	struct backend_problem problem;
	struct connection *connection;
	const struct backend *backend;
	uint32_t count;

	unsetenv("VDAVINCI_BACKEND");
	ASSERT_EQ(0, setegid(65534) || seteuid(65534));
	backend = backend_select(&count, &problem);
	EXPECT_EQ(&kernel_backend, backend);
	EXPECT_EQ(-EACCES, kernel_backend.open(0, &connection, &problem));
	EXPECT_CONTAINS(problem.cause, "/dev/davinci0: Permission denied");
	ASSERT_EQ(0, seteuid(0));
}

TEST_F(module, buffers_are_gem_objects)
{
	struct vdavinci_buffer_create create = { PAGE, VDAVINCI_BUFFER_HOST };
	struct vdavinci_buffer_map map = {};
	int fd = open("/dev/davinci0", O_RDWR), other = open("/dev/davinci0", O_RDWR), prime;

	ASSERT_EQ(0, drmIoctl(fd, VDAVINCI_IOCTL_BUFFER_CREATE, &create));
	map.handle = create.handle;
	ASSERT_EQ(0, drmIoctl(fd, VDAVINCI_IOCTL_BUFFER_MAP, &map));
	EXPECT_EQ(MAP_FAILED, mmap(nullptr, PAGE, PROT_READ, MAP_SHARED, other, (off_t)map.offset));
	EXPECT_EQ(MAP_FAILED, mmap(nullptr, PAGE, PROT_READ, MAP_PRIVATE, fd, (off_t)map.offset));
	EXPECT_EQ(0, drmPrimeHandleToFD(fd, create.handle, 0, &prime) || close(prime));
	EXPECT_EQ(0, drmCloseBufferHandle(fd, create.handle));
	EXPECT_EQ(-1, drmIoctl(fd, VDAVINCI_IOCTL_BUFFER_MAP, &map));
	EXPECT_EQ(ENOENT, errno);
	close(other);
	close(fd);
}

TEST_F(module, a_dma_buf_passes_between_devices_and_outlives_its_creator)
{
	struct vdavinci_buffer_create create = { PAGE,
						 VDAVINCI_BUFFER_HOST | VDAVINCI_BUFFER_READ_ONLY };
	int fd = open("/dev/davinci0", O_RDWR), other = open("/dev/davinci1", O_RDWR), prime;
	struct vdavinci_buffer_map map = {};

	ASSERT_EQ(0, drmIoctl(fd, VDAVINCI_IOCTL_BUFFER_CREATE, &create));
	ASSERT_EQ(0, drmPrimeHandleToFD(fd, create.handle, DRM_RDWR, &prime));
	close(fd);
	EXPECT_EQ(MAP_FAILED, mmap(nullptr, PAGE, PROT_READ, MAP_SHARED, prime, 0));
	EXPECT_NE(0, drmPrimeFDToHandle(other, other, &map.handle));
	ASSERT_EQ(0, drmPrimeFDToHandle(other, prime, &map.handle));
	close(prime);

	ASSERT_EQ(0, drmIoctl(other, VDAVINCI_IOCTL_BUFFER_MAP, &map));
	EXPECT_EQ(MAP_FAILED,
		  mmap(nullptr, PAGE, PROT_WRITE, MAP_SHARED, other, (off_t)map.offset));
	EXPECT_EQ(0, munmap(mmap(nullptr, PAGE, PROT_READ, MAP_SHARED, other, (off_t)map.offset),
			    PAGE));
	close(other);
}

static void ignore(int number)
{
}

TEST_F(module, a_signal_interrupts_a_wait_and_the_block_goes_on)
{
	struct vdavinci_stream_wait wait = { .deadline_ns = VDAVINCI_NO_DEADLINE };
	int fd = dup(STDIN_FILENO);
	struct test_stream stream;
	struct test_launch task;

	/* The backend's descriptor will be this one; drmIoctl() would hide the EINTR. */
	close(fd);
	client = open_client(_metadata, 0);
	stream = create_stream(_metadata);
	task = launch_of(PROGRAM(LOOP_FOR_EVER), 2, 0);
	task.launch.timeout_ms = 1000;
	append_launch(&stream, task);
	wait.stream = stream.id;
	wait.position = stream.tail;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, nullptr);
	ASSERT_EQ(0, publish(&stream));
	ualarm(50000, 50000);
	EXPECT_EQ(-1, ioctl(fd, VDAVINCI_IOCTL_STREAM_WAIT, &wait));
	EXPECT_EQ(EINTR, errno);
	EXPECT_EQ(0, finish(&stream));
	ualarm(0, 0);
	EXPECT_EQ(VDAVINCI_FAULT_TIMEOUT, take_fault(_metadata, &stream).fault.kind);
	unmap_stream(&stream);
}

/*
 * On one CPU, this thread sees the instruction half done only if the worker is preempted within it.
 */
TEST_F(module, a_long_instruction_does_not_hold_its_cpu)
{
	const uint32_t rows = 1 << 14, map_the_arguments = 0x0005200b;
	struct vdavinci_vector map = { { 1, rows, 1 },
				       .dst = { ADDRESS, { 0, 1 }, VDAVINCI_TYPE_F32 } };
	struct test_stream stream;
	volatile float *values;
	void *descriptor;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(0, &one);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	client = open_client(_metadata, 0);
	values = shared_memory(_metadata, ADDRESS, rows * sizeof(*values));
	stream = create_stream(_metadata);
	map.src = map.dst;
	while (map.chain.length < VDAVINCI_MAX_STEPS)
		map.chain.step[map.chain.length++] = (struct vdavinci_step){ VDAVINCI_STEP_COS };
	descriptor = memcpy(shared_memory(_metadata, 2 * ADDRESS, PAGE), &map, sizeof(map));
	append_launch_at(&stream, PROGRAM(map_the_arguments, RETURN), 2 * ADDRESS, sizeof(map));

	ASSERT_EQ(0, publish(&stream));
	ASSERT_SOON(values[0] != 0);
	EXPECT_TRUE(values[rows - 1] == 0);
	EXPECT_EQ(0, finish(&stream));
	EXPECT_TRUE(values[rows - 1] == values[0]);
	munmap((void *)values, rows * sizeof(*values));
	munmap(descriptor, PAGE);
	unmap_stream(&stream);
}

TEST_F(module, a_client_lives_under_its_cgroups_limits)
{
	ASSERT_EQ(0, shell(&output,
			   "cd /sys/fs/cgroup && mkdir -p small &&"
			   "echo 64M >small/memory.max && echo %d >small/cgroup.procs",
			   getpid()));
	client = open_client(_metadata, 0);
	EXPECT_EQ(-ENOMEM, ASK(BUFFER_CREATE, buffer_create, 128 * MiB));
	EXPECT_EQ(0, ASK(STREAM_CREATE, stream_create,
			 create_buffer(_metadata, 2 * RING_SIZE, VDAVINCI_BUFFER_HOST),
			 create_buffer(_metadata, PAGE,
				       VDAVINCI_BUFFER_HOST | VDAVINCI_BUFFER_READ_ONLY),
			 RING_SIZE));
	shell(&output,
	      "for pid in $(cat /sys/fs/cgroup/small/cgroup.procs); do cat /proc/$pid/comm; done");
	EXPECT_CONTAINS(output, "vdavinci0/");
}

/* It is here because only the VM is sure to let a test make a cgroup. */
TEST_F(module, the_embedded_backend_heeds_its_cgroup_too)
{
	ASSERT_EQ(
		0,
		shell(&output,
		      "cd /sys/fs/cgroup && mkdir -p box/inner &&"
		      "echo 160M >box/memory.max && echo 100000 100000 >box/cpu.max && echo %d >box/inner/cgroup.procs",
		      getpid()));
	setenv("VDAVINCI_BACKEND", "embedded", 1);
	EXPECT_EQ(1, info_of(_metadata, 0).workers);
	create_buffer(_metadata, 64 * MiB, 0);
	EXPECT_EQ(-ENOMEM, ASK(BUFFER_CREATE, buffer_create, 128 * MiB));
}

TEST_F(module, injection_and_reset_need_the_capability)
{
	client = open_client(_metadata, 0);
	ASSERT_EQ(0, seteuid(65534));
	EXPECT_EQ(-EPERM, ASK(DEVICE_INJECT, device_inject, VDAVINCI_INJECT_LOSS));
	EXPECT_EQ(-EPERM, ASK(DEVICE_RESET, device_reset));
	ASSERT_EQ(0, seteuid(0));
	EXPECT_EQ(1, shell(&output,
			   "setpriv --bounding-set -sys_admin " NPU_SMI " set -t reset -i 0"));
	EXPECT_CONTAINS(output, "CAP_SYS_ADMIN");
}

TEST_F(module, sysfs_and_fdinfo)
{
	client = open_client(_metadata, 1);
	create_buffer(_metadata, 3 * MiB, 0);
	ASSERT_EQ(0, ASK(DEVICE_INJECT, device_inject, VDAVINCI_INJECT_ECC_CORRECTED));
	shell(&output,
	      "cd /sys/class/vdavinci/davinci1 && cat soc memory_total_bytes memory_used_bytes busy_percent "
	      "bytes_per_second power_milliwatts temperature_celsius health ecc_corrected ecc_uncorrected | xargs");
	EXPECT_STREQ("Ascend910B3 268435456 3145728 0 0 90000 40 Warning 1 0\n", output);
	shell(&output, "grep -h ^drm- /proc/%d/fdinfo/*", getpid());
	EXPECT_CONTAINS(output, "drm-driver:\tvdavinci\ndrm-client-id:\t");
	EXPECT_CONTAINS(output, "drm-engine-compute:\t0 ns\n");
	EXPECT_CONTAINS(output, "drm-resident-memory:\t3072 KiB\n");
}

TEST_F(module, tracepoints)
{
	/* To record the commands' names would patch the scheduler, which QEMU may not survive. */
	shell(&output, "cd /sys/kernel/tracing && mount -t tracefs tracefs . && cd \"$PWD\" &&"
		       "echo 0 >options/record-cmd && echo 1 >events/vdavinci/enable &&" NPU_SMI
		       " inject -t exception -i 0 -n 1; " BUILD "/examples/add; " NPU_SMI
		       " set -t reset -i 0;"
		       "echo 0 >events/vdavinci/enable; cat trace");
	EXPECT_CONTAINS(output, "vdavinci_inject: device=0 kind=1 operation=1");
	EXPECT_CONTAINS(output, "vdavinci_task_start: device=0 stream=");
	EXPECT_CONTAINS(output, "position=0 kind=15");
	EXPECT_CONTAINS(output, "vdavinci_task_end: device=0 stream=");
	EXPECT_CONTAINS(output, "vdavinci_reset: device=0");
}

/* Both backends, because only the VM is sure to let a test make a namespace. */
TEST_F(module, pids_are_right_inside_a_container)
{
	static const char *const backends[] = { "kernel", "embedded" };

	for (size_t i = 0; i < countof(backends); i++) {
		setenv("VDAVINCI_BACKEND", backends[i], 1);
		client = open_client(_metadata, 0);
		create_buffer(_metadata, MiB, 0);
		shell(&output, "PATH=$(dirname " NPU_SMI "):$PATH unshare --pid --fork " BUILD
			       "/examples/demo 8");
		EXPECT_CONTAINS(output, "| 1             | demo ");
		EXPECT_EQ(NULL, strstr(output, "| module "));
		client->backend->close(client);
		client = nullptr;
	}
}

TEST_F(module, a_container_with_the_second_node_has_one_device)
{
	unsetenv("VDAVINCI_BACKEND");
	client = open_client(_metadata, 1);
	create_buffer(_metadata, 77 * MiB, 0);
	EXPECT_EQ(0, shell(&output,
			   TOP "/selftests/driver/in_container / /dev/davinci1 sh -ec '" NPU_SMI
			       " info -l; " NPU_SMI " info; " BUILD "/examples/add'"))
	TH_LOG("%s", output);
	EXPECT_CONTAINS(output, "Total Count                    : 1\n");
	EXPECT_CONTAINS(output, "NPU ID                         : 0\n");
	EXPECT_CONTAINS(output, " 77 ");
	EXPECT_CONTAINS(output, "10 21 32 43");
}

TEST_HARNESS_MAIN
