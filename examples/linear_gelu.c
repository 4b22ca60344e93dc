// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Runs kernels/linear_gelu.c, and checks it against a plain loop. */
#include "kernels/linear_gelu.h"

#include "common.h"

int main(int argc, char **argv)
{
	const int64_t m = 70, n = 300, k = 500;
	aclrtFuncHandle kernel = load_kernel(argc, argv, "linear_gelu");
	struct linear_gelu_args args = {
		random_floats(m * k, 1),
		random_floats(k * n, 2),
		random_floats(n, 3),
		random_floats(m * n, 4),
		m,
		n,
		k,
		true,
	};

	run_kernel(kernel, &args, sizeof(args));
	for (int64_t i = 0; i < m * n; i++) {
		double sum = args.bias[i % n];

		for (int64_t j = 0; j < k; j++)
			sum += (double)args.x[i / n * k + j] * args.weight[j * n + i % n];
		check_close(args.y[i], sum * (1 + erf(sum / sqrt(2))) / 2, 1e-4);
	}
	puts("The result is right.");
	return finish();
}
