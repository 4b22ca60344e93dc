// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A map in I64 lanes: for indices, masks and counts, which binary32 would round. */
#include "tile.h"

/* The rows of the scratch area go by enum vdavinci_step_arg; one more is for the running value. */
#define VALUE (VDAVINCI_ARG_INPUT3 + 1)

#define EACH(statement)                 \
	for (s64 i = 0; i < count; i++) \
		statement;              \
	break

static void load(s64 *to, const struct vd_view *view, u32 row, u32 column, s64 count)
{
	const u8 *from = vd_view_at(view, 0, row, column).base;
	s64 step = view->stride[VDAVINCI_COLUMN];

	/* clang-format off */
	switch (view->type) {
	case VDAVINCI_TYPE_NONE:	break;
	case VDAVINCI_TYPE_BOOL:	EACH(to[i] = from[i * step] != 0);
	case VDAVINCI_TYPE_U8:		EACH(to[i] = from[i * step]);
	case VDAVINCI_TYPE_I8:		EACH(to[i] = (s64)READ_AS(s8, from + i * step));
	case VDAVINCI_TYPE_I16:		EACH(to[i] = READ_AS(s16, from + i * step));
	case VDAVINCI_TYPE_I32:		EACH(to[i] = READ_AS(s32, from + i * step));
	default:			EACH(to[i] = READ_AS(s64, from + i * step));
	}
	/* clang-format on */
}

static void store(const struct vd_view *view, u32 row, u32 column, const s64 *from, s64 count)
{
	u8 *to = vd_view_at(view, 0, row, column).base;
	s64 step = view->stride[VDAVINCI_COLUMN];

	/* clang-format off */
	switch (view->size) {
	case 0:		break;
	case 1:		EACH(to[i * step] = view->type == VDAVINCI_TYPE_BOOL ? from[i] != 0 : from[i]);
	case 2:		EACH(WRITE_AS(u16, to + i * step, from[i]));
	case 4:		EACH(WRITE_AS(u32, to + i * step, from[i]));
	default:	EACH(WRITE_AS(s64, to + i * step, from[i]));
	}
	/* clang-format on */
}

static u64 divide(s64 dividend, s64 divisor)
{
	if (divisor == -1)
		return -(u64)dividend;
	return divisor ? dividend / divisor : 0;
}

static u64 power(u64 base, s64 exponent)
{
	u64 result = 1;

	if (exponent < 0 && base != 1 && base != U64_MAX)
		return 0;
	for (u64 bits = exponent; bits; bits >>= 1, base *= base)
		result *= bits & 1 ? base : 1;
	return result;
}

static void run_step(s64 (*rows)[VD_INTEGER_CHUNK], const struct vdavinci_step *step, s64 count)
{
	const s64 *x = rows[step->x], *y = rows[step->y];
	s64 *v = rows[VALUE];

	if (step->x == VDAVINCI_ARG_IMMEDIATE || step->y == VDAVINCI_ARG_IMMEDIATE) {
		s64 immediate = vd_float_to_long(step->immediate);

		for (s64 i = 0; i < count; i++)
			rows[VDAVINCI_ARG_IMMEDIATE][i] = immediate;
	}
	/* clang-format off */
	switch (step->op) {
	case VDAVINCI_STEP_SAVE:	EACH(rows[VDAVINCI_ARG_SAVED][i] = v[i]);
	case VDAVINCI_STEP_ABS:		EACH(v[i] = v[i] < 0 ? -(u64)v[i] : (u64)v[i]);
	case VDAVINCI_STEP_LOAD:	EACH(v[i] = x[i]);
	case VDAVINCI_STEP_ADD:		EACH(v[i] = (u64)v[i] + x[i]);
	case VDAVINCI_STEP_SUB:		EACH(v[i] = (u64)v[i] - x[i]);
	case VDAVINCI_STEP_MUL:		EACH(v[i] = (u64)v[i] * x[i]);
	case VDAVINCI_STEP_DIV:		EACH(v[i] = divide(v[i], x[i]));
	case VDAVINCI_STEP_POW:		EACH(v[i] = power(v[i], x[i]));
	case VDAVINCI_STEP_MIN:		EACH(v[i] = min(v[i], x[i]));
	case VDAVINCI_STEP_MAX:		EACH(v[i] = max(v[i], x[i]));
	case VDAVINCI_STEP_LESS:	EACH(v[i] = v[i] < x[i]);
	case VDAVINCI_STEP_EQUAL:	EACH(v[i] = v[i] == x[i]);
	case VDAVINCI_STEP_GREATER:	EACH(v[i] = v[i] > x[i]);
	case VDAVINCI_STEP_AT_MOST:	EACH(v[i] = v[i] <= x[i]);
	case VDAVINCI_STEP_AT_LEAST:	EACH(v[i] = v[i] >= x[i]);
	case VDAVINCI_STEP_ADD_PRODUCT:	EACH(v[i] = (u64)x[i] * y[i] + v[i]);
	case VDAVINCI_STEP_MUL_ADD:	EACH(v[i] = (u64)v[i] * x[i] + y[i]);
	case VDAVINCI_STEP_SELECT:	EACH(v[i] = v[i] ? x[i] : y[i]);
	default:			break;
	}
	/* clang-format on */
}

static s64 reduce(u32 kind, s64 total, const s64 *v, s64 count)
{
	/* clang-format off */
	switch (kind) {
	case VDAVINCI_REDUCE_SUM:	EACH(total = (u64)total + v[i]);
	case VDAVINCI_REDUCE_MIN:	EACH(total = min(total, v[i]));
	case VDAVINCI_REDUCE_MAX:	EACH(total = max(total, v[i]));
	default:			break;
	}
	/* clang-format on */
	return total;
}

void vd_map_run_integers(struct vd_core *core, const struct vd_map *map, u32 rows, u32 columns)
{
	static const s64 identity[] = { 0, 0, LLONG_MAX, LLONG_MIN };
	s64(*scratch)[VD_INTEGER_CHUNK] = core->scratch->integers;

	core->budget -= (s64)rows * (16 + columns) * (1 + map->cost);
	for (u32 row = 0; row < rows; row++) {
		s64 total = identity[map->reduction];

		for (u32 column = 0; column < columns; column += VD_INTEGER_CHUNK) {
			u32 count = min_t(u32, VD_INTEGER_CHUNK, columns - column);

			load(scratch[VALUE], &map->src, row, column, count);
			for (u32 i = 0; i < VDAVINCI_MAX_INPUTS; i++)
				load(scratch[VDAVINCI_ARG_INPUT0 + i], &map->input[i], row, column,
				     count);
			for (u32 i = 0; map->chain && i < map->chain->length; i++)
				run_step(scratch, &map->chain->step[i], count);
			store(&map->dst, row, column, scratch[VALUE], count);
			total = reduce(map->reduction, total, scratch[VALUE], count);
		}
		store(&map->reduced, row, 0, &total, 1);
	}
}
