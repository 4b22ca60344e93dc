// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Contexts, and each thread's current one. */
#include "context.h"

#include "stream.h"

static struct handle_table contexts = HANDLE_TABLE('C');
/* A handle, so that a thread notices when another has destroyed its context. */
static thread_local aclrtContext current_context;

static void context_release(struct object *object)
{
	object_put(((struct context *)object)->device);
}

aclError context_create(struct device *device, struct context **context)
{
	HELD struct context *created = object_create(sizeof(*created), context_release);
	aclError result;

	if (!created)
		return FAIL_NO_HOST_MEMORY();
	created->device = object_get(device);
	if (!handle_publish(&contexts, &created->object))
		return FAIL_NO_HOST_MEMORY();

	result = stream_create(created, &created->default_stream);
	if (result)
		context_destroy(created, false);
	else
		*context = created;
	return result;
}

void context_destroy(struct context *context, bool wait)
{
	HELD struct context *retired = handle_retire(&contexts, context->object.handle);

	FOR_EACH_HANDLE(struct stream, stream, &streams) {
		if (stream->context == retired)
			stream_destroy(stream, wait);
	}
}

void context_make_current(const struct context *context)
{
	current_context = context->object.handle;
}

aclError context_get_current(struct context **context)
{
	*context = handle_find(&contexts, current_context);
	if (*context)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_CONTEXT_NULL, "Call aclrtSetDevice() on this thread first.", "%s",
		    current_context ? "this thread's context has been destroyed or reset" :
				      "this thread has no context");
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
	ENTER();
	REQUIRE(context);
	USE_CONTEXT(current);

	*context = current->object.handle;
	return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t *deviceId)
{
	ENTER();
	REQUIRE(deviceId);
	USE_CONTEXT(context);

	*deviceId = (int32_t)context->device->id;
	return ACL_SUCCESS;
}

const aclextDeviceInfo *aclextGetDeviceInfo(void)
{
	HELD struct context *context = nullptr;

	if (begin_call(__func__) || context_get_current(&context))
		return nullptr;
	return &context->device->public_info;
}

aclError aclextGetCounters(aclextCounters *counters)
{
	struct vdavinci_device_usage usage = {};
	int err;

	ENTER();
	REQUIRE(counters);
	USE_CONTEXT(context);

	err = REQUEST(context->device->connection, DEVICE_USAGE, &usage);
	if (err)
		return fail_request("report its counters", err);
	*counters = (aclextCounters){ usage.own.busy_ns, usage.own.instructions, usage.own.macs,
				      usage.own.bytes_read, usage.own.bytes_written };
	return ACL_SUCCESS;
}
