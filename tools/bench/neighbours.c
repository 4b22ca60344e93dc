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

pid_t start_rival(void (*run)(void))
{
	pid_t rival = fork();

	if (rival < 0)
		err(2, "fork");
	if (rival)
		return rival;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	run();
	_exit(2);
}

void stop_rival(pid_t rival)
{
	int status;

	if (kill(rival, SIGKILL) || waitpid(rival, &status, 0) != rival || status != SIGKILL)
		errx(2, "the rival process has ended early");
}

/* It stops itself once it is ready. */
[[noreturn]] static void flood(void)
{
	aclrtFuncHandle kernel;
	aclrtBinHandle binary;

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
	pid_t flooder = start_rival(flood);
	double alone;
	int status;

	CHECK(waitpid(flooder, &status, WUNTRACED) != flooder || !WIFSTOPPED(status));
	open_device();
	for (size_t i = 0; i < countof(matrices); i++)
		matrices[i] = matrix_create(768, 768, ACL_FLOAT, false);
	alone = products_per_second(matrices);
	kill(flooder, SIGCONT);
	verdict("speed beside a client with 64 endless streams, over that alone",
		products_per_second(matrices) / alone, "x", true, 0.3);
	stop_rival(flooder);
	close_device();
}
