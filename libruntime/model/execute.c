// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Runs a model. All runs share its work memory, so each is ordered after the one before. */
#include <string.h>

#include "dataset.h"
#include "libruntime/aclrt/queue.h"
#include "libruntime/aclrt/region.h"
#include "libruntime/aclrt/wait.h"
#include "model.h"

static aclError bind_buffers(struct model *model, uint32_t gear, const struct dataset *dataset,
			     bool outputs)
{
	const struct signature *signature = model->signature;
	const char *kind = outputs ? "output" : "input";
	size_t first = outputs ? signature->inputs : 0,
	       count = outputs ? signature->outputs : signature->inputs;
	size_t expected = count + (!outputs && signature->dynamism);
	aclError mismatch = outputs ? ACL_ERROR_MODEL_OUTPUT_NOT_MATCH :
				      ACL_ERROR_MODEL_INPUT_NOT_MATCH;

	if (dataset->count != expected)
		return FAIL(mismatch, "Add a buffer for each that the model's description lists.",
			    "the %s dataset has %zu buffers, and the model has %zu %ss", kind,
			    dataset->count, expected, kind);
	for (size_t i = 0; i < count; i++) {
		const struct om_tensor *tensor = signature_tensor(signature, gear, first + i);
		size_t size = aclGetDataBufferSizeV2(dataset->buffers[i]);
		void *data = aclGetDataBufferAddr(dataset->buffers[i]);
		LOCATION location = {};

		if (size < tensor->size)
			return FAIL(
				mismatch, "Allocate the size that the model's description gives.",
				"the buffer of %s %zu, \"%s\", has %zu bytes, and %lu are needed",
				kind, i, signature->strings + tensor->name, size, tensor->size);
		model->addresses[OM_FIRST_TENSOR + first + i] = (uintptr_t)data;
		if (!tensor->size)
			continue;
		TRY(region_locate(outputs ? "an output" : "an input", data, tensor->size,
				  &location));
		if (!location_is_on(&location, model->device))
			return region_fail(
				outputs ? "an output" : "an input", data, model->device,
				"Pass memory from aclrtMalloc(), on the model's device.");
	}
	return ACL_SUCCESS;
}

static aclError semaphore(struct stream *stream, uint16_t type, const uint64_t *word,
			  uint64_t value)
{
	struct vdavinci_semaphore task = semaphore_task(
		type, type == VDAVINCI_TASK_SIGNAL ? VDAVINCI_SIGNAL_ALWAYS : 0, word, value);

	return stream_submit(stream, &task.task, nullptr, 0);
}

static aclError hand_over(struct stream *from, struct stream *to, const uint64_t *word,
			  uint64_t *count)
{
	TRY(semaphore(from, VDAVINCI_TASK_SIGNAL, word, *count + 1));
	return semaphore(to, VDAVINCI_TASK_WAIT, word, ++*count);
}

static aclError queue_launches(const struct model *model, const struct piece *piece,
			       struct stream *stream, bool captured)
{
	const char *next = model_tasks(model) + piece->offset, *end = next + piece->size;
	struct vdavinci_call call = { { VDAVINCI_TASK_CALL, 0, sizeof(call) },
				      (uintptr_t)next,
				      piece->size };
	char args[VDAVINCI_MAX_ARGS_SIZE];

	/* A graph is a call itself, and calls do not nest. */
	if (!piece->fields && !captured)
		return stream_submit(stream, &call.task, nullptr, 0);
	while (next < end) {
		const struct vdavinci_launch *task = (const void *)next;

		memcpy(args, task + 1, task->args_size);
		for (size_t i = piece->first_field; i < piece->first_field + piece->fields; i++)
			add_to_address(args + model->fields[i].offset,
				       model->addresses[model->fields[i].space]);
		TRY(stream_submit(stream, &task->task, args, task->args_size));
		next += task->task.size;
	}
	return ACL_SUCCESS;
}

/* The order of the pieces is a valid one for a single stream, which is what a graph replays on. */
static aclError queue_piece(struct model *model, const struct piece *piece, struct stream *main,
			    bool captured)
{
	uint32_t number = captured ? 0 : piece->stream;
	struct stream *stream = number ? model->streams[number] : main;

	if (piece->kind == OM_LAUNCH)
		return queue_launches(model, piece, stream, captured);
	if (captured)
		return ACL_SUCCESS;
	if (piece->kind == OM_JOIN)
		return hand_over(stream, main, &model->words->joins[number],
				 &model->queued.joins[number]);
	stream->helps = main->object.handle;
	main->has_helpers = true;
	return hand_over(main, stream, &model->words->forks[number], &model->queued.forks[number]);
}

static aclError queue_run(struct model *model, const aclmdlDataset *input,
			  const aclmdlDataset *output, struct stream *stream)
{
	static const struct dataset none;
	HELD struct dataset *inputs = handle_find(&datasets, input);
	const bool captured = stream->capture;
	const struct program *program;
	uint32_t gear;

	USE_HANDLE(struct dataset, outputs, &datasets, output);
	if (!inputs && (input || model->signature->inputs))
		return FAIL_HANDLE("input", input);
	TRY(find_gear(model->signature, &(inputs ?: &none)->gear, &gear));
	program = &model->programs[gear];

	GUARD(&model->lock);
	TRY(bind_buffers(model, gear, inputs ?: &none, false));
	TRY(bind_buffers(model, gear, outputs, true));
	if (!captured && model->last_stream != stream->object.handle)
		TRY(semaphore(stream, VDAVINCI_TASK_WAIT, &model->words->runs, model->queued.runs));
	for (size_t i = 0; i < program->count; i++)
		TRY(queue_piece(model, &program->pieces[i], stream, captured));
	if (captured)
		return ACL_SUCCESS;
	TRY(semaphore(stream, VDAVINCI_TASK_SIGNAL, &model->words->runs, model->queued.runs + 1));
	model->queued.runs++;
	model->last_stream = stream->object.handle;
	model->last_position = stream->ring.tail;
	return ACL_SUCCESS;
}

static aclError check_device(const struct model *model, const struct context *context)
{
	if (model->device == context->device)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_MODEL_CONTEXT, "Load the model once on each device.",
		    "the model is on device %u, and the current one is %u", model->device->id,
		    context->device->id);
}

aclError aclmdlExecute(uint32_t modelId, const aclmdlDataset *input, aclmdlDataset *output)
{
	ENTER();
	USE_MODEL(model, modelId);
	USE_CONTEXT(context);
	TRY(check_device(model, context));

	GUARD(&model->blocking_lock);
	TRY(queue_run(model, input, output, *model->streams));
	return stream_synchronize(*model->streams, (*model->streams)->ring.tail, FOR_EVER);
}

aclError aclmdlExecuteAsync(uint32_t modelId, const aclmdlDataset *input, aclmdlDataset *output,
			    aclrtStream stream)
{
	ENTER();
	USE_MODEL(model, modelId);
	USE_STREAM(target, stream);
	TRY(check_device(model, target->context));

	TRY(queue_run(model, input, output, target));
	return stream_after_launch(target);
}
