// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Builds a layer, and keeps its sequences. */
#include "layer.h"

#include <math.h>

#define USUAL_PAGE_SIZE 128
#define MAX_PAGES (1 << 24)

struct handle_table decoders = HANDLE_TABLE('l');

size_t pages_size(const vdtfConfig *config, uint64_t pages)
{
	return pages * config->pageSize * 2 * config->kvHeads * config->headSize *
	       aclDataTypeSize(config->cacheType);
}

static void decoder_release(struct object *object)
{
	struct decoder *layer = (struct decoder *)object;
	void *const memory[] = {
		layer->attention_norm.memory, layer->mlp_norm.memory, layer->qkv.memory,
		layer->output.memory,	      layer->gate.memory,     layer->up.memory,
		layer->down.memory,	      layer->frequencies,     layer->pages
	};

	for (size_t i = 0; i < countof(memory); i++)
		free_device_memory(memory[i]);
	cache_fini(&layer->cache);
	plan_fini(&layer->program.plan);
	pthread_mutex_destroy(&layer->lock);
}

static aclError complete_config(vdtfConfig *config, uint32_t ranks)
{
	EXPECT(config->heads && config->heads <= MAX_HEADS, "heads is %u, not 1 to %d",
	       config->heads, MAX_HEADS);
	config->kvHeads = config->kvHeads ?: config->heads;
	config->headSize = config->headSize ?: config->hiddenSize / config->heads;
	config->pageSize = config->pageSize ?: USUAL_PAGE_SIZE;
	EXPECT(config->heads % config->kvHeads == 0, "kvHeads (%u) does not divide heads (%u)",
	       config->kvHeads, config->heads);
	EXPECT(config->kvHeads >= ranks, "kvHeads is %u, and each of the %u ranks needs one",
	       config->kvHeads, ranks);
	EXPECT(config->headSize && config->headSize % 2 == 0 && config->headSize <= MAX_HEAD_SIZE,
	       "headSize is %u, not an even number up to %d", config->headSize, MAX_HEAD_SIZE);
	EXPECT(config->intermediateSize >= ranks && config->intermediateSize <= MAX_WIDTH,
	       "intermediateSize is %u, not %u to %d", config->intermediateSize, ranks, MAX_WIDTH);
	EXPECT(config->ropeFrequencies || (isfinite(config->ropeBase) && config->ropeBase >= 1),
	       "ropeBase is %g, not a number such as 10000", config->ropeBase);
	EXPECT(config->pageSize % 16 == 0 && config->pageSize <= MAX_PAGE_SIZE,
	       "pageSize is %u, not a multiple of 16 up to %d", config->pageSize, MAX_PAGE_SIZE);
	EXPECT(config->cachePages <= MAX_PAGES, "cachePages is %u, and the limit is %d",
	       config->cachePages, MAX_PAGES);
	EXPECT(type_is_float(type_of_acl(config->cacheType)),
	       "cacheType is %d, not ACL_FLOAT, ACL_FLOAT16 or ACL_BF16", config->cacheType);
	return ACL_SUCCESS;
}

/* This rank's part of @total, in multiples of @unit if that leaves each some. */
static struct rows share_of(const struct decoder *layer, uint64_t total, uint64_t unit)
{
	const uint64_t step = total % unit || total / unit < layer->ranks ? 1 : unit,
		       units = total / step, first = units * layer->rank / layer->ranks;

	return (struct rows){ .first = first * step,
			      .count = (units * (layer->rank + 1) / layer->ranks - first) * step };
}

static struct rows rows_of(const char *name, const void *matrix, struct rows share, uint64_t times)
{
	return (struct rows){ name, matrix, share.first * times, share.count * times };
}

