// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "wait.h"

#include <errno.h>

#include "capture.h"
#include "failure.h"
#include "libruntime/profiler/profiler.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "log.h"
#include "marker.h"
#include "print.h"
#include "queue.h"
#include "step.h"

/* How often a wait that may be in vain looks at why. */
#define LOOK_INTERVAL_NS (10 * NSEC_PER_MSEC)
/* How long a reset gives the program's other threads to release a stream. */
#define GRACE_NS (2 * NSEC_PER_SEC)

static atomic_bool launch_blocking;
static atomic_uint event_timeout_s;

void wait_configure(void)
{
	launch_blocking = read_digit_variable("ASCEND_LAUNCH_BLOCKING", 1) == 1;
}

aclError deadline_after(int32_t timeout, aclError code, struct deadline *deadline)
{
	if (timeout < -1)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass milliseconds, or -1 for no limit.",
			    "timeout is %d", timeout);
	*deadline = timeout < 0 ? FOR_EVER :
				  (struct deadline){ monotonic_ns() + timeout * NSEC_PER_MSEC,
						     timeout, code };
	return ACL_SUCCESS;
}

aclError deadline_fail(const struct deadline *deadline)
{
	return FAIL(deadline->code, "Wait again, or with a longer timeout: the work goes on.",
		    "the timeout of %d ms has run out", deadline->timeout);
}

static int wait_briefly(struct stream *stream, uint64_t position, uint64_t deadline_ns)
{
	return ring_wait(&stream->ring, position,
			 min(deadline_ns, monotonic_ns() + LOOK_INTERVAL_NS));
}

/* -ETIMEDOUT if one event holds the stream up for longer than @limit_ns. */
static int wait_watching_events(struct stream *stream, uint64_t position, uint64_t deadline_ns,
				uint64_t limit_ns)
{
	uint64_t since = monotonic_ns(), held_at = ring_completed(&stream->ring);
	int err;

	while ((err = wait_briefly(stream, position, deadline_ns)) == -ETIME &&
	       monotonic_ns() < deadline_ns) {
		HELD struct marker *marker = marker_awaited_by(stream);

		if (!marker || !marker->event || held_at != ring_completed(&stream->ring)) {
			held_at = ring_completed(&stream->ring);
			since = monotonic_ns();
		} else if (monotonic_ns() - since > limit_ns) {
			return -ETIMEDOUT;
		}
	}
	return err;
}

static aclError wait_for(struct stream *stream, uint64_t position, const struct deadline *deadline)
{
	uint32_t aborts = stream->aborts, limit = event_timeout_s;
	int err;

	if (step_holds_up(stream, position))
		return FAIL(ACL_ERROR_RT_STREAM_CONTEXT, "Wait outside the callback.",
			    "a callback cannot wait for the stream that it holds up");
	err = limit ? wait_watching_events(stream, position, deadline->ns, limit * NSEC_PER_SEC) :
		      ring_wait(&stream->ring, position, deadline->ns);
	if (err == -ETIME)
		return deadline_fail(deadline);
	if (err == -ETIMEDOUT) {
		stream_abort(stream);
		return FAIL(ACL_ERROR_RT_WAIT_TIMEOUT,
			    "Record the event, or raise aclrtSetOpWaitTimeout()'s limit.",
			    "the stream waited more than %u s for an event, and has been aborted",
			    limit);
	}
	if (!err)
		SANITIZE(synchronized, stream, position);
	return stream_check(err ?: aborts == stream->aborts ? 0 : -ECANCELED);
}

aclError stream_synchronize(struct stream *stream, uint64_t position, struct deadline deadline)
{
	aclError result = wait_for(stream, position, &deadline);

	profile_collect();
	print_kernel_output(&stream->ring);
	stream_drop_holds(stream);
	return result ?: failure_report(stream, position);
}

bool stream_query(struct stream *stream, uint64_t position)
{
	/* A sanitizer that shuffles runs nothing until it is asked to. */
	if (is_sanitizing() && !ring_wait(&stream->ring, position, 0))
		sanitize_synchronized(stream, position);
	return stream_passed(stream, position);
}

