// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Random requests and tasks, from threads that race on the same two clients. */
#include "effort.h"
#include "selftests/common/client.h"
#include "selftests/fuzz/rig.h"

UAPI_FIXTURE

#define THREADS 4

static struct rig rig;

static void *race(void *seed)
{
	uint8_t noise[8 * KiB];
	unsigned int state = (uintptr_t)seed;

	for (size_t i = 0; i < sizeof(noise); i++)
		noise[i] = rand_r(&state) >> 8;
	rig_run(&rig, (struct choices){ noise, sizeof(noise) }, (uintptr_t)seed % THREADS);
	return nullptr;
}

TEST_F(uapi, the_rig_knows_each_request)
{
	for (size_t i = 0; i < countof(request_forms); i++)
		EXPECT_EQ(VDAVINCI_IOCTL_FIRST + i, _IOC_NR(request_forms[i].command));
	EXPECT_EQ(-ENOTTY,
		  client->backend->request(
			  client, VDAVINCI_IOCTL(_IOW, countof(request_forms), release), nullptr));
}

static bool each_has_failed_and_succeeded(void)
{
	for (size_t i = 0; i < countof(outcomes); i++) {
		if (!outcomes[i][false] || !outcomes[i][true])
			return false;
	}
	return true;
}

TEST_F_TIMEOUT(uapi, racing_threads_harm_nobody_else, STRESS_TIMEOUT)
{
	uint64_t *counter = shared_memory(_metadata, ADDRESS, PAGE), calls = 0;
	struct test_stream stream = create_stream(_metadata);
	uint32_t program = PROGRAM(INCREMENT, RETURN);

	for (uintptr_t round = 0;
	     round < effort(repeats(20, 4), repeats(2000, 400)) || !each_has_failed_and_succeeded();
	     round++) {
		pthread_t threads[THREADS];

		ASSERT_GT(5000, round) TH_LOG("some request has never had both outcomes");
		ASSERT_EQ(0, rig_open(&rig));
		for (size_t i = 0; i < THREADS; i++)
			ASSERT_EQ(0, pthread_create(&threads[i], nullptr, race,
						    (void *)(round * THREADS + i)));
		for (size_t i = 0; i < THREADS; i++)
			pthread_join(threads[i], nullptr);
		rig_close(&rig);

		append_launch(&stream, launch_of(program, 1, ADDRESS));
		ASSERT_EQ(0, finish(&stream));
		ASSERT_EQ(round + 1, *counter);
		ASSERT_EQ(0, usage_of(_metadata, client).memory_used);
	}
	for (size_t i = 0; i < countof(outcomes); i++)
		calls += outcomes[i][false] + outcomes[i][true];
	TH_LOG("%lu requests", calls);
}

TEST_HARNESS_MAIN
