// SPDX-License-Identifier: GPL-2.0 OR MIT
/* aclnnMatmul against OpenBLAS, and its three types against each other. */
#include <dlfcn.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };

struct shape {
	int m, n, k;
	const char *layout; /* of A and B: n for plain, t for transposed */
};

struct peer_job {
	const struct shape *shape;
	const struct matrix *matrices;
};

struct ratios {
	double peer;
	double half;
	double brain;
};

static const struct shape products[] = {
	{ 256, 256, 256, "nn" },    { 512, 512, 512, "nn" },	{ 1024, 1024, 1024, "nn" },
	{ 2048, 2048, 2048, "nn" }, { 4096, 4096, 4096, "nn" }, { 777, 1013, 555, "nn" },
	{ 1999, 2001, 1003, "nn" }, { 49, 512, 4608, "nn" },	{ 3136, 64, 576, "nn" },
	{ 16, 4096, 4096, "nn" },   { 4096, 4096, 64, "nn" },	{ 4096, 24, 4096, "nn" },
	{ 512, 3072, 768, "nt" },   { 1024, 1024, 1024, "tn" },
};

static const struct shape vector_products[] = {
	{ 1, 512, 512, "nn" },	  { 1, 512, 512, "nt" },    { 1, 1536, 576, "nn" },
	{ 1, 1536, 576, "nt" },	  { 1, 4096, 4096, "nn" },  { 1, 4096, 4096, "nt" },
	{ 1, 32001, 2049, "nn" }, { 1, 32001, 2049, "nt" },
};

static void (*sgemm)(int order, int a_form, int b_form, int m, int n, int k, float alpha,
		     const float *a, int lda, const float *b, int ldb, float beta, float *c,
		     int ldc);
static void (*sgemv)(int order, int form, int rows, int columns, float alpha, const float *a,
		     int lda, const float *x, int x_step, float beta, float *y, int y_step);

static void *find(void *library, const char *name)
{
	void *symbol = library ? dlsym(library, name) : nullptr;

	if (!symbol)
		errx(2, "%s; set OPENBLAS to the library's path", dlerror());
	return symbol;
}

static void begin(void)
{
	// NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user chooses the peer
	void *library = dlopen(getenv("OPENBLAS") ?: "libopenblas.so.0", RTLD_NOW);
	const char *(*configuration)(void) = find(library, "openblas_get_config");
	int (*threads)(void) = find(library, "openblas_get_num_threads");

	sgemm = find(library, "cblas_sgemm");
	sgemv = find(library, "cblas_sgemv");
	open_device();
	printf("Peer: %s, %d threads\nOurs: %s, %u workers\n", configuration(), threads(),
	       aclextGetDeviceInfo()->simd, aclextGetDeviceInfo()->workers);
	printf("%6s %6s %6s    %9s %9s %6s %10s %10s\n", "M", "N", "K", "GFLOPS", "peer's", "ratio",
	       "fp16/fp32", "bf16/fp32");
}

static void run_peer(void *context)
{
	const struct peer_job *job = context;
	const float *a = job->matrices[0].host, *b = job->matrices[1].host;
	bool a_plain = job->shape->layout[0] == 'n', b_plain = job->shape->layout[1] == 'n';
	int m = job->shape->m, n = job->shape->n, k = job->shape->k;
	float *c = job->matrices[2].host;

	if (m > 1)
		sgemm(ROW_MAJOR, a_plain ? PLAIN : TRANSPOSED, b_plain ? PLAIN : TRANSPOSED, m, n,
		      k, 1, a, a_plain ? k : m, b, b_plain ? n : k, 0, c, n);
	else if (b_plain)
		sgemv(ROW_MAJOR, TRANSPOSED, k, n, 1, b, n, a, 1, 0, c, 1);
	else
		sgemv(ROW_MAJOR, PLAIN, n, k, 1, b, k, a, 1, 0, c, 1);
}

static struct ratios measure(const struct shape *shape)
{
	static const aclDataType types[] = { ACL_FLOAT, ACL_FLOAT16, ACL_BF16 };
	struct matrix matrices[countof(types)][3];
	struct peer_job job = { shape, matrices[0] };
	struct contender timed[countof(types) + 1] = { [countof(types)] = { run_peer, &job } };
	double gigaflops = 2e-9 * shape->m * shape->n * shape->k;
	struct ratios ratios;

	for (size_t i = 0; i < countof(types); i++) {
		matrices[i][0] =
			matrix_create(shape->m, shape->k, types[i], shape->layout[0] == 't');
		matrices[i][1] =
			matrix_create(shape->k, shape->n, types[i], shape->layout[1] == 't');
		matrices[i][2] = matrix_create(shape->m, shape->n, types[i], false);
		timed[i] = (struct contender){ run_matmul, matrices[i] };
	}
	compare(timed, countof(timed));
	matrix_check(&matrices[0][2], 1e-6 * shape->k);
	for (size_t i = 0; i < 3 * countof(types); i++)
		matrix_destroy(&matrices[i / 3][i % 3]);

	ratios = (struct ratios){ speedup(&timed[0], &timed[3]), speedup(&timed[1], &timed[0]),
				  speedup(&timed[2], &timed[0]) };
	printf("%6d %6d %6d %s %9.1f %9.1f %6.2f %10.2f %10.2f\n", shape->m, shape->n, shape->k,
	       shape->layout, gigaflops / median(timed[0].seconds, ROUNDS),
	       gigaflops / median(timed[3].seconds, ROUNDS), ratios.peer, ratios.half,
	       ratios.brain);
	return ratios;
}

static void measure_all(const struct shape *shapes, size_t count, double worst_target)
{
	struct ratios mean = { 1, 1, 1 };
	double worst = INFINITY, share = 1.0 / (double)count;

	begin();
	for (size_t i = 0; i < count; i++) {
		struct ratios ratios = measure(&shapes[i]);

		mean.peer *= pow(ratios.peer, share);
		mean.half *= pow(ratios.half, share);
		mean.brain *= pow(ratios.brain, share);
		worst = fmin(worst, ratios.peer);
	}
	verdict("fp32 over OpenBLAS, geometric mean", mean.peer, "x", true, 1);
	verdict("fp32 over OpenBLAS, worst shape", worst, "x", true, worst_target);
	verdict("fp16 over fp32, geometric mean", mean.half, "x", true, 1);
	verdict("bf16 over fp32, geometric mean", mean.brain, "x", true, 1);
	close_device();
}

void bench_matmul(char **argv)
{
	measure_all(products, countof(products), 0.9);
}

void bench_matvec(char **argv)
{
	measure_all(vector_products, countof(vector_products), 1);
}

void bench_shape(char **argv)
{
	const char *layout;
	int size[3];

	for (size_t i = 0; i < countof(size); i++) {
		size[i] = argv[i] ? (int)strtol(argv[i], nullptr, 10) : 0;
		if (size[i] < 1)
			errx(2, "shape takes three positive sizes");
	}
	layout = argv[3] ?: "nn";
	if (strspn(layout, "nt") != 2 || layout[2])
		errx(2, "the layout is nn, nt, tn or tt");
	begin();
	measure(&(struct shape){ size[0], size[1], size[2], layout });
	close_device();
}
