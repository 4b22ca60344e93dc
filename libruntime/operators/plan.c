// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "plan.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#define WORKSPACE_ALIGN 64
#define FEW_LAUNCHES 16

aclnnStatus plan_begin(struct plan *plan, const char *call, const char *name,
		       const uint64_t *workspaceSize, aclOpExecutor *const *executor)
{
	const aclextDeviceInfo *device;

	plan->records = plan->first_records;
	NN_REQUIRE(call, workspaceSize);
	NN_REQUIRE(call, executor);
	device = aclextGetDeviceInfo();
	if (!device)
		return NN_RUNTIME_FAILED(call, "find the device");

	plan->call = call;
	plan->name = name;
	plan->soc = device->soc;
	plan->workers = device->workers;
	plan->status = ACLNN_SUCCESS;
	plan->capacity = sizeof(plan->first_records);
	plan->workspace_size = plan->workspace_peak = plan->size = plan->count = plan->field_count =
		plan->staged_count = 0;
	return ACLNN_SUCCESS;
}

void plan_fini(struct plan *plan)
{
	if (plan->records != plan->first_records)
		free(plan->records);
}

static aclnnStatus fail_memory(const struct plan *plan)
{
	return NN_FAIL(plan->call, ACLNN_ERR_INNER_CREATE_EXECUTOR, "Free some host memory.",
		       "there is no memory for the launches");
}

static size_t record_size(const aclextLaunch *launch)
{
	return sizeof(*launch) + launch->fieldCount * sizeof(*launch->fields) +
	       ALIGN(launch->argsSize, sizeof(size_t));
}

aclnnStatus plan_end(struct plan *plan, uint64_t *workspaceSize, aclOpExecutor **executor)
{
	aclextLaunch few[FEW_LAUNCHES], *launches;
	aclnnStatus status;

	/* The last may stand in for an earlier one. */
	for (size_t i = plan->staged_count; i--;)
		plan_copy(plan, &plan->staged[i][0], &plan->staged[i][1]);
	TRY(plan->status);
	launches = plan->count <= FEW_LAUNCHES ? few : calloc(plan->count, sizeof(*launches));
	if (!launches)
		return fail_memory(plan);
	for (size_t i = 0, offset = 0; i < plan->count; offset += record_size(&launches[i++])) {
		const aclextLaunch *record = (const void *)(plan->records + offset);

		launches[i] = *record;
		launches[i].fields = (const void *)(record + 1);
		launches[i].args = launches[i].fields + record->fieldCount;
	}
	*workspaceSize = max(plan->workspace_size, plan->workspace_peak);
	status = aclextCreateExecutor(plan->name, launches, plan->count, *workspaceSize, executor);
	if (launches != few)
		free(launches);
	return status;
}

void plan_operand(struct plan *plan, struct vdavinci_operand *operand, const struct view *view,
		  int64_t plane_stride, int64_t row_stride, int64_t column_stride)
{
	*operand = (struct vdavinci_operand){ view->address,
					      { plane_stride, row_stride, column_stride },
					      view->type };
	plan->fields[plan->field_count++] =
		(aclextAddressField){ (size_t)&operand->address, view->tensor, view->data };
}

static aclextLaunch *append(struct plan *plan, size_t size)
{
	if (plan->size + size > plan->capacity) {
		char *grown = malloc(2 * (plan->size + size));

		if (!grown)
			return nullptr;
		memcpy(grown, plan->records, plan->size);
		plan_fini(plan);
		plan->records = grown;
		plan->capacity = 2 * (plan->size + size);
	}
	plan->count++;
	plan->size += size;
	return (void *)(plan->records + plan->size - size);
}

