// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The two instructions around the products of Winograd's convolution. */
#include "layer.h"

static bool check_windows(struct vd_core *core, const struct vd_layer *job)
{
	const struct vdavinci_window *axes = job->image.axis;

	for (const struct vdavinci_window *axis = axes; axis < axes + 2; axis++) {
		if ((axis->size != 4 && axis->size != 6) || axis->size != axes->size ||
		    axis->stride != axis->size - 2 || axis->dilation != 1)
			return vd_tile_refuse(core, axis);
	}
	if (job->outputs % VDAVINCI_PANEL)
		return vd_tile_refuse(core, &core->descriptor.layer.shape[VDAVINCI_COLUMN]);
	return true;
}

static bool resolve_tiles(struct vd_core *core, const struct vd_layer *job, struct vd_view *view,
			  const struct vdavinci_operand *operand, u32 tiles, u32 use)
{
	const u32 shape[] = { job->image.axis->size * job->image.axis->size, tiles, job->outputs };

	if (operand->type != VDAVINCI_TYPE_F32 || operand->stride[VDAVINCI_COLUMN] != 1)
		return vd_tile_refuse(core, operand);
	if (!vd_tile_within(core, shape, VDAVINCI_MAX_CUBE_ELEMENTS) ||
	    !vd_tile_resolve(core, view, operand, shape, use))
		return false;
	core->budget -= (s64)shape[0] * tiles * job->outputs / 2;
	return true;
}

bool vd_vector_winograd_in(struct vd_core *core)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	struct vd_line line = { .zeros = (const u8 *)core->scratch->pixels };
	struct vd_layer job;

	if (!vd_layer_begin(core, &job, 0) || !check_windows(core, &job))
		return false;
	if (!vd_is_layer_type(layer->src.type))
		return vd_tile_refuse(core, &layer->src.type);
	if (!job.rows)
		return true;
	if (!vd_layer_resolve_image(core, &job, job.outputs) ||
	    !resolve_tiles(core, &job, &line.tiles, &layer->dst, job.rows * job.columns, VD_WRITE))
		return false;

	barrier_nospec();
	memset(core->scratch->pixels, 0, job.outputs * sizeof(float));
	line.image = job.image;
	line.columns = job.columns;
	for (line.row = 0; line.row < job.rows; line.row++) {
		core->simd->winograd_in(&line);
		line.tiles = vd_view_at(&line.tiles, 0, job.columns, 0);
	}
	return true;
}

bool vd_vector_winograd_out(struct vd_core *core)
{
	const struct vdavinci_layer *layer = &core->descriptor.layer;
	const struct vdavinci_window *axis = layer->axis;
	struct vd_line line = {};
	struct vd_layer job;
	u32 across;

	if (!vd_layer_begin(core, &job, VD_LAYER_BIAS | VD_LAYER_EPILOGUE) ||
	    !check_windows(core, &job))
		return false;
	if (axis[0].origin || axis[0].source || axis[1].origin || axis[1].source)
		return vd_tile_refuse(core, axis);
	if (!job.rows)
		return true;
	across = DIV_ROUND_UP(job.columns, axis->stride);
	if (!resolve_tiles(core, &job, &line.tiles, &layer->src,
			   DIV_ROUND_UP(job.rows, axis->stride) * across, VD_READ) ||
	    !vd_layer_resolve_result(core, &job))
		return false;

	barrier_nospec();
	line.image = job.image;
	line.columns = job.columns;
	line.bias = job.bias.base;
	line.tail = vd_layer_scratch_tail(core->scratch->pixels, job.outputs);
	line.tail.out.stride[VDAVINCI_PLANE] = job.columns * line.tail.out.stride[VDAVINCI_ROW];
	for (u32 row = 0; row < job.rows; row += line.rows) {
		line.rows = min(axis->stride, job.rows - row);
		if (job.direct)
			line.tail = vd_layer_tail_at(&job, row, 0, 0);
		core->simd->winograd_out(&line);
		for (u32 i = 0; !job.direct && i < line.rows; i++) {
			struct vd_view results = vd_view_at(&line.tail.out, i, 0, 0);

			vd_layer_finish(core, &job, &results, row + i, 0, 0, job.columns,
					job.outputs);
		}
		line.tiles = vd_view_at(&line.tiles, 0, across, 0);
	}
	return true;
}
