/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the runtime tells the profiler. Each call is cheap while nothing is profiled. */
#ifndef PROFILER_H
#define PROFILER_H

#include "format.h"
#include "libruntime/aclrt/stream.h"

extern atomic_uint profiled_topics; /* enum profile_topic */
extern atomic_uint profiled_devices; /* a bit for each id */

static inline bool is_profiled(enum profile_topic topic)
{
	return atomic_load_explicit(&profiled_topics, memory_order_relaxed) & topic;
}

static inline bool is_profiled_on(enum profile_topic topic, const struct device *device)
{
	return is_profiled(topic) && profiled_devices >> device->id & 1;
}

/* Each ends now. */
void profile_call(const char *name, uint64_t start_ns);
void profile_copy(uint64_t bytes, uint64_t start_ns);
/* Whenever the device's allocated bytes change. */
void profile_memory(const struct device *device, uint64_t allocated);

/*
 * These are in tasks.c. The first is for a task that is about to be queued, while tasks are
 * profiled.
 */
void profile_submit(const struct stream *stream);
/* Records the tasks that have ended, so that a crash cannot lose them. */
void profile_collect(void);
/* The same, before kernels or labels go away. */
void profile_forget_names(void);
/* The same, and ends the traces of the devices in @mask. */
void profile_detach(uint32_t mask);

#endif
