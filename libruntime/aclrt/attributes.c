// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a device is, and how much of it is in use. */
#include <string.h>

#include "stream.h"

#define PERCENT 100

static aclError get_soc(char *name)
{
	/* All devices are the same chip, so any that is open will do. */
	HELD struct device *device = handle_next(&open_devices, &(uint32_t){});

	if (!device)
		TRY(device_get("the device", 0, &device));
	GUARD(&lifecycle_lock);
	if (strcmp(name, device->info.soc) != 0)
		memcpy(name, device->info.soc, sizeof(device->info.soc));
	return ACL_SUCCESS;
}

const char *aclrtGetSocName(void)
{
	/* Outlives the device. */
	static char name[sizeof((struct vdavinci_device_info){}.soc)];

	ENTER_OR_RETURN(nullptr);
	return get_soc(name) ? nullptr : name;
}

static aclError get_attribute(const struct device *device, aclrtDevAttr attr, int64_t *value)
{
	const struct vdavinci_device_info *info = &device->info;
	const struct {
		aclrtDevAttr attr;
		uint64_t value;
	} known[] = {
		{ ACL_DEV_ATTR_AICPU_CORE_NUM, 0 },
		{ ACL_DEV_ATTR_AICORE_CORE_NUM, info->cube_cores },
		{ ACL_DEV_ATTR_CUBE_CORE_NUM, info->cube_cores },
		{ ACL_DEV_ATTR_VECTOR_CORE_NUM, info->vector_cores },
		{ ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE, info->vector_buffer_size },
		{ ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE, info->memory_size },
		{ ACL_DEV_ATTR_L2_CACHE_SIZE, info->l2_size },
		{ ACL_DEV_ATTR_PHY_CHIP_ID, info->index },
		/* It asks whether the device is a slice of a card. */
		{ ACL_DEV_ATTR_IS_VIRTUAL, 0 },
	};

	REQUIRE(value);
	for (size_t i = 0; i < countof(known); i++) {
		if (known[i].attr == attr) {
			*value = (int64_t)known[i].value;
			return ACL_SUCCESS;
		}
	}
	return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
		    "Ask for a core count, a memory size or the chip's id.",
		    "attr %d is not supported", attr);
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t *value)
{
	ENTER();
	USE_DEVICE(device, deviceId);

	return get_attribute(device, attr, value);
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t *value)
{
	static const aclrtDevAttr same[] = { ACL_DEV_ATTR_AICORE_CORE_NUM,
					     ACL_DEV_ATTR_VECTOR_CORE_NUM,
					     ACL_DEV_ATTR_L2_CACHE_SIZE };

	ENTER();
	REQUIRE_ENUM(deviceInfo, ACL_DEVICE_INFO_L2_SIZE);
	USE_DEVICE(device, deviceId);

	return get_attribute(device, same[deviceInfo], value);
}

static aclError get_cores(const struct device *device, aclrtDevResLimitType type, uint32_t *value)
{
	REQUIRE_ENUM(type, ACL_RT_DEV_RES_VECTOR_CORE);
	REQUIRE(value);

	*value = type == ACL_RT_DEV_RES_CUBE_CORE ? device->info.cube_cores :
						    device->info.vector_cores;
	return ACL_SUCCESS;
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t *value)
{
	ENTER();
	USE_DEVICE(device, deviceId);

	return get_cores(device, type, value);
}

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t *value)
{
	ENTER();
	USE_ANY_STREAM(found, stream);

	return get_cores(found->context->device, type, value);
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t *value)
{
	ENTER();
	USE_CONTEXT(context);

	return get_cores(context->device, type, value);
}

aclError aclrtDeviceGetUuid(int32_t deviceId, aclrtUuid *uuid)
{
	ENTER();
	REQUIRE(uuid);
	USE_DEVICE(device, deviceId);

	*uuid = (aclrtUuid){ VDAVINCI_DRIVER_NAME };
	uuid->bytes[sizeof(uuid->bytes) - 1] = (char)device->info.index;
	return ACL_SUCCESS;
}

aclError aclrtGetDeviceUtilizationRate(int32_t deviceId, aclrtUtilizationInfo *utilizationInfo)
{
	struct vdavinci_device_usage usage;

	ENTER();
	REQUIRE(utilizationInfo);
	if (utilizationInfo->utilizationExtend)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Zero the struct first.",
			    "utilizationExtend is not NULL");
	USE_DEVICE(device, deviceId);

	TRY(device_usage(device, &usage));
	*utilizationInfo =
		(aclrtUtilizationInfo){ usage.load_percent, usage.load_percent,
					DEVICE_UTILIZATION_NOT_SUPPORT,
					usage.memory_used * PERCENT / device->info.memory_size };
	return ACL_SUCCESS;
}

const aclextDeviceInfo *aclextGetDeviceInfo(void)
{
	HELD struct context *context = nullptr;

	ENTER_OR_RETURN(nullptr);
	return context_get_current(&context) ? nullptr : &context->device->public_info;
}

aclError aclextGetCounters(aclextCounters *counters)
{
	struct vdavinci_device_usage usage;

	ENTER();
	REQUIRE(counters);
	USE_CONTEXT(context);

	TRY(device_usage(context->device, &usage));
	*counters = (aclextCounters){ usage.own.busy_ns, usage.own.instructions, usage.own.macs,
				      usage.own.bytes_read, usage.own.bytes_written };
	return ACL_SUCCESS;
}
