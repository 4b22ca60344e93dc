// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The program's functions in stream order: on a thread that it subscribes, or on the stream's own.
 */
#include "callback.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "libruntime/sanitizer/sanitizer.h"
#include "log.h"
#include "marker.h"
#include "step.h"
#include "wait.h"

/* Programs start the thread first, and subscribe it a moment later. */
#define SUBSCRIPTION_GRACE_NS (100 * NSEC_PER_MSEC)

struct callback {
	struct step step;
	void (*function)(void *argument);
	void *argument;
	struct subscriber *subscriber;
};

/* A callback that is due. */
struct report {
	TAILQ_ENTRY(report) link;
	struct callback *callback;
	struct job *job; /* only if it blocks: the others outlive their streams */
};

/* Never freed: graphs point to it, and thread ids are used again. */
struct subscriber {
	SLIST_ENTRY(subscriber) link;
	uint64_t thread;
	uint32_t streams;
	uint32_t device;
	TAILQ_HEAD(, report) reports;
};

static pthread_mutex_t reports_lock = PTHREAD_MUTEX_INITIALIZER; /* guards all subscribers */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static SLIST_HEAD(, subscriber) subscribers;

static struct subscriber *find_subscriber(uint64_t thread)
{
	struct subscriber *subscriber;

	SLIST_FOREACH(subscriber, &subscribers, link) {
		if (subscriber->thread == thread)
			break;
	}
	return subscriber;
}

static void report_free(struct report *report)
{
	object_put(report->job);
	object_put(report->callback);
	free(report);
}

static void unsubscribe(struct stream *stream)
{
	if (stream->subscriber)
		stream->subscriber->streams--;
	stream->subscriber = nullptr;
	pthread_cond_broadcast(&changed);
}

static void drop_abandoned(struct subscriber *subscriber)
{
	for (struct report *report = TAILQ_FIRST(&subscriber->reports), *next; report;
	     report = next) {
		next = TAILQ_NEXT(report, link);
		if (report->job && job_is_abandoned(report->job)) {
			TAILQ_REMOVE(&subscriber->reports, report, link);
			report_free(report);
		}
	}
}

void callbacks_forget(struct stream *stream)
{
	struct subscriber *subscriber;

	GUARD(&reports_lock);
	unsubscribe(stream);
	SLIST_FOREACH(subscriber, &subscribers, link)
		drop_abandoned(subscriber);
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream)
{
	struct subscriber *subscriber;

	ENTER();
	USE_STREAM(found, stream);
	GUARD(&reports_lock);

	if (found->subscriber)
		return FAIL(ACL_ERROR_RT_STREAM_SUBSCRIBE, "Call aclrtUnSubscribeReport() first.",
			    "stream is served by thread %lu already", found->subscriber->thread);
	subscriber = find_subscriber(threadId);
	if (subscriber && subscriber->streams && subscriber->device != found->context->device->id)
		return FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE, "Use a thread for each device.",
			    "threadId serves streams of device %u", subscriber->device);
	if (!subscriber) {
		subscriber = calloc(1, sizeof(*subscriber));
		if (!subscriber)
			return FAIL_NO_HOST_MEMORY();
		subscriber->thread = threadId;
		TAILQ_INIT(&subscriber->reports);
		SLIST_INSERT_HEAD(&subscribers, subscriber, link);
	}
	subscriber->device = found->context->device->id;
	subscriber->streams++;
	found->subscriber = subscriber;
	pthread_cond_broadcast(&changed);
	return ACL_SUCCESS;
}

static aclError fail_unsubscribed(void)
{
	return FAIL(ACL_ERROR_RT_STREAM_NO_CB_REG, "Call aclrtSubscribeReport() for it first.",
		    "no thread serves stream");
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream)
{
	ENTER();
	USE_STREAM(found, stream);
	GUARD(&reports_lock);

	if (!found->subscriber)
		return fail_unsubscribed();
	if (found->subscriber->thread != threadId)
		return FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE, "Pass the id that was subscribed.",
			    "threadId is %lu, and stream is served by thread %lu", threadId,
			    found->subscriber->thread);
	unsubscribe(found);
	return ACL_SUCCESS;
}

