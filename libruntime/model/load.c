// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Loading and unloading models. */
#include <stdlib.h>
#include <string.h>

#include "libruntime/aclrt/failure.h"
#include "libruntime/aclrt/region.h"
#include "libruntime/aclrt/wait.h"
#include "model.h"

/* Memory that the caller provides. Without a pointer, the model allocates its own. */
struct lent {
	void *pointer;
	size_t size;
};

struct load_config {
	struct object object;
	size_t type;
	char *path;
	void *model;
	size_t model_size;
	struct lent lent[OM_FIRST_TENSOR];
};

static struct handle_table models = HANDLE_TABLE('O'), configs = HANDLE_TABLE('o');

static void model_release(struct object *object)
{
	struct model *model = (struct model *)object;

	for (size_t i = 0; i < OM_MAX_STREAMS && model->streams[i]; i++) {
		stream_destroy(model->streams[i]);
		object_put(model->streams[i]);
	}
	for (size_t i = 0; i < model->binary_count; i++)
		aclrtBinaryUnLoad(model->binaries[i]);
	for (size_t i = 0; i < OM_FIRST_TENSOR; i++)
		region_destroy(model->owned[i], KIND(MEMORY_DEVICE), nullptr);
	region_destroy(model->words, KIND(MEMORY_INTERNAL), nullptr);
	for (size_t i = 0; model->programs && i < model->signature->gears; i++)
		free(model->programs[i].pieces);
	free(model->programs);
	free((void *)model->binaries);
	free(model->labels);
	free(model->fields);
	free(model->addresses);
	pthread_mutex_destroy(&model->lock);
	pthread_mutex_destroy(&model->blocking_lock);
	object_put(model->signature);
	object_put(model->device);
}

aclError model_get(uint32_t id, struct model **model)
{
	FOR_EACH_HANDLE(struct model, each, &models) {
		if (each->id == id) {
			*model = object_get(each);
			return ACL_SUCCESS;
		}
	}
	return FAIL(ACL_ERROR_INVALID_MODEL_ID,
		    "Pass what a load returned, before the model is unloaded or its device reset.",
		    "modelId %u is not a loaded model", id);
}

void models_release(struct device *device)
{
	FOR_EACH_HANDLE(struct model, model, &models) {
		if (model->device == device)
			object_put(handle_retire(&models, model->object.handle));
	}
}

static aclError check_chip(const struct om *om, const struct device *device)
{
	const char *wanted = om->header->soc, *chip = device->public_info.soc;

	if (!strcmp(wanted, chip) ||
	    (!strcmp(wanted, OM_ANY_910) && !strncmp(chip, wanted, strlen(wanted))))
		return ACL_SUCCESS;
	return FAIL(
		ACL_ERROR_PARSE_MODEL,
		"Convert it with this chip as --soc_version, or choose the device's chip with VDAVINCI_SOC.",
		"the model is for %s, and device %u is %s", wanted, device->id, chip);
}

static aclError find_memory(struct model *model, enum om_space space, size_t size, struct lent lent)
{
	const char *name = space == OM_IN_WORK ? "workPtr" : "weightPtr";
	LOCATION location = {};

	if (!size)
		return ACL_SUCCESS;
	if (!lent.pointer) {
		TRY(region_allocate(model->device, MEMORY_DEVICE, size, 0, &model->owned[space]));
		model->addresses[space] = (uintptr_t)model->owned[space];
		return ACL_SUCCESS;
	}
	if (lent.size < size || (uintptr_t)lent.pointer % sizeof(uint64_t))
		return FAIL(ACL_ERROR_INVALID_PARAM,
			    "Allocate what aclmdlQuerySize() gives, with aclrtMalloc().",
			    "%s has %zu bytes, and the model needs %zu that are aligned to 8", name,
			    lent.size, size);
	TRY(region_locate(name, lent.pointer, size, &location));
	if (!location_is_on(&location, model->device))
		return region_fail(name, lent.pointer, model->device,
				   "Pass memory from aclrtMalloc(), on the current device.");
	model->addresses[space] = (uintptr_t)lent.pointer;
	return ACL_SUCCESS;
}

