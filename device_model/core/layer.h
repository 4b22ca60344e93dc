/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the instructions on images with their channels last share. */
#ifndef VD_LAYER_H
#define VD_LAYER_H

#include "tile.h"

/* The fields of struct vdavinci_layer that not every instruction takes. */
enum vd_layer_field {
	VD_LAYER_REDUCTION = 1 << 0,
	VD_LAYER_CHANNELS = 1 << 1,
	VD_LAYER_FILL = 1 << 2,
	VD_LAYER_WEIGHTS = 1 << 3,
	VD_LAYER_BIAS = 1 << 4,
	VD_LAYER_SCALE = 1 << 5,
	VD_LAYER_NEXT = 1 << 6,
	VD_LAYER_EPILOGUE = 1 << 7,
};

struct vd_layer {
	u32 rows;
	u32 columns;
	u32 outputs;
	struct vd_image image;
	struct vd_view bias;
	struct vd_map epilogue;
	bool direct; /* @tail is the whole epilogue */
	struct vd_tail tail;
};

/* Each returns false with the stop set. After the first, an empty shape has no rows. */
bool vd_layer_begin(struct vd_core *core, struct vd_layer *job, u32 fields);
bool vd_layer_resolve_image(struct vd_core *core, struct vd_layer *job, u32 channels);
bool vd_layer_resolve_result(struct vd_core *core, struct vd_layer *job);
/* An optional operand of @type, with a number for each output. */
bool vd_layer_resolve_vector(struct vd_core *core, const struct vd_layer *job, struct vd_view *view,
			     const struct vdavinci_operand *operand, u32 type);

static inline bool vd_is_layer_type(u32 type)
{
	return type == VDAVINCI_TYPE_F32 || type == VDAVINCI_TYPE_F16;
}

/* A tail that only stores, in scratch memory with @pitch floats to a pixel. */
struct vd_tail vd_layer_scratch_tail(float *scratch, u32 pitch);
/* The whole epilogue's, from a place in the output on. */
struct vd_tail vd_layer_tail_at(const struct vd_layer *job, u32 row, u32 column, u32 channel);
/* Passes @pixels by @channels results through the epilogue. */
void vd_layer_finish(struct vd_core *core, const struct vd_layer *job,
		     const struct vd_view *results, u32 row, u32 column, u32 channel, u32 pixels,
		     u32 channels);

#endif
