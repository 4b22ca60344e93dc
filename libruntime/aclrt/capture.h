/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Capturing streams' work into a graph, and what is forbidden meanwhile. */
#ifndef CAPTURE_H
#define CAPTURE_H

#include "graph.h"

#define MAX_CAPTURED_STREAMS 64

/* A place in a capture: for each of its streams, how much of that one's work comes before it. */
struct capture_point {
	uint64_t capture; /* its serial; 0 for none */
	uint32_t seen[MAX_CAPTURED_STREAMS];
};

/* Each is false if the stream is not being captured, and else takes the work. */
bool capture_task(struct stream *stream, const struct vdavinci_task *task, const void *extra,
		  size_t extra_size, aclError *result);
bool capture_action(struct stream *stream, struct action *action, aclError *result);
bool capture_record(struct stream *stream, struct capture_point *point);
/* Makes the stream wait for the point, and draws it into the capture if need be. */
aclError capture_join(struct stream *stream, const struct capture_point *point);
/* For a stream that has been destroyed. */
void capture_forget(struct stream *stream);
void task_groups_release(const struct graph *graph);

/*
 * Each fails if a capture forbids the call: on that stream, on any of the context's, or by its
 * mode.
 */
aclError capture_check_stream(const struct stream *stream);
aclError capture_check_context(const struct context *context);
aclError capture_check_call(const char *what);
/* For a call that needs an event's record to be a real one. */
aclError capture_fail_event(void);

#endif
