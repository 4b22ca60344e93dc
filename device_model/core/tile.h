/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the three tile units share. All of it runs within a slice. */
#ifndef VD_TILE_H
#define VD_TILE_H

#include "core.h"

/* Elements that a chain converts at a time: small enough for all its operands to stay in L1. */
#define VD_CHUNK 1024
#define VD_B_FLOATS (128 * 1024)
/* Rows of A that are staged together when they have to be transposed. */
#define VD_A_ROWS 48
/* The extra cache line keeps staged rows out of each other's cache sets. */
#define VD_A_PITCH (VDAVINCI_MAX_MATMUL_K + 16)
#define VD_MAX_STRIP_COLUMNS 1024
#define VD_MACS_PER_BUDGET_UNIT 128

/* Each array is a whole number of cache lines. */
struct vd_scratch {
	float b[VD_B_FLOATS];
	float a[VD_A_ROWS * VD_A_PITCH];
	float sums[VD_STRIP_ROWS * VD_MAX_STRIP_COLUMNS];
	float pixels[VDAVINCI_MAX_TILE_ELEMENTS]; /* a layer's sums or results */
	float staged[1 + VDAVINCI_MAX_INPUTS][VD_CHUNK];
	float result[VD_CHUNK];
	float totals[VD_CHUNK];
	struct vd_chain_scratch chain;
	u32 offsets[VDAVINCI_MAX_CONVOLVE_K];
};

/* A chain and its checked operands. The views of absent ones have type NONE. */
struct vd_map {
	const struct vdavinci_chain *chain; /* may be NULL */
	u32 cost; /* of the chain, in simple steps */
	u32 reduction;
	bool streaming; /* @dst has that hint */
	struct vd_view src;
	struct vd_view dst;
	struct vd_view reduced;
	struct vd_view input[VDAVINCI_MAX_INPUTS];
};

/* What an instruction asks of an operand. */
enum vd_use {
	VD_READ = 0,
	VD_WRITE = 1 << 0,
	VD_OPTIONAL = 1 << 1,
	VD_UNWATCHED = 1 << 2, /* the instruction does not touch all of it */
};

static inline u32 vd_tile_unit(const struct vd_insn *insn)
{
	return (u32)insn->imm >> 12 & 7;
}

static inline u32 vd_tile_operation(const struct vd_insn *insn)
{
	return (u32)insn->imm >> 25;
}

static inline bool vd_shape_is_empty(const u32 shape[VDAVINCI_AXES])
{
	return !shape[VDAVINCI_PLANE] || !shape[VDAVINCI_ROW] || !shape[VDAVINCI_COLUMN];
}

/* Each of these returns false with the stop set. @field is in the core's descriptor. */
bool vd_tile_refuse(struct vd_core *core, const void *field);
bool vd_tile_within(struct vd_core *core, const u32 shape[VDAVINCI_AXES], u64 limit);
bool vd_tile_resolve_present(struct vd_core *core, struct vd_view *view,
			     const struct vdavinci_operand *operand, const u32 shape[VDAVINCI_AXES],
			     u32 use);
bool vd_map_resolve(struct vd_core *core, struct vd_map *map, const struct vdavinci_chain *chain,
		    const u32 shape[VDAVINCI_AXES]);

static __always_inline bool vd_tile_resolve(struct vd_core *core, struct vd_view *view,
					    const struct vdavinci_operand *operand,
					    const u32 shape[VDAVINCI_AXES], u32 use)
{
	if (!(use & VD_OPTIONAL) || operand->type ||
	    operand->flags & ~(use & VD_WRITE ? VDAVINCI_OPERAND_STREAMING : 0) ||
	    operand->address | operand->stride[0] | operand->stride[1] | operand->stride[2])
		return vd_tile_resolve_present(core, view, operand, shape, use);
	*view = (struct vd_view){};
	return true;
}

/* Charges the slice for moving a tile. */
static inline void vd_tile_charge(struct vd_core *core, const struct vd_view *view, u64 rows,
				  u64 columns)
{
	core->budget -= (s64)(rows * (4 + (vd_view_is_dense(view) ? columns / 16 : columns)));
}

/* Runs a map over one plane. Its views start at the first element. */
void vd_map_run(struct vd_core *core, const struct vd_map *map, u32 rows, u32 columns);
/* Sets columns @from to @to - 1 of one row. */
void vd_fill_span(const struct vd_view *dst, u32 plane, u32 row, u32 from, u32 to, u64 bits);
/* One plane of a COPY. */
void vd_copy_plane(struct vd_core *core, struct vd_view dst, struct vd_view src, u32 rows,
		   u32 columns);
/* The same map, with views that start at another element. */
void vd_map_at(struct vd_map *part, const struct vd_map *map, u32 plane, u32 row, u32 column);

/* The instructions, on the core's descriptor. */
bool vd_transfer_copy(struct vd_core *core);
bool vd_transfer_gather(struct vd_core *core);
bool vd_transfer_scatter(struct vd_core *core);
bool vd_vector_map(struct vd_core *core);
bool vd_vector_sort(struct vd_core *core);
bool vd_vector_stencil(struct vd_core *core);
bool vd_vector_depthwise(struct vd_core *core);
bool vd_vector_winograd_in(struct vd_core *core);
bool vd_vector_winograd_out(struct vd_core *core);
bool vd_cube_dense(struct vd_core *core);
bool vd_cube_matmul(struct vd_core *core);
bool vd_cube_convolve(struct vd_core *core);
bool vd_cube_matvec(struct vd_core *core);
bool vd_cube_scaled_matvec(struct vd_core *core);

#endif
