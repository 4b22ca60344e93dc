// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Kernel files, the ways to launch their kernels, and printf(). */
#include <elf.h>
#include <fcntl.h>

#include "samples.h"

DEVICE_FIXTURE

static aclError load(const void *bytes, size_t size)
{
	aclrtBinHandle binary;

	return aclrtBinaryLoadFromData(bytes, size, nullptr, &binary) ?: aclrtBinaryUnLoad(binary);
}

TEST_F(device, truncated_files)
{
	for (size_t size = 0; size < sizeof(samples_elf); size += size < 200 ? 1 : 37)
		EXPECT_ERROR(ACL_ERROR_INVALID_FILE, load(samples_elf, size),
			     size < SELFMAG ? "not an ELF file" : "truncated");
	EXPECT_ERROR(ACL_ERROR_INVALID_FILE, load(samples_elf, sizeof(samples_elf) - 1),
		     "truncated");
}

TEST_F(device, foreign_files)
{
	alignas(Elf64_Ehdr) static char copy[sizeof(samples_elf)];
	Elf64_Ehdr *header = (Elf64_Ehdr *)copy;
	Elf64_Phdr *code = (Elf64_Phdr *)(header + 1);
	aclrtBinHandle binary;
	char *note;

	EXPECT_ERROR(ACL_ERROR_INVALID_FILE, aclrtBinaryLoadFromFile("/bin/sh", nullptr, &binary),
		     "/bin/sh is for another machine", "npu-cc");
	EXPECT_ERROR(ACL_ERROR_INVALID_FILE, aclrtBinaryLoadFromFile("/no/such", nullptr, &binary),
		     "No such file");

#define EXPECT_REFUSED(change, text)                                                  \
	do {                                                                          \
		memcpy(copy, samples_elf, sizeof(copy));                              \
		change;                                                               \
		EXPECT_ERROR(ACL_ERROR_INVALID_FILE, load(copy, sizeof(copy)), text); \
	} while (0)
	EXPECT_REFUSED(header->e_machine = 0x1029, "real Ascend chip");
	EXPECT_REFUSED(header->e_type = ET_REL, "not linked");
	EXPECT_REFUSED(code->p_offset = UINT64_MAX - 8, "truncated");
	EXPECT_REFUSED(code->p_vaddr = 0x10000, "does not fit");
	note = memmem(copy, sizeof(copy), "\1\0\0\0vdavinci", 12);
	ASSERT_NE(NULL, note);
	EXPECT_REFUSED(note[4] = 'x', "not from npu-cc");
	EXPECT_REFUSED(note[16] = 2, "later release");
	EXPECT_REFUSED(note[20] = 99, "later release");
}

TEST_F(device, damaged_files_never_crash_the_library)
{
	static unsigned char copy[sizeof(samples_elf)];
	int refused = 0;

	ASSERT_OK(aclrtSetOpExecuteTimeOutV2(1000, &(uint64_t){ 0 }));
	for (int round = 0; round < repeats(1500, 100); round++) {
		aclrtFuncHandle function;
		aclrtBinHandle binary;
		aclError result;

		memcpy(copy, samples_elf, sizeof(copy));
		for (int i = 0; i < 12; i++)
			copy[random_bits() % sizeof(copy)] = random_bits();
		result = aclrtBinaryLoadFromData(copy, sizeof(copy), nullptr, &binary);
		if (result) {
			ASSERT_EQ(ACL_ERROR_INVALID_FILE, result);
			refused++;
			continue;
		}
		/* The message takes the damaged line tables through libdw. */
		if (!aclrtBinaryGetFunction(binary, "illegal", &function))
			RUN(function, 1, 0);
		ASSERT_OK(aclrtBinaryUnLoad(binary));
	}
	EXPECT_LT(0, refused);
	ASSERT_OK(aclrtSetOpExecuteTimeOut(0));
	expect_device_works(_metadata);
}

TEST_F(device, handles_of_binaries_and_functions)
{
	aclrtBinary source = aclrtCreateBinary(samples_elf, sizeof(samples_elf));
	aclrtFuncHandle function;
	aclrtBinHandle binary;

	ASSERT_OK(aclrtBinaryLoad(source, &binary));
	ASSERT_OK(aclrtDestroyBinary(source));
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtDestroyBinary(source), "binary");
	EXPECT_ERROR(ACL_ERROR_RT_KERNEL_LOOKUP,
		     aclrtBinaryGetFunction(binary, "memcpy", &function), "no kernel memcpy",
		     "number_blocks");
	ASSERT_OK(aclrtBinaryGetFunction(binary, "check", &function));
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, RUN(function, 0, 1), "blockDim is 0");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, RUN(function, 65536, 1), "blockDim");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclrtLaunchKernel(function, 1, samples_elf, 4097, nullptr), "4097");
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, RUN(binary, 1, 1), "funcHandle");

	ASSERT_OK(aclrtSetDevice(1));
	ASSERT_OK(RUN(function, 1, 1));
	ASSERT_OK(aclrtBinaryUnLoad(binary));
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, RUN(function, 1, 1), "funcHandle");
}

