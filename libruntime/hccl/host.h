/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Hosts' addresses, and this one's interfaces. */
#ifndef HCCL_HOST_H
#define HCCL_HOST_H

#include <netinet/in.h>

/* An empty @ip is this host, with no network. */
struct host {
	char ip[INET6_ADDRSTRLEN];
	uint16_t port;
};

/* False unless it is an address. */
bool host_parse(const char *text, struct host *host);
/*
 * The first IPv4 address of an interface in @choice, a list of prefixes. After = they are whole
 * names, and after ^ they are the ones to leave out.
 */
bool host_choose(const char *choice, struct host *host);
/* Of the interface that has this address; NULL if there is none. The caller frees it. */
char *host_interface(const struct host *host);
struct sockaddr_storage host_address(const struct host *host);
struct host host_of(const struct sockaddr *address);

#endif
