// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a small launch costs: against PoCL, in a graph, beside other things, and from idle. */
#include <aclnnop/aclnn_add.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "opencl.h"

#define ELEMENTS 256
#define DEPTH 10000
#define IDLE_STREAMS 1000
#define ALLOCATIONS 100000
#define COLD_RUNS 201

static struct matrix m[3];
static aclScalar *one;
static aclrtStream stream;

static void queue_add(void)
{
	aclOpExecutor *executor;
	uint64_t size;

	CHECK(aclnnAddGetWorkspaceSize(m[0].tensor, m[1].tensor, one, m[2].tensor, &size,
				       &executor));
	CHECK(aclnnAdd(nullptr, size, executor, stream));
}

static void run_one(void *unused)
{
	queue_add();
	CHECK(aclrtSynchronizeStream(stream));
}

static void run_deep(void *unused)
{
	for (int i = 0; i < DEPTH; i++)
		queue_add();
	CHECK(aclrtSynchronizeStream(stream));
}

static void run_replay(void *graph)
{
	CHECK(aclmdlRIExecuteAsync(graph, stream));
	CHECK(aclrtSynchronizeStream(stream));
}

static void peer_one(void *opencl)
{
	opencl_queue_add(opencl);
	opencl_finish(opencl);
}

static void peer_deep(void *opencl)
{
	for (int i = 0; i < DEPTH; i++)
		opencl_queue_add(opencl);
	opencl_finish(opencl);
}

static void set_up(int64_t elements)
{
	open_device();
	for (size_t i = 0; i < countof(m); i++)
		m[i] = matrix_create(1, elements, ACL_FLOAT, false);
	one = aclCreateScalar(&(float){ 1 }, ACL_FLOAT);
	CHECK(aclrtCreateStream(&stream));
	run_one(nullptr);
}

static void report(const char *name, double seconds)
{
	printf("%-44s %9.3f us\n", name, seconds * 1e6);
}

static void report_each(const char *name, const struct contender *contender, int tasks)
{
	report(name, median(contender->seconds, ROUNDS) / tasks);
}

static void against_pocl(void *opencl)
{
	struct contender single[] = { { run_one }, { peer_one, opencl } };
	struct contender deep[] = { { run_replay }, { run_deep }, { peer_deep, opencl } };

	CHECK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	for (int i = 0; i < DEPTH; i++)
		queue_add();
	CHECK(aclmdlRICaptureEnd(stream, &deep[0].context));
	compare(single, countof(single));
	compare(deep, countof(deep));
	for (size_t i = 0; i < ELEMENTS; i++)
		m[2].host[i] = m[0].host[i] + m[1].host[i];
	matrix_check(&m[2], 0);

	report_each("add and synchronise", &single[0], 1);
	report_each("  PoCL", &single[1], 1);
	report_each("queued 10,000 deep, each", &deep[1], DEPTH);
	report_each("  PoCL", &deep[2], DEPTH);
	report_each("replayed, each", &deep[0], DEPTH);
	verdict("add and synchronise over PoCL", speedup(&single[0], &single[1]), "x", true, 10);
	verdict("queued over PoCL", speedup(&deep[1], &deep[2]), "x", true, 4);
	verdict("replayed over queued", speedup(&deep[0], &deep[1]), "x", true, 2);
}

static double time_from_idle(void (*run)(void *context), void *context)
{
	double seconds[COLD_RUNS];

	for (int i = 0; i < COLD_RUNS; i++) {
		uint64_t start;

		usleep(3000);
		start = monotonic_ns();
		run(context);
		seconds[i] = (double)(monotonic_ns() - start) / NSEC_PER_SEC;
	}
	return median(seconds, COLD_RUNS);
}

static void report_conditions(void *opencl)
{
	report("  from idle", time_from_idle(run_one, nullptr));
	report("    PoCL", time_from_idle(peer_one, opencl));
	report("  in a loop", time_runs(run_one, nullptr));
	report("    PoCL", time_runs(peer_one, opencl));
	report("  queued, each", time_runs(run_deep, nullptr) / DEPTH);
	report("    PoCL", time_runs(peer_deep, opencl) / DEPTH);
}

