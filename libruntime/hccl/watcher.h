/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A rank's thread, for a communicator and those made from it. It wakes streams for what other
 * processes have posted, finds ranks that are late or gone, and speaks with other hosts. It sleeps
 * while nothing is queued.
 */
#ifndef HCCL_WATCHER_H
#define HCCL_WATCHER_H

#include "comm.h"

struct watcher {
	struct object object;
	pthread_t thread;
	int wakeups; /* an eventfd */
	atomic_bool is_asleep;
	atomic_bool has_network;

	pthread_mutex_t lock; /* guards the rest */
	GPtrArray *comms; /* the thread ends with the last */
	struct job job;
	struct network *network; /* NULL without other hosts */
	struct link links[MAX_RANKS], root;
	bool has_roster;
};

int watcher_create(const struct job *job, struct watcher **watcher);
/* The communicator gets a reference to it. */
int watcher_add(struct watcher *watcher, struct comm *comm);
void watcher_remove(struct comm *comm);
void watcher_wake(struct watcher *watcher);

/* remote.c. The first four take the watcher's lock. */
int remote_listen(struct watcher *watcher, uint32_t rank);
/* Asks the root for the job's hosts, before the watcher has a communicator. */
int remote_join(struct watcher *watcher, uint32_t rank, const struct host *root,
		uint64_t deadline_ns, uint32_t *missing);
/* The remote ranks that it has yet to meet. */
uint32_t remote_missing(struct comm *comm);
/* Sends what its device has posted, since the program may be about to end. */
void remote_flush(struct comm *comm);
/* Sends what is new. True while there is more to do. */
bool remote_forward(struct comm *comm);

#endif
