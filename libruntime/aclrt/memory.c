// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device and pinned allocations, and what is known about an address. */
#include "memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "address.h"
#include "context.h"
#include "libruntime/common/range_map.h"
#include "uapi/vdavinci_isa.h"

#define CARD_GRANULE 32
#define REMEMBERED_FREES 1024
#define BANDWIDTH_HINTS (ACL_MEM_TYPE_LOW_BAND_WIDTH | ACL_MEM_TYPE_HIGH_BAND_WIDTH)

struct extent {
	uintptr_t address;
	size_t size; /* as asked for */
	size_t bound_size; /* with a card's padding */
};

struct allocation {
	struct extent extent;
	struct device *device;
	struct host_buffer pinned; /* zeroed for device memory */
};

struct past_free {
	struct extent extent;
	const char *call;
	const void *caller;
};

static pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these, and address.h */
static struct range_map allocations;
static struct past_free past_frees[REMEMBERED_FREES];
static size_t free_count;

struct location memory_locate(const void *pointer)
{
	uintptr_t address = (uintptr_t)pointer;
	const struct allocation *allocation;

	GUARD(&memory_lock);
	allocation = range_map_find(&allocations, address);
	if (allocation)
		return (struct location){
			.kind = allocation->pinned.memory ? MEMORY_PINNED : MEMORY_DEVICE,
			.device = object_get(allocation->device),
			.room = allocation->extent.address + allocation->extent.bound_size -
				address,
		};
	if (address_is_reserved(address))
		return (struct location){ .kind = MEMORY_DANGLING };
	return (struct location){ .kind = MEMORY_PAGEABLE, .room = SIZE_MAX };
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
	const struct allocation *near = range_map_next(&allocations, from, &first, &last);

	if (!near || first > address + ADDRESS_GAP / 2)
		return false;
	if (first > address)
		snprintf(text, size, "%lu bytes before the %zu-byte allocation at %#lx",
			 first - address, near->extent.size, first);
	else
		snprintf(text, size, "%lu bytes past the end of the %zu-byte allocation at %#lx",
			 address - first - near->extent.size, near->extent.size, first);
	return true;
}

void memory_describe(uint64_t address, const struct device *device, char *text, size_t size)
{
	const struct allocation *allocation;

	GUARD(&memory_lock);
	allocation = range_map_find(&allocations, address);
	if (allocation && device && allocation->device != device)
		snprintf(text, size, "in memory that belongs to device %u", allocation->device->id);
	else if (allocation)
		snprintf(text, size, "%lu bytes into the %zu-byte %s allocation at %#lx",
			 address - allocation->extent.address, allocation->extent.size,
			 allocation->pinned.memory ? "pinned" : "device",
			 allocation->extent.address);
	else if (!describe_freed(address, text, size) && !describe_nearby(address, text, size))
		snprintf(text, size, "not in this process's device or pinned memory");
}

static void unbind(struct allocation *allocation)
{
	REQUEST(allocation->device->connection, UNBIND,
		&(struct vdavinci_unbind){ allocation->extent.address });
}

/* For one that is not bound. */
static void discard(struct allocation *allocation)
{
	if (!allocation->pinned.memory && allocation->extent.address) {
		GUARD(&memory_lock);
		address_give_back(allocation->extent.address);
	}
	host_buffer_destroy(allocation->device->connection, &allocation->pinned);
	object_put(allocation->device);
	free(allocation);
}

static int bind(struct allocation *allocation, uint32_t handle)
{
	const struct extent *extent = &allocation->extent;
	struct vdavinci_bind bind = { handle, 0, extent->address, 0, extent->bound_size };
	int err = REQUEST(allocation->device->connection, BIND, &bind);

	if (err)
		return err;
	GUARD(&memory_lock);
	err = range_map_insert(&allocations, extent->address,
			       extent->address + extent->bound_size - 1, allocation);
	if (err)
		unbind(allocation);
	return err;
}

static int back_with_device_memory(struct allocation *allocation)
{
	struct connection *connection = allocation->device->connection;
	struct vdavinci_buffer_create create = { allocation->extent.bound_size };
	int err = REQUEST(connection, BUFFER_CREATE, &create);

	if (err)
		return err;
	pthread_mutex_lock(&memory_lock);
	allocation->extent.address = address_take(allocation->extent.bound_size);
	pthread_mutex_unlock(&memory_lock);

	err = allocation->extent.address ? bind(allocation, create.handle) : -ENOMEM;
	/* From here on the binding alone keeps the buffer. */
	REQUEST(connection, BUFFER_FREE, &(struct vdavinci_release){ create.handle });
	return err;
}

static int back_with_host_memory(struct allocation *allocation)
{
	int err = host_buffer_create(allocation->device->connection, allocation->extent.bound_size,
				     0, &allocation->pinned);

	allocation->extent.address = (uintptr_t)allocation->pinned.memory;
	return err ?: bind(allocation, allocation->pinned.handle);
}

