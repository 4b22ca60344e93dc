/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * For kernels, which npu-cc compiles. A kernel is a function that is not static:
 *
 *	void scale(const struct scale_args *args)
 *
 * It runs once for each block of a launch. Its stack and its static variables are the block's
 * local memory; pointers in its arguments reach device memory. Scalar code is interpreted, so the
 * real work belongs in tile instructions. vdavinci_isa.h specifies their descriptors and limits.
 */
#ifndef VDAVINCI_KERNEL_H
#define VDAVINCI_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#include "vdavinci_isa.h"

/* Without debug information of its own, so that a fault names the line that called it. */
#define VD_INTRINSIC static inline __attribute__((always_inline, nodebug))

/* For a tile in local memory: the units are fastest on whole cache lines. */
#define VD_ALIGNED __attribute__((aligned(64)))

/* This block's index, from 0. */
VD_INTRINSIC uint64_t vd_block_index(void)
{
	uint64_t index;

	__asm__("mv %0, tp" : "=r"(index));
	return index;
}

/* The launch's blockDim. */
VD_INTRINSIC uint64_t vd_block_count(void)
{
	uint64_t count;

	__asm__("mv %0, gp" : "=r"(count));
	return count;
}

/* For the last tile of an axis. */
VD_INTRINSIC uint64_t vd_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* An operand with any strides, in elements. @type is a VDAVINCI_TYPE_. */
VD_INTRINSIC struct vdavinci_operand vd_strided(const void *first, uint32_t type,
						int64_t plane_stride, int64_t row_stride,
						int64_t column_stride)
{
	struct vdavinci_operand operand = {
		(uintptr_t)first, { plane_stride, row_stride, column_stride }, type, 0
	};

	return operand;
}

/* One plane of contiguous rows. A row stride of 0 repeats one row. */
VD_INTRINSIC struct vdavinci_operand vd_rows(const void *first, uint32_t type, int64_t row_stride)
{
	return vd_strided(first, type, 0, row_stride, 1);
}

#define VD_ISSUE(unit, operation, address, size)                                               \
	__asm__ volatile(".insn r %0, %1, %2, x0, %3, %z4"                                     \
			 :                                                                     \
			 : "i"(VDAVINCI_TILE_OPCODE), "i"(unit), "i"(operation), "r"(address), \
			   "rJ"(size)                                                          \
			 : "memory")

/* Copies, converts, transposes, packs, pads or fills. */
VD_INTRINSIC void vd_copy(const struct vdavinci_copy *copy)
{
	VD_ISSUE(VDAVINCI_UNIT_TRANSFER, VDAVINCI_TRANSFER_COPY, copy, 0);
}

/* dst[r] = src[index[r]] */
VD_INTRINSIC void vd_gather(const struct vdavinci_indexed *gather)
{
	VD_ISSUE(VDAVINCI_UNIT_TRANSFER, VDAVINCI_TRANSFER_GATHER, gather, 0);
}

/* dst[index[r]] = src[r] */
VD_INTRINSIC void vd_scatter(const struct vdavinci_indexed *scatter)
{
	VD_ISSUE(VDAVINCI_UNIT_TRANSFER, VDAVINCI_TRANSFER_SCATTER, scatter, 0);
}

/* Runs a chain of element-wise steps, and perhaps reduces each row. */
VD_INTRINSIC void vd_map(const struct vdavinci_vector *vector)
{
	VD_ISSUE(VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_MAP, vector, 0);
}

/* Orders each row, or picks its first few. */
VD_INTRINSIC void vd_sort(const struct vdavinci_sort *sort)
{
	VD_ISSUE(VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_SORT, sort, 0);
}

/* Reduces a sliding window of each plane. */
VD_INTRINSIC void vd_stencil(const struct vdavinci_stencil *stencil)
{
	VD_ISSUE(VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_STENCIL, stencil, 0);
}

/* out = epilogue(init + a * b) */
VD_INTRINSIC void vd_matmul(const struct vdavinci_cube *cube)
{
	VD_ISSUE(VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_MATMUL, cube, 0);
}

/* The same, for up to four rows against a large b. */
VD_INTRINSIC void vd_matvec(const struct vdavinci_cube *cube)
{
	VD_ISSUE(VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_MATVEC, cube, 0);
}

/* The same, for a b of small integers with a scale for each group. */
VD_INTRINSIC void vd_scaled_matvec(const struct vdavinci_scaled *scaled)
{
	VD_ISSUE(VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_SCALED_MATVEC, scaled, 0);
}

/* Each plane is a sum over the windows of all channels. */
VD_INTRINSIC void vd_convolve(const struct vdavinci_stencil *stencil)
{
	VD_ISSUE(VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_CONVOLVE, stencil, 0);
}

/*
 * A convolution or a matrix product with packed weights. In this and the next three, channels come
 * last.
 */
VD_INTRINSIC void vd_dense(const struct vdavinci_layer *layer)
{
	VD_ISSUE(VDAVINCI_UNIT_CUBE, VDAVINCI_CUBE_DENSE, layer, 0);
}

/* A depthwise convolution or a pool. */
VD_INTRINSIC void vd_depthwise(const struct vdavinci_layer *layer)
{
	VD_ISSUE(VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_DEPTHWISE, layer, 0);
}

/* Into and out of the space in which a 3 by 3 convolution is a batch of products. */
VD_INTRINSIC void vd_winograd_in(const struct vdavinci_layer *layer)
{
	VD_ISSUE(VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_WINOGRAD_IN, layer, 0);
}

VD_INTRINSIC void vd_winograd_out(const struct vdavinci_layer *layer)
{
	VD_ISSUE(VDAVINCI_UNIT_VECTOR, VDAVINCI_VECTOR_WINOGRAD_OUT, layer, 0);
}

/* Stops the launch with a fault. */
VD_INTRINSIC __attribute__((noreturn)) void vd_trap(void)
{
	__asm__ volatile("ebreak");
	__builtin_unreachable();
}

#endif
