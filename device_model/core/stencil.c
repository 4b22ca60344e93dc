// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The vector unit's sliding windows. A plane is staged with its padding, and dealt out into one
 * image for each remainder of the strides. Then each tap is the same offset for every output.
 */
#include "tile.h"

_Static_assert(VDAVINCI_MAX_STENCIL_FLOATS + VD_STRIP_FLOATS <= VD_A_ROWS * VD_A_PITCH, "room for the results");

struct window_job {
	const struct vdavinci_stencil *stencil;
	u32 extent[2]; /* of each staged image */
	struct vd_view src;
	struct vd_view weights;
	struct vd_map epilogue;
	struct vd_stencil slide;
};

static u32 image_offset(const struct window_job *job, u32 row_phase, u32 column_phase)
{
	return (row_phase * job->stencil->axis[1].stride + column_phase) * job->extent[0] * job->extent[1];
}

/* Narrows @to and @from to the elements of one phase that are not padding, and counts them. */
static u32 select_phase(const struct window_job *job, u32 i, u32 phase, struct vd_view *to, struct vd_view *from)
{
	const struct vdavinci_window *axis = &job->stencil->axis[i];
	u64 end = (u64)axis->before + axis->source, stride = axis->stride;
	u64 first = (axis->before + stride - 1 - phase) / stride;
	u64 beyond = min_t(u64, (end + stride - 1 - phase) / stride, job->extent[i]);

	if (first >= beyond)
		return 0;
	*to = vd_view_at(to, 0, i ? 0 : first, i ? first : 0);
	from->base += (s64)(first * stride + phase - axis->before) * from->stride[VDAVINCI_ROW + i];
	if (beyond - first > 1)
		from->stride[VDAVINCI_ROW + i] *= (s64)stride;
	return beyond - first;
}

static void stage_plane(struct vd_core *core, const struct window_job *job, u32 plane)
{
	const struct vdavinci_window *axis = job->stencil->axis;
	struct vd_view weights = vd_view_at(&job->weights, plane, 0, 0);

	for (u32 row_phase = 0; job->src.base && row_phase < axis[0].stride; row_phase++) {
		for (u32 column_phase = 0; column_phase < axis[1].stride; column_phase++) {
			struct vd_view to = vd_float_view(core->scratch->b + image_offset(job, row_phase, column_phase), job->extent[1]);
			struct vd_view from = vd_view_at(&job->src, plane, 0, 0);
			u32 rows = select_phase(job, 0, row_phase, &to, &from);
			u32 columns = select_phase(job, 1, column_phase, &to, &from);

			if (rows && columns)
				vd_copy_plane(core, to, from, rows, columns);
		}
	}
	if (weights.type)
		vd_copy_plane(core, vd_float_view(core->scratch->sums, axis[1].size), weights, axis[0].size, axis[1].size);
}

static void fill(float *floats, u32 count, u32 bits)
{
	struct vd_view all = vd_float_view(floats, 0);

	vd_fill_span(&all, 0, 0, 0, count, bits);
}

static void prepare(struct vd_core *core, struct window_job *job, u32 floats)
{
	static const u32 padding[] = { 0, 0, 0x7f800000, 0xff800000 }, one = 0x3f800000;
	const struct vdavinci_stencil *stencil = job->stencil;
	const struct vdavinci_window *axis = stencil->axis;
	struct vd_stencil *slide = &job->slide;

	for (u32 i = 0; i < 2; i++)
		job->extent[i] = vdavinci_window_extent(&axis[i], stencil->shape[VDAVINCI_ROW + i]);
	slide->reduction = stencil->reduction;
	slide->taps = axis[0].size * axis[1].size;
	slide->count = (stencil->shape[VDAVINCI_ROW] - 1) * job->extent[1] + stencil->shape[VDAVINCI_COLUMN];
	slide->weights = core->scratch->sums;
	slide->image = core->scratch->b;
	slide->results = core->scratch->a;
	for (u32 tap = 0; tap < slide->taps; tap++) {
		u32 down = tap / axis[1].size * axis[0].dilation, across = tap % axis[1].size * axis[1].dilation;

		slide->offsets[tap] = image_offset(job, down % axis[0].stride, across % axis[1].stride) +
				      down / axis[0].stride * job->extent[1] + across / axis[1].stride;
	}
	core->staged_b.k = 0;
	fill(core->scratch->b, floats + VD_STRIP_FLOATS, padding[stencil->reduction]);
	fill(core->scratch->sums, slide->taps, one);
}

static bool check_fields(struct vd_core *core, const struct vdavinci_stencil *stencil)
{
	if (!stencil->reduction || stencil->reduction > VDAVINCI_REDUCE_MAX || (stencil->weights.type && stencil->reduction != VDAVINCI_REDUCE_SUM))
		return vd_tile_refuse(core, &stencil->reduction);
	if (stencil->epilogue.lane_type)
		return vd_tile_refuse(core, &stencil->epilogue.lane_type);
	for (u32 i = 0; i < 2; i++) {
		const struct vdavinci_window *axis = &stencil->axis[i];

		if (!axis->size || !axis->stride || !axis->dilation || axis->pad)
			return vd_tile_refuse(core, axis);
	}
	return true;
}

bool vd_vector_stencil(struct vd_core *core)
{
	const struct vdavinci_stencil *stencil = &core->descriptor.stencil;
	const struct vdavinci_window *axis = stencil->axis;
	const u32 *shape = stencil->shape;
	u32 planes = vd_shape_is_empty(shape) ? 0 : shape[VDAVINCI_PLANE];
	const u32 source[] = { planes, axis[0].source, axis[1].source }, taps[] = { planes, axis[0].size, axis[1].size };
	struct window_job job = { stencil };
	struct vd_map part;
	u64 floats;

	if (!check_fields(core, stencil) || !vd_tile_within(core, shape, VDAVINCI_MAX_TILE_ELEMENTS))
		return false;
	floats = planes ? vdavinci_stencil_floats(stencil) : 0;
	if (floats > VDAVINCI_MAX_STENCIL_FLOATS || floats * planes > VDAVINCI_MAX_TILE_ELEMENTS)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	if (!vd_tile_resolve(core, &job.src, &stencil->src, source, VD_READ) ||
	    !vd_tile_resolve(core, &job.weights, &stencil->weights, taps, VD_OPTIONAL) ||
	    !vd_tile_resolve(core, &job.epilogue.dst, &stencil->dst, shape, VD_WRITE) ||
	    !vd_map_resolve(core, &job.epilogue, &stencil->epilogue, shape))
		return false;

	barrier_nospec();
	if (planes)
		prepare(core, &job, floats);
	for (u32 plane = 0; plane < planes; plane++) {
		stage_plane(core, &job, plane);
		core->simd->stencil(&job.slide);
		vd_map_at(&part, &job.epilogue, plane, 0, 0);
		part.src = vd_float_view(job.slide.results, job.extent[1]);
		vd_map_run(core, &part, shape[VDAVINCI_ROW], shape[VDAVINCI_COLUMN]);
		core->budget -= (s64)job.slide.taps * (job.slide.count + VD_STRIP_FLOATS) / 16;
	}
	return true;
}
