/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the environment and the rank table say. */
#ifndef HCCL_SETTINGS_H
#define HCCL_SETTINGS_H

#include <glib.h>
#include <jansson.h>

#include "call.h"
#include "host.h"
#include "kernels/step.h"
#include "token.h"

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

/* @text is for the caller to free. */
int read_json_file(const char *path, char **text, json_t **json);
/* rank_table.c */
int read_rank_table(const char *path, struct job *job);

#endif
