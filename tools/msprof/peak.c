// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "peak.h"

#include <glib.h>
#include <string.h>

#include "libruntime/common/util.h"

/* Enough independent sums to cover the latency of two FMA units. */
#define SUMS 12
#define STEPS 2000
#define ROUNDS 5
#define ROUND_NS (4 * NSEC_PER_MSEC)
#define COPIED_BYTES ((size_t)64 << 20)
#define COPY_STEP ((size_t)256 << 10)

struct job {
	double (*step)(struct job *job); /* returns how much it did */
	char *memory;
	size_t size, offset;
	double best;
};

#define MULTIPLY_ADD(name, lanes, ...)                                          \
	__VA_ARGS__ static double name(struct job *job)                         \
	{                                                                       \
		typedef float vector [[gnu::vector_size(4 * (lanes))]];         \
		static volatile float unknown = 1;                              \
		vector sums[SUMS], factor = (vector){} + unknown, all = {};     \
                                                                                \
		for (int i = 0; i < SUMS; i++)                                  \
			sums[i] = (vector){} + unknown;                         \
		for (int step = 0; step < STEPS; step++) {                      \
			_Pragma("GCC unroll 16") for (int i = 0; i < SUMS; i++) \
				sums[i] = sums[i] * factor + factor;            \
		}                                                               \
		for (int i = 0; i < SUMS; i++)                                  \
			all += sums[i];                                         \
		memcpy(job->memory, &all, sizeof(all));                         \
		return 2.0 * STEPS * SUMS * (lanes);                            \
	}

MULTIPLY_ADD(baseline, 4)
#ifdef __x86_64__
MULTIPLY_ADD(avx2, 8, [[gnu::target("avx2,fma")]])
MULTIPLY_ADD(avx512, 16, [[gnu::target("avx512f")]])
#endif

static double copy(struct job *job)
{
	memcpy(job->memory + job->size + job->offset, job->memory + job->offset, COPY_STEP);
	job->offset = (job->offset + COPY_STEP) % job->size;
	return 2.0 * COPY_STEP;
}

static void *run(void *argument)
{
	struct job *job = argument;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = monotonic_ns(), elapsed;
		double done = 0;

		do {
			done += job->step(job);
			elapsed = monotonic_ns() - start;
		} while (elapsed < ROUND_NS);
		job->best = max(job->best, done / (double)elapsed);
	}
	return nullptr;
}

static double best_rate(double (*step)(struct job *job), uint32_t count, size_t size)
{
	struct job *jobs = g_new(struct job, count);
	GThread **threads = g_new(GThread *, count);
	double sum = 0;

	for (uint32_t i = 0; i < count; i++)
		jobs[i] = (struct job){ step, memset(g_malloc(2 * size), 1, 2 * size), size };
	for (uint32_t i = 0; i < count; i++)
		threads[i] = g_thread_new("peak", run, &jobs[i]);
	for (uint32_t i = 0; i < count; i++) {
		g_thread_join(threads[i]);
		sum += jobs[i].best;
		g_free(jobs[i].memory);
	}
	g_free((void *)threads);
	g_free(jobs);
	return sum;
}

struct peak measure_peak(const char *simd, uint32_t threads)
{
	double (*multiply_add)(struct job *job) = baseline;

	/* The records may be from another machine. */
	threads = min(threads, g_get_num_processors());
#ifdef __x86_64__
	if (g_str_has_prefix(simd, "avx") && __builtin_cpu_supports("avx2") &&
	    __builtin_cpu_supports("fma"))
		multiply_add = avx2;
	if (g_str_has_prefix(simd, "avx512") && __builtin_cpu_supports("avx512f"))
		multiply_add = avx512;
#endif
	return (struct peak){ best_rate(multiply_add, threads, COPY_STEP),
			      best_rate(copy, threads, ALIGN(COPIED_BYTES / threads, COPY_STEP)) };
}
