// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What needs a machine of its own: loading the module again and again, and a cgroup's limit. */
#include "job.h"

FIXTURE(guest){};
FIXTURE_VARIANT(guest){};
FIXTURE_VARIANT_ADD(guest, kernel){};

FIXTURE_SETUP(guest)
{
	BEGIN_TEST("kernel");
}

FIXTURE_TEARDOWN(guest)
{
	end_test(_metadata);
}

#define ALLOCATION_SIZE (8 * MiB)
#define LIMIT (160 * MiB)

TEST_F_TIMEOUT(guest, loads_and_unloads, STRESS_TIMEOUT)
{
	const char *output;

	for (int cycle = 0; cycle < effort(2, 100); cycle++) {
		ASSERT_EQ(
			0,
			shell(&output,
			      "read count </sys/module/vdavinci/parameters/devices && /sbin/rmmod vdavinci &&"
			      "! grep vdavinci /proc/devices /proc/vmallocinfo &&"
			      "/sbin/insmod \"$VDAVINCI_MODULE\" devices=$count memory_mb=256"))
		TH_LOG("%s", output);
		ASSERT_EQ(0, wait_status(start_jobs(cycle, 1)));
	}
}

[[noreturn]] static void fill_a_cgroup(const char *backend)
{
	void *taken[LIMIT / ALLOCATION_SIZE];
	const char *output;

	INSIST(!shell(
		&output,
		"cd /sys/fs/cgroup && mkdir %s && cd %s && echo %zu >memory.max && echo %d >cgroup.procs",
		backend, backend, LIMIT, getpid()));
	setenv("VDAVINCI_BACKEND", backend, true);
	join_device(0);
	for (int round = 0; round < effort(1, 10); round++) {
		size_t count = 0;
		aclError result;

		while (!(result = round % 2 ? aclrtMallocHost(&taken[count], ALLOCATION_SIZE) :
					      aclrtMalloc(&taken[count], ALLOCATION_SIZE,
							  ACL_MEM_MALLOC_HUGE_FIRST)))
			INSIST(++count < countof(taken));
		INSIST(result == ACL_ERROR_RT_MEMORY_ALLOCATION && count >= countof(taken) / 3);
		while (count--)
			CALL((round % 2 ? aclrtFreeHost : aclrtFree)(taken[count]));
		do_job(round);
	}
	_exit(0);
}

TEST_F_TIMEOUT(guest, a_cgroups_limit_is_an_error_and_kills_nobody, STRESS_TIMEOUT)
{
	static const char *const backends[] = { "kernel", "embedded" };
	const char *output;

	for (size_t i = 0; i < countof(backends); i++) {
		pid_t child = fork_child();

		if (!child)
			fill_a_cgroup(backends[i]);
		EXPECT_EQ(0, wait_status(child)) TH_LOG("on the %s backend", backends[i]);
		EXPECT_EQ(0, shell(&output, "rmdir /sys/fs/cgroup/%s", backends[i]))
		TH_LOG("%s", output);
	}
}

TEST_HARNESS_MAIN
