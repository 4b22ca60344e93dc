// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "copy.h"

#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>

#include "capture.h"
#include "failure.h"
#include "kernels/transfer.h"
#include "launch.h"
#include "libruntime/common/builtin.h"
#include "libruntime/common/host_memory.h"
#include "libruntime/profiler/profiler.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "step.h"
#include "wait.h"

#define BOUNCE_SIZE ((size_t)256 << 10)
/* Less than this is not worth a second worker. */
#define MIN_BLOCK_SIZE ((size_t)256 << 10)

static const unsigned char transfer_elf[] = {
#embed "libruntime/aclrt/kernels/transfer.elf"
};

static struct builtin_file transfer_file = BUILTIN_FILE(transfer_elf);
static struct builtin copy_kernel = { &transfer_file, "aclrtMemcpyAsync" };
static struct builtin rows_kernel = { &transfer_file, "aclrtMemcpy2dAsync" };
static struct builtin fill_kernel = { &transfer_file, "aclrtMemsetAsync" };

/* A fill's source is its destination. */
struct ends {
	struct location to;
	struct location from;
};

static void ends_fini(struct ends *ends)
{
	location_fini(&ends->to);
	location_fini(&ends->from);
}

#define ENDS [[gnu::cleanup(ends_fini)]] struct ends

static size_t span_of(const struct copy *copy, size_t pitch)
{
	size_t span;

	return ckd_mul(&span, copy->height - 1, pitch) || ckd_add(&span, span, copy->width) ?
		       SIZE_MAX :
		       span;
}

static aclError locate(const struct copy *copy, struct ends *ends)
{
	TRY(region_locate(copy->fills ? "devPtr" : "dst", copy->dst, span_of(copy, copy->dst_pitch),
			  &ends->to));
	if (!copy->fills)
		return region_locate("src", copy->src, span_of(copy, copy->src_pitch), &ends->from);
	ends->from = ends->to;
	ends->from.device = nullptr;
	return ACL_SUCCESS;
}

static bool reaches_both(const struct device *device, const struct ends *ends)
{
	return location_is_on(&ends->to, device) && location_is_on(&ends->from, device);
}

static aclError fail_host_memory(const struct copy *copy, bool writing)
{
	const char *target = copy->fills ? "devPtr" : "dst";

	return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Check the pointer and the count.",
		    "%s (%p) is not %zu bytes of %s host memory", writing ? target : "src",
		    writing ? copy->dst : copy->src,
		    span_of(copy, writing ? copy->dst_pitch : copy->src_pitch),
		    writing ? "writable" : "readable");
}

static aclError transfer(const struct device *device, uint32_t op, const struct copy *copy)
{
	struct vdavinci_transfer request = { op,
					     0,
					     (uintptr_t)copy->dst,
					     copy->fills ? copy->value : (uintptr_t)copy->src,
					     copy->width,
					     copy->height,
					     copy->dst_pitch,
					     copy->src_pitch };
	int err = REQUEST(device->connection, TRANSFER, &request);

	/* The last is for rows that reach beyond any address. */
	if (err == -EFAULT || err == -EACCES || err == -EINVAL)
		return fail_host_memory(copy, op != VDAVINCI_TRANSFER_TO_DEVICE);
	if (err == -ENXIO)
		return FAIL(
			ACL_ERROR_RT_PARAM_INVALID, "Free memory only when no thread uses it.",
			"the memory was freed during this call, or some of it is another device's");
	return err ? fail_request("copy", err) : ACL_SUCCESS;
}

static struct copy row_of(const struct copy *copy, size_t row, size_t offset, size_t width)
{
	struct copy part = *copy;

	part.dst = (void *)((uintptr_t)copy->dst + row * copy->dst_pitch + offset);
	part.src = (void *)((uintptr_t)copy->src + row * copy->src_pitch + offset);
	part.width = width;
	part.height = 1;
	return part;
}

static unsigned int doubt(const struct location *location, enum doubt side)
{
	return location->kind == MEMORY_PAGEABLE || location->kind == MEMORY_REGISTERED ? side : 0;
}

