// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Turns a file's steps into tasks for this device. */
#include <stdlib.h>
#include <string.h>

#include "libruntime/aclrt/launch.h"
#include "libruntime/aclrt/region.h"
#include "model.h"

#define LABEL_SIZE 64

struct builder {
	struct model *model;
	const struct om *om;
	size_t size, launches, fields; /* so far */
};

/* The tiling for the fewest workers that are at least the device's, or else for the most. */
static const struct om_program *choose_program(const struct om *om, uint32_t gear, uint32_t workers)
{
	const struct om_program *best = nullptr;

	for (const struct om_program *each = om->programs;
	     each < om->programs + om->count[OM_PROGRAMS]; each++) {
		if (each->gear == gear &&
		    (!best || (best->workers < workers ?
				       each->workers > best->workers :
				       each->workers >= workers && each->workers < best->workers)))
			best = each;
	}
	return best;
}

static size_t task_size(const struct om_launch *launch)
{
	return sizeof(struct vdavinci_launch) +
	       ALIGN((size_t)launch->args_size, VDAVINCI_TASK_ALIGN);
}

static aclError build_task(struct builder *builder, const struct om_launch *launch,
			   struct piece *piece)
{
	struct model *model = builder->model;
	const struct om *om = builder->om;
	const struct om_kernel *kernel = &om->kernels[launch->kernel];
	struct vdavinci_launch *task = (void *)(model_tasks(model) + builder->size);
	char *label = model->labels + builder->launches++ * LABEL_SIZE, *args = (char *)(task + 1);
	const char *name = om->strings + launch->name;
	size_t room = LABEL_SIZE - sizeof(MODEL_LABEL), length = strlen(name);
	struct launch request = { .blocks = launch->blocks,
				  .args = args,
				  .args_size = launch->args_size,
				  .operator = label };

	/* The end of a long name says the most. */
	stpcpy(stpcpy(label, MODEL_LABEL), name + length - min(length, room));
	make_printable(label);
	TRY(aclrtBinaryGetFunction(model->binaries[kernel->binary], om->strings + kernel->name,
				   &request.function));
	TRY(launch_describe(model->device, &request, task));
	memcpy(args, om->arguments + launch->args, launch->args_size);

	*piece = (struct piece){ OM_LAUNCH, piece->stream, builder->size, task_size(launch),
				 builder->fields };
	builder->size += piece->size;
	for (const struct om_field *field = om->fields + launch->first_field;
	     field < om->fields + launch->first_field + launch->fields; field++) {
		if (field->space < OM_FIRST_TENSOR)
			add_to_address(args + field->offset, model->addresses[field->space]);
		else
			model->fields[piece->first_field + piece->fields++] = *field;
	}
	builder->fields += piece->fields;
	return ACL_SUCCESS;
}

static aclError build_program(struct builder *builder, const struct om_program *source,
			      struct program *program)
{
	program->pieces = calloc(source->steps + 1UL, sizeof(*program->pieces));
	if (!program->pieces)
		return FAIL_NO_HOST_MEMORY();
	for (size_t i = 0; i < source->steps; i++) {
		const struct om_step *step = &builder->om->steps[source->first_step + i];
		struct piece piece = { step->kind, step->stream },
			     *last = program->count ? &program->pieces[program->count - 1] :
						      nullptr;

		if (step->kind == OM_LAUNCH)
			TRY(build_task(builder, &builder->om->launches[step->launch], &piece));
		if (last && last->kind == OM_LAUNCH && piece.kind == OM_LAUNCH &&
		    last->stream == piece.stream && !last->fields && !piece.fields &&
		    last->size + piece.size <= VDAVINCI_MAX_CALL_SIZE)
			last->size += piece.size;
		else
			program->pieces[program->count++] = piece;
	}
	return ACL_SUCCESS;
}

aclError model_build_programs(struct model *model, const struct om *om)
{
	const uint32_t workers = model->device->public_info.workers;
	struct builder total = {}, builder = { model, om };

	for (uint32_t gear = 0; gear < om->header->gears; gear++) {
		const struct om_program *program = choose_program(om, gear, workers);

		for (const struct om_step *step = om->steps + program->first_step;
		     step < om->steps + program->first_step + program->steps; step++) {
			if (step->kind != OM_LAUNCH)
				continue;
			total.size += task_size(&om->launches[step->launch]);
			total.fields += om->launches[step->launch].fields;
			total.launches++;
		}
	}
	TRY(region_allocate(model->device, MEMORY_INTERNAL,
			    ALIGN(sizeof(*model->words), VDAVINCI_TASK_ALIGN) + total.size, 0,
			    (void **)&model->words));
	model->programs = calloc(om->header->gears + 1UL, sizeof(*model->programs));
	model->labels = calloc(total.launches + 1, LABEL_SIZE);
	model->fields = calloc(total.fields + 1, sizeof(*model->fields));
	if (!model->programs || !model->labels || !model->fields)
		return FAIL_NO_HOST_MEMORY();
	for (uint32_t gear = 0; gear < om->header->gears; gear++)
		TRY(build_program(&builder, choose_program(om, gear, workers),
				  &model->programs[gear]));
	return ACL_SUCCESS;
}
