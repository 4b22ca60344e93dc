// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "byte_set.h"

#include "internal.h"

#define CHUNK_BITS 16
#define CHUNK_SIZE (1ULL << CHUNK_BITS)
#define TABLE_BITS 15
#define TABLE_SIZE (1ULL << TABLE_BITS)
#define WORD_BITS 64
#define WORDS (CHUNK_SIZE / WORD_BITS)

/* An empty one is NULL. */
struct chunk {
	uint64_t used_words;
	uint64_t words[WORDS];
};

static char full_marker;
#define FULL ((struct chunk *)&full_marker)

static struct chunk *chunk_at(const struct byte_set *set, uint64_t address)
{
	struct chunk **table = set->tables[address >> (CHUNK_BITS + TABLE_BITS)];

	return table ? table[(address >> CHUNK_BITS) % TABLE_SIZE] : nullptr;
}

static struct chunk **slot_at(struct byte_set *set, uint64_t address)
{
	struct chunk ***table = &set->tables[address >> (CHUNK_BITS + TABLE_BITS)];

	if (!*table)
		*table = (struct chunk **)checked(calloc(TABLE_SIZE, sizeof(**table)));
	return &(*table)[(address >> CHUNK_BITS) % TABLE_SIZE];
}

static uint64_t end_in_chunk(uint64_t start, uint64_t end)
{
	return min(end, (start | (CHUNK_SIZE - 1)) + 1);
}

static inline void put_word(struct chunk *chunk, size_t index, uint64_t mask, bool member)
{
	uint64_t old = chunk->words[index], fresh = member ? old | mask : old & ~mask;

	chunk->used_words += !old - !fresh;
	chunk->words[index] = fresh;
}

static void put_bits(struct chunk *chunk, uint64_t first, uint64_t last, bool member)
{
	uint64_t mask = UINT64_MAX << first % WORD_BITS;

	for (size_t index = first / WORD_BITS; index < last / WORD_BITS; index++, mask = UINT64_MAX)
		put_word(chunk, index, mask, member);
	put_word(chunk, last / WORD_BITS, mask & UINT64_MAX >> (WORD_BITS - 1 - last % WORD_BITS),
		 member);
}

static void put_in_chunk(struct chunk **slot, uint64_t first, uint64_t last, bool member)
{
	struct chunk *chunk = *slot;

	if (last - first == CHUNK_SIZE - 1) {
		if (chunk != FULL)
			free(chunk);
		*slot = member ? FULL : nullptr;
		return;
	}
	if (!chunk || chunk == FULL) {
		*slot = checked(malloc(sizeof(*chunk)));
		(*slot)->used_words = chunk ? WORDS : 0;
		memset((*slot)->words, chunk ? UINT8_MAX : 0, sizeof(chunk->words));
		chunk = *slot;
	}
	put_bits(chunk, first, last, member);
	if (!chunk->used_words) {
		free(chunk);
		*slot = nullptr;
	}
}

void byte_set_put(struct byte_set *set, uint64_t start, uint64_t end, bool member)
{
	for (uint64_t stop; start < end; start = stop) {
		stop = end_in_chunk(start, end);
		if (chunk_at(set, start) != (member ? FULL : nullptr))
			put_in_chunk(slot_at(set, start), start % CHUNK_SIZE,
				     (stop - 1) % CHUNK_SIZE, member);
	}
}

uint64_t byte_set_find(const struct byte_set *set, uint64_t start, uint64_t end, bool member)
{
	while (start < end) {
		const struct chunk *chunk = chunk_at(set, start);
		uint64_t stop = end_in_chunk(start, end);

		if (chunk == (member ? FULL : nullptr))
			return start;
		for (; chunk && chunk != FULL && start < stop;
		     start = (start | (WORD_BITS - 1)) + 1) {
			uint64_t word = chunk->words[start % CHUNK_SIZE / WORD_BITS];
			uint64_t found = (member ? word : ~word) >> start % WORD_BITS;

			if (found)
				return min(end, start + __builtin_ctzll(found));
		}
		start = stop;
	}
	return end;
}

/* The usual case, which spares a look at each run. */
static bool has_no_chunks(const struct byte_set *set, const struct box *box, uint64_t low,
			  uint64_t high)
{
	uint64_t start = max(box->start, low), end = min(box->end, high);

	if (box->axes && (end - start) / CHUNK_SIZE > box_runs(box))
		return start >= end;
	for (; start < end; start = end_in_chunk(start, end)) {
		if (chunk_at(set, start))
			return false;
	}
	return true;
}

void byte_set_put_box(struct byte_set *set, const struct box *box, uint64_t low, uint64_t high,
		      bool member)
{
	if (!member && has_no_chunks(set, box, low, high))
		return;
	FOR_EACH_RUN(at, box)
		byte_set_put(set, max(at, low), min(at + box->run, high), member);
}

uint64_t byte_set_find_in_box(const struct byte_set *set, const struct box *box, uint64_t low,
			      uint64_t high)
{
	if (has_no_chunks(set, box, low, high))
		return NOWHERE;
	FOR_EACH_RUN(at, box) {
		uint64_t end = min(at + box->run, high),
			 found = byte_set_find(set, max(at, low), end, true);

		if (found < end)
			return found;
	}
	return NOWHERE;
}
