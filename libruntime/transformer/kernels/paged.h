/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The arguments of the two kernels that know a cache's pages. */
#ifndef KERNELS_PAGED_H
#define KERNELS_PAGED_H

#include <stdint.h>

#define MAX_HEAD_SIZE 256
#define MAX_PAGE_SIZE 256
#define MAX_HEADS 256
#define MAX_SEQUENCE_PAGES 960
#define TILE_QUERIES 252

/* A sequence's part in a run. Its pages follow it. */
struct piece {
	uint32_t row, tokens;
	uint32_t start; /* tokens that came before */
	uint32_t page_count;
};

struct paged_args {
	const float *qkv; /* [rows][heads + 2 * kv_heads][head_size] */
	float *queries, *out; /* [rows][heads][head_size] */
	const float *frequencies;
	char *cache; /* [2 * kv_heads][slots][head_size], the keys first */
	uint64_t slots;
	uint32_t cache_type, page_size;
	uint32_t heads, kv_heads, head_size;
	uint32_t word_count;
	uint32_t words[MAX_SEQUENCE_PAGES + 16]; /* pieces */
};

#endif
