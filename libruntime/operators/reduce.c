// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reductions, an axis at a time. No choice here depends on the workers for its bits. */
#include <math.h>
#include <stdlib.h>

#include "elementwise.h"

/* A longer axis leaves partial results, which are reduced in turn. */
#define MAX_COLUMNS 16384
/* The same for one whose elements are apart: its tiles are transposed, 16 rows at a time. */
#define MAX_STRIDED_COLUMNS 64

/* And where whole rows of results are long enough to be combined with each other instead. */
#define STACKED_ROWS 64
#define MIN_STACKED_COLUMNS 64

static const uint8_t combining_step[] = { 0, VDAVINCI_STEP_ADD, VDAVINCI_STEP_MIN,
					  VDAVINCI_STEP_MAX };

static uint64_t piece_length(const struct map *map, size_t axis)
{
	const struct view *src = map->views[1];

	for (size_t i = 0; i < src->rank && labs(src->axis[axis].stride) > 1; i++) {
		if (src->axis[i].stride == 1 && src->axis[i].size >= 4)
			return MAX_STRIDED_COLUMNS;
	}
	return MAX_COLUMNS;
}

/* The output has an element along @axis for each piece. */
static void reduce_pieces(struct plan *plan, struct map *map, size_t axis, uint64_t piece,
			  uint32_t kind)
{
	struct dimension axes[VDAVINCI_AXES] = { [VDAVINCI_COLUMN].size =
							 map->views[1]->axis[axis].size };
	uint64_t elements = view_elements(map->views[1]), room = tile_room(plan, elements);
	int64_t next_piece =
		map->views[0]->axis[axis].stride * vdavinci_type_size(map->views[0]->type);
	struct elementwise_args args;
	struct nest nest;

	for (size_t i = 0; i < OPERANDS; i++) {
		if (map->views[i]) {
			axes[VDAVINCI_COLUMN].stride[i] = i ? map->operands[i].axis[axis].stride :
							      0;
			view_remove_axis(&map->operands[i], axis);
		}
	}
	nest_init(&nest, map->views, map->views[0]->rank);
	axes[VDAVINCI_ROW] = nest_take(&nest, 0);
	axes[VDAVINCI_PLANE] = nest_take(&nest, 0);

	args.vector = (struct vdavinci_vector){ .reduction = kind };
	args.tiling.depth = 0;
	for (uint32_t i = VDAVINCI_AXES; i--;) {
		args.vector.shape[i] = tiling_add(
			&args.tiling, map->views, &axes[i],
			i == VDAVINCI_COLUMN ? piece : even_piece(axes[i].size, room, 16), i);
		room /= args.vector.shape[i];
		if (i == VDAVINCI_COLUMN && args.tiling.depth)
			args.tiling.loop[0].advance[0] = next_piece;
	}
	map_launch(plan, map, &args, axes,
		   tiling_finish(&args.tiling, map->views, &nest, block_limit(plan, elements)));
}

/* Whether the results lie side by side in the source, and the chain has room to add them up. */
static bool is_stack(const struct map *map, size_t axis)
{
	const struct view *src = map->views[1];
	size_t steps = 0;
	bool wide = false;

	for (size_t i = 0; i < src->rank; i++)
		wide |= i != axis && src->axis[i].stride == 1 &&
			src->axis[i].size >= MIN_STACKED_COLUMNS;
	while (map->steps && map->steps[steps].op)
		steps++;
	return wide && view_elements(src) > MIN_BLOCK_ELEMENTS && !map->views[OPERANDS - 1] &&
	       steps < VDAVINCI_MAX_STEPS;
}

/* Combines each piece's rows into one row of @partial, which has a row stride of zero meanwhile. */
static void reduce_stack(struct plan *plan, struct map *map, const struct view *partial,
			 size_t axis, uint32_t kind)
{
	struct dimension axes[VDAVINCI_AXES] = { [VDAVINCI_ROW].size =
							 view_size(map->views[1], axis) };
	uint64_t elements = view_elements(map->views[1]), room = VDAVINCI_MAX_TILE_ELEMENTS;
	struct vdavinci_step steps[VDAVINCI_MAX_STEPS + 1] = {};
	struct elementwise_args args = {};
	size_t length = 0;
	struct nest nest;

	plan_copy(plan, partial,
		  REAL(kind == VDAVINCI_REDUCE_SUM ? 0 :
		       kind == VDAVINCI_REDUCE_MIN ? INFINITY :
						     -INFINITY));
	for (; map->steps && map->steps[length].op; length++)
		steps[length] = map->steps[length];
	steps[length] = (struct vdavinci_step){ combining_step[kind], X4 };
	map->steps = steps;
	for (size_t i = 0; i < OPERANDS; i++) {
		if (i == 0 || i == OPERANDS - 1) {
			map->operands[i] = *partial;
			map->views[i] = &map->operands[i];
		} else if (map->views[i]) {
			axes[VDAVINCI_ROW].stride[i] = map->operands[i].axis[axis].stride;
		}
		if (map->views[i])
			view_remove_axis(&map->operands[i], axis);
	}
	nest_init(&nest, map->views, partial->rank - 1);
	axes[VDAVINCI_COLUMN] = nest_take(&nest, 0);
	axes[VDAVINCI_PLANE] = nest_take(&nest, 0);

	args.vector.shape[VDAVINCI_ROW] = tiling_add(&args.tiling, map->views, &axes[VDAVINCI_ROW],
						     STACKED_ROWS, VDAVINCI_ROW);
	args.tiling.loop[0].advance[0] = args.tiling.loop[0].advance[OPERANDS - 1] =
		partial->axis[axis].stride * (int64_t)sizeof(float);
	room /= args.vector.shape[VDAVINCI_ROW];
	for (int i = VDAVINCI_COLUMN; i >= 0; i -= 2) {
		args.vector.shape[i] = tiling_add(&args.tiling, map->views, &axes[i],
						  even_piece(axes[i].size, room, 32), i);
		room /= args.vector.shape[i];
	}
	map_launch(plan, map, &args, axes,
		   tiling_finish(&args.tiling, map->views, &nest, block_limit(plan, elements)));
	map->steps = nullptr;
}

