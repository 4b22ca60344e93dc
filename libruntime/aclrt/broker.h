/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Passes descriptors to the same user's other processes. A ticket names an abstract Unix socket, in
 * its high bits, and holds a random token, which the list of sockets does not show.
 */
#ifndef BROKER_H
#define BROKER_H

#include "error.h"

enum offer_kind { OFFER_MEMORY = 1, OFFER_BLOCK, OFFER_EVENT };

/* What travels with a descriptor. */
struct offer {
	uint64_t kind;
	uint64_t buffer_size;
	uint64_t offset;
	uint64_t size;
	uint64_t bound_size;
};

/* Takes over @fd. Unless @to_all, only this process and those that it allows can fetch it. */
aclError broker_offer(const void *owner, int fd, const struct offer *offer, bool to_all,
		      uint64_t *ticket);
aclError broker_allow(const char *argument, uint64_t ticket, const int32_t *pid, size_t count);
/* False if this process has no such offer. */
bool broker_withdraw(uint64_t ticket);
void broker_withdraw_all(const void *owner);
void broker_stop(void);

/* @offer has the kind that is wanted. The caller closes @fd. */
aclError broker_fetch(const char *argument, uint64_t ticket, struct offer *offer, int *fd);

#endif
