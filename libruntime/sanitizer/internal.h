/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the sanitizer's files share. All of its state is under one lock. */
#ifndef SANITIZER_INTERNAL_H
#define SANITIZER_INTERNAL_H

#include <stdlib.h>

#include "sanitizer.h"
#include "settings.h"

extern pthread_mutex_t sanitizer_lock;

extern struct sanitizer_settings {
	bool finds_nans;
	bool ignores_leaks;
	bool shuffles;
	uint64_t seed;
} settings;

/* Ends the process: to go on would miss findings without a word. */
[[noreturn, gnu::format(printf, 1, 2)]] void sanitizer_fail(const char *format, ...);

static inline void *checked(void *memory)
{
	if (!memory)
		sanitizer_fail("the host has no memory left for the sanitizer");
	return memory;
}

/* For a range that the map does not have. */
static inline void insert(struct range_map *map, uint64_t first, uint64_t last, void *value)
{
	checked(range_map_insert(map, first, last, value) ? nullptr : value);
}

#define NEW(type) ((type *)checked(calloc(1, sizeof(type))))

#define LIST(type)                      \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Evaluates to the new element, which is not initialised. */
#define APPEND(list)                                                                            \
	(*({                                                                                    \
		if (!(list).items || (list).count == (list).capacity) {                         \
			(list).capacity = 2 * (list).capacity + 2;                              \
			(list).items = (typeof((list).items))checked(reallocarray(              \
				(void *)(list).items, (list).capacity, sizeof(*(list).items))); \
		}                                                                               \
		&(list).items[(list).count++];                                                  \
	}))

#define FOR_EACH_IN(item, list) \
	for (auto item = (list).items; item && item < (list).items + (list).count; item++)

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 29;
}

/* leaks.c */
void report_leaks(void);

#endif
