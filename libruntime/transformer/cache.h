/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Which pages of a KV cache hold which sequence. Only a sequence's last page is ever written. */
#ifndef TRANSFORMER_CACHE_H
#define TRANSFORMER_CACHE_H

#include "call.h"
#include "kernels/paged.h"
#include "libruntime/common/range_map.h"

#define NO_PAGE UINT32_MAX

struct sequence {
	uint32_t length;
	uint32_t *pages;
	uint64_t batch; /* that it was last counted in */
	/*
	 * Once it has grown: a page that it shared, and whose copy is now at that place in @pages.
	 */
	uint32_t copied_page, copied_place;
};

struct cache {
	uint32_t page_size, page_count;
	uint32_t *users; /* of each page */
	uint32_t *free_pages, free_count;
	uint64_t batches;
	struct range_map sequences;
};

aclError cache_init(struct cache *cache, uint32_t pages, uint32_t page_size);
void cache_fini(struct cache *cache);
/* NULL if it is not there. */
struct sequence *cache_find(const struct cache *cache, uint64_t id);
/* Makes room for all of them, or for none. */
aclError cache_grow(struct cache *cache, const vdtfSequence *batch, uint32_t count);
aclError cache_share(struct cache *cache, uint64_t source, uint64_t id, uint32_t tokens);
aclError cache_truncate(struct cache *cache, uint64_t id, uint32_t tokens);

#endif
