// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a worker does with a stream: starts its tasks, and runs their blocks a slice at a time. */
#include "client.h"
#include "core/watch.h"
#include "task.h"

/* A worker that has been busy this long no longer expects a waiting thread to come and help. */
#define STAND_IN_GRACE_NS (20 * NSEC_PER_USEC)
/* A slice that seems longer was stopped, as by a debugger, and that is not run time. */
#define MAX_SLICE_NS (250 * NSEC_PER_MSEC)

/* A reading of the clock costs a fifth of a short task, so this many in a list share one. */
#define TASKS_PER_READING 8
#define SHORT_SLICE_COST 1000

#define WAIT_POLL_NS NSEC_PER_MSEC
#define WAIT_SPIN_NS 2000
#define STALL_US 1000
#define FULL_TRACE_PAUSE_US 50
#define FATAL_INJECTIONS (VD_INJECTED(EXCEPTION) | VD_INJECTED(ECC_UNCORRECTED) | VD_INJECTED(LOSS))

static bool is_in_list(const struct vd_worker *worker)
{
	return worker->stream && worker->stream->call.binding;
}

static bool keeps_polling(struct vd_worker *worker)
{
	struct vd_stream *stream = worker->stream;

	if (!(stream->task.header.flags & VDAVINCI_WAIT_POLL))
		return false;
	worker->now = ktime_get_ns();
	stream->waiting_since = stream->waiting_since ?: worker->now;
	/* The writer may be waiting for this very CPU. */
	if (worker->now - stream->waiting_since > WAIT_SPIN_NS)
		vd_host_give_way();
	return worker->now - stream->waiting_since < WAIT_POLL_NS;
}

static void start_task(struct vd_worker *worker)
{
	struct vd_scheduler *scheduler = &worker->client->scheduler;
	struct vd_stream *stream = worker->stream;
	enum vd_stream_state next = VD_STREAM_POLLED;

	switch (vd_task_start(stream)) {
	case VD_TASK_LAUNCHED:
		worker->block = 0;
		if (stream->task.launch.blocks > 1)
			vd_scheduler_offer(scheduler, worker);
		return;
	case VD_TASK_FINISHED:
		vd_task_retire(stream);
		worker->now = ktime_get_ns();
		break;
	case VD_TASK_WAITING:
		next = keeps_polling(worker) ? VD_STREAM_POLLED : VD_STREAM_BLOCKED;
		break;
	case VD_TASK_CORRUPT:
		next = VD_STREAM_STOPPED;
		break;
	case VD_TASK_ABSENT:
		break;
	}
	vd_scheduler_release(scheduler, worker, next);
}

static void end_block(struct vd_worker *worker)
{
	struct vd_scheduler *scheduler = &worker->client->scheduler;
	struct vd_stream *stream = worker->stream;

	worker->block_started = false;
	worker->block = VD_NO_BLOCK;
	if (stream->task.launch.blocks > 1 && !vd_scheduler_end_block(scheduler, worker))
		return;
	vd_task_retire(stream);
	/* Nobody waits for a part of a list, so the scheduler is needed only to take turns. */
	if (is_in_list(worker) && !vd_scheduler_work_waiting(scheduler))
		return;
	vd_scheduler_release(scheduler, worker, VD_STREAM_POLLED);
}

static void fail_block(struct vd_worker *worker)
{
	struct vd_stream *stream = worker->stream;
	struct vdavinci_fault fault = vd_core_fault(worker->core);

	fault.program = stream->task.launch.program;
	fault.entry = stream->task.launch.entry;
	fault.label = stream->task.launch.label;
	fault.block = worker->block;
	if (vd_scheduler_abandon(&worker->client->scheduler, stream))
		vd_report_fault(stream, &fault);
	end_block(worker);
}

static enum vd_stop run_timed_slice(struct vd_worker *worker)
{
	struct vd_core *core = worker->core;
	u64 start = worker->now;
	enum vd_stop stop;

	core->timed = worker->stream->record.type;
	stop = vd_core_run_slice(core);
	if (!is_in_list(worker) || core->timed || vd_core_slice_cost(core) > SHORT_SLICE_COST ||
	    ++worker->untimed % TASKS_PER_READING == 0)
		worker->now = ktime_get_ns();
	core->work.busy_ns = min_t(u64, worker->now - start, MAX_SLICE_NS);
	worker->block_ns += core->work.busy_ns;
	vd_stats_add(worker->stats, &core->work, worker->now);
	if (unlikely(core->timed))
		vd_trace_slice(worker->stream, core);
	return stop;
}

/* The core does nothing, and counts as busy. */
static void stall(struct vd_worker *worker, u64 us)
{
	struct vdavinci_counters work = {};
	u64 start = worker->now;

	usleep_range(us, us + us / 8);
	worker->now = ktime_get_ns();
	work.busy_ns = min_t(u64, worker->now - start, MAX_SLICE_NS);
	worker->block_ns += work.busy_ns;
	vd_stats_add(worker->stats, &work, worker->now);
}

