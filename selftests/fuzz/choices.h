/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Reads a fuzzer's input as a series of choices. Past its end each is 0, which is the plainest. */
#ifndef SELFTESTS_CHOICES_H
#define SELFTESTS_CHOICES_H

#include "libruntime/common/util.h"

struct choices {
	const uint8_t *next;
	size_t left;
};

static inline uint8_t next_byte(struct choices *choices)
{
	if (!choices->left)
		return 0;
	choices->left--;
	return *choices->next++;
}

static inline uint32_t next_word(struct choices *choices)
{
	uint32_t word = 0;

	for (int shift = 0; shift < 32; shift += 8)
		word |= (uint32_t)next_byte(choices) << shift;
	return word;
}

/* True for one byte in @odds, and never for 0. */
static inline bool rarely(struct choices *choices, uint8_t odds)
{
	return next_byte(choices) % odds == odds - 1;
}

#define ANY_OF(choices, ...)                                  \
	({                                                    \
		const uint64_t values[] = { __VA_ARGS__ };    \
                                                              \
		values[next_byte(choices) % countof(values)]; \
	})

/* Fills a struct field by field. */
struct writer {
	uint8_t *next;
};

static inline void put32(struct writer *writer, uint32_t value)
{
	writer->next = mempcpy(writer->next, &value, sizeof(value));
}

static inline void put64(struct writer *writer, uint64_t value)
{
	writer->next = mempcpy(writer->next, &value, sizeof(value));
}

#endif
