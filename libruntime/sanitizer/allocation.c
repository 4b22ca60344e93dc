// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of memory, and its bounds. */
#include "allocation.h"

#include "guard.h"
#include "history.h"
#include "libruntime/aclrt/address.h"
#include "order.h"
#include "values.h"

#define REMEMBERED_FREES 4096
#define CACHE_SIZE 256
#define SYNCHRONIZE_BEFORE_FREEING \
	"call aclrtSynchronizeStream() on that stream first, or aclrtSynchronizeEvent() on an event behind that work."

static struct range_map allocations;
static struct allocation *cache[CACHE_SIZE];

static struct past_free {
	struct birth birth;
	const struct site *site;
} past_frees[REMEMBERED_FREES];
static size_t free_count;

struct allocation *allocation_at(uint64_t address)
{
	struct allocation **cached = &cache[mix(0, address / ADDRESS_GAP) % CACHE_SIZE];

	if (!*cached || address < (*cached)->birth.address || address >= (*cached)->end)
		*cached = range_map_find(&allocations, address);
	return *cached;
}

static void report_use_after(const struct birth *birth, const struct site *freed,
			     const struct actor *actor, const struct access *access)
{
	bool replayed = actor->site->call && !strcmp(actor->site->call, "aclmdlRIExecuteAsync");

	report(
		&(struct finding){
			FINDING_LIFETIME,
			{ party_of(actor, access), { "free", &(struct actor){ freed } } },
			birth,
			access->box.start,
			replayed ?
				"keep the memory for as long as the graph is replayed, or capture it again." :
				"free it only after its last use, and after a wait for that use." },
		replayed ? "a graph is replayed with a stale pointer" :
			   "memory is used after it was freed");
}

static void report_bounds(const struct birth *birth, uint64_t address, const struct actor *actor,
			  const struct access *access)
{
	report(&(struct finding){ FINDING_BOUNDS,
				  { party_of(actor, access) },
				  birth,
				  address,
				  "allocate more, or correct the size or the address." },
	       "an access goes outside the size that was asked for");
}

void allocation_check(const struct allocation *allocation, const struct actor *actor,
		      const struct access *access)
{
	const struct birth *birth = &allocation->birth;

	if (allocation->given_back)
		report_use_after(birth, allocation->given_back, actor, access);
	/* Blocks that are mapped end to end are as one, and the device checks their end. */
	else if (access->box.end > birth->address + birth->size &&
		 allocation->kind != MEMORY_MAPPED)
		report_bounds(birth, access->box.end - 1, actor, access);
}

void report_stray_access(const struct actor *actor, const struct access *access)
{
	uint64_t address = access->box.start, first, last;
	const struct allocation *near = range_map_next(
		&allocations, address - min(address, ADDRESS_GAP / 2), &first, &last);
	bool inside = allocation_at(address);

	for (size_t age = 1; !inside && age <= min(free_count, REMEMBERED_FREES); age++) {
		const struct past_free *past = &past_frees[(free_count - age) % REMEMBERED_FREES];

		if (address - past->birth.address < past->birth.size) {
			report_use_after(&past->birth, past->site, actor, access);
			return;
		}
	}
	near = inside ? allocation_at(address) : near;
	/* Memory of another device, without peer access, is the runtime's to explain. */
	if (inside && access->box.end > address && access->box.end <= near->end)
		return;
	report_bounds(near && (inside || first < address + ADDRESS_GAP / 2) ? &near->birth :
									      nullptr,
		      inside ? access->box.end - 1 : address, actor, access);
}

/* Whether the program has to free this kind itself. The pool's blocks have calls of their own. */
static bool can_leak(enum memory_kind kind)
{
	return KIND(kind) & (KIND(MEMORY_DEVICE) | KIND(MEMORY_UNIFIED) | KIND(MEMORY_PINNED));
}

void sanitize_allocated(const struct region *region)
{
	const struct extent *extent = &region->extent;
	const struct site *site = region->kind == MEMORY_INTERNAL ? nullptr : site_of_call();
	struct allocation *allocation;

	if (!site)
		return;
	if (can_leak(region->kind))
		sanitize_created(region->kind == MEMORY_PINNED ? "pinned memory" : "device memory",
				 (void *)extent->address, extent->size);
	GUARD(&sanitizer_lock);
	if (extent->address + extent->bound_size > DEVICE_ADDRESS_LIMIT)
		sanitizer_fail("memory at %#lx is beyond the addresses that are followed",
			       extent->address);
	allocation = NEW(struct allocation);
	*allocation = (struct allocation){ { memory_kind_names[region->kind], extent->address,
					     extent->size, site },
					   region->kind,
					   extent->address + extent->bound_size,
					   region->buffer };
	insert(&allocations, extent->address, allocation->end - 1, allocation);
	/* What was written at another address, or in another process, has not been followed. */
	if (is_device_memory(region->kind) && region->kind != MEMORY_IMPORTED &&
	    !region->buffer->may_hold_data)
		values_set(extent->address, extent->size, false);
	region->buffer->may_hold_data |= region->kind == MEMORY_MAPPED;
}

void sanitize_exported(struct buffer *buffer)
{
	GUARD(&sanitizer_lock);
	buffer->may_hold_data = true;
	FOR_EACH_RANGE(struct allocation, allocation, &allocations) {
		if (allocation->buffer == buffer)
			values_set(allocation->birth.address, allocation->birth.size, true);
	}
}

static void check_unused(struct allocation *allocation, const struct actor *actor,
			 const struct clock *clock, const char *fix)
{
	struct access everything = { box_of_run(allocation->birth.address,
						allocation->end - allocation->birth.address),
				     .writes = true };
	struct conflict conflict = history_find(allocation, &everything, actor->moment.slot, clock);

	if (conflict.actor)
		report(&(struct finding){ FINDING_LIFETIME,
					  { { "free", actor },
					    party_of(conflict.actor, conflict.access) },
					  &allocation->birth,
					  conflict.address,
					  fix },
		       "memory is freed while work that uses it may still be queued");
	history_forget(allocation);
}

void sanitize_freed(const struct region *region, bool by_reset)
{
	const struct extent *extent = &region->extent;
	const struct site *site = region->kind == MEMORY_INTERNAL ? nullptr : site_of_call();
	struct allocation *allocation;

	/* What only a reset frees has leaked. */
	if (can_leak(region->kind) && !by_reset)
		sanitize_destroyed((void *)extent->address);
	GUARD(&sanitizer_lock);
	forget_signals(extent->address, extent->bound_size);
	allocation = site ? range_map_erase(&allocations, extent->address) : nullptr;
	if (!allocation)
		return;
	check_unused(allocation, &(struct actor){ site }, host_clock(), SYNCHRONIZE_BEFORE_FREEING);
	guard_release(allocation);
	values_set(extent->address, extent->bound_size, true);
	past_frees[free_count++ % REMEMBERED_FREES] =
		(struct past_free){ allocation->birth, allocation->given_back ?: site };
	memset((void *)cache, 0, sizeof(cache));
	free(allocation);
}

void allocation_pooled(uint64_t address, uint64_t size, const struct actor *actor,
		       const struct clock *clock)
{
	struct allocation *allocation = allocation_at(address);

	if (!allocation)
		return;
	allocation->given_back = size ? nullptr : actor->site;
	if (!size) {
		check_unused(
			allocation, actor, clock,
			"make the stream that frees it wait for that work first, with aclrtRecordEvent() and aclrtStreamWaitEvent().");
		return;
	}
	allocation->birth.size = size;
	allocation->birth.site = actor->site;
	values_set(address, allocation->end - address, true);
	values_set(address, size, false);
}
