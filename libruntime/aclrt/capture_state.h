/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What capture.c and task_group.c share. */
#ifndef CAPTURE_STATE_H
#define CAPTURE_STATE_H

#include "capture.h"

struct capture {
	LIST_ENTRY(capture) link;
	uint64_t serial;
	aclmdlRICaptureMode mode;
	pthread_t thread; /* that began it */
	struct graph *graph;
	bool invalid; /* it has lost work, and cannot give a graph */

	uint32_t member_count;
	struct member {
		struct stream *stream; /* NULL once it is destroyed; the first began the capture */
		struct capture_point now;
	} members[MAX_CAPTURED_STREAMS];

	/* The task group that is open, if any. */
	const struct stream *group_stream;
	size_t group_start;
	size_t group_tasks;
	/* If set, this is no real capture: it collects the new tasks of that group. */
	struct task_group *updating;
};

/* Guards all captures, and changes to a stream's pointer to one. */
extern pthread_mutex_t capture_lock;

/* These need that lock. */
aclError capture_begin(struct stream *stream, aclmdlRICaptureMode mode,
		       struct task_group *updating);
/* Frees it, and gives the caller its reference to the graph. */
struct graph *capture_end(struct capture *capture);
aclError capture_fail_absent(void);

#endif
