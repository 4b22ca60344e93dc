/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ATTENTION_H
#define ATTENTION_H

#include "kernels/attention.h"
#include "plan.h"

enum { BATCH, HEAD, POSITION, FEATURE };
enum { OUT, Q, K, V, BIAS, MASK };

/*
 * Each operand is [batch][head][position][feature], and the keys take the place of the features in
 * the last two.
 */
struct attention {
	struct view operands[OPERANDS];
	float scale;
	uint32_t flags; /* VD_ATTENTION_* */
	bool from_end; /* the last query sees the last key, not the first the first */
};

void plan_attention(struct plan *plan, const struct attention *attention);

#endif
