/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* One step of a chain, on a strip of vectors. With a constant operation, the switch folds away. */
#ifndef VD_STEP_H
#define VD_STEP_H

#include "functions.h"

#define EACH(expression) EACH_OF(v, expression)
#define IN_GROUPS(function, ...)                             \
	UNROLL                                               \
	for (u32 first = 0; first < count; first += ABREAST) \
	function(v + first, count < ABREAST ? count : ABREAST, ##__VA_ARGS__)
#define ARG(strip) load_floats((strip) + (size_t)i * LANES)

#define APPLY(expression)                                     \
	for (size_t i = 0; i < count; i++) {                  \
		vfloat v = load_floats(values + i * LANES);   \
		store_floats(values + i * LANES, expression); \
	}                                                     \
	break

/* The functions that are too long to have a copy for each vector of a strip. */
static noinline void run_long_step(float *values, u32 count, u32 op, const float *x)
{
	/* clang-format off */
	switch (op) {
	case VDAVINCI_STEP_LOG:		APPLY(logarithm(v));
	case VDAVINCI_STEP_LOG1P:	APPLY(logarithm_of_successor(v));
	case VDAVINCI_STEP_EXPM1:	APPLY(exponential_less_one(v));
	case VDAVINCI_STEP_SIN:		APPLY(sine(v, 0));
	case VDAVINCI_STEP_COS:		APPLY(sine(v, 1));
	default:			APPLY(power(v, ARG(x)));
	}
	/* clang-format on */
}

static __always_inline void run_step(vfloat *v, u32 count, u32 op, const float *x, const float *y,
				     struct vd_chain_scratch *scratch)
{
	const vfloat zero = {}, one = splat(1);

	/* clang-format off */
	switch (op) {
	case VDAVINCI_STEP_ABS:		EACH(absolute(v[i])); break;
	case VDAVINCI_STEP_RECIPROCAL:	EACH(one / v[i]); break;
	case VDAVINCI_STEP_SQRT:	EACH(square_root(v[i])); break;
	case VDAVINCI_STEP_ROUND:	EACH(round_to_even(v[i])); break;
	case VDAVINCI_STEP_EXP:		IN_GROUPS(exponential_of_each); break;
	case VDAVINCI_STEP_TANH:	IN_GROUPS(tanh_or_erf_of_each, false); break;
	case VDAVINCI_STEP_ERF:		IN_GROUPS(tanh_or_erf_of_each, true); break;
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
	case VDAVINCI_STEP_FLOOR:	EACH(round_below(v[i])); break;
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

#endif
