/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Shared by the kernel and the program that launches it. Pointers have one size on both. */
#ifndef TILED_MATMUL_H
#define TILED_MATMUL_H

#include <stdint.h>

#define TILE_M 480
#define TILE_N 128
#define TILE_K 512

struct tiled_matmul_args {
	const float *a;
	const float *b;
	float *c;
	int64_t m, n, k;
};

#endif
