// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The threads that drive a client's cores: its own workers, and callers that stand in for one. */
#include "worker.h"

#include "client.h"
#include "core/core.h"

/* While a task runs elsewhere, its successor is worth a longer spin: a wake-up costs tens of us. */
#define GIVE_WAY_NS 10000
#define BUSY_SPIN_NS (500 * NSEC_PER_USEC)
/* With every worker awake, a waiter's spinning takes a CPU from one. */
#define BYSTANDER_SPIN_NS (5 * NSEC_PER_USEC)

static void begin_shift(struct vd_worker *worker)
{
	worker->now = ktime_get_ns();
	worker->idle_at = worker->now;
	worker->worked_at = worker->now;
}

static bool idle_too_long(const struct vd_worker *worker, u64 limit_when_quiet)
{
	bool running = vd_scheduler_tasks_running(&worker->client->scheduler);

	return worker->now - worker->worked_at >= (running ? BUSY_SPIN_NS : limit_when_quiet);
}

/* Other processes' devices may be waiting for the CPU, and this one for them. */
static void pause_idle(const struct vd_worker *worker)
{
	if (worker->now - worker->worked_at > GIVE_WAY_NS)
		vd_host_give_way();
	else
		cpu_relax();
}

static bool should_sleep(const struct vd_worker *worker)
{
	const struct vd_scheduler *scheduler = &worker->client->scheduler;

	/* The last worker leaves its CPU to the thread that will launch and wait next. */
	if (worker == &scheduler->workers[scheduler->worker_count - 1])
		return idle_too_long(worker, 0);
	/*
	 * The first stays while tasks keep coming, whoever runs them, and so spares the doorbell.
	 */
	if (worker == scheduler->workers && READ_ONCE(scheduler->polled))
		return false;
	return idle_too_long(worker, VD_IDLE_SPIN_NS);
}

static bool end_shift(struct vd_worker *worker)
{
	vd_core_drop_stale(worker->core);
	return vd_scheduler_leave(&worker->client->scheduler, worker);
}

/* The core keeps a block that is half run, and its own thread carries on with it. */
static void give_back(struct vd_worker *worker)
{
	if (!end_shift(worker))
		wake_up_all(&worker->wakeup);
}

static void work_shift(struct vd_worker *worker)
{
	begin_shift(worker);
	for (;; cond_resched()) {
		if (vd_worker_step(worker))
			continue;
		if (should_sleep(worker) && end_shift(worker))
			return;
		pause_idle(worker);
	}
}

static void worker_thread(void *argument)
{
	struct vd_worker *worker = argument;

	for (;;) {
		wait_event_idle(worker->wakeup,
				smp_load_acquire(&worker->state) == VD_WORKER_AWAKE ||
					READ_ONCE(worker->stopping));
		if (READ_ONCE(worker->stopping))
			return;
		work_shift(worker);
	}
}

void vd_worker_stand_in(struct vd_stream *stream, u64 position, u64 deadline_ns)
{
	struct vd_scheduler *scheduler = &stream->client->scheduler;
	struct vd_worker *worker = &scheduler->workers[scheduler->worker_count - 1];
	bool borrowed;

	if (vd_stream_settled(stream, position))
		return;

	borrowed = vd_scheduler_borrow(scheduler, worker);
	/* After the borrow, so that it wakes nobody. */
	if (READ_ONCE(stream->state) == VD_STREAM_PARKED)
		vd_scheduler_ring(scheduler, stream);
	if (!borrowed) {
		u64 end = min_t(u64, deadline_ns, ktime_get_ns() + BYSTANDER_SPIN_NS);

		while (!vd_stream_settled(stream, position) && ktime_get_ns() < end)
			vd_host_give_way();
		return;
	}

	begin_shift(worker);
	while (!vd_stream_settled(stream, position) && worker->now < deadline_ns &&
	       !signal_pending(current)) {
		if (!vd_worker_step(worker)) {
			if (idle_too_long(worker, VD_IDLE_SPIN_NS))
				break;
			pause_idle(worker);
		}
		cond_resched();
	}
	give_back(worker);
}

