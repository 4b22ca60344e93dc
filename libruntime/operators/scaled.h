/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Products of floats with weights that are small integers, scaled in groups. */
#ifndef SCALED_H
#define SCALED_H

#include "plan.h"

/*
 * Weights of [k][n]. INT4 ones are a view of their bytes, which pair elements along @packed_axis.
 */
struct scaled_weights {
	struct view bytes;
	int64_t k, n;
	bool nibbles;
	size_t packed_axis;
	int64_t group; /* of rows that share their scales */
	struct view scale, offset; /* [groups][n]; the second may be absent */
};

/* y = x @ weights, and then the @steps, which have one @input. Both may be NULL. */
void plan_scaled_product(struct plan *plan, const struct view *y, const struct view *x,
			 const struct scaled_weights *weights, const struct vdavinci_step *steps,
			 const struct view *input);

#endif
