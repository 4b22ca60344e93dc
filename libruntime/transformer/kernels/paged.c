// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code. Each block walks all the tiles, and takes its turn. */
#include "paged.h"

#include <math.h>
#include <vdavinci/attention.h>

#define F32 VDAVINCI_TYPE_F32
#define TILE_TOKENS 32

#define FOR_EACH_PIECE(piece, args)                                           \
	for (const struct piece *piece = (const struct piece *)(args)->words; \
	     (const uint32_t *)(piece) < (args)->words + (args)->word_count;  \
	     (piece) = (const struct piece *)(pages_of(piece) + (piece)->page_count))

static const uint32_t *pages_of(const struct piece *piece)
{
	return (const uint32_t *)(piece + 1);
}

struct rotation {
	VD_ALIGNED float cosines[TILE_TOKENS * MAX_HEAD_SIZE / 2],
		sines[TILE_TOKENS * MAX_HEAD_SIZE / 2];
	float positions[TILE_TOKENS];
	struct vdavinci_vector angle, turn;
};

VD_INTRINSIC void set_planes(struct vdavinci_operand *operand, const void *first, uint32_t type,
			     int64_t plane_stride, int64_t row_stride)
{
	vd_set(operand, first, type, row_stride, 1);
	operand->stride[VDAVINCI_PLANE] = plane_stride;
}

static void prepare(const struct paged_args *args, struct rotation *r)
{
	const uint32_t half = args->head_size / 2;

	memset(&r->angle, 0, 2 * sizeof(r->angle));
	r->angle.shape[VDAVINCI_PLANE] = 1;
	r->angle.shape[VDAVINCI_COLUMN] = r->turn.shape[VDAVINCI_COLUMN] = half;
	vd_set(&r->angle.src, args->frequencies, F32, 0, 1);
	vd_set(&r->angle.chain.input[0], r->positions, F32, 1, 0);
	VD_APPEND(&r->angle.chain, VD_WITH(MUL, INPUT0), VD_DO(COS));

	/* sign * other half * sine + own half * cosine */
	set_planes(&r->turn.chain.input[0], r->sines, F32, half, 0);
	set_planes(&r->turn.chain.input[2], r->cosines, F32, half, 0);
	VD_APPEND(&r->turn.chain, VD_BY(MUL, 1), VD_WITH(MUL, INPUT0));
	vd_step(&r->turn.chain, VDAVINCI_STEP_ADD_PRODUCT, VDAVINCI_ARG_INPUT1, VDAVINCI_ARG_INPUT2,
		0);
}

static void find_angles(struct rotation *r, uint32_t position, uint32_t tokens)
{
	for (uint32_t i = 0; i < tokens; i++)
		r->positions[i] = (float)(position + i);
	r->angle.shape[VDAVINCI_ROW] = r->turn.shape[VDAVINCI_PLANE] = tokens;
	for (int sine = 0; sine < 2; sine++) {
		r->angle.chain.step[1].op = sine ? VDAVINCI_STEP_SIN : VDAVINCI_STEP_COS;
		vd_set(&r->angle.dst, sine ? r->sines : r->cosines, F32,
		       r->angle.shape[VDAVINCI_COLUMN], 1);
		vd_map(&r->angle);
	}
}

/* Into the dst that the instruction has. */
static void rotate(const struct paged_args *args, struct vdavinci_vector *turn, const float *from,
		   uint32_t heads)
{
	const int64_t half = args->head_size / 2,
		      pitch = (args->heads + 2L * args->kv_heads) * args->head_size;

	turn->shape[VDAVINCI_ROW] = heads;
	for (int64_t second = 0; second < 2; second++) {
		turn->chain.step[0].immediate = second ? 1 : -1;
		set_planes(&turn->src, from + (1 - second) * half, F32, pitch, args->head_size);
		set_planes(&turn->chain.input[1], from + second * half, F32, pitch,
			   args->head_size);
		vd_map(turn);
		turn->dst.address += vd_offset(&turn->dst, VDAVINCI_COLUMN, half);
	}
}

