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

/* Pinned memory, with the same numbers from -1 to 1 on every machine. */
static inline float *random_floats(size_t count, uint32_t seed)
{
	float *numbers;

	CHECK(aclrtMallocHost((void **)&numbers, count * sizeof(float)));
	for (size_t i = 0; i < count; i++) {
		seed = seed * 1664525 + 1013904223;
		numbers[i] = (float)(seed >> 8) * 0x1p-23F - 1;
	}
	return numbers;
}

static inline void *upload(const float *numbers, size_t count)
{
	size_t size = count * sizeof(float);
	void *memory;

	CHECK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMemcpy(memory, size, numbers, size, ACL_MEMCPY_HOST_TO_DEVICE));
	return memory;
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
		if (!(fabs(c[row * n + column] - expected) <= 1e-6 * magnitude)) {
			fprintf(stderr, "c[%zu][%zu] is %.9g, not %.9g\n", row, column,
				c[row * n + column], expected);
			exit(EXIT_FAILURE);
		}
	}
}

#endif