/* A few elements are better combined as whole tensors than as many short rows. */
static void combine_slices(struct plan *plan, const struct view *dst, const struct view *src,
			   size_t axis, uint32_t kind)
{
	struct vdavinci_step steps[1 + VDAVINCI_MAX_INPUTS] = {};
	struct view slices[1 + VDAVINCI_MAX_INPUTS];
	struct formula formula = { .steps = steps };

	for (int64_t i = 0; i < view_size(src, axis); i++) {
		slices[i] = view_slice(src, axis, i, 1, 1);
		formula.source[i] = &slices[i];
		if (i)
			steps[i - 1] = (struct vdavinci_step){ combining_step[kind], X1 + i - 1 };
	}
	plan_map(plan, dst, &formula);
}

/* Neighbours that are both reduced, and that every source has in a row, become one axis. */
static void merge_axes(struct map *map, uint32_t axes)
{
	for (size_t inner = map->views[1]->rank, outer = inner; outer--;) {
		bool mergeable = inner < map->views[1]->rank && axes >> outer & 1;

		if (map->views[1]->axis[outer].size == 1)
			continue;
		for (size_t i = 1; mergeable && i < OPERANDS; i++) {
			const struct aclextAxis *axis = map->operands[i].axis;

			mergeable = !map->views[i] ||
				    axis[outer].stride == axis[inner].stride * axis[inner].size;
		}
		for (size_t i = 1; mergeable && i < OPERANDS; i++) {
			if (map->views[i]) {
				map->operands[i].axis[inner].size *=
					map->operands[i].axis[outer].size;
				map->operands[i].axis[outer] = (struct aclextAxis){ 1, 0 };
			}
		}
		if (!mergeable)
			inner = axes >> outer & 1 ? outer : map->views[1]->rank;
	}
}

/* The reduced axis that is best next; the rank if none is left. */
static size_t choose_axis(const struct view *src, uint32_t axes, size_t *left)
{
	size_t best = src->rank;

	*left = 0;
	for (size_t i = 0; i < src->rank; i++) {
		if (!(axes >> i & 1) || src->axis[i].size == 1)
			continue;
		++*left;
		if (best == src->rank || labs(src->axis[i].stride) <= labs(src->axis[best].stride))
			best = i;
	}
	return best;
}

void plan_reduce(struct plan *plan, const struct view *dst, const struct formula *formula,
		 uint32_t axes, enum vdavinci_reduction kind)
{
	uint32_t wide = formula_has_floats(formula) ? F32 : type_widened(dst->type);
	struct view shape = formula_shape(formula), partial;
	const struct formula of_partial = { OF(&partial) }, *formula_left = formula;
	struct map map;

	if (!view_elements(&shape))
		plan_copy(plan, dst, INTEGER(0));
	map_init(&map, nullptr, formula, &shape);
	merge_axes(&map, axes);

	for (bool last = !view_elements(&shape); !last && !plan->status;) {
		size_t left, axis = choose_axis(map.views[1], axes, &left);
		struct view target = *map.views[1];
		uint64_t piece;
		bool few, stack;

		if (!left) {
			plan_map(plan, dst, formula_left);
			return;
		}
		few = !map.steps && view_size(&target, axis) <= 1 + VDAVINCI_MAX_INPUTS;
		stack = !few && wide == F32 && is_stack(&map, axis);
		piece = stack ? STACKED_ROWS : piece_length(&map, axis);
		target.axis[axis].size = DIV_ROUND_UP(view_size(&target, axis), (int64_t)piece);
		last = !stack && left == 1 && view_size(&target, axis) == 1;
		target = last ? *dst :
				(stack ? plan_temporary_like : plan_temporary)(plan, &target, wide);
		if (stack) {
			reduce_stack(plan, &map, &target, axis, kind);
		} else if (few) {
			combine_slices(plan, &target, map.views[1], axis, kind);
		} else {
			map.operands[0] = target;
			map.views[0] = &map.operands[0];
			reduce_pieces(plan, &map, axis, piece, kind);
		}
		partial = target;
		formula_left = &of_partial;
		map_init(&map, nullptr, formula_left, &partial);
	}
}

struct view plan_reduced(struct plan *plan, const struct formula *formula, uint32_t axes,
			 enum vdavinci_reduction kind)
{
	struct view result = formula_shape(formula);

	for (size_t i = 0; i < result.rank; i++)
		result.axis[i].size = axes >> i & 1 ? 1 : result.axis[i].size;
	result = plan_temporary(plan, &result, formula_has_floats(formula) ? F32 : I64);
	plan_reduce(plan, &result, formula, axes, kind);
	return result;
}
