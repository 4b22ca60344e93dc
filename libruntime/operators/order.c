// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Sorting is a bitonic network of maps. A key is 32 bits of the value's rank above the element's
 * place, so equal values keep their order. 64-bit values take two such passes.
 */
#include "order.h"

#include <math.h>

/*
 * For [size][rows], with a size that is a power of two. The rows are innermost, to fill the lanes.
 * Once the runs are as long as @wanted, a merge drops the greater half.
 */
static struct view sort_keys(struct plan *plan, struct view keys, int64_t wanted)
{
	int64_t size = view_size(&keys, 0), rows = view_size(&keys, 1);
	struct view other = plan_temporary(plan, &keys, I64);

	for (int64_t run = 1; run < size;) {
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

/* The first @wanted places in ascending order of @ranks, which are from -2^31 to 2^31 - 1 and of
 * shape [size][rows]. */
static struct view order_of(struct plan *plan, const struct view *ranks, bool descending,
			    int64_t wanted)
{
	int64_t size = view_size(ranks, 0), padded = 1;
	struct view places = plan_iota(plan, size, 0, 2), keys = *ranks, used, padding;

	while (padded < size)
		padded *= 2;
	keys.axis[0].size = padded;
	keys = plan_temporary(plan, &keys, I64);
	used = view_slice(&keys, 0, 0, size, 1);
	padding = view_slice(&keys, 0, size, padded - size, 1);
	plan_copy(plan, &padding, INTEGER(INT64_MAX));
	MAP(&used, OF(ranks, INTEGER(PLACE_RANGE - descending), &places),
	    WITH(MUL_ADD, IMMEDIATE, X1, 0, descending ? -1 : 1),
	    WITH(MUL_ADD, IMMEDIATE, X2, 0, PLACE_RANGE));

	keys = sort_keys(plan, keys, wanted);
	used = view_slice(&keys, 0, 0, wanted, 1);
	MAP(&used, OF(&used), DO(SAVE), BY(DIV, PLACE_RANGE),
	    WITH(MUL_ADD, IMMEDIATE, SAVED, 0, -PLACE_RANGE));
	return used;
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

	if (type_is_float(values->type)) {
		/* A chain makes each NaN the positive one, which then sorts last. */
		ranks = VALUE(F32, OF(values), DO(SAVE));
		ranks.type = I32;
		MAP(&ranks, OF(&ranks, &ranks), WITH(MUL_ADD, IMMEDIATE, IMMEDIATE, 0, -1),
		    BY(ADD, 1), BY(SUB, PLACE_RANGE), DO(SAVE), WITH(LOAD, X1), BY(LESS, 0),
		    WITH(SELECT, SAVED, X1));
		return order_of(plan, &ranks, descending, wanted);
	}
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

	/* Brent and Kung's scan: sums of ever longer runs, and then the places between their ends.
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
