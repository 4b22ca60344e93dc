// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "cache.h"

#include <stdlib.h>

aclError cache_init(struct cache *cache, uint32_t pages, uint32_t page_size)
{
	*cache = (struct cache){ page_size, pages, calloc(pages + 1UL, sizeof(uint32_t)),
				 calloc(pages + 1UL, sizeof(uint32_t)) };
	if (!cache->users || !cache->free_pages)
		return FAIL_NO_MEMORY();
	while (pages--)
		cache->free_pages[cache->free_count++] = pages;
	return ACL_SUCCESS;
}

static uint32_t pages_for(const struct cache *cache, uint64_t tokens)
{
	return DIV_ROUND_UP(tokens, cache->page_size);
}

struct sequence *cache_find(const struct cache *cache, uint64_t id)
{
	return range_map_find(&cache->sequences, id);
}

static void shorten(struct cache *cache, uint64_t id, struct sequence *sequence, uint32_t tokens)
{
	for (uint32_t i = pages_for(cache, sequence->length); i-- > pages_for(cache, tokens);) {
		if (!--cache->users[sequence->pages[i]])
			cache->free_pages[cache->free_count++] = sequence->pages[i];
	}
	sequence->length = tokens;
	if (tokens)
		return;
	range_map_erase(&cache->sequences, id);
	free(sequence->pages);
	free(sequence);
}

void cache_fini(struct cache *cache)
{
	uint64_t id, last;

	for (struct sequence *sequence;
	     (sequence = range_map_next(&cache->sequences, 0, &id, &last));)
		shorten(cache, id, sequence, 0);
	free(cache->users);
	free(cache->free_pages);
}

/* With room in its list for @tokens. It may be new, and empty. */
static aclError prepare(struct cache *cache, uint64_t id, uint64_t tokens, struct sequence **found)
{
	struct sequence *sequence = cache_find(cache, id);
	uint32_t *pages;

	if (!sequence) {
		sequence = calloc(1, sizeof(*sequence));
		if (!sequence || range_map_insert(&cache->sequences, id, id, sequence)) {
			free(sequence);
			return FAIL_NO_MEMORY();
		}
	}
	*found = sequence;
	tokens += sequence->length;
	EXPECT(tokens <= (uint64_t)MAX_SEQUENCE_PAGES * cache->page_size,
	       "sequence %lu would have %lu tokens, and the limit is %d pages of %u", id, tokens,
	       MAX_SEQUENCE_PAGES, cache->page_size);
	pages = reallocarray(sequence->pages, pages_for(cache, tokens), sizeof(*pages));
	if (!pages)
		return FAIL_NO_MEMORY();
	sequence->pages = pages;
	return ACL_SUCCESS;
}

static void forget_if_empty(struct cache *cache, uint64_t id)
{
	struct sequence *sequence = cache_find(cache, id);

	if (sequence && !sequence->length)
		shorten(cache, id, sequence, 0);
}

/* Of those that share a page which is not full, all but the last need a copy to write in. */
static aclError count_pages(struct cache *cache, const vdtfSequence *request, uint64_t *needed)
{
	struct sequence *sequence = nullptr;

	EXPECT(request->tokens, "sequence %lu has no tokens", request->id);
	TRY(prepare(cache, request->id, request->tokens, &sequence));
	EXPECT(sequence->batch != cache->batches, "sequence %lu is in the batch twice",
	       request->id);
	sequence->batch = cache->batches;
	sequence->copied_place = sequence->length / cache->page_size;
	sequence->copied_page = NO_PAGE;
	if (sequence->length % cache->page_size &&
	    cache->users[sequence->pages[sequence->copied_place]] > 1) {
		sequence->copied_page = sequence->pages[sequence->copied_place];
		cache->users[sequence->copied_page]--;
		++*needed;
	}
	*needed += pages_for(cache, sequence->length + request->tokens) -
		   pages_for(cache, sequence->length);
	return ACL_SUCCESS;
}

static uint32_t take_page(struct cache *cache)
{
	const uint32_t page = cache->free_pages[--cache->free_count];

	cache->users[page] = 1;
	return page;
}

static void undo_counting(struct cache *cache, uint64_t id)
{
	struct sequence *sequence = cache_find(cache, id);

	if (sequence && sequence->batch == cache->batches && sequence->copied_page != NO_PAGE) {
		cache->users[sequence->copied_page]++;
		sequence->copied_page = NO_PAGE;
	}
	forget_if_empty(cache, id);
}

aclError cache_grow(struct cache *cache, const vdtfSequence *batch, uint32_t count)
{
	aclError result = ACL_SUCCESS;
	uint64_t needed = 0;

	cache->batches++;
	for (uint32_t i = 0; i < count && !result; i++)
		result = count_pages(cache, &batch[i], &needed);
	if (!result && needed > cache->free_count)
		result = FAIL(
			VDTF_ERROR_CACHE_FULL,
			"End or shorten a sequence, or raise cachePages. No sequence has changed.",
			"the cache is full: the batch needs %lu more pages, and %u of %u are free",
			needed, cache->free_count, cache->page_count);
	for (uint32_t i = 0; i < count; i++) {
		struct sequence *sequence = cache_find(cache, batch[i].id);

		if (result) {
			undo_counting(cache, batch[i].id);
			continue;
		}
		if (sequence->copied_page != NO_PAGE)
			sequence->pages[sequence->copied_place] = take_page(cache);
		for (uint32_t page = pages_for(cache, sequence->length);
		     page < pages_for(cache, sequence->length + batch[i].tokens); page++)
			sequence->pages[page] = take_page(cache);
		sequence->length += batch[i].tokens;
	}
	return result;
}

static aclError find_prefix(const struct cache *cache, uint64_t id, uint32_t tokens,
			    struct sequence **sequence)
{
	*sequence = cache_find(cache, id);
	EXPECT(*sequence, "sequence %lu is not in the cache", id);
	EXPECT(tokens <= (*sequence)->length, "sequence %lu has %u tokens, not %u", id,
	       (*sequence)->length, tokens);
	return ACL_SUCCESS;
}

aclError cache_share(struct cache *cache, uint64_t source, uint64_t id, uint32_t tokens)
{
	struct sequence *original, *copy = nullptr;
	aclError result;

	TRY(find_prefix(cache, source, tokens, &original));
	EXPECT(tokens && !cache_find(cache, id),
	       "sequence %lu is in the cache already, or the prefix is empty", id);
	result = prepare(cache, id, tokens, &copy);
	for (uint32_t i = 0; !result && i < pages_for(cache, tokens); i++) {
		copy->pages[i] = original->pages[i];
		cache->users[copy->pages[i]]++;
		copy->length = tokens;
	}
	forget_if_empty(cache, id);
	return result;
}

aclError cache_truncate(struct cache *cache, uint64_t id, uint32_t tokens)
{
	struct sequence *sequence;

	TRY(find_prefix(cache, id, tokens, &sequence));
	shorten(cache, id, sequence, tokens);
	return ACL_SUCCESS;
}
