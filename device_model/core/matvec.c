// SPDX-License-Identifier: GPL-2.0 OR MIT
/* One plane of a MATVEC. Its few rows of A are staged, and B streams past them. */
#include "cube.h"

_Static_assert(VDAVINCI_MAX_MATVEC_M *VDAVINCI_MAX_MATVEC_K <= VD_B_FLOATS, "room for A");
_Static_assert(VDAVINCI_MAX_MATVEC_M *VDAVINCI_MAX_MATVEC_N <= VD_A_ROWS * VD_A_PITCH,
	       "room for the sums");

void vd_matvec_plane(struct vd_core *core, const struct vd_product *product)
{
	u32 m = product->m, n = product->n, k = product->k;
	struct vd_matvec job = {
		.a = vd_float_view(core->scratch->b, ALIGN(k, VD_MAX_LANES)),
		.b = product->b,
		.sums = vd_float_view(core->scratch->a, ALIGN(n, VD_MAX_LANES)),
		.m = m,
		.n = n,
		.k = k,
	};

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
