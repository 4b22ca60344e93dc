// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Keeps the copies of segments up to date, between hosts. */
#include <sys/eventfd.h>
#include <unistd.h>

#include "rendezvous.h"
#include "watcher.h"

static void send_to(struct comm *comm, uint32_t rank, enum message_kind kind, uint64_t number,
		    const void *data, size_t size)
{
	link_send(comm->watcher->network, &comm->watcher->links[comm->peers[rank].job_rank],
		  &(struct message){ comm->token, kind, comm->rank, number }, data, size);
}

static void set_counter(struct counter *counter, uint64_t value)
{
	__atomic_store_n(&counter->value, value, __ATOMIC_RELEASE);
}

static void take_slot(struct comm *comm, const struct message *message, uint32_t channel,
		      const void *data, size_t size)
{
	const struct segment *segment = comm->peers[message->rank].segment;

	if (size > sizeof(struct slot_header) + slot_size(comm->ranks, channel))
		return;
	memcpy(segment_slot(segment, channel, message->number), data, size);
	set_counter(&segment->head->posted[channel], message->number);
}

static void take_message(struct comm *comm, const struct message *message, const void *data,
			 size_t size)
{
	struct segment_head *head = head_of(comm, message->rank);

	switch ((enum message_kind)message->kind) {
	case MESSAGE_HELLO:
		send_to(comm, message->rank, MESSAGE_WELCOME, 0, nullptr, 0);
		break;
	case MESSAGE_WELCOME:
		comm->welcomed |= 1U << message->rank;
		break;
	case MESSAGE_COLLECTIVE:
		take_slot(comm, message, COLLECTIVE, data, size);
		break;
	case MESSAGE_PAIR:
		take_slot(comm, message, PAIR(comm->rank), data, size);
		break;
	case MESSAGE_TAKEN:
		set_counter(&head->taken[PAIR(comm->rank)], message->number);
		break;
	case MESSAGE_STATE:
		if (size)
			memcpy(head->failure, data, min(size, sizeof(head->failure)));
		head->state = message->number;
		break;
	case MESSAGE_JOIN:
	case MESSAGE_ROSTER:
		break;
	}
}

static void on_message(void *context, const struct message *message, const void *data, size_t size,
		       struct link *)
{
	struct watcher *watcher = context;

	watcher->has_roster |= rendezvous_take_roster(&watcher->job, message, data, size);
	for (guint i = 0; i < watcher->comms->len; i++) {
		struct comm *comm = watcher->comms->pdata[i];

		if (token_equal(&comm->token, &message->token) && message->rank < comm->ranks &&
		    comm->remote >> message->rank & 1)
			take_message(comm, message, data, size);
	}
}

static void forward_slots(struct comm *comm, struct lane *lane, uint32_t channel, uint32_t ranks)
{
	const struct segment *own = comm->peers[comm->rank].segment;

	while (lane->forwarded < counter_read(&own->head->posted[channel])) {
		const struct slot_header *slot = segment_slot(own, channel, ++lane->forwarded);

		FOR_EACH_RANK(rank, ranks)
			send_to(comm, rank,
				channel == COLLECTIVE ? MESSAGE_COLLECTIVE : MESSAGE_PAIR,
				lane->forwarded, slot, sizeof(*slot) + slot->used);
	}
}

static void greet(struct comm *comm)
{
	struct watcher *watcher = comm->watcher;

	/* An earlier answer may have been lost with a connection that failed. This one is sure. */
	FOR_EACH_RANK(rank, comm->welcomed & ~comm->answered)
		send_to(comm, rank, MESSAGE_WELCOME, 0, nullptr, 0);
	comm->answered = comm->welcomed;
	if (monotonic_ns() - comm->greeted_at < RETRY_NS)
		return;
	comm->greeted_at = monotonic_ns();
	FOR_EACH_RANK(rank, comm->remote & ~comm->welcomed) {
		const uint32_t job_rank = comm->peers[rank].job_rank;

		watcher->links[job_rank].host = watcher->job.hosts[job_rank];
		link_connect(watcher->network, &watcher->links[job_rank]);
		send_to(comm, rank, MESSAGE_HELLO, 0, nullptr, 0);
	}
}

