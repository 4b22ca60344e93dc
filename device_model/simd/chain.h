/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Element-wise chains. */
#ifndef VD_CHAIN_H
#define VD_CHAIN_H

#include "convert.h"
#include "functions.h"

/* Where a step finds an argument. Vector i of a strip is at base[(column & moves) + i * step]. */
struct cursor {
	const float *base;
	u32 moves;
	u32 step;
};

/* Cursors go by enum vdavinci_step_arg; the chain's starting value takes the place of NONE. */
#define START VDAVINCI_ARG_NONE
#define CURSORS (VDAVINCI_ARG_INPUT3 + 1)

#define EACH(expression)                \
	UNROLL                          \
	for (u32 i = 0; i < count; i++) \
	v[i] = (expression)
#define ARG(cursor) load_floats((cursor).base + (size_t)i * (cursor).step)

static __always_inline struct cursor locate(const struct cursor *cursors, u32 arg, u32 column,
					    const float *immediate)
{
	struct cursor cursor = cursors[arg];

	cursor.base = arg == VDAVINCI_ARG_IMMEDIATE ? immediate :
						      cursor.base + (column & cursor.moves);
	return cursor;
}

#define APPLY(expression)                                     \
	for (size_t i = 0; i < count; i++) {                  \
		vfloat v = load_floats(values + i * LANES);   \
		store_floats(values + i * LANES, expression); \
	}                                                     \
	break

/* The functions that are too long to have a copy for each vector of a strip. */
static noinline void run_long_step(float *values, u32 count, u32 op, struct cursor x)
{
	/* clang-format off */
	switch (op) {
	case VDAVINCI_STEP_LOG:		APPLY(logarithm(v));
	case VDAVINCI_STEP_LOG1P:	APPLY(logarithm_of_successor(v));
	case VDAVINCI_STEP_EXPM1:	APPLY(exponential_less_one(v));
	case VDAVINCI_STEP_TANH:	APPLY(hyperbolic_tangent(v));
	case VDAVINCI_STEP_SIN:		APPLY(sine(v, 0));
	case VDAVINCI_STEP_COS:		APPLY(sine(v, 1));
	case VDAVINCI_STEP_ERF:		APPLY(error_function(v));
	default:			APPLY(power(v, ARG(x)));
	}
	/* clang-format on */
}

static __always_inline void run_step(vfloat *v, u32 count, u32 op, struct cursor x, struct cursor y,
				     struct vd_chain_scratch *scratch)
{
	const vfloat zero = {}, one = splat(1);

	/* clang-format off */
	switch (op) {
	case VDAVINCI_STEP_ABS:		EACH(absolute(v[i])); break;
	case VDAVINCI_STEP_RECIPROCAL:	EACH(one / v[i]); break;
	case VDAVINCI_STEP_SQRT:	EACH(square_root(v[i])); break;
	case VDAVINCI_STEP_ROUND:	EACH(round_to_even(v[i])); break;
	case VDAVINCI_STEP_EXP:		EACH(exponential(v[i])); break;
	case VDAVINCI_STEP_LOAD:	EACH(ARG(x)); break;
	case VDAVINCI_STEP_ADD:		EACH(v[i] + ARG(x)); break;
	case VDAVINCI_STEP_SUB:		EACH(v[i] - ARG(x)); break;
	case VDAVINCI_STEP_MUL:		EACH(v[i] * ARG(x)); break;
	case VDAVINCI_STEP_DIV:		EACH(v[i] / ARG(x)); break;
	case VDAVINCI_STEP_MIN:		EACH(minimum(v[i], ARG(x))); break;
	case VDAVINCI_STEP_MAX:		EACH(maximum(v[i], ARG(x))); break;
	case VDAVINCI_STEP_LESS:	EACH(pick(v[i] < ARG(x), one, zero)); break;
	case VDAVINCI_STEP_EQUAL:	EACH(pick(v[i] == ARG(x), one, zero)); break;
	case VDAVINCI_STEP_ADD_PRODUCT:	EACH(multiply_add(ARG(x), ARG(y), v[i])); break;
	case VDAVINCI_STEP_MUL_ADD:	EACH(multiply_add(v[i], ARG(x), ARG(y))); break;
	case VDAVINCI_STEP_SELECT:	EACH(pick(v[i] != zero, ARG(x), ARG(y))); break;
	case VDAVINCI_STEP_FLOOR:	EACH(round_down(v[i])); break;
	case VDAVINCI_STEP_GREATER:	EACH(pick(v[i] > ARG(x), one, zero)); break;
	case VDAVINCI_STEP_AT_MOST:	EACH(pick(v[i] <= ARG(x), one, zero)); break;
	case VDAVINCI_STEP_AT_LEAST:	EACH(pick(v[i] >= ARG(x), one, zero)); break;
	case VDAVINCI_STEP_SCALE2:	EACH(add_to_exponent(v[i], ARG(x))); break;
	case VDAVINCI_STEP_SAVE:	EACH((store_floats(scratch->saved + (size_t)i * LANES, v[i]), v[i])); break;
	default:
		EACH((store_floats(scratch->spilled + (size_t)i * LANES, v[i]), v[i]));
		run_long_step(scratch->spilled, count, op, x);
		EACH(load_floats(scratch->spilled + (size_t)i * LANES));
	}
	/* clang-format on */
}

