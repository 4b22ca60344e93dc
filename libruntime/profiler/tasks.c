// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reads the devices' records of their tasks, and gives each its names. */
#include <string.h>
#include <unistd.h>

#include "libruntime/aclrt/binary.h"
#include "libruntime/aclrt/log.h"
#include "libruntime/aclrt/trace.h"
#include "libruntime/common/host_memory.h"
#include "libruntime/common/thread.h"
#include "libruntime/model/model.h"
#include "profiler.h"
#include "recorder.h"

/* The shortest tasks take three intervals to fill a trace. */
#define TRACE_CAPACITY (1 << 15)
#define COLLECT_INTERVAL_US 4000
#define NAME_BITS 10

struct names {
	uint64_t label;
	uint64_t serial; /* of the device; never zero */
	uint32_t program, entry;
	char operator[64], kernel[128];
};

static atomic_uint attached; /* a bit for each device that has a trace, or cannot have one */
static pthread_mutex_t tasks_lock =
	PTHREAD_MUTEX_INITIALIZER; /* guards these, and changes of that */
static struct trace traces[VDAVINCI_MAX_DEVICES];
static uint64_t dropped[VDAVINCI_MAX_DEVICES];
static struct names known_names[1 << NAME_BITS];
static bool has_collector;

static const struct names *find_names(const struct device *device,
				      const struct vdavinci_task_record *task)
{
	uint64_t key = task->label ^ ((uint64_t)task->program << 32 | task->entry);
	struct names *names = &known_names[key * 0x9e3779b97f4a7c15 >> (64 - NAME_BITS)];

	if (names->label == task->label && names->serial == device->serial &&
	    names->program == task->program && names->entry == task->entry)
		return names;
	HELD struct binary *binary = binary_of_program(device, task->program);

	*names = (struct names){ task->label, device->serial, task->program, task->entry };
	host_memory_read_text(names->operator, sizeof(names->operator), task->label);
	strncpy(names->kernel, binary_kernel_name(binary, task->entry) ?: "(unloaded)",
		sizeof(names->kernel) - 1);
	return names;
}

static void record_task(const struct device *device, const struct vdavinci_task_record *task)
{
	struct profile_record record = { .type = RECORD_TASK,
					 .device = device->id,
					 .stream = task->stream,
					 task->start_ns,
					 task->end_ns,
					 task->position };
	const struct names *names;
	const char *name;

	if (task->type != VDAVINCI_TASK_LAUNCH) {
		recorder_add(record, task,
			     task->type == VDAVINCI_TASK_WAIT ? "EVENT_WAIT" : "EVENT_RECORD",
			     nullptr);
		return;
	}
	names = find_names(device, task);
	name = *names->operator ? names->operator : names->kernel;
	if (!strncmp(name, MODEL_LABEL, strlen(MODEL_LABEL)))
		name += strlen(MODEL_LABEL);
	recorder_add(record, task, name, names->kernel);
}

static void collect(void)
{
	for (size_t id = 0; id < countof(traces); id++) {
		struct trace *trace = &traces[id];
		const struct vdavinci_task_record *task;
		uint64_t lost;

		if (!trace->device)
			continue;
		/*
		 * With a limit, or a device that is faster than this would keep the lock for ever.
		 */
		for (size_t left = TRACE_CAPACITY; left && (task = trace_next(trace)); left--)
			record_task(trace->device, task);
		lost = trace_dropped(trace) - dropped[id];
		dropped[id] += lost;
		if (lost)
			recorder_count_dropped(lost);
	}
}

static void *keep_collecting(void *unused)
{
	for (;;) {
		usleep(COLLECT_INTERVAL_US);
		GUARD(&tasks_lock);
		collect();
		has_collector = attached;
		if (!has_collector)
			return nullptr;
	}
}

static void attach(struct device *device)
{
	pthread_t thread;
	int err;

	GUARD(&tasks_lock);
	if (attached >> device->id & 1 || !is_profiled_on(PROFILE_TASKS, device))
		return;
	dropped[device->id] = 0;
	err = trace_start(&traces[device->id], device, VDAVINCI_TRACE_TASKS,
			  sizeof(struct vdavinci_task_record), TRACE_CAPACITY, 0);
	attached |= 1U << device->id;
	if (err)
		LOG(ACL_ERROR, "the tasks of device %u cannot be profiled: %s", device->id,
		    strerror(-err));
	recorder_add((struct profile_record){ .type = RECORD_DEVICE,
					      .device = device->id,
					      .value = device->info.workers },
		     nullptr, device->info.soc, device->info.simd);
	if (!has_collector && !thread_start(&thread, "vdavinci-prof", keep_collecting, nullptr))
		has_collector = !pthread_detach(thread);
}

void profile_submit(const struct stream *stream)
{
	struct device *device = stream->context->device;

	if (!is_profiled_on(PROFILE_TASKS, device))
		return;
	if (!(attached >> device->id & 1))
		attach(device);
	if (is_profiled(PROFILE_CALLS))
		recorder_add((struct profile_record){ .type = RECORD_SUBMIT,
						      .device = device->id,
						      .stream = stream->ring.id,
						      monotonic_ns(),
						      .value = stream->ring.tail },
			     nullptr, nullptr, nullptr);
}

void profile_collect(void)
{
	if (!atomic_load_explicit(&attached, memory_order_relaxed))
		return;
	GUARD(&tasks_lock);
	collect();
}

void profile_forget_names(void)
{
	if (!attached)
		return;
	GUARD(&tasks_lock);
	collect();
	memset(known_names, 0, sizeof(known_names));
}

void profile_detach(uint32_t mask)
{
	profile_forget_names();
	GUARD(&tasks_lock);
	for (size_t id = 0; id < countof(traces); id++) {
		if (mask >> id & 1)
			trace_stop(&traces[id]);
	}
	attached &= ~mask;
}

/* A child has neither the traces' memory nor their thread, and collects nothing as it exits. */
static void in_child(void)
{
	attached = 0;
}

[[gnu::constructor]] static void watch_forks(void)
{
	pthread_atfork(nullptr, nullptr, in_child);
}

[[gnu::destructor]] static void collect_at_exit(void)
{
	profile_collect();
}
