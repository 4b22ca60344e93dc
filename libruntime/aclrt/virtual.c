// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "virtual.h"

#include <errno.h>
#include <stdlib.h>

#include "address.h"
#include "broker.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "region.h"
#include "uapi/vdavinci_isa.h"

#define GRANULE ((size_t)2 << 20)

struct handle_table blocks = HANDLE_TABLE('M');

/* Held from the check of a reservation until a mapping is in it. */
static pthread_mutex_t reservations_lock = PTHREAD_MUTEX_INITIALIZER;
static struct range_map reservations; /* each value is what address_take() gave */

static aclError check_properties(const aclrtPhysicalMemProp *prop)
{
	REQUIRE(prop);
	REQUIRE_ENUM(prop->handleType, ACL_MEM_HANDLE_TYPE_NONE);
	REQUIRE_ENUM(prop->allocationType, ACL_MEM_ALLOCATION_TYPE_PINNED);
	REQUIRE_ENUM(prop->memAttr, ACL_HBM_MEM_P2P_HUGE1G);
	if (prop->location.type != ACL_MEM_LOCATION_TYPE_DEVICE)
		return FAIL_UNSUPPORTED("Set prop->location.type to ACL_MEM_LOCATION_TYPE_DEVICE.",
					"a block on the host");
	return ACL_SUCCESS;
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop,
					  aclrtMemGranularityOptions option, size_t *granularity)
{
	ENTER();
	REQUIRE(granularity);
	REQUIRE_ENUM(option, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED);
	TRY(check_properties(prop));
	USE_DEVICE(device, prop->location.id);

	*granularity = GRANULE;
	return ACL_SUCCESS;
}

static aclError round_up(size_t *size)
{
	if (!*size)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Ask for at least one byte.", "size is 0");
	*size = ALIGN(min(*size, VDAVINCI_ADDRESS_LIMIT), GRANULE);
	return ACL_SUCCESS;
}

aclError aclrtReserveMemAddress(void **virPtr, size_t size, size_t alignment, void *expectPtr,
				uint64_t flags)
{
	uintptr_t taken, start;

	ENTER();
	REQUIRE(virPtr);
	REQUIRE_FLAGS(flags, 1); /* huge pages */
	TRY(round_up(&size));
	if (alignment & (alignment - 1) || alignment > VDAVINCI_ADDRESS_LIMIT)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass 0, or a power of two.",
			    "alignment is %zu", alignment);
	if (expectPtr)
		return FAIL_UNSUPPORTED("Pass NULL.", "expectPtr");

	alignment = max(alignment, GRANULE);
	taken = address_take(size + alignment);
	if (!taken)
		return FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "Ask for less, or raise ulimit -v.",
			    "the process has no %zu bytes of address space left", size);
	start = ALIGN(taken, alignment);
	GUARD(&reservations_lock);
	if (range_map_insert(&reservations, start, start + size - 1, (void *)taken)) {
		address_give_back(taken);
		return FAIL_NO_HOST_MEMORY();
	}
	*virPtr = (void *)start;
	return ACL_SUCCESS;
}

static bool find_reservation(uintptr_t address, uint64_t *first, uint64_t *last)
{
	return range_map_next(&reservations, address, first, last) && *first <= address;
}

aclError aclrtReleaseMemAddress(void *virPtr)
{
	uintptr_t address = (uintptr_t)virPtr;
	uint64_t first, last;

	ENTER();
	GUARD(&reservations_lock);

	if (!find_reservation(address, &first, &last) || first != address)
		return region_fail("virPtr", virPtr, nullptr,
				   "Pass exactly what aclrtReserveMemAddress() returned, once.");
	if (region_exists_in(first, last - first + 1))
		return FAIL(ACL_ERROR_RT_PARAM_INVALID,
			    "Call aclrtUnmapMem() for each mapping first.",
			    "memory is still mapped in the reservation at virPtr (%p)", virPtr);
	address_give_back((uintptr_t)range_map_erase(&reservations, address));
	return ACL_SUCCESS;
}

static void block_release(struct object *object)
{
	broker_withdraw_all(object);
	buffer_put(((struct block *)object)->buffer);
}

aclError block_create(struct buffer *buffer, aclrtDrvMemHandle *handle)
{
	HELD struct block *block = object_create(sizeof(*block), block_release);

	if (!block)
		return FAIL_NO_HOST_MEMORY();
	block->buffer = buffer_get(buffer);
	return PUBLISH(&blocks, block, handle);
}

aclError block_check_device(const struct device *device)
{
	if (regions_attached(device))
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_CONTEXT_NULL, "Call aclrtSetDevice() for it first.",
		    "device %u has no context", device->id);
}

void blocks_release(struct device *device)
{
	FOR_EACH_HANDLE(struct block, block, &blocks) {
		if (block->buffer->device == device)
			object_put(handle_retire(&blocks, block->object.handle));
	}
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
			     const aclrtPhysicalMemProp *prop, uint64_t flags)
{
	HELD_BUFFER *buffer = nullptr;
	int err;

	ENTER();
	REQUIRE(handle);
	REQUIRE_FLAGS(flags, 0);
	TRY(round_up(&size));
	TRY(check_properties(prop));
	USE_DEVICE(device, prop->location.id);
	TRY(block_check_device(device));

	err = buffer_create(device, size, VDAVINCI_BUFFER_BLOCK, &buffer);
	TRY(err ? fail_to_allocate(device, size, false, err) : block_create(buffer, handle));
	SANITIZE(created, "physical memory", *handle, size);
	return ACL_SUCCESS;
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle)
{
	ENTER();
	TRY(RETIRE(&blocks, handle));
	SANITIZE(destroyed, handle);
	return ACL_SUCCESS;
}

aclError aclrtMapMem(void *virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
		     uint64_t flags)
{
	uintptr_t address = (uintptr_t)virPtr;
	uint64_t first, last;
	size_t block_size;
	int err;

	ENTER();
	REQUIRE_FLAGS(flags, 0);
	USE_HANDLE(struct block, block, &blocks, handle);
	block_size = block->buffer->host.size;
	if (!size || (address | size | offset) % GRANULE)
		return FAIL(
			ACL_ERROR_RT_PARAM_INVALID,
			"Use aclrtMemGetAllocationGranularity()'s result.",
			"virPtr (%p), size (%zu) and offset (%zu) are not all multiples of %zu, or size is 0",
			virPtr, size, offset, GRANULE);
	if (offset > block_size || size > block_size - offset)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Map no more than the block has.",
			    "size (%zu) and offset (%zu) do not fit in the block's %zu bytes", size,
			    offset, block_size);

	GUARD(&reservations_lock);
	if (!find_reservation(address, &first, &last) || size - 1 > last - address)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID,
			    "Reserve enough with aclrtReserveMemAddress().",
			    "the %zu bytes at virPtr (%p) are not inside one reservation", size,
			    virPtr);
	err = region_create(
		&(struct region){ MEMORY_MAPPED, { address, size, size }, block->buffer, offset });
	if (err == -EEXIST)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Call aclrtUnmapMem() first.",
			    "some of the %zu bytes at virPtr (%p) are mapped already", size,
			    virPtr);
	return err ? fail_to_allocate(block->buffer->device, size, false, err) : ACL_SUCCESS;
}

aclError aclrtUnmapMem(void *virPtr)
{
	ENTER();
	if (region_destroy(virPtr, KIND(MEMORY_MAPPED), __builtin_return_address(0)))
		return ACL_SUCCESS;
	return region_fail("virPtr", virPtr, nullptr,
			   "Pass an address that aclrtMapMem() was given, once.");
}
