// SPDX-License-Identifier: GPL-2.0 OR MIT
/* One plane of a MATVEC. Its few rows of A are staged, and B streams past them. */
#include "cube.h"

_Static_assert(VDAVINCI_MAX_MATVEC_M *VDAVINCI_MAX_MATVEC_K <= VD_B_FLOATS, "room for A");
_Static_assert(VDAVINCI_MAX_MATVEC_M *VDAVINCI_MAX_MATVEC_N <= VD_A_ROWS * VD_A_PITCH,
	       "room for the sums");

static struct vd_matvec lay_out(const struct vd_core *core, const struct vd_product *product)
{
	return (struct vd_matvec){
		.a = vd_float_view(core->scratch->b, ALIGN(product->k, VD_MAX_LANES)),
		.b = product->b,
		.sums = vd_float_view(core->scratch->a, ALIGN(product->n, VD_MAX_LANES)),
		.m = product->m,
		.n = product->n,
		.k = product->k,
	};
}

void vd_matvec_plane(struct vd_core *core, const struct vd_product *product)
{
	u32 m = product->m, n = product->n, k = product->k;
	struct vd_matvec job = lay_out(core, product);

	vd_simd_load_rows(core->simd, &job.a, &product->a, m, k);
	if (product->init.type)
		vd_simd_load_rows(core->simd, &job.sums, &product->init, m, n);
	else
		memset(job.sums.base, 0, m * job.sums.stride[VDAVINCI_ROW]);

	if (core->descriptor.cube.b.stride[VDAVINCI_COLUMN] == 1)
		core->simd->add_rows(&job);
	else
		core->simd->add_dots(&job);
	vd_product_finish(core, product, &job.sums, 0, 0, m, n);
}

/* The two nibbles of a byte meet the elements of A that are 16 apart, so A is staged like that. */
static void stage_for_nibbles(struct vd_core *core, const struct vd_view *staged,
			      const struct vd_view *a, u32 m, u32 k)
{
	const u32 half = VDAVINCI_SCALE_GROUP / 2;

	for (u32 row = 0; row < 2 * m; row++) {
		struct vd_view from = vd_view_at(a, 0, row / 2, row % 2);
		struct vd_view to = vd_view_at(staged, 0, row / 2, row % 2 * half);

		from.stride[VDAVINCI_ROW] = a->stride[VDAVINCI_COLUMN] * VDAVINCI_SCALE_GROUP;
		from.stride[VDAVINCI_COLUMN] *= 2;
		to.stride[VDAVINCI_ROW] = VDAVINCI_SCALE_GROUP * sizeof(float);
		vd_simd_load_rows(core->simd, &to, &from, k / VDAVINCI_SCALE_GROUP, half);
	}
}

void vd_scaled_matvec_plane(struct vd_core *core, const struct vd_product *product,
			    const struct vd_view *scale)
{
	u32 m = product->m, n = product->n, k = product->k;
	struct vd_matvec job = lay_out(core, product);

	if (product->b.type == VDAVINCI_TYPE_I8)
		vd_simd_load_rows(core->simd, &job.a, &product->a, m, k);
	else
		stage_for_nibbles(core, &job.a, &product->a, m, k);
	core->simd->scaled_dots(&job, scale, core->scratch->sums);
	vd_product_finish(core, product, &job.sums, 0, 0, m, n);
}
