// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Many processes, killed ones, greedy ones and long-lived ones. */
#include "job.h"

BARE_FIXTURE

#define VICTIMS 4

static void expect_nothing_left(TEST_STATE)
{
	const char *output;
	uint32_t count;

	if (is_kernel_backend())
		expect_module_idle(_metadata);
	ASSERT_OK(aclInit(nullptr));
	ASSERT_OK(aclrtGetDeviceCount(&count));
	for (uint32_t device = 0; device < count; device++) {
		ASSERT_OK(aclrtSetDevice(device));
		EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
	}
	ASSERT_OK(aclFinalize());
	shell(&output, "ls %s | grep 'davinci[0-9]*-'", scratch_directory);
	EXPECT_STREQ("", output);
}

TEST_F_TIMEOUT(bare, a_crowd, STRESS_TIMEOUT)
{
	pid_t crowd[32];
	int count = effort(repeats(32, 6), 32);

	setenv("VDAVINCI_DEVICES", "8", true);
	for (int i = 0; i < count; i++)
		crowd[i] = start_jobs(i, effort(3, repeats(500, 30)));
	for (int i = 0; i < count; i++)
		EXPECT_EQ(0, wait_status(crowd[i]));
	expect_nothing_left(_metadata);
}

/* It must still be running: a wrong result or an error would have ended it. */
static void kill_and_reap(TEST_STATE, pid_t process)
{
	kill(process, SIGKILL);
	EXPECT_EQ(SIGKILL, wait_status(process));
}

TEST_F_TIMEOUT(bare, kills_at_random_moments, STRESS_TIMEOUT)
{
	uint64_t life = monotonic_ns();
	pid_t witness;

	/* The moments range from before the open to after the close. */
	ASSERT_EQ(0, wait_status(start_jobs(0, 3)));
	life = (monotonic_ns() - life) / NSEC_PER_USEC;
	witness = start_jobs(0, INT_MAX);
	for (int kills = 0, round = 0; kills < effort(repeats(60, 8), 1000); round++) {
		pid_t victims[VICTIMS];

		for (int i = 0; i < VICTIMS; i++)
			victims[i] = start_jobs(round * VICTIMS + i, 3);
		for (int i = 0; i < VICTIMS; i++) {
			int status;

			usleep(random_bits() % life);
			kill(victims[i], SIGKILL);
			status = wait_status(victims[i]);
			ASSERT_TRUE(status == SIGKILL || !status) TH_LOG("status %#x", status);
			kills += status == SIGKILL;
		}
	}
	kill_and_reap(_metadata, witness);
	expect_nothing_left(_metadata);
}

/* Endless blocks on many streams of the highest priority, and requests without a pause. */
[[noreturn]] static void flood(TEST_STATE, int ready)
{
	aclrtFuncHandle spin;
	void *memory;

	join_device(0);
	CALL(aclrtSetOpExecuteTimeOut(STRESS_TIMEOUT));
	spin = SAMPLE("spin");
	for (int i = 0; i < 16; i++)
		CALL(LAUNCH(spin, 65535, new_stream(_metadata), 0));
	close(ready);
	for (;;) {
		CALL(aclrtMalloc(&memory, MiB, ACL_MEM_MALLOC_HUGE_FIRST));
		CALL(aclrtFree(memory));
	}
}

/* make bench measures the share that each gets. */
TEST_F_TIMEOUT(bare, a_flood_starves_nobody, 300)
{
	pid_t flooder;
	int ready[2];

	ASSERT_EQ(0, pipe(ready));
	flooder = fork_child();
	if (!flooder)
		flood(_metadata, ready[1]);
	close(ready[1]);
	ASSERT_EQ(0, read(ready[0], ready, 1));
	EXPECT_EQ(0, wait_status(start_jobs(0, effort(3, 100))));
	kill_and_reap(_metadata, flooder);
	expect_nothing_left(_metadata);
}

static long measure(const char *command)
{
	const char *output;

	shell(&output, "cd /proc/%d && %s", getpid(), command);
	return strtol(output, nullptr, 10);
}

/* What a leak would make grow, and by how much each may differ without one. */
static const struct {
	const char *command;
	long slack;
} footprint[] = {
	{ "awk '/^VmRSS/ { print $2 }' status", 2048 },
	{ "wc -l <maps", 8 },
	{ "ls fd | wc -l", 0 },
	{ "ls task | wc -l", 0 },
};

[[noreturn]] static void come_and_go(void)
{
	for (int number = 0;; number++)
		INSIST(!wait_status(start_jobs(number, 2)));
}

TEST_F_TIMEOUT(bare, a_soak, STRESS_TIMEOUT)
{
	uint64_t start = monotonic_ns(), length = effort(2, 600) * NSEC_PER_SEC;
	long warm[countof(footprint)], now;
	pid_t others = fork_child();
	unsigned int jobs = 0;

	if (!others)
		come_and_go();
	join_device(0);
	while (jobs < 4 || monotonic_ns() - start < length / 4)
		do_job(jobs++);
	for (size_t i = 0; i < countof(footprint); i++)
		warm[i] = measure(footprint[i].command);
	while (jobs < 8 || monotonic_ns() - start < length)
		do_job(jobs++);

	for (size_t i = 0; i < countof(footprint); i++) {
		now = measure(footprint[i].command);
		TH_LOG("%s: %ld, and %ld after %u jobs", footprint[i].command, warm[i], now, jobs);
		EXPECT_GE(warm[i] + footprint[i].slack, now);
	}
	kill_and_reap(_metadata, others);
	ASSERT_SOON(free_memory(_metadata) > DEVICE_MEMORY - 64 * KiB);
}

TEST_HARNESS_MAIN