static void store_tile(const struct paged_args *args, struct rotation *r, uint64_t row,
		       uint64_t slot, uint32_t tokens)
{
	const int64_t size = args->head_size, pitch = (args->heads + 2L * args->kv_heads) * size,
		      head_pitch = (int64_t)args->slots * size,
		      element = vdavinci_type_size(args->cache_type);
	const float *queries = args->qkv + row * pitch, *keys = queries + args->heads * size;
	char *stored = args->cache + slot * size * element;
	struct vdavinci_copy values;

	set_planes(&r->turn.dst, args->queries + row * args->heads * size, F32, args->heads * size,
		   size);
	rotate(args, &r->turn, queries, args->heads);
	set_planes(&r->turn.dst, stored, args->cache_type, size, head_pitch);
	rotate(args, &r->turn, keys, args->kv_heads);

	memset(&values, 0, sizeof(values));
	values.shape[VDAVINCI_PLANE] = tokens;
	values.shape[VDAVINCI_ROW] = args->kv_heads;
	values.shape[VDAVINCI_COLUMN] = size;
	set_planes(&values.src, keys + args->kv_heads * size, F32, pitch, size);
	set_planes(&values.dst, stored + args->kv_heads * head_pitch * element, args->cache_type,
		   size, head_pitch);
	vd_copy(&values);
}

/* Rotates the queries and the keys, and puts the keys and the values in their pages. */
void vdtf_store(const struct paged_args *args)
{
	const uint32_t most =
		vd_min(TILE_TOKENS, VDAVINCI_MAX_TILE_ELEMENTS / args->heads / args->head_size);
	struct rotation rotation;
	uint64_t turn = 0;

	prepare(args, &rotation);
	FOR_EACH_PIECE(piece, args) {
		for (uint32_t done = 0, tokens; done < piece->tokens; done += tokens) {
			const uint32_t position = piece->start + done,
				       within = position % args->page_size;

			tokens = vd_min(vd_min(most, piece->tokens - done),
					args->page_size - within);
			if (turn++ % vd_block_count() != vd_block_index())
				continue;
			find_angles(&rotation, position, tokens);
			store_tile(args, &rotation, piece->row + done,
				   (uint64_t)pages_of(piece)[position / args->page_size] *
						   args->page_size +
					   within,
				   tokens);
		}
	}
}

/*
 * A single token sees all keys, so there the heads that share them take the place of more tokens.
 */
void vdtf_attend(const struct paged_args *args)
{
	VD_ALIGNED float local[VD_ATTENTION_FLOATS(TILE_QUERIES, MAX_PAGE_SIZE, MAX_HEAD_SIZE,
						   MAX_HEAD_SIZE)];
	const int64_t size = args->head_size, pitch = args->heads * size,
		      head_bytes =
			      (int64_t)args->slots * size * vdavinci_type_size(args->cache_type);
	const uint32_t group = args->heads / args->kv_heads;
	struct vd_attention_state state;
	struct vd_attention attention;
	uint64_t turn = 0;

	memset(&attention, 0, offsetof(struct vd_attention, tiling));
	attention.scale = 1 / sqrtf((float)size);
	attention.flags = VD_ATTENTION_CAUSAL;
	attention.depth = attention.value_depth = size;
	attention.tile_queries = TILE_QUERIES;
	attention.tile_keys = args->page_size;
	vd_set(&attention.k, nullptr, args->cache_type, size, 1);
	vd_set(&attention.v, nullptr, args->cache_type, size, 1);
	vd_attention_begin(&attention, &state, local);

	FOR_EACH_PIECE(piece, args) {
		const bool by_heads = piece->tokens == 1 && group <= TILE_QUERIES;
		const uint32_t tiles = (piece->tokens + TILE_QUERIES - 1) / TILE_QUERIES,
			       tile = (piece->tokens + tiles - 1) / tiles;

		attention.keys = piece->start + piece->tokens;
		vd_set(&attention.q, nullptr, F32, by_heads ? size : pitch, 1);
		vd_set(&attention.out, nullptr, F32, by_heads ? size : pitch, 1);
		for (uint32_t head = 0; head < args->heads; head += by_heads ? group : 1) {
			for (uint32_t done = 0; done < piece->tokens; done += tile) {
				if (turn++ % vd_block_count() != vd_block_index())
					continue;
				const int64_t first = (piece->row + done) * pitch + head * size;
				const uintptr_t keys =
					(uintptr_t)args->cache + head / group * head_bytes;
				const uint64_t address[VD_OPERANDS] = {
					(uintptr_t)(args->out + first),
					(uintptr_t)(args->queries + first), keys,
					keys + args->kv_heads * head_bytes
				};

				vd_attention_tile(&attention, &state, address,
						  by_heads ? group :
							     vd_min(tile, piece->tokens - done),
						  piece->start + done + 1L, pages_of(piece));
			}
		}
	}
}
