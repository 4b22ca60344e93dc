// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "address.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include "error.h"
#include "libruntime/common/range_map.h"
#include "libruntime/common/util.h"

#define ARENA_SIZE ((size_t)256 << 20)
/* Empty arenas stay reserved until this much has been freed after them. */
#define QUARANTINE_SIZE ((size_t)64 << 30)

/* Addresses are handed out once, in ascending order. */
struct arena {
	uintptr_t start;
	size_t size;
	size_t used;
	size_t holders; /* live addresses, and one more while it is the current arena */
	STAILQ_ENTRY(arena) link;
};

/* No arena was ever outside these, so most host pointers are told without the lock. */
static atomic_uintptr_t lowest = UINTPTR_MAX, highest;

static pthread_mutex_t arenas_lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static struct range_map arenas;
static struct arena *current;
static STAILQ_HEAD(, arena) quarantine = STAILQ_HEAD_INITIALIZER(quarantine);
static size_t quarantined;

static void shrink_quarantine(size_t limit)
{
	while (quarantined > limit) {
		struct arena *oldest = STAILQ_FIRST(&quarantine);

		STAILQ_REMOVE_HEAD(&quarantine, link);
		quarantined -= oldest->size;
		range_map_erase(&arenas, oldest->start);
		munmap((void *)oldest->start, oldest->size);
		free(oldest);
	}
}

static void arena_put(struct arena *arena)
{
	if (!arena || --arena->holders)
		return;
	shrink_quarantine(QUARANTINE_SIZE);
	STAILQ_INSERT_TAIL(&quarantine, arena, link);
	quarantined += arena->size;
}

static struct arena *arena_create(size_t size)
{
	void *start =
		mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct arena *arena;

	if (start == MAP_FAILED)
		return nullptr;
	arena = malloc(sizeof(*arena));
	if (arena) {
		/* The gap at the start catches an access just before the first allocation. */
		*arena = (struct arena){ (uintptr_t)start, size, ADDRESS_GAP, 1 };
		if (!range_map_insert(&arenas, arena->start, arena->start + size - 1, arena))
			return arena;
	}
	free(arena);
	munmap(start, size);
	return nullptr;
}

uintptr_t address_take(size_t size)
{
	size_t room = ALIGN(size, ADDRESS_GAP) + ADDRESS_GAP;
	uintptr_t address;

	GUARD(&arenas_lock);
	if (!current || room > current->size - current->used) {
		size_t wanted = max(room + ADDRESS_GAP, ARENA_SIZE);
		struct arena *fresh = arena_create(wanted);

		/* Under a limit on address space, working matters more than the quarantine. */
		if (!fresh) {
			shrink_quarantine(0);
			fresh = arena_create(wanted);
		}
		if (!fresh)
			return 0;
		arena_put(current);
		current = fresh;
		lowest = min(lowest, fresh->start);
		highest = max(highest, fresh->start + fresh->size);
	}
	address = current->start + current->used;
	current->used += room;
	current->holders++;
	return address;
}

void address_give_back(uintptr_t address)
{
	GUARD(&arenas_lock);
	arena_put(range_map_find(&arenas, address));
}

bool address_is_reserved(uintptr_t address)
{
	if (address < lowest || address >= highest)
		return false;
	GUARD(&arenas_lock);
	return range_map_find(&arenas, address);
}

aclError check_not_on_device(const char *argument, const void *pointer)
{
	if (!address_is_reserved((uintptr_t)pointer))
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Pass host memory.",
		    "%s (%p) is a device address, which the host cannot touch", argument, pointer);
}
