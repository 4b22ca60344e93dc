// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Host memory that devices reach: the library's, or the program's own. */
#include <errno.h>
#include <unistd.h>

#include "context.h"
#include "region.h"

static aclError allocate(void **hostPtr, size_t size)
{
	REQUIRE(hostPtr);
	USE_CONTEXT(context);

	return region_allocate(context->device, MEMORY_PINNED, size, 0, hostPtr);
}

aclError aclrtMallocHost(void **hostPtr, size_t size)
{
	ENTER();
	return allocate(hostPtr, size);
}

aclError aclrtMallocHostWithCfg(void **ptr, uint64_t size, aclrtMallocConfig *cfg)
{
	ENTER();
	/* They ask for a label, or for what all pinned memory has: one address on every device. */
	for (size_t i = 0; cfg && i < cfg->numAttrs; i++) {
		REQUIRE(cfg->attrs);
		REQUIRE_ENUM(cfg->attrs[i].attr, ACL_RT_MEM_ATTR_VA_FLAG);
	}
	return allocate(ptr, size);
}

aclError aclrtFreeHost(void *hostPtr)
{
	ENTER();
	if (region_destroy(hostPtr, KIND(MEMORY_PINNED), __builtin_return_address(0)))
		return ACL_SUCCESS;
	return region_fail("hostPtr", hostPtr, nullptr,
			   "Pass exactly what aclrtMallocHost() returned, once.");
}

static aclError register_memory(void *ptr, size_t size)
{
	struct region region = { MEMORY_REGISTERED, { (uintptr_t)ptr, size, size } };
	HELD_BUFFER *buffer = nullptr;
	LOCATION location = {};
	int err;

	REQUIRE(ptr);
	if (!size || (uintptr_t)ptr % getpagesize())
		return FAIL(ACL_ERROR_INVALID_PARAM,
			    "Pass some bytes from aligned_alloc() or mmap().",
			    "ptr (%p) is not aligned to a page, or size (%zu) is 0", ptr, size);
	USE_CONTEXT(context);
	TRY(region_locate("ptr", ptr, size, &location));
	if (region_count_registration(ptr, 1))
		return ACL_SUCCESS;

	err = buffer_register(context->device, ptr, size, &buffer);
	region.buffer = buffer;
	err = err ?: region_create(&region);
	if (err == -EFAULT || err == -EINVAL)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Check the pointer and the size.",
			    "ptr (%p) is not %zu bytes of host memory", ptr, size);
	if (err == -EEXIST)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID,
			    "Call aclrtHostUnregister() first, also before a free().",
			    "some of the %zu bytes at ptr (%p) are registered or pinned already",
			    size, ptr);
	return err ? fail_to_allocate(context->device, size, true, err) : ACL_SUCCESS;
}

aclError aclrtHostRegister(void *ptr, uint64_t size, aclrtHostRegisterType type, void **devPtr)
{
	ENTER();
	REQUIRE_ENUM(type, ACL_HOST_REGISTER_MAPPED);
	REQUIRE(devPtr);

	TRY(register_memory(ptr, size));
	*devPtr = ptr;
	return ACL_SUCCESS;
}

aclError aclrtHostRegisterV2(void *ptr, uint64_t size, uint32_t flag)
{
	ENTER();
	REQUIRE_FLAGS(flag, ACL_HOST_REG_MAPPED | ACL_HOST_REG_PINNED);
	return register_memory(ptr, size);
}

aclError aclrtHostUnregister(void *ptr)
{
	ENTER();
	if (region_destroy(ptr, KIND(MEMORY_REGISTERED), __builtin_return_address(0)) ||
	    region_count_registration(ptr, -1))
		return ACL_SUCCESS;
	return region_fail("ptr", ptr, nullptr, "Pass exactly what was registered, once.");
}
