/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A chain in I64 lanes: for indices, masks and counts, which binary32 would round. The low bits of
 * a sum or a product depend on no higher ones, so a chain of only those gets lanes as narrow as its
 * output.
 */
#ifndef VD_INTEGER_H
#define VD_INTEGER_H

#include "lanes.h"

/* The rows of the scratch area go by enum vdavinci_step_arg; NONE's is for the starting value. */
#define START VDAVINCI_ARG_NONE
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

/* The vector at some offset is at @first + (offset & @mask), so a zero mask repeats one. */
struct integers {
	const u8 *first;
	size_t mask;
};

struct integer_step {
	u8 *out;
	struct integers v, x, y;
	size_t bytes;
};

#define LANES_OF(arg) READ_AS(lanes, step.arg.first + (at & step.arg.mask))
#define V LANES_OF(v)
#define X LANES_OF(x)
#define Y LANES_OF(y)
#define SET_ALL(value)                                            \
	for (size_t at = 0; at < step.bytes; at += sizeof(lanes)) \
		WRITE_AS(lanes, step.out + at, value);            \
	break
#define EITHER(mask, chosen, other)                          \
	({                                                   \
		lanes chooses = (mask);                      \
		(chooses & (chosen)) | (~chooses & (other)); \
	})

static bool wraps(u32 op)
{
	return op == VDAVINCI_STEP_SAVE || op == VDAVINCI_STEP_ADD_PRODUCT ||
	       op == VDAVINCI_STEP_MUL_ADD || (op >= VDAVINCI_STEP_LOAD && op <= VDAVINCI_STEP_MUL);
}

/* clang-format off */
#define WRAPPING_STEPS(type) \
static void wrap_##type(u32 op, const struct integer_step *given) \
{ \
	typedef type lanes __attribute__((vector_size(sizeof(vfloat)))); \
	const struct integer_step step = *given; \
 \
	switch (op) { \
	case VDAVINCI_STEP_LOAD:	SET_ALL(X); \
	case VDAVINCI_STEP_ADD:		SET_ALL(V + X); \
	case VDAVINCI_STEP_SUB:		SET_ALL(V - X); \
	case VDAVINCI_STEP_MUL:		SET_ALL(V * X); \
	case VDAVINCI_STEP_ADD_PRODUCT:	SET_ALL(X * Y + V); \
	case VDAVINCI_STEP_MUL_ADD:	SET_ALL(V * X + Y); \
	default:			SET_ALL(V); \
	} \
}
WRAPPING_STEPS(u8)
WRAPPING_STEPS(u16)
WRAPPING_STEPS(u32)
WRAPPING_STEPS(u64)

#define EACH_LONG(function) \
	SET_ALL(({ \
		lanes left = V, right = X; \
		for (size_t i = 0; i < LANES / 2; i++) \
			left[i] = function(left[i], right[i]); \
		left; \
	}))

static void step_longs(u32 op, const struct integer_step *given)
{
	typedef s64 lanes __attribute__((vector_size(sizeof(vfloat))));
	typedef u64 wrapping __attribute__((vector_size(sizeof(vfloat))));
	const struct integer_step step = *given;

	switch (op) {
	case VDAVINCI_STEP_ABS:		SET_ALL(EITHER(V < 0, (lanes)-(wrapping)V, V));
	case VDAVINCI_STEP_DIV:		EACH_LONG(quotient);
	case VDAVINCI_STEP_POW:		EACH_LONG(integer_power);
	case VDAVINCI_STEP_MIN:		SET_ALL(EITHER(V < X, V, X));
	case VDAVINCI_STEP_MAX:		SET_ALL(EITHER(V > X, V, X));
	case VDAVINCI_STEP_LESS:	SET_ALL((V < X) & 1);
	case VDAVINCI_STEP_EQUAL:	SET_ALL((V == X) & 1);
	case VDAVINCI_STEP_GREATER:	SET_ALL((V > X) & 1);
	case VDAVINCI_STEP_AT_MOST:	SET_ALL((V <= X) & 1);
	case VDAVINCI_STEP_AT_LEAST:	SET_ALL((V >= X) & 1);
	case VDAVINCI_STEP_SELECT:	SET_ALL(EITHER(V == 0, Y, X));
	default:			wrap_u64(op, given);
	}
}
/* clang-format on */
#undef V
#undef X
#undef Y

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

static bool fills_lanes(const struct vd_view *view, u32 size)
{
	return view->size == size && vd_view_is_dense(view) && view->type != VDAVINCI_TYPE_BOOL;
}

static u32 lane_size(const struct vd_chain_job *job)
{
	bool narrow = !job->reduction && fills_lanes(&job->dst, job->dst.size);

	for (u32 i = 0; i <= VDAVINCI_MAX_INPUTS; i++)
		narrow &= !job->sources[i].stride[VDAVINCI_COLUMN] ||
			  fills_lanes(&job->sources[i], job->dst.size);
	for (u32 i = 0; job->chain && i < job->chain->length; i++)
		narrow &= wraps(job->chain->step[i].op);
	return narrow ? job->dst.size : sizeof(s64);
}

/* Some columns of a row, in lanes of @size bytes. */
struct integer_chunk {
	u32 row, column, count, size;
	bool whole; /* vectors, so operands can be used in place */
};

