// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "plan.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#define WORKSPACE_ALIGN 64
#define FEW_LAUNCHES 16

void plan_init(struct plan *plan, const char *call, uint32_t workers)
{
	plan->call = call;
	plan->workers = workers;
	plan->status = ACLNN_SUCCESS;
	plan->records = plan->first_records;
	plan->capacity = sizeof(plan->first_records);
	plan->workspace_size = plan->workspace_peak = plan->size = plan->count = plan->field_count =
		plan->staged_count = 0;
}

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

	plan_init(plan, call, device->workers);
	plan->name = name;
	plan->soc = device->soc;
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
	return sizeof(struct record) + launch->fieldCount * sizeof(*launch->fields) +
	       ALIGN(launch->argsSize, sizeof(size_t));
}

aclnnStatus plan_finish(struct plan *plan)
{
	/* The last may stand in for an earlier one. */
	while (plan->staged_count--)
		plan_copy(plan, &plan->staged[plan->staged_count][0],
			  &plan->staged[plan->staged_count][1]);
	plan_reuse_workspace(plan, 0);
	return plan->status;
}

struct record plan_record(const struct plan *plan, size_t *cursor)
{
	const struct record *stored = (const void *)(plan->records + *cursor);
	struct record record = *stored;

	record.launch.fields = (const void *)(stored + 1);
	record.launch.args = record.launch.fields + record.launch.fieldCount;
	*cursor += record_size(&record.launch);
	return record;
}

aclnnStatus plan_end(struct plan *plan, uint64_t *workspaceSize, aclOpExecutor **executor)
{
	aclextLaunch few[FEW_LAUNCHES], *launches;
	aclnnStatus status;

	TRY(plan_finish(plan));
	launches = plan->count <= FEW_LAUNCHES ? few : calloc(plan->count, sizeof(*launches));
	if (!launches)
		return fail_memory(plan);
	for (size_t i = 0, cursor = 0; i < plan->count; i++)
		launches[i] = plan_record(plan, &cursor).launch;
	*workspaceSize = plan->workspace_peak;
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

static struct record *append(struct plan *plan, size_t size)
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
				.fieldCount = plan->field_count };
	struct record *record;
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
	*record = (struct record){ launch, kernel };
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

	if (!plan->status)
		view_lay_out_like(&view, shape);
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

void plan_protect(struct plan *plan, struct view *output, const struct view *const *inputs)
{
	for (; *inputs; inputs++) {
		if (view_may_overlap(output, *inputs))
			*output = stage(plan, output);
	}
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
