/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Queued work that failed, from the device's report until a call returns it. */
#ifndef FAILURE_H
#define FAILURE_H

#include "stream.h"

struct failure {
	aclError code; /* ACL_SUCCESS if there is none */
	uint64_t position; /* in its stream */
	const char *solution;
	char text[1024];
};

/* Keeps it for the stream's next synchronise, unless an earlier one is waiting. */
void failure_add(struct stream *stream, const struct failure *failure);
/* Fails with the stream's first failure before @position, once; or with the one that stopped it. */
aclError failure_report(struct stream *stream, uint64_t position);
/* Fails if a fault has stopped the stream's context. */
aclError failure_check_stopped(struct stream *stream);
/* For a stream that is going away: logs what no call has returned. */
void failure_log_unreported(struct stream *stream);
/* Makes the faults of the streams that help this one its own. */
void failure_gather_helpers(struct stream *stream);

#endif
