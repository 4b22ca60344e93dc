// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Events. Each record has a marker of its own, so a later record never disturbs an earlier wait. */
#include "event.h"

#include "event_ipc.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "marker.h"
#include "queue.h"
#include "wait.h"

#define PLAIN_FLAGS (ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)

enum event_op { EVENT_RECORD, EVENT_RESET, EVENT_WAIT };

struct event_action {
	struct action action;
	struct marker *marker;
	enum event_op op;
	bool timed;
};

struct handle_table events = HANDLE_TABLE('E');

static void event_release(struct object *object)
{
	struct event *event = (struct event *)object;

	pthread_mutex_destroy(&event->lock);
	object_put(event->marker);
	ipc_event_close(event->ipc);
	object_put(event->device);
}

aclError event_create(struct device *device, uint32_t flags, struct ipc_event *ipc,
		      aclrtEvent *handle)
{
	HELD struct event *event = object_create(sizeof(*event), event_release);

	if (!event) {
		ipc_event_close(ipc);
		return FAIL_NO_HOST_MEMORY();
	}
	event->device = object_get(device);
	event->flags = flags;
	event->ipc = ipc;
	pthread_mutex_init(&event->lock, nullptr);
	return PUBLISH(&events, event, handle);
}

void events_release(struct device *device)
{
	FOR_EACH_HANDLE(struct event, event, &events) {
		if (event->device == device)
			object_put(handle_retire(&events, event->object.handle));
	}
}

static aclError create(aclrtEvent *event, uint32_t flag)
{
	struct ipc_event *ipc = nullptr;

	REQUIRE(event);
	if (flag != ACL_EVENT_IPC)
		REQUIRE_FLAGS(flag, PLAIN_FLAGS | ACL_EVENT_EXTERNAL);
	USE_CONTEXT(context);

	if (flag == ACL_EVENT_IPC)
		TRY(ipc_event_create(&ipc));
	TRY(event_create(context->device, flag, ipc, event));
	SANITIZE(created, "event", *event, 0);
	return ACL_SUCCESS;
}

aclError aclrtCreateEvent(aclrtEvent *event)
{
	ENTER();
	return create(event, PLAIN_FLAGS);
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag)
{
	ENTER();
	return create(event, flag);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag)
{
	ENTER();
	return create(event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event)
{
	ENTER();
	TRY(RETIRE(&events, event));
	SANITIZE(destroyed, event);
	return ACL_SUCCESS;
}

static void action_release(struct object *object)
{
	object_put(((struct event_action *)object)->marker);
}

static aclError queue_action(struct action *action, struct stream *stream)
{
	const struct event_action *own = (struct event_action *)action;

	if (own->op == EVENT_WAIT)
		return marker_await(own->marker, stream, 1);
	return marker_signal(own->marker, stream, own->op == EVENT_RECORD,
			     VDAVINCI_SIGNAL_ALWAYS | (own->timed ? VDAVINCI_SIGNAL_TIMESTAMP : 0));
}

static aclError perform(const struct event *event, struct marker *marker, enum event_op op,
			struct stream *stream)
{
	HELD struct event_action *own = object_create(sizeof(*own), action_release);

	if (!own)
		return FAIL_NO_HOST_MEMORY();
	own->action.name = current_call;
	own->action.queue = queue_action;
	own->marker = object_get(marker);
	own->op = op;
	own->timed = op == EVENT_RECORD && event->flags & ACL_EVENT_TIME_LINE;
	return stream_perform(stream, &own->action);
}

static aclError create_marker(const struct event *event, struct marker **marker)
{
	TRY(marker_create(event->device, marker));
	(*marker)->event = event->object.handle;
	return ACL_SUCCESS;
}

/* The event's marker, with a reference; or NULL if it has no record. */
static aclError get_marker(struct event *event, struct marker **marker)
{
	GUARD(&event->lock);
	if (event->point.capture)
		return capture_fail_event();
	if (!event->marker && event->flags & ACL_EVENT_EXTERNAL)
		TRY(create_marker(event, &event->marker));
	*marker = event->marker ? object_get(event->marker) : nullptr;
	return ACL_SUCCESS;
}

static aclError perform_external(struct event *event, enum event_op op, struct stream *stream)
{
	HELD struct marker *marker = nullptr;

	TRY(get_marker(event, &marker));
	return perform(event, marker, op, stream);
}

static void set_record(struct event *event, struct marker *marker,
		       const struct capture_point *point)
{
	GUARD(&event->lock);
	object_put(event->marker);
	event->marker = marker ? object_get(marker) : nullptr;
	if (point)
		event->point = *point;
	else
		event->point.capture = 0;
}

static aclError record(struct event *event, struct stream *stream)
{
	HELD struct marker *marker = nullptr;
	struct capture_point point;

	if (capture_record(stream, &point)) {
		set_record(event, nullptr, &point);
		return ACL_SUCCESS;
	}
	TRY(create_marker(event, &marker));
	TRY(perform(event, marker, EVENT_RECORD, stream));
	set_record(event, marker, nullptr);
	return ACL_SUCCESS;
}

static aclError check_device(const struct event *event, const struct stream *stream)
{
	if (event->device == stream->context->device)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
		    "Create the event while the stream's device is current.",
		    "event belongs to device %u, and stream to device %u", event->device->id,
		    stream->context->device->id);
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);
	USE_HANDLE(struct event, found, &events, event);
	TRY(check_device(found, target));

	if (found->ipc)
		return ipc_event_record(found->ipc, target);
	return found->flags & ACL_EVENT_EXTERNAL ? perform_external(found, EVENT_RECORD, target) :
						   record(found, target);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);
	USE_HANDLE(struct event, found, &events, event);

	if (found->ipc)
		return FAIL_UNSUPPORTED("Record it again instead.", "a reset of an IPC event");
	if (found->flags & ACL_EVENT_EXTERNAL)
		return perform_external(found, EVENT_RESET, target);
	set_record(found, nullptr, nullptr);
	return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
	HELD struct marker *marker = nullptr;

	ENTER();
	USE_STREAM(target, stream);
	USE_HANDLE(struct event, found, &events, event);

	if (found->ipc)
		return ipc_event_await(found->ipc, target);
	if (found->flags & ACL_EVENT_EXTERNAL)
		return perform_external(found, EVENT_WAIT, target);
	{
		GUARD(&found->lock);
		if (found->point.capture)
			return capture_join(target, &found->point);
		if (!found->marker)
			return ACL_SUCCESS;
		marker = object_get(found->marker);
	}
	if (target->capture)
		return FAIL(ACL_ERROR_RT_CAPTURE_DEPENDENCY,
			    "Wait before the capture, or use ACL_EVENT_EXTERNAL.",
			    "stream is being captured, and event was recorded outside the capture");
	/* The tools see each wait, also one that happens not to be needed. */
	return marker_is_pending(marker) || call_watchers ?
		       perform(found, marker, EVENT_WAIT, target) :
		       ACL_SUCCESS;
}

