/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Template: several maps and row reductions, one after another on each tile of rows while it is in
 * the cache. Softmax and the norms are such programs.
 */
#ifndef VDAVINCI_ROWS_H
#define VDAVINCI_ROWS_H

#include "tiling.h"

#define VD_MAX_STAGES 7
#define VD_MAX_LINKS 24

/* An operand of a stage that moves with the tile. */
struct vd_link {
	uint16_t field; /* its offset in struct vd_rows */
	uint16_t tensor; /* below VD_OPERANDS */
};

struct vd_rows {
	uint32_t stage_count;
	uint32_t link_count;
	/*
	 * A bit for each stage that works on one number per row. Those are its one row's columns.
	 */
	uint32_t per_row;
	uint32_t rows; /* of the first tile */
	struct vd_link links[VD_MAX_LINKS];
	struct vdavinci_vector stages[VD_MAX_STAGES]; /* for the first tile */
};

#ifdef __riscv
/* The loops of @tiling are along rows, or have no axis. */
VD_TEMPLATE void vd_rows_run(struct vd_rows *program, const struct vd_tiling *tiling)
{
	uint32_t shape[VDAVINCI_AXES] = { 1, program->rows, 1 };
	uint64_t moved[VD_OPERANDS] = { 0 };

	VD_FOR_EACH_TILE(index, tiling) {
		uint64_t offset[VD_OPERANDS] = { 0 };

		vd_tiling_locate(tiling, index, offset, VD_OPERANDS, shape);
		for (uint32_t i = 0; index && i < program->link_count; i++) {
			const struct vd_link *link = &program->links[i];

			((struct vdavinci_operand *)((char *)program + link->field))->address +=
				offset[link->tensor] - moved[link->tensor];
		}
		for (int i = 0; i < VD_OPERANDS; i++)
			moved[i] = offset[i];
		for (uint32_t i = 0; i < program->stage_count; i++) {
			program->stages[i]
				.shape[program->per_row >> i & 1 ? VDAVINCI_COLUMN : VDAVINCI_ROW] =
				shape[VDAVINCI_ROW];
			vd_map(&program->stages[i]);
		}
	}
}

/* Adds a stage to a zeroed program. @columns is 0 for one that works on one number per row. */
VD_TEMPLATE struct vdavinci_vector *vd_rows_stage(struct vd_rows *program, uint32_t columns)
{
	struct vdavinci_vector *stage = &program->stages[program->stage_count];

	program->per_row |= (uint32_t)!columns << program->stage_count++;
	stage->shape[VDAVINCI_PLANE] = stage->shape[VDAVINCI_ROW] = 1;
	stage->shape[VDAVINCI_COLUMN] = columns;
	return stage;
}

/* Sets an operand of a stage to tensors[@tensor], which then moves with the tile. */
VD_TEMPLATE void vd_rows_link(struct vd_rows *program, struct vdavinci_operand *operand,
			      const struct vdavinci_operand *const tensors[VD_OPERANDS], int tensor)
{
	struct vd_link link = { (uint16_t)((uintptr_t)operand - (uintptr_t)program),
				(uint16_t)tensor };

	*operand = *tensors[tensor];
	program->links[program->link_count++] = link;
}

/* Runs it over @rows, @tile_rows at a time. The launch's blocks share the tiles. */
VD_TEMPLATE void vd_rows_program(struct vd_rows *program,
				 const struct vdavinci_operand *const tensors[VD_OPERANDS],
				 uint64_t rows, uint32_t tile_rows)
{
	struct vd_tiling tiling;

	tiling.depth = 0;
	vd_tiling_add(&tiling, tensors, VDAVINCI_ROW, rows, tile_rows);
	vd_rows_run(program, &tiling);
}
#endif

#endif
