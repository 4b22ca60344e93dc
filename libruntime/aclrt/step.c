// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "step.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "failure.h"
#include "libruntime/common/thread.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "marker.h"

/* Of a job's marker. */
enum { REACHED = 1, FINISHED };

#define FIRST_PAUSE_US 16
#define DOUBLINGS 6

static thread_local const struct job *current_job;

static void job_release(struct object *object)
{
	struct job *job = (struct job *)object;

	object_put(job->marker);
	object_put(job->step);
	object_put(job->stream);
}

bool job_is_abandoned(const struct job *job)
{
	return job->step->blocking && stream_passed(job->stream, job->end);
}

static void finish(struct job *job)
{
	if (!job->step->blocking)
		return;
	__atomic_store_n(job->marker->word, FINISHED, __ATOMIC_RELEASE);
	ring_doorbell(&job->stream->ring);
}

void job_call(struct job *job, void (*function)(void *argument), void *argument)
{
	const struct job *outer = current_job;
	const char *outer_call = program_call;

	/* The function may tell any thread how far the stream has got. */
	SANITIZE(synchronized, job->stream, job->reached);
	job->marker->is_left_to_program = false;
	current_job = job;
	program_call = nullptr;
	function(argument);
	program_call = outer_call;
	current_job = outer;
	if (job->step->blocking)
		SANITIZE(host_signal, job->stream);
	finish(job);
}

void poll_pause(uint32_t *round)
{
	usleep(FIRST_PAUSE_US << *round);
	*round += *round < DOUBLINGS;
}

void job_poll(struct job *job, bool (*is_ready)(struct job *job))
{
	for (uint32_t round = 0; !job_is_abandoned(job) && !is_ready(job); poll_pause(&round))
		job->marker->is_left_to_program = true;
	job->marker->is_left_to_program = false;
	finish(job);
}

void job_fail(struct job *job, aclError code)
{
	struct failure failure = { code, job->reached - 1,
				   "Keep the memory until the work is done." };
	const char *message = aclGetRecentErrMsg() ?: "";
	const char *summary = strstr(message, job->step->action.name) ?: message;

	snprintf(failure.text, sizeof(failure.text), "queued work failed in %.*s",
		 (int)max(strcspn(summary, "\n"), 1) - 1, summary);
	failure_add(job->stream, &failure);
}

bool step_holds_up(const struct stream *stream, uint64_t position)
{
	return current_job && current_job->stream == stream && current_job->step->blocking &&
	       position >= current_job->end;
}

static struct job *next_job(struct stream *stream)
{
	struct job *job;

	GUARD(&stream->lock);
	while (STAILQ_EMPTY(&stream->jobs) && !stream->stopped)
		pthread_cond_wait(&stream->job_added, &stream->lock);
	job = STAILQ_FIRST(&stream->jobs);
	if (job)
		STAILQ_REMOVE_HEAD(&stream->jobs, link);
	return job;
}

static void *run_jobs(void *argument)
{
	HELD struct stream *stream = argument;

	for (struct job *job; (job = next_job(stream)); object_put(job)) {
		current_call = job->step->action.name;
		ring_wait(&stream->ring, job->reached, VDAVINCI_NO_DEADLINE);
		/* An abort discards the signal too. */
		if (__atomic_load_n(job->marker->word, __ATOMIC_ACQUIRE) == REACHED &&
		    !job_is_abandoned(job))
			job->step->run(job);
	}
	return nullptr;
}

/* It is not joined: the program's function may be waiting for the call that destroys the stream. */
static aclError start_thread(struct stream *stream)
{
	pthread_t thread;

	GUARD(&stream->lock);
	if (stream->has_thread)
		return ACL_SUCCESS;
	if (thread_start(&thread, "vdavinci-host", run_jobs, object_get(stream))) {
		object_put(stream);
		return FAIL_NO_THREAD();
	}
	pthread_detach(thread);
	stream->has_thread = true;
	return ACL_SUCCESS;
}

static aclError queue_step(struct action *action, struct stream *stream)
{
	HELD struct job *job = object_create(sizeof(*job), job_release);

	if (!job)
		return FAIL_NO_HOST_MEMORY();
	job->step = object_get(action);
	job->stream = object_get(stream);
	TRY(marker_create(stream->context->device, &job->marker));
	TRY(start_thread(stream));

	TRY(marker_signal(job->marker, stream, REACHED, 0));
	job->reached = stream->ring.tail;
	if (job->step->blocking)
		TRY(marker_await(job->marker, stream, FINISHED));
	job->end = stream->ring.tail;

	object_get(job);
	GUARD(&stream->lock);
	STAILQ_INSERT_TAIL(&stream->jobs, job, link);
	pthread_cond_signal(&stream->job_added);
	return ACL_SUCCESS;
}

void *step_create(size_t size, const char *name, bool blocking, void (*run)(struct job *job),
		  void (*release)(struct object *object))
{
	struct step *step = object_create(size, release);

	if (step) {
		step->action.name = name;
		step->action.queue = queue_step;
		step->blocking = blocking;
		step->run = run;
	}
	return step;
}

aclError step_perform(struct stream *stream, void *step)
{
	return step ? stream_perform(stream, step) : FAIL_NO_HOST_MEMORY();
}

void steps_stop(struct stream *stream)
{
	GUARD(&stream->lock);
	pthread_cond_signal(&stream->job_added);
}
