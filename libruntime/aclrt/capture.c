// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <stdlib.h>

#include "capture_state.h"

pthread_mutex_t capture_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, capture) captures;
static atomic_uint capture_count; /* spares the lock in a program that has none */
static thread_local aclmdlRICaptureMode thread_mode;

static struct member *member_of(struct capture *capture, const struct stream *stream)
{
	struct member *member = capture->members;

	while (member->stream != stream)
		member++;
	return member;
}

static void count_work(struct capture *capture, const struct stream *stream)
{
	struct member *member = member_of(capture, stream);

	member->now.seen[member - capture->members]++;
}

static aclError add_member(struct capture *capture, struct stream *stream)
{
	if (stream->object.handle == stream->context->default_stream)
		return FAIL(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT,
			    "Use a stream from aclrtCreateStream().",
			    "stream is NULL, and the default stream cannot be captured");
	if (stream->stopped)
		return FAIL_HANDLE("stream", stream->object.handle);
	if (capture->member_count == MAX_CAPTURED_STREAMS)
		return FAIL(ACL_ERROR_RT_OVER_LIMIT, "Use fewer streams.",
			    "a capture has at most %d streams", MAX_CAPTURED_STREAMS);
	if (!capture->updating) {
		TRY(device_take_stream(capture->graph->device));
		capture->graph->streams++;
	}
	capture->members[capture->member_count++] = (struct member){ stream, { capture->serial } };
	stream->capture = capture;
	return ACL_SUCCESS;
}

struct graph *capture_end(struct capture *capture)
{
	struct graph *graph = capture->graph;

	for (uint32_t i = 0; i < capture->member_count; i++) {
		if (capture->members[i].stream)
			capture->members[i].stream->capture = nullptr;
	}
	LIST_REMOVE(capture, link);
	capture_count--;
	object_put(capture->updating);
	free(capture);
	return graph;
}

static void abandon(struct capture *capture)
{
	HELD struct graph *graph = capture_end(capture);

	graph_destroy(graph);
}

aclError capture_begin(struct stream *stream, aclmdlRICaptureMode mode, struct task_group *updating)
{
	HELD struct graph *graph = graph_create(stream->context->device);
	static uint64_t serials;
	struct capture *capture;
	aclError result;

	TRY(capture_check_stream(stream));
	capture = graph ? calloc(1, sizeof(*capture)) : nullptr;
	if (!capture)
		return FAIL_NO_HOST_MEMORY();
	capture->serial = ++serials;
	capture->mode = mode;
	capture->thread = pthread_self();
	capture->graph = object_get(graph);
	capture->updating = updating ? object_get(updating) : nullptr;
	LIST_INSERT_HEAD(&captures, capture, link);
	capture_count++;

	result = add_member(capture, stream);
	if (!result && !updating && !handle_publish(&graphs, &graph->object))
		result = FAIL_NO_HOST_MEMORY();
	if (result)
		abandon(capture);
	return result;
}

static aclError fail_invalid(void)
{
	return FAIL(
		ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "End the capture, and begin another.",
		"the capture has lost work: one of its streams was destroyed, or memory ran out");
}

/* Only a group's own tasks may lie in it, or an update would replace the others. */
static aclError admit(struct capture *capture, const struct stream *stream, bool is_task)
{
	const struct stream *grouping = capture->updating ? stream : capture->group_stream;

	if (capture->invalid)
		return fail_invalid();
	if (grouping && (grouping != stream || !is_task))
		return FAIL(ACL_ERROR_STREAM_TASK_GROUP_INTR,
			    "End the task group, or its update, first.",
			    "a task group takes only its own stream's launches and copies");
	count_work(capture, stream);
	capture->group_tasks++;
	return ACL_SUCCESS;
}

static aclError invalidate_on(aclError result, struct capture *capture)
{
	capture->invalid |= result != ACL_SUCCESS;
	return result;
}

bool capture_task(struct stream *stream, const struct vdavinci_task *task, const void *extra,
		  size_t extra_size, aclError *result)
{
	GUARD(&capture_lock);
	struct capture *capture = stream->capture;

	if (capture)
		*result = admit(capture, stream, true) ?:
				  invalidate_on(graph_add_task(capture->graph, task, extra,
							       extra_size),
						capture);
	return capture;
}

bool capture_action(struct stream *stream, struct action *action, aclError *result)
{
	GUARD(&capture_lock);
	struct capture *capture = stream->capture;

	if (capture)
		*result = admit(capture, stream, false) ?:
				  invalidate_on(graph_add_action(capture->graph, action), capture);
	return capture;
}

bool capture_record(struct stream *stream, struct capture_point *point)
{
	if (!stream->capture)
		return false;
	GUARD(&capture_lock);
	struct capture *capture = stream->capture;

	if (!capture || capture->updating)
		return false;
	*point = member_of(capture, stream)->now;
	return true;
}