void plan_launch(struct plan *plan, struct builtin *kernel, uint32_t blocks, const void *args,
		 size_t args_size)
{
	aclextLaunch launch = { .blockDim = blocks,
				.argsSize = args_size,
				.fieldCount = plan->field_count },
		     *record;
	aclextAddressField *fields;

	plan->field_count = 0;
	if (!plan->status && plan->count == ACLEXT_MAX_LAUNCHES)
		plan->status = NN_INVALID(plan->call, "Split the work.",
					  "it would take more than %d launches",
					  ACLEXT_MAX_LAUNCHES);
	if (plan->status)
		return;
	if (builtin_get(kernel, &launch.function)) {
		plan->status = NN_RUNTIME_FAILED(plan->call, "load the kernel");
		return;
	}
	record = append(plan, record_size(&launch));
	if (!record) {
		plan->status = fail_memory(plan);
		return;
	}
	*record = launch;
	fields = (void *)(record + 1);
	for (size_t i = 0; i < launch.fieldCount; i++) {
		fields[i] = plan->fields[i];
		fields[i].offset -= (size_t)args;
	}
	memcpy(fields + launch.fieldCount, args, args_size);
}

struct view plan_temporary(struct plan *plan, const struct view *shape, uint32_t type)
{
	struct view view = *shape;
	int64_t elements = 1;

	view.address = plan->workspace_size;
	view.place = IN_WORKSPACE;
	view.tensor = nullptr;
	view.type = type;
	for (size_t i = view.rank; i--;) {
		view.axis[i].stride = view.axis[i].size > 1 ? elements : 0;
		if (!ckd_mul(&elements, elements, view.axis[i].size) &&
		    plan->workspace_size + elements < VDAVINCI_ADDRESS_LIMIT)
			continue;
		plan->status = plan->status ?:
				       NN_INVALID(plan->call, "Split the work.",
						  "the workspace would be larger than any memory");
		elements = 0;
	}
	plan->workspace_size += ALIGN(elements * vdavinci_type_size(type), WORKSPACE_ALIGN);
	return view;
}

struct view plan_temporary_like(struct plan *plan, const struct view *shape, uint32_t type)
{
	struct view view = plan_temporary(plan, shape, type);

	for (size_t i = 0; i < view.rank && !plan->status; i++) {
		int64_t own = labs(shape->axis[i].stride);

		view.axis[i].stride = view.axis[i].size > 1;
		for (size_t j = 0; j < view.rank; j++) {
			int64_t other = labs(shape->axis[j].stride);

			if (other < own || (other == own && j > i))
				view.axis[i].stride *= view.axis[j].size;
		}
	}
	return view;
}

void plan_reuse_workspace(struct plan *plan, uint64_t size)
{
	plan->workspace_peak = max(plan->workspace_peak, plan->workspace_size);
	plan->workspace_size = size;
}

static struct view stage(struct plan *plan, const struct view *output)
{
	struct view *pair = plan->staged[plan->staged_count++];

	pair[0] = *output;
	pair[1] = plan_temporary(plan, output, output->type);
	return pair[1];
}

void plan_protect(struct plan *plan, struct view *output, const struct view *input)
{
	if (output->place == ON_DEVICE && view_may_overlap(output, input))
		*output = stage(plan, output);
}

struct view plan_reshaped(struct plan *plan, const struct view *view, size_t rank,
			  const int64_t *sizes)
{
	struct view result = *view;

	if (view_reshape(&result, rank, sizes))
		return result;
	result = plan_temporary(plan, view, view->type);
	plan_copy(plan, &result, view);
	view_reshape(&result, rank, sizes);
	return result;
}

struct view plan_reshaped_output(struct plan *plan, const struct view *view, size_t rank,
				 const int64_t *sizes)
{
	struct view result = *view;

	if (view_reshape(&result, rank, sizes))
		return result;
	result = stage(plan, view);
	view_reshape(&result, rank, sizes);
	return result;
}

struct view plan_converted(struct plan *plan, const struct view *view, uint32_t type)
{
	return view->type == type ? *view : plan_value(plan, type, &(struct formula){ OF(view) });
}
