// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Contexts, and each thread's current one. */
#include "context.h"

#include <stdlib.h>

#include "wait.h"

static struct handle_table contexts = HANDLE_TABLE('C');
/* A handle, so that a thread notices when another has destroyed its context. */
static thread_local aclrtContext current_context;

static void context_release(struct object *object)
{
	struct context *context = (struct context *)object;

	free(context->failure);
	object_put(context->device);
}

static void destroy(struct context *context)
{
	HELD struct context *retired = handle_retire(&contexts, context->object.handle);

	if (!retired)
		return;
	context->destroyed = true;
	streams_discard(context->device, context);
	FOR_EACH_STREAM_OF(stream, context)
		stream_destroy(stream);
	device_remove_context(context->device);
}

aclError context_create(struct device *device, bool is_default, struct context **context)
{
	HELD struct context *created = object_create(sizeof(*created), context_release);
	static uint32_t groups;
	aclError result;

	if (!created)
		return FAIL_NO_HOST_MEMORY();
	created->device = object_get(device);
	created->is_default = is_default;
	created->group = ++groups;
	TRY(device_add_context(device));
	if (!handle_publish(&contexts, &created->object)) {
		device_remove_context(device);
		return FAIL_NO_HOST_MEMORY();
	}

	result = stream_create(created, 0, 0, &created->default_stream);
	if (result)
		destroy(created);
	else
		*context = object_get(created);
	return result;
}

void contexts_destroy(struct device *device)
{
	streams_discard(device, nullptr);
	FOR_EACH_HANDLE(struct context, context, &contexts) {
		if (context->device == device)
			destroy(context);
	}
}

void context_finish(struct context *context)
{
	context_drain(context);
	GUARD(&lifecycle_lock);
	destroy(context);
}

void context_make_current(const struct context *context)
{
	current_context = context->object.handle;
}

bool context_is_current(const struct context *context)
{
	return current_context == context->object.handle;
}

aclError context_get_current(struct context **context)
{
	*context = handle_find(&contexts, current_context);
	if (*context)
		return ACL_SUCCESS;
	if (finalized)
		return FAIL(ACL_ERROR_RT_CONTEXT_NULL,
			    "Call aclInit() and aclrtSetDevice() again first.",
			    "there is no context, because aclFinalize() has been called");
	return FAIL(ACL_ERROR_RT_CONTEXT_NULL,
		    "Call aclrtSetDevice() or aclrtSetCurrentContext() on this thread first.", "%s",
		    current_context ? "this thread's context has been destroyed or reset" :
				      "this thread has no context");
}

aclError aclrtDestroyContext(aclrtContext context)
{
	ENTER();
	USE_HANDLE(struct context, found, &contexts, context);

	if (found->is_default)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Call aclrtResetDevice() instead.",
			    "context is the default one of device %u", found->device->id);
	context_finish(found);
	return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
	ENTER();
	USE_HANDLE(struct context, found, &contexts, context);

	context_make_current(found);
	return ACL_SUCCESS;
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
