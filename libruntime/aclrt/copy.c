// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Copies and fills, blocking and queued. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/transfer.h"
#include "launch.h"
#include "libruntime/common/builtin.h"
#include "memory.h"

#define BOUNCE_SIZE ((size_t)1 << 20)
/* Less than this is not worth a second worker. */
#define MIN_BLOCK_SIZE ((size_t)256 << 10)

static const unsigned char transfer_elf[] = {
#embed "libruntime/aclrt/kernels/transfer.elf"
};

static struct builtin copy_kernel = BUILTIN("aclrtMemcpyAsync", transfer_elf);
static struct builtin fill_kernel = BUILTIN("aclrtMemsetAsync", transfer_elf);

static aclError check_count(const char *limit_name, size_t limit, size_t count)
{
	if (count <= limit)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_INVALID_PARAM, "Pass the destination's true size.",
		    "count (%zu) is more than %s (%zu)", count, limit_name, limit);
}

static aclError locate(const char *argument, const void *pointer, size_t count,
		       struct location *location)
{
	char where[512];

	if (!pointer)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass a valid pointer.", "%s is NULL",
			    argument);
	*location = memory_locate(pointer);
	if (count <= location->room)
		return ACL_SUCCESS;
	memory_describe((uintptr_t)pointer, nullptr, where, sizeof(where));
	return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Check the pointer and the count.",
		    "%zu bytes do not fit at %s (%p), which is %s", count, argument, pointer,
		    where);
}

static aclError transfer(const struct device *device, uint32_t op, const void *dst, uintptr_t src,
			 size_t count)
{
	struct vdavinci_transfer request = { op, 0, (uintptr_t)dst, src, count };
	int err = REQUEST(device->connection, TRANSFER, &request);
	bool upload = op == VDAVINCI_TRANSFER_TO_DEVICE;

	if (err == -EFAULT)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Check the pointer and the count.",
			    "%s (%p) is not %zu bytes of %s host memory", upload ? "src" : "dst",
			    upload ? (const void *)src : dst, count,
			    upload ? "readable" : "writable");
	if (err == -ENXIO)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Free memory only when no thread uses it.",
			    "the memory was freed during this call");
	return err ? fail_request("copy", err) : ACL_SUCCESS;
}

static aclError copy_between_devices(char *dst, const struct device *to, const char *src,
				     const struct device *from, size_t count)
{
	char *bounce = malloc(min(count, BOUNCE_SIZE));
	aclError result = bounce ? ACL_SUCCESS : FAIL_NO_HOST_MEMORY();

	for (size_t done = 0; !result && done < count; done += BOUNCE_SIZE) {
		size_t size = min(count - done, BOUNCE_SIZE);

		result = transfer(from, VDAVINCI_TRANSFER_FROM_DEVICE, bounce,
				  (uintptr_t)src + done, size);
		if (!result)
			result = transfer(to, VDAVINCI_TRANSFER_TO_DEVICE, dst + done,
					  (uintptr_t)bounce, size);
	}
	free(bounce);
	return result;
}

static aclError copy_now(void *dst, const struct location *to, const void *src,
			 const struct location *from, size_t count)
{
	if (to->kind != MEMORY_DEVICE && from->kind != MEMORY_DEVICE) {
		memmove(dst, src, count);
		return ACL_SUCCESS;
	}
	if (to->device == from->device)
		return transfer(to->device, VDAVINCI_TRANSFER_ON_DEVICE, dst, (uintptr_t)src,
				count);
	if (from->kind != MEMORY_DEVICE)
		return transfer(to->device, VDAVINCI_TRANSFER_TO_DEVICE, dst, (uintptr_t)src,
				count);
	if (to->kind != MEMORY_DEVICE)
		return transfer(from->device, VDAVINCI_TRANSFER_FROM_DEVICE, dst, (uintptr_t)src,
				count);
	return copy_between_devices(dst, to->device, src, from->device, count);
}

static aclError fill_now(void *dst, const struct location *to, uint8_t value, size_t count)
{
	if (to->kind == MEMORY_DEVICE)
		return transfer(to->device, VDAVINCI_TRANSFER_FILL, dst, value, count);
	memset(dst, value, count);
	return ACL_SUCCESS;
}

