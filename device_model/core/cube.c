// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The cube unit: checks an instruction, and runs it a plane at a time. */
#include "cube.h"

static bool check_fields(struct vd_core *core, bool integers_allowed)
{
	const struct vdavinci_cube *cube = &core->descriptor.cube;
	bool integers = integers_allowed && cube->a.type == VDAVINCI_TYPE_I8;

	if (cube->flags & ~(VDAVINCI_CUBE_ROUND_F16 | VDAVINCI_CUBE_SAME_B |
			    (integers ? VDAVINCI_CUBE_SHIFTS | VDAVINCI_CUBE_SHIFT_PATTERNS : 0)))
		return vd_tile_refuse(core, &cube->flags);
	if (cube->pad)
		return vd_tile_refuse(core, &cube->pad);
	if (cube->epilogue.lane_type)
		return vd_tile_refuse(core, &cube->epilogue.lane_type);
	if (!integers && !vd_type_is_float(cube->a.type))
		return vd_tile_refuse(core, &cube->a.type);
	if (integers ? cube->b.type != VDAVINCI_TYPE_I8 : !vd_type_is_float(cube->b.type))
		return vd_tile_refuse(core, &cube->b.type);
	if (integers && cube->init.type && cube->init.type != VDAVINCI_TYPE_I32)
		return vd_tile_refuse(core, &cube->init.type);
	return true;
}

static bool resolve(struct vd_core *core, struct vd_product *product)
{
	const struct vdavinci_cube *cube = &core->descriptor.cube;
	u32 planes = cube->m && cube->n ? cube->planes : 0;
	const u32 a[] = { planes, cube->m, cube->k }, b[] = { planes, cube->k, cube->n };
	const u32 out[] = { planes, cube->m, cube->n };

	*product = (struct vd_product){ .m = cube->m, .n = cube->n, .k = cube->k };
	if (!vd_tile_within(core, a, VDAVINCI_MAX_CUBE_ELEMENTS) ||
	    !vd_tile_within(core, b, VDAVINCI_MAX_CUBE_ELEMENTS) ||
	    !vd_tile_within(core, out, VDAVINCI_MAX_CUBE_ELEMENTS))
		return false;
	if (planes > VDAVINCI_MAX_CUBE_PLANES ||
	    (u64)planes * cube->m * cube->n * cube->k > VDAVINCI_MAX_CUBE_MACS)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);

	return vd_tile_resolve(core, &product->a, &cube->a, a, VD_READ) &&
	       vd_tile_resolve(core, &product->b, &cube->b, b, VD_READ) &&
	       vd_tile_resolve(core, &product->init, &cube->init, out, VD_OPTIONAL) &&
	       vd_tile_resolve(core, &product->epilogue.dst, &cube->out, out, VD_WRITE) &&
	       vd_map_resolve(core, &product->epilogue, &cube->epilogue, out);
}

static bool run(struct vd_core *core,
		void (*run_plane)(struct vd_core *core, const struct vd_product *product))
{
	const struct vdavinci_cube *cube = &core->descriptor.cube;
	u64 macs = (u64)cube->m * cube->n * cube->k;
	struct vd_product whole, part;

	if (!resolve(core, &whole))
		return false;
	if (cube->flags & VDAVINCI_CUBE_ROUND_F16) {
		vd_view_round_to_f16(&whole.a);
		vd_view_round_to_f16(&whole.b);
	}

	barrier_nospec();
	part = whole;
	for (u32 plane = 0; cube->m && cube->n && plane < cube->planes; plane++) {
		part.a = vd_view_at(&whole.a, plane, 0, 0);
		part.b = vd_view_at(&whole.b, plane, 0, 0);
		part.init = vd_view_at(&whole.init, plane, 0, 0);
		vd_map_at(&part.epilogue, &whole.epilogue, plane, 0, 0);
		run_plane(core, &part);

		core->work.macs += macs;
		core->budget -=
			(s64)(macs /
			      (cube->flags & VDAVINCI_CUBE_SHIFTS ? 8 : VD_MACS_PER_BUDGET_UNIT));
		vd_tile_charge(core, &part.a, part.m, part.k);
		vd_tile_charge(core, &part.b, part.k, part.n);
		vd_tile_charge(core, &part.epilogue.dst, part.m, part.n);
		vd_allow_preemption();
	}
	return true;
}

