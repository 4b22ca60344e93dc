// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Multiplies two matrices, checks and times that, and shows the device. Usage: demo [SIZE] */
#define _GNU_SOURCE 1 /* for environ */
#include <acl/acl_ext.h>
#include <aclnnop/aclnn_matmul.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common.h"

#define TIMED_SECONDS 0.5

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static aclTensor *square(void *memory, int64_t size)
{
	const int64_t shape[] = { size, size };

	return aclCreateTensor(shape, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, shape, 2, memory);
}

/* Returns the seconds for one product. */
static double time_matmul(const aclTensor *a, const aclTensor *b, aclTensor *c)
{
	double start = seconds();
	int runs = 0;

	do {
		aclOpExecutor *executor;
		uint64_t workspace_size;
		void *workspace = NULL;

		CHECK(aclnnMatmulGetWorkspaceSize(a, b, c, 1, &workspace_size, &executor));
		if (workspace_size)
			CHECK(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
		CHECK(aclnnMatmul(workspace, workspace_size, executor, NULL));
		CHECK(aclrtSynchronizeStream(NULL));
		if (workspace)
			CHECK(aclrtFree(workspace));
		runs++;
	} while (seconds() - start < TIMED_SECONDS);
	return (seconds() - start) / runs;
}

/* FNV-1a, to compare the bits of one run with another's. */
static uint64_t digest(const void *memory, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const uint8_t *)memory)[i]) * 0x100000001b3;
	return hash;
}

static int show_device(void)
{
	char *command[] = { "npu-smi", "info", NULL };
	int status;
	pid_t child;

	fflush(stdout);
	if (posix_spawnp(&child, command[0], NULL, NULL, command, environ)) {
		fputs("npu-smi is not on the PATH: source set_env.sh first\n", stderr);
		return EXIT_FAILURE;
	}
	return waitpid(child, &status, 0) == child && !status ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	int64_t n = argc > 1 ? strtol(argv[1], NULL, 10) : 1024;
	size_t count = (size_t)n * n, size = count * sizeof(float);

	if (n < 1 || n > 16384) {
		fprintf(stderr, "Usage: %s [SIZE, from 1 to 16384]\n", argv[0]);
		return EXIT_FAILURE;
	}
	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));

	const aclextDeviceInfo *device = aclextGetDeviceInfo();
	float *a = random_floats(count, 1), *b = random_floats(count, 2),
	      *c = random_floats(count, 3);
	void *product = upload(c, count);
	aclTensor *tensors[] = { square(upload(a, count), n), square(upload(b, count), n),
				 square(product, n) };
	double time = time_matmul(tensors[0], tensors[1], tensors[2]);

	CHECK(aclrtMemcpy(c, size, product, size, ACL_MEMCPY_DEVICE_TO_HOST));
	check_product(a, b, c, n, n, n);
	printf("%s, %s backend, %s, %u workers\n", aclrtGetSocName(), device->backend, device->simd,
	       device->workers);
	printf("aclnnMatmul, %ld x %ld, fp32: %.3f ms, %.1f GFLOPS\n", n, n, time * 1e3,
	       2e-9 * (double)n * (double)count / time);
	printf("The result is right. Its digest is %016lx.\n", digest(c, size));

	int status = show_device();

	for (int i = 0; i < 3; i++)
		aclDestroyTensor(tensors[i]);
	return finish() ?: status;
}
