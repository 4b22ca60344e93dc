// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Processes that share a device: what one can do to another, and what it leaves behind. */
#include <glob.h>

#include "children.h"

BARE_FIXTURE

#define SECRET 0xa5

static void hold_a_secret(TEST_STATE, const struct child *child)
{
	unsigned char *memory = device_memory(_metadata, MiB), byte = 0;

	ASSERT_OK(aclrtMemset(memory, MiB, SECRET, MiB));
	report_ready(child, WORD(memory));
	ASSERT_OK(aclrtMemcpy(&byte, 1, memory, 1, ACL_MEMCPY_DEVICE_TO_HOST));
	EXPECT_EQ(SECRET, byte);
	expect_device_works(_metadata);
}

TEST_F(bare, another_processs_address)
{
	struct child owner = start_child(_metadata, hold_a_secret);
	char address[32];

	open_device(_metadata);
	snprintf(address, sizeof(address), "%#lx", owner.word);
	EXPECT_EQ(DEVICE_MEMORY - MiB - 4 * KiB, free_memory(_metadata));
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("store_in_block_3"), 4, owner.word), "store_in_block_3",
		     "block 3", "samples.c:100", address);

	/* Nor does a kernel that hangs or is illegal disturb the owner. */
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("illegal"), 4, 0), "illegal");
	ASSERT_OK(LAUNCH(SAMPLE("spin"), 64, nullptr, 0));
	EXPECT_EQ(0, let_finish(&owner));
}

static void leave_secrets(TEST_STATE, const struct child *child)
{
	memset(pinned_memory(_metadata, 8 * MiB), SECRET, 8 * MiB);
	ASSERT_OK(aclrtMemset(device_memory(_metadata, 8 * MiB), 8 * MiB, SECRET, 8 * MiB));
	ASSERT_OK(RUN(SAMPLE("soil_local_memory"), 16, 0));
	report_ready(child, 0);
}

TEST_F(bare, fresh_memory_holds_nothing_of_another_process)
{
	struct child previous = start_child(_metadata, leave_secrets);
	char *pinned;

	EXPECT_EQ(0, let_finish(&previous));
	open_device(_metadata);
	pinned = pinned_memory(_metadata, 8 * MiB);
	EXPECT_EQ(NULL, memchr(pinned, SECRET, 8 * MiB));
	ASSERT_OK(aclrtMemcpy(pinned, 8 * MiB, device_memory(_metadata, 8 * MiB), 8 * MiB,
			      ACL_MEMCPY_DEVICE_TO_HOST));
	EXPECT_EQ(NULL, memchr(pinned, SECRET, 8 * MiB));
	ASSERT_OK(RUN(SAMPLE("dump_local_memory"), 1, WORD(pinned), 512 * KiB));
	EXPECT_EQ(NULL, memchr(pinned, SECRET, 512 * KiB));
}

static void hang_with_memory(TEST_STATE, const struct child *child)
{
	void *flag = device_memory(_metadata, 100 * MiB);
	aclextCounters counters = {};

	ASSERT_OK(LAUNCH(SAMPLE("wait_for_flag"), 8, nullptr, WORD(flag)));
	ASSERT_SOON(!aclextGetCounters(&counters) && counters.bytesRead);
	/* A child that lives on must not keep anything alive. It ends with the test. */
	if (!fork()) {
		report_ready(child, 0);
		_exit(0);
	}
	aclrtSynchronizeStream(nullptr);
}

static int module_workers(pid_t client)
{
	const char *output;

	shell(&output, "cat /proc/[0-9]*/comm 2>/dev/null | grep -c '^vdavinci[0-9]*/%d$'", client);
	return (int)strtol(output, nullptr, 10);
}

TEST_F(bare, kill_9_in_a_kernel_frees_everything)
{
	struct child victim = start_child(_metadata, hang_with_memory);
	char pattern[PATH_MAX];
	glob_t files;

	open_device(_metadata);
	EXPECT_GT(DEVICE_MEMORY - 100 * MiB, free_memory(_metadata));
	EXPECT_EQ(is_kernel_backend() ? aclextGetDeviceInfo()->workers : 0,
		  module_workers(victim.pid));
	ASSERT_EQ(0, kill(victim.pid, SIGKILL));
	EXPECT_EQ(SIGKILL, WTERMSIG(wait_status(victim.pid)));

	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
	EXPECT_EQ(0, module_workers(victim.pid));
	snprintf(pattern, sizeof(pattern), "%s/davinci0-%d-*", scratch_directory, victim.pid);
	EXPECT_EQ(GLOB_NOMATCH, glob(pattern, 0, nullptr, &files));
	device_memory(_metadata, 250 * MiB);
	expect_device_works(_metadata);
}

static void fill_the_device(TEST_STATE, const struct child *child)
{
	device_memory(_metadata, 200 * MiB);
	report_ready(child, 0);
}

TEST_F(bare, processes_share_the_devices_memory)
{
	struct child other = start_child(_metadata, fill_the_device);
	void *memory;

	open_device(_metadata);
	EXPECT_ERROR(ACL_ERROR_RT_MEMORY_ALLOCATION,
		     aclrtMalloc(&memory, 100 * MiB, ACL_MEM_MALLOC_HUGE_FIRST), "200 of 256");
	EXPECT_EQ(0, let_finish(&other));
	device_memory(_metadata, 100 * MiB);
}

TEST_F(bare, a_forked_child_gets_errors)
{
	pid_t child;

	open_device(_metadata);
	child = fork_child();
	if (!child) {
		EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, aclrtSynchronizeDevice(), "forked");
		EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, aclFinalize(), "forked");
		_exit(0);
	}
	EXPECT_EQ(0, wait_status(child));
	expect_device_works(_metadata);
}

static long context_switches_of_workers(void)
{
	const char *output;

	shell(&output,
	      "for task in /proc/%d/task/* /proc/[0-9]*; do"
	      " read -r name <$task/comm; case $name in vdavinci | vdavinci*/%d) cat $task/status; esac;"
	      " done 2>/dev/null | awk '/^State/ && /running/ { n -= 1e9 } /ctxt_switches/ { n += $2 }"
	      " END { print n + 0 }'",
	      getpid(), getpid());
	return strtol(output, nullptr, 10);
}

TEST_F(bare, an_idle_device_never_wakes)
{
	long switches;

	open_device(_metadata);
	expect_device_works(_metadata);
	ASSERT_SOON(context_switches_of_workers() > 0);
	switches = context_switches_of_workers();
	usleep(300000);
	EXPECT_EQ(switches, context_switches_of_workers());
}

TEST_HARNESS_MAIN
