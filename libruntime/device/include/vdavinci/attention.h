/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Template: out = softmax(scale * q k' + bias) v, a tile of queries against a tile of keys at a
 * time. Each query keeps a running maximum and sum, so memory does not grow with the lengths.
 */
#ifndef VDAVINCI_ATTENTION_H
#define VDAVINCI_ATTENTION_H

#include "tiling.h"

/* Query i sees the keys up to i + @diagonal. */
#define VD_ATTENTION_CAUSAL (1U << 0)
/* The bias may be -inf for whole tiles, so it is worth a look before their scores are computed. */
#define VD_ATTENTION_SPARSE_BIAS (1U << 1)
/* Keep the maximum as a power of two, and rescale by adding to exponents (arXiv 2509.25224). */
#define VD_ATTENTION_ADD_EXPONENTS (1U << 2)

/* The floats of local memory that it takes. Each of the first three terms is at most 65536. */
#define VD_ATTENTION_FLOATS(tile_queries, tile_keys, depth, value_depth) \
	((tile_queries) * (tile_keys) + (tile_queries) * (depth) +       \
	 (tile_queries) * (value_depth) + 5 * (tile_queries) + 2 * (tile_keys) + 64)

/*
 * The operands are those of the first head, and go in this order. A query that sees no key gets
 * zeros.
 */
struct vd_attention {
	struct vdavinci_operand out; /* [queries][value_depth] */
	struct vdavinci_operand q; /* [queries][depth] */
	struct vdavinci_operand k; /* [keys][depth] */
	struct vdavinci_operand v; /* [keys][value_depth] */
	struct vdavinci_operand bias; /* [queries][keys]; optional */
	struct vdavinci_operand mask; /* likewise; a key is hidden where it is not zero */
	uint64_t keys;
	int64_t diagonal;
	float scale;
	uint32_t flags; /* VD_ATTENTION_* */
	uint32_t depth; /* at most VDAVINCI_MAX_MATMUL_K */
	uint32_t value_depth;
	uint32_t tile_queries;
	uint32_t tile_keys; /* a multiple of 16, within the same limit */
	struct vd_tiling tiling; /* the first loop is over queries, along rows */
};

#ifdef __riscv
/* On the diagonal half of a tile is wasted, so there they are narrow. */
#define VD_DIAGONAL_KEYS 64

/* The instructions, which are set up once, and the local memory that they work on. */
struct vd_attention_state {
	struct vdavinci_cube score, gather;
	struct vdavinci_vector look, adjust, factor, raise, weigh, total, rescale, edge;
	float *scores, *queries, *output, *maximum, *sum, *peak, *change, *part, *hidden;
};

VD_INTRINSIC void vd_attention_shape(struct vdavinci_vector *vector, uint32_t rows,
				     uint32_t columns)
{
	vector->shape[VDAVINCI_PLANE] = 1;
	vector->shape[VDAVINCI_ROW] = rows;
	vector->shape[VDAVINCI_COLUMN] = columns;
}

/* Contiguous rows of floats; one float for each row; and those as a row of their own. */
#define VD_LOCAL_ROWS(operand, first, pitch) vd_set(operand, first, VDAVINCI_TYPE_F32, pitch, 1)
#define VD_PER_ROW(operand, first) vd_set(operand, first, VDAVINCI_TYPE_F32, 1, 0)
#define VD_ACROSS(operand, first) vd_set(operand, first, VDAVINCI_TYPE_F32, 0, 1)

VD_TEMPLATE void vd_attention_prepare(const struct vd_attention *args, struct vd_attention_state *s,
				      float *local)
{
	const int exponents = args->flags & VD_ATTENTION_ADD_EXPONENTS;
	const int x1 = VDAVINCI_ARG_INPUT0, x2 = VDAVINCI_ARG_INPUT1,
		  number = VDAVINCI_ARG_IMMEDIATE;
	const uint64_t rows = args->tile_queries;

	memset(s, 0, offsetof(struct vd_attention_state, scores));
	s->scores = local;
	s->queries = s->scores + rows * args->tile_keys;
	s->output = s->queries + (rows * args->depth + 15) / 16 * 16;
	s->sum = s->output + rows * args->value_depth;
	s->maximum = s->sum + rows;
	s->peak = s->maximum + rows;
	s->change = s->peak + rows;
	s->part = s->change + rows;
	s->hidden = s->part + rows + args->tile_keys;

	s->score.planes = s->gather.planes = 1;
	s->score.k = args->depth;
	s->gather.n = args->value_depth;
	s->look.reduction = s->adjust.reduction = VDAVINCI_REDUCE_MAX;
	s->weigh.reduction = VDAVINCI_REDUCE_SUM;

	/* change = exp(old maximum - new), or as an exponent the difference itself. */
	if (exponents) {
		vd_step(&s->factor.chain, VDAVINCI_STEP_MUL, number, 0, -1);
		vd_step(&s->factor.chain, VDAVINCI_STEP_FLOOR, 0, 0, 0);
		vd_step(&s->factor.chain, VDAVINCI_STEP_ADD, x1, 0, 0);
		vd_step(&s->factor.chain, VDAVINCI_STEP_MIN, number, 0, 0);
		vd_step(&s->raise.chain, VDAVINCI_STEP_MUL, number, 0, -1);
		vd_step(&s->raise.chain, VDAVINCI_STEP_FLOOR, 0, 0, 0);
		vd_step(&s->raise.chain, VDAVINCI_STEP_MUL, number, 0, -1);
	} else {
		vd_step(&s->factor.chain, VDAVINCI_STEP_MUL_ADD, number, x1, -1);
		vd_step(&s->factor.chain, VDAVINCI_STEP_MIN, number, 0, 0);
		vd_step(&s->factor.chain, VDAVINCI_STEP_EXP, 0, 0, 0);
	}
	vd_step(&s->raise.chain, VDAVINCI_STEP_MAX, x1, 0, 0);
	vd_step(&s->weigh.chain, VDAVINCI_STEP_SUB, x1, 0, 0);
	if (exponents)
		vd_step(&s->weigh.chain, VDAVINCI_STEP_MUL, number, 0, 0.693147181F);
	vd_step(&s->weigh.chain, VDAVINCI_STEP_EXP, 0, 0, 0);
	vd_step(&s->rescale.chain, exponents ? VDAVINCI_STEP_SCALE2 : VDAVINCI_STEP_MUL, x1, 0, 0);
	vd_step(&s->total.chain, exponents ? VDAVINCI_STEP_SCALE2 : VDAVINCI_STEP_MUL, x1, 0, 0);
	vd_step(&s->total.chain, VDAVINCI_STEP_ADD, x2, 0, 0);
}

/* dst = value, for @count floats. */
VD_TEMPLATE void vd_attention_fill(float *dst, uint32_t count, uint32_t bits)
{
	struct vdavinci_copy fill;

	memset(&fill, 0, sizeof(fill));
	fill.shape[VDAVINCI_PLANE] = fill.shape[VDAVINCI_ROW] = 1;
	fill.shape[VDAVINCI_COLUMN] = count;
	fill.fill = bits;
	VD_ACROSS(&fill.dst, dst);
	vd_copy(&fill);
}

/* A part of a head's bias or mask. */
VD_INTRINSIC void vd_attention_part(struct vdavinci_operand *part,
				    const struct vdavinci_operand *whole, uint64_t address,
				    uint64_t row, uint64_t key)
{
	vd_set(part,
	       (void *)(address + vd_offset(whole, VDAVINCI_ROW, row) +
			vd_offset(whole, VDAVINCI_COLUMN, key)),
	       whole->type, whole->stride[VDAVINCI_ROW], whole->stride[VDAVINCI_COLUMN]);
}

VD_INTRINSIC void vd_attention_hide(struct vdavinci_chain *chain, int input)
{
	vd_step(chain, VDAVINCI_STEP_SAVE, 0, 0, 0);
	vd_step(chain, VDAVINCI_STEP_LOAD, input, 0, 0);
	vd_step(chain, VDAVINCI_STEP_SELECT, VDAVINCI_ARG_IMMEDIATE, VDAVINCI_ARG_SAVED,
		-__builtin_inff());
}

VD_INTRINSIC void vd_attention_multiply(const struct vdavinci_cube *cube)
{
	if (cube->m <= VDAVINCI_MAX_MATVEC_M &&
	    (cube->b.stride[VDAVINCI_ROW] == 1 || cube->b.stride[VDAVINCI_COLUMN] == 1))
		vd_matvec(cube);
	else
		vd_matmul(cube);
}

/* A rectangle of scores: from query @row of the tile on, and from @key on. */
struct vd_attention_patch {
	uint64_t key, stored_at;
	uint32_t row, rows, keys;
	int64_t seen; /* how many of the keys its first row sees */
};

VD_TEMPLATE int vd_attention_is_blank(const struct vd_attention *args, struct vd_attention_state *s,
				      const uint64_t *address, const struct vd_attention_patch *p)
{
	float greatest = 0;

	vd_attention_shape(&s->look, p->rows, p->keys);
	vd_attention_part(&s->look.src, &args->bias, address[4], p->row, p->key);
	VD_PER_ROW(&s->look.reduced, s->peak);
	vd_map(&s->look);
	vd_attention_shape(&s->look, 1, p->rows);
	VD_ACROSS(&s->look.src, s->peak);
	VD_PER_ROW(&s->look.reduced, &greatest);
	vd_map(&s->look);
	return greatest == -__builtin_inff();
}

/* The scores, with all that is added to them, and each row's greatest. */
VD_TEMPLATE void vd_attention_scores(const struct vd_attention *args, struct vd_attention_state *s,
				     const uint64_t *address, const struct vd_attention_patch *p)
{
	struct vdavinci_chain *chain = &s->adjust.chain;
	const int64_t pitch = (p->keys + 15) & ~15U;

	s->score.m = p->rows;
	s->score.n = p->keys;
	VD_LOCAL_ROWS(&s->score.out, s->scores, pitch);
	VD_LOCAL_ROWS(&s->score.a, s->queries + (uint64_t)p->row * args->depth, args->depth);
	vd_set(&s->score.b, (void *)(address[2] + vd_offset(&args->k, VDAVINCI_ROW, p->stored_at)),
	       args->k.type, args->k.stride[VDAVINCI_COLUMN], args->k.stride[VDAVINCI_ROW]);
	vd_attention_multiply(&s->score);

	chain->length = 0;
	vd_set(&chain->input[2], 0, VDAVINCI_TYPE_NONE, 0, 0);
	if (args->bias.type) {
		vd_attention_part(&chain->input[0], &args->bias, address[4], p->row, p->key);
		vd_step(chain, VDAVINCI_STEP_ADD, VDAVINCI_ARG_INPUT0, 0, 0);
	}
	if (args->mask.type) {
		vd_attention_part(&chain->input[1], &args->mask, address[5], p->row, p->key);
		vd_attention_hide(chain, VDAVINCI_ARG_INPUT1);
	}
	if (args->flags & VD_ATTENTION_ADD_EXPONENTS)
		vd_step(chain, VDAVINCI_STEP_MUL, VDAVINCI_ARG_IMMEDIATE, 0, 1.44269504F);
	vd_attention_shape(&s->adjust, p->rows, p->keys);
	VD_LOCAL_ROWS(&s->adjust.src, s->scores, pitch);
	VD_PER_ROW(&s->adjust.reduced, s->peak);
	vd_set(&s->adjust.dst, chain->length ? s->scores : 0,
	       chain->length ? VDAVINCI_TYPE_F32 : VDAVINCI_TYPE_NONE, chain->length ? pitch : 0,
	       !!chain->length);

	/*
	 * Only the first rows reach the diagonal. Each sees one more key, so it starts one float
	 * earlier.
	 */
	if (p->seen < p->keys) {
		vd_attention_shape(&s->edge, vd_min(p->rows, p->keys - p->seen), p->keys);
		VD_LOCAL_ROWS(&s->edge.dst, s->scores, pitch);
		VD_LOCAL_ROWS(&s->edge.src, s->hidden - p->seen, -1);
		VD_LOCAL_ROWS(&s->edge.chain.input[0], s->scores, pitch);
		s->edge.chain.length = 0;
		vd_step(&s->edge.chain, VDAVINCI_STEP_SELECT, VDAVINCI_ARG_IMMEDIATE,
			VDAVINCI_ARG_INPUT0, -__builtin_inff());
		vd_map(&s->edge);
	}
	vd_map(&s->adjust);
}

VD_INTRINSIC void vd_attention_across(struct vdavinci_vector *vector, uint32_t rows, float *dst,
				      const float *src, const float *input)
{
	vd_attention_shape(vector, 1, rows);
	VD_ACROSS(&vector->dst, dst);
	VD_ACROSS(&vector->src, src);
	VD_ACROSS(&vector->chain.input[0], input);
	vd_map(vector);
}

VD_TEMPLATE void vd_attention_accumulate(const struct vd_attention *args,
					 struct vd_attention_state *s, const uint64_t *address,
					 const struct vd_attention_patch *p)
{
	float *output = s->output + (uint64_t)p->row * args->value_depth,
	      *maximum = s->maximum + p->row;
	const int64_t pitch = (p->keys + 15) & ~15U;

	vd_attention_across(&s->factor, p->rows, s->change, s->peak, maximum);
	vd_attention_across(&s->raise, p->rows, maximum, s->peak, maximum);

	vd_attention_shape(&s->weigh, p->rows, p->keys);
	VD_LOCAL_ROWS(&s->weigh.dst, s->scores, pitch);
	VD_LOCAL_ROWS(&s->weigh.src, s->scores, pitch);
	VD_PER_ROW(&s->weigh.chain.input[0], maximum);
	VD_PER_ROW(&s->weigh.reduced, s->part);
	vd_map(&s->weigh);
	VD_ACROSS(&s->total.chain.input[1], s->part);
	vd_attention_across(&s->total, p->rows, s->sum + p->row, s->sum + p->row, s->change);

	if (p->key) {
		vd_attention_shape(&s->rescale, p->rows, args->value_depth);
		VD_LOCAL_ROWS(&s->rescale.dst, output, args->value_depth);
		VD_LOCAL_ROWS(&s->rescale.src, output, args->value_depth);
		VD_PER_ROW(&s->rescale.chain.input[0], s->change);
		vd_map(&s->rescale);
	}
	s->gather.m = p->rows;
	s->gather.k = p->keys;
	VD_LOCAL_ROWS(&s->gather.out, output, args->value_depth);
	VD_LOCAL_ROWS(&s->gather.init, output, args->value_depth);
	VD_LOCAL_ROWS(&s->gather.a, s->scores, pitch);
	vd_set(&s->gather.b, (void *)(address[3] + vd_offset(&args->v, VDAVINCI_ROW, p->stored_at)),
	       args->v.type, args->v.stride[VDAVINCI_ROW], args->v.stride[VDAVINCI_COLUMN]);
	vd_attention_multiply(&s->gather);
}

/*
 * @seen is how many keys the first of the @rows sees, which may be none or more than there are.
 * With @pages, the keys and values are in pages of tile_keys rows, and that has the number of each.
 */
VD_TEMPLATE void vd_attention_keys(const struct vd_attention *args, struct vd_attention_state *s,
				   const uint64_t *address, uint32_t rows, int64_t seen,
				   const uint32_t *pages)
{
	struct vd_attention_patch p;

	for (p.key = 0; p.key < args->keys; p.key += p.keys) {
		int64_t clear = seen - (int64_t)p.key;

		p.keys = vd_min(args->tile_keys, args->keys - p.key);
		p.stored_at = p.key;
		if (pages) {
			p.keys = vd_min(p.keys, args->tile_keys - p.key % args->tile_keys);
			p.stored_at = (uint64_t)pages[p.key / args->tile_keys] * args->tile_keys +
				      p.key % args->tile_keys;
		}
		if (clear < p.keys && rows > VD_DIAGONAL_KEYS)
			p.keys =
				vd_min(p.keys, clear < VD_DIAGONAL_KEYS ?
						       VD_DIAGONAL_KEYS :
						       clear / VD_DIAGONAL_KEYS * VD_DIAGONAL_KEYS);
		if (clear + rows <= 1)
			return;
		p.row = clear < 1 ? 1 - clear : 0;
		p.rows = rows - p.row;
		p.seen = clear + p.row;
		if (args->flags & VD_ATTENTION_SPARSE_BIAS &&
		    vd_attention_is_blank(args, s, address, &p))
			continue;
		vd_attention_scores(args, s, address, &p);
		vd_attention_accumulate(args, s, address, &p);
	}
}

/* One map on the way in or out: dst = src op input. */
VD_INTRINSIC void vd_attention_pass(struct vd_attention_state *s, uint32_t rows, uint32_t columns,
				    int op, int x, float immediate)
{
	vd_attention_shape(&s->edge, rows, columns);
	s->edge.chain.length = 0;
	vd_step(&s->edge.chain, op, x, 0, immediate);
	vd_map(&s->edge);
}

/* Once for a block. @local is aligned, and has VD_ATTENTION_FLOATS(). */
VD_TEMPLATE void vd_attention_begin(const struct vd_attention *args, struct vd_attention_state *s,
				    float *local)
{
	const uint32_t one = 0x3f800000;

	vd_attention_prepare(args, s, local);
	if (args->flags & VD_ATTENTION_CAUSAL) {
		vd_attention_fill(s->hidden - args->tile_keys, args->tile_keys, 0);
		vd_attention_fill(s->hidden, args->tile_keys, one);
	}
}

/* A tile of queries, whose operands are at @address. The rest is as for vd_attention_keys(). */
VD_TEMPLATE void vd_attention_tile(const struct vd_attention *args, struct vd_attention_state *s,
				   const uint64_t *address, uint32_t rows, int64_t seen,
				   const uint32_t *pages)
{
	const uint32_t lowest = 0xff7fffff;

	vd_attention_fill(s->output, rows * args->value_depth, 0);
	vd_attention_fill(s->sum, rows, 0);
	/* Finite, so that a row of -inf gives exp(-inf) and no NaN. */
	vd_attention_fill(s->maximum, rows, lowest);
	VD_LOCAL_ROWS(&s->edge.dst, s->queries, args->depth);
	vd_attention_part(&s->edge.src, &args->q, address[1], 0, 0);
	vd_set(&s->edge.chain.input[0], 0, VDAVINCI_TYPE_NONE, 0, 0);
	vd_attention_pass(s, rows, args->depth, VDAVINCI_STEP_MUL, VDAVINCI_ARG_IMMEDIATE,
			  args->scale);

	vd_attention_keys(args, s, address, rows, seen, pages);

	VD_ACROSS(&s->edge.dst, s->sum);
	VD_ACROSS(&s->edge.src, s->sum);
	vd_set(&s->edge.chain.input[0], 0, VDAVINCI_TYPE_NONE, 0, 0);
	vd_attention_pass(s, 1, rows, VDAVINCI_STEP_MAX, VDAVINCI_ARG_IMMEDIATE, 1e-30F);
	vd_attention_part(&s->edge.dst, &args->out, address[0], 0, 0);
	VD_LOCAL_ROWS(&s->edge.src, s->output, args->value_depth);
	VD_PER_ROW(&s->edge.chain.input[0], s->sum);
	vd_attention_pass(s, rows, args->value_depth, VDAVINCI_STEP_DIV, VDAVINCI_ARG_INPUT0, 0);
}

/* @local is aligned, and has VD_ATTENTION_FLOATS(). */
VD_TEMPLATE void vd_attention_run(const struct vd_attention *args, float *local)
{
	const int causal = args->flags & VD_ATTENTION_CAUSAL;
	uint32_t shape[VDAVINCI_AXES] = { 1, args->tile_queries, 1 };
	struct vd_attention_state state, *s = &state;

	vd_attention_begin(args, s, local);
	VD_FOR_EACH_TILE(index, &args->tiling) {
		uint64_t address[VD_OPERANDS] = { args->out.address,  args->q.address,
						  args->k.address,    args->v.address,
						  args->bias.address, args->mask.address };
		uint64_t query = index % args->tiling.loop[0].count * args->tile_queries;

		vd_tiling_locate(&args->tiling, index, address, VD_OPERANDS, shape);
		vd_attention_tile(
			args, s, address, shape[VDAVINCI_ROW],
			causal ? (int64_t)query + args->diagonal + 1 : (int64_t)args->keys, 0);
	}
}

/*
 * For @args with all but the tiling. The operands' planes are the heads. The launch's blocks share
 * the work.
 */
VD_TEMPLATE void vd_attention(struct vd_attention *args, uint64_t heads, uint64_t queries,
			      float *local)
{
	const struct vdavinci_operand *const per_query[] = { &args->out, &args->q,    0,
							     0,		 &args->bias, &args->mask };
	const struct vdavinci_operand *const per_head[] = { &args->out, &args->q,    &args->k,
							    &args->v,	&args->bias, &args->mask };

	args->tiling.depth = 0;
	vd_tiling_add(&args->tiling, per_query, VDAVINCI_ROW, queries, args->tile_queries);
	vd_tiling_add(&args->tiling, per_head, VDAVINCI_PLANE, heads, 1);
	vd_attention_run(args, local);
}
#endif

#endif
