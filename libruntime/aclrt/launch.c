// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Queues kernels. */
#include "launch.h"

#include "address.h"
#include "binary.h"
#include "queue.h"
#include "wait.h"

#define USEC_PER_MSEC 1000U

static atomic_uint default_timeout_ms;

static aclError apply_config(const aclrtLaunchKernelCfg *config, struct vdavinci_launch *task)
{
	for (size_t i = 0; config && i < config->numAttrs; i++) {
		REQUIRE(config->attrs);
		const aclrtLaunchKernelAttr *attribute = &config->attrs[i];

		switch (attribute->id) {
		case ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT:
			task->timeout_ms = attribute->value.timeout * MSEC_PER_SEC;
			continue;
		/* Hints about where and when blocks run. Every worker here can run any block. */
		case ACL_RT_LAUNCH_KERNEL_ATTR_ENGINE_TYPE:
		case ACL_RT_LAUNCH_KERNEL_ATTR_BLOCK_TASK_PREFETCH:
			continue;
		case ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE:
		case ACL_RT_LAUNCH_KERNEL_ATTR_DATA_DUMP:
			if (!attribute->value.schemMode)
				continue;
			break;
		default:
			break;
		}
		return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Leave that attribute out.",
			    "launch attribute %d is not supported", attribute->id);
	}
	return ACL_SUCCESS;
}

aclError launch_describe(const struct device *device, const struct launch *request,
			 struct vdavinci_launch *task)
{
	HELD struct function *function = handle_find(&functions, request->function);
	size_t inline_size = request->args_on_device ? 0 : request->args_size;

	*task = (struct vdavinci_launch){
		.task = { VDAVINCI_TASK_LAUNCH, 0,
			  sizeof(*task) + ALIGN(inline_size, VDAVINCI_TASK_ALIGN) },
		.blocks = request->blocks,
		.args_size = request->args_size,
		.args_address = request->args_on_device ? (uintptr_t)request->args : 0,
		.timeout_ms = default_timeout_ms,
		.label = (uintptr_t)request->operator,
	};

	if (!function)
		return FAIL_HANDLE("funcHandle", request->function);
	if (!request->blocks || request->blocks > VDAVINCI_MAX_BLOCKS)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Let each block loop over several tiles.",
			    "blockDim is %u, not 1 to %d", request->blocks, VDAVINCI_MAX_BLOCKS);
	if (request->args_size > VDAVINCI_MAX_ARGS_SIZE)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass a pointer to device memory instead.",
			    "the arguments have %zu bytes, and the limit is %d", request->args_size,
			    VDAVINCI_MAX_ARGS_SIZE);
	if (request->args_size && !request->args)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass a valid pointer.",
			    "the arguments are NULL, but argsSize is %zu", request->args_size);

	TRY(apply_config(request->config, task));
	task->entry = function->kernel->entry;
	return binary_place(function->binary, device, &task->program);
}

aclError launch(struct stream *stream, const struct launch *request)
{
	struct vdavinci_launch task;

	TRY(launch_describe(stream->context->device, request, &task));
	TRY(stream_submit(stream, &task.task, request->args,
			  request->args_on_device ? 0 : request->args_size));
	return stream_after_launch(stream);
}

aclError aclrtLaunchKernel(aclrtFuncHandle funcHandle, uint32_t blockDim, const void *argsData,
			   size_t argsSize, aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);

	return launch(target, &(struct launch){ funcHandle, blockDim, argsData, argsSize,
						address_is_reserved((uintptr_t)argsData) });
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle funcHandle, uint32_t blockDim,
				       aclrtStream stream, aclrtLaunchKernelCfg *cfg,
				       void *hostArgs, size_t argsSize,
				       aclrtPlaceHolderInfo *placeHolderArray,
				       size_t placeHolderNum)
{
	ENTER();
	USE_STREAM(target, stream);

	TRY(check_not_on_device("hostArgs", hostArgs));
	if (placeHolderNum)
		return FAIL(
			ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
			"Put the data in the argument struct, which the kernel gets a pointer to.",
			"placeholders are not supported");
	return launch(target,
		      &(struct launch){ funcHandle, blockDim, hostArgs, argsSize, false, cfg });
}

aclError aclextLaunchOperator(const char *name, aclrtFuncHandle funcHandle, uint32_t blockDim,
			      const void *hostArgs, size_t argsSize, aclrtStream stream)
{
	ENTER();
	REQUIRE(name);
	current_call = name;
	USE_STREAM(target, stream);

	TRY(check_not_on_device("hostArgs", hostArgs));
	return launch(target, &(struct launch){ funcHandle, blockDim, hostArgs, argsSize,
						.operator = name });
}

aclError aclrtSetOpExecuteTimeOut(uint32_t timeout)
{
	ENTER();
	default_timeout_ms = min((uint64_t)timeout * MSEC_PER_SEC, UINT32_MAX);
	return ACL_SUCCESS;
}

aclError aclrtSetOpExecuteTimeOutV2(uint64_t timeout, uint64_t *actualTimeout)
{
	uint32_t milliseconds =
		min(timeout / USEC_PER_MSEC + !!(timeout % USEC_PER_MSEC), UINT32_MAX);

	ENTER();
	REQUIRE(actualTimeout);
	default_timeout_ms = milliseconds;
	*actualTimeout = (uint64_t)(milliseconds ?: VDAVINCI_DEFAULT_TIMEOUT_MS) * USEC_PER_MSEC;
	return ACL_SUCCESS;
}
