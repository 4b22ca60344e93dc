// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Executors: the launches that an operator's first call planned, for its second to queue. */
#include <stdlib.h>
#include <string.h>

#include "libruntime/common/handle.h"
#include "meta.h"
#include "uapi/vdavinci_ring.h"

struct executor {
	struct object object;
	const char *name;
	uint64_t workspace_size;
	atomic_bool repeatable;
	size_t launch_count;
	aclextLaunch launches[]; /* what they point to follows them */
};

static struct handle_table executors = DESCRIPTOR_TABLE('X');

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
	    launch->fieldCount > launch->argsSize / sizeof(uint64_t) ||
	    (launch->fieldCount && !launch->fields))
		return false;
	for (size_t i = 0; i < launch->fieldCount; i++) {
		if (launch->fields[i].offset > launch->argsSize - sizeof(uint64_t))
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
		if (i == ACLEXT_MAX_LAUNCHES || !launches || !is_valid(&launches[i]))
			return NN_INVALID(name, "See aclnn/aclnn_ext.h.", "launch %zu is invalid",
					  i);
		size += ALIGN(launches[i].argsSize, sizeof(size_t)) +
			launches[i].fieldCount * sizeof(aclextAddressField);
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
		copy->fields =
			append(&end, copy->fields, copy->fieldCount * sizeof(aclextAddressField));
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

	for (size_t i = 0; i < launch->fieldCount; i++) {
		if (launch->fields[i].tensor)
			continue;
		if (args != patched)
			args = memcpy(patched, args, launch->argsSize);
		add_to_address(patched + launch->fields[i].offset, (uintptr_t)workspace);
	}
	return aclextLaunchOperator(name, launch->function, launch->blockDim, args,
				    launch->argsSize, stream);
}

aclnnStatus aclextRunExecutor(const char *name, void *workspace, uint64_t workspaceSize,
			      aclOpExecutor *executor, aclrtStream stream)
{
	NN_WATCH(name);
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

static aclnnStatus move_tensor(const char *call, aclOpExecutor *executor, const aclTensor *tensor,
			       void *addr)
{
	HELD struct executor *found = handle_find(&executors, executor);
	bool used = false;
	aclextTensorInfo info;

	if (!found)
		return fail_executor(call, executor);
	NN_REQUIRE(call, addr);
	TRY(aclextReadTensor(call, "tensor", tensor, &info));
	if (!found->repeatable)
		return NN_INVALID(call, "Call aclSetAclOpExecutorRepeatable() first.",
				  "executor is not repeatable");
	for (size_t i = 0; i < found->launch_count; i++) {
		const aclextLaunch *launch = &found->launches[i];

		for (size_t j = 0; j < launch->fieldCount; j++) {
			aclextAddressField *field = (aclextAddressField *)&launch->fields[j];

			if (field->tensor != tensor)
				continue;
			add_to_address((char *)launch->args + field->offset,
				       (uintptr_t)addr - (uintptr_t)field->data);
			field->data = addr;
			used = true;
		}
	}
	if (!used && found->launch_count)
		return NN_INVALID(call, "Pass the handle that the first call got.",
				  "%s does not access tensor", found->name);
	return aclSetRawTensorAddr((aclTensor *)tensor, addr);
}

static aclnnStatus move_member(const char *call, aclOpExecutor *executor, size_t relativeIndex,
			       const aclTensorList *tensors, void *addr)
{
	const aclTensor *const *members;
	size_t count;

	TRY(aclextReadTensorList(call, "tensors", tensors, &members, &count));
	if (relativeIndex >= count)
		return NN_INVALID(call, "Count from 0.",
				  "relativeIndex is %zu, and there are %zu tensors", relativeIndex,
				  count);
	return move_tensor(call, executor, members[relativeIndex], addr);
}

#define MOVES(kind)                                                                               \
	aclnnStatus aclSet##kind##TensorAddr(aclOpExecutor *executor, size_t index,               \
					     aclTensor *tensor, void *addr)                       \
	{                                                                                         \
		return move_tensor(__func__, executor, tensor, addr);                             \
	}                                                                                         \
	aclnnStatus aclSetDynamic##kind##TensorAddr(aclOpExecutor *executor, size_t irIndex,      \
						    size_t relativeIndex, aclTensorList *tensors, \
						    void *addr)                                   \
	{                                                                                         \
		return move_member(__func__, executor, relativeIndex, tensors, addr);             \
	}

MOVES()
MOVES(Input)
MOVES(Output)
