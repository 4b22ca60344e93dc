// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Lists a graph's work. */
#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "binary.h"
#include "graph.h"
#include "libruntime/common/json_text.h"

static json_t *describe_task(const struct graph *graph, const struct vdavinci_task *task)
{
	const struct vdavinci_launch *launch = (const void *)task;
	HELD struct binary *binary = nullptr;
	char name[256];

	if (task->type != VDAVINCI_TASK_LAUNCH)
		return json_pack("{s:s, s:s}", "type", "write", "name", "aclrtValueWrite");
	binary = binary_of_program(graph->device, launch->program);
	snprintf(name, sizeof(name), "%s",
		 binary_kernel_name(binary, launch->entry) ?: "(unloaded)");
	make_printable(name);
	return json_pack("{s:s, s:o, s:i, s:i}", "type", "kernel", "name", json_text(name),
			 "blockDim", launch->blocks, "argsSize", launch->args_size);
}

static aclError describe(aclmdlRI modelRI, json_t **list)
{
	size_t node = 0;
	int err = 0;

	USE_GRAPH(graph, modelRI);
	*list = json_array();
	for (size_t offset = 0; !err && (offset < graph->size || node < graph->node_count);) {
		const struct vdavinci_task *task;

		if (node < graph->node_count && graph->nodes[node].offset == offset) {
			err = json_array_append_new(*list,
						    json_pack("{s:s, s:s}", "type", "host", "name",
							      graph->nodes[node++].action->name));
			continue;
		}
		task = (const void *)(graph->tasks + offset);
		if (task->type != VDAVINCI_TASK_NOP)
			err = json_array_append_new(*list, describe_task(graph, task));
		offset += task->size;
	}
	return err || !*list ? FAIL_NO_HOST_MEMORY() : ACL_SUCCESS;
}

aclError aclmdlRIDebugPrint(aclmdlRI modelRI)
{
	json_auto_t *list = nullptr;

	ENTER();
	TRY(describe(modelRI, &list));
	for (size_t i = 0; i < json_array_size(list); i++) {
		printf("%zu ", i);
		json_dumpf(json_array_get(list, i), stdout, 0);
		putchar('\n');
	}
	fflush(stdout);
	return ACL_SUCCESS;
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char *path)
{
	json_auto_t *list = nullptr;

	ENTER();
	REQUIRE(path);
	TRY(describe(modelRI, &list));
	if (json_dump_file(list, path, JSON_INDENT(2)))
		return FAIL(ACL_ERROR_RT_FILE_WRITE, "Name a file that can be written.",
			    "path %s: %s", path, strerror(errno));
	return ACL_SUCCESS;
}
