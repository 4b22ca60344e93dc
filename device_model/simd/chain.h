/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Element-wise chains, and reductions of their rows. The loops are written once. They take a
 * recipe: a constant list of operations, which makes a fused loop of them, or ANY_CHAIN to
 * interpret.
 */
#ifndef VD_CHAIN_H
#define VD_CHAIN_H

#include "convert.h"
#include "reduce.h"
#include "step.h"

#define ANY_CHAIN U64_MAX
#define RECIPE_STEPS 8
/* The vectors that a fused loop takes at once. A group starts with the first partial result. */
#define GROUP_VECTORS (PARTIALS > 4 ? PARTIALS : 4)
#define GROUP (GROUP_VECTORS * LANES)

/*
 * A strip's values are at base + (column & moves). Those that do not move are a whole strip long.
 */
struct cursor {
	const float *base;
	size_t moves;
};

/* Cursors go by enum vdavinci_step_arg; the chain's starting value takes the place of NONE. */
#define START VDAVINCI_ARG_NONE
#define FIRST_IMMEDIATE (VDAVINCI_ARG_INPUT3 + 1)

struct walk {
	const struct vd_chain_job *job;
	u32 length;
	u32 sources; /* up to the last that is present */
	struct {
		u8 op, x, y;
	} step[VDAVINCI_MAX_STEPS];
	struct cursor cursors[FIRST_IMMEDIATE + VDAVINCI_MAX_STEPS];
};

static __always_inline const float *locate(const struct walk *walk, u32 arg, size_t column)
{
	return walk->cursors[arg].base + (column & walk->cursors[arg].moves);
}

static __always_inline struct cursor repeated(float *strip, vfloat value, u32 count)
{
	UNROLL
	for (size_t i = 0; i < count; i++)
		store_floats(strip + i * LANES, value);
	return (struct cursor){ strip, 0 };
}

static void begin_walk(struct walk *walk, const struct vd_chain_job *job)
{
	walk->job = job;
	walk->sources = 1 + VDAVINCI_MAX_INPUTS;
	while (!job->sources[walk->sources - 1].type)
		walk->sources--;
	walk->length = job->chain ? job->chain->length : 0;
	walk->cursors[VDAVINCI_ARG_SAVED] = (struct cursor){ job->scratch->saved, 0 };
	for (u32 s = 0; s < walk->length; s++) {
		const struct vdavinci_step *step = &job->chain->step[s];

		walk->step[s].op = step->op;
		walk->step[s].x = step->x == VDAVINCI_ARG_IMMEDIATE ? FIRST_IMMEDIATE + s : step->x;
		walk->step[s].y = step->y == VDAVINCI_ARG_IMMEDIATE ? FIRST_IMMEDIATE + s : step->y;
		if (step->x == VDAVINCI_ARG_IMMEDIATE || step->y == VDAVINCI_ARG_IMMEDIATE)
			walk->cursors[FIRST_IMMEDIATE + s] = repeated(job->scratch->immediate[s],
								      splat_from(&step->immediate),
								      VD_CHAIN_VECTORS);
	}
}

static noinline struct cursor short_row(float *strip, const float *first, u32 columns)
{
	return repeated(strip, load_first(first, columns), 1);
}

static __always_inline void aim_at_row(struct walk *walk, u32 row, u32 count)
{
	const struct vd_chain_job *job = walk->job;

	for (u32 source = 0; source < walk->sources; source++) {
		const struct vd_view *view = &job->sources[source];
		struct cursor *cursor =
			&walk->cursors[source ? VDAVINCI_ARG_INPUT0 + source - 1 : START];
		const float *first = (const float *)vd_view_at(view, 0, row, 0).base;
		float *strip = job->scratch->repeated[source];

		if (!view->type)
			continue;
		if (!view->stride[VDAVINCI_COLUMN])
			*cursor = repeated(strip, splat_from(first), count);
		else if (job->columns < LANES)
			*cursor = short_row(strip, first, job->columns);
		else
			*cursor = (struct cursor){ first, SIZE_MAX };
	}
}

#define RUN_STEP(s, op)                                               \
	run_step(v, count, op, locate(walk, walk->step[s].x, column), \
		 locate(walk, walk->step[s].y, column), scratch)
#define RUN_RECIPE_STEP(s) \
	((u8)(recipe >> 8 * (s)) ? RUN_STEP(s, (u8)(recipe >> 8 * (s))) : (void)0)

static __always_inline void evaluate(vfloat *v, u32 count, const struct walk *walk, size_t column,
				     struct vd_chain_scratch *scratch, u64 recipe)
{
	const float *start = locate(walk, START, column);

	EACH(ARG(start));
	for (u32 s = 0; recipe == ANY_CHAIN && s < walk->length; s++)
		RUN_STEP(s, walk->step[s].op);
	if (recipe == ANY_CHAIN)
		return;
	/* Not a loop, so that it folds at any level of optimisation. */
	RUN_RECIPE_STEP(0);
	RUN_RECIPE_STEP(1);
	RUN_RECIPE_STEP(2);
	RUN_RECIPE_STEP(3);
	RUN_RECIPE_STEP(4);
	RUN_RECIPE_STEP(5);
	RUN_RECIPE_STEP(6);
	RUN_RECIPE_STEP(7);
}

