// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Allocation, copies and fills. */
#include <sys/sysinfo.h>

#include "samples.h"

BARE_FIXTURE
DEVICE_FIXTURE

#define POLICY ACL_MEM_MALLOC_HUGE_FIRST

TEST_F(device, allocations_are_aligned_padded_and_not_reused)
{
	char *first = device_memory(_metadata, 33), *second;

	EXPECT_EQ(0, WORD(first) % 64);
	ASSERT_OK(aclrtMemset(first, 96, 0, 96));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtMemset(first, 97, 0, 97),
		     "97 bytes do not fit", "33-byte");
	ASSERT_OK(aclrtFree(first));
	for (int i = 0; i < 100; i++) {
		second = device_memory(_metadata, 33);
		EXPECT_NE(first, second);
		ASSERT_OK(aclrtFree(second));
	}
}

TEST_F(device, bad_allocations_and_frees)
{
	char *memory = device_memory(_metadata, 100), *pinned = pinned_memory(_metadata, 100);
	void *result;

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtMalloc(&result, 0, POLICY), "size is 0");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtMalloc(nullptr, 1, POLICY), "devPtr is NULL");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtMalloc(&result, 1, (aclrtMemMallocPolicy)99),
		     "policy");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(memory + 8), "8 bytes into");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(pinned), "pinned", "aclrtMalloc()");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtFreeHost(memory), "device",
		     "aclrtMallocHost()");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(&result), "not in this process's");
	ASSERT_OK(aclrtFree(memory));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(memory), "that aclrtFree freed");
}

TEST_F(device, more_than_the_device_has)
{
	void *most = device_memory(_metadata, 200 * MiB), *more;

	EXPECT_ERROR(ACL_ERROR_RT_MEMORY_ALLOCATION, aclrtMalloc(&more, 56 * MiB, POLICY),
		     "200 of 256 MiB");
	EXPECT_ERROR(ACL_ERROR_RT_MEMORY_ALLOCATION, aclrtMalloc(&more, SIZE_MAX, POLICY),
		     "out of memory");

	/* Workers have used it, and must let go at once. */
	for (int i = 0; i < 3; i++) {
		ASSERT_OK(RUN(SAMPLE("number_blocks"), 64, WORD(most), 0));
		ASSERT_OK(aclrtFree(most));
		most = device_memory(_metadata, 200 * MiB);
	}
	ASSERT_OK(aclrtFree(most));
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
}

/* The module's own case, with a device that is larger than the host, is in driver/module.c. */
TEST_F(bare, more_than_the_host_has)
{
	struct sysinfo host;
	size_t all;
	void *memory;

	ASSERT_EQ(0, sysinfo(&host));
	all = host.totalram * host.mem_unit;
	setenv("VDAVINCI_MEMORY_MB", "1048576", 1);
	open_device(_metadata);
	EXPECT_GT(all, free_memory(_metadata));
	EXPECT_ERROR(ACL_ERROR_RT_MEMORY_ALLOCATION, aclrtMalloc(&memory, all, POLICY),
		     is_kernel_backend() ? "out of memory" : "the host cannot give");
	EXPECT_ERROR(ACL_ERROR_RT_MEMORY_ALLOCATION, aclrtMallocHost(&memory, all), "host");
	expect_device_works(_metadata);
}

static sigjmp_buf after_signal;
static void *volatile faulting_address;

static void note_and_leave(int number, siginfo_t *information, void *context)
{
	faulting_address = information->si_addr;
	siglongjmp(after_signal, 1);
}

TEST_F(device, a_host_read_of_device_memory_raises_sigsegv)
{
	char *memory = device_memory(_metadata, 64);

	sigaction(SIGSEGV,
		  &(struct sigaction){ .sa_sigaction = note_and_leave, .sa_flags = SA_SIGINFO },
		  nullptr);
	if (!sigsetjmp(after_signal, 1))
		(void)((volatile char *)memory)[5];
	EXPECT_EQ(memory + 5, faulting_address);
}

