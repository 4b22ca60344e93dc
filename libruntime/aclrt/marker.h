/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A word that one stream signals, and that streams of any device, or the host, wait for. */
#ifndef MARKER_H
#define MARKER_H

#include "stream.h"

struct marker {
	struct object object;
	struct marker_page *page;
	uint64_t *word; /* zero at first, and followed by a timestamp */
	aclrtEvent event; /* whose it is, if any's */
	atomic_bool is_left_to_program; /* a step's, that waits for a subscriber or a value */

	pthread_mutex_t lock; /* guards the rest */
	aclrtStream source; /* of the latest signal; a handle, since the stream holds the marker */
	uint64_t position; /* after that signal */
};

aclError marker_create(struct device *device, struct marker **marker);
void markers_release(struct device *device);

/* For actions. @flags are VDAVINCI_SIGNAL_*. */
aclError marker_signal(struct marker *marker, struct stream *stream, uint64_t value,
		       uint16_t flags);
aclError marker_await(struct marker *marker, struct stream *stream, uint64_t value);

/* The stream of its latest signal, with a reference; NULL if that is gone, or there was none. */
struct stream *marker_source(struct marker *marker, uint64_t *position);
bool marker_is_pending(struct marker *marker);
/* The one that the stream is waiting for now, with a reference; or NULL. */
struct marker *marker_awaited_by(struct stream *stream);
/* Whether the stream has yet to get past a wait for a marker of @event. */
bool marker_is_ahead(struct stream *stream, aclrtEvent event);
/* Whether the stream is waiting for something that only a further call could bring about. */
bool marker_stalls(struct stream *stream);

#endif