void vd_product_finish(struct vd_core *core, const struct vd_product *product,
		       const struct vd_view *sums, u32 row, u32 column, u32 rows, u32 columns)
{
	struct vd_map part;

	if (!product->epilogue.chain && vd_view_is_float_rows(sums)) {
		struct vd_view out = vd_view_at(&product->epilogue.dst, 0, row, column);

		core->simd->store(&out, sums, rows, columns);
		return;
	}
	vd_map_at(&part, &product->epilogue, 0, row, column);
	part.src = *sums;
	if (!part.chain && part.dst.type == VDAVINCI_TYPE_I32) {
		/* Integer sums go out bit for bit. */
		part.src.type = VDAVINCI_TYPE_F32;
		part.dst.type = VDAVINCI_TYPE_F32;
	}
	vd_map_run(core, &part, rows, columns);
}

bool vd_cube_matmul(struct vd_core *core)
{
	const struct vdavinci_cube *cube = &core->descriptor.cube;

	if (cube->k > VDAVINCI_MAX_MATMUL_K)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	if (!(cube->flags & VDAVINCI_CUBE_SAME_B))
		core->staged_b.k = 0;
	return check_fields(core, true) && run(core, vd_matmul_plane);
}

bool vd_cube_matvec(struct vd_core *core)
{
	const struct vdavinci_cube *cube = &core->descriptor.cube;

	if (cube->m > VDAVINCI_MAX_MATVEC_M || cube->n > VDAVINCI_MAX_MATVEC_N ||
	    cube->k > VDAVINCI_MAX_MATVEC_K)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	if (cube->b.stride[VDAVINCI_ROW] != 1 && cube->b.stride[VDAVINCI_COLUMN] != 1)
		return vd_tile_refuse(core, &cube->b.stride[VDAVINCI_ROW]);
	core->staged_b.k = 0;
	return check_fields(core, false) && run(core, vd_matvec_plane);
}

bool vd_cube_scaled_matvec(struct vd_core *core)
{
	const struct vdavinci_scaled *scaled = &core->descriptor.scaled;
	u32 m = scaled->n ? scaled->m : 0, n = m ? scaled->n : 0, k = scaled->k;
	bool nibbles = scaled->b.type == VDAVINCI_TYPE_I4_LOW;
	struct vd_product product = { .m = m, .n = n, .k = k };
	struct vd_view scale;

	if (m > VDAVINCI_MAX_MATVEC_M || n > VDAVINCI_MAX_MATVEC_N || k > VDAVINCI_MAX_MATVEC_K ||
	    (u64)n * k > VDAVINCI_MAX_CUBE_ELEMENTS)
		return vd_core_raise(core, VDAVINCI_FAULT_TILE_SIZE, 0);
	if (scaled->pad || k % VDAVINCI_SCALE_GROUP)
		return vd_tile_refuse(core, scaled->pad ? &scaled->pad : &scaled->k);
	if (!vd_type_is_float(scaled->a.type))
		return vd_tile_refuse(core, &scaled->a.type);
	if (!vd_type_is_float(scaled->scale.type))
		return vd_tile_refuse(core, &scaled->scale.type);
	if ((!nibbles && scaled->b.type != VDAVINCI_TYPE_I8) ||
	    scaled->b.stride[VDAVINCI_COLUMN] != 1)
		return vd_tile_refuse(core, &scaled->b);
	if (!vd_tile_resolve(core, &product.a, &scaled->a, (u32[]){ 1, m, k }, VD_READ) ||
	    !vd_tile_resolve(core, &product.b, &scaled->b, (u32[]){ 1, n, k >> nibbles },
			     VD_READ) ||
	    !vd_tile_resolve(core, &scale, &scaled->scale,
			     (u32[]){ 1, n, k / VDAVINCI_SCALE_GROUP }, VD_READ) ||
	    !vd_tile_resolve(core, &product.epilogue.dst, &scaled->out, (u32[]){ 1, m, n },
			     VD_WRITE))
		return false;

	barrier_nospec();
	core->staged_b.k = 0;
	if (m)
		vd_scaled_matvec_plane(core, &product, &scale);
	core->work.macs += (u64)m * n * k;
	core->budget -= (s64)((u64)m * (n + 1) * (k + 64) / 16);
	return true;
}