static aclError queue(struct stream *stream, struct builtin *kernel, void *dst, uintptr_t src,
		      size_t count)
{
	size_t share = DIV_ROUND_UP(count, stream->context->device->info.workers);
	struct transfer_args args = { (uintptr_t)dst, src, count, ALIGN(share, MIN_BLOCK_SIZE) };
	const char *call = current_call;
	aclrtFuncHandle function;

	TRY(builtin_get(kernel, &function));
	current_call = call;
	return launch(stream, &(struct launch){ .function = function,
						.blocks = DIV_ROUND_UP(count, args.block_size),
						.args = &args,
						.args_size = sizeof(args) });
}

/* Checks a copy's arguments, and locates both ends if there is anything to copy. */
static aclError check_copy(void *dst, size_t destMax, const void *src, size_t count,
			   aclrtMemcpyKind kind, struct location *to, struct location *from)
{
	if (kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Use ACL_MEMCPY_DEFAULT.",
			    "kind (%d) is not an aclrtMemcpyKind", kind);
	TRY(check_count("destMax", destMax, count));
	if (!count)
		return ACL_SUCCESS;
	TRY(locate("dst", dst, count, to));
	return locate("src", src, count, from);
}

static aclError check_direction(aclrtMemcpyKind kind, const struct location *to,
				const struct location *from)
{
	bool to_device = to->kind == MEMORY_DEVICE, from_device = from->kind == MEMORY_DEVICE;
	bool says_from_device = kind == ACL_MEMCPY_DEVICE_TO_HOST ||
				kind == ACL_MEMCPY_DEVICE_TO_DEVICE ||
				kind >= ACL_MEMCPY_INNER_DEVICE_TO_DEVICE;
	bool says_to_device = kind != ACL_MEMCPY_HOST_TO_HOST && kind != ACL_MEMCPY_DEVICE_TO_HOST;

	if (kind != ACL_MEMCPY_DEFAULT &&
	    (to_device != says_to_device || from_device != says_from_device))
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Correct the kind, or the pointers.",
			    "kind says %s to %s, but src is %s memory and dst is %s memory",
			    says_from_device ? "device" : "host",
			    says_to_device ? "device" : "host", from_device ? "device" : "host",
			    to_device ? "device" : "host");
	if (!to_device && !from_device)
		return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Use aclrtMemcpy() or memcpy().",
			    "a copy from host to host cannot be queued");
	return ACL_SUCCESS;
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind)
{
	LOCATION to = {};
	LOCATION from = {};

	ENTER();
	USE_CONTEXT(context);
	TRY(check_copy(dst, destMax, src, count, kind, &to, &from));
	if (!count)
		return ACL_SUCCESS;

	return copy_now(dst, &to, src, &from, count);
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
			  aclrtMemcpyKind kind, aclrtStream stream)
{
	LOCATION to = {};
	LOCATION from = {};

	ENTER();
	USE_STREAM(target, stream);
	TRY(check_copy(dst, destMax, src, count, kind, &to, &from));
	if (!count)
		return ACL_SUCCESS;

	TRY(check_direction(kind, &to, &from));
	if ((uintptr_t)dst - (uintptr_t)src + count - 1 < 2 * count - 1 && dst != src)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Copy through a third buffer.",
			    "dst (%p) and src (%p) overlap in %zu bytes", dst, src, count);

	if (to.device == target->context->device && from.device == to.device)
		return queue(target, &copy_kernel, dst, (uintptr_t)src, count);
	TRY(stream_drain(target));
	return copy_now(dst, &to, src, &from, count);
}

aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count)
{
	LOCATION to = {};

	ENTER();
	USE_CONTEXT(context);
	TRY(check_count("maxCount", maxCount, count));
	if (!count)
		return ACL_SUCCESS;

	TRY(locate("devPtr", devPtr, count, &to));
	return fill_now(devPtr, &to, value, count);
}

aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count,
			  aclrtStream stream)
{
	LOCATION to = {};

	ENTER();
	USE_STREAM(target, stream);
	TRY(check_count("maxCount", maxCount, count));
	if (!count)
		return ACL_SUCCESS;

	TRY(locate("devPtr", devPtr, count, &to));
	if (to.device == target->context->device)
		return queue(target, &fill_kernel, devPtr, (uint8_t)value, count);
	TRY(stream_drain(target));
	return fill_now(devPtr, &to, value, count);
}
