// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The SORT instruction makes keys: 32 bits of a value's rank above its place. What is too long for
 * one is sorted in pieces, which a bitonic network of maps merges. 64-bit values take two passes.
 */
#include "order.h"

#include <math.h>

#include "elementwise.h"

#define PIECE ((int64_t)VDAVINCI_MAX_TILE_ELEMENTS)
/* An element of a sort takes as long as this many of a map. */
#define SORT_COST 8

static struct builtin sort_kernel = { &elementwise_file, "aclnn_sort" };

/* Along the first axis, of at most a piece. @keys says how many of each are kept. */
static void sort_pieces(struct plan *plan, struct view keys, struct view src, bool descending)
{
	const struct view *const views[OPERANDS] = { &keys, &src };
	struct sort_args args = { { .shape[VDAVINCI_COLUMN] = view_size(&src, 0),
				    .count = view_size(&keys, 0),
				    .flags = descending ? VDAVINCI_SORT_DESCENDING : 0 } };
	const int64_t steps[] = { keys.axis[0].stride, src.axis[0].stride };
	uint64_t work = SORT_COST * view_elements(&src),
		 room = tile_room(plan, view_elements(&src));
	struct dimension axes[VDAVINCI_COLUMN];
	struct nest nest;

	if (plan->status || !view_elements(&keys))
		return;
	view_remove_axis(&keys, 0);
	view_remove_axis(&src, 0);
	nest_init(&nest, views, keys.rank);
	for (uint32_t i = VDAVINCI_COLUMN; i--;) {
		room = max(room / args.sort.shape[i + 1], 1UL);
		axes[i] = nest_take(&nest, 0);
		args.sort.shape[i] = tiling_add(&args.tiling, views, &axes[i],
						even_piece(axes[i].size, room, 1), i);
	}
	for (size_t i = 0; i < countof(steps); i++)
		plan_operand(plan, i ? &args.sort.src : &args.sort.dst, views[i],
			     axes[VDAVINCI_PLANE].stride[i], axes[VDAVINCI_ROW].stride[i],
			     steps[i]);
	uint32_t blocks = tiling_finish(&args.tiling, views, &nest, block_limit(plan, work));

	plan_launch(plan, &sort_kernel, blocks, &args, tiling_args_size(&args, &args.tiling));
}

/*
 * For [size][rows] in sorted runs, all powers of two. The rows are innermost, to fill the lanes.
 * Once the runs are as long as @wanted, a merge drops the greater half.
 */
static struct view merge_runs(struct plan *plan, struct view keys, int64_t run, int64_t wanted)
{
	int64_t size = view_size(&keys, 0), rows = view_size(&keys, 1);
	struct view other = plan_temporary(plan, &keys, I64);

	while (run < size) {
		bool drops = run >= wanted;

		for (int64_t half = run; half; half /= 2) {
			struct view halves[2][2], swap = keys;

			/* A merge's first round pairs each element with its mirror image. */
			for (int i = 0; i < 2; i++) {
				struct view runs = view_slice(i ? &other : &keys, 0, 0, size, 1);

				view_reshape(&runs, SIZES(size / half / 2, 2 * half, rows));
				halves[i][0] = view_slice(&runs, 1, 0, half, 1);
				halves[i][1] = view_slice(&runs, 1,
							  half == run ? 2 * half - 1 : half, half,
							  half == run ? -1 : 1);
			}
			if (drops && half == run) {
				halves[1][0].axis[0].stride /= 2;
				size /= 2;
			} else {
				MAP(&halves[1][1], OF(&halves[0][0], &halves[0][1]), WITH(MAX, X1));
			}
			MAP(&halves[1][0], OF(&halves[0][0], &halves[0][1]), WITH(MIN, X1));
			keys = other;
			other = swap;
		}
		run *= drops ? 1 : 2;
	}
	return keys;
}

static int64_t power_of_two_from(int64_t least)
{
	return least > 1 ? 2L << (63 - __builtin_clzl(least - 1)) : 1;
}

static struct view sort_long(struct plan *plan, const struct view *values, bool descending,
			     int64_t wanted)
{
	int64_t size = view_size(values, 0), rows = view_size(values, 1), whole = size / PIECE,
		rest = size % PIECE;
	int64_t run = min(power_of_two_from(wanted), PIECE),
		pieces = power_of_two_from(DIV_ROUND_UP(size, PIECE));
	struct view keys = view_shaped(SIZES(pieces * run, rows)), runs, src,
		    starts = plan_iota(plan, pieces, 1, 3);

	keys = runs = plan_temporary(plan, &keys, I64);
	/* Greater than any key, and still so once its piece's start has been added. */
	plan_copy(plan, &keys, INTEGER(INT64_MAX - PLACE_RANGE + 1));
	src = view_slice(values, 0, 0, whole * PIECE, 1);
	view_reshape(&src, SIZES(whole, PIECE, rows));
	view_reshape(&runs, SIZES(pieces, run, rows));
	view_move_axis(&src, 1, 0);
	view_move_axis(&runs, 1, 0);
	sort_pieces(plan, view_slice(&runs, 1, 0, whole, 1), src, descending);
	sort_pieces(plan, view_slice(&keys, 0, whole * run, min(run, rest), 1),
		    view_slice(values, 0, whole * PIECE, rest, 1), descending);
	MAP(&runs, OF(&runs, &starts), WITH(ADD_PRODUCT, X1, IMMEDIATE, 0, PIECE));

	keys = merge_runs(plan, keys, run, wanted);
	return view_slice(&keys, 0, 0, wanted, 1);
}

