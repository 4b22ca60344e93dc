// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The benchmarks of Documentation/performance.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

static const struct {
	const char *name;
	void (*run)(char **argv);
	const char *description;
} benchmarks[] = {
	{ "matmul", bench_matmul, "against OpenBLAS, whose library OPENBLAS names" },
	{ "matvec", bench_matvec, "the same, with M = 1" },
	{ "shape", bench_shape, "M N K [nn|nt|tn|tt]: the same, for one shape" },
	{ "add", bench_add, "against a threaded loop" },
	{ "copy", bench_copy, "copies against memcpy()" },
	{ "launch", bench_launch, "small launches against PoCL, in a graph, and from idle" },
	{ "queue", bench_queue, "N: N times 10,000 launches, for counting system calls" },
	{ "runtime", bench_runtime, "events, allocations, and launches in a crowd" },
	{ "scalar", bench_scalar, "the interpreter" },
	{ "neighbours", bench_neighbours, "beside a client that floods the device" },
	{ "startup", bench_startup, "from process start to the first result" },
	{ "first-result", bench_first_result, "the process that startup times" },
	{ "idle", bench_idle, "wake-ups of an open device" },
	{ "module", bench_module, "against the embedded backend, inside the VM" },
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (size_t i = 0; argc > 1 && i < countof(benchmarks); i++) {
		if (!strcmp(argv[1], benchmarks[i].name)) {
			benchmarks[i].run(argv + 2);
			return target_missed ? EXIT_FAILURE : EXIT_SUCCESS;
		}
	}
	fputs("Usage: bench NAME\n", stderr);
	for (size_t i = 0; i < countof(benchmarks); i++)
		fprintf(stderr, "  %-14s%s\n", benchmarks[i].name, benchmarks[i].description);
	return 2;
}
