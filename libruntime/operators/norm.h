/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Softmax and the norms, as programs over rows. */
#ifndef NORM_H
#define NORM_H

#include "formulas.h"
#include "rows.h"

#define RECIPROCAL_DEVIATION(count, eps) \
	STEPS(BY(DIV, (float)(count)), BY(ADD, (float)(eps)), RECIPROCAL_OF_ROOT)
#define TENSORS(...) ((const struct view *const[OPERANDS]){ __VA_ARGS__ })

void plan_softmax(struct plan *plan, const struct view *y, const struct view *x, size_t axis);
void plan_log_softmax(struct plan *plan, const struct view *y, const struct view *x, size_t axis);
/* One pass slower, and right to its last bits even where a probability is next to 1. */
void plan_exact_log_softmax(struct plan *plan, const struct view *y, const struct view *x,
			    size_t axis);
/*
 * Along the last axis. The tensors are x and y; then, each optional, weight, bias, mean and rstd.
 */
void plan_standardise(struct plan *plan, const struct view *const tensors[OPERANDS], double eps);
/* Likewise: x, y, weight, and perhaps rstd. */
void plan_rms_norm(struct plan *plan, const struct view *const tensors[OPERANDS], double eps);

#endif