aclError stream_drain(struct stream *stream)
{
	TRY(capture_check_stream(stream));
	return wait_for(stream, stream->ring.tail, &FOR_EVER);
}

static bool is_stalled(struct stream *stream)
{
	return marker_stalls(stream) || step_holds_up(stream, UINT64_MAX);
}

bool stream_wait_unless_stalled(struct stream *stream, uint64_t position)
{
	for (;;) {
		uint64_t before = ring_completed(&stream->ring);

		if (wait_briefly(stream, position, VDAVINCI_NO_DEADLINE) != -ETIME)
			return true;
		/* A subscriber or a value that keeps coming does not stall it. */
		if (ring_completed(&stream->ring) == before && is_stalled(stream))
			return false;
	}
}

aclError stream_after_launch(struct stream *stream)
{
	uint64_t tail = stream->ring.tail;

	if (!launch_blocking || stream->capture || ring_of_sequence ||
	    !stream_wait_unless_stalled(stream, tail))
		return ACL_SUCCESS;
	return stream_synchronize(stream, tail, FOR_EVER);
}

void context_drain(struct context *context)
{
	uint64_t moved_at = monotonic_ns(), last_sum = 0;

	for (uint32_t pending = 1; pending;) {
		uint64_t look_at = monotonic_ns() + LOOK_INTERVAL_NS, sum = 0;
		bool running = false;

		pending = 0;
		FOR_EACH_STREAM_OF(stream, context) {
			if (ring_wait(&stream->ring, stream->ring.tail, look_at) == -ETIME) {
				pending++;
				running |= !is_stalled(stream);
			}
			sum += ring_completed(&stream->ring);
		}
		if (running || sum != last_sum) {
			moved_at = monotonic_ns();
		} else if (pending && monotonic_ns() - moved_at > GRACE_NS) {
			LOG(ACL_ERROR,
			    "the work of %u stream(s) of device %u is abandoned: it waits for an event, a value or a callback that has not come",
			    pending, context->device->id);
			return;
		}
		last_sum = sum;
	}
}

static aclError synchronize_stream(aclrtStream handle, int32_t timeout)
{
	struct deadline deadline;

	TRY(deadline_after(timeout, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, &deadline));
	USE_ANY_STREAM(stream, handle);

	TRY(capture_check_stream(stream));
	return stream_synchronize(stream, stream->ring.tail, deadline);
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
	ENTER();
	return synchronize_stream(stream, -1);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout)
{
	ENTER();
	return synchronize_stream(stream, timeout);
}

static aclError synchronize_device(int32_t timeout)
{
	aclError first = ACL_SUCCESS;
	struct deadline deadline;

	TRY(deadline_after(timeout, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, &deadline));
	USE_CONTEXT(context);
	TRY(capture_check_context(context));

	FOR_EACH_HANDLE(struct stream, stream, &streams) {
		uint64_t tail = stream->ring.tail;
		aclError result;

		if (stream->context->device != context->device)
			continue;
		/* Another context's failures are its own, and it is free to destroy its streams. */
		result = stream->context == context ? stream_synchronize(stream, tail, deadline) :
						      wait_for(stream, tail, &deadline);
		if (result != ACL_ERROR_RT_STREAM_ABORT)
			first = first ?: result;
	}
	return first;
}

aclError aclrtSynchronizeDevice(void)
{
	ENTER();
	return synchronize_device(-1);
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout)
{
	ENTER();
	return synchronize_device(timeout);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status)
{
	ENTER();
	REQUIRE(status);
	USE_ANY_STREAM(found, stream);

	TRY(capture_check_stream(found));
	*status = stream_query(found, found->ring.tail) ? ACL_STREAM_STATUS_COMPLETE :
							  ACL_STREAM_STATUS_NOT_READY;
	return failure_check_stopped(found);
}

aclError aclrtSetOpWaitTimeout(uint32_t timeout)
{
	ENTER();
	event_timeout_s = timeout;
	return ACL_SUCCESS;
}
