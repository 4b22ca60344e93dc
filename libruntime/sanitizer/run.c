// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Holds tasks back, and gives them to the devices one at a time. */
#include "accesses.h"
#include "allocation.h"
#include "order.h"

/* How soon the records are read while a task runs, and how often a blocked stream is looked at. */
#define LOOK_INTERVAL_NS (2 * NSEC_PER_MSEC)
/* Another thread may still break a circle of waits. */
#define DEADLOCK_GRACE_NS NSEC_PER_SEC
/* While shuffling, a stream goes on with a chance of one less than this, in this. */
#define BURST 4

static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static uint64_t tasks_run;

static bool is_discarded(const struct timeline *timeline, const struct task *task)
{
	return task->end <= timeline->discarded ||
	       ring_reports(&timeline->stream->ring) & VDAVINCI_REPORT_HALTED;
}

bool is_blocked(const struct timeline *timeline)
{
	const struct task *task = STAILQ_FIRST(&timeline->tasks);

	return task && task->type == VDAVINCI_TASK_WAIT && !is_discarded(timeline, task) &&
	       __atomic_load_n((uint64_t *)task->address, __ATOMIC_ACQUIRE) < task->value;
}

static void run_on_device(struct timeline *timeline, const struct task *task, struct actor actor)
{
	struct ring *ring = &timeline->stream->ring;
	int err;

	if (task->end <= timeline->discarded)
		REQUEST(ring->connection, STREAM_DISCARD,
			&((struct vdavinci_stream_discard){ ring->id, 0, task->end }));
	accesses_begin(timeline->stream->context->device, actor, timeline->clock);
	err = ring_publish(ring, task->end);
	while (!err && (err = ring_wait_for_device(ring, task->end,
						   monotonic_ns() + LOOK_INTERVAL_NS)) == -ETIME) {
		accesses_collect();
		err = 0;
	}
	if (err)
		sanitizer_fail("stream %u cannot be run: %s", ring->id, strerror(-err));
	accesses_end();
}

static void run_task(struct timeline *timeline)
{
	struct task *task = STAILQ_FIRST(&timeline->tasks);
	struct actor actor = timeline_advance(timeline, task);

	if (task->type == TASK_POOL)
		allocation_pooled(task->address, task->value, &actor, timeline->clock);
	else
		run_on_device(timeline, task, actor);
	timeline->done = task->end;
	STAILQ_REMOVE_HEAD(&timeline->tasks, link);
	clock_put(task->host);
	free(task);
	tasks_run++;
}

/* The pool may hand a block on as soon as the work before its free is done. */
static void run_pool_calls(struct timeline *timeline)
{
	size_t at = 0;

	while (!STAILQ_EMPTY(&timeline->tasks) && STAILQ_FIRST(&timeline->tasks)->type == TASK_POOL)
		run_task(timeline);
	if (!STAILQ_EMPTY(&timeline->tasks))
		return;
	while (pending.items[at] != timeline)
		at++;
	memmove((void *)(pending.items + at), (void *)(pending.items + at + 1),
		(--pending.count - at) * sizeof(*pending.items));
}

static uint64_t random_below(uint64_t limit)
{
	settings.seed += 0x9e3779b97f4a7c15;
	return mix(0, mix(0, settings.seed)) % limit;
}

static struct timeline *choose(void)
{
	static const struct timeline *previous;
	struct timeline *chosen = nullptr;
	size_t candidates = 0;

	FOR_EACH_IN(each, pending) {
		if (is_blocked(*each))
			continue;
		if (!settings.shuffles || (*each == previous && random_below(BURST)))
			return *each;
		chosen = random_below(++candidates) ? chosen : *each;
	}
	previous = chosen;
	return chosen;
}

/* Until @timeline has got to @position, or without one until nothing can run. */
static void run_until(const struct timeline *timeline, uint64_t position)
{
	uint64_t before = tasks_run;

	for (struct timeline *next;
	     (!timeline || timeline->done < position) && (next = choose());) {
		run_task(next);
		run_pool_calls(next);
	}
	if (tasks_run != before)
		pthread_cond_broadcast(&progress);
}

void run_remaining(void)
{
	run_until(nullptr, 0);
}

static void run_unless_shuffling(void)
{
	if (!settings.shuffles)
		run_remaining();
}

static void enqueue(struct stream *stream, struct task fields)
{
	struct task *task = NEW(struct task);
	struct timeline *timeline;

	*task = fields;
	task->site = site_of_call();
	GUARD(&sanitizer_lock);
	timeline = stream->ring.timeline;
	if (!timeline) {
		free(task);
		return;
	}
	task->end = stream->ring.tail;
	task->host = clock_get(host_clock());
	task->host_epoch = host_moment(false).epoch;
	if (STAILQ_EMPTY(&timeline->tasks))
		APPEND(pending) = timeline;
	STAILQ_INSERT_TAIL(&timeline->tasks, task, link);
	run_pool_calls(timeline);
	run_unless_shuffling();
}

