/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the cube unit's instructions share. */
#ifndef VD_CUBE_H
#define VD_CUBE_H

#include "tile.h"

/* A checked instruction, or one plane of it. */
struct vd_product {
	u32 m;
	u32 n;
	u32 k;
	struct vd_view a;
	struct vd_view b;
	struct vd_view init;
	struct vd_map epilogue; /* its dst is the output; it has no src yet */
};

/* Passes @rows by @columns finished sums, that start at [@row][@column], through the epilogue. */
void vd_product_finish(struct vd_core *core, const struct vd_product *product,
		       const struct vd_view *sums, u32 row, u32 column, u32 rows, u32 columns);

void vd_matmul_plane(struct vd_core *core, const struct vd_product *product);
void vd_matvec_plane(struct vd_core *core, const struct vd_product *product);
void vd_scaled_matvec_plane(struct vd_core *core, const struct vd_product *product,
			    const struct vd_view *scale);

#endif
