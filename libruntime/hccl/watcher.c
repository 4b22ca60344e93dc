// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "watcher.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "libruntime/common/thread.h"

/* A device polls a word for about as long by itself. */
#define TICK_NS NSEC_PER_MSEC
#define NETWORK_TICK_NS (50 * NSEC_PER_USEC)
/* So that a loop of calls needs no system call to wake it. */
#define LINGER_NS (20 * NSEC_PER_MSEC)
/* A remote rank's last messages come over another connection than the one that is seen to break. */
#define FAREWELL_NS (200 * NSEC_PER_MSEC)

static bool has_died(const struct comm *comm, uint32_t rank, uint64_t waited_ns)
{
	const struct peer *peer = &comm->peers[rank];

	if (comm->remote >> rank & 1)
		return comm->watcher->links[peer->job_rank].is_broken && waited_ns > FAREWELL_NS;
	return poll(&(struct pollfd){ peer->process, POLLIN }, 1, 0) > 0;
}

/* What a lane waits for: each of @ranks has to bring a counter up to @needed. */
struct demand {
	uint32_t ranks;
	size_t counter; /* its offset in a segment */
	uint64_t needed;
	const char *what;
};

static bool is_late(const struct comm *comm, uint32_t rank, const struct demand *demand)
{
	return counter_read((const void *)((const char *)head_of(comm, rank) + demand->counter)) <
	       demand->needed;
}

static void blame(struct comm *comm, uint32_t late, const struct demand *demand, uint64_t waited_ns)
{
	g_autofree char *names = nullptr;

	FOR_EACH_RANK(rank, late) {
		const struct segment_head *head = head_of(comm, rank);
		const bool is_dead = has_died(comm, rank, waited_ns);
		const enum rank_state state = head->state;

		/* It may have posted just before it left. */
		if (!is_late(comm, rank, demand))
			return;
		if (state == RANK_FAILED)
			comm_fail(comm, HCCL_E_REMOTE, "rank %u has given up: %.*s", rank,
				  FAILURE_SIZE - 1, head->failure);
		else if (state == RANK_CLOSED || is_dead)
			comm_fail(comm, HCCL_E_REMOTE,
				  "rank %u has %s, and rank %u is waiting for it in %s", rank,
				  state == RANK_CLOSED ? "destroyed its communicator" : "died",
				  comm->rank, demand->what);
	}
	if (!comm->timeout || waited_ns < comm->timeout * NSEC_PER_SEC)
		return;
	names = rank_names(late);
	comm_fail(comm, HCCL_E_TIMEOUT,
		  "rank %u has waited in %s for %s, for " EXEC_TIMEOUT "'s %u s", comm->rank,
		  demand->what, names, comm->timeout);
}

/* @progress changes whenever its device gets on. Returns whether the lane is in use. */
static bool watch_lane(struct comm *comm, struct lane *lane, uint64_t progress, bool is_done,
		       const struct demand *demand, uint64_t now)
{
	uint32_t late = 0;

	if (progress != lane->progress || is_done) {
		const bool has_moved = progress != lane->progress;

		lane->progress = progress;
		lane->progress_at = is_done ? 0 : now;
		return has_moved;
	}
	lane->progress_at = lane->progress_at ?: now;
	FOR_EACH_RANK(rank, demand->ranks)
		late |= (uint32_t)is_late(comm, rank, demand) << rank;
	if (late) {
		blame(comm, late, demand, now - lane->progress_at);
		return true;
	}
	if (lane->woken_for != progress + lane->queued)
		comm_for_each_stream(comm, aclextStreamWake);
	lane->woken_for = progress + lane->queued;
	lane->progress_at = now;
	return true;
}

#define OFFSET(counters, channel) \
	(offsetof(struct segment_head, counters) + (channel) * sizeof(struct counter))

static bool watch_sends(struct comm *comm, uint32_t rank, uint64_t now)
{
	const struct segment_head *head = head_of(comm, comm->rank);
	const uint64_t delivered = counter_read(&head->delivered[rank]),
		       offered = counter_read(&head->offered[rank]),
		       posted = counter_read(&head->posted[PAIR(rank)]);
	struct lane *lane = &comm->peers[rank].sends;

	return watch_lane(comm, lane, posted + offered + delivered, delivered == lane->queued,
			  &(struct demand){ 1U << rank, OFFSET(taken, PAIR(comm->rank)),
					    offered > delivered ? offered : posted - !!posted,
					    "a send" },
			  now);
}

