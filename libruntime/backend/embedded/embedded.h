/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef EMBEDDED_H
#define EMBEDDED_H

#include "device_model/buffer.h"
#include "device_model/client.h"
#include "libruntime/backend/backend.h"
#include "stats_file.h"

struct embedded_connection {
	struct connection base;
	struct vd_client client;
	struct stats_file stats;
	bool shares_health;
	LIST_ENTRY(embedded_connection) link; /* while it is open */
	struct mutex lock; /* guards @handles */
	struct idr handles;
};

struct embedded_buffer {
	struct vd_buffer base;
	struct kref ref;
	bool registered; /* the memory is the program's */
	int fd; /* the memfd that holds it, once it is exported or imported; else -1 */
};

static inline struct embedded_connection *from_base(struct connection *connection)
{
	return container_of(connection, struct embedded_connection, base);
}

static inline struct embedded_connection *from_client(struct vd_client *client)
{
	return container_of(client, struct embedded_connection, client);
}

static inline struct vd_client *embedded_client(struct connection *connection)
{
	return &from_base(connection)->client;
}

static inline struct embedded_buffer *embedded_buffer(struct vd_buffer *buffer)
{
	return container_of(buffer, struct embedded_buffer, base);
}

/* With one reference, and no memory yet; or NULL. */
struct embedded_buffer *embedded_buffer_create(u64 size, u32 flags);

/* Between these, nothing in the process touches any buffer's memory, or maps it again. */
void embedded_freeze(void);
void embedded_thaw(void);

int embedded_map(struct connection *connection, uint64_t offset, size_t size, int protection,
		 void **address);
void embedded_unmap(void *address, size_t size);
int embedded_share(struct connection *from, uint32_t handle, struct connection *to,
		   uint32_t *shared);
int embedded_export(struct connection *connection, uint32_t handle, int *fd);
int embedded_import(struct connection *connection, int fd, uint32_t *handle);

#endif
