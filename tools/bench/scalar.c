// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The interpreter's speed on one worker, by the device's own count of instructions. */
#include <math.h>
#include <stdio.h>

#include "bench.h"

static const unsigned char scalar_elf[] = {
#embed "tools/bench/kernels/scalar.elf"
};

struct scalar_job scalar_job_create(const char *kernel, uint64_t rounds)
{
	struct scalar_job job = { .rounds = rounds };
	aclrtBinHandle binary;

	CHECK(aclrtBinaryLoadFromData(scalar_elf, sizeof(scalar_elf), nullptr, &binary));
	CHECK(aclrtBinaryGetFunction(binary, kernel, &job.kernel));
	CHECK(aclrtMalloc(&job.memory, 64 << 10, ACL_MEM_MALLOC_HUGE_FIRST));
	return job;
}

void run_scalar(void *job)
{
	const struct scalar_job *scalar = job;
	uint64_t args[] = { (uintptr_t)scalar->memory, scalar->rounds };

	CHECK(aclrtLaunchKernel(scalar->kernel, 1, args, sizeof(args), nullptr));
	CHECK(aclrtSynchronizeStream(nullptr));
}

void bench_scalar(char **argv)
{
	static const char *const kernels[] = { "hash", "sort", "saxpy", "naive_matmul" };
	double worst = INFINITY;

	open_device();
	for (size_t i = 0; i < countof(kernels); i++) {
		struct scalar_job job = scalar_job_create(kernels[i], 64);
		aclextCounters before, after;
		double seconds[ROUNDS], mips;

		CHECK(aclextGetCounters(&before));
		run_scalar(&job);
		CHECK(aclextGetCounters(&after));
		for (size_t round = 0; round < ROUNDS; round++)
			seconds[round] = time_runs(run_scalar, &job);
		mips = (double)(after.instructions - before.instructions) * 1e-6 /
		       median(seconds, ROUNDS);
		printf("%-14s %6.0f MIPS\n", kernels[i], mips);
		worst = fmin(worst, mips);
	}
	verdict("scalar code, worst loop", worst, " MIPS", true, 500);
	close_device();
}
