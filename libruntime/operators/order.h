/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What depends on the order of the elements along an axis. */
#ifndef ORDER_H
#define ORDER_H

#include "plan.h"

/* A sorted axis has fewer elements than this. */
#define PLACE_RANGE (1L << 31)

/* The places of the first @count elements in a stable sort, as I32. NaN is the greatest. */
struct view plan_order(struct plan *plan, const struct view *src, size_t axis, bool descending,
		       int64_t count);
/* The first place that holds @best, or a NaN. */
void plan_first_match(struct plan *plan, const struct view *dst, const struct view *src,
		      const struct view *best, size_t axis);
/*
 * dst[i] = src[0] to src[i], combined by steps that are associative and take the other side as X1.
 * If there are several, X2 is the start once more.
 */
void plan_scan(struct plan *plan, const struct view *dst, const struct view *src, size_t axis,
	       const struct vdavinci_step *steps);

#endif