static aclError query(aclrtEvent event, bool *pending)
{
	HELD struct marker *marker = nullptr;
	HELD struct stream *source = nullptr;
	uint64_t position;

	USE_HANDLE(struct event, found, &events, event);
	TRY(get_marker(found, &marker));
	source = marker ? marker_source(marker, &position) : nullptr;
	*pending = found->ipc ? ipc_event_is_pending(found->ipc) :
				source && !stream_query(source, position);
	return ACL_SUCCESS;
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status)
{
	bool pending;

	ENTER();
	REQUIRE(status);
	TRY(query(event, &pending));
	*status = pending ? ACL_EVENT_STATUS_NOT_READY : ACL_EVENT_STATUS_COMPLETE;
	return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status)
{
	bool pending;

	ENTER();
	REQUIRE(status);
	TRY(query(event, &pending));
	*status = pending ? ACL_EVENT_RECORDED_STATUS_NOT_READY :
			    ACL_EVENT_RECORDED_STATUS_COMPLETE;
	return ACL_SUCCESS;
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus *status)
{
	ENTER();
	REQUIRE(status);
	USE_HANDLE(struct event, found, &events, event);

	if (found->ipc)
		return FAIL_UNSUPPORTED("Query the streams instead.",
					"the wait status of an IPC event");
	*status = ACL_EVENT_WAIT_STATUS_COMPLETE;
	FOR_EACH_HANDLE(struct stream, stream, &streams) {
		if (marker_is_ahead(stream, event))
			*status = ACL_EVENT_WAIT_STATUS_NOT_READY;
	}
	return ACL_SUCCESS;
}

static aclError synchronize(aclrtEvent event, int32_t timeout)
{
	HELD struct marker *marker = nullptr;
	HELD struct stream *source = nullptr;
	struct deadline deadline;
	uint64_t position;

	TRY(deadline_after(timeout, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, &deadline));
	USE_HANDLE(struct event, found, &events, event);

	if (found->ipc)
		return ipc_event_synchronize(found->ipc, &deadline);
	TRY(get_marker(found, &marker));
	source = marker ? marker_source(marker, &position) : nullptr;
	return source ? stream_synchronize(source, position, deadline) : ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
	ENTER();
	return synchronize(event, -1);
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout)
{
	ENTER();
	return synchronize(event, timeout);
}

static aclError get_time(const char *argument, aclrtEvent handle, uint64_t *ns)
{
	HELD struct event *event = handle_find(&events, handle);
	HELD struct marker *marker = nullptr;

	if (!event)
		return FAIL_HANDLE(argument, handle);
	if (!(event->flags & ACL_EVENT_TIME_LINE))
		return FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
			    "Create it with ACL_EVENT_TIME_LINE.", "%s keeps no time", argument);
	TRY(get_marker(event, &marker));
	if (marker && marker_is_pending(marker))
		return FAIL(ACL_ERROR_RT_EVENT_NOT_COMPLETE, "Synchronise it first.",
			    "%s is not complete", argument);
	*ns = marker ? __atomic_load_n(&marker->word[1], __ATOMIC_RELAXED) : 0;
	return *ns ? ACL_SUCCESS :
		     FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "Call aclrtRecordEvent() first.",
			  "%s has no record", argument);
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent startEvent, aclrtEvent endEvent)
{
	uint64_t start, end;

	ENTER();
	REQUIRE(ms);
	TRY(get_time("startEvent", startEvent, &start));
	TRY(get_time("endEvent", endEvent, &end));

	if (end < start)
		return FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
			    "Swap them, or order their streams.",
			    "endEvent completed %lu ns before startEvent", start - end);
	*ms = (float)((double)(end - start) / NSEC_PER_MSEC);
	return ACL_SUCCESS;
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t *timestamp)
{
	ENTER();
	REQUIRE(timestamp);

	TRY(get_time("event", event, timestamp));
	*timestamp /= NSEC_PER_USEC;
	return ACL_SUCCESS;
}
