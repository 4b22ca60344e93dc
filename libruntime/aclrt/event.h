/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef EVENT_H
#define EVENT_H

#include "capture.h"

struct event {
	struct object object;
	struct device *device;
	uint32_t flags; /* ACL_EVENT_* */
	struct ipc_event *ipc; /* with ACL_EVENT_IPC, which uses none of the rest */

	pthread_mutex_t lock; /* guards the rest; taken before a stream's locks */
	struct marker
		*marker; /* of the latest record, if any; an EXTERNAL event keeps one for good */
	struct capture_point point; /* of the latest record, if that was captured */
};

extern struct handle_table events;

/* Takes over @ipc, which may be NULL. */
aclError event_create(struct device *device, uint32_t flags, struct ipc_event *ipc,
		      aclrtEvent *handle);
void events_release(struct device *device);

#endif
