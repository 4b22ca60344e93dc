// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "range_map.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

struct range {
	uint64_t first;
	uint64_t last;
	void *value;
};

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->first > b->last) - (a->last < b->first);
}

static struct range *overlapping(const struct range_map *map, uint64_t first, uint64_t last)
{
	struct range **node =
		(struct range **)tfind(&(struct range){ first, last }, &map->root, compare);

	return node ? *node : nullptr;
}

int range_map_insert(struct range_map *map, uint64_t first, uint64_t last, void *value)
{
	struct range *range = malloc(sizeof(*range)), **node;

	if (!range)
		return -ENOMEM;
	*range = (struct range){ first, last, value };
	node = (struct range **)tsearch(range, &map->root, compare);
	if (node && *node == range)
		return 0;
	free(range);
	return node ? -EEXIST : -ENOMEM;
}

void *range_map_find(const struct range_map *map, uint64_t key)
{
	struct range *range = overlapping(map, key, key);

	return range ? range->value : nullptr;
}

void *range_map_erase(struct range_map *map, uint64_t key)
{
	struct range *range = overlapping(map, key, key);
	void *value;

	if (!range)
		return nullptr;
	value = range->value;
	tdelete(range, &map->root, compare);
	free(range);
	return value;
}

void *range_map_next(const struct range_map *map, uint64_t key, uint64_t *first, uint64_t *last)
{
	struct range *lowest = overlapping(map, key, UINT64_MAX), *lower;

	if (!lowest)
		return nullptr;
	while (lowest->first > key && (lower = overlapping(map, key, lowest->first - 1)))
		lowest = lower;
	*first = lowest->first;
	*last = lowest->last;
	return lowest->value;
}

void range_map_clear(struct range_map *map)
{
	tdestroy(map->root, free);
	map->root = nullptr;
}
