// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Says what is, or was, at an address. */
#include <dlfcn.h>
#include <stdio.h>

#include "address.h"
#include "region_table.h"

#define REMEMBERED_FREES 1024

struct past_free {
	struct extent extent;
	const char *call;
	const void *caller;
};

const char *const memory_kind_names[] = {
	[MEMORY_DEVICE] = "device",	    [MEMORY_POOLED] = "pooled",
	[MEMORY_MAPPED] = "mapped",	    [MEMORY_IMPORTED] = "imported",
	[MEMORY_UNIFIED] = "unified",	    [MEMORY_PINNED] = "pinned",
	[MEMORY_REGISTERED] = "registered", [MEMORY_INTERNAL] = "internal",
};

/* Under the regions' lock. */
static struct past_free past_frees[REMEMBERED_FREES];
static size_t free_count;

void region_remember_free(const struct region *region, const void *caller)
{
	if (region->kind != MEMORY_INTERNAL)
		past_frees[free_count++ % REMEMBERED_FREES] =
			(struct past_free){ region->extent, current_call, caller };
}

static bool describe_freed(uint64_t address, char *text, size_t size)
{
	for (size_t age = 1; age <= min(free_count, REMEMBERED_FREES); age++) {
		const struct past_free *past = &past_frees[(free_count - age) % REMEMBERED_FREES];
		uint64_t offset = address - past->extent.address;
		Dl_info module;
		int length;

		if (offset >= past->extent.bound_size)
			continue;
		length = snprintf(text, size, "%lu bytes into a %zu-byte allocation that %s freed",
				  offset, past->extent.size, past->call);
		if (past->caller && (size_t)length < size && dladdr(past->caller, &module))
			snprintf(text + length, size - length, " (called from %s+%#tx)",
				 module.dli_fname,
				 (const char *)past->caller - 1 - (const char *)module.dli_fbase);
		return true;
	}
	return false;
}

static bool describe_nearby(uint64_t address, char *text, size_t size)
{
	uint64_t from = address - min(address, ADDRESS_GAP / 2), first, last;
	const struct region *near = range_map_next(&regions, from, &first, &last);

	if (!near || near->kind == MEMORY_INTERNAL || first > address + ADDRESS_GAP / 2)
		return false;
	if (first > address)
		snprintf(text, size, "%lu bytes before the %zu-byte allocation at %#lx",
			 first - address, near->extent.size, first);
	else
		snprintf(text, size, "%lu bytes past the end of the %zu-byte allocation at %#lx",
			 address - first - near->extent.size, near->extent.size, first);
	return true;
}

void region_describe(uint64_t address, const struct device *device, char *text, size_t size)
{
	const struct region *region;

	GUARD(&regions_lock);
	region = range_map_find(&regions, address);
	if (region && device && !(region->bound_on >> device->id & 1))
		snprintf(text, size, "in memory that belongs to device %u, without peer access",
			 region->buffer->device->id);
	else if (region)
		snprintf(text, size, "%lu bytes into the %zu-byte %s allocation at %#lx",
			 address - region->extent.address, region->extent.size,
			 memory_kind_names[region->kind], region->extent.address);
	else if (!describe_freed(address, text, size) && !describe_nearby(address, text, size))
		snprintf(text, size, "%s",
			 address_is_reserved(address) ?
				 "a device address with no memory behind it" :
				 "not in this process's device or pinned memory");
}

aclError region_fail(const char *argument, const void *pointer, const struct device *device,
		     const char *solution)
{
	char where[512];

	if (!pointer)
		return FAIL_NULL(argument);
	region_describe((uintptr_t)pointer, device, where, sizeof(where));
	return FAIL(ACL_ERROR_RT_PARAM_INVALID, solution, "%s (%p) is %s", argument, pointer,
		    where);
}

aclError region_locate(const char *argument, const void *pointer, size_t count,
		       struct location *location)
{
	char where[512];

	if (!pointer)
		return FAIL_NULL(argument);
	*location = region_find(pointer, count);
	if (count <= location->room)
		return ACL_SUCCESS;
	region_describe((uintptr_t)pointer, nullptr, where, sizeof(where));
	return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Check the pointer and the count.",
		    "%zu bytes do not fit at %s (%p), which is %s", count, argument, pointer,
		    where);
}
