// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Loads and launches a kernel of your own: kernels/tiled_matmul.c, once npu-cc has compiled it. */
#include "kernels/tiled_matmul.h"

#include "common.h"

int main(int argc, char **argv)
{
	const int64_t m = 500, n = 200, k = 600;
	aclrtFuncHandle kernel = load_kernel(argc, argv, "tiled_matmul");
	float *a = random_floats(m * k, 1), *b = random_floats(k * n, 2),
	      *c = random_floats(m * n, 3);
	struct tiled_matmul_args args = {
		upload(a, m * k), upload(b, k * n), upload(c, m * n), m, n, k
	};
	uint32_t blocks = (m + TILE_M - 1) / TILE_M * ((n + TILE_N - 1) / TILE_N);
	size_t size = m * n * sizeof(float);

	CHECK(aclrtLaunchKernelWithHostArgs(kernel, blocks, NULL, NULL, &args, sizeof(args), NULL,
					    0));
	CHECK(aclrtMemcpyAsync(c, size, args.c, size, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
	CHECK(aclrtSynchronizeStream(NULL));
	check_product(a, b, c, m, n, k);
	puts("host: the product is right");

	return finish();
}