static __always_inline u32 last_step(u64 recipe)
{
	return recipe >> (63 - __builtin_clzll(recipe | 1)) / 8 * 8;
}

static __always_inline void store_strip(float *dst, vfloat *v, u32 count, bool streaming,
					u64 recipe)
{
	vint unordered = {};

	UNROLL
	for (u32 i = 0; i < count; i += 2)
		unordered |= either_is_nan(v[i], v[i + 1]);
	/* An exponential's NaNs are canonical already. */
	if (last_step(recipe) != VDAVINCI_STEP_EXP && unlikely(any(unordered))) {
		EACH(canonical(v[i]));
	}
	if (streaming) {
		EACH((stream_floats(dst + (size_t)i * LANES, v[i]), v[i]));
	} else {
		EACH((store_floats(dst + (size_t)i * LANES, v[i]), v[i]));
	}
}

static __always_inline void accumulate(vfloat *partial, const vfloat *v, u32 count, u32 kind)
{
	UNROLL
	for (u32 i = 0; i < count; i++)
		partial[i % PARTIALS] = combine(partial[i % PARTIALS], v[i], kind);
}

/* Whole strips of @count vectors, from @column on. Returns where they end. */
static __always_inline size_t run_strips(const struct walk *walk, size_t column, u32 count,
					 float *dst, vfloat *partial, u64 recipe, u32 kind)
{
	bool streaming = walk->job->streaming && (unsigned long)dst % VD_CACHE_LINE == 0;
	struct vd_chain_scratch *scratch = walk->job->scratch;
	size_t columns = walk->job->columns;

	for (; column + (size_t)count * LANES <= columns; column += (size_t)count * LANES) {
		vfloat v[VD_CHAIN_VECTORS];

		evaluate(v, count, walk, column, scratch, recipe);
		if (kind)
			accumulate(partial, v, count, kind);
		if (dst)
			store_strip(dst + column, v, count, streaming, recipe);
	}
	return column;
}

/*
 * What is left after the groups goes to @end. A ragged last vector overlaps the one before it, so
 * this comes before anything is stored: the output may be a source.
 */
static __always_inline void evaluate_end(const struct walk *walk, float *end, u64 recipe)
{
	u32 columns = walk->job->columns, first = columns / GROUP * GROUP,
	    last = columns < LANES ? 0 : columns - LANES;

	for (u32 next = first; next < columns; next += LANES) {
		u32 column = min(next, last);
		vfloat v;

		evaluate(&v, 1, walk, column, walk->job->scratch, recipe);
		store_floats(end + (s32)(column - first), canonical(v));
	}
}

static __always_inline void store_end(float *dst, const float *end, u32 columns)
{
	u32 first = columns / GROUP * GROUP;

	if (columns < LANES)
		copy_short(dst, end, columns * sizeof(float));
	for (u32 next = first; columns >= LANES && next < columns; next += LANES) {
		u32 column = min(next, columns - LANES);

		store_floats(dst + column, load_floats(end + (s32)(column - first)));
	}
}

static __always_inline void run_row(const struct walk *walk, u32 row, u64 recipe, u32 kind)
{
	const struct vd_chain_job *job = walk->job;
	float *dst = (float *)vd_view_at(&job->dst, 0, row, 0).base;
	float *end = job->scratch->end + VD_MAX_LANES;
	vfloat partial[PARTIALS], v[GROUP_VECTORS];
	const u32 count = GROUP_VECTORS, rest = job->columns % GROUP;
	size_t column = 0;

	if (rest)
		evaluate_end(walk, end, recipe);
	for (u32 i = rest; kind && rest && i < GROUP; i += LANES)
		store_floats(end + i, neutral(kind));
	UNROLL
	for (size_t i = 0; i < PARTIALS; i++)
		partial[i] = job->resume ? load_floats(job->scratch->carry + i * LANES) :
					   neutral(kind);

	if (recipe == ANY_CHAIN)
		column = run_strips(walk, column, VD_CHAIN_VECTORS, dst, partial, recipe, kind);
	run_strips(walk, column, GROUP_VECTORS, dst, partial, recipe, kind);
	if (dst && rest)
		store_end(dst, end, job->columns);
	if (!kind)
		return;

	if (rest) {
		EACH(load_floats(end + (size_t)i * LANES));
		accumulate(partial, v, count, kind);
	}
	UNROLL
	for (size_t i = 0; i < PARTIALS; i++)
		store_floats(job->scratch->carry + i * LANES, partial[i]);
	fold_vectors(partial, PARTIALS, kind);
	job->totals[row] = canonical(fold_lanes(partial, 1, kind))[0];
}

static __always_inline void run_rows(struct walk *walk, u64 recipe, u32 kind)
{
	for (u32 row = 0; row < walk->job->rows; row++) {
		aim_at_row(walk, row, recipe == ANY_CHAIN ? VD_CHAIN_VECTORS : GROUP_VECTORS);
		run_row(walk, row, recipe, kind);
	}
}

#endif
