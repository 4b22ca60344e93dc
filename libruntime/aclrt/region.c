// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <errno.h>
#include <stdlib.h>

#include "address.h"
#include "broker.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "region_table.h"
#include "uapi/vdavinci_isa.h"

#define CARD_GRANULE 32
#define OWNED_BY_DEVICE                                                                            \
	(KIND(MEMORY_DEVICE) | KIND(MEMORY_POOLED) | KIND(MEMORY_MAPPED) | KIND(MEMORY_IMPORTED) | \
	 KIND(MEMORY_UNIFIED))

pthread_mutex_t regions_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these, and each region */
struct range_map regions;
static struct device *attached[VDAVINCI_MAX_DEVICES];
static uint32_t peers[VDAVINCI_MAX_DEVICES]; /* for each device, those whose memory it reaches */

size_t padded_size(size_t size, bool with_guard)
{
	return size >= VDAVINCI_ADDRESS_LIMIT ?
		       size :
		       ALIGN(size, CARD_GRANULE) + (with_guard ? CARD_GRANULE : 0);
}

static bool has_own_address(const struct region *region)
{
	return is_device_memory(region->kind) && region->kind != MEMORY_MAPPED;
}

static void unbind(struct region *region, uint32_t id)
{
	if (attached[id] && region->bound_on >> id & 1)
		REQUEST(attached[id]->connection, UNBIND,
			&(struct vdavinci_unbind){ region->extent.address });
	region->bound_on &= ~(1U << id);
}

/* Binds it on the device, or unbinds it, as its kind and peer access have it. */
static int update(struct region *region, uint32_t id)
{
	const struct device *owner = region->buffer->device;
	int err;

	if (!attached[id] || (is_device_memory(region->kind) && owner != attached[id] &&
			      !(peers[id] >> owner->id & 1))) {
		unbind(region, id);
		return 0;
	}
	if (region->bound_on >> id & 1)
		return 0;
	err = buffer_bind(region->buffer, attached[id],
			  (struct vdavinci_bind){ .address = region->extent.address,
						  .offset = region->offset,
						  .size = region->extent.bound_size });
	if (!err)
		region->bound_on |= 1U << id;
	return err == -EXDEV ? 0 : err;
}

static int update_all(uint32_t id)
{
	FOR_EACH_RANGE(struct region, region, &regions)
		TRY(update(region, id));
	return 0;
}

static void withdraw(struct region *region)
{
	range_map_erase(&regions, region->extent.address);
	for (uint32_t id = 0; region->bound_on; id++)
		unbind(region, id);
}

/*
 * For one that is not in the table. The last put frees the pages, so it is best outside the lock.
 */
static void discard(struct region *region)
{
	if (has_own_address(region) && region->extent.address)
		address_give_back(region->extent.address);
	buffer_put(region->buffer);
	free(region);
}

static int insert(struct region *region)
{
	const struct extent *extent = &region->extent;
	const struct device *owner = region->buffer->device;
	int err = 0;

	GUARD(&regions_lock);
	if (attached[owner->id] != owner)
		return -ENODEV;
	TRY(range_map_insert(&regions, extent->address, extent->address + extent->bound_size - 1,
			     region));
	for (uint32_t id = 0; !err && id < VDAVINCI_MAX_DEVICES; id++)
		err = update(region, id);
	if (err)
		withdraw(region);
	return err;
}

int region_create(struct region *region)
{
	struct region *created = malloc(sizeof(*created));
	int err;

	if (!created)
		return -ENOMEM;
	if (has_own_address(region))
		region->extent.address = address_take(region->extent.bound_size);
	*created = (struct region){ region->kind, region->extent, buffer_get(region->buffer),
				    region->offset };
	err = region->extent.address ? insert(created) : -ENOMEM;
	if (err)
		discard(created);
	else
		SANITIZE(allocated, region);
	return err;
}

aclError region_allocate(struct device *device, enum memory_kind kind, size_t size,
			 size_t bound_size, void **pointer)
{
	struct region region = { kind, { 0, size, bound_size ?: size } };
	bool on_host = !is_device_memory(kind);
	HELD_BUFFER *buffer = nullptr;
	int err;

	if (!size)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Ask for at least one byte.", "size is 0");
	err = buffer_create(device, region.extent.bound_size, on_host ? VDAVINCI_BUFFER_HOST : 0,
			    &buffer);
	if (!err) {
		region.buffer = buffer;
		region.extent.address = (uintptr_t)buffer->host.memory;
		err = region_create(&region);
	}
	if (err)
		return fail_to_allocate(device, size, on_host, err);
	*pointer = (void *)region.extent.address;
	return ACL_SUCCESS;
}

