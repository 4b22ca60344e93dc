// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The vector unit's SORT. */
#include "tile.h"

#define ROW_COST 32
#define KEY_COST 8

static void sort_row(struct vd_core *core, const struct vd_sort *job, const struct vd_view *dst,
		     struct vd_view src)
{
	struct vd_view staged = vd_float_view((float *)job->ranks, 0);
	s64 step = dst->stride[VDAVINCI_COLUMN];

	/* A load of F32 keeps every bit, and holds each narrower integer exactly. */
	if (!job->floats)
		src.type = VDAVINCI_TYPE_F32;
	vd_simd_load_rows(core->simd, &staged, &src, 1, job->columns);
	core->simd->sort(job);
	for (s64 i = 0; i < job->count; i++)
		WRITE_AS(u64, dst->base + i * step,
			 (u64)job->ranks[job->places[i]] << 32 | job->places[i]);
	core->budget -= ROW_COST + job->columns + KEY_COST * (s64)job->count;
	vd_allow_preemption();
}

bool vd_vector_sort(struct vd_core *core)
{
	const struct vdavinci_sort *sort = &core->descriptor.sort;
	const u32 *shape = sort->shape;
	const u32 kept[] = { shape[VDAVINCI_PLANE], shape[VDAVINCI_ROW], sort->count };
	struct vd_scratch *scratch = core->scratch;
	const struct vd_sort job = {
		.columns = shape[VDAVINCI_COLUMN],
		.count = sort->count,
		.floats = sort->src.type != VDAVINCI_TYPE_I32,
		.descending = sort->flags,
		.ranks = (s32 *)scratch->pixels,
		.places = (u16 *)scratch->b,
		.spare = (u16 *)scratch->b + VDAVINCI_MAX_TILE_ELEMENTS,
		.starts = (void *)scratch->offsets,
	};
	struct vd_view dst, src;

	if (sort->count > shape[VDAVINCI_COLUMN])
		return vd_tile_refuse(core, &sort->count);
	if (sort->flags & ~VDAVINCI_SORT_DESCENDING)
		return vd_tile_refuse(core, &sort->flags);
	if (sort->pad)
		return vd_tile_refuse(core, &sort->pad);
	if (sort->dst.type != VDAVINCI_TYPE_I64)
		return vd_tile_refuse(core, &sort->dst.type);
	if (sort->src.type == VDAVINCI_TYPE_I64)
		return vd_tile_refuse(core, &sort->src.type);
	if (!vd_tile_within(core, shape, VDAVINCI_MAX_TILE_ELEMENTS) ||
	    !vd_tile_resolve(core, &dst, &sort->dst, kept, VD_WRITE) ||
	    !vd_tile_resolve(core, &src, &sort->src, shape, VD_READ))
		return false;
	if (vd_shape_is_empty(kept))
		return true;

	barrier_nospec();
	/* The places overwrite what the cube has staged. */
	core->staged_b.k = 0;
	for (u32 plane = 0; plane < shape[VDAVINCI_PLANE]; plane++) {
		for (u32 row = 0; row < shape[VDAVINCI_ROW]; row++) {
			struct vd_view keys = vd_view_at(&dst, plane, row, 0);

			sort_row(core, &job, &keys, vd_view_at(&src, plane, row, 0));
		}
	}
	return true;
}
