// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Each block is an allocation of its own, so an overrun faults as it does elsewhere. A free queues
 * nothing: it notes the stream's tail, and the block is safe for all once the stream has passed
 * that.
 */
#include "pool.h"

#include <errno.h>
#include <stdlib.h>

#include "capture.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "region.h"
#include "uapi/vdavinci_isa.h"
#include "wait.h"

#define MIN_SIZE 512
/* Sizes between two powers of two are rounded up to one of 2 to this. */
#define STEP_BITS 3
#define CLASSES (64 << STEP_BITS)
/* How many free blocks of a class are looked at, from each end, before a new one is made. */
#define SEARCH_LIMIT 8

struct pool_block {
	TAILQ_ENTRY(pool_block) link; /* while it is free */
	void *pointer;
	size_t size;
	uint32_t device;
	struct stream *stream; /* that freed it, with a reference; NULL while it is in use */
	uint64_t position;
};

TAILQ_HEAD(block_list, pool_block);

struct pool {
	struct block_list free[CLASSES]; /* newest first */
	aclextMemPoolStats stats;
};

static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these, and the blocks */
static struct pool pools[VDAVINCI_MAX_DEVICES];
static struct range_map pool_blocks;

/* Rounds @size up to that of its class. */
static struct block_list *class_of(struct pool *pool, size_t *size)
{
	size_t last = max(*size, MIN_SIZE) - 1, shift = 63 - __builtin_clzl(last) - STEP_BITS;
	struct block_list *list = &pool->free[(shift << STEP_BITS) + (last >> shift)];

	*size = ((last >> shift) + 1) << shift;
	if (TAILQ_EMPTY(list))
		TAILQ_INIT(list);
	return list;
}

static bool is_idle(const struct pool_block *block)
{
	return stream_passed(block->stream, block->position);
}

/* The newest are warm, and likely to be this stream's; the oldest are likely to be idle. */
static struct pool_block *find_reusable(struct block_list *list, const struct stream *stream)
{
	struct pool_block *newer = TAILQ_FIRST(list),
			  *older = newer ? TAILQ_LAST(list, block_list) : nullptr;

	for (int i = 0; newer && older && i < SEARCH_LIMIT; i++) {
		if (newer->stream == stream || is_idle(newer))
			return newer;
		if (older->stream == stream || is_idle(older))
			return older;
		newer = TAILQ_NEXT(newer, link);
		older = TAILQ_PREV(older, block_list, link);
	}
	return nullptr;
}

static void *hand_out(struct pool *pool, struct pool_block *block)
{
	pool->stats.allocations++;
	pool->stats.usedBytes += block->size;
	pool->stats.peakUsedBytes = max(pool->stats.peakUsedBytes, pool->stats.usedBytes);
	return block->pointer;
}

static void *reuse(struct pool *pool, size_t *size, const struct stream *stream)
{
	struct pool_block *block;
	struct block_list *list;

	GUARD(&pools_lock);
	list = class_of(pool, size);
	block = find_reusable(list, stream);
	if (!block)
		return nullptr;
	TAILQ_REMOVE(list, block, link);
	object_put(block->stream);
	block->stream = nullptr;
	pool->stats.reuses++;
	return hand_out(pool, block);
}

static aclError grow(struct device *device, size_t size, void **pointer)
{
	struct pool *pool = &pools[device->id];
	struct pool_block *block;
	void *memory;

	TRY(region_allocate(device, MEMORY_POOLED, size, 0, &memory));
	GUARD(&pools_lock);
	if (!region_exists_in((uintptr_t)memory, size))
		return fail_to_allocate(device, size, false, -ENODEV);
	block = malloc(sizeof(*block));
	if (!block || range_map_insert(&pool_blocks, (uintptr_t)memory, (uintptr_t)memory, block)) {
		free(block);
		region_destroy(memory, KIND(MEMORY_POOLED), nullptr);
		return FAIL_NO_HOST_MEMORY();
	}
	*block = (struct pool_block){ .pointer = memory, .size = size, .device = device->id };
	pool->stats.reservedBytes += size;
	pool->stats.peakReservedBytes =
		max(pool->stats.peakReservedBytes, pool->stats.reservedBytes);
	*pointer = hand_out(pool, block);
	return ACL_SUCCESS;
}