static aclError copy_on_host(const struct copy *copy, const struct ends *ends)
{
	unsigned int doubts = doubt(&ends->to, DOUBT_TO) | doubt(&ends->from, DOUBT_FROM);

	host_memory_forget();
	for (size_t row = 0; row < copy->height; row++) {
		struct copy part = row_of(copy, row, 0, copy->width);

		if (copy->fills ? !host_memory_fill(part.dst, part.value, part.width) :
				  !host_memory_copy(part.dst, part.src, part.width, doubts))
			return fail_host_memory(copy,
						!host_memory_probe(part.dst, part.width, true));
	}
	return ACL_SUCCESS;
}

static aclError copy_through_host(const struct copy *copy, const struct ends *ends)
{
	char *bounce = malloc(min(copy->width, BOUNCE_SIZE));
	aclError result = bounce ? ACL_SUCCESS : FAIL_NO_HOST_MEMORY();

	for (size_t row = 0; !result && row < copy->height; row++) {
		for (size_t done = 0; !result && done < copy->width; done += BOUNCE_SIZE) {
			struct copy down = row_of(copy, row, done,
						  min(copy->width - done, BOUNCE_SIZE)),
				    up = down;

			up.src = down.dst = bounce;
			result =
				transfer(ends->from.device, VDAVINCI_TRANSFER_FROM_DEVICE, &down) ?:
					transfer(ends->to.device, VDAVINCI_TRANSFER_TO_DEVICE, &up);
		}
	}
	free(bounce);
	return result;
}

static bool reaches_source(const struct ends *ends)
{
	return ends->from.device && location_is_on(&ends->from, ends->from.device);
}

static aclError move(const struct copy *copy, const struct ends *ends)
{
	bool to_device = is_device_memory(ends->to.kind),
	     from_device = is_device_memory(ends->from.kind);

	/* The device's mapping of a word is never guarded by the sanitizer. */
	if (copy->polls && reaches_source(ends))
		return transfer(ends->from.device, VDAVINCI_TRANSFER_FROM_DEVICE, copy);
	if (!to_device && !from_device)
		return copy_on_host(copy, ends);
	if (copy->fills)
		return transfer(ends->to.device, VDAVINCI_TRANSFER_FILL, copy);
	if (to_device && reaches_both(ends->to.device, ends))
		return transfer(ends->to.device, VDAVINCI_TRANSFER_ON_DEVICE, copy);
	if (from_device && reaches_both(ends->from.device, ends))
		return transfer(ends->from.device, VDAVINCI_TRANSFER_ON_DEVICE, copy);
	if (!from_device)
		return transfer(ends->to.device, VDAVINCI_TRANSFER_TO_DEVICE, copy);
	if (!to_device)
		return transfer(ends->from.device, VDAVINCI_TRANSFER_FROM_DEVICE, copy);
	return copy_through_host(copy, ends);
}

static aclError copy_located(const struct copy *copy, const struct ends *ends)
{
	uint64_t start_ns = is_profiled(PROFILE_TASKS) ? monotonic_ns() : 0;

	TRY(move(copy, ends));
	if (!copy->polls && (is_device_memory(ends->to.kind) || is_device_memory(ends->from.kind)))
		SANITIZE(copy, copy);
	if (start_ns)
		profile_copy(copy->width * copy->height, start_ns);
	return ACL_SUCCESS;
}

aclError copy_now(const struct copy *copy)
{
	ENDS ends = {};

	TRY(locate(copy, &ends));
	return copy_located(copy, &ends);
}

static aclError launch_copy(struct stream *stream, const struct copy *copy)
{
	struct transfer_args args = {
		(uintptr_t)copy->dst, copy->fills ? copy->value : (uintptr_t)copy->src,
		copy->width,	      copy->height,
		copy->dst_pitch,      copy->src_pitch
	};
	size_t units = copy->height > 1 ? copy->height : copy->width;
	size_t least = copy->height > 1 ? DIV_ROUND_UP(MIN_BLOCK_SIZE, copy->width) :
					  MIN_BLOCK_SIZE;
	struct builtin *kernel = copy->height > 1 ? &rows_kernel : &copy_kernel;
	aclrtFuncHandle function;

	args.share = ALIGN(DIV_ROUND_UP(units, stream->context->device->info.workers), least);
	TRY(builtin_get(copy->fills ? &fill_kernel : kernel, &function));
	return launch(stream, &(struct launch){ function, DIV_ROUND_UP(units, args.share), &args,
						sizeof(args) });
}

