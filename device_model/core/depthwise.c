// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The instruction for depthwise convolutions and pools. */
#include "layer.h"

_Static_assert(VDAVINCI_MAX_STAGED_FLOATS <= VD_B_FLOATS, "room for the image");

static bool resolve_weights(struct vd_core *core, const struct vd_layer *job,
			    struct vd_view *weights)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;

	if (layer->reduction == VDAVINCI_REDUCE_MAX)
		return true;
	if (layer->reduction != VDAVINCI_REDUCE_SUM)
		return vd_tile_refuse(core, &layer->reduction);
	if (layer->weights.type != VDAVINCI_TYPE_F32 || layer->weights.stride[VDAVINCI_COLUMN] != 1)
		return vd_tile_refuse(core, &layer->weights);
	return vd_tile_resolve(core, weights, &layer->weights,
			       (u32[]){ layer->axis[0].size, layer->axis[1].size,
					ALIGN(job->outputs, VDAVINCI_PANEL) },
			       VD_READ);
}

static void stage_image(struct vd_core *core, struct vd_image *image, u32 pitch)
{
	struct vd_view staged = vd_float_view(core->scratch->b, pitch);
	u32 columns = image->axis[1].source;

	staged.stride[VDAVINCI_PLANE] = columns * staged.stride[VDAVINCI_ROW];
	for (u32 row = 0; columns && row < image->axis[0].source; row++) {
		struct vd_view to = vd_view_at(&staged, row, 0, 0),
			       from = vd_view_at(&image->view, row, 0, 0);

		vd_simd_load_rows(core->simd, &to, &from, columns, image->channels);
		vd_tile_charge(core, &from, columns, image->channels);
		vd_allow_preemption();
	}
	image->view = staged;
}

bool vd_vector_depthwise(struct vd_core *core)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	const struct vdavinci_window *axis = layer->axis;
	struct vd_line line = {};
	struct vd_layer job;
	u32 padded, pitch;
	u64 macs;

	if (!vd_layer_begin(core, &job,
			    VD_LAYER_REDUCTION | VD_LAYER_EPILOGUE |
				    (layer->reduction == VDAVINCI_REDUCE_MAX ?
					     0 :
					     VD_LAYER_WEIGHTS | VD_LAYER_BIAS)))
		return false;
	if (!job.rows)
		return true;
	padded = ALIGN(job.outputs, VDAVINCI_PANEL);
	macs = (u64)job.rows * job.columns * padded * axis[0].size * axis[1].size;
	if (macs > VDAVINCI_MAX_DEPTHWISE_MACS)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	if (!resolve_weights(core, &job, &line.weights) ||
	    !vd_layer_resolve_image(core, &job, job.outputs) ||
	    !vd_tile_within(core, (u32[]){ axis[0].source, axis[1].source, padded },
			    VDAVINCI_MAX_STAGED_FLOATS) ||
	    !vd_layer_resolve_result(core, &job))
		return false;

	barrier_nospec();
	pitch = ALIGN(job.outputs, core->simd->lanes);
	line.image = job.image;
	line.columns = job.columns;
	line.bias = job.bias.base;
	if (job.image.view.type != VDAVINCI_TYPE_F32 || job.outputs < core->simd->lanes)
		stage_image(core, &line.image, pitch);
	for (line.row = 0; line.row < job.rows; line.row++) {
		line.tail = job.direct ? vd_layer_tail_at(&job, line.row, 0, 0) :
					 vd_layer_scratch_tail(core->scratch->pixels, pitch);
		core->simd->depthwise(&line);
		vd_allow_preemption();
		if (!job.direct)
			vd_layer_finish(core, &job, &line.tail.out, line.row, 0, 0, job.columns,
					job.outputs);
	}
	core->budget -= (s64)(macs / 8);
	return true;
}
