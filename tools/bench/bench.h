/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the benchmarks share. */
#ifndef BENCH_H
#define BENCH_H

#include <acl/acl.h>
#include <acl/acl_ext.h>
#include <aclnn/acl_meta.h>
#include <err.h>
#include <sys/types.h>

#include "libruntime/common/util.h"

#define CHECK(call) check(call, #call)

static inline void check(int result, const char *call)
{
	if (result)
		errx(2, "%s failed with %d\n%s", call, result, aclGetRecentErrMsg() ?: "");
}

void open_device(void);
void close_device(void);

/* A process that competes for the CPUs. It runs until it is stopped, or this one ends. */
pid_t start_rival(void (*run)(void));
void stop_rival(pid_t rival);

#define ROUNDS 21

/* One of the things that a comparison times. */
struct contender {
	void (*run)(void *context);
	void *context;
	double seconds[ROUNDS]; /* each round's median run */
};

/*
 * Times the contenders in short, alternating rounds, so that a change in the machine's speed hits
 * all alike. The last is the peer: untimed runs follow it, until its threads stop spinning.
 */
void compare(struct contender *contenders, size_t count);
/* How many times faster @a was than @b: the median over the rounds. */
double speedup(const struct contender *a, const struct contender *b);
/* One round. */
double time_runs(void (*run)(void *context), void *context);
double median(const double *values, size_t count);

/* Prints whether a target is met, and remembers a miss for the exit status. */
void verdict(const char *what, double value, const char *unit, bool at_least, double target);
extern bool target_missed;

/* Random numbers, on the host in huge pages as NumPy has them, and on the device. */
struct matrix {
	float *host;
	void *device;
	aclTensor *tensor;
	size_t count;
};

/* A transposed one is stored as @columns by @rows. */
struct matrix matrix_create(int64_t rows, int64_t columns, aclDataType type, bool transposed);
void matrix_destroy(struct matrix *matrix);
/* Fails unless the device's binary32 copy is within @tolerance of the host's. */
void matrix_check(const struct matrix *matrix, double tolerance);

/*
 * Each takes three matrices: the inputs and the output. They time both calls and the synchronise.
 */
void run_matmul(void *matrices);
void run_add(void *matrices);

struct scalar_job {
	aclrtFuncHandle kernel;
	void *memory;
	uint64_t rounds;
};

struct scalar_job scalar_job_create(const char *kernel, uint64_t rounds);
void run_scalar(void *job);

/* The benchmarks. @argv holds their own arguments. */
void bench_matmul(char **argv);
void bench_matvec(char **argv);
void bench_shape(char **argv);
void bench_add(char **argv);
void bench_copy(char **argv);
void bench_launch(char **argv);
void bench_queue(char **argv);
void bench_runtime(char **argv);
void bench_scalar(char **argv);
void bench_neighbours(char **argv);
void bench_startup(char **argv);
void bench_first_result(char **argv);
void bench_idle(char **argv);
void bench_module(char **argv);

#endif