static aclError fail_to_allocate(struct device *device, size_t size, bool pinned, int err)
{
	struct vdavinci_device_usage usage = {};

	if (err == -ENOSPC)
		return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
			    "Free some, or make fewer and larger ones.",
			    "device %u has its limit of %u allocations", device->id,
			    VDAVINCI_MAX_BINDINGS);
	if (err != -ENOMEM || pinned)
		return fail_request(pinned ? "pin that many bytes" : "allocate memory", err);

	REQUEST(device->connection, DEVICE_USAGE, &usage);
	return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "Free some memory, or ask for less.",
		    "out of memory for %zu bytes: device %u has %llu of %llu MiB in use%s", size,
		    device->id, usage.memory_used >> 20, device->info.memory_size >> 20,
		    size < device->info.memory_size -
					    min(usage.memory_used, device->info.memory_size) ?
			    ", but the host cannot give that much" :
			    "");
}

static aclError allocate(void **pointer, size_t size, bool pinned)
{
	struct allocation *allocation;
	int err;

	if (!size)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Ask for at least one byte.", "size is 0");
	USE_CONTEXT(context);
	if (size >= VDAVINCI_ADDRESS_LIMIT)
		return fail_to_allocate(context->device, size, pinned, -ENOMEM);

	allocation = calloc(1, sizeof(*allocation));
	if (!allocation)
		return FAIL_NO_HOST_MEMORY();
	allocation->device = object_get(context->device);
	allocation->extent.size = size;
	allocation->extent.bound_size = pinned ? size : ALIGN(size, CARD_GRANULE) + CARD_GRANULE;

	err = pinned ? back_with_host_memory(allocation) : back_with_device_memory(allocation);
	if (err) {
		discard(allocation);
		return fail_to_allocate(context->device, size, pinned, err);
	}
	*pointer = (void *)allocation->extent.address;
	return ACL_SUCCESS;
}

/* Frees the allocation of that kind that starts at @address. False if there is none. */
static bool release(uintptr_t address, bool pinned, const void *caller)
{
	struct allocation *allocation;

	{
		GUARD(&memory_lock);
		allocation = range_map_find(&allocations, address);
		if (!allocation || allocation->extent.address != address ||
		    !!allocation->pinned.memory != pinned)
			return false;
		range_map_erase(&allocations, address);
		past_frees[free_count++ % REMEMBERED_FREES] =
			(struct past_free){ allocation->extent, current_call, caller };
	}
	unbind(allocation);
	discard(allocation);
	return true;
}

void memory_release_device(struct device *device)
{
	for (uint64_t first, last = 0;; last++) {
		const struct allocation *allocation;
		bool ours;

		pthread_mutex_lock(&memory_lock);
		allocation = range_map_next(&allocations, last, &first, &last);
		ours = allocation && allocation->device == device;
		pthread_mutex_unlock(&memory_lock);

		if (!allocation)
			return;
		if (ours)
			release(first, false, nullptr);
	}
}

static aclError fail_to_free(const char *argument, const void *pointer, const char *allocator)
{
	char where[512], solution[96];

	memory_describe((uintptr_t)pointer, nullptr, where, sizeof(where));
	snprintf(solution, sizeof(solution), "Pass exactly what %s() returned, once.", allocator);
	return FAIL(ACL_ERROR_RT_PARAM_INVALID, solution, "%s (%p) is %s", argument, pointer,
		    where);
}

aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
	ENTER();
	REQUIRE(devPtr);
	if (policy & ACL_MEM_ACCESS_USER_SPACE_READONLY)
		return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Leave that flag out.",
			    "ACL_MEM_ACCESS_USER_SPACE_READONLY is not supported");
	if ((policy & ~BANDWIDTH_HINTS) > ACL_MEM_MALLOC_HUGE1G_ONLY_P2P)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Use ACL_MEM_MALLOC_HUGE_FIRST.",
			    "policy (%#x) is not an aclrtMemMallocPolicy", policy);
	return allocate(devPtr, size, false);
}

aclError aclrtMallocHost(void **hostPtr, size_t size)
{
	ENTER();
	REQUIRE(hostPtr);
	return allocate(hostPtr, size, true);
}

aclError aclrtFree(void *devPtr)
{
	ENTER();
	REQUIRE(devPtr);
	if (!release((uintptr_t)devPtr, false, __builtin_return_address(0)))
		return fail_to_free("devPtr", devPtr, "aclrtMalloc");
	return ACL_SUCCESS;
}

aclError aclrtFreeHost(void *hostPtr)
{
	ENTER();
	REQUIRE(hostPtr);
	if (!release((uintptr_t)hostPtr, true, __builtin_return_address(0)))
		return fail_to_free("hostPtr", hostPtr, "aclrtMallocHost");
	return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *free, size_t *total)
{
	struct vdavinci_device_usage usage = {};
	int err;

	ENTER();
	REQUIRE(free);
	REQUIRE(total);
	if (attr > ACL_HBM_MEM_P2P_HUGE1G)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Use ACL_HBM_MEM.",
			    "attr (%d) is not an aclrtMemAttr", attr);
	USE_CONTEXT(context);

	err = REQUEST(context->device->connection, DEVICE_USAGE, &usage);
	if (err)
		return fail_request("report its memory", err);
	*free = usage.memory_free;
	*total = context->device->info.memory_size;
	return ACL_SUCCESS;
}
