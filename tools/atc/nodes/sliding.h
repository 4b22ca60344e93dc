/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The window of a convolution or a pool, over one to three dimensions. */
#ifndef SLIDING_H
#define SLIDING_H

#include "node.h"

#define MAX_DIMENSIONS 3

/* Always three, of which the first ones may be trivial. */
struct sliding {
	size_t dimensions; /* that the node has */
	int64_t source[MAX_DIMENSIONS], size[MAX_DIMENSIONS], stride[MAX_DIMENSIONS],
		dilation[MAX_DIMENSIONS], before[MAX_DIMENSIONS], after[MAX_DIMENSIONS],
		places[MAX_DIMENSIONS];
};

/* @weights are NULL for a pool. Its padding may be negative, as may a transposed window's. */
struct sliding read_sliding(struct call *call, const struct tensor *x, const struct tensor *weights,
			    bool transposed);
/* Over the last two dimensions. */
struct window plane_window(const struct sliding *sliding);
/* A tensor of one dimension as one of two; and the reverse. */
struct tensor *as_planes(struct tensor *x);
struct tensor *from_planes(struct tensor *y, const struct sliding *sliding);

#endif