static aclError create_streams(struct model *model, const struct om *om, struct context *context)
{
	uint32_t last = 0;

	for (size_t i = 0; i < om->count[OM_STEPS]; i++)
		last = max(last, om->steps[i].stream);
	for (uint32_t i = 0; i <= last; i++) {
		aclrtStream handle;

		TRY(stream_create(context, 0, 0, &handle));
		TRY(stream_get(handle, true, &model->streams[i]));
	}
	return ACL_SUCCESS;
}

static aclError load(const struct om *om, const struct lent lent[OM_FIRST_TENSOR],
		     uint32_t *modelId)
{
	static atomic_uint last_id;
	HELD struct model *model = nullptr;
	size_t weights = om->count[OM_WEIGHTS];

	REQUIRE(modelId);
	USE_CONTEXT(context);
	TRY(check_chip(om, context->device));
	model = object_create(sizeof(*model), model_release);
	if (!model)
		return FAIL_NO_HOST_MEMORY();
	pthread_mutex_init(&model->lock, nullptr);
	pthread_mutex_init(&model->blocking_lock, nullptr);
	model->id = ++last_id;
	model->device = object_get(context->device);
	model->addresses = calloc(OM_FIRST_TENSOR + om->header->inputs + om->header->outputs,
				  sizeof(*model->addresses));
	model->binaries =
		(aclrtBinHandle *)calloc(om->count[OM_BINARIES] + 1, sizeof(*model->binaries));
	if (!model->addresses || !model->binaries)
		return FAIL_NO_HOST_MEMORY();

	TRY(signature_create(om, &model->signature));
	TRY(find_memory(model, OM_IN_WEIGHTS, weights, lent[OM_IN_WEIGHTS]));
	TRY(find_memory(model, OM_IN_WORK, om->header->work_size, lent[OM_IN_WORK]));
	for (const struct om_range *code = om->binaries;
	     code < om->binaries + om->count[OM_BINARIES]; code++, model->binary_count++)
		TRY(aclrtBinaryLoadFromData(om->code + code->offset, code->size, nullptr,
					    &model->binaries[model->binary_count]));
	TRY(model_build_programs(model, om));
	TRY(create_streams(model, om, context));
	if (weights)
		TRY(aclrtMemcpy((void *)model->addresses[OM_IN_WEIGHTS], weights, om->weights,
				weights, ACL_MEMCPY_HOST_TO_DEVICE));
	if (!handle_publish(&models, &model->object))
		return FAIL_NO_HOST_MEMORY();
	*modelId = model->id;
	return ACL_SUCCESS;
}

static aclError load_file(const char *path, const struct lent lent[OM_FIRST_TENSOR],
			  uint32_t *modelId)
{
	MODEL_FILE(file);

	return model_file_open(&file, path) ?: load(&file.om, lent, modelId);
}

static aclError load_bytes(const void *model, size_t size, const struct lent lent[OM_FIRST_TENSOR],
			   uint32_t *modelId)
{
	MODEL_FILE(file);

	return model_file_parse(&file, model, size) ?: load(&file.om, lent, modelId);
}

#define NOTHING_LENT ((struct lent[OM_FIRST_TENSOR]){})

aclError aclmdlLoadFromFile(const char *modelPath, uint32_t *modelId)
{
	ENTER();
	return load_file(modelPath, NOTHING_LENT, modelId);
}

aclError aclmdlLoadFromMem(const void *model, size_t modelSize, uint32_t *modelId)
{
	ENTER();
	return load_bytes(model, modelSize, NOTHING_LENT, modelId);
}

aclError aclmdlLoadFromFileWithMem(const char *modelPath, uint32_t *modelId, void *workPtr,
				   size_t workSize, void *weightPtr, size_t weightSize)
{
	ENTER();
	return load_file(modelPath,
			 (struct lent[]){ { weightPtr, weightSize }, { workPtr, workSize } },
			 modelId);
}

aclError aclmdlLoadFromMemWithMem(const void *model, size_t modelSize, uint32_t *modelId,
				  void *workPtr, size_t workSize, void *weightPtr,
				  size_t weightSize)
{
	ENTER();
	return load_bytes(model, modelSize,
			  (struct lent[]){ { weightPtr, weightSize }, { workPtr, workSize } },
			  modelId);
}

static aclError give_sizes(const struct om *om, size_t *workSize, size_t *weightSize)
{
	REQUIRE(workSize);
	REQUIRE(weightSize);
	/* Programs pass these to aclrtMalloc(), which refuses 0. */
	*workSize = max(om->header->work_size, OM_ALIGN);
	*weightSize = max(om->count[OM_WEIGHTS], OM_ALIGN);
	return ACL_SUCCESS;
}

