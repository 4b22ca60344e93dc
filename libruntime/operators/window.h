/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Sliding windows over the last two axes, for convolutions and pools. */
#ifndef WINDOW_H
#define WINDOW_H

#include "operator.h"

/* Each array is for rows, then columns. */
struct window {
	int64_t size[2];
	int64_t stride[2];
	int64_t dilation[2];
	int64_t before[2];
	int64_t after[2];
	int64_t places[2]; /* the output's size */
};

#define UNIT_WINDOW { .stride = { 1, 1 }, .dilation = { 1, 1 } }

static inline int64_t window_reach(const struct window *window, int i)
{
	return (window->size[i] - 1) * window->dilation[i] + 1;
}

/* From one number for both, or one for each of the last @dimensions; with none, @pair stays. */
aclnnStatus read_pair(const struct plan *plan, const struct ints *ints, size_t dimensions,
		      int64_t least, int64_t pair[2]);
/* The same; or before and after for rows, and then for columns. */
aclnnStatus read_padding(const struct plan *plan, const struct ints *ints, size_t dimensions,
			 struct window *window);
/* Along one axis; 0 if none fits. With @ceil_mode a last window may hang over the padding. */
int64_t window_places(int64_t size, int64_t reach, int64_t stride, int64_t before, int64_t after,
		      bool ceil_mode);
/* Sets @places. */
aclnnStatus window_place(const struct plan *plan, struct window *window, const struct view *image,
			 bool ceil_mode);

/* The image with as much of @value around it as the windows reach, in a copy if there is any. */
struct view window_pad(struct plan *plan, const struct window *window, const struct view *image,
		       const struct view *value);
/* A padded image's last two axes as [size][size][places][places]. */
struct view window_view(const struct window *window, const struct view *padded);

/*
 * As struct vdavinci_stencil. Each view has the output's rank: any batch axes, and then its
 * operand's.
 */
struct stencil {
	enum vdavinci_reduction reduction;
	struct view src;
	struct view weights;
	struct view bias;
	int64_t channels;
	uint32_t flags;
	const struct vdavinci_step *steps; /* without inputs; may be NULL */
};

/* False, with nothing planned, if the window is too large. The output overlaps no input. */
bool plan_stencil(struct plan *plan, const struct view *dst, const struct window *window,
		  const struct stencil *work);
/* dst = the sum or the greatest of each window, of any size, and then the steps. */
void plan_pool(struct plan *plan, const struct view *dst, const struct window *window,
	       const struct view *x, enum vdavinci_reduction kind,
	       const struct vdavinci_step *steps);

#endif