void sanitize_submitted(struct stream *stream, const struct vdavinci_task *task)
{
	const struct vdavinci_semaphore *semaphore = (const void *)task;

	if (task->type == VDAVINCI_TASK_SIGNAL || task->type == VDAVINCI_TASK_WAIT)
		enqueue(stream, (struct task){ .type = task->type,
					       .address = semaphore->address,
					       .value = semaphore->value });
	else
		enqueue(stream, (struct task){ .type = task->type });
}

void sanitize_pooled(struct stream *stream, const void *pointer, size_t size)
{
	if (size)
		sanitize_created("pooled memory", pointer, size);
	else
		sanitize_destroyed(pointer);
	/* So that the tail is that of a task which has been heard of. */
	GUARD(&stream->submit_lock);
	enqueue(stream,
		(struct task){ .type = TASK_POOL, .address = (uintptr_t)pointer, .value = size });
}

/* The waits that would never end fail, as if their streams had been aborted. */
static void break_deadlock(struct timeline *timeline)
{
	timeline_list doomed = {};

	if (!report_deadlock(timeline))
		return;
	FOR_EACH_IN(each, pending) {
		if (circle_behind(*each))
			APPEND(doomed) = *each;
	}
	FOR_EACH_IN(each, doomed) {
		(*each)->discarded = (*each)->stream->ring.tail;
		(*each)->stream->aborts++;
	}
	free((void *)doomed.items);
}

int sanitize_wait(struct ring *ring, uint64_t position, uint64_t deadline_ns)
{
	static uint64_t tasks_seen, idle_since;

	GUARD(&sanitizer_lock);
	while (ring->timeline) {
		uint64_t now;

		run_until(ring->timeline, position);
		if (ring->timeline->done >= position)
			return 0;
		now = monotonic_ns();
		if (tasks_seen != tasks_run || !idle_since ||
		    now - idle_since > DEADLOCK_GRACE_NS) {
			if (tasks_seen == tasks_run && idle_since)
				break_deadlock(ring->timeline);
			tasks_seen = tasks_run;
			idle_since = now;
		}
		if (now >= deadline_ns)
			return -ETIME;
		wait_until(&progress, &sanitizer_lock, min(deadline_ns, now + LOOK_INTERVAL_NS));
	}
	return -ECANCELED;
}

void sanitize_synchronized(struct stream *stream, uint64_t position)
{
	GUARD(&sanitizer_lock);
	if (stream->ring.timeline)
		timeline_synchronize(stream->ring.timeline, position);
}

void sanitize_host_signal(struct stream *stream)
{
	GUARD(&sanitizer_lock);
	if (stream->ring.timeline)
		timeline_follow_host(stream->ring.timeline);
}

void sanitize_doorbell(void)
{
	GUARD(&sanitizer_lock);
	run_unless_shuffling();
	pthread_cond_broadcast(&progress);
}

void sanitize_hurry(void)
{
	GUARD(&sanitizer_lock);
	run_remaining();
}

void sanitize_value_wait(struct stream *stream, const void *address, bool arrived)
{
	struct timeline *timeline;

	GUARD(&sanitizer_lock);
	timeline = stream->ring.timeline;
	if (!timeline)
		return;
	timeline->polled = arrived ? 0 : (uintptr_t)address;
	if (arrived)
		timeline_saw_value(timeline, (uintptr_t)address);
}

void sanitize_discarded(struct ring *ring, enum vdavinci_discard_scope scope, uint64_t position)
{
	GUARD(&sanitizer_lock);
	if (!ring->timeline)
		return;
	const struct context *context = ring->timeline->stream->context;

	FOR_EACH_IN(each, pending) {
		const struct stream *stream = (*each)->stream;

		if (&stream->ring != ring &&
		    (scope != VDAVINCI_DISCARD_GROUP || stream->context != context) &&
		    (scope != VDAVINCI_DISCARD_CLIENT ||
		     stream->context->device != context->device))
			continue;
		report_deadlock(*each);
		(*each)->discarded = max((*each)->discarded, position ?: stream->ring.tail);
	}
	run_unless_shuffling();
}

void sanitize_stream_created(struct stream *stream)
{
	GUARD(&sanitizer_lock);
	stream->ring.timeline = timeline_create(stream);
	stream->ring.is_held_back = true;
}

void sanitize_stream_destroyed(struct stream *stream)
{
	struct timeline *timeline;

	GUARD(&sanitizer_lock);
	timeline = stream->ring.timeline;
	timeline->discarded = UINT64_MAX;
	run_until(timeline, stream->ring.tail);
	stream->ring.timeline = nullptr;
	timeline_destroy(timeline);
	pthread_cond_broadcast(&progress);
}
