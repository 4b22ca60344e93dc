// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "scheduler.h"

#include "core/core.h"

#define COUNT(counter, change) WRITE_ONCE(counter, (counter) + (change))

void vd_scheduler_init(struct vd_scheduler *scheduler)
{
	*scheduler = (struct vd_scheduler){};
	spin_lock_init(&scheduler->lock);
	init_waitqueue_head(&scheduler->progress);
}

static struct vd_stream_set *set_of(struct vd_scheduler *scheduler, enum vd_stream_state state)
{
	if (state == VD_STREAM_PARKED || state == VD_STREAM_STOPPED)
		return NULL;
	return state == VD_STREAM_BLOCKED ? &scheduler->blocked : &scheduler->active;
}

/* Leaving a set moves the set's last stream into the hole. */
static void set_state(struct vd_scheduler *scheduler, struct vd_stream *stream,
		      enum vd_stream_state state)
{
	struct vd_stream_set *from = set_of(scheduler, stream->state);
	struct vd_stream_set *to = set_of(scheduler, state);

	COUNT(scheduler->polled, (state == VD_STREAM_POLLED) - (stream->state == VD_STREAM_POLLED));
	if (from && from != to) {
		struct vd_stream *last = from->streams[--from->count];

		from->streams[stream->slot] = last;
		last->slot = stream->slot;
	}
	if (to && from != to) {
		stream->slot = to->count++;
		to->streams[stream->slot] = stream;
	}
	stream->polled_since = 0;
	WRITE_ONCE(stream->state, state);
}

static void try_to_park(struct vd_scheduler *scheduler, struct vd_stream *stream)
{
	WRITE_ONCE(stream->status->need_wakeup, 1);
	/* Pairs with the producer's barrier between its tail and need_wakeup. */
	smp_mb();
	if (vd_stream_has_tasks(stream))
		WRITE_ONCE(stream->status->need_wakeup, 0);
	else
		set_state(scheduler, stream, VD_STREAM_PARKED);
}

/* Picks sleepers, out of the first @eligible, until @wanted workers are looking for work. */
static u64 recruit(struct vd_scheduler *scheduler, u32 wanted, u32 eligible)
{
	u64 recruits = 0;

	for (u32 i = 0; i < eligible && scheduler->awake - scheduler->busy < wanted; i++) {
		if (scheduler->workers[i].state != VD_WORKER_ASLEEP)
			continue;
		/* Pairs with the acquire in worker_thread(): a stand-in may have used the core. */
		smp_store_release(&scheduler->workers[i].state, VD_WORKER_AWAKE);
		COUNT(scheduler->awake, 1);
		recruits |= 1ULL << i;
	}
	return recruits;
}

/* Outside the lock, which is the first thing that they will want. */
static void wake_recruits(struct vd_scheduler *scheduler, u64 recruits)
{
	for (; recruits; recruits &= recruits - 1)
		wake_up_all(&scheduler->workers[__builtin_ctzll(recruits)].wakeup);
}

void vd_scheduler_ring(struct vd_scheduler *scheduler, struct vd_stream *stream)
{
	u64 recruits;

	spin_lock(&scheduler->lock);
	stream->rung = true;
	if (stream->state == VD_STREAM_PARKED || stream->state == VD_STREAM_BLOCKED) {
		WRITE_ONCE(stream->status->need_wakeup, 0);
		set_state(scheduler, stream, VD_STREAM_POLLED);
	}
	recruits = recruit(scheduler, stream->state == VD_STREAM_POLLED, scheduler->worker_count);
	spin_unlock(&scheduler->lock);
	wake_recruits(scheduler, recruits);
}

void vd_scheduler_signal(struct vd_scheduler *scheduler, u64 address)
{
	struct vd_stream_set *blocked = &scheduler->blocked;
	u32 released = 0;
	u64 recruits;

	spin_lock(&scheduler->lock);
	scheduler->signals++;
	for (u32 i = blocked->count; i--;) {
		if (blocked->streams[i]->task.semaphore.address != address)
			continue;
		set_state(scheduler, blocked->streams[i], VD_STREAM_POLLED);
		released++;
	}
	/* The signal may be another client's, so none of these workers need be awake. */
	recruits = released ? recruit(scheduler, released, max(scheduler->worker_count - 1, 1U)) :
			      0;
	spin_unlock(&scheduler->lock);
	wake_recruits(scheduler, recruits);
}

void vd_scheduler_call_for_help(struct vd_scheduler *scheduler)
{
	u64 recruits;

	if (READ_ONCE(scheduler->awake) == scheduler->worker_count ||
	    !vd_scheduler_work_waiting(scheduler))
		return;
	spin_lock(&scheduler->lock);
	recruits = recruit(scheduler, scheduler->offered + !!scheduler->polled,
			   scheduler->worker_count);
	spin_unlock(&scheduler->lock);
	wake_recruits(scheduler, recruits);
}

