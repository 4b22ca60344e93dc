/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Chooses the loop for a chain. A fused one gives the same bits as the interpreter, only sooner. */
#ifndef VD_RECIPES_H
#define VD_RECIPES_H

#include "chain.h"

/* The first operation is the lowest byte, and those that are left out are zero. */
#define VDAVINCI_STEP_ 0
#define PACK_STEPS(a, b, c, d, e, f, g, h, ...)                                                \
	((u64)VDAVINCI_STEP_##a | (u64)VDAVINCI_STEP_##b << 8 | (u64)VDAVINCI_STEP_##c << 16 | \
	 (u64)VDAVINCI_STEP_##d << 24 | (u64)VDAVINCI_STEP_##e << 32 |                         \
	 (u64)VDAVINCI_STEP_##f << 40 | (u64)VDAVINCI_STEP_##g << 48 |                         \
	 (u64)VDAVINCI_STEP_##h << 56)

/* The chains that are worth a loop of their own: a name, a reduction and the operations. */
/* clang-format off */
#define RECIPES(X) \
	X(sum, SUM, ) \
	X(least, MIN, ) \
	X(greatest, MAX, ) \
	X(add, NONE, ADD) \
	X(multiply, NONE, MUL) \
	X(rectify, NONE, MAX) \
	X(add_product, NONE, ADD_PRODUCT) \
	X(multiply_add, NONE, MUL_ADD) \
	X(exp, NONE, EXP) \
	X(tanh, NONE, TANH) \
	X(biased_greatest, MAX, ADD) \
	X(softmax, SUM, SUB, EXP) \
	X(log_softmax, NONE, SUB, SUB) \
	X(squares, SUM, SAVE, MUL) \
	X(variance, SUM, SUB, SAVE, MUL) \
	X(rms_norm, NONE, MUL, MUL) \
	X(norm, NONE, SUB, MUL, MUL_ADD) \
	X(batch_norm, NONE, SUB, MUL_ADD) \
	X(hard_swish, NONE, SAVE, ADD, MAX, MIN, DIV, MUL) \
	X(standardise, NONE, SUB, MUL) \
	X(rectified_norm, NONE, MUL_ADD, MAX) \
	X(quantise, NONE, ROUND) \
	X(quantise_about, NONE, ROUND, ADD) \
	X(requantise, NONE, ROUND, MAX, MIN, MUL) \
	X(requantised_sum, NONE, ROUND, MAX, MIN, MUL, ADD, DIV, ROUND) \
	X(quantised_sum, NONE, ROUND, MAX, MIN, MUL, ADD_PRODUCT, DIV, ROUND) \
	X(quantised_sum_about, NONE, ROUND, MAX, MIN, MUL, ADD_PRODUCT, SUB, DIV, ROUND) \
	X(first_match, MIN, EQUAL, SAVE, LOAD, EQUAL, GREATER, SELECT) \
	X(sigmoid, NONE, MUL, EXP, ADD, RECIPROCAL) \
	X(silu, NONE, SAVE, MUL, EXP, ADD, RECIPROCAL, MUL) \
	X(swiglu, NONE, SAVE, MUL, EXP, ADD, RECIPROCAL, MUL, MUL) \
	X(gelu, NONE, SAVE, MUL, ERF, MUL_ADD, MUL) \
	X(biased_gelu, NONE, ADD, SAVE, MUL, ERF, MUL_ADD, MUL) \
	X(gelu_tanh, NONE, SAVE, MUL, MUL, ADD, MUL, TANH, MUL_ADD, MUL)
/* clang-format on */

#define DEFINE_LOOP(name, kind, ...)                                                             \
	static noinline void fused_##name(struct walk *walk)                                     \
	{                                                                                        \
		run_rows(walk, PACK_STEPS(__VA_ARGS__, , , , , , , , ), VDAVINCI_REDUCE_##kind); \
	}
#define TRY_LOOP(name, kind, ...)                                \
	if (recipe == PACK_STEPS(__VA_ARGS__, , , , , , , , ) && \
	    job->reduction == VDAVINCI_REDUCE_##kind)            \
		loop = fused_##name;

RECIPES(DEFINE_LOOP)

static noinline void interpret_chain(struct walk *walk)
{
	run_rows(walk, ANY_CHAIN, walk->job->reduction);
}

static void chain(const struct vd_chain_job *job)
{
	void (*loop)(struct walk *walk) = interpret_chain;
	struct walk walk;
	u64 recipe = 0;

	begin_walk(&walk, job);
	for (u32 s = walk.length; s--;)
		recipe = recipe << 8 | walk.step[s].op;
	/* The baseline level stays the plain reference. */
	if (LEVEL_FEATURES && walk.length <= RECIPE_STEPS) {
		RECIPES(TRY_LOOP)
	}
	loop(&walk);
	if (job->streaming)
		end_streaming();
}

#endif
