// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "rows.h"

#include <string.h>

#include "elementwise.h"

/* With its input and output, a tile of this many floats stays in a part of L2. */
#define TILE_ELEMENTS 32768

static struct builtin kernel = { &elementwise_file, "aclnn_rows" };

static bool is_present(const struct view *const tensors[OPERANDS], enum row_operand operand)
{
	return operand >= TILE || (operand && tensors[operand - T0] && tensors[operand - T0]->type);
}

static bool is_wanted(const struct view *const tensors[OPERANDS], const struct stage *stage)
{
	return is_present(tensors, stage->dst) || stage->reduced;
}

/* A launch for each stage, with the tile and the numbers in the workspace. */
static void plan_unfused(struct plan *plan, const struct view *const tensors[OPERANDS], size_t axis,
			 const struct stage *stages)
{
	struct view views[ROW_OPERANDS] = {}, numbers = *tensors[0];

	numbers.axis[axis].size = 1;
	for (enum row_operand i = T0; i < ROW_OPERANDS; i++) {
		if (i >= TILE)
			views[i] =
				plan_temporary_like(plan, i == TILE ? tensors[0] : &numbers, F32);
		else if (is_present(tensors, i))
			views[i] = *tensors[i - T0];
	}
	for (const struct stage *stage = stages; stage->source[0]; stage++) {
		struct formula formula = { .steps = stage->steps };

		for (size_t i = 0; i < countof(stage->source) && stage->source[i]; i++)
			formula.source[i] = &views[stage->source[i]];
		/* First, because the map may overwrite a source. */
		if (stage->reduced)
			plan_reduce(plan, &views[stage->reduced], &formula, 1U << axis,
				    stage->reduction);
		if (is_present(tensors, stage->dst))
			plan_map(plan, &views[stage->dst], &formula);
	}
}

struct fusion {
	struct plan *plan;
	struct map map;
	struct dimension rows, columns;
	struct rows_args args;
	struct vdavinci_operand *locals[VD_MAX_STAGES * OPERANDS];
	size_t local_count;
};

static void set_operand(struct fusion *fusion, struct vdavinci_operand *operand,
			enum row_operand which, bool per_row)
{
	struct vd_rows *program = &fusion->args.program;
	int64_t row = 1, column = 0;

	if (which < TILE) {
		row = fusion->rows.stride[which - T0];
		column = fusion->columns.stride[which - T0];
		plan_operand(fusion->plan, operand, fusion->map.views[which - T0], 0,
			     per_row ? 0 : row, per_row ? row : column);
		program->links[program->link_count++] =
			(struct vd_link){ (char *)operand - (char *)program, which - T0 };
		return;
	}
	if (which == TILE) {
		row = (int64_t)fusion->columns.size;
		column = 1;
	}
	/* For now, the offset in the kernel's array. */
	*operand = (struct vdavinci_operand){
		which == TILE ? 0 :
				(ROW_TILE_FLOATS + (which - N0) * ROW_TILE_ROWS) * sizeof(float),
		{ 0, per_row ? 0 : row, per_row ? row : column },
		F32
	};
	fusion->locals[fusion->local_count++] = operand;
}

static void add_stage(struct fusion *fusion, const struct stage *stage)
{
	struct vd_rows *program = &fusion->args.program;
	struct vdavinci_vector *vector = &program->stages[program->stage_count];

	program->per_row |= stage->per_row << program->stage_count++;
	*vector = (struct vdavinci_vector){ { 1, 1, fusion->columns.size }, stage->reduction };
	if (is_present(fusion->map.views, stage->dst))
		set_operand(fusion, &vector->dst, stage->dst, stage->per_row);
	if (stage->reduced)
		set_operand(fusion, &vector->reduced, stage->reduced, false);
	for (size_t i = 0; i < countof(stage->source) && stage->source[i]; i++)
		set_operand(fusion, i ? &vector->chain.input[i - 1] : &vector->src,
			    stage->source[i], stage->per_row);
	chain_set_steps(&vector->chain, stage->steps);
}

static void plan_fused(struct plan *plan, const struct view *const tensors[OPERANDS], size_t axis,
		       const struct stage *stages)
{
	uint64_t elements = view_elements(tensors[0]), tile_rows, blocks;
	struct fusion fusion;
	struct vd_rows *program = &fusion.args.program;
	struct nest nest;
	size_t size;

	fusion.plan = plan;
	fusion.local_count = 0;
	/* Unused loops and links travel with the arguments too. */
	memset(&fusion.args, 0, offsetof(struct rows_args, program.stages));
	fusion.columns = (struct dimension){ view_size(tensors[0], axis) };
	for (size_t i = 0; i < OPERANDS; i++) {
		struct view *view = &fusion.map.operands[i];

		fusion.map.views[i] = is_present(tensors, T0 + i) ? view : nullptr;
		if (!fusion.map.views[i])
			continue;
		*view = *tensors[i];
		view_expand(view, tensors[0]);
		fusion.columns.stride[i] = view->axis[axis].stride;
		view_remove_axis(view, axis);
	}
	nest_init(&nest, fusion.map.views, tensors[0]->rank - 1);
	fusion.rows = nest_take(&nest, 0);
	tile_rows = even_piece(
		fusion.rows.size,
		min(max(min(TILE_ELEMENTS, tile_room(plan, elements)) / fusion.columns.size, 1),
		    ROW_TILE_ROWS),
		1);
	program->rows = tiling_add(&fusion.args.tiling, fusion.map.views, &fusion.rows, tile_rows,
				   VDAVINCI_ROW);
	blocks = tiling_finish(&fusion.args.tiling, fusion.map.views, &nest,
			       block_limit(plan, elements));

	for (const struct stage *stage = stages; stage->source[0]; stage++) {
		if (is_wanted(tensors, stage))
			add_stage(&fusion, stage);
	}
	size = (char *)&program->stages[program->stage_count] - (char *)&fusion.args;
	for (size_t i = 0; i < fusion.local_count; i++)
		fusion.locals[i]->address += args_address(size) - ROW_LOCAL_SIZE;
	plan_launch(plan, &kernel, blocks, &fusion.args, size);
}

void plan_rows(struct plan *plan, const struct view *const tensors[OPERANDS], size_t axis,
	       const struct stage *stages)
{
	const struct aclextAxis *along = &tensors[0]->axis[axis];
	bool strided = along->stride > 1 && view_elements(tensors[0]) > MIN_BLOCK_ELEMENTS;

	if (plan->status || !view_elements(tensors[0]))
		return;
	if (along->size > ROW_TILE_FLOATS || strided)
		plan_unfused(plan, tensors, axis, stages);
	else
		plan_fused(plan, tensors, axis, stages);
}
