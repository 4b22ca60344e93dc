// SPDX-License-Identifier: GPL-2.0 OR MIT
/* FlashAttention. */
#include <string.h>

#include "../attention.h"
#include "../operator.h"

enum sparse_mode { DEFAULT_MASK, WHOLE_MASK, CAUSAL_FROM_START, CAUSAL_FROM_END };

static aclnnStatus check_attention(struct plan *plan, struct attention *attention)
{
	struct view *own = attention->operands, shape = own[Q], scores = own[Q];

	for (size_t i = OUT; i <= BIAS; i++)
		TRY(check_float(plan, &own[i]) ?:
			    i < BIAS	       ? check_rank(plan, &own[i], 4, 4) :
						 ACLNN_SUCCESS);
	CHECK(!own[MASK].type || vdavinci_type_size(own[MASK].type) == 1, "%s is %s, not ACL_BOOL",
	      own[MASK].name, type_name(own[MASK].type));
	CHECK(view_size(&own[K], HEAD) && view_size(&own[Q], HEAD) % view_size(&own[K], HEAD) == 0,
	      "%ld heads of queries cannot share %ld of keys", view_size(&own[Q], HEAD),
	      view_size(&own[K], HEAD));
	CHECK(view_size(&own[Q], FEATURE) &&
		      max(view_size(&own[Q], FEATURE), view_size(&own[V], FEATURE)) <=
			      VDAVINCI_MAX_MATMUL_K,
	      "a head has no features, or more than %d", VDAVINCI_MAX_MATMUL_K);

	shape.axis[HEAD] = own[K].axis[HEAD];
	shape.axis[POSITION] = own[K].axis[POSITION];
	TRY(check_shape(plan, &own[K], &shape));
	shape.axis[FEATURE] = own[V].axis[FEATURE];
	TRY(check_shape(plan, &own[V], &shape));
	scores.axis[FEATURE] = own[V].axis[FEATURE];
	TRY(check_shape(plan, &own[OUT], &scores));
	scores.axis[FEATURE] = own[K].axis[POSITION];
	TRY(fit_broadcast(plan, &own[BIAS], &scores) ?: fit_broadcast(plan, &own[MASK], &scores));
	for (size_t i = Q; i < OPERANDS; i++)
		PROTECT(&own[OUT], &own[i]);
	return ACLNN_SUCCESS;
}

OPERATOR(
	ext_attention, ExtAttention,
	"An extension. out = softmax(scale * query key' + bias) value, each of [batch][heads][positions][features]. "
	"key and value may have fewer heads. A key is hidden where mask is not zero; bias and mask broadcast, and may be NULL. "
	"If causal, the last query sees all keys, and each earlier one one less. addExponents rescales the running output by adding "
	"to its exponent bits instead of multiplying.",
	const aclTensor *query, const aclTensor *key, const aclTensor *value, const aclTensor *bias,
	const aclTensor *mask, double scale, bool causal, bool addExponents, aclTensor *out)
{
	PLAN(ExtAttention);
	INPUT(q, query);
	INPUT(k, key);
	INPUT(v, value);
	OPTIONAL_INPUT(added, bias);
	OPTIONAL_INPUT(hidden, mask);
	OUTPUT(o, out);
	struct attention attention = { { o, q, k, v, added, hidden },
				       (float)scale,
				       (causal ? VD_ATTENTION_CAUSAL : 0) |
					       (addExponents ? VD_ATTENTION_ADD_EXPONENTS : 0),
				       true };

	TRY(check_attention(plan, &attention));
	plan_attention(plan, &attention);
	return DONE;
}

/* @layout is one of the three that the operator's header names. */
static aclnnStatus apply_layout(const struct plan *plan, struct view *view, const char *layout,
				int64_t heads)
{
	if (!strcmp(layout, "BSH")) {
		CHECK(view->rank == 3 && view_size(view, 2) % heads == 0,
		      "%s is %s, not [B][S][%ld heads * D]", view->name, SHAPE(view), heads);
		view_reshape(view, SIZES(view_size(view, 0), view_size(view, 1), heads,
					 view_size(view, 2) / heads));
	}
	TRY(check_rank(plan, view, 4, 4));
	if (strncmp(layout, "BNSD", 4) != 0)
		view_move_axis(view, 2, HEAD);
	CHECK(view_size(view, HEAD) == heads, "%s has %ld heads, not %ld", view->name,
	      view_size(view, HEAD), heads);
	return ACLNN_SUCCESS;
}

