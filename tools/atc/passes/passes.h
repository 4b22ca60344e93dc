/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The passes, in the order in which they run. Each that returns a number says how much it did. */
#ifndef PASSES_H
#define PASSES_H

#include "../build.h"
#include "../chain.h"
#include "../options.h"
#include "../ports.h"

/*
 * Builds the graph, and so infers its shapes. Returns how many nodes it took. Only the @first gear
 * logs and warns.
 */
size_t select_operators(const struct source_graph *source, const struct ports *ports, bool first);
void remove_dead_ops(void);
void remove_identities(void);
size_t use_integers(void);
void fold_constants(void);

size_t fuse_norms(void);
size_t fuse_gelu(void);
size_t fuse_attention(void);
/* Batch norms, biases and scales, into weights. */
size_t fuse_affine(void);
size_t fuse_norms_with_products(void);
/* Element-wise operations, into each other and into the layers that they follow. */
size_t fuse_chains(void);

size_t choose_precision(void);
/* For the operations of one node, which are those from @first on. */
void keep_inner_precision(size_t first);
size_t pack_weights(void);
/* Whether the operator library can only do it once it is packed. */
bool needs_packing(const struct op *op);
bool pack_op(struct op *op);

struct layout_counts {
	size_t views, channels_last, in_place;
};

struct layout_counts choose_layouts(void);
/* Returns how many operations it moved to other streams. */
size_t schedule(void);
/* Returns how many layers it timed. */
size_t tune(void);

struct memory_sizes {
	uint64_t unshared, least;
};

/* Sets the graph's work size. */
struct memory_sizes plan_memory(void);

/* A constant as one F32 for each output channel of a layer; NULL if it is anything else. */
struct tensor *channel_vector(struct tensor *tensor, const struct op *layer);
/* The product of two constants: as F16 if the weights are and it fits, or else as F32. */
struct tensor *scale_weights(struct tensor *weights, struct tensor *scale);
/* Whether @user is all that reads @tensor. */
bool is_only_for(const struct tensor *tensor, const struct op *user);

#endif
