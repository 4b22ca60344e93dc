/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Transformer layers, as an extension: a card's toolkit has no such header. Activations are
 * contiguous rows of floats in device memory, one for each token. Each call needs the context that
 * built its object, and aclGetRecentErrMsg() explains a failure.
 */
#ifndef VDTF_VDTF_H
#define VDTF_VDTF_H

#include "../hccl/hccl.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Nothing has changed. End or shorten a sequence, and try again. */
#define VDTF_ERROR_CACHE_FULL 200900

typedef enum vdtfNorm { VDTF_RMS_NORM = 0, VDTF_LAYER_NORM = 1 } vdtfNorm;

/* Zero it first. */
typedef struct vdtfConfig {
	uint32_t hiddenSize;
	uint32_t intermediateSize;
	uint32_t heads;
	uint32_t kvHeads; /* divides @heads; 0 for as many */
	uint32_t headSize; /* even, and at most 256; 0 for hiddenSize / heads */
	vdtfNorm norm;
	float epsilon;
	float ropeBase; /* such as 10000. The two halves of a head are rotated into each other. */
	const float
		*ropeFrequencies; /* headSize / 2 of them, in the place of the base; may be NULL */
	/*
	 * As which the matrices are kept: ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT8 or ACL_INT4.
	 */
	aclDataType weightType;
	uint32_t cachePages; /* with 0 there is no cache, and each run has whole sequences */
	uint32_t pageSize; /* tokens: a multiple of 16, up to 256; 0 for 128 */
	aclDataType cacheType; /* ACL_FLOAT, ACL_FLOAT16 or ACL_BF16 */
	/* Splits the layer over its ranks, which all make the same calls; may be NULL. */
	HcclComm comm;
} vdtfConfig;

/* On the host, and whole on every rank. A matrix has a contiguous row for each output. */
typedef struct vdtfWeights {
	aclDataType type; /* of them all: ACL_FLOAT, ACL_FLOAT16 or ACL_BF16 */
	const void *attentionNorm,
		*attentionNormBias; /* a bias is optional, and for a layer norm */
	const void *query, *key, *value, *output;
	const void *mlpNorm, *mlpNormBias;
	const void *gate, *up, *down;
} vdtfWeights;

/* The next @tokens of a sequence. One with a new @id joins the cache. */
typedef struct vdtfSequence {
	uint64_t id;
	uint32_t tokens;
} vdtfSequence;

typedef void *vdtfLayer;
typedef void *vdtfHead;

/* A decoder layer: x += attention(norm(x)), and then x += swiglu(norm(x)). */
ACL_FUNC_VISIBILITY aclError vdtfCreateLayer(const vdtfConfig *config, const vdtfWeights *weights,
					     vdtfLayer *layer);
/* Queues it, in place. @hidden has the sequences' rows end to end. Use one stream at a time. */
ACL_FUNC_VISIBILITY aclError vdtfRunLayer(vdtfLayer layer, const vdtfSequence *sequences,
					  uint32_t count, float *hidden, aclrtStream stream);
/* The new sequence @id starts as the first @tokens of @source, which are stored once. */
ACL_FUNC_VISIBILITY aclError vdtfSharePrefix(vdtfLayer layer, uint64_t source, uint64_t id,
					     uint32_t tokens);
/* Keeps its first @tokens. With 0 it leaves the cache. */
ACL_FUNC_VISIBILITY aclError vdtfTruncate(vdtfLayer layer, uint64_t id, uint32_t tokens);
/* 0 for a sequence that is not in the cache. */
ACL_FUNC_VISIBILITY aclError vdtfGetLength(vdtfLayer layer, uint64_t id, uint32_t *tokens);
ACL_FUNC_VISIBILITY aclError vdtfGetFreePages(vdtfLayer layer, uint32_t *pages);
/* After its work has been waited for. */
ACL_FUNC_VISIBILITY aclError vdtfDestroyLayer(vdtfLayer layer);

/* A model's end: a norm, and a matrix of [@outputs][hiddenSize]. It is never split. */
ACL_FUNC_VISIBILITY aclError vdtfCreateHead(const vdtfConfig *config, uint32_t outputs,
					    aclDataType type, const void *norm,
					    const void *normBias, const void *matrix,
					    vdtfHead *head);
ACL_FUNC_VISIBILITY aclError vdtfRunHead(vdtfHead head, const float *hidden, uint32_t tokens,
					 float *logits, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError vdtfDestroyHead(vdtfHead head);

#ifdef __cplusplus
}
#endif

#endif
