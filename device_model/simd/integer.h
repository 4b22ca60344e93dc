/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A chain in I64 lanes: for indices, masks and counts, which binary32 would round. */
#ifndef VD_INTEGER_H
#define VD_INTEGER_H

#include "lanes.h"

/* The rows of the scratch area go by enum vdavinci_step_arg; one more is for the running value. */
#define VALUE (VDAVINCI_ARG_INPUT3 + 1)

#define FOR_ALL(statement)                                              \
	_Pragma("GCC ivdep") for (s64 i = 0; i < count; i++) statement; \
	break

/* With a constant step, the compiler makes vectors of these loops. */
#define AT(first, type) ((first) + i * (dense ? (s64)sizeof(type) : view.stride[VDAVINCI_COLUMN]))

static __always_inline void load_longs(s64 *to, const struct vd_view view, u32 row, u32 column,
				       s64 count, bool dense)
{
	const u8 *from = vd_view_at(&view, 0, row, column).base;

	/* clang-format off */
	switch (view.type) {
	case VDAVINCI_TYPE_NONE:	break;
	case VDAVINCI_TYPE_BOOL:	FOR_ALL(to[i] = *AT(from, u8) != 0);
	case VDAVINCI_TYPE_U8:		FOR_ALL(to[i] = *AT(from, u8));
	case VDAVINCI_TYPE_I8:		FOR_ALL(to[i] = (s64)READ_AS(s8, AT(from, s8)));
	case VDAVINCI_TYPE_I16:		FOR_ALL(to[i] = READ_AS(s16, AT(from, s16)));
	case VDAVINCI_TYPE_I32:		FOR_ALL(to[i] = READ_AS(s32, AT(from, s32)));
	default:			FOR_ALL(to[i] = READ_AS(s64, AT(from, s64)));
	}
	/* clang-format on */
}

static __always_inline void store_longs(const struct vd_view view, u32 row, u32 column,
					const s64 *from, s64 count, bool dense)
{
	u8 *to = vd_view_at(&view, 0, row, column).base;

	/* clang-format off */
	switch (view.size) {
	case 0:		break;
	case 1:		FOR_ALL(*AT(to, u8) = view.type == VDAVINCI_TYPE_BOOL ? from[i] != 0 : from[i]);
	case 2:		FOR_ALL(WRITE_AS(u16, AT(to, u16), from[i]));
	case 4:		FOR_ALL(WRITE_AS(u32, AT(to, u32), from[i]));
	default:	FOR_ALL(WRITE_AS(s64, AT(to, s64), from[i]));
	}
	/* clang-format on */
}

static u64 quotient(s64 dividend, s64 divisor)
{
	if (divisor == -1)
		return -(u64)dividend;
	return divisor ? dividend / divisor : 0;
}

static u64 integer_power(u64 base, s64 exponent)
{
	u64 result = 1;

	if (exponent < 0 && base != 1 && base != U64_MAX)
		return 0;
	for (u64 bits = exponent; bits; bits >>= 1, base *= base)
		result *= bits & 1 ? base : 1;
	return result;
}

static void run_integer_step(s64 (*rows)[VD_INTEGER_CHUNK], const struct vdavinci_step *step,
			     s64 count)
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
	case VDAVINCI_STEP_SAVE:	FOR_ALL(rows[VDAVINCI_ARG_SAVED][i] = v[i]);
	case VDAVINCI_STEP_ABS:		FOR_ALL(v[i] = v[i] < 0 ? -(u64)v[i] : (u64)v[i]);
	case VDAVINCI_STEP_LOAD:	FOR_ALL(v[i] = x[i]);
	case VDAVINCI_STEP_ADD:		FOR_ALL(v[i] = (u64)v[i] + x[i]);
	case VDAVINCI_STEP_SUB:		FOR_ALL(v[i] = (u64)v[i] - x[i]);
	case VDAVINCI_STEP_MUL:		FOR_ALL(v[i] = (u64)v[i] * x[i]);
	case VDAVINCI_STEP_DIV:		FOR_ALL(v[i] = quotient(v[i], x[i]));
	case VDAVINCI_STEP_POW:		FOR_ALL(v[i] = integer_power(v[i], x[i]));
	case VDAVINCI_STEP_MIN:		FOR_ALL(v[i] = min(v[i], x[i]));
	case VDAVINCI_STEP_MAX:		FOR_ALL(v[i] = max(v[i], x[i]));
	case VDAVINCI_STEP_LESS:	FOR_ALL(v[i] = v[i] < x[i]);
	case VDAVINCI_STEP_EQUAL:	FOR_ALL(v[i] = v[i] == x[i]);
	case VDAVINCI_STEP_GREATER:	FOR_ALL(v[i] = v[i] > x[i]);
	case VDAVINCI_STEP_AT_MOST:	FOR_ALL(v[i] = v[i] <= x[i]);
	case VDAVINCI_STEP_AT_LEAST:	FOR_ALL(v[i] = v[i] >= x[i]);
	case VDAVINCI_STEP_ADD_PRODUCT:	FOR_ALL(v[i] = (u64)x[i] * y[i] + v[i]);
	case VDAVINCI_STEP_MUL_ADD:	FOR_ALL(v[i] = (u64)v[i] * x[i] + y[i]);
	case VDAVINCI_STEP_SELECT:	FOR_ALL(v[i] = v[i] ? x[i] : y[i]);
	default:			break;
	}
	/* clang-format on */
}

static s64 reduce_longs(u32 kind, s64 total, const s64 *v, s64 count)
{
	/* clang-format off */
	switch (kind) {
	case VDAVINCI_REDUCE_SUM:	FOR_ALL(total = (u64)total + v[i]);
	case VDAVINCI_REDUCE_MIN:	FOR_ALL(total = min(total, v[i]));
	case VDAVINCI_REDUCE_MAX:	FOR_ALL(total = max(total, v[i]));
	default:			break;
	}
	/* clang-format on */
	return total;
}

static void integer_chain(const struct vd_chain_job *job, const struct vd_view *reduced)
{
	static const s64 identity[] = { 0, 0, LLONG_MAX, LLONG_MIN };
	s64(*rows)[VD_INTEGER_CHUNK] = job->scratch->integers;

	for (u32 row = 0; row < job->rows; row++) {
		s64 total = identity[job->reduction];

		for (u32 column = 0; column < job->columns; column += VD_INTEGER_CHUNK) {
			u32 count = min_t(u32, VD_INTEGER_CHUNK, job->columns - column);

			for (u32 i = 0; i <= VDAVINCI_MAX_INPUTS; i++) {
				s64 *to = rows[i ? VDAVINCI_ARG_INPUT0 + i - 1 : VALUE];

				if (vd_view_is_dense(&job->sources[i]))
					load_longs(to, job->sources[i], row, column, count, true);
				else
					load_longs(to, job->sources[i], row, column, count, false);
			}
			for (u32 i = 0; job->chain && i < job->chain->length; i++)
				run_integer_step(rows, &job->chain->step[i], count);
			if (vd_view_is_dense(&job->dst))
				store_longs(job->dst, row, column, rows[VALUE], count, true);
			else
				store_longs(job->dst, row, column, rows[VALUE], count, false);
			total = reduce_longs(job->reduction, total, rows[VALUE], count);
		}
		store_longs(*reduced, row, 0, &total, 1, true);
	}
}

#endif
