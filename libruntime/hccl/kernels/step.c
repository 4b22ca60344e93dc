// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code. Sources are combined in the order of their ranks, so all ranks get the same bits. */
#include "step.h"

#include <string.h>
#include <vdavinci/steps.h>
#include <vdavinci/tiling.h>

#define TILE 8192
#define LINE 64

static bool agree(const struct signature *seen, const struct step_args *args)
{
	return seen->round == args->taken_round && seen->count == args->signature.count &&
	       !__builtin_memcmp(&seen->digest, &args->signature.digest, sizeof(uint64_t));
}

[[gnu::noinline]] static void complain(const struct step_args *args)
{
	struct complaint *complaint = (struct complaint *)args->complaint;
	uint64_t ranks = 0;

	if (complaint->ranks)
		return;
	complaint->expected = args->signature;
	complaint->expected.round = args->taken_round;
	for (const uint64_t *check = args->words; check < args->words + 2L * args->checks;
	     check += 2) {
		complaint->seen[check[0]] = *(const struct signature *)check[1];
		ranks |= 1UL << check[0];
	}
	__asm__ volatile("" ::: "memory");
	complaint->ranks = ranks;
}

/* This block's part of @total, in whole cache lines or more. */
static uint64_t share(uint64_t total, uint64_t *end)
{
	uint64_t each =
		((total + vd_block_count() - 1) / vd_block_count() + LINE - 1) / LINE * LINE;

	*end = vd_min(total, each * (vd_block_index() + 1));
	return each * vd_block_index();
}

static void copy(uint64_t to, uint64_t from, uint64_t size, bool streams)
{
	if (!streams) {
		memcpy((void *)to, (const void *)from, size);
		return;
	}
	struct vdavinci_copy piece = { .shape = { 1, 1 },
				       .dst = vd_rows((void *)to, VDAVINCI_TYPE_U8, 0),
				       .src = vd_rows((void *)from, VDAVINCI_TYPE_U8, 0) };

	piece.dst.flags = VDAVINCI_OPERAND_STREAMING;
	for (; size; size -= piece.shape[VDAVINCI_COLUMN]) {
		piece.shape[VDAVINCI_COLUMN] = vd_min(size, VDAVINCI_MAX_TILE_ELEMENTS);
		vd_copy(&piece);
		piece.dst.address += VDAVINCI_MAX_TILE_ELEMENTS;
		piece.src.address += VDAVINCI_MAX_TILE_ELEMENTS;
	}
}

/* An instruction takes five sources. More pass through local memory, which keeps all their bits. */
static void reduce_tile(const struct step_args *args, const uint64_t *sources, uint64_t offset,
			uint32_t count)
{
	const bool integers = args->type > VDAVINCI_TYPE_BF16;
	const uint32_t wide = integers ? VDAVINCI_TYPE_I64 : VDAVINCI_TYPE_F32;
	VD_ALIGNED uint64_t partial[TILE];
	struct vdavinci_vector vector;

	memset(&vector, 0, sizeof(vector));
	vector.shape[VDAVINCI_PLANE] = vector.shape[VDAVINCI_ROW] = 1;
	vector.shape[VDAVINCI_COLUMN] = count;
	vector.chain.lane_type = integers;
	vd_set(&vector.src, (void *)(sources[0] + offset), args->type, 0, 1);
	for (uint32_t next = 1, left = args->sources - 1;;
	     next += VDAVINCI_MAX_INPUTS, left -= VDAVINCI_MAX_INPUTS) {
		vector.chain.length = 0;
		for (uint32_t i = 0; i < vd_min(left, VDAVINCI_MAX_INPUTS); i++) {
			vd_set(&vector.chain.input[i], (void *)(sources[next + i] + offset),
			       args->type, 0, 1);
			vd_step(&vector.chain, args->step, VDAVINCI_ARG_INPUT0 + (int)i, 0, 0);
		}
		if (left <= VDAVINCI_MAX_INPUTS)
			break;
		vd_set(&vector.dst, partial, wide, 0, 1);
		vd_map(&vector);
		vd_set(&vector.src, partial, wide, 0, 1);
		memset(vector.chain.input, 0, sizeof(vector.chain.input));
	}
	vd_set(&vector.dst, (void *)(args->result + offset), args->type, 0, 1);
	vector.dst.flags =
		args->flags & STEP_STREAMS && !args->result_copy ? VDAVINCI_OPERAND_STREAMING : 0;
	vd_map(&vector);
}

/* The vector unit has no such lanes. */
#define REDUCE_SCALARS(type, expression)                                 \
	for (uint64_t at = offset; at < end; at += sizeof(type)) {       \
		type a = *(const type *)(sources[0] + at);               \
                                                                         \
		for (uint32_t i = 1; i < args->sources; i++) {           \
			const type b = *(const type *)(sources[i] + at); \
                                                                         \
			a = (expression);                                \
		}                                                        \
		*(type *)(args->result + at) = a;                        \
	}

[[gnu::noinline]] static void reduce_scalars(const struct step_args *args, const uint64_t *sources,
					     uint64_t offset, uint64_t end)
{
	const bool greatest = args->step == VDAVINCI_STEP_MAX;

	if (args->kind == NUMBER_DOUBLE && args->step == VDAVINCI_STEP_ADD)
		REDUCE_SCALARS(double, a + b)
	else if (args->kind == NUMBER_DOUBLE && args->step == VDAVINCI_STEP_MUL)
		REDUCE_SCALARS(double, a *b)
	else if (args->kind == NUMBER_DOUBLE)
		REDUCE_SCALARS(double, __builtin_isnan(b) || (greatest ? b > a : b < a) ? b : a)
	else if (args->size == sizeof(uint16_t))
		REDUCE_SCALARS(uint16_t, (b > a) == greatest ? b : a)
	else if (args->size == sizeof(uint32_t))
		REDUCE_SCALARS(uint32_t, (b > a) == greatest ? b : a)
	else
		REDUCE_SCALARS(uint64_t, (b > a) == greatest ? b : a)
}

static void reduce(const struct step_args *args, const uint64_t *sources)
{
	for (uint64_t end, at = share(args->count, &end); at < end; at += TILE) {
		const uint64_t count = vd_min(TILE, end - at), offset = at * args->size;

		if (args->kind == NUMBER_TILED)
			reduce_tile(args, sources, offset, count);
		else
			reduce_scalars(args, sources, offset, offset + count * args->size);
		if (args->result_copy)
			copy(args->result_copy + offset, args->result + offset, count * args->size,
			     args->flags & STEP_STREAMS);
	}
}

void hccl_step(const struct step_args *args)
{
	const uint64_t *sources = args->words + 2L * args->checks;
	const struct move *moves = (const struct move *)(sources + args->sources);

	for (const uint64_t *check = args->words; !vd_block_index() && check < sources;
	     check += 2) {
		if (!agree((const struct signature *)check[1], args))
			complain(args);
	}
	if (args->sources)
		reduce(args, sources);
	for (const struct move *move = moves; move < moves + args->moves; move++) {
		uint64_t end, at = share(move->size, &end);

		/* A peer is about to read the slot, so that stays in the caches. */
		if (at < end)
			copy(move->to + at, move->from + at, end - at,
			     args->flags & STEP_STREAMS &&
				     move->to - args->own_header >=
					     sizeof(struct slot_header) + args->used);
	}
	if (args->own_header && !vd_block_index()) {
		((struct slot_header *)args->own_header)->signature = args->signature;
		((struct slot_header *)args->own_header)->used = args->used;
	}
}