static __always_inline void run_strip(const struct vd_chain_job *job, const struct cursor *cursors,
				      u32 column, float *dst, u32 count)
{
	const struct vdavinci_chain *steps = job->chain;
	struct cursor start = locate(cursors, START, column, NULL);
	vfloat v[VD_CHAIN_VECTORS];

	EACH(ARG(start));
	for (u32 s = 0; s < steps->length; s++) {
		const struct vdavinci_step *step = &steps->step[s];
		const float *immediate = job->scratch->immediate[s];

		run_step(v, count, step->op, locate(cursors, step->x, column, immediate),
			 locate(cursors, step->y, column, immediate), job->scratch);
	}
	EACH(canonical(v[i]));
	if (count > 1 && job->streaming && (unsigned long)dst % VD_CACHE_LINE == 0) {
		EACH((stream_floats(dst + (size_t)i * LANES, v[i]), v[i]));
	} else {
		EACH((store_floats(dst + (size_t)i * LANES, v[i]), v[i]));
	}
}

static noinline void run_vector(const struct vd_chain_job *job, const struct cursor *cursors,
				u32 column, float *dst)
{
	run_strip(job, cursors, column, dst, 1);
}

/* Source 0 is the starting value, and the others are the inputs. */
static __always_inline struct cursor *cursor_of(struct cursor *cursors, u32 source)
{
	return &cursors[source ? VDAVINCI_ARG_INPUT0 + source - 1 : START];
}

static __always_inline void aim_at_row(const struct vd_chain_job *job, struct cursor *cursors,
				       u32 row)
{
	UNROLL
	for (u32 source = 0; source <= VDAVINCI_MAX_INPUTS; source++) {
		const struct vd_view *view = source ? &job->input[source - 1] : &job->src;
		float *lanes = job->scratch->lanes[source];
		const float *first;

		if (!view->type)
			continue;
		first = (const float *)(view->base + row * view->stride[VDAVINCI_ROW]);
		if (view->stride[VDAVINCI_COLUMN]) {
			*cursor_of(cursors, source) = (struct cursor){ first, U32_MAX, LANES };
		} else {
			store_floats(lanes, splat_from(first));
			*cursor_of(cursors, source) = (struct cursor){ lanes, 0, 0 };
		}
	}
}

static void run_ragged_end(const struct vd_chain_job *job, struct cursor *cursors, u32 column,
			   float *dst)
{
	u32 count = job->columns - column;
	float result[LANES];

	for (u32 source = 0; source <= VDAVINCI_MAX_INPUTS; source++) {
		struct cursor *cursor = cursor_of(cursors, source);
		float *lanes = job->scratch->lanes[source];

		if (!cursor->moves)
			continue;
		store_floats(lanes, load_first(cursor->base + column, count));
		*cursor = (struct cursor){ lanes, 0, 0 };
	}
	run_vector(job, cursors, 0, result);
	copy_short(dst, result, count * sizeof(float));
}

static void chain(const struct vd_chain_job *job)
{
	struct cursor cursors[CURSORS] = {
		[VDAVINCI_ARG_SAVED] = { job->scratch->saved, 0, LANES },
	};
	u32 columns = job->columns;

	for (u32 s = 0; s < job->chain->length; s++)
		store_floats(job->scratch->immediate[s],
			     splat_from(&job->chain->step[s].immediate));

	for (u32 row = 0; row < job->rows; row++) {
		float *dst = (float *)vd_view_at(&job->dst, 0, row, 0).base;
		u32 column = 0;

		aim_at_row(job, cursors, row);
		for (; column + VD_CHAIN_VECTORS * LANES <= columns;
		     column += VD_CHAIN_VECTORS * LANES)
			run_strip(job, cursors, column, dst + column, VD_CHAIN_VECTORS);
		if (column + VD_CHAIN_VECTORS / 2 * LANES <= columns) {
			run_strip(job, cursors, column, dst + column, VD_CHAIN_VECTORS / 2);
			column += VD_CHAIN_VECTORS / 2 * LANES;
		}
		for (; column + LANES <= columns; column += LANES)
			run_vector(job, cursors, column, dst + column);
		if (column < columns)
			run_ragged_end(job, cursors, column, dst + column);
	}
	if (job->streaming)
		end_streaming();
}

#endif