/* A card's bias or mask has no heads if it has three dimensions, and may be longer than needed. */
static aclnnStatus crop_scores(const struct plan *plan, struct view *view, const struct view *q,
			       const struct view *k)
{
	if (!view->type)
		return ACLNN_SUCCESS;
	TRY(check_rank(plan, view, 2, 4));
	if (view->rank == 3)
		view_insert_axis(view, HEAD);
	for (size_t i = 0; i < 2; i++) {
		size_t axis = view->rank - 2 + i;
		int64_t needed = max(view_size(i ? k : q, POSITION), 1);

		*view = view_slice(view, axis, 0, min(view_size(view, axis), needed), 1);
	}
	return ACLNN_SUCCESS;
}

static aclnnStatus read_only_tensor(const struct plan *plan, const char *name,
				    const aclTensorList *list, struct view *view)
{
	const aclTensor *const *tensors;
	size_t count;

	TRY(aclextReadTensorList(plan->call, name, list, &tensors, &count));
	CHECK(count == 1, "%s has %zu tensors, and only one is supported", name, count);
	return view_of_tensor(plan->call, name, tensors[0], view);
}

static aclnnStatus length_of(const struct plan *plan, const struct ints *lengths, int64_t batch,
			     const struct view *view, int64_t *length)
{
	*length = view_size(view, POSITION);
	if (!lengths->count)
		return ACLNN_SUCCESS;
	CHECK(lengths->count == 1 || (int64_t)lengths->count >= view_size(view, BATCH),
	      "%s has %zu numbers for a batch of %ld", lengths->name, lengths->count,
	      view_size(view, BATCH));
	*length = lengths->values[lengths->count == 1 ? 0 : batch];
	CHECK(*length >= 0 && *length <= view_size(view, POSITION),
	      "%s has %ld, and %s has %ld positions", lengths->name, *length, view->name,
	      view_size(view, POSITION));
	return ACLNN_SUCCESS;
}

/* Sequences of different lengths go one at a time. The outputs beyond a length are zeros. */
static aclnnStatus plan_sequences(struct plan *plan, const struct attention *all,
				  const struct ints *query_lengths, const struct ints *key_lengths)
{
	for (int64_t batch = 0; batch < view_size(&all->operands[Q], BATCH); batch++) {
		struct attention one = *all;
		struct view *own = one.operands, unused;
		int64_t queries, keys;

		TRY(length_of(plan, query_lengths, batch, &own[Q], &queries) ?:
			    length_of(plan, key_lengths, batch, &own[K], &keys));
		unused = view_slice(&own[OUT], BATCH, batch, 1, 1);
		unused = view_slice(&unused, POSITION, queries,
				    view_size(&unused, POSITION) - queries, 1);
		plan_copy(plan, &unused, REAL(0));
		for (size_t i = 0; i < OPERANDS; i++) {
			if (!own[i].type)
				continue;
			own[i] = view_slice(&own[i], BATCH, batch, 1, 1);
			own[i] = view_slice(&own[i], POSITION, 0, i == K || i == V ? keys : queries,
					    1);
		}
		plan_attention(plan, &one);
	}
	return ACLNN_SUCCESS;
}

