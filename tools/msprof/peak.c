// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Measures the peaks. */
#include "peak.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

#include "libruntime/common/util.h"

/* Enough independent sums to cover the latency of two FMA units. */
#define SUMS 12
#define STEPS 2000
#define ROUNDS 5
#define ROUND_NS (4 * NSEC_PER_MSEC)
#define COPIED_BYTES ((size_t)64 << 20)
#define COPY_STEP ((size_t)256 << 10)
#define HUGE_PAGE ((size_t)2 << 20)
/* Threads that ran for less of their time than this have shared their CPUs. */
#define QUIET_SHARE 0.9

struct job {
	double (*step)(struct job *job); /* returns how much it did */
	char *memory;
	size_t size, offset;
	double best;
	uint64_t running_ns;
	GThread *thread;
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
	struct timespec running;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = monotonic_ns(), elapsed;
		double done = 0;

		do {
			done += job->step(job);
			elapsed = monotonic_ns() - start;
		} while (elapsed < ROUND_NS);
		job->best = max(job->best, done / (double)elapsed);
	}
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &running);
	job->running_ns = running.tv_sec * NSEC_PER_SEC + running.tv_nsec;
	return nullptr;
}

/* Each thread gets a source and a target of @size. Sets @disturbed, and never clears it. */
static double best_rate(double (*step)(struct job *job), uint32_t count, size_t size,
			bool *disturbed)
{
	const size_t total = ALIGN(2 * size * count, HUGE_PAGE);
	char *memory = g_aligned_alloc(1, total, HUGE_PAGE);
	g_autofree struct job *jobs = g_new(struct job, count);
	uint64_t start_ns, running_ns = 0;
	double sum = 0;

	/*
	 * As device memory has. Small pages would also take longer to fault in than all the rest.
	 */
	madvise(memory, total, MADV_HUGEPAGE);
	memset(memory, 1, total);
	start_ns = monotonic_ns();
	for (uint32_t i = 0; i < count; i++) {
		jobs[i] = (struct job){ step, memory + 2 * size * i, size };
		jobs[i].thread = g_thread_new("peak", run, &jobs[i]);
	}
	for (uint32_t i = 0; i < count; i++) {
		g_thread_join(jobs[i].thread);
		sum += jobs[i].best;
		running_ns += jobs[i].running_ns;
	}
	*disturbed |= (double)running_ns <
		      QUIET_SHARE * count * (double)(monotonic_ns() - start_ns);
	g_aligned_free(memory);
	return sum;
}

struct peak measure_peak(enum peak_level level, uint32_t threads)
{
	static double (*const multiply_add[])(struct job *job) = {
		[PEAK_BASELINE] = baseline,
#ifdef __x86_64__
		[PEAK_AVX2] = avx2,
		[PEAK_AVX512] = avx512,
#endif
	};
	struct peak peak = {};

	peak.gflops = best_rate(multiply_add[level], threads, COPY_STEP, &peak.disturbed);
	peak.gb_per_second =
		best_rate(copy, threads, ALIGN(COPIED_BYTES / threads, COPY_STEP), &peak.disturbed);
	return peak;
}
