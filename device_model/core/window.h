/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What STENCIL and CONVOLVE share. A plane is staged with its padding, and dealt out into one image
 * for each remainder of the strides. Then each tap is the same offset for every output, and the
 * outputs are one long row, with a few unwanted ones where the image's rows end.
 */
#ifndef VD_WINDOW_H
#define VD_WINDOW_H

#include "tile.h"

struct vd_windows {
	const struct vdavinci_stencil *stencil;
	u32 planes; /* zero if there is no work */
	u32 taps;
	u32 height; /* of each staged image */
	u32 pitch;
	u32 floats; /* of a staged plane */
	u32 length; /* of the long row */
	struct vd_view src;
	struct vd_view weights;
	struct vd_view bias;
	struct vd_map epilogue;
};

/* Checks the core's descriptor. Then it lays the padding, and the offsets of the taps. */
bool vd_windows_begin(struct vd_core *core, struct vd_windows *job, bool convolves);
/* Puts a plane of the source in the place of that channel. */
void vd_windows_stage(struct vd_core *core, const struct vd_windows *job, u32 plane, u32 channel);
void vd_windows_finish(struct vd_core *core, const struct vd_windows *job, u32 plane,
		       float *results);

bool vd_windows_check(struct vd_core *core, const struct vdavinci_window axes[2]);
/* Cuts the source down to what the taps reach. Then the origin is the padding in front, negated. */
void vd_window_clip(struct vdavinci_window *axis, u32 outputs, struct vdavinci_operand *src,
		    enum vdavinci_axis along);

#endif