aclError aclextMemPoolMallocAsync(void **devPtr, size_t size, aclrtStream stream)
{
	ENTER();
	REQUIRE(devPtr);
	USE_STREAM(target, stream);
	TRY(capture_check_stream(target));
	struct device *device = target->context->device;

	if (!size || size >= VDAVINCI_ADDRESS_LIMIT)
		return grow(device, size, devPtr);
	size_t block_size = padded_size(size, true);

	*devPtr = reuse(&pools[device->id], &block_size, target);
	if (!*devPtr)
		TRY(grow(device, block_size, devPtr));
	SANITIZE(pooled, target, *devPtr, size);
	return ACL_SUCCESS;
}

aclError aclextMemPoolFreeAsync(void *devPtr, aclrtStream stream)
{
	struct pool_block *block;
	struct block_list *list;

	ENTER();
	USE_STREAM(target, stream);
	TRY(capture_check_stream(target));
	GUARD(&pools_lock);

	block = range_map_find(&pool_blocks, (uintptr_t)devPtr);
	if (!block)
		return region_fail("devPtr", devPtr, nullptr,
				   "Pass exactly what aclextMemPoolMallocAsync() returned.");
	if (block->stream)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Free it once.",
			    "devPtr (%p) is back in the pool already", devPtr);
	SANITIZE(pooled, target, devPtr, 0);
	block->stream = object_get(target);
	block->position = target->ring.tail;
	list = class_of(&pools[block->device], &block->size);
	TAILQ_INSERT_HEAD(list, block, link);
	pools[block->device].stats.usedBytes -= block->size;
	return ACL_SUCCESS;
}

static void destroy(struct pool_block *block)
{
	pools[block->device].stats.reservedBytes -= block->size;
	range_map_erase(&pool_blocks, (uintptr_t)block->pointer);
	region_destroy(block->pointer, KIND(MEMORY_POOLED), nullptr);
	object_put(block->stream);
	free(block);
}

/* The largest go first. True if any did. */
static bool trim(struct pool *pool, size_t kept)
{
	uint64_t before;

	GUARD(&pools_lock);
	before = pool->stats.reservedBytes;
	for (size_t class = CLASSES; class--;) {
		struct pool_block *block = TAILQ_FIRST(&pool->free[class]), *next;

		for (; block && pool->stats.reservedBytes > kept; block = next) {
			next = TAILQ_NEXT(block, link);
			if (is_idle(block)) {
				TAILQ_REMOVE(&pool->free[class], block, link);
				destroy(block);
			}
		}
	}
	return pool->stats.reservedBytes < before;
}

/* The stream that freed the oldest block of the class, with a reference; or NULL. */
static struct stream *oldest_freer(struct block_list *list, uint64_t *position)
{
	GUARD(&pools_lock);
	if (TAILQ_EMPTY(list))
		return nullptr;
	*position = TAILQ_LAST(list, block_list)->position;
	return object_get(TAILQ_LAST(list, block_list)->stream);
}

bool pool_make_room(struct device *device)
{
	struct pool *pool = &pools[device->id];

	if (trim(pool, 0))
		return true;
	for (size_t class = CLASSES; class--;) {
		uint64_t position;
		HELD struct stream *freer = oldest_freer(&pool->free[class], &position);

		if (freer && stream_wait_unless_stalled(freer, position) && trim(pool, 0))
			return true;
	}
	return false;
}

void pool_release(struct device *device)
{
	GUARD(&pools_lock);
	FOR_EACH_RANGE(struct pool_block, block, &pool_blocks) {
		if (block->device == device->id)
			destroy(block);
	}
	pools[device->id] = (struct pool){};
}

aclError aclextMemPoolTrimTo(size_t bytesToKeep)
{
	ENTER();
	USE_CONTEXT(context);

	trim(&pools[context->device->id], bytesToKeep);
	return ACL_SUCCESS;
}

aclError aclextMemPoolGetStats(aclextMemPoolStats *stats)
{
	ENTER();
	REQUIRE(stats);
	USE_CONTEXT(context);
	GUARD(&pools_lock);

	*stats = pools[context->device->id].stats;
	return ACL_SUCCESS;
}