static void run_here(struct job *job)
{
	const struct callback *callback = (struct callback *)job->step;

	job_call(job, callback->function, callback->argument);
}

static void hand_over(struct job *job)
{
	struct callback *callback = (struct callback *)job->step;
	struct report *report = malloc(sizeof(*report));

	if (!report) {
		LOG(ACL_WARNING,
		    "the host is out of memory, so a callback runs on the wrong thread");
		run_here(job);
		return;
	}
	if (!callback->step.blocking)
		SANITIZE(synchronized, job->stream, job->reached);
	*report = (struct report){ .callback = object_get(callback),
				   .job = callback->step.blocking ? object_get(job) : nullptr };
	GUARD(&reports_lock);
	if (job_is_abandoned(job)) {
		report_free(report);
		return;
	}
	job->marker->is_left_to_program = true;
	TAILQ_INSERT_TAIL(&callback->subscriber->reports, report, link);
	pthread_cond_broadcast(&changed);
}

static aclError queue_callback(struct stream *stream, void (*function)(void *), void *argument,
			       bool blocking, struct subscriber *subscriber)
{
	HELD struct callback *callback = step_create(sizeof(*callback), current_call, blocking,
						     subscriber ? hand_over : run_here, nullptr);

	if (!function)
		return FAIL_NULL(subscriber ? "fn" : "func");
	if (callback) {
		callback->function = function;
		callback->argument = argument;
		callback->subscriber = subscriber;
	}
	return step_perform(stream, callback);
}

aclError aclrtLaunchCallback(aclrtCallback fn, void *userData, aclrtCallbackBlockType blockType,
			     aclrtStream stream)
{
	struct subscriber *subscriber;

	ENTER();
	REQUIRE_ENUM(blockType, ACL_CALLBACK_BLOCK);
	USE_STREAM(target, stream);

	pthread_mutex_lock(&reports_lock);
	subscriber = target->subscriber;
	pthread_mutex_unlock(&reports_lock);
	if (!subscriber)
		return fail_unsubscribed();
	return queue_callback(target, fn, userData, blockType == ACL_CALLBACK_BLOCK, subscriber);
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc func, void *args)
{
	ENTER();
	USE_STREAM(target, stream);

	return queue_callback(target, func, args, true, nullptr);
}

/* The calling thread's next one, if any. Stores whether it serves a stream. */
static struct report *take_report(bool *subscribed)
{
	const uint64_t names[] = { pthread_self(), gettid() };

	*subscribed = false;
	for (size_t i = 0; i < countof(names); i++) {
		struct subscriber *subscriber = find_subscriber(names[i]);

		while (subscriber && !TAILQ_EMPTY(&subscriber->reports)) {
			struct report *report = TAILQ_FIRST(&subscriber->reports);

			TAILQ_REMOVE(&subscriber->reports, report, link);
			if (!report->job || !job_is_abandoned(report->job))
				return report;
			report_free(report);
		}
		*subscribed |= subscriber && subscriber->streams;
	}
	return nullptr;
}

static aclError await_report(const struct deadline *deadline, struct report **report)
{
	uint64_t grace_ns = min(deadline->ns, monotonic_ns() + SUBSCRIPTION_GRACE_NS);
	bool subscribed;

	GUARD(&reports_lock);
	while (!(*report = take_report(&subscribed))) {
		uint64_t end = subscribed ? deadline->ns : grace_ns;

		if (monotonic_ns() < end)
			wait_until(&changed, &reports_lock, end);
		else if (subscribed)
			return deadline_fail(deadline);
		else
			return FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
				    "Pass this thread's pthread_t to aclrtSubscribeReport().",
				    "this thread serves no stream");
	}
	return ACL_SUCCESS;
}

aclError aclrtProcessReport(int32_t timeout)
{
	struct deadline deadline;
	struct report *report;

	ENTER();
	TRY(deadline_after(timeout, ACL_ERROR_RT_REPORT_TIMEOUT, &deadline));
	TRY(await_report(&deadline, &report));

	if (report->job)
		run_here(report->job);
	else
		report->callback->function(report->callback->argument);
	report_free(report);
	return ACL_SUCCESS;
}
