/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Shared by the kernel and the program that launches it. */
#ifndef LINEAR_GELU_H
#define LINEAR_GELU_H

#include <stdint.h>

/* y = x * weight + bias, and then GELU if that is asked for. */
struct linear_gelu_args {
	const float *x; /* [m][k] */
	const float *weight; /* [k][n] */
	const float *bias; /* [n] */
	float *y; /* [m][n] */
	int64_t m, n, k;
	int64_t with_gelu;
};

#endif
