// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Attention, written out so that the pass for it finds one form; linear attention; and rotary
 * embedding.
 */
#include "node.h"

enum { QUERY, KEY, VALUE_INPUT, MASK, PAST_KEY, PAST_VALUE, LENGTHS };
enum { PRODUCTS, CAPPED, BIASED, WEIGHTS };

/* To [batch][heads][positions][features]. */
static struct tensor *split_heads(struct tensor *x, int64_t heads)
{
	EXPECT(rank_of(x) == 4 || (rank_of(x) == 3 && heads > 0), "an input is %s, with %ld heads",
	       SHAPE(&x->view), heads);
	return rank_of(x) == 4 ? x :
				 move_axis(reshape(x, SIZES(size_of(x, 0), size_of(x, 1), heads,
							    size_of(x, 2) / heads)),
					   2, 1);
}

static struct tensor *merge_heads(struct tensor *y, const struct tensor *like)
{
	return rank_of(like) == 4 ?
		       y :
		       reshape(move_axis(y, 1, 2),
			       SIZES(size_of(y, 0), size_of(y, 2), size_of(y, 1) * size_of(y, 3)));
}

static struct tensor *repeat_heads(struct tensor *x, int64_t heads)
{
	struct view shape = x->view, repeated = shape;

	EXPECT(size_of(x, 1) && heads % size_of(x, 1) == 0,
	       "%ld heads of queries cannot share %ld of keys", heads, size_of(x, 1));
	if (heads == size_of(x, 1))
		return x;
	view_insert_axis(&repeated, 2);
	repeated.axis[2].size = heads / size_of(x, 1);
	shape.axis[1].size = heads;
	return reshape_like(expand(insert_axis(x, 2), &repeated), &shape);
}

static struct tensor *hide_unless(struct tensor *bias, struct tensor *seen)
{
	return choose(seen, bias ?: real(0), real(-INFINITY));
}

/* What is added to the scores; or NULL. */
static struct tensor *bias_of(struct call *call, int64_t queries, int64_t keys)
{
	int64_t left = get_integer(call, "left_window_size", -1),
		right = get_integer(call, "right_window_size", -1), after[MAX_RANK] = {};
	struct tensor *bias = OPTIONAL(MASK),
		      *lengths = OPTIONAL(LENGTHS) ? along(IN(LENGTHS), 0, 4) : nullptr;
	struct tensor *start = lengths ? OP(SUB, lengths, integer(queries)) :
					 integer(OPTIONAL(PAST_KEY) ? size_of(IN(PAST_KEY), 2) : 0),
		      *ahead;

	if (bias) {
		bias = type_of(bias) == BOOL ? hide_unless(nullptr, bias) : cast(bias, F32);
		/* A short mask hides the other keys. Before opset 24, one column broadcasts. */
		if (call->opset >= 24 || (rank_of(bias) && size_of(bias, -1) != 1))
			after[axis_of(-1, rank_of(bias))] = keys - size_of(bias, -1);
		bias = pad(bias, (int64_t[MAX_RANK]){}, after, real(-INFINITY));
	}
	right = get_integer(call, "is_causal", 0) ? 0 : right;
	ahead = FN(I64, (iota(keys, 1, 2), iota(queries, 0, 2), start), WITH(SUB, X1),
		   WITH(SUB, X2));
	if (right >= 0)
		bias = hide_unless(bias, FN(BOOL, (ahead, integer(right)), WITH(AT_MOST, X1)));
	if (left >= 0)
		bias = hide_unless(bias, FN(BOOL, (ahead, integer(-left)), WITH(AT_LEAST, X1)));
	return lengths ? hide_unless(bias, FN(BOOL, (iota(keys, 1, 2), lengths), WITH(LESS, X1))) :
			 bias;
}

static void attention(struct call *call)
{
	struct tensor *q = cast(split_heads(IN(QUERY), get_integer(call, "q_num_heads", 0)), F32),
		      *stages[WEIGHTS + 1], *shared[2], *bias, *seen, *y;
	int64_t heads = get_integer(call, "kv_num_heads", 0);
	float cap = get_real(call, "softcap", 0);

	attribute(call, "softmax_precision");
	for (size_t i = 0; i < 2; i++) {
		struct tensor *now = split_heads(IN(KEY + i), heads);

		call->out[1 + i] =
			OPTIONAL(PAST_KEY) ?
				concat((struct tensor *[]){ IN(PAST_KEY + i), now }, 2, 2) :
				now;
		EXPECT(rank_of(call->out[1 + i]) == 4, "the past does not have four dimensions");
		shared[i] = repeat_heads(call->out[1 + i], size_of(q, 1));
	}
	bias = bias_of(call, size_of(q, 2), size_of(*shared, 2));
	stages[PRODUCTS] = OP(MUL, product(q, transpose(*shared)),
			      real(get_real(call, "scale", 1 / sqrtf((float)size_of(q, 3)))));
	stages[CAPPED] = cap ? FN(F32, (stages[PRODUCTS]), BY(DIV, cap), DO(TANH), BY(MUL, cap)) :
			       stages[PRODUCTS];
	stages[BIASED] = bias ? OP(ADD, stages[CAPPED], bias) : stages[CAPPED];
	stages[WEIGHTS] = along_axis(OP_SOFTMAX, stages[BIASED], 3)->out;
	y = product(stages[WEIGHTS], shared[1]);
	/* A query that sees no key gives zeros. */
	if (bias) {
		seen = FN(BOOL, (reduce(bias, 1U << axis_of(-1, rank_of(bias)), GREATEST)),
			  BY(EQUAL, -INFINITY), BY(EQUAL, 0));
		stages[WEIGHTS] = choose(seen, stages[WEIGHTS], real(0));
		y = choose(seen, y, real(0));
	}
	call->out[0] = merge_heads(cast(y, type_of(IN(QUERY))), IN(QUERY));
	call->out[3] = cast(
		stages[axis_of(get_integer(call, "qk_matmul_output_mode", 0), countof(stages))],
		type_of(IN(QUERY)));
}

