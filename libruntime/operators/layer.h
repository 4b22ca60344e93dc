/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Convolutions, products and pools on images of [images][rows][columns][channels]. */
#ifndef LAYER_H
#define LAYER_H

#include "window.h"

/* How many ways to cut a layer there are to choose from. The first is the cost model's best. */
#define LAYER_CUTS 6

/* As struct vdavinci_layer. The output overlaps no input. */
struct layer {
	struct view x; /* its channels are contiguous */
	/*
	 * Dense: [groups][panels][k][16], or for a U8 @x [groups][panels][k / 4][64].
	 * Depthwise: [size][size][channels in whole panels], or absent for the greatest.
	 * Winograd: [panels][points][channels][16]. The first and the last are contiguous.
	 */
	struct view weights;
	struct view bias, scale; /* [groups][outputs in whole panels]; may be absent */
	struct window window;
	int64_t groups;
	uint32_t fill;
	uint32_t cut;
	const struct vdavinci_step *steps; /* may be NULL */
	struct view input[VDAVINCI_MAX_INPUTS]; /* of the steps: of the output's shape, or absent */
};

/* Whether each can do such a layer at all. @channels are those of one group. */
bool dense_fits(const struct window *window, int64_t channels);
bool depthwise_fits(const struct window *window);
bool winograd_fits(const struct window *window, int64_t channels, int64_t outputs);

void plan_dense(struct plan *plan, const struct view *y, const struct layer *layer);
void plan_depthwise(struct plan *plan, const struct view *y, const struct layer *layer);
void plan_winograd(struct plan *plan, const struct view *y, const struct layer *layer);

#endif