TEST_F(device, copies_and_fills_of_any_size_and_alignment)
{
	const size_t room = 1500 * KiB;
	char *pageable = malloc(room), *pinned = pinned_memory(_metadata, room),
	     *back = malloc(room);
	char *first = device_memory(_metadata, room), *second = device_memory(_metadata, room);

	for (size_t i = 0; i < room; i++)
		pageable[i] = pinned[i] = (char)(i * i >> 3);
	for (int round = 0; round < repeats(200, 24); round++) {
		size_t size = round % 3 ? random_between(1, 300) : random_between(1, 1400 * KiB);
		size_t from = random_between(0, 99), to = random_between(0, 99), filled = size / 2;
		const char *source = round % 2 ? pinned : pageable;

		if (round % 5 == 0) {
			size = ALIGN(size, 16);
			filled = size / 2;
			from = to = 8;
		}
		if (round % 4 < 2) {
			ASSERT_OK(aclrtMemcpy(first + to, size, source + from, size,
					      ACL_MEMCPY_DEFAULT));
			ASSERT_OK(aclrtMemset(first + to, size, 0x100 + round, filled));
			/* It goes by the pointers, whatever the kind says. */
			ASSERT_OK(aclrtMemcpy(second, room, first + to, size,
					      ACL_MEMCPY_HOST_TO_HOST));
		} else {
			ASSERT_OK(aclrtMemcpyAsync(first + to, size, source + from, size,
						   ACL_MEMCPY_HOST_TO_DEVICE, nullptr));
			ASSERT_OK(aclrtMemsetAsync(first + to, size, round, filled, nullptr));
			ASSERT_OK(aclrtMemcpyAsync(second, room, first + to, size,
						   ACL_MEMCPY_DEVICE_TO_DEVICE, nullptr));
		}
		/* Into pageable memory, it is complete on return. */
		ASSERT_OK(aclrtMemcpyAsync(back, room, second, size, ACL_MEMCPY_DEVICE_TO_HOST,
					   nullptr));
		for (size_t i = 0; i < filled; i++)
			ASSERT_EQ((char)round, back[i]);
		ASSERT_EQ(0, memcmp(back + filled, source + from + filled, size - filled));
	}
	free(back);
	free(pageable);
}

/* The flag is raced on, as a kernel that waits for the host has to. */
#ifndef __SANITIZE_THREAD__
TEST_F(device, a_pinned_copy_is_queued_and_a_blocking_one_overtakes)
{
	uint64_t *flag = pinned_memory(_metadata, 8), *pinned = pinned_memory(_metadata, 8),
		 value = 7;
	void *memory = device_memory(_metadata, 8);

	ASSERT_OK(LAUNCH(SAMPLE("wait_for_flag"), 1, nullptr, WORD(flag)));
	ASSERT_OK(aclrtMemcpyAsync(pinned, 8, memory, 8, ACL_MEMCPY_DEVICE_TO_HOST, nullptr));
	ASSERT_OK(aclrtMemcpy(memory, 8, &value, 8, ACL_MEMCPY_HOST_TO_DEVICE));
	EXPECT_EQ(0, *pinned);
	__atomic_store_n(flag, 1, __ATOMIC_RELEASE);
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_EQ(7, *pinned);
}
#endif

TEST_F(device, copies_between_devices)
{
	const size_t size = 2 * MiB + 5;
	char *pinned = pinned_memory(_metadata, size), *here = device_memory(_metadata, size),
	     *there;

	memset(pinned, 3, size);
	ASSERT_OK(aclrtMemcpy(here, size, pinned, size, ACL_MEMCPY_HOST_TO_DEVICE));
	memset(pinned, 0, size);
	ASSERT_OK(aclrtSetDevice(1));
	there = device_memory(_metadata, size);
	ASSERT_OK(aclrtMemcpy(there, size, here, size, ACL_MEMCPY_DEVICE_TO_DEVICE));
	ASSERT_OK(aclrtMemcpyAsync(pinned, size, there, size, ACL_MEMCPY_DEVICE_TO_HOST, nullptr));
	ASSERT_OK(aclrtSynchronizeStream(nullptr));
	EXPECT_TRUE(pinned[0] == 3 && pinned[size - 1] == 3);
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("store_in_block_3"), 4, WORD(here)),
		     "belongs to device 0");
}

TEST_F(device, bad_copies)
{
	const aclrtMemcpyKind up = ACL_MEMCPY_HOST_TO_DEVICE, down = ACL_MEMCPY_DEVICE_TO_HOST;
	char *unreadable = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *memory = device_memory(_metadata, 64), host[256] = {};

	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtMemcpy(memory, 8, host, 9, up), "destMax (8)");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtMemcpy(memory, 8, nullptr, 8, up),
		     "src is NULL");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtMemcpy(memory, 8, host, 8, (aclrtMemcpyKind)77),
		     "kind");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtMemcpy(host, 256, memory, 256, down), "src");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtMemcpy(memory, 8, unreadable, 8, up),
		     "readable");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID,
		     aclrtMemcpyAsync(memory, 8, host, 8, down, nullptr),
		     "kind says device to host");
	EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
		     aclrtMemcpyAsync(host, 8, host + 8, 8, ACL_MEMCPY_HOST_TO_HOST, nullptr),
		     "host to host");
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID,
		     aclrtMemcpyAsync(memory, 8, memory + 7, 8, ACL_MEMCPY_DEFAULT, nullptr),
		     "overlap");
	ASSERT_OK(aclrtMemcpyAsync(memory + 8, 8, memory, 8, ACL_MEMCPY_DEFAULT, nullptr));
	ASSERT_OK(aclrtSynchronizeStream(nullptr));
	ASSERT_OK(aclrtFree(memory));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtMemcpy(host, 8, memory, 8, down),
		     "aclrtFree freed");
}

TEST_F(device, pinned_memory_outlives_the_device)
{
	char *pinned = pinned_memory(_metadata, 64);

	pinned[63] = 1;
	ASSERT_OK(aclFinalize());
	EXPECT_EQ(1, pinned[63]);
	ASSERT_OK(aclrtFreeHost(pinned));
}

TEST_HARNESS_MAIN
