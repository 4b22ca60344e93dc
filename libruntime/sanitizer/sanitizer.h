/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the runtime tells the sanitizer. Call these only while is_sanitizing().
 *
 * The sanitizer holds each task back from the device, and runs one at a time: as soon as its stream
 * allows, or with a seed for shuffling as late as the program allows. The device records the task's
 * accesses, which are checked against the order that the program has asked for. So a finding never
 * depends on timing.
 */
#ifndef SANITIZER_H
#define SANITIZER_H

#include "libruntime/aclrt/copy.h"

extern atomic_bool sanitizer_is_on;

static inline bool is_sanitizing(void)
{
	return atomic_load_explicit(&sanitizer_is_on, memory_order_relaxed);
}

#define SANITIZE(hook, ...) (is_sanitizing() ? sanitize_##hook(__VA_ARGS__) : (void)0)

/* Reads the environment, once, before the first device is opened. */
void sanitizer_start(void);
/* As the program's call begins, before it holds any lock. */
void sanitize_call(const char *name);
void sanitize_device_closed(const struct device *device);

void sanitize_stream_created(struct stream *stream);
void sanitize_stream_destroyed(struct stream *stream);
/* The task is in the ring, up to its tail, and has not been published. */
void sanitize_submitted(struct stream *stream, const struct vdavinci_task *task);
/* In the place of the ring's own wait. */
int sanitize_wait(struct ring *ring, uint64_t position, uint64_t deadline_ns);
void sanitize_discarded(struct ring *ring, enum vdavinci_discard_scope scope, uint64_t position);
/* The program has learnt that the stream's work before @position is done. */
void sanitize_synchronized(struct stream *stream, uint64_t position);
/* The host is about to let the stream go on; and has done so. */
void sanitize_host_signal(struct stream *stream);
void sanitize_doorbell(void);
/* Another process is waiting, so nothing can be put off. */
void sanitize_hurry(void);
/* The stream waits for a value at @address; or with @arrived, has seen it. */
void sanitize_value_wait(struct stream *stream, const void *address, bool arrived);

void sanitize_allocated(const struct region *region);
void sanitize_freed(const struct region *region, bool by_reset);
/* In the stream's order. A size of 0 is a free. */
void sanitize_pooled(struct stream *stream, const void *pointer, size_t size);
/* Another process may write it from now on. */
void sanitize_exported(struct buffer *buffer);
/* A copy on the calling thread, of which at least one end is device memory. */
void sanitize_copy(const struct copy *copy);

/* What the program has to destroy. @kind is such as "stream", and lasts. */
void sanitize_created(const char *kind, const void *handle, size_t bytes);
void sanitize_destroyed(const void *handle);

#endif