static bool watch_comm(struct comm *comm, uint64_t now)
{
	const struct segment_head *head = head_of(comm, comm->rank);
	uint64_t posted = counter_read(&head->posted[COLLECTIVE]),
		 taken = counter_read(&head->taken[COLLECTIVE]);
	bool is_active = comm->remote && remote_forward(comm);

	if (!comm->is_registered || comm_check(comm))
		return is_active;
	is_active |= watch_lane(comm, &comm->collectives, posted + taken,
				taken == comm->collectives.queued,
				&(struct demand){ others(comm), OFFSET(posted, COLLECTIVE), posted,
						  "a collective" },
				now);
	for (uint32_t rank = 0; rank < comm->ranks; rank++) {
		struct peer *peer = &comm->peers[rank];

		taken = counter_read(&head->taken[PAIR(rank)]);
		is_active |=
			watch_lane(comm, &peer->receives, taken, taken == peer->receives.queued,
				   &(struct demand){ 1U << rank, OFFSET(posted, PAIR(comm->rank)),
						     taken + 1, "a receive" },
				   now);
		is_active |= watch_sends(comm, rank, now);
	}
	return is_active;
}

/* False once there is no communicator. @events gets the network's descriptor. */
static bool look(struct watcher *watcher, uint64_t *active_at, struct pollfd *events)
{
	const uint64_t now = monotonic_ns();
	bool is_active;

	GUARD(&watcher->lock);
	if (!watcher->comms->len)
		return false;
	is_active = watcher->network &&
		    (network_progress(watcher->network) || !network_is_drained(watcher->network));
	for (guint i = 0; i < watcher->comms->len; i++)
		is_active |= watch_comm(watcher->comms->pdata[i], now);
	events->fd = watcher->network ? network_arm(watcher->network) : -1;
	if (is_active || (watcher->network && events->fd < 0))
		*active_at = now;
	return true;
}

static void *watch(void *argument)
{
	struct watcher *watcher = argument;
	struct pollfd events[] = { { watcher->wakeups, POLLIN }, { -1, POLLIN } };
	uint64_t active_at = monotonic_ns();

	for (;;) {
		/* Before the look, so that a call which it misses sees this. */
		watcher->is_asleep = monotonic_ns() - active_at > LINGER_NS;
		if (!look(watcher, &active_at, &events[1]))
			return nullptr;
		if (monotonic_ns() - active_at <= LINGER_NS)
			watcher->is_asleep = false;
		ppoll(events, countof(events),
		      watcher->is_asleep ?
			      nullptr :
			      &(struct timespec){ 0, watcher->has_network ? NETWORK_TICK_NS :
									    TICK_NS },
		      nullptr);
		if (events->revents && !eventfd_read(watcher->wakeups, &(eventfd_t){}))
			active_at = monotonic_ns();
	}
}

void watcher_wake(struct watcher *watcher)
{
	if (watcher->is_asleep)
		eventfd_write(watcher->wakeups, 1);
}

static void watcher_release(struct object *object)
{
	struct watcher *watcher = (struct watcher *)object;

	network_close(watcher->network);
	if (watcher->wakeups >= 0)
		close(watcher->wakeups);
	g_ptr_array_unref(watcher->comms);
	pthread_mutex_destroy(&watcher->lock);
}

int watcher_create(const struct job *job, struct watcher **watcher)
{
	struct watcher *created = *watcher = object_create(sizeof(*created), watcher_release);

	if (!created)
		return FAIL_NO_MEMORY();
	pthread_mutex_init(&created->lock, nullptr);
	created->comms = g_ptr_array_new();
	created->job = *job;
	created->wakeups = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return created->wakeups < 0 ? FAIL_SYSTEM("make an eventfd") : 0;
}

int watcher_add(struct watcher *watcher, struct comm *comm)
{
	GUARD(&watcher->lock);
	errno = watcher->comms->len ? 0 : thread_start(&watcher->thread, "hccl", watch, watcher);
	if (errno)
		return FAIL_SYSTEM("start a thread");
	comm->watcher = object_get(watcher);
	g_ptr_array_add(watcher->comms, comm);
	return eventfd_write(watcher->wakeups, 1);
}

void watcher_remove(struct comm *comm)
{
	struct watcher *watcher = comm->watcher;
	bool was_last;

	if (!watcher)
		return;
	remote_flush(comm);
	pthread_mutex_lock(&watcher->lock);
	was_last = g_ptr_array_remove_fast(watcher->comms, comm) && !watcher->comms->len;
	pthread_mutex_unlock(&watcher->lock);
	if (!was_last)
		return;
	eventfd_write(watcher->wakeups, 1);
	pthread_join(watcher->thread, nullptr);
	GUARD(&watcher->lock);
	network_close(g_steal_pointer(&watcher->network));
}
