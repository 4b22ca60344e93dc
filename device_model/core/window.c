// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "window.h"

_Static_assert(VDAVINCI_MAX_STAGED_FLOATS + VD_STRIP_FLOATS <= VD_B_FLOATS, "room for the images");

static u32 image_offset(const struct vd_windows *job, u32 row_phase, u32 column_phase)
{
	return (row_phase * job->stencil->axis[1].stride + column_phase) * job->height * job->pitch;
}

/* Narrows @to and @from to the elements of one phase that are not padding, and counts them. */
static u32 select_phase(const struct vd_windows *job, u32 i, u32 phase, struct vd_view *to,
			struct vd_view *from)
{
	const struct vdavinci_window *axis = &job->stencil->axis[i];
	u32 before = -axis->origin, stride = axis->stride;
	u32 first = (before + stride - 1 - phase) / stride;
	u32 beyond = (before + axis->source + stride - 1 - phase) / stride;

	if (first >= beyond)
		return 0;
	*to = vd_view_at(to, 0, i ? 0 : first, i ? first : 0);
	from->base += (first * stride + phase - before) * from->stride[VDAVINCI_ROW + i];
	if (beyond - first > 1)
		from->stride[VDAVINCI_ROW + i] *= stride;
	return beyond - first;
}

void vd_windows_stage(struct vd_core *core, const struct vd_windows *job, u32 plane, u32 channel)
{
	const struct vdavinci_window *axis = job->stencil->axis;
	float *images = core->scratch->b + (size_t)channel * job->floats;

	for (u32 row_phase = 0; job->src.base && row_phase < axis[0].stride; row_phase++) {
		for (u32 column_phase = 0; column_phase < axis[1].stride; column_phase++) {
			struct vd_view to = vd_float_view(
				images + image_offset(job, row_phase, column_phase), job->pitch);
			struct vd_view from = vd_view_at(&job->src, plane, 0, 0);
			u32 rows = select_phase(job, 0, row_phase, &to, &from);
			u32 columns = select_phase(job, 1, column_phase, &to, &from);

			if (rows && columns)
				vd_copy_plane(core, to, from, rows, columns);
		}
	}
}

void vd_windows_finish(struct vd_core *core, const struct vd_windows *job, u32 plane,
		       float *results)
{
	u32 rows = job->stencil->shape[VDAVINCI_ROW],
	    columns = job->stencil->shape[VDAVINCI_COLUMN];
	struct vd_map part;

	if (!job->epilogue.chain) {
		vd_copy_plane(core, vd_view_at(&job->epilogue.dst, plane, 0, 0),
			      vd_float_view(results, job->pitch), rows, columns);
		return;
	}
	vd_map_at(&part, &job->epilogue, plane, 0, 0);
	part.src = vd_float_view(results, job->pitch);
	vd_map_run(core, &part, rows, columns);
}

static void lay_out(struct vd_core *core, struct vd_windows *job)
{
	static const u32 padding[] = { 0, 0, 0x7f800000, 0xff800000 };
	const struct vdavinci_stencil *stencil = job->stencil;
	const struct vdavinci_window *axis = stencil->axis;
	u32 columns = stencil->shape[VDAVINCI_COLUMN], channels = stencil->channels ?: 1,
	    *offsets = core->scratch->offsets;
	struct vd_view images = vd_float_view(core->scratch->b, 0);

	job->height = vdavinci_window_extent(stencil, 0);
	job->pitch = vdavinci_window_extent(stencil, 1);
	/* The padding behind a row can be the padding in front of the next. */
	if (axis[1].stride == 1)
		job->pitch = max_t(u32, columns,
				   max_t(u32, job->pitch + axis[1].origin,
					 axis[1].source - axis[1].origin));
	job->floats = image_offset(job, axis[0].stride, 0);
	job->length = (stencil->shape[VDAVINCI_ROW] - 1) * job->pitch + columns;
	for (u32 tap = 0; tap < job->taps; tap++) {
		u32 down = tap / axis[1].size * axis[0].dilation,
		    across = tap % axis[1].size * axis[1].dilation;

		offsets[tap] = image_offset(job, down % axis[0].stride, across % axis[1].stride) +
			       down / axis[0].stride * job->pitch + across / axis[1].stride;
	}
	for (u32 k = job->taps; k < channels * job->taps; k++)
		offsets[k] = offsets[k - job->taps] + job->floats;
	core->staged_b.k = 0;
	vd_fill_span(&images, 0, 0, 0,
		     channels * vdavinci_stencil_floats(stencil) + VD_STRIP_FLOATS,
		     padding[stencil->reduction]);
}

