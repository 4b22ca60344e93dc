/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef KERNELS_ELEMENTWISE_H
#define KERNELS_ELEMENTWISE_H

#include <vdavinci/elementwise.h>
#include <vdavinci/rows.h>

struct elementwise_args {
	struct vdavinci_vector vector; /* the instruction for the first tile */
	uint64_t constants[1 + VDAVINCI_MAX_INPUTS]; /* that its sources may point to */
	struct vd_tiling tiling;
};

/* What a row program keeps in local memory: a tile, and some numbers for each of its rows. */
#define ROW_TILE_FLOATS VDAVINCI_MAX_TILE_ELEMENTS
#define ROW_TILE_ROWS 512
#define ROW_LOCAL_SIZE ((ROW_TILE_FLOATS + 3 * ROW_TILE_ROWS) * sizeof(float))

/* Its stages end with the last one that is used. */
struct rows_args {
	struct vd_tiling tiling;
	struct vd_rows program;
};

struct indexed_args {
	struct vdavinci_indexed move;
	uint64_t scatter;
	struct vd_tiling tiling;
};

struct sort_args {
	struct vdavinci_sort sort;
	struct vd_tiling tiling;
};

#define MAX_LISTED 448

struct integers_args {
	struct vdavinci_operand dst;
	uint64_t count;
	int64_t values[MAX_LISTED];
};

#endif
