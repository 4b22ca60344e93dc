/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef CONVOLUTION_H
#define CONVOLUTION_H

#include "window.h"

/* All have four dimensions, and the output overlaps no input. The bias may be absent. */
struct convolution {
	struct view x, w, bias, y;
	struct window window;
	int64_t groups;
	uint32_t flags; /* VDAVINCI_CUBE_* */
};

void plan_convolution(struct plan *plan, const struct convolution *c);
void plan_transposed_convolution(struct plan *plan, const struct convolution *c);

#endif
