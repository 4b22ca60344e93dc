/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The launches for one number of tokens, which are planned once and queued for each run. */
#ifndef TRANSFORMER_PROGRAM_H
#define TRANSFORMER_PROGRAM_H

#include "call.h"
#include "libruntime/operators/plan.h"

/* What a view is a part of. Its address counts from the start of that, which each run gives. */
enum base { BASE_WEIGHTS, BASE_HIDDEN, BASE_LOGITS, BASES };

struct program {
	struct plan plan;
	uint32_t tokens; /* 0 before the first plan */
};

struct program_run {
	const struct program *program;
	aclrtStream stream;
	const void *bases[BASES];
	char *workspace;
	size_t cursor, queued;
};

/* Contiguous, with these sizes. Weights have their own address. */
struct view based_view(enum base base, const void *offset, uint32_t type, size_t rank,
		       const int64_t *sizes);

aclError program_begin(struct program *program);
aclError program_end(struct program *program, uint32_t tokens);

/* Takes its workspace from the pool, with @extra bytes behind it. */
aclError run_begin(struct program_run *run, size_t extra);
/* Queues launches, until @count have been. */
aclError run_until(struct program_run *run, size_t count);
void run_end(struct program_run *run);

#define PROGRAM_RUN [[gnu::cleanup(run_end)]] struct program_run

#endif