static struct integers repeated_integer(s64 *scratch, u64 value, u32 size)
{
	value &= U64_MAX >> (64 - 8 * size);
	for (; size < sizeof(value); size *= 2)
		value |= value << 8 * size;
	for (u32 i = 0; i < LANES / 2; i++)
		scratch[i] = value;
	return (struct integers){ (u8 *)scratch, 0 };
}

static __always_inline struct integers fetch_integers(s64 *scratch, const struct vd_view *view,
						      const struct integer_chunk *chunk)
{
	const u8 *first = vd_view_at(view, 0, chunk->row, chunk->column).base;

	if (!view->stride[VDAVINCI_COLUMN]) {
		load_longs(scratch, *view, chunk->row, 0, 1, true);
		return repeated_integer(scratch, *scratch, chunk->size);
	}
	if (fills_lanes(view, chunk->size))
		return (struct integers){ chunk->whole ? first :
							 memcpy(scratch, first,
								(size_t)chunk->count * chunk->size),
					  SIZE_MAX };
	if (vd_view_is_dense(view))
		load_longs(scratch, *view, chunk->row, chunk->column, chunk->count, true);
	else
		load_longs(scratch, *view, chunk->row, chunk->column, chunk->count, false);
	return (struct integers){ (u8 *)scratch, SIZE_MAX };
}

/* Returns the results, which are at @out unless no step has had to make them. */
static const u8 *run_integer_steps(const struct vd_chain_job *job,
				   const struct integer_chunk *chunk, u8 *out)
{
	static void (*const by_size[])(u32 op,
				       const struct integer_step *step) = { wrap_u8, wrap_u16,
									    wrap_u32, step_longs };
	void (*run)(u32 op, const struct integer_step *step) = by_size[__builtin_ctz(chunk->size)];
	s64(*rows)[VD_INTEGER_CHUNK] = job->scratch->integers;
	const u32 length = job->chain ? job->chain->length : 0;
	struct integer_step next = { .bytes = (size_t)chunk->count * chunk->size };
	struct integers args[VALUE];

	args[START] = args[VDAVINCI_ARG_SAVED] =
		(struct integers){ (u8 *)rows[VDAVINCI_ARG_SAVED], SIZE_MAX };
	next.v = fetch_integers(rows[START], &job->sources[0], chunk);
	for (u32 i = VDAVINCI_ARG_INPUT0; length && i < VALUE; i++) {
		if (job->sources[1 + i - VDAVINCI_ARG_INPUT0].type)
			args[i] = fetch_integers(rows[i],
						 &job->sources[1 + i - VDAVINCI_ARG_INPUT0], chunk);
	}
	for (u32 i = 0; i < length; i++) {
		const struct vdavinci_step *step = &job->chain->step[i];
		bool saves = step->op == VDAVINCI_STEP_SAVE;

		if (step->x == VDAVINCI_ARG_IMMEDIATE || step->y == VDAVINCI_ARG_IMMEDIATE)
			args[VDAVINCI_ARG_IMMEDIATE] =
				repeated_integer(rows[VDAVINCI_ARG_IMMEDIATE],
						 vd_float_to_long(step->immediate), chunk->size);
		next.x = args[step->x];
		next.y = args[step->y];
		next.out = saves	   ? (u8 *)rows[VDAVINCI_ARG_SAVED] :
			   i + 1 == length ? out :
					     (u8 *)rows[VALUE];
		run(step->op, &next);
		if (!saves)
			next.v = (struct integers){ next.out, SIZE_MAX };
	}
	if (next.v.mask)
		return next.v.first;
	next.out = out;
	run(VDAVINCI_STEP_SAVE, &next);
	return out;
}

static s64 run_integer_chunk(const struct vd_chain_job *job, const struct integer_chunk *chunk,
			     s64 total)
{
	u8 *dst = vd_view_at(&job->dst, 0, chunk->row, chunk->column).base;
	bool in_lanes = fills_lanes(&job->dst, chunk->size);
	const void *results = run_integer_steps(
		job, chunk, in_lanes && chunk->whole ? dst : (u8 *)job->scratch->integers[VALUE]);

	total = reduce_longs(job->reduction, total, results, chunk->count);
	if (in_lanes && results != dst)
		memmove(dst, results, (size_t)chunk->count * chunk->size);
	else if (!in_lanes && vd_view_is_dense(&job->dst))
		store_longs(job->dst, chunk->row, chunk->column, results, chunk->count, true);
	else if (!in_lanes)
		store_longs(job->dst, chunk->row, chunk->column, results, chunk->count, false);
	return total;
}

static void integer_chain(const struct vd_chain_job *job, const struct vd_view *reduced)
{
	static const s64 identity[] = { 0, 0, LLONG_MAX, LLONG_MIN };
	struct integer_chunk chunk = { .size = lane_size(job) };
	const u32 most = sizeof(*job->scratch->integers) / chunk.size,
		  lanes = sizeof(vfloat) / chunk.size;

	for (chunk.row = 0; chunk.row < job->rows; chunk.row++) {
		s64 total = identity[job->reduction];

		for (chunk.column = 0; chunk.column < job->columns; chunk.column += chunk.count) {
			chunk.count = min(most, job->columns - chunk.column);
			chunk.whole = !(chunk.count & (lanes - 1));
			total = run_integer_chunk(job, &chunk, total);
			vd_allow_preemption();
		}
		store_longs(*reduced, chunk.row, 0, &total, 1, true);
	}
}

#endif
