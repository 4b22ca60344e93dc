// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define ROUND_NS (30 * NSEC_PER_MSEC)
#define MAX_RUNS 4096
/* OpenBLAS's threads spin for about 2^28 cycles after a call. */
#define COOL_DOWN_NS (160 * NSEC_PER_MSEC)

bool target_missed;

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double median(const double *values, size_t count)
{
	static double sorted[MAX_RUNS];

	qsort(memcpy(sorted, values, count * sizeof(*values)), count, sizeof(*values), by_value);
	return sorted[count / 2];
}

double time_runs(void (*run)(void *context), void *context)
{
	static double seconds[MAX_RUNS];
	uint64_t start = monotonic_ns(), before = start;
	size_t count = 0;

	do {
		uint64_t after;

		run(context);
		after = monotonic_ns();
		seconds[count++] = (double)(after - before) / NSEC_PER_SEC;
		before = after;
	} while (count < MAX_RUNS && before - start < ROUND_NS);
	return median(seconds, count);
}

void compare(struct contender *contenders, size_t count)
{
	for (size_t round = 0; round < ROUNDS; round++) {
		/* Work, not sleep: nobody should start on CPUs that have just been idle. */
		for (uint64_t start = monotonic_ns(); monotonic_ns() - start < COOL_DOWN_NS;)
			contenders[count - 2].run(contenders[count - 2].context);
		for (size_t i = 0; i < count; i++) {
			contenders[i].seconds[round] =
				time_runs(contenders[i].run, contenders[i].context);
		}
	}
}

double speedup(const struct contender *a, const struct contender *b)
{
	double ratios[ROUNDS];

	for (size_t round = 0; round < ROUNDS; round++)
		ratios[round] = b->seconds[round] / a->seconds[round];
	return median(ratios, ROUNDS);
}

void verdict(const char *what, double value, const char *unit, bool at_least, double target)
{
	bool met = at_least ? value >= target : value <= target;

	printf("%s %s: %.3f%s (target %s %g%s)\n", met ? "met   " : "MISSED", what, value, unit,
	       at_least ? ">=" : "<=", target, unit);
	target_missed |= !met;
}
