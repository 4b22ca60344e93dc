/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the environment and the rank table say. */
#ifndef HCCL_SETTINGS_H
#define HCCL_SETTINGS_H

#include <glib.h>
#include <jansson.h>
#include <netinet/in.h>

#include "call.h"
#include "kernels/step.h"

/* An empty @ip is this host, with no network. */
struct host {
	char ip[INET6_ADDRSTRLEN];
	uint16_t port;
};

/* The secret of one communicator's ranks. */
struct token {
	uint8_t bytes[32];
};

struct job {
	struct token token;
	uint32_t ranks;
	struct host hosts[MAX_RANKS];
	bool is_from_table; /* so no other host has any business with it */
};

#define CONNECT_TIMEOUT "HCCL_CONNECT_TIMEOUT"
#define EXEC_TIMEOUT "HCCL_EXEC_TIMEOUT"

/* Seconds. For the second, 0 is for ever. */
int read_connect_timeout(uint32_t *seconds);
int read_exec_timeout(uint32_t *seconds);
int read_base_port(uint32_t *port);
/* From HCCL_IF_IP or HCCL_SOCKET_IFNAME; empty without either. */
int read_own_host(struct host *host);
/* The addresses that may connect; NULL for all. */
int read_allowed_hosts(GStrv *allowed);

/* False unless it is an address. */
bool host_parse(const char *text, struct host *host);
/* Of the interface that has this address; NULL if there is none. The caller frees it. */
char *host_interface(const struct host *host);
struct sockaddr_storage host_address(const struct host *host);
struct host host_of(const struct sockaddr *address);

struct token token_derive(const struct token *from, const void *bytes, size_t size);
bool token_equal(const struct token *a, const struct token *b);

/* @text is for the caller to free. */
int read_json_file(const char *path, char **text, json_t **json);
/* rank_table.c */
int read_rank_table(const char *path, struct job *job);

#endif
