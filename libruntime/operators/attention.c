// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Cuts FlashAttention into tiles. */
#include "attention.h"

#include "elementwise.h"

/* Enough rows for one packing of the keys to be worth it, while the scores stay in L2. */
#define TILE_QUERIES 252
#define TILE_KEYS 256
/* With less work than this, a second worker only gets in the way. */
#define MIN_BLOCK_MACS (1 << 15)

static const unsigned char attention_elf[] = {
#embed "libruntime/operators/kernels/attention.elf"
};

static struct builtin_file file = BUILTIN_FILE(attention_elf);
static struct builtin kernel = { &file, "aclnn_attention" };

static struct dimension dimension_of(const struct attention *attention, size_t axis, uint64_t size,
				     int64_t times, bool with_keys)
{
	struct dimension dimension = { size };

	for (size_t i = 0; i < OPERANDS; i++) {
		if (attention->operands[i].type && (i == K || i == V))
			dimension.stride[i] = with_keys ? attention->operands[i].axis[axis].stride :
							  0;
		else if (attention->operands[i].type)
			dimension.stride[i] = attention->operands[i].axis[axis].stride * times;
	}
	return dimension;
}

void plan_attention(struct plan *plan, const struct attention *attention)
{
	const struct view *own = attention->operands, *views[OPERANDS];
	int64_t queries = view_size(&own[Q], POSITION), keys = view_size(&own[K], POSITION),
		heads = view_size(&own[K], HEAD);
	int64_t group = view_size(&own[Q], HEAD) / max(heads, 1),
		depth = view_size(&own[Q], FEATURE), value_depth = view_size(&own[V], FEATURE);
	struct dimension rows = dimension_of(attention, POSITION, queries, 1, false),
			 members = dimension_of(attention, HEAD, group, 1, false);
	struct vd_attention args = { .keys = keys,
				     .diagonal = attention->from_end ? keys - queries : 0,
				     .scale = attention->scale,
				     .flags = attention->flags,
				     .depth = depth,
				     .value_depth = value_depth };
	struct vdavinci_operand *const operands[] = { &args.out, &args.q,    &args.k,
						      &args.v,	 &args.bias, &args.mask };
	struct nest rest = { 3,
			     { members, dimension_of(attention, HEAD, heads, group, true),
			       dimension_of(attention, BATCH, view_size(&own[Q], BATCH), 1,
					    true) } };
	uint64_t macs = view_elements(&own[Q]) * max(keys, 1), blocks;

	if (!view_elements(&own[OUT]))
		return;
	/*
	 * A single query sees fixed keys, and the heads that share them take the place of more
	 * queries.
	 */
	if (queries == 1) {
		args.keys = args.flags & VD_ATTENTION_CAUSAL ? min(args.diagonal + 1, keys) : keys;
		args.flags &= ~VD_ATTENTION_CAUSAL;
		rows = nest_take(&rest, 0);
	}
	args.tile_queries = even_piece(
		rows.size, min(TILE_QUERIES, VDAVINCI_MAX_TILE_ELEMENTS / max(depth, value_depth)),
		6);
	args.tile_keys = rows.size <= VDAVINCI_MAX_MATVEC_M ? VDAVINCI_MAX_MATMUL_K : TILE_KEYS;
	if (own[BIAS].type && keys > 16)
		args.flags |= VD_ATTENTION_SPARSE_BIAS;

	for (size_t i = 0; i < OPERANDS; i++) {
		views[i] = own[i].type ? &own[i] : nullptr;
		if (views[i])
			plan_operand(plan, operands[i], views[i], 0,
				     i == K || i == V ? own[i].axis[POSITION].stride :
							rows.stride[i],
				     own[i].axis[FEATURE].stride);
	}
	/* The kernel counts queries by the first loop, so that is there even for one tile. */
	tiling_add(&args.tiling, views, &rows, args.tile_queries, VDAVINCI_ROW);
	if (!args.tiling.depth)
		args.tiling.loop[args.tiling.depth++] = (struct vd_loop){ 1, .axis = VD_NO_AXIS };
	blocks = tiling_finish(&args.tiling, views, &rest,
			       queries > 1 ?
				       VDAVINCI_MAX_BLOCKS :
				       min(DIV_ROUND_UP(macs, MIN_BLOCK_MACS), plan->workers));
	plan_launch(plan, &kernel, blocks, &args, tiling_args_size(&args, &args.tiling));
}