static void own(struct vd_scheduler *scheduler, struct vd_worker *worker, struct vd_stream *stream)
{
	set_state(scheduler, stream, VD_STREAM_OWNED);
	stream->rung = false;
	WRITE_ONCE(stream->abandoned, false);
	worker->signals_seen = scheduler->signals;
	worker->block = VD_NO_BLOCK;
}

/*
 * The last worker starts from the other end, so it gets the same data, and a warm cache, each time.
 */
static void take_block(struct vd_scheduler *scheduler, struct vd_worker *worker,
		       struct vd_stream *stream)
{
	bool last = worker == &scheduler->workers[scheduler->worker_count - 1];

	worker->block = last && worker != scheduler->workers ? --stream->end_block :
							       stream->next_block++;
	stream->running_blocks++;
	COUNT(scheduler->offered, -1);
}

/* Parks a stream that has had none for too long. */
static bool has_work(struct vd_scheduler *scheduler, struct vd_stream *stream, u64 now)
{
	if (stream->state != VD_STREAM_POLLED)
		return stream->state == VD_STREAM_SHARED && stream->next_block < stream->end_block;
	if (vd_stream_has_tasks(stream))
		return true;

	if (!stream->polled_since)
		stream->polled_since = now;
	else if (now > stream->polled_since + VD_IDLE_SPIN_NS)
		try_to_park(scheduler, stream);
	return false;
}

/* Streams of one priority take turns. */
static struct vd_stream *choose(struct vd_scheduler *scheduler, u64 now)
{
	struct vd_stream_set *active = &scheduler->active;
	struct vd_stream *best = NULL;

	for (u32 left = active->count; left && active->count && (!best || best->priority); left--) {
		struct vd_stream *stream;

		if (++scheduler->cursor >= active->count)
			scheduler->cursor = 0;
		stream = active->streams[scheduler->cursor];
		if (stream != best && has_work(scheduler, stream, now) &&
		    (!best || stream->priority < best->priority))
			best = stream;
	}
	if (best)
		scheduler->cursor = best->slot;
	return best;
}

bool vd_scheduler_take(struct vd_scheduler *scheduler, struct vd_worker *worker)
{
	struct vd_worker *poller = READ_ONCE(scheduler->poller);

	if (!READ_ONCE(scheduler->offered) &&
	    (!READ_ONCE(scheduler->polled) || (poller && poller != worker)))
		return false;

	spin_lock(&scheduler->lock);
	worker->stream = choose(scheduler, worker->now);
	if (worker->stream) {
		COUNT(scheduler->busy, 1);
		if (worker->stream->state == VD_STREAM_SHARED)
			take_block(scheduler, worker, worker->stream);
		else
			own(scheduler, worker, worker->stream);
	}
	if (!scheduler->poller || scheduler->poller == worker)
		WRITE_ONCE(scheduler->poller, worker->stream ? NULL : worker);
	spin_unlock(&scheduler->lock);
	return worker->stream;
}

bool vd_scheduler_borrow(struct vd_scheduler *scheduler, struct vd_worker *worker)
{
	bool asleep;

	spin_lock(&scheduler->lock);
	asleep = worker->state == VD_WORKER_ASLEEP;
	if (asleep) {
		WRITE_ONCE(worker->state, VD_WORKER_LENT);
		COUNT(scheduler->awake, 1);
		/* The other poller may be waiting for the very CPU that the stand-in spins on. */
		WRITE_ONCE(scheduler->poller, worker);
	}
	spin_unlock(&scheduler->lock);
	return asleep;
}

bool vd_scheduler_leave(struct vd_scheduler *scheduler, struct vd_worker *worker)
{
	struct vd_stream_set *active = &scheduler->active;
	bool alone, needed;

	spin_lock(&scheduler->lock);
	alone = scheduler->awake == 1;
	for (u32 i = alone ? active->count : 0; i--;) {
		if (active->streams[i]->state == VD_STREAM_POLLED)
			try_to_park(scheduler, active->streams[i]);
	}
	/* An unbind that found this worker awake is relying on it to let go of the memory. */
	needed = worker->stream || scheduler->offered || (alone && scheduler->polled) ||
		 vd_core_is_stale(worker->core);
	if (!needed)
		COUNT(scheduler->awake, -1);
	if (scheduler->poller == worker)
		WRITE_ONCE(scheduler->poller, NULL);
	smp_store_release(&worker->state, needed ? VD_WORKER_AWAKE : VD_WORKER_ASLEEP);
	spin_unlock(&scheduler->lock);
	return !needed;
}

