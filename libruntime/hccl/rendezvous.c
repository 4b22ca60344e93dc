// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "rendezvous.h"

#include <poll.h>

#include "libruntime/common/thread.h"

struct server {
	struct network *network;
	struct job job;
	uint32_t told; /* a bit for each rank that has had the whole roster */
	uint64_t heard_at; /* 0 before the first rank */
	uint32_t timeout;
};

uint32_t rendezvous_missing(const struct job *job)
{
	uint32_t missing = 0;

	for (uint32_t rank = 0; rank < min(job->ranks, (uint32_t)MAX_RANKS); rank++)
		missing |= (uint32_t)!*job->hosts[rank].ip << rank;
	return missing;
}

static void copy_host(struct host *host, const void *data)
{
	memcpy(host, data, sizeof(*host));
	host->ip[sizeof(host->ip) - 1] = '\0';
}

bool rendezvous_take_roster(struct job *job, const struct message *message, const void *data,
			    size_t size)
{
	if (message->kind != MESSAGE_ROSTER || !token_equal(&message->token, &job->token) ||
	    size != sizeof(job->hosts))
		return false;
	for (uint32_t rank = 0; rank < job->ranks; rank++) {
		if (!*job->hosts[rank].ip)
			copy_host(&job->hosts[rank],
				  (const char *)data + rank * sizeof(struct host));
	}
	return true;
}

static void on_join(void *context, const struct message *message, const void *data, size_t size,
		    struct link *from)
{
	struct server *server = context;
	struct job *job = &server->job;

	if (!token_equal(&message->token, &job->token) || message->kind != MESSAGE_JOIN ||
	    size != sizeof(struct host) || message->number > MAX_RANKS ||
	    message->rank >= message->number)
		return;
	server->heard_at = monotonic_ns();
	job->ranks = max(job->ranks, message->number);
	copy_host(&job->hosts[message->rank], data);
	server->told |= (uint32_t)!rendezvous_missing(job) << message->rank;
	link_send(server->network, from,
		  &(struct message){ job->token, MESSAGE_ROSTER, 0, job->ranks }, job->hosts,
		  sizeof(job->hosts));
}

static bool is_finished(const struct server *server)
{
	return server->heard_at &&
	       (server->told == (1U << server->job.ranks) - 1 ||
		monotonic_ns() - server->heard_at > server->timeout * NSEC_PER_SEC);
}

static void *serve(void *argument)
{
	g_autofree struct server *server = argument;

	for (; !is_finished(server); network_progress(server->network)) {
		struct pollfd events = { network_arm(server->network), POLLIN };

		if (events.fd >= 0)
			poll(&events, 1, server->heard_at ? MSEC_PER_SEC : -1);
	}
	network_close(server->network);
	return nullptr;
}

int rendezvous_start(const struct token *token, struct host *host)
{
	g_autofree struct server *server = g_new0(struct server, 1);
	g_auto(GStrv) allowed = nullptr;
	pthread_t thread;

	server->job.token = *token;
	TRY(read_connect_timeout(&server->timeout));
	TRY(read_allowed_hosts(&allowed));
	TRY(network_open(host, g_steal_pointer(&allowed), on_join, server, &server->network));
	errno = thread_start(&thread, "hccl-root", serve, server);
	if (errno) {
		int result = FAIL_SYSTEM("start a thread");

		network_close(server->network);
		return result;
	}
	server = nullptr;
	return pthread_detach(thread);
}
