/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_TASK_H
#define VD_TASK_H

#include "stream.h"

enum vd_task_outcome {
	VD_TASK_ABSENT, /* the tail has moved back */
	VD_TASK_FINISHED, /* or failed */
	VD_TASK_LAUNCHED, /* its blocks are ready to run */
	VD_TASK_WAITING,
	VD_TASK_CORRUPT,
};

/* Both are for the worker that owns the stream. */
enum vd_task_outcome vd_task_start(struct vd_stream *stream);
void vd_task_retire(struct vd_stream *stream);

#endif
