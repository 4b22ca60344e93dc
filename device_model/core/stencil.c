// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The two instructions that slide a window. */
#include "window.h"

/* A strip of the weights this long stays in L1. */
#define K_BLOCK 576U
#define ONE 0x3f800000

_Static_assert(VDAVINCI_MAX_STENCIL_FLOATS + VD_STRIP_FLOATS <= VD_A_ROWS * VD_A_PITCH,
	       "room for a plane");
_Static_assert(VDAVINCI_MAX_CONVOLVE_N <= VD_MAX_STRIP_COLUMNS, "room for a strip");

bool vd_vector_stencil(struct vd_core *core)
{
	const struct vdavinci_window *axis = core->descriptor.stencil.axis;
	struct vd_scratch *scratch = core->scratch;
	float *bias = scratch->sums + VDAVINCI_MAX_STENCIL_TAPS;
	struct vd_view weights = vd_float_view(scratch->sums, axis[1].size);
	struct vd_windows job;

	if (!vd_windows_begin(core, &job, false))
		return false;
	vd_fill_span(&weights, 0, 0, 0, VDAVINCI_MAX_STENCIL_TAPS, ONE);
	WRITE_AS(u32, bias, 0);
	for (u32 plane = 0; plane < job.planes; plane++) {
		vd_windows_stage(core, &job, plane, 0);
		if (job.weights.type)
			vd_copy_plane(core, weights, vd_view_at(&job.weights, plane, 0, 0),
				      axis[0].size, axis[1].size);
		if (job.bias.type)
			vd_copy_plane(core, vd_float_view(bias, 0),
				      vd_view_at(&job.bias, plane, 0, 0), 1, 1);
		core->simd->stencil(&(struct vd_stencil){
			.reduction = job.stencil->reduction,
			.taps = job.taps,
			.count = job.length,
			.offsets = scratch->offsets,
			.bias = bias,
			.weights = scratch->sums,
			.image = scratch->b,
			.results = scratch->a,
		});
		vd_windows_finish(core, &job, plane, scratch->a);
		core->budget -= (s64)job.taps * (job.length + VD_STRIP_FLOATS) / 16;
	}
	return true;
}

/* One panel of sums to start from, which stands for all. */
static struct vd_view stage_bias(struct vd_core *core, const struct vd_windows *job, u32 first,
				 u32 rows)
{
	struct vd_view bias = vd_view_at(&job->bias, first, 0, 0),
		       staged = vd_float_view(core->scratch->result, VD_MAX_PANEL_WIDTH);

	if (!bias.type)
		return bias;
	bias.stride[VDAVINCI_ROW] = bias.stride[VDAVINCI_PLANE];
	bias.stride[VDAVINCI_COLUMN] = 0;
	vd_simd_load_rows(core->simd, &staged, &bias, rows, core->simd->panel_width);
	staged.stride[VDAVINCI_COLUMN] = 0;
	return staged;
}

/* The micro-kernel reads the staged images in place: a row of its B is a tap. */
static void convolve_strip(struct vd_core *core, const struct vd_windows *job, u32 first)
{
	struct vd_scratch *scratch = core->scratch;
	u32 k = job->stencil->channels * job->taps, pitch = ALIGN(job->length, VD_MAX_LANES);
	struct vd_strip strip = {
		.rows = min_t(u32, VD_STRIP_ROWS, job->planes - first),
		.columns = job->length,
		.b = { scratch->b, 0, core->simd->panel_width },
		.out = vd_float_view(scratch->sums, pitch),
	};

	strip.init = stage_bias(core, job, first, strip.rows);
	for (u32 done = 0; done < k; done += strip.depth) {
		struct vd_view weights = vd_view_at(&job->weights, first, 0, done);

		weights.stride[VDAVINCI_ROW] = weights.stride[VDAVINCI_PLANE];
		strip.depth = min(K_BLOCK, k - done);
		strip.b_offsets = scratch->offsets + done;
		strip.a = vd_view_is_float_rows(&weights) ? weights :
							    vd_float_view(scratch->a, VD_A_PITCH);
		if (strip.a.base != weights.base)
			vd_simd_load_rows(core->simd, &strip.a, &weights, strip.rows, strip.depth);
		strip.ahead = (struct vd_view){};
		if (first + 2 * VD_STRIP_ROWS <= job->planes)
			strip.ahead = vd_view_at(&weights, 0, VD_STRIP_ROWS, 0);
		core->simd->multiply_windows(&strip);
		strip.init = strip.out;
	}
	for (u32 row = 0; row < strip.rows; row++)
		vd_windows_finish(core, job, first + row, scratch->sums + (size_t)row * pitch);
}

bool vd_cube_convolve(struct vd_core *core)
{
	const struct vdavinci_stencil *stencil = &core->descriptor.stencil;
	struct vd_windows job;
	u64 weights;

	if (!vd_windows_begin(core, &job, true))
		return false;
	for (u32 channel = 0; job.planes && channel < stencil->channels; channel++)
		vd_windows_stage(core, &job, channel, channel);
	for (u32 first = 0; first < job.planes; first += VD_STRIP_ROWS)
		convolve_strip(core, &job, first);

	weights = (u64)job.planes * stencil->channels * job.taps;
	core->work.macs += weights * stencil->shape[VDAVINCI_ROW] * stencil->shape[VDAVINCI_COLUMN];
	core->budget -=
		(s64)(weights * (job.length + VD_MAX_PANEL_WIDTH) / VD_MACS_PER_BUDGET_UNIT);
	return true;
}
