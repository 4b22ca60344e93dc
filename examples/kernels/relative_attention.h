/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Shared by the kernel and the program that launches it. */
#ifndef RELATIVE_ATTENTION_H
#define RELATIVE_ATTENTION_H

#include <stdint.h>

#define DEPTH 64

/* The first four are [heads][length][DEPTH]. */
struct relative_attention_args {
	const float *q, *k, *v;
	float *out;
	/* [heads][2 * length - 1]: query i gets element length - 1 + j - i for key j. */
	const float *bias;
	int64_t heads, length;
};

#endif
