// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Gathers and scatters, and the integers that drive them. */
#include <string.h>

#include "elementwise.h"

enum { DENSE, TABLE, INDEX };

#define MIN_INNERMOST 8

static struct builtin indexed_kernel = { &elementwise_file, "aclnn_indexed" };
static struct builtin integers_kernel = { &elementwise_file, "aclnn_integers" };
static struct builtin iota_kernel = { &elementwise_file, "aclnn_iota" };

struct view plan_iota(struct plan *plan, int64_t count, size_t axis, size_t rank)
{
	struct view numbers = view_shaped(rank, (int64_t[MAX_RANK]){ 1, 1, 1, 1, 1, 1, 1, 1 });
	struct integers_args args;

	numbers.axis[axis].size = count;
	numbers = plan_temporary(plan, &numbers, I64);
	if (count) {
		args.count = count;
		plan_operand(plan, &args.dst, &numbers, 0, 0, 1);
		plan_launch(plan, &iota_kernel, 1, &args, offsetof(struct integers_args, values));
	}
	return numbers;
}

struct view plan_integers(struct plan *plan, const int64_t *values, size_t count)
{
	struct view numbers = view_shaped(SIZES(count));
	struct integers_args args;

	numbers = plan_temporary(plan, &numbers, I64);
	for (size_t done = 0; done < count; done += args.count) {
		struct view part = view_slice(&numbers, 0, done, 1, 1);

		args.count = min(count - done, MAX_LISTED);
		memcpy(args.values, values + done, args.count * sizeof(*values));
		plan_operand(plan, &args.dst, &part, 0, 0, 1);
		plan_launch(plan, &integers_kernel, 1, &args,
			    offsetof(struct integers_args, values) + args.count * sizeof(*values));
	}
	return numbers;
}

void plan_indexed(struct plan *plan, bool scatter, const struct view *dense,
		  const struct view *table, const struct view *index, size_t axis)
{
	struct view operands[] = { *dense, *table, *index };
	const struct view *const views[OPERANDS] = { &operands[DENSE], &operands[TABLE],
						     &operands[INDEX] };
	uint64_t elements = view_elements(dense), room = tile_room(plan, elements);
	struct indexed_args args = { .move.table_rows = view_size(table, axis),
				     .scatter = scatter };
	struct vdavinci_indexed *move = &args.move;
	struct dimension axes[VDAVINCI_AXES], *rows = &axes[VDAVINCI_ROW];
	bool is_innermost = dense->axis[axis].stride == 1 &&
			    view_size(dense, axis) >= MIN_INNERMOST;
	size_t shared = 0;
	struct nest nest;

	if (view_size(table, axis) > UINT32_MAX && !plan->status)
		plan->status = NN_INVALID(plan->call, "Split it.",
					  "%s has more than 2^32 elements in the indexed dimension",
					  table->name);
	if (plan->status || !elements)
		return;
	view_expand(&operands[INDEX], dense);
	*rows = (struct dimension){ view_size(dense, axis),
				    { dense->axis[axis].stride, 0,
				      operands[INDEX].axis[axis].stride } };
	for (size_t i = 0; i < countof(operands); i++)
		view_remove_axis(&operands[i], axis);

	/*
	 * One index serves a whole row of the tile, so its columns are an axis that the index
	 * lacks. But the elements of such a row must not lie further apart than the rows do.
	 */
	nest_init(&nest, views, dense->rank - 1);
	while (shared < nest.rank && (nest.dimension[shared].stride[INDEX] || is_innermost))
		shared++;
	axes[VDAVINCI_COLUMN] = nest_take(&nest, shared);
	axes[VDAVINCI_PLANE] = nest_take(&nest, 0);
	for (uint32_t i = VDAVINCI_AXES; i--;) {
		move->shape[i] = tiling_add(&args.tiling, views, &axes[i],
					    even_piece(axes[i].size, room, 1), i);
		room /= move->shape[i];
	}

	rows->stride[TABLE] = table->axis[axis].stride;
	for (size_t i = 0; i < countof(operands); i++) {
		struct vdavinci_operand *const own[] = { scatter ? &move->src : &move->dst,
							 scatter ? &move->dst : &move->src,
							 &move->index };

		plan_operand(plan, own[i], views[i], axes[VDAVINCI_PLANE].stride[i],
			     rows->stride[i], axes[VDAVINCI_COLUMN].stride[i]);
	}
	/*
	 * Indices may repeat, and the last has to win on every run: one block takes all tiles of
	 * them.
	 */
	bool in_turn = scatter && move->shape[VDAVINCI_ROW] < rows->size;
	uint32_t blocks = tiling_finish(&args.tiling, views, &nest,
					in_turn ? 1 : block_limit(plan, elements));

	plan_launch(plan, &indexed_kernel, blocks, &args, tiling_args_size(&args, &args.tiling));
}
