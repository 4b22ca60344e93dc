/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The state of an event that processes share. Its records and waits are steps on the host. */
#ifndef EVENT_IPC_H
#define EVENT_IPC_H

#include "wait.h"

struct ipc_event;

aclError ipc_event_create(struct ipc_event **event);
/* Takes NULL too. Queued records and waits still work. */
void ipc_event_close(struct ipc_event *event);

aclError ipc_event_record(struct ipc_event *event, struct stream *stream);
aclError ipc_event_await(struct ipc_event *event, struct stream *stream);
bool ipc_event_is_pending(const struct ipc_event *event);
aclError ipc_event_synchronize(const struct ipc_event *event, const struct deadline *deadline);

#endif
