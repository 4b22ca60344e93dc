// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Queues a layer. */
#include "layer.h"

#define MAX_TOKENS (1 << 24)
/* With fewer, a second worker only gets in the way. */
#define MIN_SHARED_TOKENS 4

static const unsigned char paged_elf[] = {
#embed "libruntime/transformer/kernels/paged.elf"
};

static struct builtin_file file = BUILTIN_FILE(paged_elf);
static struct builtin store_kernel = { &file, "vdtf_store" },
		      attend_kernel = { &file, "vdtf_attend" };

static struct view temporary(struct plan *plan, int64_t tokens, int64_t columns)
{
	const struct view shape = view_shaped(SIZES(tokens, columns));

	return plan_temporary(plan, &shape, F32);
}

/* The ranks' results are summed, so only the first adds the residual. */
static void plan_residual(struct decoder *layer, const struct view *y, const struct view *x,
			  const struct matrix *matrix, const struct view *residual)
{
	plan_linear(&layer->program.plan, y, x, matrix,
		    layer->rank ? nullptr : STEPS(WITH(ADD, X1)), layer->rank ? nullptr : residual);
}

static aclError plan_layer(struct decoder *layer, uint32_t tokens)
{
	struct plan *plan = &layer->program.plan;

	TRY(program_begin(&layer->program));
	const struct view hidden = based_view(BASE_HIDDEN, nullptr, F32,
					      SIZES(tokens, layer->qkv.inputs)),
			  normed = plan_temporary(plan, &hidden, F32),
			  middle = plan_temporary(plan, &hidden, F32);
	const uint64_t kept = plan->workspace_size;
	const struct view qkv = temporary(plan, tokens, layer->qkv.outputs),
			  attended = temporary(plan, tokens, layer->output.inputs);

	layer->qkv_at = qkv.address;
	layer->queries_at = temporary(plan, tokens, layer->output.inputs).address;
	layer->attended_at = attended.address;
	layer->middle_at = middle.address;
	plan_norm(plan, &normed, &hidden, &layer->attention_norm);
	plan_linear(plan, &qkv, &normed, &layer->qkv, nullptr, nullptr);
	layer->before_attention = plan->count;
	plan_residual(layer, &middle, &attended, &layer->output, &hidden);
	layer->before_mlp = plan->count;

	plan_reuse_workspace(plan, kept);
	const struct view up = temporary(plan, tokens, layer->up.outputs),
			  gated = temporary(plan, tokens, layer->up.outputs);

	plan_norm(plan, &normed, &middle, &layer->mlp_norm);
	plan_linear(plan, &up, &normed, &layer->up, nullptr, nullptr);
	plan_linear(plan, &gated, &normed, &layer->gate, STEPS(VD_SILU_STEPS, WITH(MUL, X1)), &up);
	plan_residual(layer, &hidden, &gated, &layer->down, &middle);
	return program_end(&layer->program, tokens);
}

struct batch {
	const struct decoder *layer;
	struct cache *cache;
	char *pages;
	const vdtfSequence *sequences;
	uint32_t count;
	uint64_t tokens;
};

