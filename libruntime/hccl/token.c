// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "token.h"

#include <glib.h>

struct token token_derive(const struct token *from, const void *bytes, size_t size)
{
	g_autoptr(GHmac) mac = g_hmac_new(G_CHECKSUM_SHA256, from->bytes, sizeof(from->bytes));
	struct token token;

	g_hmac_update(mac, bytes, (gssize)size);
	g_hmac_get_digest(mac, token.bytes, &(gsize){ sizeof(token.bytes) });
	return token;
}

/* In a time that says nothing about where they differ. */
bool token_equal(const struct token *a, const struct token *b)
{
	volatile uint8_t difference = 0;

	for (size_t i = 0; i < sizeof(a->bytes); i++)
		difference |= a->bytes[i] ^ b->bytes[i];
	return !difference;
}
