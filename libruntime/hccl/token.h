/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HCCL_TOKEN_H
#define HCCL_TOKEN_H

#include <stddef.h>
#include <stdint.h>

/* The secret of one communicator's ranks. */
struct token {
	uint8_t bytes[32];
};

struct token token_derive(const struct token *from, const void *bytes, size_t size);
bool token_equal(const struct token *a, const struct token *b);

#endif
