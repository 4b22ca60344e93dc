// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "failure.h"

#include <stdlib.h>
#include <string.h>

#include "fault.h"
#include "log.h"

struct rtExceptionInfo {
	uint32_t task;
	uint32_t stream;
	uint32_t thread;
	uint32_t device;
	uint32_t code;
};

/* Guards each stream's and context's failure, and is held from taking a fault to storing it. */
static pthread_mutex_t failures_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(aclrtExceptionInfoCallback) exception_callback;
static thread_local const aclrtExceptionInfo *current_exception;

static void keep_first(struct failure *_Atomic *slot, const struct failure *failure)
{
	struct failure *copy = *slot ? nullptr : malloc(sizeof(*copy));

	if (copy)
		*slot = memcpy(copy, failure, sizeof(*copy));
}

static void announce(struct stream *stream, const struct failure *failure)
{
	aclrtExceptionInfoCallback callback = exception_callback;
	const aclrtExceptionInfo *outer = current_exception;
	aclrtExceptionInfo info = { failure->position / VDAVINCI_TASK_ALIGN, stream->ring.id,
				    stream->last_thread, stream->context->device->id,
				    failure->code };

	if (!callback)
		return;
	current_exception = &info;
	callback(&info);
	current_exception = outer;
}

void failure_add(struct stream *stream, const struct failure *failure)
{
	pthread_mutex_lock(&failures_lock);
	keep_first(&stream->failure, failure);
	pthread_mutex_unlock(&failures_lock);
	announce(stream, failure);
}

static bool take_fault(struct stream *stream, struct failure *failure)
{
	struct vdavinci_stream_fault taken = { .stream = stream->ring.id };

	GUARD(&failures_lock);
	/* Another thread may have taken it, or destroyed the stream. */
	if (REQUEST(stream->ring.connection, STREAM_FAULT, &taken) || !taken.count)
		return false;
	fault_explain(stream->context->device, &taken, failure);
	keep_first(stream->stops_context ? &stream->context->failure : &stream->failure, failure);
	return true;
}

static void collect(struct stream *stream)
{
	if (ring_reports(&stream->ring) & VDAVINCI_REPORT_FAULT) {
		struct failure failure = {};

		if (take_fault(stream, &failure))
			announce(stream, &failure);
	}
}

aclError failure_check_stopped(struct stream *stream)
{
	struct context *context = stream->context;

	if (!context->may_stop)
		return ACL_SUCCESS;
	if (!context->failure && ring_reports(&stream->ring) & VDAVINCI_REPORT_HALTED) {
		FOR_EACH_STREAM_OF(member, context)
			collect(member);
		/* Or another thread is storing it at this moment. */
		pthread_mutex_lock(&failures_lock);
		pthread_mutex_unlock(&failures_lock);
	}
	if (!context->failure)
		return ACL_SUCCESS;
	context->failure_reported = true;
	return FAIL(
		context->failure->code, context->failure->solution,
		"%s. ACL_STOP_ON_FAILURE has stopped the context, until it is destroyed or reset",
		context->failure->text);
}

void failure_gather_helpers(struct stream *stream)
{
	if (!stream->has_helpers)
		return;
	FOR_EACH_HANDLE(struct stream, helper, &streams) {
		if (helper->helps != stream->object.handle)
			continue;
		collect(helper);
		GUARD(&failures_lock);
		if (!helper->failure)
			continue;
		helper->failure->position = 0;
		keep_first(&stream->failure, helper->failure);
		free(atomic_exchange(&helper->failure, nullptr));
	}
}

static struct failure *take_failure(struct stream *stream, uint64_t position)
{
	collect(stream);
	failure_gather_helpers(stream);
	if (!stream->failure)
		return nullptr;
	GUARD(&failures_lock);
	return stream->failure && stream->failure->position < position ?
		       atomic_exchange(&stream->failure, nullptr) :
		       nullptr;
}

aclError failure_report(struct stream *stream, uint64_t position)
{
	struct failure *failure = take_failure(stream, position);
	aclError result;

	if (!failure)
		return failure_check_stopped(stream);
	result = FAIL(failure->code, failure->solution, "%s", failure->text);
	free(failure);
	return result;
}

void failure_log_unreported(struct stream *stream)
{
	struct failure *own = take_failure(stream, UINT64_MAX), *failure = own;
	struct context *context = stream->context;

	if (!own && context->failure && !atomic_exchange(&context->failure_reported, true))
		failure = context->failure;
	if (failure)
		LOG(ACL_ERROR, "no synchronise reported that %s. %s [%d]", failure->text,
		    failure->solution, failure->code);
	free(own);
}

aclError aclrtSetExceptionInfoCallback(aclrtExceptionInfoCallback callback)
{
	ENTER();
	exception_callback = callback;
	return ACL_SUCCESS;
}

static aclError check_exception(const aclrtExceptionInfo *info)
{
	if (info && info == current_exception)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_INVALID_PARAM, "Pass the exception callback's argument, inside it.",
		    "info (%p) is not the exception that this thread is handling", info);
}

#define EXCEPTION_GETTER(name, field)                                              \
	uint32_t aclrtGet##name##FromExceptionInfo(const aclrtExceptionInfo *info) \
	{                                                                          \
		ENTER_OR_RETURN(UINT32_MAX);                                       \
		return check_exception(info) ? UINT32_MAX : info->field;           \
	}

EXCEPTION_GETTER(TaskId, task)
EXCEPTION_GETTER(StreamId, stream)
EXCEPTION_GETTER(ThreadId, thread)
EXCEPTION_GETTER(DeviceId, device)
EXCEPTION_GETTER(ErrorCode, code)
