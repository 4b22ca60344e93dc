// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "program.h"

#include "uapi/vdavinci_ring.h"

thread_local const char *vdtf_call;

/* Their addresses stand in for tensors. */
static const char tags[BASES];

struct view based_view(enum base base, const void *offset, uint32_t type, size_t rank,
		       const int64_t *sizes)
{
	struct view view = view_shaped(rank, sizes);

	view.address = (uintptr_t)offset;
	view.tensor = (const aclTensor *)&tags[base];
	view.place = ON_DEVICE;
	view.type = type;
	for (int64_t stride = 1; rank--; stride *= sizes[rank])
		view.axis[rank].stride = sizes[rank] > 1 ? stride : 0;
	return view;
}

aclError program_begin(struct program *program)
{
	const aclextDeviceInfo *device = aclextGetDeviceInfo();

	if (!device)
		return ACL_ERROR_RT_CONTEXT_NULL;
	plan_fini(&program->plan);
	plan_init(&program->plan, vdtf_call, device->workers);
	program->tokens = 0;
	return ACL_SUCCESS;
}

aclError program_end(struct program *program, uint32_t tokens)
{
	TRY(plan_finish(&program->plan));
	program->tokens = tokens;
	return ACL_SUCCESS;
}

aclError run_begin(struct program_run *run, size_t extra)
{
	return aclextMemPoolMallocAsync((void **)&run->workspace,
					run->program->plan.workspace_peak + extra, run->stream);
}

aclError run_until(struct program_run *run, size_t count)
{
	for (; run->queued < count; run->queued++) {
		const aclextLaunch launch = plan_record(&run->program->plan, &run->cursor).launch;
		alignas(uint64_t) char args[VDAVINCI_MAX_ARGS_SIZE];

		memcpy(args, launch.args, launch.argsSize);
		for (const aclextAddressField *field = launch.fields;
		     field < launch.fields + launch.fieldCount; field++)
			add_to_address(
				args + field->offset,
				(uintptr_t)(field->tensor ?
						    run->bases[(const char *)field->tensor - tags] :
						    run->workspace));
		TRY(aclextLaunchOperator(vdtf_call, launch.function, launch.blockDim, args,
					 launch.argsSize, run->stream));
	}
	return ACL_SUCCESS;
}

void run_end(struct program_run *run)
{
	if (run->workspace)
		aclextMemPoolFreeAsync(run->workspace, run->stream);
}
