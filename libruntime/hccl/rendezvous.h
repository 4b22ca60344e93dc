/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Where ranks that have only the root's address learn each other's. */
#ifndef HCCL_RENDEZVOUS_H
#define HCCL_RENDEZVOUS_H

#include "network.h"

enum message_kind {
	MESSAGE_JOIN, /* the number of ranks; a struct host */
	MESSAGE_ROSTER, /* the root's number of ranks; a struct host for each, empty until it joins
			 */
	MESSAGE_HELLO,
	MESSAGE_WELCOME,
	MESSAGE_COLLECTIVE, /* a round; its slot */
	MESSAGE_PAIR,
	MESSAGE_TAKEN, /* a round */
	MESSAGE_STATE, /* an enum rank_state; the failure's text */
};

/* Serves on a thread of its own, until all have the roster. Sets the port of @host. */
int rendezvous_start(const struct token *token, struct host *host);
/* For a rank's message handler. False if the message is not a roster of that job. */
bool rendezvous_take_roster(struct job *job, const struct message *message, const void *data,
			    size_t size);
/* A bit for each rank whose host is not known. */
uint32_t rendezvous_missing(const struct job *job);

#endif
