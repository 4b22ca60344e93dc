// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finding, opening and resetting devices. */
#include "device.h"

#include <errno.h>

#include "context.h"
#include "event.h"
#include "graph.h"
#include "libruntime/model/model.h"
#include "libruntime/profiler/profiler.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "log.h"
#include "marker.h"
#include "pool.h"
#include "region.h"
#include "virtual.h"
#include "visible.h"

pthread_mutex_t lifecycle_lock = PTHREAD_MUTEX_INITIALIZER;
struct handle_table open_devices = HANDLE_TABLE('D');
atomic_bool finalized;

/* Under the lifecycle lock. */
static const struct backend *backend;
static struct visible visible;
static struct device *devices[VDAVINCI_MAX_DEVICES];

static aclError find_backend(void)
{
	struct backend_problem problem;
	const struct backend *found;
	uint32_t present;

	if (finalized)
		return FAIL(ACL_ERROR_UNINITIALIZE, "Call aclInit() again first.",
			    "aclFinalize() has been called");
	if (backend)
		return ACL_SUCCESS;
	found = backend_select(&present, &problem);
	if (!found)
		return FAIL(ACL_ERROR_RT_NO_DEVICE, problem.cure, "%s", problem.cause);
	TRY(visible_read(&visible, present));
	backend = found;
	sanitizer_start();
	return ACL_SUCCESS;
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
	int err = backend->open(visible.index[device->id], &device->connection, &problem);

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
	LOG(ACL_INFO, "device %u is davinci%u, an %s on the %s backend, with %u workers",
	    device->id, device->info.index, device->info.soc, backend->name, device->info.workers);
	return handle_publish(&open_devices, &device->object) ? ACL_SUCCESS : FAIL_NO_HOST_MEMORY();
}

/* The device is borrowed, for as long as the lifecycle lock is held. */
static aclError device_open(const char *argument, int64_t id, struct device **device)
{
	TRY(find_backend());
	if (id < 0 || id >= visible.count)
		return FAIL(ACL_ERROR_RT_INVALID_DEVICEID,
			    "Use an id below aclrtGetDeviceCount()'s result.",
			    "%s is %ld, and there %s %u%s", argument, id,
			    visible.count == 1 ? "is" : "are", visible.count, visible.note);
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

aclError device_get(const char *argument, int64_t id, struct device **device)
{
	GUARD(&lifecycle_lock);

	TRY(device_open(argument, id, device));
	object_get(*device);
	return ACL_SUCCESS;
}

aclError device_take_stream(struct device *device)
{
	if (device->streams_taken++ < device->info.max_streams)
		return ACL_SUCCESS;
	device->streams_taken--;
	return FAIL(ACL_ERROR_RT_NO_STREAM_RESOURCE,
		    "Destroy the streams, contexts and graphs that are not in use.",
		    "all %u streams of device %u are taken", device->info.max_streams, device->id);
}

void device_return_streams(struct device *device, uint32_t count)
{
	device->streams_taken -= count;
}

aclError device_usage(const struct device *device, struct vdavinci_device_usage *usage)
{
	int err;

	*usage = (struct vdavinci_device_usage){};
	err = REQUEST(device->connection, DEVICE_USAGE, usage);
	return err ? fail_request("report its use", err) : ACL_SUCCESS;
}

aclError device_add_context(struct device *device)
{
	if (!device->contexts)
		TRY(regions_attach(device));
	device->contexts++;
	return ACL_SUCCESS;
}

void device_remove_context(struct device *device)
{
	if (--device->contexts)
		return;
	/* First, so that a call that races with this can add nothing more. */
	regions_detach(device);
	models_release(device);
	graphs_release(device);
	events_release(device);
	markers_release(device);
	pool_release(device);
	blocks_release(device);
	LOG(ACL_INFO, "device %u is reset", device->id);
}

static void reset_by_force(struct device *device)
{
	object_put(device->default_context);
	device->default_context = nullptr;
	device->references = 0;
	contexts_destroy(device);
}

void devices_close(void)
{
	for (uint32_t id = 0; id < VDAVINCI_MAX_DEVICES; id++) {
		if (!devices[id])
			continue;
		reset_by_force(devices[id]);
		profile_detach(1U << id);
		SANITIZE(device_closed, devices[id]);
		object_put(handle_retire(&open_devices, devices[id]->object.handle));
		devices[id] = nullptr;
	}
	backend = nullptr;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
	ENTER();
	REQUIRE(count);
	GUARD(&lifecycle_lock);

	*count = 0;
	TRY(find_backend());
	*count = visible.count;
	return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t deviceId)
{
	struct device *device;

	ENTER();
	GUARD(&lifecycle_lock);

	TRY(device_open("deviceId", deviceId, &device));
	if (!device->default_context)
		TRY(context_create(device, true, &device->default_context));
	device->references++;
	context_make_current(device->default_context);
	return ACL_SUCCESS;
}

aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId)
{
	HELD struct context *created = nullptr;
	struct device *device;

	ENTER();
	REQUIRE(context);
	GUARD(&lifecycle_lock);

	TRY(device_open("deviceId", deviceId, &device));
	TRY(context_create(device, false, &created));
	context_make_current(created);
	*context = created->object.handle;
	return ACL_SUCCESS;
}

static aclError fail_not_set(const struct device *device)
{
	return FAIL(ACL_ERROR_RT_CONTEXT_NULL,
		    "Call aclrtResetDevice() once for each aclrtSetDevice().",
		    "device %u is not set", device->id);
}

/* With the last, the caller takes over the default context. */
static aclError drop_reference(int32_t id, struct context **context)
{
	struct device *device;

	GUARD(&lifecycle_lock);
	TRY(device_open("deviceId", id, &device));
	if (!device->references)
		return fail_not_set(device);
	if (!--device->references) {
		*context = device->default_context;
		device->default_context = nullptr;
	}
	return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t deviceId)
{
	HELD struct context *context = nullptr;

	ENTER();
	TRY(drop_reference(deviceId, &context));
	if (context)
		context_finish(context);
	return ACL_SUCCESS;
}

aclError aclrtResetDeviceForce(int32_t deviceId)
{
	struct device *device;

	ENTER();
	GUARD(&lifecycle_lock);

	TRY(device_open("deviceId", deviceId, &device));
	if (!device->contexts)
		return fail_not_set(device);
	reset_by_force(device);
	return ACL_SUCCESS;
}
