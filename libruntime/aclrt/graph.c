// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "graph.h"

#include <stdlib.h>
#include <string.h>

#include "capture.h"
#include "region.h"
#include "wait.h"

struct replay {
	struct action action;
	struct graph *graph;
};

struct handle_table graphs = HANDLE_TABLE('G');

static void graph_release(struct object *object)
{
	struct graph *graph = (struct graph *)object;

	if (graph->sealed)
		region_destroy(graph->tasks, KIND(MEMORY_INTERNAL), nullptr);
	else
		free(graph->tasks);
	for (size_t i = 0; i < graph->node_count; i++)
		object_put(graph->nodes[i].action);
	free(graph->nodes);
	object_put(graph->device);
}

struct graph *graph_create(struct device *device)
{
	struct graph *graph = object_create(sizeof(*graph), graph_release);

	if (graph)
		graph->device = object_get(device);
	return graph;
}

aclError graph_add_task(struct graph *graph, const struct vdavinci_task *task, const void *extra,
			size_t extra_size)
{
	size_t end = graph->size + task->size;
	char *slot;

	if (end > VDAVINCI_MAX_CALL_SIZE)
		return FAIL(ACL_ERROR_RT_OVER_LIMIT, "Split the work into several graphs.",
			    "a graph holds at most %u MiB of tasks", VDAVINCI_MAX_CALL_SIZE >> 20);
	if (end > graph->capacity) {
		char *grown = realloc(graph->tasks, 2 * end);

		if (!grown)
			return FAIL_NO_HOST_MEMORY();
		graph->tasks = grown;
		graph->capacity = 2 * end;
	}
	slot = memset(graph->tasks + graph->size, 0, task->size);
	memcpy(slot, task, VDAVINCI_TASK_ALIGN);
	if (extra_size)
		memcpy(slot + VDAVINCI_TASK_ALIGN, extra, extra_size);
	graph->size = end;
	return ACL_SUCCESS;
}

aclError graph_pad(struct graph *graph, size_t size)
{
	struct vdavinci_launch slot = { { VDAVINCI_TASK_NOP, 0,
					  min(size - graph->size, VDAVINCI_MAX_CALL_SIZE + 1) } };

	return size == graph->size ? ACL_SUCCESS : graph_add_task(graph, &slot.task, nullptr, 0);
}

aclError graph_add_action(struct graph *graph, struct action *action)
{
	/* It doubles at each power of two. */
	if (!(graph->node_count & (graph->node_count - 1))) {
		struct graph_node *grown =
			reallocarray(graph->nodes, 2 * graph->node_count + 1, sizeof(*grown));

		if (!grown)
			return FAIL_NO_HOST_MEMORY();
		graph->nodes = grown;
	}
	graph->nodes[graph->node_count++] = (struct graph_node){ graph->size, object_get(action) };
	return ACL_SUCCESS;
}

aclError graph_seal(struct graph *graph)
{
	void *reachable = nullptr;

	if (graph->size) {
		TRY(region_allocate(graph->device, MEMORY_INTERNAL, graph->size, 0, &reachable));
		memcpy(reachable, graph->tasks, graph->size);
	}
	free(graph->tasks);
	graph->tasks = reachable;
	graph->sealed = true;
	return ACL_SUCCESS;
}

void graph_destroy(struct graph *graph)
{
	object_put(handle_retire(&graphs, graph->object.handle));
	task_groups_release(graph);
	device_return_streams(graph->device, atomic_exchange(&graph->streams, 0));
}

void graphs_release(struct device *device)
{
	FOR_EACH_HANDLE(struct graph, graph, &graphs) {
		if (graph->device == device)
			graph_destroy(graph);
	}
}

aclError graph_check_device(const struct graph *graph, const struct stream *stream)
{
	if (graph->device == stream->context->device)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_MODEL_CONTEXT,
		    "Use a stream of the device that it was captured on.",
		    "the graph belongs to device %u, and stream to device %u", graph->device->id,
		    stream->context->device->id);
}

aclError graph_get(aclmdlRI modelRI, struct graph **graph)
{
	USE_HANDLE(struct graph, found, &graphs, modelRI);

	if (!found->sealed)
		return FAIL(ACL_ERROR_RT_MODEL_CAPTURED, "Call aclmdlRICaptureEnd() first.",
			    "modelRI is still being captured");
	*graph = object_get(found);
	return ACL_SUCCESS;
}

static aclError queue_tasks(struct graph *graph, struct stream *stream, size_t start, size_t end)
{
	struct vdavinci_call call = { { VDAVINCI_TASK_CALL, 0, sizeof(call) },
				      (uintptr_t)graph->tasks + start,
				      end - start };

	return call.size ? stream_push(stream, &call.task, graph) : ACL_SUCCESS;
}

static aclError queue_replay(struct action *action, struct stream *stream)
{
	struct graph *graph = ((struct replay *)action)->graph;
	size_t done = 0;

	for (size_t i = 0; i < graph->node_count; i++) {
		const struct graph_node *node = &graph->nodes[i];

		TRY(queue_tasks(graph, stream, done, node->offset));
		TRY(node->action->queue(node->action, stream));
		done = node->offset;
	}
	return queue_tasks(graph, stream, done, graph->size);
}

static void replay_release(struct object *object)
{
	object_put(((struct replay *)object)->graph);
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream)
{
	HELD struct replay *replay = nullptr;

	ENTER();
	USE_STREAM(target, stream);
	USE_GRAPH(graph, modelRI);
	TRY(capture_check_stream(target));
	TRY(graph_check_device(graph, target));

	replay = object_create(sizeof(*replay), replay_release);
	if (!replay)
		return FAIL_NO_HOST_MEMORY();
	replay->action.name = __func__;
	replay->action.queue = queue_replay;
	replay->graph = object_get(graph);
	TRY(stream_perform(target, &replay->action));
	return stream_after_launch(target);
}

aclError aclmdlRIDestroy(aclmdlRI modelRI)
{
	ENTER();
	USE_GRAPH(graph, modelRI);

	graph_destroy(graph);
	return ACL_SUCCESS;
}