void vd_window_clip(struct vdavinci_window *axis, u32 outputs, struct vdavinci_operand *src,
		    enum vdavinci_axis along)
{
	s64 reach = (s64)(outputs - 1) * axis->stride + (s64)(axis->size - 1) * axis->dilation + 1;
	s64 start = max_t(s64, axis->origin, 0),
	    end = min_t(s64, axis->origin + reach, axis->source);

	src->address += (u64)start * src->stride[along] * vdavinci_type_size(src->type);
	axis->source = max_t(s64, end - start, 0);
	axis->origin = axis->source ? axis->origin - start : 0;
}

bool vd_windows_check(struct vd_core *core, const struct vdavinci_window axes[2])
{
	for (const struct vdavinci_window *axis = axes; axis < axes + 2; axis++) {
		if (!axis->size || !axis->stride || !axis->dilation || axis->origin > U32_MAX ||
		    axis->origin < -(s64)U32_MAX)
			return vd_tile_refuse(core, axis);
	}
	return true;
}

static bool check_fields(struct vd_core *core, const struct vdavinci_stencil *stencil,
			 bool convolves)
{
	bool sums = convolves || stencil->weights.type || stencil->bias.type;

	if (!stencil->reduction ||
	    stencil->reduction > (sums ? VDAVINCI_REDUCE_SUM : VDAVINCI_REDUCE_MAX))
		return vd_tile_refuse(core, &stencil->reduction);
	if (!stencil->channels == convolves)
		return vd_tile_refuse(core, &stencil->channels);
	if (stencil->flags & ~VDAVINCI_CUBE_ROUND_F16)
		return vd_tile_refuse(core, &stencil->flags);
	if (stencil->epilogue.lane_type)
		return vd_tile_refuse(core, &stencil->epilogue.lane_type);
	return vd_windows_check(core, stencil->axis);
}

static bool is_within_limits(const struct vdavinci_stencil *stencil)
{
	u64 taps = (u64)stencil->axis[0].size * stencil->axis[1].size,
	    floats = vdavinci_stencil_floats(stencil);
	u64 planes = stencil->shape[VDAVINCI_PLANE], k = stencil->channels * taps;
	u64 n = stencil->shape[VDAVINCI_ROW] * vdavinci_window_extent(stencil, 1);

	if (taps > VDAVINCI_MAX_STENCIL_TAPS || floats > VDAVINCI_MAX_STENCIL_FLOATS ||
	    floats * (stencil->channels ?: planes) > VDAVINCI_MAX_STAGED_FLOATS)
		return false;
	return !k || (k <= VDAVINCI_MAX_CONVOLVE_K && n <= VDAVINCI_MAX_CONVOLVE_N &&
		      planes * k <= VDAVINCI_MAX_CUBE_ELEMENTS &&
		      planes * n * k <= VDAVINCI_MAX_CUBE_MACS);
}

bool vd_windows_begin(struct vd_core *core, struct vd_windows *job, bool convolves)
{
	struct vdavinci_stencil *stencil = &core->descriptor.stencil;
	const struct vdavinci_window *axis = stencil->axis;
	u32 planes = vd_shape_is_empty(stencil->shape) ? 0 : stencil->shape[VDAVINCI_PLANE],
	    taps = axis[0].size * axis[1].size;
	const u32 weights[] = { planes, convolves ? 1 : axis[0].size,
				convolves ? stencil->channels * taps : axis[1].size };

	*job = (struct vd_windows){ stencil, planes, taps };
	if (!check_fields(core, stencil, convolves) ||
	    !vd_tile_within(core, stencil->shape, VDAVINCI_MAX_TILE_ELEMENTS))
		return false;
	if (planes && !is_within_limits(stencil))
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	for (u32 i = 0; planes && i < 2; i++)
		vd_window_clip(&stencil->axis[i], stencil->shape[VDAVINCI_ROW + i], &stencil->src,
			       VDAVINCI_ROW + i);
	if (!vd_tile_resolve(core, &job->src, &stencil->src,
			     (u32[]){ convolves && planes ? stencil->channels : planes,
				      axis[0].source, axis[1].source },
			     VD_READ) ||
	    !vd_tile_resolve(core, &job->weights, &stencil->weights, weights,
			     convolves ? VD_READ : VD_OPTIONAL) ||
	    !vd_tile_resolve(core, &job->bias, &stencil->bias, (u32[]){ planes, 1, 1 },
			     VD_OPTIONAL) ||
	    !vd_tile_resolve(core, &job->epilogue.dst, &stencil->dst, stencil->shape, VD_WRITE) ||
	    !vd_map_resolve(core, &job->epilogue, &stencil->epilogue, stencil->shape))
		return false;
	if (stencil->flags) {
		vd_view_round_to_f16(&job->src);
		vd_view_round_to_f16(&job->weights);
	}

	barrier_nospec();
	if (planes)
		lay_out(core, job);
	return true;
}