aclError aclmdlQuerySize(const char *fileName, size_t *workSize, size_t *weightSize)
{
	MODEL_FILE(file);

	ENTER();
	return model_file_open(&file, fileName) ?: give_sizes(&file.om, workSize, weightSize);
}

aclError aclmdlQuerySizeFromMem(const void *model, size_t modelSize, size_t *workSize,
				size_t *weightSize)
{
	MODEL_FILE(file);

	ENTER();
	return model_file_parse(&file, model, modelSize) ?:
							   give_sizes(&file.om, workSize, weightSize);
}

aclError aclmdlUnload(uint32_t modelId)
{
	HELD struct stream *last = nullptr;
	uint64_t position;

	ENTER();
	USE_MODEL(model, modelId);
	TRY(RETIRE(&models, model->object.handle));
	pthread_mutex_lock(&model->lock);
	last = handle_find(&streams, model->last_stream);
	position = model->last_position;
	pthread_mutex_unlock(&model->lock);
	if (last) {
		stream_wait_unless_stalled(last, position);
		failure_gather_helpers(last);
	}
	return ACL_SUCCESS;
}

static void config_release(struct object *object)
{
	free(((struct load_config *)object)->path);
}

aclmdlConfigHandle *aclmdlCreateConfigHandle(void)
{
	ENTER_OR_RETURN(nullptr);
	return create_handle(&configs, sizeof(struct load_config), config_release);
}

aclError aclmdlDestroyConfigHandle(aclmdlConfigHandle *handle)
{
	ENTER();
	return RETIRE(&configs, handle);
}

aclError aclmdlSetConfigOpt(aclmdlConfigHandle *handle, aclmdlConfigAttr attr,
			    const void *attrValue, size_t valueSize)
{
	ENTER();
	USE_HANDLE(struct load_config, config, &configs, handle);
	void *const fields[] = {
		[ACL_MDL_LOAD_TYPE_SIZET] = &config->type,
		[ACL_MDL_PATH_PTR] = (void *)&config->path,
		[ACL_MDL_MEM_ADDR_PTR] = (void *)&config->model,
		[ACL_MDL_MEM_SIZET] = &config->model_size,
		[ACL_MDL_WEIGHT_ADDR_PTR] = (void *)&config->lent[OM_IN_WEIGHTS].pointer,
		[ACL_MDL_WEIGHT_SIZET] = &config->lent[OM_IN_WEIGHTS].size,
		[ACL_MDL_WORKSPACE_ADDR_PTR] = (void *)&config->lent[OM_IN_WORK].pointer,
		[ACL_MDL_WORKSPACE_SIZET] = &config->lent[OM_IN_WORK].size,
	};
	const char *path;

	REQUIRE(attrValue);
	if ((size_t)attr >= countof(fields) || !fields[attr])
		return FAIL_UNSUPPORTED("Leave that attribute out.", "this attr");
	if (valueSize != sizeof(size_t))
		return FAIL_VALUE(valueSize);
	if (attr != ACL_MDL_PATH_PTR) {
		memcpy(fields[attr], attrValue, valueSize);
		return ACL_SUCCESS;
	}
	path = *(const char *const *)attrValue;
	REQUIRE(path);
	free(config->path);
	config->path = strdup(path);
	return config->path ? ACL_SUCCESS : FAIL_NO_HOST_MEMORY();
}

aclError aclmdlLoadWithConfig(const aclmdlConfigHandle *handle, uint32_t *modelId)
{
	ENTER();
	USE_HANDLE(struct load_config, config, &configs, handle);
	const struct lent *lent = config->type % 2 ? NOTHING_LENT : config->lent;

	if (config->type == ACL_MDL_LOAD_FROM_FILE ||
	    config->type == ACL_MDL_LOAD_FROM_FILE_WITH_MEM)
		return load_file(config->path, lent, modelId);
	if (config->type == ACL_MDL_LOAD_FROM_MEM || config->type == ACL_MDL_LOAD_FROM_MEM_WITH_MEM)
		return load_bytes(config->model, config->model_size, lent, modelId);
	return FAIL_UNSUPPORTED("Set ACL_MDL_LOAD_TYPE_SIZET to a load from a file or from memory.",
				"this type of load");
}
