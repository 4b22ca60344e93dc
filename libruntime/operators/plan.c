// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "plan.h"

#define WORKSPACE_ALIGN 64

aclnnStatus plan_begin(struct plan *plan, const char *call, const uint64_t *workspaceSize,
		       aclOpExecutor *const *executor)
{
	const aclextDeviceInfo *device;

	NN_REQUIRE(call, workspaceSize);
	NN_REQUIRE(call, executor);
	device = aclextGetDeviceInfo();
	if (!device)
		return NN_RUNTIME_FAILED(call, "find the device");

	plan->call = call;
	plan->soc = device->soc;
	plan->workers = device->workers;
	plan->workspace_size = 0;
	plan->count = 0;
	return ACLNN_SUCCESS;
}

aclnnStatus plan_end(struct plan *plan, const char *name, uint64_t *workspaceSize,
		     aclOpExecutor **executor)
{
	*workspaceSize = plan->workspace_size;
	return aclextCreateExecutor(name, plan->launch, plan->count, plan->workspace_size,
				    executor);
}

union kernel_args *plan_next_args(struct plan *plan)
{
	plan->launch[plan->count] = (aclextLaunch){
		.args = &plan->args[plan->count],
		.workspaceFields = plan->workspace_fields[plan->count],
	};
	return &plan->args[plan->count];
}

void plan_operand(struct plan *plan, struct vdavinci_operand *operand, const struct view *view,
		  int64_t plane_stride, int64_t row_stride, int64_t column_stride)
{
	aclextLaunch *launch = &plan->launch[plan->count];

	*operand = (struct vdavinci_operand){ view->address,
					      { plane_stride, row_stride, column_stride },
					      view->type };
	if (view->in_workspace)
		plan->workspace_fields[plan->count][launch->workspaceFieldCount++] =
			(const char *)&operand->address - (const char *)launch->args;
}

aclnnStatus plan_launch(struct plan *plan, struct builtin *kernel, uint32_t blocks,
			size_t args_size)
{
	aclextLaunch *launch = &plan->launch[plan->count++];

	launch->blockDim = blocks;
	launch->argsSize = args_size;
	if (builtin_get(kernel, &launch->function))
		return NN_RUNTIME_FAILED(plan->call, "load the kernel");
	return ACLNN_SUCCESS;
}

struct view plan_temporary(struct plan *plan, const struct view *like)
{
	struct view view = *like;
	int64_t elements = 1;

	for (size_t i = view.rank; i--; elements *= view.axis[i].size)
		view.axis[i].stride = view.axis[i].size > 1 ? elements : 0;
	view.address = plan->workspace_size;
	view.in_workspace = true;
	plan->workspace_size += ALIGN(elements * vdavinci_type_size(view.type), WORKSPACE_ALIGN);
	return view;
}
