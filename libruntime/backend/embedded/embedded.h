/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef EMBEDDED_H
#define EMBEDDED_H

#include "device_model/client.h"
#include "libruntime/backend/backend.h"
#include "stats_file.h"

struct embedded_connection {
	struct connection base;
	struct vd_client client;
	struct stats_file stats;
	struct mutex lock; /* guards @handles */
	struct idr handles;
};

int embedded_map(struct connection *connection, uint64_t offset, size_t size, int protection,
		 void **address);
void embedded_unmap(void *address, size_t size);

#endif
