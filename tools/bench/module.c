// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module against the embedded backend, at one SIMD level, in alternating rounds. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

static double time_operator(void (*run)(void *matrices), int64_t side, aclDataType type)
{
	struct matrix m[3];
	double seconds;

	for (size_t i = 0; i < countof(m); i++)
		m[i] = matrix_create(side, side, type, false);
	run(m);
	seconds = time_runs(run, m);
	for (size_t i = 0; i < countof(m); i++)
		matrix_destroy(&m[i]);
	return seconds;
}

static double time_matmul(void)
{
	return time_operator(run_matmul, 256, ACL_FLOAT);
}

static double time_half_matmul(void)
{
	return time_operator(run_matmul, 192, ACL_FLOAT16);
}

static double time_add(void)
{
	return time_operator(run_add, 1024, ACL_FLOAT);
}

static double time_launch(void)
{
	return time_operator(run_add, 16, ACL_FLOAT);
}

static double time_scalar(void)
{
	struct scalar_job job = scalar_job_create("sort", 8);

	run_scalar(&job);
	return time_runs(run_scalar, &job);
}

static const struct {
	const char *name;
	double (*time)(void);
} jobs[] = {
	{ "matmul 256, fp32", time_matmul }, { "matmul 192, fp16", time_half_matmul },
	{ "add, 1M elements", time_add },    { "add, 256 elements", time_launch },
	{ "scalar sort", time_scalar },
};

void bench_module(char **argv)
{
	static const char *const backends[] = { "kernel", "embedded" };
	struct contender timed[countof(jobs)][countof(backends)];
	double worst = INFINITY;

	for (size_t turn = 0; turn < ROUNDS * countof(backends); turn++) {
		size_t side = turn % countof(backends);

		setenv("VDAVINCI_BACKEND", backends[side], 1);
		open_device();
		setenv("VDAVINCI_SIMD", aclextGetDeviceInfo()->simd, 1);
		for (size_t i = 0; i < countof(jobs); i++)
			timed[i][side].seconds[turn / countof(backends)] = jobs[i].time();
		close_device();
	}

	printf("%-20s %12s %12s %6s\n", getenv("VDAVINCI_SIMD"), "module, us", "embedded", "ratio");
	for (size_t i = 0; i < countof(jobs); i++) {
		double ratio = speedup(&timed[i][0], &timed[i][1]);

		printf("%-20s %12.1f %12.1f %6.2f\n", jobs[i].name,
		       median(timed[i][0].seconds, ROUNDS) * 1e6,
		       median(timed[i][1].seconds, ROUNDS) * 1e6, ratio);
		worst = fmin(worst, ratio);
	}
	verdict("the module over the embedded backend, worst job", worst, "x", true, 0.9);
}
