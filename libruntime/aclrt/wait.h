/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Waiting for streams. */
#ifndef WAIT_H
#define WAIT_H

#include "stream.h"

struct deadline {
	uint64_t ns;
	int32_t timeout; /* as the caller gave it */
	aclError code; /* for when it passes */
};

#define FOR_EVER ((struct deadline){ VDAVINCI_NO_DEADLINE, -1 })

aclError deadline_after(int32_t timeout, aclError code, struct deadline *deadline);
aclError deadline_fail(const struct deadline *deadline);

/* Reads ASCEND_LAUNCH_BLOCKING, at load and at each aclInit(). */
void wait_configure(void);

/* Waits for the work before @position, prints its output and reports its failure. */
aclError stream_synchronize(struct stream *stream, uint64_t position, struct deadline deadline);
/* Whether the work before @position is done, for an answer to the program. */
bool stream_query(struct stream *stream, uint64_t position);
/* Waits for the work queued so far. A fault stays, for the next synchronise to report. */
aclError stream_drain(struct stream *stream);
/* False if that would be in vain, unless the program makes a further call. */
bool stream_wait_unless_stalled(struct stream *stream, uint64_t position);
/* Synchronises if ASCEND_LAUNCH_BLOCKING says so. */
aclError stream_after_launch(struct stream *stream);
/* Waits for the context's streams, unless they wait for what does not come. */
void context_drain(struct context *context);

#endif
