// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Executors: the launches that an operator's first call planned, for its second to queue. */
#include <stdlib.h>
#include <string.h>

#include "libruntime/common/handle.h"
#include "meta.h"
#include "uapi/vdavinci_ring.h"

#define MAX_LAUNCHES 65536

struct executor {
	struct object object;
	const char *name;
	uint64_t workspace_size;
	atomic_bool repeatable;
	size_t launch_count;
	aclextLaunch launches[]; /* what they point to follows them */
};

static struct handle_table executors = HANDLE_TABLE('X');

static aclnnStatus fail_executor(const char *call, const aclOpExecutor *handle)
{
	if (!handle)
		return NN_NULL(call, "executor");
	return NN_INVALID(call,
			  "Get a new one for each run, or call aclSetAclOpExecutorRepeatable().",
			  "executor (%p) has been run or destroyed already, or never was one",
			  handle);
}

static bool is_valid(const aclextLaunch *launch)
{
	if (launch->argsSize > VDAVINCI_MAX_ARGS_SIZE || (launch->argsSize && !launch->args) ||
	    launch->workspaceFieldCount > launch->argsSize / sizeof(uint64_t) ||
	    (launch->workspaceFieldCount && !launch->workspaceFields))
		return false;
	for (size_t i = 0; i < launch->workspaceFieldCount; i++) {
		if (launch->workspaceFields[i] > launch->argsSize - sizeof(uint64_t))
			return false;
	}
	return true;
}

static const void *append(char **end, const void *bytes, size_t size)
{
	void *copy = *end;

	if (size)
		memcpy(copy, bytes, size);
	*end += ALIGN(size, sizeof(size_t));
	return copy;
}

aclnnStatus aclextCreateExecutor(const char *name, const aclextLaunch *launches, size_t launchCount,
				 uint64_t workspaceSize, aclOpExecutor **executor)
{
	size_t size = sizeof(struct executor) + launchCount * sizeof(*launches);
	HELD struct executor *created = nullptr;
	char *end;

	NN_REQUIRE(__func__, name);
	NN_REQUIRE(name, executor);
	for (size_t i = 0; i < launchCount; i++) {
		if (i == MAX_LAUNCHES || !launches || !is_valid(&launches[i]))
			return NN_INVALID(name, "See aclnn/aclnn_ext.h.", "launch %zu is invalid",
					  i);
		size += ALIGN(launches[i].argsSize, sizeof(size_t)) +
			launches[i].workspaceFieldCount * sizeof(size_t);
	}

	created = object_create(size, nullptr);
	if (created) {
		created->name = name;
		created->workspace_size = workspaceSize;
		created->launch_count = launchCount;
		end = (char *)&created->launches[launchCount];
	}
	for (size_t i = 0; created && i < launchCount; i++) {
		aclextLaunch *copy = &created->launches[i];

		*copy = launches[i];
		copy->args = append(&end, copy->args, copy->argsSize);
		copy->workspaceFields = append(&end, copy->workspaceFields,
					       copy->workspaceFieldCount * sizeof(size_t));
	}
	if (!created || !handle_publish(&executors, &created->object))
		return NN_FAIL(name, ACLNN_ERR_INNER_CREATE_EXECUTOR,
			       "Run or destroy unused executors.",
			       "there is no memory for an executor");
	*executor = created->object.handle;
	return ACLNN_SUCCESS;
}

static aclError queue(const char *name, const aclextLaunch *launch, void *workspace,
		      aclrtStream stream)
{
	char patched[VDAVINCI_MAX_ARGS_SIZE];
	const void *args = launch->args;

	if (launch->workspaceFieldCount)
		args = memcpy(patched, args, launch->argsSize);
	for (size_t i = 0; i < launch->workspaceFieldCount; i++) {
		uint64_t address;

		memcpy(&address, patched + launch->workspaceFields[i], sizeof(address));
		address += (uintptr_t)workspace;
		memcpy(patched + launch->workspaceFields[i], &address, sizeof(address));
	}
	return aclextLaunchOperator(name, launch->function, launch->blockDim, args,
				    launch->argsSize, stream);
}

aclnnStatus aclextRunExecutor(const char *name, void *workspace, uint64_t workspaceSize,
			      aclOpExecutor *executor, aclrtStream stream)
{
	HELD struct executor *found = handle_find(&executors, executor);
	HELD struct executor *spent = nullptr;

	NN_REQUIRE(__func__, name);
	if (!found)
		return fail_executor(name, executor);
	if (found->name != name && strcmp(found->name, name) != 0)
		return NN_INVALID(name, "Call the operator that planned it.", "executor is %s's",
				  found->name);
	if (found->workspace_size)
		NN_REQUIRE(name, workspace);
	if (workspaceSize < found->workspace_size)
		return NN_INVALID(name, "Allocate the size that the first call gave.",
				  "workspaceSize is %lu, and %lu bytes are needed", workspaceSize,
				  found->workspace_size);
	if (!found->repeatable) {
		spent = handle_retire(&executors, executor);
		if (!spent)
			return fail_executor(name, executor);
	}

	for (size_t i = 0; i < found->launch_count; i++) {
		if (queue(found->name, &found->launches[i], workspace, stream))
			return NN_RUNTIME_FAILED(name, "queue the kernel");
	}
	return ACLNN_SUCCESS;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor)
{
	HELD struct executor *found = handle_find(&executors, executor);

	if (!found)
		return fail_executor(__func__, executor);
	found->repeatable = true;
	return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor)
{
	HELD struct executor *retired = handle_retire(&executors, executor);

	return retired ? ACLNN_SUCCESS : fail_executor(__func__, executor);
}