static void retire(struct region *region, const void *caller)
{
	withdraw(region);
	region_remember_free(region, caller);
	if (is_device_memory(region->kind))
		broker_withdraw_all((const void *)region->extent.address);
}

bool region_destroy(const void *pointer, uint32_t kinds, const void *caller)
{
	struct region *region;

	{
		GUARD(&regions_lock);
		region = range_map_find(&regions, (uintptr_t)pointer);
		if (!region || region->extent.address != (uintptr_t)pointer ||
		    !(KIND(region->kind) & kinds))
			return false;
		SANITIZE(freed, region, false);
		retire(region, caller);
	}
	discard(region);
	return true;
}

static uintptr_t end_of(const struct region *region)
{
	return region->extent.address + region->extent.bound_size;
}

struct location region_find(const void *pointer, size_t wanted)
{
	uintptr_t address = (uintptr_t)pointer;
	const struct region *region;
	struct location location;

	GUARD(&regions_lock);
	region = range_map_find(&regions, address);
	if (!region && address_is_reserved(address))
		return (struct location){ .kind = MEMORY_DANGLING };
	/* Beyond what it has registered, the program's memory goes on. */
	if (!region || (region->kind == MEMORY_REGISTERED && wanted > end_of(region) - address))
		return (struct location){ .kind = MEMORY_PAGEABLE, .room = SIZE_MAX };

	location = (struct location){ region->kind, object_get(region->buffer->device),
				      region->bound_on, end_of(region) - address };
	while (location.kind == MEMORY_MAPPED && location.room < wanted) {
		region = range_map_find(&regions, address + location.room);
		if (!region)
			break;
		location.bound_on &= region->bound_on;
		location.room += region->extent.bound_size;
	}
	return location;
}

bool region_get(const void *pointer, struct region *region)
{
	const struct region *found;

	GUARD(&regions_lock);
	found = range_map_find(&regions, (uintptr_t)pointer);
	if (found) {
		*region = *found;
		buffer_get(region->buffer);
	}
	return found;
}

bool region_exists_in(uintptr_t address, size_t size)
{
	uint64_t first, last;

	GUARD(&regions_lock);
	return range_map_next(&regions, address, &first, &last) && first < address + size;
}

bool region_count_registration(const void *pointer, int change)
{
	struct region *region;

	GUARD(&regions_lock);
	region = range_map_find(&regions, (uintptr_t)pointer);
	if (!region || region->kind != MEMORY_PINNED || (change < 0 && !region->registrations))
		return false;
	region->registrations += change;
	return true;
}

static void detach(const struct device *device)
{
	FOR_EACH_RANGE(struct region, region, &regions) {
		unbind(region, device->id);
		if (region->buffer->device == device && KIND(region->kind) & OWNED_BY_DEVICE) {
			SANITIZE(freed, region, true);
			retire(region, nullptr);
			discard(region);
		}
	}
	attached[device->id] = nullptr;
	peers[device->id] = 0;
}

aclError regions_attach(struct device *device)
{
	int err;

	GUARD(&regions_lock);
	attached[device->id] = device;
	err = update_all(device->id);
	if (!err)
		return ACL_SUCCESS;
	detach(device);
	return fail_request("reach the pinned memory", err);
}

void regions_detach(struct device *device)
{
	GUARD(&regions_lock);
	detach(device);
}

bool regions_attached(const struct device *device)
{
	GUARD(&regions_lock);
	return attached[device->id] == device;
}

aclError regions_set_peer(struct device *device, uint32_t peer, bool enabled)
{
	uint32_t *mask = &peers[device->id];
	int err;

	GUARD(&regions_lock);
	if ((*mask >> peer & 1) == enabled)
		return enabled ?
			       ACL_SUCCESS :
			       FAIL(ACL_ERROR_RT_PARAM_INVALID,
				    "Disable it once, with the same device current.",
				    "device %u has no access to peerDeviceId %u", device->id, peer);
	*mask ^= 1U << peer;
	err = update_all(device->id);
	if (!err)
		return ACL_SUCCESS;
	*mask &= ~(1U << peer);
	update_all(device->id);
	return fail_request("reach the peer's memory", err);
}