static enum vd_stop raise_injected(struct vd_core *core, u32 injected)
{
	vd_core_raise(core, VDAVINCI_FAULT_INJECTED, ilog2(injected));
	return VD_STOP_FAULT;
}

static enum vd_stop run_failing_slice(struct vd_worker *worker, u32 injected, u64 timeout_ns)
{
	struct vd_stream *stream = worker->stream;
	enum vd_stop stop;

	if (injected & FATAL_INJECTIONS)
		return raise_injected(worker->core, injected & FATAL_INJECTIONS);
	if (injected & VD_INJECTED(HANG)) {
		WRITE_ONCE(stream->injected, VD_INJECTED(HANG));
		stall(worker, STALL_US);
		if (worker->block_ns > timeout_ns ||
		    stream->resets_seen != (u64)atomic64_read(&worker->client->health->resets))
			return raise_injected(worker->core, VD_INJECTED(HANG));
		return VD_STOP_YIELD;
	}

	stop = run_timed_slice(worker);
	if (injected & VD_INJECTED(HEAT))
		worker->throttle_ns += worker->core->work.busy_ns;
	if (worker->throttle_ns >= STALL_US * NSEC_PER_USEC) {
		stall(worker, worker->throttle_ns / NSEC_PER_USEC);
		worker->throttle_ns = 0;
	}
	return stop;
}

static void start_block(struct vd_worker *worker)
{
	struct vd_stream *stream = worker->stream;

	vd_core_start_block(worker->core, stream->program, &stream->task.launch, stream->args,
			    worker->block);
	worker->block_started = true;
	worker->block_ns = 0;
	worker->held_stop = VD_STOP_NONE;
	if (unlikely(READ_ONCE(worker->client->trace[VDAVINCI_TRACE_ACCESSES].buffer)))
		vd_trace_block(worker);
}

static enum vd_stop run_slice(struct vd_worker *worker, u64 timeout_ns)
{
	u32 injected = READ_ONCE(worker->stream->injected) |
		       vd_health_failing(worker->client->health);

	return unlikely(injected) ? run_failing_slice(worker, injected, timeout_ns) :
				    run_timed_slice(worker);
}

/* A slice has not ended until the trace has taken its records. */
static enum vd_stop run_watched_slice(struct vd_worker *worker, u64 timeout_ns)
{
	enum vd_stop stop = worker->held_stop;

	if (!stop) {
		stop = run_slice(worker, timeout_ns);
		if (stop == VD_STOP_FAULT)
			vd_watch_fault(worker->core);
	}
	worker->held_stop = vd_trace_accesses(worker->client, worker->core) ? VD_STOP_NONE : stop;
	if (!worker->held_stop)
		return stop;
	usleep_range(FULL_TRACE_PAUSE_US, 2 * FULL_TRACE_PAUSE_US);
	return VD_STOP_YIELD;
}

static void run_block(struct vd_worker *worker)
{
	struct vd_stream *stream = worker->stream;
	u64 timeout_ms = stream->task.launch.timeout_ms ?: VDAVINCI_DEFAULT_TIMEOUT_MS;
	u64 timeout_ns = timeout_ms * NSEC_PER_MSEC;
	struct vd_core *core = worker->core;
	enum vd_stop stop;

	if (READ_ONCE(stream->abandoned)) {
		end_block(worker);
		return;
	}
	if (!worker->block_started)
		start_block(worker);

	stop = unlikely(core->watch) ? run_watched_slice(worker, timeout_ns) :
				       run_slice(worker, timeout_ns);
	if (stop == VD_STOP_LOG)
		vd_report_log(stream, core->log_record, core->log_size);

	if (stop == VD_STOP_DONE) {
		end_block(worker);
	} else if (stop == VD_STOP_FAULT) {
		fail_block(worker);
	} else if (worker->block_ns > timeout_ns) {
		vd_core_raise(core, VDAVINCI_FAULT_TIMEOUT, timeout_ms);
		fail_block(worker);
	}
}

bool vd_worker_step(struct vd_worker *worker)
{
	struct vd_scheduler *scheduler = &worker->client->scheduler;
	u32 pauses = smp_load_acquire(&scheduler->pauses);

	if (unlikely(pauses % 2)) {
		smp_store_release(&worker->paused_in, pauses);
		usleep_range(20, 100);
		return true;
	}

	/* Also if it is stalled or runs no block: vd_workers_drain() is waiting for this. */
	vd_core_drop_stale(worker->core);
	if (!is_in_list(worker) || worker->block != VD_NO_BLOCK)
		worker->now = ktime_get_ns();
	if (!worker->stream && !vd_scheduler_take(scheduler, worker)) {
		worker->idle_at = worker->now;
		return false;
	}

	if (worker->now - worker->idle_at > STAND_IN_GRACE_NS)
		vd_scheduler_call_for_help(scheduler);
	if (worker->block == VD_NO_BLOCK)
		start_task(worker);
	if (worker->stream && worker->block != VD_NO_BLOCK)
		run_block(worker);
	worker->worked_at = worker->now;
	return true;
}
