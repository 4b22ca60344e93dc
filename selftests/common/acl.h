/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The fixtures and helpers for tests that go through AscendCL. */
#ifndef SELFTESTS_ACL_H
#define SELFTESTS_ACL_H

#include <acl/acl.h>
#include <acl/acl_ext.h>

#include "backends.h"

#define ASSERT_OK(call) ASSERT_EQ(ACL_SUCCESS, call) TH_LOG("%s", aclGetRecentErrMsg() ?: "")

/* Expects the code, and a message that holds each of the texts. */
#define EXPECT_ERROR(code, call, ...)                                \
	do {                                                         \
		const char *const parts[] = { __VA_ARGS__ };         \
		const char *message;                                 \
                                                                     \
		aclGetRecentErrMsg();                                \
		EXPECT_EQ(code, call);                               \
		message = aclGetRecentErrMsg();                      \
		for (size_t part = 0; part < countof(parts); part++) \
			EXPECT_CONTAINS(message, parts[part]);       \
	} while (0)

static inline void open_device(TEST_STATE)
{
	ASSERT_OK(aclInit(nullptr));
	ASSERT_OK(aclrtSetDevice(0));
	ASSERT_STREQ(getenv("VDAVINCI_BACKEND"), aclextGetDeviceInfo()->backend);
}

/* "bare" has chosen a backend, and "device" has also set device 0. */
#define ACL_FIXTURE(name, opens)                \
	FIXTURE(name){};                        \
	BACKEND_VARIANTS(name);                 \
	FIXTURE_SETUP(name)                     \
	{                                       \
		BEGIN_TEST(variant->backend);   \
		if (opens)                      \
			open_device(_metadata); \
	}                                       \
	FIXTURE_TEARDOWN(name)                  \
	{                                       \
		aclFinalize();                  \
		end_test(_metadata);            \
	}
#define BARE_FIXTURE ACL_FIXTURE(bare, false)
#define DEVICE_FIXTURE ACL_FIXTURE(device, true)

static inline void *device_memory(TEST_STATE, size_t size)
{
	void *memory = nullptr;

	ASSERT_OK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
	return memory;
}

/* Kernels reach it at its host address, so a test needs no copies. */
static inline void *pinned_memory(TEST_STATE, size_t size)
{
	void *memory = nullptr;

	ASSERT_OK(aclrtMallocHost(&memory, size));
	return memory;
}

static inline size_t free_memory(TEST_STATE)
{
	size_t available = 0, total;

	ASSERT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
	return available;
}

static inline aclrtFuncHandle load_kernel(TEST_STATE, const void *elf, size_t size,
					  const char *name)
{
	aclrtFuncHandle function = nullptr;
	aclrtBinHandle binary = nullptr;

	ASSERT_OK(aclrtBinaryLoadFromData(elf, size, nullptr, &binary));
	ASSERT_OK(aclrtBinaryGetFunction(binary, name, &function));
	return function;
}

#define KERNEL(elf, name) load_kernel(_metadata, elf, sizeof(elf), name)

/* Queues a kernel whose arguments are 64-bit words. */
#define LAUNCH(function, blocks, stream, ...)                                      \
	({                                                                         \
		const uint64_t words[] = { __VA_ARGS__ };                          \
                                                                                   \
		aclrtLaunchKernel(function, blocks, words, sizeof(words), stream); \
	})
#define WORD(pointer) ((uintptr_t)(pointer))
#define RUN(function, blocks, ...) \
	(LAUNCH(function, blocks, nullptr, __VA_ARGS__) ?: aclrtSynchronizeStream(nullptr))

#endif
