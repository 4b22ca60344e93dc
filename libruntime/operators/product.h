/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The shapes of matrix products. */
#ifndef PRODUCT_H
#define PRODUCT_H

#include "operator.h"

/* Turns all three into batches of matrices of one batch shape, by NumPy's rule. */
aclnnStatus match_product(const struct plan *plan, struct view *a, struct view *b,
			  struct view *out);

static inline void view_transpose(struct view *view)
{
	view_move_axis(view, view->rank - 1, view->rank - 2);
}

#endif
