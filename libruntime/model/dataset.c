// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Datasets: the buffers of a run, and its choice of a gear. */
#include "dataset.h"

#include <stdlib.h>
#include <string.h>

#include "model.h"

struct handle_table datasets = DESCRIPTOR_TABLE('W');

static void dataset_release(struct object *object)
{
	free((void *)((struct dataset *)object)->buffers);
}

aclmdlDataset *aclmdlCreateDataset(void)
{
	ENTER_OR_RETURN(nullptr);
	return create_handle(&datasets, sizeof(struct dataset), dataset_release);
}

aclError aclmdlDestroyDataset(const aclmdlDataset *dataset)
{
	ENTER();
	return RETIRE(&datasets, dataset);
}

aclError aclmdlAddDatasetBuffer(aclmdlDataset *dataset, aclDataBuffer *dataBuffer)
{
	aclDataBuffer **grown;

	ENTER();
	USE_HANDLE(struct dataset, found, &datasets, dataset);
	if (!dataBuffer)
		return FAIL_NULL("dataBuffer");
	grown = (aclDataBuffer **)reallocarray((void *)found->buffers, found->count + 1,
					       sizeof(*grown));
	if (!grown)
		return FAIL_NO_HOST_MEMORY();
	grown[found->count++] = dataBuffer;
	found->buffers = grown;
	return ACL_SUCCESS;
}

size_t aclmdlGetDatasetNumBuffers(const aclmdlDataset *dataset)
{
	HELD struct dataset *found = handle_find(&datasets, dataset);

	ENTER_OR_RETURN(0);
	if (!found)
		FAIL_HANDLE("dataset", dataset);
	return found ? found->count : 0;
}

aclDataBuffer *aclmdlGetDatasetBuffer(const aclmdlDataset *dataset, size_t index)
{
	HELD struct dataset *found = handle_find(&datasets, dataset);

	ENTER_OR_RETURN(nullptr);
	if (found && index < found->count)
		return found->buffers[index];
	if (found)
		FAIL(ACL_ERROR_INVALID_PARAM, "Count from 0.",
		     "index is %zu, and the dataset has %zu buffers", index, found->count);
	else
		FAIL_HANDLE("dataset", dataset);
	return nullptr;
}

aclError find_gear(const struct signature *signature, const struct gear_values *values,
		   uint32_t *gear)
{
	static const char *const calls[] = { "", "aclmdlSetDynamicBatchSize()",
					     "aclmdlSetDynamicHWSize()",
					     "aclmdlSetInputDynamicDims()" };

	*gear = 0;
	if (!signature->dynamism)
		return ACL_SUCCESS;
	if (!values->count)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Make that call on the input dataset first.",
			    "the model is dynamic, and needs %s", calls[signature->dynamism]);
	for (; *gear < signature->gears; ++*gear) {
		struct gear_values own = signature_gear(signature, *gear);

		if (own.count == values->count &&
		    !memcmp(own.value, values->value, own.count * sizeof(*own.value)))
			return ACL_SUCCESS;
	}
	return FAIL(
		ACL_ERROR_INVALID_PARAM,
		"Choose among the sizes that atc was given, or convert the model with this one too.",
		"the model has no gear with these %zu numbers, of which the first is %ld",
		values->count, *values->value);
}

static aclError choose_gear(uint32_t modelId, aclmdlDataset *dataset, size_t index,
			    enum om_dynamism kind, const struct gear_values *values)
{
	uint32_t gear;

	USE_MODEL(model, modelId);
	USE_HANDLE(struct dataset, found, &datasets, dataset);
	if (model->signature->dynamism != kind)
		return FAIL(ACL_ERROR_MODEL_NOT_DYNAMIC,
			    "Convert it with the --dynamic option that matches this call.",
			    "the model is not dynamic in this way");
	if (index != model->signature->inputs)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Get it with aclmdlGetInputIndexByName().",
			    "index is %zu, and that of " ACL_DYNAMIC_TENSOR_NAME " is %u", index,
			    model->signature->inputs);
	TRY(find_gear(model->signature, values, &gear));
	found->gear = *values;
	model->signature->current = (int)gear;
	return ACL_SUCCESS;
}

aclError aclmdlSetDynamicBatchSize(uint32_t modelId, aclmdlDataset *dataset, size_t index,
				   uint64_t batchSize)
{
	ENTER();
	return choose_gear(modelId, dataset, index, OM_DYNAMIC_BATCH,
			   &(struct gear_values){ 1, { (int64_t)batchSize } });
}

aclError aclmdlSetDynamicHWSize(uint32_t modelId, aclmdlDataset *dataset, size_t index,
				uint64_t height, uint64_t width)
{
	ENTER();
	return choose_gear(modelId, dataset, index, OM_DYNAMIC_IMAGE,
			   &(struct gear_values){ 2, { (int64_t)height, (int64_t)width } });
}

aclError aclmdlSetInputDynamicDims(uint32_t modelId, aclmdlDataset *dataset, size_t index,
				   const aclmdlIODims *dims)
{
	struct gear_values values = {};

	ENTER();
	REQUIRE(dims);
	REQUIRE_ENUM(dims->dimCount, ACL_MAX_DIM_CNT);
	values.count = dims->dimCount;
	memcpy(values.value, dims->dims, values.count * sizeof(*dims->dims));
	return choose_gear(modelId, dataset, index, OM_DYNAMIC_DIMS, &values);
}