static aclError load_matrices(struct decoder *layer, const vdtfWeights *weights)
{
	vdtfConfig *config = &layer->config;
	const uint64_t hidden = config->hiddenSize, size = config->headSize,
		       group = size * (config->heads / config->kvHeads);
	const struct rows heads = share_of(layer, config->kvHeads, 1),
			  width = share_of(layer, config->intermediateSize, VDAVINCI_SCALE_GROUP);
	const struct {
		struct matrix *matrix;
		struct selection selection;
	} all[] = {
		{ &layer->qkv,
		  { weights->type,
		    hidden,
		    0,
		    hidden,
		    { rows_of("query", weights->query, heads, group),
		      rows_of("key", weights->key, heads, size),
		      rows_of("value", weights->value, heads, size) } } },
		{ &layer->output,
		  { weights->type,
		    config->heads * size,
		    heads.first * group,
		    heads.count * group,
		    { { "output", weights->output, 0, hidden } } } },
		{ &layer->gate,
		  { weights->type,
		    hidden,
		    0,
		    hidden,
		    { rows_of("gate", weights->gate, width, 1) } } },
		{ &layer->up,
		  { weights->type, hidden, 0, hidden, { rows_of("up", weights->up, width, 1) } } },
		{ &layer->down,
		  { weights->type,
		    config->intermediateSize,
		    width.first,
		    width.count,
		    { { "down", weights->down, 0, hidden } } } },
	};

	for (size_t i = 0; i < countof(all); i++)
		TRY(matrix_create(&all[i].selection, config->weightType, all[i].matrix));
	config->heads = heads.count * group / size;
	config->kvHeads = heads.count;
	return ACL_SUCCESS;
}

static aclError load(struct decoder *layer, const vdtfWeights *weights)
{
	vdtfConfig *config = &layer->config;
	float frequencies[MAX_HEAD_SIZE / 2];

	for (uint32_t i = 0; i < config->headSize / 2; i++) {
		frequencies[i] = config->ropeFrequencies ?
					 config->ropeFrequencies[i] :
					 (float)pow(config->ropeBase, -2.0 * i / config->headSize);
		EXPECT(isfinite(frequencies[i]), "ropeFrequencies has a NaN or an infinity");
	}
	TRY(upload(frequencies, config->headSize / 2 * sizeof(float),
		   (void **)&layer->frequencies));
	TRY(norm_create(config, weights->type, weights->attentionNorm, weights->attentionNormBias,
			&layer->attention_norm));
	TRY(norm_create(config, weights->type, weights->mlpNorm, weights->mlpNormBias,
			&layer->mlp_norm));
	TRY(load_matrices(layer, weights));
	TRY(config->cachePages ? aclrtMalloc(&layer->pages, pages_size(config, config->cachePages),
					     ACL_MEM_MALLOC_HUGE_FIRST) :
				 0);
	return cache_init(&layer->cache, config->cachePages, config->pageSize);
}

aclError vdtfCreateLayer(const vdtfConfig *config, const vdtfWeights *weights, vdtfLayer *layer)
{
	ENTER();
	REQUIRE(config);
	REQUIRE(weights);
	REQUIRE(layer);
	TRY(check_weight_config(config, weights->type));
	HELD struct decoder *created = object_create(sizeof(*created), decoder_release);

	if (!created)
		return FAIL_NO_MEMORY();
	pthread_mutex_init(&created->lock, nullptr);
	created->config = *config;
	created->ranks = 1;
	EXPECT(!config->comm || (!HcclGetRankSize(config->comm, &created->ranks) &&
				 !HcclGetRankId(config->comm, &created->rank)),
	       "comm is not a live communicator");
	TRY(complete_config(&created->config, created->ranks));
	TRY(load(created, weights));
	if (!handle_publish(&decoders, &created->object))
		return FAIL_NO_MEMORY();
	*layer = created->object.handle;
	return ACL_SUCCESS;
}

aclError vdtfDestroyLayer(vdtfLayer layer)
{
	ENTER();
	HELD struct decoder *retired = handle_retire(&decoders, layer);

	EXPECT(retired, "layer (%p) is not a live handle", layer);
	return ACL_SUCCESS;
}

aclError vdtfSharePrefix(vdtfLayer layer, uint64_t source, uint64_t id, uint32_t tokens)
{
	ENTER();
	USE(struct decoder, found, &decoders, layer);

	return cache_share(&found->cache, source, id, tokens);
}

aclError vdtfTruncate(vdtfLayer layer, uint64_t id, uint32_t tokens)
{
	ENTER();
	USE(struct decoder, found, &decoders, layer);

	return cache_truncate(&found->cache, id, tokens);
}

aclError vdtfGetLength(vdtfLayer layer, uint64_t id, uint32_t *tokens)
{
	ENTER();
	REQUIRE(tokens);
	USE(struct decoder, found, &decoders, layer);
	const struct sequence *sequence = cache_find(&found->cache, id);

	*tokens = sequence ? sequence->length : 0;
	return ACL_SUCCESS;
}

aclError vdtfGetFreePages(vdtfLayer layer, uint32_t *pages)
{
	ENTER();
	REQUIRE(pages);
	USE(struct decoder, found, &decoders, layer);

	*pages = found->cache.free_count;
	return ACL_SUCCESS;
}
