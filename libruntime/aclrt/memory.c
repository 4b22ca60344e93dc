// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Allocations of device memory, access to a peer's, and questions about both. */
#include <unistd.h>

#include "region.h"
#include "stream.h"

#define BANDWIDTH_HINTS (ACL_MEM_TYPE_LOW_BAND_WIDTH | ACL_MEM_TYPE_HIGH_BAND_WIDTH)

static aclError allocate(void **devPtr, size_t size, aclrtMemMallocPolicy policy, bool with_guard)
{
	REQUIRE(devPtr);
	if (policy & ACL_MEM_ACCESS_USER_SPACE_READONLY)
		return FAIL_UNSUPPORTED("Leave that flag out.",
					"ACL_MEM_ACCESS_USER_SPACE_READONLY");
	if ((policy & ~BANDWIDTH_HINTS) > ACL_MEM_MALLOC_HUGE1G_ONLY_P2P)
		return FAIL_VALUE(policy);
	USE_CONTEXT(context);

	return region_allocate(context->device, MEMORY_DEVICE, size, padded_size(size, with_guard),
			       devPtr);
}

aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
	ENTER();
	return allocate(devPtr, size, policy, true);
}

aclError aclrtMallocCached(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
	ENTER();
	return allocate(devPtr, size, policy, true);
}

aclError aclrtMallocAlign32(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
	ENTER();
	return allocate(devPtr, size, policy, false);
}

aclError aclextMallocUnified(void **ptr, size_t size)
{
	ENTER();
	REQUIRE(ptr);
	USE_CONTEXT(context);

	return region_allocate(context->device, MEMORY_UNIFIED, size, 0, ptr);
}

aclError aclrtFree(void *devPtr)
{
	ENTER();
	if (region_destroy(devPtr, KIND(MEMORY_DEVICE) | KIND(MEMORY_UNIFIED),
			   __builtin_return_address(0)))
		return ACL_SUCCESS;
	return region_fail("devPtr", devPtr, nullptr,
			   "Pass exactly what aclrtMalloc() returned, once.");
}

static aclError check_cached(const char *argument, const void *pointer, size_t size)
{
	LOCATION location = {};

	if (!size)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Name at least one byte.", "size is 0");
	TRY(region_locate(argument, pointer, size, &location));
	if (!is_device_memory(location.kind) && location.kind != MEMORY_UNIFIED)
		return region_fail(argument, pointer, nullptr, "Pass device memory.");
	return ACL_SUCCESS;
}

aclError aclrtMemFlush(void *devPtr, size_t size)
{
	ENTER();
	return check_cached("devPtr", devPtr, size);
}

aclError aclrtMemInvalidate(void *devPtr, size_t size)
{
	ENTER();
	return check_cached("devPtr", devPtr, size);
}

aclError aclrtCmoAsync(void *src, size_t size, aclrtCmoType cmoType, aclrtStream stream)
{
	ENTER();
	REQUIRE_ENUM(cmoType, ACL_RT_CMO_TYPE_FLUSH);
	USE_STREAM(target, stream);

	if (cmoType != ACL_RT_CMO_TYPE_PREFETCH)
		return FAIL_UNSUPPORTED("Leave the call out: the caches are coherent.",
					"a cmoType other than PREFETCH");
	return check_cached("src", src, size);
}

aclError aclrtPointerGetAttributes(const void *ptr, aclrtPtrAttributes *attributes)
{
	ENTER();
	REQUIRE(attributes);
	LOCATION location = region_find(ptr, 1);

	if (!ptr || location.kind == MEMORY_DANGLING)
		return region_fail("ptr", ptr, nullptr, "Pass memory that is allocated.");
	*attributes = (aclrtPtrAttributes){ { 0, ACL_MEM_LOCATION_TYPE_HOST }, getpagesize() };
	if (location.kind == MEMORY_PAGEABLE)
		attributes->location.type = ACL_MEM_LOCATION_TYPE_UNREGISTERED;
	else if (is_device_memory(location.kind) || location.kind == MEMORY_UNIFIED)
		attributes->location =
			(aclrtMemLocation){ location.device->id, ACL_MEM_LOCATION_TYPE_DEVICE };
	return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *free, size_t *total)
{
	struct vdavinci_device_usage usage;

	ENTER();
	REQUIRE(free);
	REQUIRE(total);
	REQUIRE_ENUM(attr, ACL_HBM_MEM_P2P_HUGE1G);
	USE_CONTEXT(context);

	TRY(device_usage(context->device, &usage));
	*free = usage.memory_free;
	*total = context->device->info.memory_size;
	return ACL_SUCCESS;
}

aclError aclrtGetMemUsageInfo(uint32_t deviceId, aclrtMemUsageInfo *memUsageInfo, size_t inputNum,
			      size_t *outputNum)
{
	ENTER();
	REQUIRE(memUsageInfo);
	REQUIRE(outputNum);
	if (!inputNum)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass room for at least one entry.",
			    "inputNum is 0");
	USE_DEVICE(device, deviceId);

	*memUsageInfo = (aclrtMemUsageInfo){ "APP" };
	buffers_usage(device, &memUsageInfo->curMemSize, &memUsageInfo->memPeakSize);
	*outputNum = 1;
	return ACL_SUCCESS;
}

aclError aclrtDeviceCanAccessPeer(int32_t *canAccessPeer, int32_t deviceId, int32_t peerDeviceId)
{
	ENTER();
	REQUIRE(canAccessPeer);
	USE_DEVICE(device, deviceId);
	USE_DEVICE(peer, peerDeviceId);

	*canAccessPeer = device != peer;
	return ACL_SUCCESS;
}

static aclError set_peer_access(int32_t peerDeviceId, bool enabled)
{
	USE_CONTEXT(context);
	USE_DEVICE(peer, peerDeviceId);

	if (peer == context->device)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Name the other device.",
			    "peerDeviceId (%d) is the current device", peerDeviceId);
	return regions_set_peer(context->device, peer->id, enabled);
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags)
{
	ENTER();
	REQUIRE_FLAGS(flags, 0);
	return set_peer_access(peerDeviceId, true);
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId)
{
	ENTER();
	return set_peer_access(peerDeviceId, false);
}
