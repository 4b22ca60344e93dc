// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Argument lists that are built a parameter at a time. */
#include "args.h"

#include <stdlib.h>
#include <string.h>

#include "launch.h"

/* A parameter's handle is its offset and size, so it needs no memory of its own. */
#define PARAMETER_TAG ((uintptr_t)'P' << 56)
#define OFFSET_SHIFT 16

struct args {
	struct object object;
	struct function *function;
	pthread_mutex_t lock; /* guards the rest */
	char *bytes;
	size_t size;
	bool finalized;
};

static struct handle_table lists = HANDLE_TABLE('A');

#define USE_ARGS(name, handle)                         \
	USE_HANDLE(struct args, name, &lists, handle); \
	GUARD(&(name)->lock)

static void args_release(struct object *object)
{
	struct args *args = (struct args *)object;

	free(args->bytes);
	pthread_mutex_destroy(&args->lock);
	object_put(args->function);
}

void args_release_binary(const struct binary *binary)
{
	FOR_EACH_HANDLE(struct args, args, &lists) {
		if (args->function->binary == binary)
			object_put(handle_retire(&lists, args->object.handle));
	}
}

aclError aclrtKernelArgsInit(aclrtFuncHandle funcHandle, aclrtArgsHandle *argsHandle)
{
	ENTER();
	REQUIRE(argsHandle);
	HELD struct args *args = object_create(sizeof(*args), args_release);

	if (!args)
		return FAIL_NO_HOST_MEMORY();
	pthread_mutex_init(&args->lock, nullptr);
	args->function = handle_find(&functions, funcHandle);
	if (!args->function)
		return FAIL_HANDLE("funcHandle", funcHandle);
	return PUBLISH(&lists, args, argsHandle);
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle argsHandle, void *param, size_t paramSize,
			       aclrtParamHandle *paramHandle)
{
	size_t offset;
	char *bytes;

	ENTER();
	REQUIRE(param);
	REQUIRE(paramHandle);
	USE_ARGS(args, argsHandle);

	/* Aligned as a member of that size would be. */
	offset = ALIGN(args->size, (size_t)1 << __builtin_ctzl(paramSize | sizeof(uint64_t)));
	if (!paramSize || paramSize > VDAVINCI_MAX_ARGS_SIZE - offset)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass a pointer to device memory instead.",
			    "paramSize is %zu, not 1 to the %zu bytes that are left", paramSize,
			    VDAVINCI_MAX_ARGS_SIZE - offset);
	bytes = realloc(args->bytes, offset + paramSize);
	if (!bytes)
		return FAIL_NO_HOST_MEMORY();

	memset(bytes + args->size, 0, offset - args->size);
	memcpy(bytes + offset, param, paramSize);
	args->bytes = bytes;
	args->size = offset + paramSize;
	args->finalized = false;
	*paramHandle = (void *)(PARAMETER_TAG | offset << OFFSET_SHIFT | paramSize);
	return ACL_SUCCESS;
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle,
				   void *param, size_t paramSize)
{
	size_t offset = ((uintptr_t)paramHandle ^ PARAMETER_TAG) >> OFFSET_SHIFT;
	size_t size = (uint16_t)(uintptr_t)paramHandle;

	ENTER();
	REQUIRE(param);
	USE_ARGS(args, argsHandle);

	if (!size || offset + size > args->size)
		return FAIL_HANDLE("paramHandle", paramHandle);
	if (paramSize != size)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Keep the parameter's size.",
			    "paramSize is %zu, and the parameter has %zu bytes", paramSize, size);
	memcpy(args->bytes + offset, param, size);
	return ACL_SUCCESS;
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle argsHandle)
{
	ENTER();
	USE_ARGS(args, argsHandle);

	args->finalized = true;
	return ACL_SUCCESS;
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle funcHandle, uint32_t blockDim,
				     aclrtStream stream, aclrtLaunchKernelCfg *cfg,
				     aclrtArgsHandle argsHandle, void *reserve)
{
	ENTER();
	USE_STREAM(target, stream);
	USE_ARGS(args, argsHandle);

	if (reserve)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass NULL.", "reserve is not NULL");
	if (!args->finalized)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Call aclrtKernelArgsFinalize() first.",
			    "argsHandle is not finalised");
	return launch(target, &(struct launch){ funcHandle, blockDim, args->bytes, args->size,
						false, cfg });
}
