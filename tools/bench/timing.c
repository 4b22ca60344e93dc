// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

#define ROUNDS 7
#define ROUND_NS (100 * NSEC_PER_MSEC)
#define MAX_RUNS 4096
#define MAX_CONTENDERS 4
/* OpenBLAS's threads spin for about 2^26 cycles after a call. */
#define PAUSE_US 60000

bool target_missed;

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_value);
	return values[count / 2];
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
	double rounds[MAX_CONTENDERS][ROUNDS];

	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < count; i++) {
			usleep(PAUSE_US);
			rounds[i][round] = time_runs(contenders[i].run, contenders[i].context);
		}
	}
	for (size_t i = 0; i < count; i++)
		contenders[i].seconds = median(rounds[i], ROUNDS);
}

void verdict(const char *what, double value, const char *unit, bool at_least, double target)
{
	bool met = at_least ? value >= target : value <= target;

	printf("%s %s: %.3f%s (target %s %g%s)\n", met ? "met   " : "MISSED", what, value, unit,
	       at_least ? ">=" : "<=", target, unit);
	target_missed |= !met;
}
