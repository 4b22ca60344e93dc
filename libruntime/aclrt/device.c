// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finding, opening and resetting devices. */
#include "device.h"

#include <errno.h>
#include <string.h>

#include "context.h"
#include "memory.h"

pthread_mutex_t lifecycle_lock = PTHREAD_MUTEX_INITIALIZER;
struct handle_table open_devices = HANDLE_TABLE('D');

/* Under the lifecycle lock. */
static const struct backend *backend;
static uint32_t device_count;
static struct device *devices[VDAVINCI_MAX_DEVICES];
static bool finalized;

static aclError find_backend(void)
{
	struct backend_problem problem;

	if (finalized)
		return FAIL(ACL_ERROR_UNINITIALIZE, "Call aclInit() again first.",
			    "aclFinalize() has been called");
	if (!backend)
		backend = backend_select(&device_count, &problem);
	return backend ? ACL_SUCCESS :
			 FAIL(ACL_ERROR_RT_NO_DEVICE, problem.cure, "%s", problem.cause);
}

static aclError check_id(int32_t id)
{
	TRY(find_backend());
	if (id >= 0 && (uint32_t)id < device_count)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_INVALID_DEVICEID,
		    "Use an id below aclrtGetDeviceCount()'s result.",
		    "deviceId is %d, and there %s %u", id, device_count == 1 ? "is" : "are",
		    device_count);
}

static void device_release(struct object *object)
{
	struct connection *connection = ((struct device *)object)->connection;

	if (connection)
		connection->backend->close(connection);
}

static aclError connect(struct device *device)
{
	static uint64_t serials;
	struct backend_problem problem;
	int err = backend->open(device->id, &device->connection, &problem);

	if (err)
		return FAIL(err == -EACCES || err == -EPERM ? ACL_ERROR_RT_NO_PERMISSION :
							      ACL_ERROR_RT_RESOURCE_ALLOC_FAIL,
			    problem.cure, "%s", problem.cause);
	err = REQUEST(device->connection, DEVICE_INFO, &device->info);
	if (err)
		return fail_request("describe itself", err);

	device->serial = ++serials;
	device->public_info = (aclextDeviceInfo){
		.soc = device->info.soc,
		.backend = backend->name,
		.simd = device->info.simd,
		.workers = device->info.workers,
		.localMemorySize = device->info.local_size,
	};
	return handle_publish(&open_devices, &device->object) ? ACL_SUCCESS : FAIL_NO_HOST_MEMORY();
}

aclError device_open(int32_t id, struct device **device)
{
	TRY(check_id(id));
	if (!devices[id]) {
		HELD struct device *opened = object_create(sizeof(*opened), device_release);

		if (!opened)
			return FAIL_NO_HOST_MEMORY();
		opened->id = id;
		TRY(connect(opened));
		devices[id] = opened;
	}
	*device = devices[id];
	return ACL_SUCCESS;
}

static void reset(struct device *device, bool wait)
{
	if (device->default_context)
		context_destroy(device->default_context, wait);
	device->default_context = nullptr;
	device->references = 0;
	memory_release_device(device);
}

void devices_close(void)
{
	for (uint32_t id = 0; id < VDAVINCI_MAX_DEVICES; id++) {
		if (!devices[id])
			continue;
		reset(devices[id], false);
		object_put(handle_retire(&open_devices, devices[id]->object.handle));
		devices[id] = nullptr;
	}
	backend = nullptr;
	finalized = true;
}

void devices_allow(void)
{
	finalized = false;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
	ENTER();
	REQUIRE(count);
	GUARD(&lifecycle_lock);

	TRY(find_backend());
	*count = device_count;
	return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t deviceId)
{
	struct device *device;

	ENTER();
	GUARD(&lifecycle_lock);

	TRY(device_open(deviceId, &device));
	if (!device->default_context)
		TRY(context_create(device, &device->default_context));
	device->references++;
	context_make_current(device->default_context);
	return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t deviceId)
{
	ENTER();
	GUARD(&lifecycle_lock);

	TRY(check_id(deviceId));
	if (!devices[deviceId] || !devices[deviceId]->references)
		return FAIL(ACL_ERROR_RT_CONTEXT_NULL,
			    "Call aclrtResetDevice() once for each aclrtSetDevice().",
			    "device %d is not set", deviceId);
	if (!--devices[deviceId]->references)
		reset(devices[deviceId], true);
	return ACL_SUCCESS;
}

const char *aclrtGetSocName(void)
{
	/* Outlives the device. */
	static char name[sizeof(devices[0]->info.soc)];
	struct device *device = nullptr;

	if (begin_call(__func__))
		return nullptr;
	GUARD(&lifecycle_lock);

	/* All devices are the same chip, so any that is open will do. */
	for (uint32_t id = 0; !device && id < VDAVINCI_MAX_DEVICES; id++)
		device = devices[id];
	if (!device && device_open(0, &device))
		return nullptr;
	if (memcmp(name, device->info.soc, sizeof(name)) != 0)
		memcpy(name, device->info.soc, sizeof(name));
	return name;
}