OPERATOR(
	fused_infer_attention_score_v2, FusedInferAttentionScoreV2,
	"attentionOut = softmax(scaleValue * query key' + pseShift) value. inputLayout is \"BSH\", \"BSND\" or \"BNSD\". "
	"key and value are lists of one tensor, with numKeyValueHeads heads, or numHeads if that is 0. With sparseMode 0 or 1, "
	"attenMask hides the keys where it is not zero. 2 is causal from the first key and 3 from the last, whatever the mask holds. "
	"preTokens and nextTokens do not count. The quantisation, paging, padding and prefix parameters have to be NULL, and softmaxLseFlag false.",
	const aclTensor *query, const aclTensorList *key, const aclTensorList *value,
	const aclTensor *pseShift, const aclTensor *attenMask, const aclIntArray *actualSeqLengths,
	const aclIntArray *actualSeqLengthsKv, const aclTensor *deqScale1,
	const aclTensor *quantScale1, const aclTensor *deqScale2, const aclTensor *quantScale2,
	const aclTensor *quantOffset2, const aclTensor *antiquantScale,
	const aclTensor *antiquantOffset, const aclTensor *blockTable,
	const aclTensor *queryPaddingSize, const aclTensor *kvPaddingSize,
	const aclTensor *keyAntiquantScale, const aclTensor *keyAntiquantOffset,
	const aclTensor *valueAntiquantScale, const aclTensor *valueAntiquantOffset,
	const aclTensor *keySharedPrefix, const aclTensor *valueSharedPrefix,
	const aclIntArray *actualSharedPrefixLen, int64_t numHeads, double scaleValue,
	int64_t preTokens, int64_t nextTokens, const char *inputLayout, int64_t numKeyValueHeads,
	int64_t sparseMode, int64_t innerPrecise, int64_t blockSize, int64_t antiquantMode,
	bool softmaxLseFlag, int64_t keyAntiquantMode, int64_t valueAntiquantMode,
	const aclTensor *attentionOut, const aclTensor *softmaxLse)
{
	const char *layout = inputLayout ?: "BSH";
	bool causal = sparseMode >= CAUSAL_FROM_START;
	struct view k, v;

	PLAN(FusedInferAttentionScoreV2);
	INPUT(q, query);
	TRY(read_only_tensor(plan, "key", key, &k) ?: read_only_tensor(plan, "value", value, &v));
	OPTIONAL_INPUT(bias, pseShift);
	OPTIONAL_INPUT(mask, attenMask);
	OPTIONAL_INTS(query_lengths, actualSeqLengths);
	OPTIONAL_INTS(key_lengths, actualSeqLengthsKv);
	OUTPUT(o, attentionOut);
	CHECK(!(deqScale1 || quantScale1 || deqScale2 || quantScale2 || quantOffset2 ||
		antiquantScale || antiquantOffset || keyAntiquantScale || keyAntiquantOffset ||
		valueAntiquantScale || valueAntiquantOffset),
	      "the quantisation parameters are not supported");
	CHECK(!(keySharedPrefix || valueSharedPrefix || actualSharedPrefixLen),
	      "a shared prefix is not supported");
	UNSUPPORTED(blockTable);
	UNSUPPORTED(queryPaddingSize);
	UNSUPPORTED(kvPaddingSize);
	UNSUPPORTED(softmaxLseFlag);
	CHECK(sparseMode >= DEFAULT_MASK && sparseMode <= CAUSAL_FROM_END,
	      "sparseMode %ld is not supported", sparseMode);
	CHECK(!strcmp(layout, "BSH") || !strcmp(layout, "BSND") || !strcmp(layout, "BNSD"),
	      "inputLayout \"%.20s\" is not supported", layout);
	AT_LEAST(numHeads, 1);
	AT_LEAST(numKeyValueHeads, 0);
	TRY(apply_layout(plan, &q, layout, numHeads) ?: apply_layout(plan, &o, layout, numHeads));
	TRY(apply_layout(plan, &k, layout, numKeyValueHeads ?: numHeads) ?:
		    apply_layout(plan, &v, layout, numKeyValueHeads ?: numHeads));
	struct attention attention = { { o, q, k, v, bias, causal ? (struct view){} : mask },
				       (float)scaleValue,
				       causal ? VD_ATTENTION_CAUSAL : 0,
				       sparseMode == CAUSAL_FROM_END };

	TRY(crop_scores(plan, &attention.operands[BIAS], &q, &k) ?:
		    crop_scores(plan, &attention.operands[MASK], &q, &k));
	TRY(check_attention(plan, &attention));
	if (query_lengths.count || key_lengths.count)
		TRY(plan_sequences(plan, &attention, &query_lengths, &key_lengths));
	else
		plan_attention(plan, &attention);
	return DONE;
}