static void rotary_embedding(struct call *call)
{
	struct tensor *x = split_heads(IN(0), get_integer(call, "num_heads", 0)), *angles[2],
		      *halves[2], *turned[2];
	int64_t features = size_of(x, 3),
		half = (get_integer(call, "rotary_embedding_dim", 0) ?: features) / 2;
	bool interleaved = get_integer(call, "interleaved", 0);
	struct view shape = x->view;

	for (int i = 0; i < 2; i++) {
		angles[i] = insert_axis(OPTIONAL(3) ? take(IN(1 + i), IN(3), 0) : IN(1 + i), 1);
		halves[i] = slice(x, 3, interleaved ? i : i * half, half, 1 + interleaved);
	}
	turned[0] = FN(shape.type, (halves[1], angles[1], halves[0], angles[0]), WITH(MUL, X1),
		       NEGATED, WITH(ADD_PRODUCT, X2, X3));
	turned[1] = FN(shape.type, (halves[0], angles[1], halves[1], angles[0]), WITH(MUL, X1),
		       WITH(ADD_PRODUCT, X2, X3));
	for (int i = 0; interleaved && i < 2; i++)
		turned[i] = insert_axis(turned[i], 4);
	shape.axis[3].size = 2 * half;
	turned[0] = reshape_like(concat(turned, 2, 3 + interleaved), &shape);
	turned[1] = slice(x, 3, 2 * half, features - 2 * half, 1);
	*call->out = merge_heads(concat(turned, 1 + (features > 2 * half), 3), IN(0));
}

/* [batch][tokens][heads * width] as [tokens][batch][heads][width], for so many heads. */
static struct tensor *by_token(struct tensor *x, int64_t own, int64_t heads)
{
	EXPECT(rank_of(x) == 3, "an input is %s", SHAPE(&x->view));
	return move_axis(repeat_heads(split_heads(cast(x, F32), own), heads), 2, 0);
}

/*
 * The recurrence, unrolled. Each head of the output has a state, of which the groups' first ones
 * are kept.
 */
static void linear_attention(struct call *call)
{
	enum { PAST = 3, DECAY, BETA };
	size_t rule = CHOICE("update_rule", "gated_delta", "gated", "delta", "linear");
	int64_t query_heads = get_integer(call, "q_num_heads", 0),
		key_heads = get_integer(call, "kv_num_heads", 0);
	int64_t value_heads = get_integer(call, "v_num_heads", 0) ?: key_heads,
		heads = max(query_heads, value_heads);
	struct tensor *q = by_token(IN(QUERY), query_heads, heads),
		      *k = by_token(IN(KEY), key_heads, heads),
		      *v = by_token(IN(VALUE_INPUT), value_heads, heads);
	struct tensor *decay =
		rule < 2 ? FN(F32, (by_token(IN(DECAY), value_heads, heads)), DO(EXP)) : nullptr;
	struct tensor *beta = rule % 2 ? nullptr : by_token(IN(BETA), size_of(IN(BETA), -1), heads),
		      **outputs = NEW(struct tensor *, size_of(q, 0) + 1);
	struct view shape = view_shaped(SIZES(size_of(q, 1), heads, size_of(k, 3), size_of(v, 3)));
	struct tensor *state =
		expand(OPTIONAL(PAST) ? repeat_heads(reshape(cast(IN(PAST), F32),
							     SIZES(size_of(q, 1), value_heads,
								   size_of(k, 3), size_of(v, 3))),
						     heads) :
					real(0),
		       &shape);
	float scale = get_real(call, "scale", 0) ?: 1 / sqrtf((float)size_of(k, 3));

	attribute(call, "chunk_size");
	*outputs = slice(state, 2, 0, 0, 1);
	for (int64_t t = 0; t < size_of(q, 0); t++) {
		struct tensor *key = element(k, 0, t), *update = insert_axis(element(v, 0, t), 2);

		state = decay ? OP(MUL, state, insert_axis(element(decay, 0, t), 3)) : state;
		if (beta)
			update = FN(F32,
				    (update, product(insert_axis(key, 2), state),
				     insert_axis(element(beta, 0, t), 3)),
				    WITH(SUB, X1), WITH(MUL, X2));
		state = FN(F32, (state, insert_axis(key, 3), update), WITH(ADD_PRODUCT, X1, X2));
		outputs[1 + t] = product(insert_axis(element(q, 0, t), 2), state);
	}
	call->out[0] = merge_heads(FN(type_of(IN(QUERY)), (concat(outputs, size_of(q, 0) + 1, 2)),
				      BY(MUL, scale)),
				   IN(QUERY));
	call->out[1] = cast(slice(state, 1, 0, value_heads, heads / value_heads),
			    type_of(OPTIONAL(PAST) ?: IN(QUERY)));
}

/* clang-format off */
const struct node_type attention_nodes[] = {
	{ "Attention", attention },
	{ "LinearAttention", linear_attention },
	{ "RotaryEmbedding", rotary_embedding },
	{}
};
/* clang-format on */