TEST_F(device, arguments_in_device_memory_are_read_when_the_kernel_starts)
{
	uint64_t *words = pinned_memory(_metadata, 24);
	void *args = device_memory(_metadata, 16);

	words[0] = WORD(&words[2]);
	words[1] = 42;
	ASSERT_OK(aclrtMemcpyAsync(args, 16, words, 16, ACL_MEMCPY_HOST_TO_DEVICE, nullptr));
	ASSERT_OK(aclrtLaunchKernel(SAMPLE("number_blocks"), 1, args, 16, nullptr));
	ASSERT_OK(aclrtSynchronizeStream(nullptr));
	EXPECT_EQ(42, words[2]);

	ASSERT_OK(aclrtLaunchKernel(SAMPLE("number_blocks"), 1, args, 4096, nullptr));
	EXPECT_ERROR(EXCEPTION, aclrtSynchronizeStream(nullptr), "number_blocks",
		     "read of 4096 bytes");
}

TEST_F(device, appended_arguments_are_laid_out_as_a_struct)
{
	int *out = pinned_memory(_metadata, sizeof(*out));
	aclrtFuncHandle kernel = SAMPLE("add_mixed");
	aclrtParamHandle last;
	aclrtArgsHandle args;

	ASSERT_OK(aclrtKernelArgsInit(kernel, &args));
	ASSERT_OK(aclrtKernelArgsAppend(args, (void *)&out, sizeof(out), &last));
	ASSERT_OK(aclrtKernelArgsAppend(args, &(char){ 1 }, 1, &last));
	ASSERT_OK(aclrtKernelArgsAppend(args, &(int16_t){ 20 }, 2, &last));
	ASSERT_OK(aclrtKernelArgsAppend(args, &(double){ 300 }, 8, &last));
	ASSERT_OK(aclrtKernelArgsAppend(args, &(int){ 0 }, 4, &last));
	ASSERT_OK(aclrtKernelArgsParaUpdate(args, last, &(int){ 4000 }, 4));
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtKernelArgsParaUpdate(args, last, out, 2),
		     "paramSize");
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtKernelArgsParaUpdate(args, out, out, 4),
		     "paramHandle");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtKernelArgsAppend(args, out, 4096, &last),
		     "paramSize");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM,
		     aclrtLaunchKernelWithConfig(kernel, 1, nullptr, nullptr, args, nullptr),
		     "finalised");
	ASSERT_OK(aclrtKernelArgsFinalize(args));
	ASSERT_OK(aclrtLaunchKernelWithConfig(kernel, 1, nullptr, nullptr, args, nullptr));
	ASSERT_OK(aclrtSynchronizeStream(nullptr));
	EXPECT_EQ(4321, *out);
}

/* What a synchronise writes to @fd. */
static const char *synchronise_into(TEST_STATE, int fd)
{
	static char text[2 * MiB];
	int saved[] = { dup(STDOUT_FILENO), dup(STDERR_FILENO) };
	int file = memfd_create("output", 0), null = open("/dev/null", O_WRONLY);
	aclError result;

	fflush(stdout);
	dup2(null, STDOUT_FILENO);
	dup2(file, fd);
	result = aclrtSynchronizeStream(nullptr);
	dup2(saved[0], STDOUT_FILENO);
	dup2(saved[1], STDERR_FILENO);
	ASSERT_OK(result);
	text[max(pread(file, text, sizeof(text) - 1, 0), 0)] = '\0';
	return text;
}

TEST_F(device, printf_matches_the_hosts)
{
	char expected[4096];
	size_t length = 0;

#define PRINT(...) length += snprintf(expected + length, sizeof(expected) - length, __VA_ARGS__);
#include "kernels/formats.h"
	PRINT("[printf: unsupported conversion]\n")

	ASSERT_OK(LAUNCH(SAMPLE("print_formats"), 1, nullptr, 0));
	EXPECT_STREQ(expected, synchronise_into(_metadata, STDOUT_FILENO));
}

TEST_F(device, lost_and_forged_output_is_reported)
{
	ASSERT_OK(LAUNCH(SAMPLE("print_lines"), 2, nullptr, 400));
	EXPECT_CONTAINS(synchronise_into(_metadata, STDERR_FILENO), "were lost");
	ASSERT_OK(LAUNCH(SAMPLE("log_nonsense"), 1, nullptr, 1, (uint64_t)'n' << 40));
	EXPECT_CONTAINS(synchronise_into(_metadata, STDERR_FILENO), "not printf()'s");
}

TEST_F(device, counters_follow_the_work)
{
	char *memory = device_memory(_metadata, 3000);
	aclextCounters counters;

	ASSERT_OK(RUN(SAMPLE("copy"), 1, WORD(memory), WORD(memory + 1500), 1000));
	ASSERT_OK(aclextGetCounters(&counters));
	EXPECT_EQ(1000, counters.bytesRead);
	EXPECT_EQ(1000, counters.bytesWritten);
	EXPECT_EQ(0, counters.macs);
	EXPECT_TRUE(counters.instructions > 10 && counters.instructions < 200);
	EXPECT_LT(0, counters.busyNs);
}

TEST_HARNESS_MAIN
