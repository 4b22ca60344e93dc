/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A decoder layer, as one rank has it: whole groups of heads, and a part of the MLP's width. */
#ifndef TRANSFORMER_LAYER_H
#define TRANSFORMER_LAYER_H

#include "cache.h"
#include "weights.h"

struct decoder {
	struct object object;
	vdtfConfig config; /* with this rank's heads */
	uint32_t rank, ranks;
	struct norm attention_norm, mlp_norm;
	struct matrix qkv, output, gate, up, down;
	float *frequencies;
	void *pages;

	pthread_mutex_t lock; /* guards the rest */
	struct cache cache;
	struct program program;
	/* How many of its launches come before the attention, and before the MLP. */
	size_t before_attention, before_mlp;
	uint64_t qkv_at, queries_at, attended_at, middle_at; /* in the workspace */
};

extern struct handle_table decoders;

/* The bytes of that many pages. */
size_t pages_size(const vdtfConfig *config, uint64_t pages);

#endif
