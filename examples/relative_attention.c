// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Runs kernels/relative_attention.c, and checks some queries against a plain loop. */
#include "kernels/relative_attention.h"

#include "common.h"

static void check_query(const struct relative_attention_args *args, int64_t head, int64_t query)
{
	int64_t first = head * args->length, row = (first + query) * DEPTH;
	const float *bias = args->bias + head * (2 * args->length - 1) + args->length - 1 - query;
	double total = 0, sums[DEPTH] = {};

	for (int64_t key = 0; key < args->length; key++) {
		double score = 0, weight;

		for (int i = 0; i < DEPTH; i++)
			score += (double)args->q[row + i] * args->k[(first + key) * DEPTH + i];
		weight = exp(score / sqrt(DEPTH) + bias[key]);
		total += weight;
		for (int i = 0; i < DEPTH; i++)
			sums[i] += weight * args->v[(first + key) * DEPTH + i];
	}
	for (int i = 0; i < DEPTH; i++)
		check_close(args->out[row + i], sums[i] / total, 1e-5);
}

int main(int argc, char **argv)
{
	const int64_t heads = 2, length = 270, count = heads * length * DEPTH;
	aclrtFuncHandle kernel = load_kernel(argc, argv, "relative_attention");
	struct relative_attention_args args = {
		random_floats(count, 1),
		random_floats(count, 2),
		random_floats(count, 3),
		random_floats(count, 4),
		random_floats(heads * (2 * length - 1), 5),
		heads,
		length,
	};

	run_kernel(kernel, &args, sizeof(args));
	for (int64_t i = 0; i < heads * length; i += 7)
		check_query(&args, i / length, i % length);
	puts("The result is right.");
	return finish();
}
