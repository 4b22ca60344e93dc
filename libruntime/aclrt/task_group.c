// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Tasks of a graph that can be replaced. They change in place, so a queued replay sees the new
 * ones.
 */
#include <string.h>

#include "capture_state.h"

/* An operator's arguments vary in size with its shapes. */
#define ROOM_PER_TASK (sizeof(struct vdavinci_launch) + VDAVINCI_MAX_ARGS_SIZE)

struct task_group {
	struct object object;
	struct graph *graph;
	size_t offset;
	size_t size;
};

static struct handle_table task_groups = HANDLE_TABLE('g');

static void group_release(struct object *object)
{
	object_put(((struct task_group *)object)->graph);
}

void task_groups_release(const struct graph *graph)
{
	FOR_EACH_HANDLE(struct task_group, group, &task_groups) {
		if (group->graph == graph)
			object_put(handle_retire(&task_groups, group->object.handle));
	}
}

static aclError fail_status(const char *cause)
{
	return FAIL(ACL_ERROR_STREAM_TASK_GROUP_STATUS,
		    "Pair each begin with one end, on one stream.", "%s", cause);
}

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);
	GUARD(&capture_lock);
	struct capture *capture = target->capture;

	if (!capture || capture->updating)
		return capture_fail_absent();
	if (capture->group_stream)
		return fail_status("a task group is open already");
	capture->group_stream = target;
	capture->group_start = capture->graph->size;
	capture->group_tasks = 0;
	return ACL_SUCCESS;
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp *handle)
{
	HELD struct task_group *group = nullptr;

	ENTER();
	REQUIRE(handle);
	USE_STREAM(target, stream);
	GUARD(&capture_lock);
	struct capture *capture = target->capture;

	if (!capture || capture->group_stream != target)
		return fail_status("stream has no open task group");
	group = object_create(sizeof(*group), group_release);
	if (!group)
		return FAIL_NO_HOST_MEMORY();
	group->graph = object_get(capture->graph);
	group->offset = capture->group_start;
	group->size = capture->group_tasks * ROOM_PER_TASK;
	TRY(graph_pad(capture->graph, group->offset + group->size));
	capture->group_stream = nullptr;
	return PUBLISH(&task_groups, group, handle);
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp handle)
{
	ENTER();
	USE_STREAM(target, stream);
	USE_HANDLE(struct task_group, group, &task_groups, handle);
	USE_GRAPH(graph, group->graph->object.handle);
	TRY(graph_check_device(graph, target));
	GUARD(&capture_lock);

	return capture_begin(target, ACL_MODEL_RI_CAPTURE_MODE_RELAXED, group);
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream)
{
	HELD struct task_group *group = nullptr;
	HELD struct graph *collected = nullptr;
	bool whole;

	ENTER();
	USE_STREAM(target, stream);
	GUARD(&capture_lock);
	struct capture *capture = target->capture;

	if (!capture || !capture->updating)
		return fail_status("stream is not updating a task group");
	group = object_get(capture->updating);
	whole = !capture->invalid;
	collected = capture_end(capture);

	if (!whole || collected->size > group->size)
		return FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT_UPDATE_OP,
			    "Queue the same calls as in the capture.",
			    "the new tasks do not fit in the group, which keeps its old ones");
	TRY(graph_pad(collected, group->size));
	if (group->size)
		memcpy(group->graph->tasks + group->offset, collected->tasks, group->size);
	return ACL_SUCCESS;
}
