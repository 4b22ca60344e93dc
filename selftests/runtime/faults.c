// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A kernel that goes wrong: the card's code, a message that finds the bug, and a device that goes
 * on.
 */
#include "samples.h"

DEVICE_FIXTURE

static const char *hexadecimal(uintptr_t address)
{
	static char text[32];

	snprintf(text, sizeof(text), "address %#lx", address);
	return text;
}

TEST_F(device, out_of_bounds)
{
	char *memory = device_memory(_metadata, 1000);
	aclrtFuncHandle store = SAMPLE("store_in_block_3");

	/* A card's padding hides the first 56 bytes. */
	ASSERT_OK(RUN(store, 8, WORD(memory + 1052)));
	EXPECT_ERROR(EXCEPTION, RUN(store, 8, WORD(memory + 1056)), "EZ9999",
		     "kernel store_in_block_3", "block 3", "samples.c:100",
		     hexadecimal(WORD(memory + 1056)), "write of 4 bytes",
		     "56 bytes past the end of the 1000-byte allocation");
	EXPECT_ERROR(EXCEPTION, RUN(store, 8, WORD(memory + 1053)), "out-of-bounds");
	EXPECT_ERROR(EXCEPTION, RUN(store, 8, WORD(memory) - 4), "4 bytes before");
	EXPECT_ERROR(EXCEPTION, RUN(store, 8, 0), "samples.c:100", "address 0,");
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("fill_tile"), 1, WORD(memory), 2000), "samples.c:700",
		     "write of 2000 bytes");
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("copy"), 1, WORD(memory), WORD(&memory), 8),
		     "samples.c:200", "read", "not in this process's device or pinned memory");
	expect_device_works(_metadata);
}

TEST_F(device, freed_memory)
{
	char *memory = device_memory(_metadata, 1000);
	aclrtFuncHandle store = SAMPLE("store_in_block_3");

	ASSERT_OK(RUN(store, 8, WORD(memory + 16)));
	ASSERT_OK(aclrtFree(memory));
	EXPECT_ERROR(EXCEPTION, RUN(store, 8, WORD(memory + 16)), "block 3", "samples.c:100",
		     "16 bytes into a 1000-byte allocation that aclrtFree freed", "faults+0x");
	expect_device_works(_metadata);
}

TEST_F(device, a_free_does_not_wait_for_queued_work)
{
	void *flag = device_memory(_metadata, 8), *memory = device_memory(_metadata, 8);

	ASSERT_OK(LAUNCH(SAMPLE("wait_for_flag"), 1, nullptr, WORD(flag)));
	ASSERT_OK(aclrtMemsetAsync(memory, 8, 0, 8, nullptr));
	ASSERT_OK(aclrtFree(memory));
	ASSERT_OK(aclrtFree(flag));
	EXPECT_ERROR(EXCEPTION, aclrtSynchronizeDevice(), "wait_for_flag", "aclrtFree freed",
		     "1 later tasks failed");
	ASSERT_OK(aclrtSynchronizeDevice());
}

TEST_F(device, bad_code)
{
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("illegal"), 1, 0), "kernel illegal", "block 0",
		     "samples.c:300", "pc 0xffffffff8", "illegal instruction 0xffffffff");
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("call"), 1, 0x1234), "samples.c:500", "jump", "0x1234");
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("recurse"), 1, 1), "kernel recurse", "overflow");
	EXPECT_ERROR(EXCEPTION, RUN(SAMPLE("write_constant"), 1, 0), "forbidden write",
		     "constants");
	EXPECT_ERROR(ACL_ERROR_RT_VECTOR_CORE_TRAP_EXCEPTION, RUN(SAMPLE("check"), 1, 2),
		     "samples.c:600");
	ASSERT_OK(RUN(SAMPLE("check"), 1, 1));
}

TEST_F(device, a_kernel_that_never_ends)
{
	aclrtLaunchKernelAttr second = { ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT, { .timeout = 1 } };
	aclrtFuncHandle spin = SAMPLE("spin");
	uint64_t actual;

	ASSERT_OK(aclrtLaunchKernelWithHostArgs(
		spin, 1, nullptr, &(aclrtLaunchKernelCfg){ &second, 1 }, nullptr, 0, nullptr, 0));
	EXPECT_ERROR(ACL_ERROR_RT_VECTOR_CORE_TIMEOUT, aclrtSynchronizeStream(nullptr), "is 1000");

	ASSERT_OK(aclrtSetOpExecuteTimeOutV2(49001, &actual));
	EXPECT_EQ(50000, actual);
	EXPECT_ERROR(ACL_ERROR_RT_VECTOR_CORE_TIMEOUT, RUN(spin, 65535, 0), "kernel spin", "block ",
		     "samples.c:400", "pc 0xffffffff8", "timeout");
	ASSERT_OK(aclrtSetOpExecuteTimeOut(0));
	expect_device_works(_metadata);
}

TEST_F(device, a_fault_stays_with_its_stream_and_names_its_core)
{
	aclrtBinaryLoadOption cube = { ACL_RT_BINARY_LOAD_OPT_MAGIC,
				       { .magic = ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE } };
	aclrtFuncHandle illegal;
	aclrtBinHandle binary;
	aclrtStream stream;

	ASSERT_OK(aclrtBinaryLoadFromData(samples_elf, sizeof(samples_elf),
					  &(aclrtBinaryLoadOptions){ &cube, 1 }, &binary));
	ASSERT_OK(aclrtBinaryGetFunction(binary, "illegal", &illegal));
	ASSERT_OK(aclrtCreateStream(&stream));
	ASSERT_OK(LAUNCH(illegal, 2, stream, 0));
	expect_device_works(_metadata);
	EXPECT_ERROR(ACL_ERROR_RT_AICORE_EXCEPTION, aclrtSynchronizeStream(stream), "illegal");
	ASSERT_OK(aclrtSynchronizeStream(stream));
}

TEST_HARNESS_MAIN
