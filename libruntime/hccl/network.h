/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Messages between hosts, through UCX. One thread at a time may use a network and its links. */
#ifndef HCCL_NETWORK_H
#define HCCL_NETWORK_H

#include "settings.h"

/* How soon a question that has had no answer is asked again. */
#define RETRY_NS (20 * NSEC_PER_MSEC)

/* Each has the token, because UCX's own ports let anybody in. */
struct message {
	struct token token;
	uint32_t kind;
	uint32_t rank; /* of the sender */
	uint64_t number;
};

struct network;

struct link {
	struct host host;
	struct ucp_ep *endpoint;
	bool is_broken;
};

/* @from lasts for the call, and is only for an answer. */
typedef void message_handler(void *context, const struct message *message, const void *data,
			     size_t size, struct link *from);

/* Listens at @host, and sets its port if that is 0. Takes over @allowed, which is NULL for all. */
int network_open(struct host *host, GStrv allowed, message_handler *handler, void *context,
		 struct network **network);
/* Sends what is left, if that takes no more than a few seconds. */
void network_drain(struct network *network);
/* Drains it first. Takes NULL too. */
void network_close(struct network *network);
/* Handles what has come. True if anything happened. */
bool network_progress(struct network *network);
/* Whether all messages have left. */
bool network_is_drained(const struct network *network);
/* A descriptor to poll before the next progress; -1 if there is no time for that. */
int network_arm(struct network *network);
/* The latest host that the allow-list has kept out; empty if there was none. */
const char *network_refused(const struct network *network);

/* Starts to connect, unless it is connected and not broken. */
void link_connect(struct network *network, struct link *link);
/* @data has to last until the network is drained, or the peer has answered. */
void link_send(struct network *network, struct link *link, const struct message *message,
	       const void *data, size_t size);

#endif
