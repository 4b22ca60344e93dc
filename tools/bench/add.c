// SPDX-License-Identifier: GPL-2.0 OR MIT
/* aclnnAdd against the loop that a user would write, on as many threads. */
#include <stdio.h>

#include "bench.h"

#define SIDE 4096

static void run_loop(void *matrices)
{
	const struct matrix *m = matrices;
	const float *a = m[0].host, *b = m[1].host;
	float *sum = m[2].host;

#pragma omp parallel for simd
	for (size_t i = 0; i < m[2].count; i++)
		sum[i] = a[i] + b[i];
}

static const struct variant {
	const char *name;
	aclDataType type;
	int rows, columns;
	int other_rows, other_columns;
	bool transposed;
} variants[] = {
	{ "fp16", ACL_FLOAT16, SIDE, SIDE, SIDE, SIDE },
	{ "bf16", ACL_BF16, SIDE, SIDE, SIDE, SIDE },
	{ "fp32, plus a row", ACL_FLOAT, SIDE, SIDE, 1, SIDE },
	{ "fp32, plus a column", ACL_FLOAT, SIDE, SIDE, SIDE, 1 },
	{ "fp32, one transposed", ACL_FLOAT, SIDE, SIDE, SIDE, SIDE, true },
	{ "fp32, rows of 3 plus a row", ACL_FLOAT, 1 << 20, 3, 1, 3 },
	{ "fp32, rows of 40 plus a row", ACL_FLOAT, 1 << 16, 40, 1, 40 },
	{ "fp32, 64K elements", ACL_FLOAT, 256, 256, 256, 256 },
	{ "fp32, 256 elements", ACL_FLOAT, 1, 256, 1, 256 },
};

static void create(struct matrix m[3], const struct variant *v)
{
	m[0] = matrix_create(v->rows, v->columns, v->type, false);
	m[1] = matrix_create(v->other_rows, v->other_columns, v->type, v->transposed);
	m[2] = matrix_create(v->rows, v->columns, v->type, false);
}

static void report(const char *name, const struct matrix m[3], aclDataType type, double seconds)
{
	size_t bytes = (m[0].count + m[1].count + m[2].count) * aclDataTypeSize(type);

	printf("%-30s %10.2f us %7.1f GB/s\n", name, seconds * 1e6, (double)bytes / seconds * 1e-9);
}

static void destroy(struct matrix m[3])
{
	for (size_t i = 0; i < 3; i++)
		matrix_destroy(&m[i]);
}

void bench_add(char **argv)
{
	struct matrix m[3];
	struct contender timed[] = { { run_add, m }, { run_loop, m } };

	open_device();
	create(m, &(struct variant){ nullptr, ACL_FLOAT, SIDE, SIDE, SIDE, SIDE });
	compare(timed, countof(timed));
	matrix_check(&m[2], 0);
	report("the loop, 16M elements", m, ACL_FLOAT, median(timed[1].seconds, ROUNDS));
	report("fp32, 16M elements", m, ACL_FLOAT, median(timed[0].seconds, ROUNDS));
	destroy(m);

	for (size_t i = 0; i < countof(variants); i++) {
		create(m, &variants[i]);
		report(variants[i].name, m, variants[i].type, time_runs(run_add, m));
		destroy(m);
	}
	verdict("aclnnAdd over the loop", speedup(&timed[0], &timed[1]), "x", true, 0.9);
	close_device();
}