struct copy_step {
	struct step step;
	struct copy copy;
};

static void copy_for_job(void *argument)
{
	struct job *job = argument;

	if (copy_now(&((struct copy_step *)job->step)->copy))
		job_fail(job, ACL_ERROR_RT_MODEL_EXECUTE);
}

static void run_copy_step(struct job *job)
{
	job_call(job, copy_for_job, job);
}

/* There is no work to wait for now, so the host makes the copy in each replay. */
static aclError capture_copy(struct stream *stream, const struct copy *copy)
{
	HELD struct copy_step *step =
		step_create(sizeof(*step), current_call, true, run_copy_step, nullptr);

	if (step)
		step->copy = *copy;
	return step_perform(stream, step);
}

/* Unified and registered memory have a device address too. */
static bool can_be(const struct location *location, bool on_device)
{
	return is_device_memory(location->kind) == on_device || location->kind == MEMORY_UNIFIED ||
	       location->kind == MEMORY_REGISTERED;
}

static const char *side_name(bool on_device)
{
	return on_device ? "device" : "host";
}

static aclError check_direction(aclrtMemcpyKind kind, const struct ends *ends)
{
	bool from_device = kind == ACL_MEMCPY_DEVICE_TO_HOST ||
			   kind == ACL_MEMCPY_DEVICE_TO_DEVICE ||
			   kind >= ACL_MEMCPY_INNER_DEVICE_TO_DEVICE;
	bool to_device = kind != ACL_MEMCPY_HOST_TO_HOST && kind != ACL_MEMCPY_DEVICE_TO_HOST;

	if (kind != ACL_MEMCPY_DEFAULT &&
	    !(can_be(&ends->to, to_device) && can_be(&ends->from, from_device)))
		return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Correct the kind, or the pointers.",
			    "kind says %s to %s, but src is %s memory and dst is %s memory",
			    side_name(from_device), side_name(to_device),
			    side_name(is_device_memory(ends->from.kind)),
			    side_name(is_device_memory(ends->to.kind)));
	if (kind == ACL_MEMCPY_HOST_TO_HOST ||
	    !(can_be(&ends->to, true) || can_be(&ends->from, true)))
		return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Use aclrtMemcpy() or memcpy().",
			    "a copy from host to host cannot be queued");
	return ACL_SUCCESS;
}

/* Rows of one matrix may lie between each other, so only those that surely collide are refused. */
static aclError check_overlap(const struct copy *copy)
{
	uintptr_t dst = (uintptr_t)copy->dst, src = (uintptr_t)copy->src;
	size_t distance = max(dst, src) - min(dst, src), pitch = copy->dst_pitch;

	if (!distance)
		return ACL_SUCCESS;
	if (copy->height > 1 && pitch == copy->src_pitch && distance < span_of(copy, pitch))
		distance = min(distance % pitch, pitch - distance % pitch);
	if (distance >= copy->width)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Copy through a third buffer.",
		    "dst (%p) and src (%p) overlap", copy->dst, copy->src);
}

aclError copy_in_order(struct stream *stream, const struct copy *copy, aclrtMemcpyKind kind)
{
	ENDS ends = {};

	TRY(locate(copy, &ends));
	if (!copy->fills) {
		TRY(check_direction(kind, &ends));
		TRY(check_overlap(copy));
	}
	if (reaches_both(stream->context->device, &ends))
		return launch_copy(stream, copy);

	TRY(capture_check_call(
		"work on pageable memory, or on another device's without peer access,"));
	if (stream->capture)
		return capture_copy(stream, copy);
	TRY(stream_drain(stream));
	TRY(failure_check_stopped(stream));
	return copy_located(copy, &ends);
}
