/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the examples share. */
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <acl/acl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static inline void check(int result, const char *call)
{
	if (!result)
		return;
	fprintf(stderr, "%s failed with %d\n%s", call, result, aclGetRecentErrMsg() ?: "");
	exit(EXIT_FAILURE);
}

/* The memory that finish() frees. */
static struct {
	void *memory;
	aclError (*release)(void *memory);
} owned[16];
static size_t owned_count;

static inline void *own(void *memory, aclError (*release)(void *memory))
{
	CHECK(owned_count == sizeof(owned) / sizeof(*owned));
	owned[owned_count].release = release;
	return owned[owned_count++].memory = memory;
}

static inline void *device_memory(size_t size)
{
	void *memory;

	CHECK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
	return own(memory, aclrtFree);
}

static inline void *pinned_memory(size_t size)
{
	void *memory;

	CHECK(aclrtMallocHost(&memory, size));
	return own(memory, aclrtFreeHost);
}

/* Once all work has been waited for. */
static inline int finish(void)
{
	for (size_t i = 0; i < owned_count; i++)
		CHECK(owned[i].release(owned[i].memory));
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());
	return EXIT_SUCCESS;
}

/* Pinned memory, with the same numbers from -1 to 1 on every machine. */
static inline float *random_floats(size_t count, uint32_t seed)
{
	float *numbers = (float *)pinned_memory(count * sizeof(float));

	for (size_t i = 0; i < count; i++) {
		seed = seed * 1664525 + 1013904223;
		numbers[i] = (float)(seed >> 8) * 0x1p-23F - 1;
	}
	return numbers;
}

static inline void *upload(const float *numbers, size_t count)
{
	size_t size = count * sizeof(float);
	void *memory = device_memory(size);

	CHECK(aclrtMemcpy(memory, size, numbers, size, ACL_MEMCPY_HOST_TO_DEVICE));
	return memory;
}

/* Opens the device, and finds a kernel in the file that the command line names. */
static inline aclrtFuncHandle load_kernel(int argc, char **argv, const char *name)
{
	aclrtFuncHandle kernel;
	aclrtBinHandle binary;

	if (argc != 2) {
		fprintf(stderr, "Usage: %s %s.elf\n", argv[0], name);
		exit(EXIT_FAILURE);
	}
	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtBinaryLoadFromFile(argv[1], NULL, &binary));
	CHECK(aclrtBinaryGetFunction(binary, name, &kernel));
	return kernel;
}

/* For a kernel from a template, which shares its tiles among any number of blocks. */
static inline void run_kernel(aclrtFuncHandle kernel, void *args, size_t size)
{
	const uint32_t blocks = 64;

	CHECK(aclrtLaunchKernelWithHostArgs(kernel, blocks, NULL, NULL, args, size, NULL, 0));
	CHECK(aclrtSynchronizeStream(NULL));
}

static inline void check_close(double value, double expected, double tolerance)
{
	if (fabs(value - expected) <= tolerance)
		return;
	fprintf(stderr, "a result is %.9g, not %.9g\n", value, expected);
	exit(EXIT_FAILURE);
}

/* Compares every row and column of c = a * b, at some of its elements, with a plain loop. */
static inline void check_product(const float *a, const float *b, const float *c, size_t m, size_t n,
				 size_t k)
{
	for (size_t sample = 0; sample < m + n; sample++) {
		size_t row = sample % m, column = (sample + sample / n) % n;
		double expected = 0, magnitude = 0;

		for (size_t i = 0; i < k; i++) {
			double term = (double)a[row * k + i] * b[i * n + column];

			expected += term;
			magnitude += fabs(term);
		}
		check_close(c[row * n + column], expected, 1e-6 * magnitude);
	}
}

#endif