static void withdraw_blocks(struct vd_scheduler *scheduler, struct vd_stream *stream)
{
	WRITE_ONCE(stream->abandoned, true);
	COUNT(scheduler->offered, stream->next_block - stream->end_block);
	stream->next_block = stream->end_block;
}

/* The owner keeps a block for itself. */
void vd_scheduler_offer(struct vd_scheduler *scheduler, struct vd_worker *worker)
{
	struct vd_stream *stream = worker->stream;
	u64 recruits;

	spin_lock(&scheduler->lock);
	set_state(scheduler, stream, VD_STREAM_SHARED);
	stream->next_block = 0;
	stream->end_block = stream->task.launch.blocks;
	COUNT(scheduler->offered, stream->end_block);
	take_block(scheduler, worker, stream);
	if (stream->destroyed)
		withdraw_blocks(scheduler, stream);
	recruits = recruit(scheduler, scheduler->offered, scheduler->worker_count - 1);
	spin_unlock(&scheduler->lock);
	wake_recruits(scheduler, recruits);
}

/* True for the first block of a launch to fault. */
bool vd_scheduler_abandon(struct vd_scheduler *scheduler, struct vd_stream *stream)
{
	bool first;

	spin_lock(&scheduler->lock);
	first = !READ_ONCE(stream->abandoned);
	withdraw_blocks(scheduler, stream);
	spin_unlock(&scheduler->lock);
	return first;
}

bool vd_scheduler_end_block(struct vd_scheduler *scheduler, struct vd_worker *worker)
{
	struct vd_stream *stream = worker->stream;
	bool last;

	spin_lock(&scheduler->lock);
	last = !--stream->running_blocks && stream->next_block == stream->end_block;
	if (last) {
		set_state(scheduler, stream, VD_STREAM_OWNED);
	} else {
		worker->stream = NULL;
		COUNT(scheduler->busy, -1);
	}
	spin_unlock(&scheduler->lock);
	return last;
}

void vd_scheduler_release(struct vd_scheduler *scheduler, struct vd_worker *worker,
			  enum vd_stream_state state)
{
	struct vd_stream *stream = worker->stream;
	bool wake;

	spin_lock(&scheduler->lock);
	if (stream->destroyed)
		state = VD_STREAM_STOPPED;
	/* The word may have changed since the WAIT read it. */
	if (state == VD_STREAM_BLOCKED &&
	    (stream->rung || worker->signals_seen != scheduler->signals))
		state = VD_STREAM_POLLED;

	wake = state == VD_STREAM_STOPPED || stream->head >= stream->wake_position;
	if (wake)
		stream->wake_position = U64_MAX;

	/*
	 * With no other stream to take a turn, the next task is best run where the caches are warm.
	 */
	if (state == VD_STREAM_POLLED && scheduler->active.count == 1 &&
	    vd_stream_has_tasks(stream)) {
		own(scheduler, worker, stream);
	} else {
		set_state(scheduler, stream, state);
		worker->stream = NULL;
		COUNT(scheduler->busy, -1);
	}
	spin_unlock(&scheduler->lock);

	if (wake)
		wake_up_all(&scheduler->progress);
}

static bool settled_or_watched(struct vd_scheduler *scheduler, struct vd_stream *stream,
			       u64 position)
{
	bool settled;

	spin_lock(&scheduler->lock);
	settled = vd_stream_settled(stream, position);
	if (!settled)
		stream->wake_position = min(stream->wake_position, position);
	spin_unlock(&scheduler->lock);
	return settled;
}

int vd_scheduler_wait(struct vd_scheduler *scheduler, struct vd_stream *stream, u64 position,
		      u64 deadline_ns)
{
	ktime_t timeout = KTIME_MAX;
	int err;

	if (vd_stream_settled(stream, position))
		return 0;
	if (deadline_ns < KTIME_MAX)
		timeout = (s64)deadline_ns - (s64)ktime_get_ns();
	if (timeout <= 0)
		return -ETIME;

	err = wait_event_interruptible_hrtimeout(
		scheduler->progress, settled_or_watched(scheduler, stream, position), timeout);
	return err && err != -ETIME ? -EINTR : err;
}

void vd_scheduler_remove(struct vd_scheduler *scheduler, struct vd_stream *stream)
{
	spin_lock(&scheduler->lock);
	WRITE_ONCE(stream->destroyed, true);
	withdraw_blocks(scheduler, stream);
	if (stream->state != VD_STREAM_OWNED &&
	    (stream->state != VD_STREAM_SHARED || !stream->running_blocks))
		set_state(scheduler, stream, VD_STREAM_STOPPED);
	spin_unlock(&scheduler->lock);
	wake_up_all(&scheduler->progress);

	/* Workers let go at the end of their slices. */
	wait_event_idle(scheduler->progress, settled_or_watched(scheduler, stream, U64_MAX));
}