/* The first @wanted places in the order of @values, which are [size][rows] and not I64. */
static struct view order_of(struct plan *plan, const struct view *values, bool descending,
			    int64_t wanted)
{
	struct view keys = view_shaped(SIZES(view_size(values, 1), wanted));

	if (view_size(values, 0) > PIECE) {
		keys = sort_long(plan, values, descending, wanted);
	} else {
		keys = plan_temporary(plan, &keys, I64);
		view_move_axis(&keys, 1, 0);
		sort_pieces(plan, keys, *values, descending);
	}
	return view_half(&keys, 0, I32);
}

static struct view gathered(struct plan *plan, const struct view *table, const struct view *order)
{
	struct view result = plan_temporary(plan, order, table->type);

	plan_indexed(plan, false, &result, table, order, 0);
	return result;
}

static struct view sorted_places(struct plan *plan, const struct view *values, bool descending,
				 int64_t wanted)
{
	struct view ranks, first, high;

	if (values->type != I64)
		return order_of(plan, values, descending, wanted);

	/* The low half is unsigned, and its store wraps. */
	ranks = VALUE(I32, OF(values), BY(ADD, PLACE_RANGE));
	first = order_of(plan, &ranks, descending, view_size(values, 0));
	high = gathered(plan, values, &first);
	high = view_half(&high, 1, I32);
	ranks = order_of(plan, &high, descending, wanted);
	return gathered(plan, &first, &ranks);
}

struct view plan_order(struct plan *plan, const struct view *src, size_t axis, bool descending,
		       int64_t count)
{
	struct view moved = *src, order;
	int64_t sizes[MAX_RANK];

	view_move_axis(&moved, axis, 0);
	for (size_t i = 0; i < moved.rank; i++)
		sizes[i] = i ? view_size(&moved, i) : count;
	moved = plan_reshaped(plan, &moved,
			      SIZES(view_size(src, axis), view_span(&moved, 1, moved.rank)));
	order = sorted_places(plan, &moved, descending, count);
	view_reshape(&order, src->rank, sizes);
	view_move_axis(&order, 0, axis);
	return order;
}

void plan_first_match(struct plan *plan, const struct view *dst, const struct view *src,
		      const struct view *best, size_t axis)
{
	int64_t count = view_size(src, axis);
	struct view places, found;

	places = plan_iota(plan, count, axis, src->rank);
	/* Floats hold such places exactly, and take the vector unit's fast lanes. */
	if (best->type == F32 && count <= 1 << 24) {
		places = plan_converted(plan, &places, F32);
		plan_reduce(plan, dst,
			    FORMULA(OF(src, best, src, &places), WITH(EQUAL, X1), DO(SAVE),
				    WITH(LOAD, X2), WITH(EQUAL, X2), WITH(GREATER, SAVED),
				    WITH(SELECT, IMMEDIATE, X3, 0, INFINITY)),
			    1U << axis, VDAVINCI_REDUCE_MIN);
		return;
	}
	found = VALUE(BOOL, OF(src, best, src), WITH(EQUAL, X1), DO(SAVE), WITH(LOAD, X2),
		      WITH(EQUAL, X2), WITH(AT_MOST, SAVED));
	plan_reduce(plan, dst, FORMULA(OF(&found, &places, INTEGER(count)), WITH(SELECT, X1, X2)),
		    1U << axis, VDAVINCI_REDUCE_MIN);
}

void plan_scan(struct plan *plan, const struct view *dst, const struct view *src, size_t axis,
	       const struct vdavinci_step *steps)
{
	int64_t size = view_size(src, axis), reach = 1;
	struct view sums = plan_value(plan, type_widened(dst->type), &(struct formula){ OF(src) });

	/*
	 * Brent and Kung's scan: sums of ever longer runs, and then the places between their ends.
	 */
	for (bool rising = true; reach; reach = rising ? 2 * reach : reach / 2) {
		int64_t first, count;
		struct view later, earlier;

		rising &= 2 * reach <= size;
		first = (rising ? 2 : 3) * reach - 1;
		count = first < size ? (size - first - 1) / (2 * reach) + 1 : 0;
		later = view_slice(&sums, axis, first, count, 2 * reach);
		earlier = view_slice(&sums, axis, first - reach, count, 2 * reach);
		plan_map(plan, &later,
			 &(struct formula){ OF(&later, &earlier, steps[1].op ? &later : nullptr),
					    .steps = steps });
	}
	plan_copy(plan, dst, &sums);
}
