/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Disjoint ranges of integers, each with a value, over the C library's search tree. Not locked. */
#ifndef RANGE_MAP_H
#define RANGE_MAP_H

#include <stdint.h>

struct range_map {
	void *root;
};

/* @last is inclusive, and @value is not NULL. Returns 0, -EEXIST or -ENOMEM. */
int range_map_insert(struct range_map *map, uint64_t first, uint64_t last, void *value);
void *range_map_find(const struct range_map *map, uint64_t key);
/* Removes the range that holds @key, and returns its value. */
void *range_map_erase(struct range_map *map, uint64_t key);
/* The lowest range that ends at or after @key, whose bounds are stored. */
void *range_map_next(const struct range_map *map, uint64_t key, uint64_t *first, uint64_t *last);
void range_map_clear(struct range_map *map);

/* In ascending order. The body may erase the range of @value. */
#define FOR_EACH_RANGE(type, value, map)                                                         \
	for (uint64_t value##_first, value##_last = 0, value##_once = 1; value##_once;           \
	     value##_once = 0)                                                                   \
		for (typeof(type *) value;                                                       \
		     (value = range_map_next(map, value##_last, &value##_first, &value##_last)); \
		     value##_last++)

#endif