static aclError copy_shared_pages(const struct batch *batch, aclrtStream stream)
{
	char *const pages = batch->layer->pages;
	const vdtfConfig *config = &batch->layer->config;
	const size_t planes = 2UL * config->kvHeads, width = pages_size(config, 1) / planes,
		     pitch = width * batch->cache->page_count;

	for (uint32_t i = 0; pages && i < batch->count; i++) {
		const struct sequence *sequence = cache_find(batch->cache, batch->sequences[i].id);

		if (sequence->copied_page != NO_PAGE)
			TRY(aclrtMemcpy2dAsync(pages + sequence->pages[sequence->copied_place] *
							       width,
					       pitch, pages + sequence->copied_page * width, pitch,
					       width, planes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
	}
	return ACL_SUCCESS;
}

static aclError launch_paged(const struct paged_args *args, uint64_t tokens, uint64_t tiles,
			     const struct program_run *run)
{
	const size_t size =
		offsetof(struct paged_args, words) + args->word_count * sizeof(uint32_t);
	const uint32_t workers = run->program->plan.workers;
	aclrtFuncHandle store, attend;

	TRY(builtin_get(&store_kernel, &store));
	TRY(builtin_get(&attend_kernel, &attend));
	TRY(aclextLaunchOperator(vdtf_call, store, tokens < MIN_SHARED_TOKENS ? 1 : workers, args,
				 size, run->stream));
	/* Long tiles differ in their work, so each is a block of its own. */
	return aclextLaunchOperator(vdtf_call, attend, min(max(tiles, workers), 4096), args, size,
				    run->stream);
}

/* The pages travel in the arguments, so a launch takes as many sequences as fit there. */
static aclError queue_attention(const struct batch *batch, const struct program_run *run)
{
	const struct decoder *layer = batch->layer;
	const vdtfConfig *config = &layer->config;
	struct paged_args args = { (float *)(run->workspace + layer->qkv_at),
				   (float *)(run->workspace + layer->queries_at),
				   (float *)(run->workspace + layer->attended_at),
				   layer->frequencies,
				   batch->pages,
				   (uint64_t)batch->cache->page_count * config->pageSize,
				   type_of_acl(config->cacheType),
				   config->pageSize,
				   config->heads,
				   config->kvHeads,
				   config->headSize };
	uint64_t tokens = 0, tiles = 0;

	for (uint32_t i = 0, row = 0; i < batch->count; row += batch->sequences[i++].tokens) {
		const struct sequence *sequence = cache_find(batch->cache, batch->sequences[i].id);
		const struct piece piece = { row, batch->sequences[i].tokens,
					     sequence->length - batch->sequences[i].tokens,
					     DIV_ROUND_UP(sequence->length, config->pageSize) };
		const size_t words = sizeof(piece) / sizeof(uint32_t) + piece.page_count;

		if (args.word_count + words > countof(args.words)) {
			TRY(launch_paged(&args, tokens, tiles, run));
			tokens = tiles = args.word_count = 0;
		}
		memcpy(mempcpy(args.words + args.word_count, &piece, sizeof(piece)),
		       sequence->pages, piece.page_count * sizeof(uint32_t));
		args.word_count += words;
		tokens += piece.tokens;
		tiles += piece.tokens > 1 ?
				 config->heads * DIV_ROUND_UP(piece.tokens, TILE_QUERIES) :
				 0;
	}
	return launch_paged(&args, tokens, tiles, run);
}

static aclError sum_over_ranks(const struct batch *batch, void *rows, aclrtStream stream)
{
	const struct decoder *layer = batch->layer;

	if (layer->ranks > 1 &&
	    HcclAllReduce(rows, rows, batch->tokens * layer->config.hiddenSize, HCCL_DATA_TYPE_FP32,
			  HCCL_REDUCE_SUM, layer->config.comm, stream))
		return FAIL(ACL_ERROR_RT_FFTS_PLUS_TIMEOUT, "See the other message.",
			    "the communicator has failed");
	return ACL_SUCCESS;
}

static aclError queue_layer(const struct batch *batch, struct program_run *run)
{
	const struct decoder *layer = batch->layer;

	TRY(copy_shared_pages(batch, run->stream));
	TRY(run_until(run, layer->before_attention));
	TRY(queue_attention(batch, run));
	TRY(run_until(run, layer->before_mlp));
	TRY(sum_over_ranks(batch, run->workspace + layer->middle_at, run->stream));
	TRY(run_until(run, layer->program.plan.count));
	return sum_over_ranks(batch, (void *)run->bases[BASE_HIDDEN], run->stream);
}

aclError vdtfRunLayer(vdtfLayer layer, const vdtfSequence *sequences, uint32_t count, float *hidden,
		      aclrtStream stream)
{
	/* For a layer that has none, and in the workspace. */
	[[gnu::cleanup(cache_fini)]] struct cache passing = {};
	uint64_t pages = 0;

	ENTER();
	REQUIRE(sequences);
	USE(struct decoder, found, &decoders, layer);
	struct batch batch = { found, found->pages ? &found->cache : &passing, found->pages,
			       sequences, count };
	PROGRAM_RUN run = { &found->program, stream, { nullptr, hidden } };

	for (uint32_t i = 0; i < count; i++) {
		batch.tokens += sequences[i].tokens;
		pages += found->pages ? 0 :
					DIV_ROUND_UP((uint64_t)sequences[i].tokens,
						     found->config.pageSize);
	}
	EXPECT(batch.tokens && batch.tokens <= MAX_TOKENS, "the batch has %lu tokens, not 1 to %d",
	       batch.tokens, MAX_TOKENS);
	TRY(aclextCheckMemory("hidden", hidden,
			      batch.tokens * found->config.hiddenSize * sizeof(float)));
	TRY(batch.tokens == found->program.tokens ? 0 : plan_layer(found, batch.tokens));
	TRY(run_begin(&run, pages_size(&found->config, pages)));
	if (!found->pages) {
		TRY(cache_init(&passing, pages, found->config.pageSize));
		batch.pages = run.workspace + found->program.plan.workspace_peak;
	}
	TRY(cache_grow(batch.cache, sequences, count));
	return queue_layer(&batch, &run);
}