aclError capture_join(struct stream *stream, const struct capture_point *point)
{
	struct capture *capture;
	struct member *member;

	GUARD(&capture_lock);
	LIST_FOREACH(capture, &captures, link) {
		if (capture->serial == point->capture)
			break;
	}
	if (!capture)
		return capture_fail_event();
	if ((stream->capture && stream->capture != capture) ||
	    stream->context->device != capture->graph->device)
		return FAIL(
			ACL_ERROR_STREAM_CAPTURE_CONFLICT,
			"Keep a capture to its own events, on one device.",
			"event is part of a capture, and stream is in another, or on another device");
	if (!stream->capture) {
		TRY(add_member(capture, stream));
		count_work(capture, stream);
	}
	member = member_of(capture, stream);
	for (uint32_t i = 0; i < capture->member_count; i++)
		member->now.seen[i] = max(member->now.seen[i], point->seen[i]);
	return ACL_SUCCESS;
}

void capture_forget(struct stream *stream)
{
	GUARD(&capture_lock);
	struct capture *capture = stream->capture;

	if (capture && capture->members[0].stream == stream) {
		abandon(capture);
	} else if (capture) {
		member_of(capture, stream)->stream = nullptr;
		stream->capture = nullptr;
		capture->invalid = true;
	}
}

aclError capture_check_stream(const struct stream *stream)
{
	if (!stream->capture)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_STREAM_CAPTURED,
		    "Make this call before the capture, or after aclmdlRICaptureEnd().",
		    "stream %u is being captured", stream->ring.id);
}

aclError capture_check_context(const struct context *context)
{
	if (!capture_count)
		return ACL_SUCCESS;
	FOR_EACH_STREAM_OF(stream, context)
		TRY(capture_check_stream(stream));
	return ACL_SUCCESS;
}

aclError capture_check_call(const char *what)
{
	const struct capture *capture;

	if (!capture_count || thread_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
		return ACL_SUCCESS;
	GUARD(&capture_lock);
	LIST_FOREACH(capture, &captures, link) {
		bool own = pthread_equal(capture->thread, pthread_self());

		if (own ? capture->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED :
			  capture->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL &&
				    thread_mode == capture->mode)
			return FAIL(
				ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
				"Queue it with pinned memory, move it out of the capture, or use the RELAXED mode.",
				"%s is forbidden during %s", what,
				own ? "this thread's capture" : "another thread's GLOBAL capture");
	}
	return ACL_SUCCESS;
}

aclError capture_fail_event(void)
{
	return FAIL(ACL_ERROR_RT_EVENT_CAPTURED,
		    "Record it again outside the capture, or use ACL_EVENT_EXTERNAL.",
		    "the event's latest record is part of a capture");
}

aclError capture_fail_absent(void)
{
	return FAIL(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "Call aclmdlRICaptureBegin() for it first.",
		    "stream is not being captured");
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
	ENTER();
	REQUIRE_ENUM(mode, ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
	USE_STREAM(origin, stream);
	GUARD(&capture_lock);

	return capture_begin(origin, mode, nullptr);
}

static aclError check_complete(const struct capture *capture)
{
	const struct member *members = capture->members;

	if (capture->invalid)
		return fail_invalid();
	if (capture->group_stream)
		return FAIL(ACL_ERROR_STREAM_TASK_GROUP_STATUS,
			    "Call aclmdlRICaptureTaskGrpEnd() first.",
			    "a task group is still open");
	for (uint32_t i = 1; i < capture->member_count; i++) {
		if (members[0].now.seen[i] < members[i].now.seen[i])
			return FAIL(
				ACL_ERROR_RT_STREAM_UNJOINED,
				"Record an event after its last task, and make the capturing stream wait for that.",
				"side stream %u (%p) has not been joined back, so the capture is dropped",
				members[i].stream->ring.id, members[i].stream->object.handle);
	}
	return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *modelRI)
{
	aclError result;

	ENTER();
	REQUIRE(modelRI);
	USE_STREAM(origin, stream);
	GUARD(&capture_lock);
	struct capture *capture = origin->capture;

	if (!capture || capture->updating)
		return capture_fail_absent();
	if (capture->members[0].stream != origin)
		return FAIL(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED,
			    "End it on the stream that began it.",
			    "stream is a side stream of the capture");
	result = check_complete(capture) ?: graph_seal(capture->graph);
	*modelRI = result ? nullptr : capture->graph->object.handle;
	if (result)
		abandon(capture);
	else
		object_put(capture_end(capture));
	return result;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status,
				aclmdlRI *modelRI)
{
	ENTER();
	REQUIRE(status);
	TRY(check_not_on_device("modelRI", modelRI));
	USE_ANY_STREAM(found, stream);
	GUARD(&capture_lock);
	const struct capture *capture = found->capture;

	if (!capture || capture->updating)
		*status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;
	else
		*status = capture->invalid ? ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED :
					     ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE;
	if (modelRI)
		*modelRI = capture ? capture->graph->object.handle : nullptr;
	return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *mode)
{
	aclmdlRICaptureMode previous = thread_mode;

	ENTER();
	REQUIRE(mode);
	REQUIRE_ENUM(*mode, ACL_MODEL_RI_CAPTURE_MODE_RELAXED);

	thread_mode = *mode;
	*mode = previous;
	return ACL_SUCCESS;
}
