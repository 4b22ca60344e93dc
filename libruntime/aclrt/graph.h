/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A graph is its streams' work in the order of capture, which every dependency follows. So a replay
 * needs one stream and no events: it calls lists of tasks, with the host's actions between them.
 */
#ifndef GRAPH_H
#define GRAPH_H

#include "queue.h"

struct graph_node {
	size_t offset; /* in the tasks, of those that follow it */
	struct action *action;
};

struct graph {
	struct object object;
	struct device *device;
	atomic_uint streams; /* of the device's, taken for those that were captured */
	atomic_bool sealed; /* from then on only the tasks of groups change */
	char *tasks; /* on the heap until it is sealed, and then where the device reaches them */
	size_t size;
	size_t capacity;
	struct graph_node *nodes;
	size_t node_count;
};

extern struct handle_table graphs;

/* With a reference, and no handle yet; or NULL. */
struct graph *graph_create(struct device *device);
/* @extra follows the task's first 64 bytes. */
aclError graph_add_task(struct graph *graph, const struct vdavinci_task *task, const void *extra,
			size_t extra_size);
aclError graph_add_action(struct graph *graph, struct action *action);
/* Adds a task that does nothing, so that the tasks end at @size. */
aclError graph_pad(struct graph *graph, size_t size);
aclError graph_seal(struct graph *graph);

void graph_destroy(struct graph *graph);
void graphs_release(struct device *device);

aclError graph_check_device(const struct graph *graph, const struct stream *stream);
/* A sealed one, with a reference. */
aclError graph_get(aclmdlRI modelRI, struct graph **graph);

#define USE_GRAPH(name, handle)            \
	HELD struct graph *name = nullptr; \
	TRY(graph_get(handle, &name))

#endif
