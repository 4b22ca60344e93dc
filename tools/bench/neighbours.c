// SPDX-License-Identifier: GPL-2.0 OR MIT
/* How much of the CPUs a client keeps, while another floods the device. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static const unsigned char greedy_elf[] = {
#embed "tools/bench/kernels/greedy.elf"
};

/* It stops itself once it is ready. */
[[noreturn]] static void flood(void)
{
	aclrtFuncHandle kernel;
	aclrtBinHandle binary;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	open_device();
	CHECK(aclrtBinaryLoadFromData(greedy_elf, sizeof(greedy_elf), nullptr, &binary));
	CHECK(aclrtBinaryGetFunction(binary, "endless", &kernel));
	for (int i = 0; i < 64; i++) {
		aclrtStream stream;

		CHECK(aclrtCreateStream(&stream));
		CHECK(aclrtLaunchKernel(kernel, 1000, &i, sizeof(i), stream));
	}
	raise(SIGSTOP);
	for (;;)
		pause();
}

static double products_per_second(struct matrix *matrices)
{
	uint64_t start = monotonic_ns(), count = 0;

	for (; monotonic_ns() - start < NSEC_PER_SEC; count++)
		run_matmul(matrices);
	return (double)count * NSEC_PER_SEC / (double)(monotonic_ns() - start);
}

void bench_neighbours(char **argv)
{
	struct matrix matrices[3];
	pid_t flooder = fork();
	double alone;

	if (!flooder)
		flood();
	waitpid(flooder, nullptr, WUNTRACED);
	open_device();
	for (size_t i = 0; i < countof(matrices); i++)
		matrices[i] = matrix_create(768, 768, ACL_FLOAT, false);
	alone = products_per_second(matrices);
	kill(flooder, SIGCONT);
	verdict("speed beside a client with 64 endless streams, over that alone",
		products_per_second(matrices) / alone, "x", true, 0.3);
	kill(flooder, SIGKILL);
	waitpid(flooder, nullptr, 0);
	close_device();
}