static void spin(void)
{
	for (;;)
		continue;
}

void bench_launch(char **argv)
{
	void *opencl = opencl_create(ELEMENTS);
	pid_t busy;

	set_up(ELEMENTS);
	against_pocl(opencl);
	puts("alone");
	report_conditions(opencl);

	busy = start_rival(spin);
	puts("beside a busy process");
	report_conditions(opencl);
	stop_rival(busy);
	close_device();
}

/* For tools/bench/run to count the system calls of. */
void bench_queue(char **argv)
{
	/* Enough work for the device to fall behind, even where the host's side is emulated. */
	set_up(16L * ELEMENTS);
	for (long rounds = *argv ? strtol(*argv, nullptr, 10) : 1; rounds > 0; rounds--)
		run_deep(nullptr);
	close_device();
}

static void *crowd[ALLOCATIONS];

static void add_stream(void **slot)
{
	CHECK(aclrtCreateStream(slot));
	CHECK(aclrtMemsetAsync(m[2].device, 4, 0, 4, *slot));
	CHECK(aclrtSynchronizeStream(*slot));
}

static void add_allocation(void **slot)
{
	CHECK(aclrtMalloc(slot, 1024, ACL_MEM_MALLOC_HUGE_FIRST));
}

/*
 * The crowd is made anew for each round, so that a change in the machine's speed hits both alike.
 */
static void in_a_crowd(const char *what, size_t count, void (*add)(void **slot),
		       aclError (*remove)(void *handle))
{
	struct contender usual, crowded;

	for (size_t round = 0; round < ROUNDS; round++) {
		usual.seconds[round] = time_runs(run_one, nullptr);
		for (size_t i = 0; i < count; i++)
			add(&crowd[i]);
		crowded.seconds[round] = time_runs(run_one, nullptr);
		for (size_t i = 0; i < count; i++)
			CHECK(remove(crowd[i]));
	}
	verdict(what, speedup(&usual, &crowded), "x", false, 1.2);
}

#define PAIRS 1000

static void run_pooled(void *unused)
{
	void *held[10] = {};

	/* Several sizes at once, as an operator's temporaries are. */
	for (size_t i = 0; i < PAIRS / countof(held); i++) {
		for (size_t size = 0; size < countof(held); size++)
			CHECK(aclextMemPoolMallocAsync(&held[size], 1000 << size, stream));
		for (size_t size = 0; size < countof(held); size++)
			CHECK(aclextMemPoolFreeAsync(held[size], stream));
	}
}

static void run_unpooled(void *unused)
{
	void *memory;

	add_allocation(&memory);
	CHECK(aclrtFree(memory));
}

static void run_event(void *event)
{
	CHECK(aclrtRecordEvent(event, stream));
	CHECK(aclrtStreamWaitEvent(nullptr, event));
	CHECK(aclrtSynchronizeStream(nullptr));
}

static void do_nothing(void *unused)
{
}

static void run_host_function(void *unused)
{
	CHECK(aclrtLaunchHostFunc(stream, do_nothing, nullptr));
	CHECK(aclrtSynchronizeStream(stream));
}

void bench_runtime(char **argv)
{
	aclrtEvent event;

	set_up(ELEMENTS);
	CHECK(aclrtCreateEvent(&event));
	report("record, wait on another stream, synchronise", time_runs(run_event, event));
	report("a host function, and synchronise", time_runs(run_host_function, nullptr));
	report("aclrtMalloc and aclrtFree", time_runs(run_unpooled, nullptr));
	verdict("pooled allocate and free", time_runs(run_pooled, nullptr) / PAIRS * 1e9, " ns",
		false, 200);
	in_a_crowd("a launch's cost beside 1,000 idle streams", IDLE_STREAMS, add_stream,
		   aclrtDestroyStream);
	in_a_crowd("a launch's cost beside 100,000 allocations", ALLOCATIONS, add_allocation,
		   aclrtFree);
	close_device();
}
