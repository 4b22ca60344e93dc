/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef KERNELS_TILE_H
#define KERNELS_TILE_H

enum tile_instruction {
	COPY,
	GATHER,
	SCATTER,
	MAP,
	SORT,
	MATMUL,
	MATVEC,
	SCALED_MATVEC,
	STENCIL,
	CONVOLVE,
	DENSE,
	DEPTHWISE,
	WINOGRAD_IN,
	WINOGRAD_OUT
};

/* Up to two instructions, run in one block. */
struct tile_args {
	uint32_t count;
	uint32_t instruction;
	union {
		struct vdavinci_copy copy;
		struct vdavinci_indexed indexed;
		struct vdavinci_vector vector;
		struct vdavinci_sort sort;
		struct vdavinci_cube cube;
		struct vdavinci_scaled scaled;
		struct vdavinci_stencil stencil;
		struct vdavinci_layer layer;
	} descriptor[2];
};

#endif