bool remote_forward(struct comm *comm)
{
	const struct segment_head *head = head_of(comm, comm->rank);
	const enum rank_state state = head->state;

	if (comm->answered != comm->remote) {
		greet(comm);
		return true;
	}
	forward_slots(comm, &comm->collectives, COLLECTIVE, comm->remote);
	FOR_EACH_RANK(rank, comm->remote) {
		struct peer *peer = &comm->peers[rank];
		const uint64_t taken = counter_read(&head->taken[PAIR(rank)]);

		forward_slots(comm, &peer->sends, PAIR(rank), 1U << rank);
		/* Or a sender whose count was wrong would take that for success. */
		if (peer->receives.forwarded != taken && !comm_check(comm))
			send_to(comm, rank, MESSAGE_TAKEN, taken, nullptr, 0);
		peer->receives.forwarded = taken;
		if (state != RANK_LIVE && !comm->has_told_state)
			send_to(comm, rank, MESSAGE_STATE, state, head->failure,
				sizeof(head->failure));
	}
	comm->has_told_state = state != RANK_LIVE;
	return false;
}

void remote_flush(struct comm *comm)
{
	struct watcher *watcher = comm->watcher;

	if (!comm->remote)
		return;
	GUARD(&watcher->lock);
	if (!watcher->network || comm->answered != comm->remote)
		return;
	remote_forward(comm);
	network_drain(watcher->network);
	eventfd_write(watcher->wakeups, 1);
}

uint32_t remote_missing(struct comm *comm)
{
	GUARD(&comm->watcher->lock);
	return comm->remote & ~comm->answered;
}

int remote_listen(struct watcher *watcher, uint32_t rank)
{
	g_auto(GStrv) allowed = nullptr;
	struct job *job = &watcher->job;

	TRY(read_allowed_hosts(&allowed));
	if (job->is_from_table) {
		g_auto(GStrv) listed = allowed;

		allowed = g_new0(char *, job->ranks + 1);
		for (uint32_t i = 0, count = 0; i < job->ranks; i++) {
			if (!listed ||
			    g_strv_contains((const char *const *)listed, job->hosts[i].ip))
				allowed[count++] = g_strdup(job->hosts[i].ip);
		}
	}
	GUARD(&watcher->lock);
	watcher->has_network = true;
	return network_open(&job->hosts[rank], g_steal_pointer(&allowed), on_message, watcher,
			    &watcher->network);
}

int remote_join(struct watcher *watcher, uint32_t rank, const struct host *root,
		uint64_t deadline_ns, uint32_t *missing)
{
	const struct job *job = &watcher->job;

	GUARD(&watcher->lock);
	watcher->root.host = *root;
	for (uint64_t asked_at = 0; (*missing = rendezvous_missing(job)) || !watcher->has_roster;
	     usleep(1000)) {
		if (monotonic_ns() >= deadline_ns)
			break;
		if (monotonic_ns() - asked_at > RETRY_NS) {
			asked_at = monotonic_ns();
			link_connect(watcher->network, &watcher->root);
			link_send(watcher->network, &watcher->root,
				  &(struct message){ job->token, MESSAGE_JOIN, rank, job->ranks },
				  &job->hosts[rank], sizeof(struct host));
		}
		network_progress(watcher->network);
	}
	if (watcher->has_roster)
		return 0;
	return FAIL(
		HCCL_E_TIMEOUT,
		"Keep the caller of HcclGetRootInfo() running, and put this host in its HCCL_WHITELIST_FILE.",
		"the root at %s, port %u, has not answered rank %u within " CONNECT_TIMEOUT,
		root->ip, root->port, rank);
}