/* Once they have started, the workers stay as they are. */
static u32 started_workers(struct vd_client *client)
{
	u32 count;

	mutex_lock(&client->lock);
	count = client->scheduler.worker_count;
	mutex_unlock(&client->lock);
	return count;
}

void vd_workers_drop_stale(struct vd_client *client)
{
	struct vd_scheduler *scheduler = &client->scheduler;

	for (u32 i = started_workers(client); i--;) {
		if (vd_scheduler_borrow(scheduler, &scheduler->workers[i]))
			give_back(&scheduler->workers[i]);
	}
}

void vd_workers_drain(struct vd_client *client)
{
	u64 generation = READ_ONCE(client->space.generation);

	for (u32 i = started_workers(client); i--;) {
		while (vd_core_holds_older(client->scheduler.workers[i].core, generation) &&
		       !fatal_signal_pending(current))
			usleep_range(20, 100);
	}
}

/* Under the lock, so that a worker that is woken later sees the change. */
static u32 count_pause(struct vd_scheduler *scheduler)
{
	u32 pauses;

	spin_lock(&scheduler->lock);
	pauses = scheduler->pauses + 1;
	smp_store_release(&scheduler->pauses, pauses);
	spin_unlock(&scheduler->lock);
	return pauses;
}

void vd_workers_pause(struct vd_client *client)
{
	u32 pause = count_pause(&client->scheduler);

	for (u32 i = started_workers(client); i--;) {
		const struct vd_worker *worker = &client->scheduler.workers[i];

		while (smp_load_acquire(&worker->state) != VD_WORKER_ASLEEP &&
		       smp_load_acquire(&worker->paused_in) != pause)
			usleep_range(20, 100);
	}
}

void vd_workers_resume(struct vd_client *client)
{
	count_pause(&client->scheduler);
}

void vd_workers_stop(struct vd_client *client)
{
	struct vd_scheduler *scheduler = &client->scheduler;

	for (u32 i = 0; i < scheduler->worker_count; i++) {
		WRITE_ONCE(scheduler->workers[i].stopping, true);
		wake_up_all(&scheduler->workers[i].wakeup);
	}
	for (u32 i = 0; i < scheduler->worker_count; i++) {
		struct vd_worker *worker = &scheduler->workers[i];

		if (worker->thread)
			vd_host_thread_join(worker->thread);
		if (worker->core)
			vd_core_destroy(worker->core);
	}

	kvfree(scheduler->blocked.streams);
	kvfree(scheduler->active.streams);
	kvfree(scheduler->workers);
	scheduler->blocked.streams = NULL;
	scheduler->active.streams = NULL;
	scheduler->workers = NULL;
	scheduler->worker_count = 0;
}

static bool start_worker(struct vd_client *client, u32 index)
{
	struct vd_worker *worker = &client->scheduler.workers[index];

	worker->client = client;
	worker->stats = &client->stats->worker[index];
	worker->block = VD_NO_BLOCK;
	init_waitqueue_head(&worker->wakeup);
	client->scheduler.worker_count++;

	worker->core = vd_core_create(client);
	if (worker->core)
		worker->thread = vd_host_thread_start(worker_thread, worker, index);
	return worker->thread;
}

int vd_workers_start(struct vd_client *client)
{
	u32 max_streams = client->device->config->chip->max_streams;
	struct vd_scheduler *scheduler = &client->scheduler;
	u32 count = client->stats->workers;
	bool ok;

	if (scheduler->workers)
		return 0;

	scheduler->workers = kvcalloc(count, sizeof(*scheduler->workers), VD_GFP);
	scheduler->active.streams = kvcalloc(max_streams, sizeof(struct vd_stream *), VD_GFP);
	scheduler->blocked.streams = kvcalloc(max_streams, sizeof(struct vd_stream *), VD_GFP);
	ok = scheduler->workers && scheduler->active.streams && scheduler->blocked.streams;
	for (u32 i = 0; ok && i < count; i++)
		ok = start_worker(client, i);
	if (ok)
		return 0;

	vd_workers_stop(client);
	return -ENOMEM;
}
