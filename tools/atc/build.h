/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Adds operations to the graph. Each checks its operands and infers its result's shape. */
#ifndef BUILD_H
#define BUILD_H

#include <math.h>

#include "graph.h"
#include "libruntime/operators/formulas.h"

#define SUM VDAVINCI_REDUCE_SUM
#define LEAST VDAVINCI_REDUCE_MIN
#define GREATEST VDAVINCI_REDUCE_MAX

/* Constants: passes/fold.c. Each copies its numbers. */
struct tensor *constant(uint32_t type, size_t rank, const int64_t *sizes, const void *numbers);
struct tensor *real(double value);
struct tensor *integer(int64_t value);
/* 0 to @count - 1 as I64, along @axis of @rank. */
struct tensor *iota(int64_t count, size_t axis, size_t rank);
/* Computes a constant now. */
void fold(struct tensor *tensor);
/* The elements of a constant, in row-major order. */
struct ints integers_of(struct tensor *tensor);
const float *reals_of(struct tensor *tensor);
/* Whether it is a constant with one element, which it then stores. */
bool is_number(struct tensor *tensor, float *value);
/* Among the elements of a constant. NaN if one is. */
float largest_magnitude(struct tensor *tensor);

/* Refuses more dimensions than a tensor can have. */
void check_room(size_t rank);

/* One size of a reshape may be -1. */
struct tensor *reshape(struct tensor *x, size_t rank, const int64_t *sizes);
struct tensor *reshape_like(struct tensor *x, const struct view *shape);
struct tensor *insert_axis(struct tensor *x, size_t position);
struct tensor *remove_axis(struct tensor *x, size_t position);
/* A vector, as axis @axis of @rank. */
struct tensor *along(struct tensor *vector, size_t axis, size_t rank);
struct tensor *permute(struct tensor *x, size_t rank, const int64_t *order);
struct tensor *move_axis(struct tensor *x, size_t from, size_t to);
struct tensor *transpose(struct tensor *x);
struct tensor *slice(struct tensor *x, size_t axis, int64_t start, int64_t count, int64_t step);
/* One element of @axis, without that axis. */
struct tensor *element(struct tensor *x, size_t axis, int64_t index);
struct tensor *expand(struct tensor *x, const struct view *shape);
struct view broadcast(struct view a, struct view b);

struct tensor *concat(struct tensor *const *parts, size_t count, size_t axis);
/* For each axis; a negative amount crops. */
struct tensor *pad(struct tensor *x, const int64_t *before, const int64_t *after,
		   struct tensor *value);
/* As plan_indexed(). The index has the table's rank, and broadcasts to it in the other axes. */
struct tensor *gather(struct tensor *table, struct tensor *index, size_t axis);
struct tensor *scatter(struct tensor *table, struct tensor *index, struct tensor *updates,
		       size_t axis);

/* The sources end with NULL, or after five. */
struct tensor *map(uint32_t type, struct tensor *const *sources, const struct vdavinci_step *steps);
#define SOURCES(...) ((struct tensor *[1 + VDAVINCI_MAX_INPUTS]){ __VA_ARGS__ })
#define FN(type, sources, ...) map(type, SOURCES sources, STEPS(__VA_ARGS__))
/* One step of two operands, in the type of @a. */
struct tensor *binary(enum vdavinci_step_op step, struct tensor *a, struct tensor *b);
#define OP(step, a, b) binary(VDAVINCI_STEP_##step, a, b)
struct tensor *cast(struct tensor *x, uint32_t type);
struct tensor *choose(struct tensor *condition, struct tensor *a, struct tensor *b);

/* The reduced axes stay, with size 1. Floats give F32. */
struct tensor *reduce(struct tensor *x, uint32_t axes, enum vdavinci_reduction kind);
struct tensor *mean(struct tensor *x, uint32_t axes);
/* An operation along @axis whose result is like @x. */
struct op *along_axis(enum op_kind kind, struct tensor *x, size_t axis);
/* The weights and the bias may be NULL. */
struct tensor *norm(enum op_kind kind, struct tensor *x, struct tensor *weights,
		    struct tensor *bias, double epsilon);

/* As NumPy's matmul. Of integers, it takes I8 by I8, or U8 by one matrix of I8; and gives I32. */
struct tensor *product(struct tensor *a, struct tensor *b);
/* The same of any integers, without the cube. It wraps in the type of @a. */
struct tensor *wrapping_product(struct tensor *a, struct tensor *b);
/* Images are [N][C][H][W], and the window has its places. Of integers, U8 by I8 gives I32. */
struct tensor *convolve(enum op_kind kind, struct tensor *x, struct tensor *weights,
			struct tensor *bias, const struct window *window, int64_t groups);
struct tensor *pool(struct tensor *x, const struct window *window, enum vdavinci_reduction kind);

/* Integers, and what stands for zero among them: one number, or one for each output channel. */
struct quantised {
	struct tensor *values, *zero;
};

/* Exact sums, as I32: integers.c. The bias may be NULL. */
struct tensor *integer_product(struct quantised a, struct quantised b);
struct tensor *integer_convolution(struct quantised x, struct quantised weights,
				   struct tensor *bias, const struct window *window,
				   int64_t groups);
/* @scale and @zero broadcast to @x. */
struct tensor *quantise(struct tensor *x, struct tensor *scale, struct tensor *zero);
struct tensor *dequantise(struct quantised x, struct tensor *scale, uint32_t type);

#endif
