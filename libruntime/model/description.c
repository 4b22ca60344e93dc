// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a program can ask about a model's inputs and outputs. */
#include <string.h>

#include "model.h"

struct description {
	struct object object;
	struct signature *signature; /* NULL until it is filled */
};

enum side { INPUT, OUTPUT };

/* A tensor over all gears. */
struct summary {
	const char *name;
	struct om_tensor tensor; /* with the greatest size and dimensions */
};

static struct handle_table descriptions = DESCRIPTOR_TABLE('w');

static void description_release(struct object *object)
{
	object_put(((struct description *)object)->signature);
}

aclmdlDesc *aclmdlCreateDesc(void)
{
	ENTER_OR_RETURN(nullptr);
	return create_handle(&descriptions, sizeof(struct description), description_release);
}

aclError aclmdlDestroyDesc(aclmdlDesc *modelDesc)
{
	ENTER();
	return RETIRE(&descriptions, modelDesc);
}

static aclError fill(aclmdlDesc *modelDesc, struct signature *signature)
{
	USE_HANDLE(struct description, description, &descriptions, modelDesc);

	object_put(description->signature);
	description->signature = object_get(signature);
	return ACL_SUCCESS;
}

aclError aclmdlGetDesc(aclmdlDesc *modelDesc, uint32_t modelId)
{
	ENTER();
	USE_MODEL(model, modelId);

	return fill(modelDesc, model->signature);
}

aclError aclmdlGetDescFromFile(aclmdlDesc *modelDesc, const char *modelPath)
{
	HELD struct signature *signature = nullptr;
	MODEL_FILE(file);

	ENTER();
	TRY(model_file_open(&file, modelPath));
	return signature_create(&file.om, &signature) ?: fill(modelDesc, signature);
}

aclError aclmdlGetDescFromMem(aclmdlDesc *modelDesc, const void *model, size_t modelSize)
{
	HELD struct signature *signature = nullptr;
	MODEL_FILE(file);

	ENTER();
	TRY(model_file_parse(&file, model, modelSize));
	return signature_create(&file.om, &signature) ?: fill(modelDesc, signature);
}

static aclError get_signature(const aclmdlDesc *modelDesc, struct signature **signature)
{
	USE_HANDLE(struct description, description, &descriptions, modelDesc);

	if (!description->signature)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Call aclmdlGetDesc() first.",
			    "modelDesc describes no model");
	*signature = object_get(description->signature);
	return ACL_SUCCESS;
}

#define USE_SIGNATURE(name)                    \
	HELD struct signature *name = nullptr; \
	TRY(get_signature(modelDesc, &name))

static size_t count_of(const struct signature *signature, enum side side)
{
	return side == OUTPUT ? signature->outputs :
				signature->inputs + (signature->dynamism != OM_STATIC);
}

/* Of one gear; or for -1, of all. */
static struct summary summarise(const struct signature *signature, enum side side, size_t index,
				int gear)
{
	struct summary summary = { ACL_DYNAMIC_TENSOR_NAME,
				   { .type = ACL_INT64, .format = ACL_FORMAT_ND, .rank = 1 } };

	if (side == INPUT && index == signature->inputs) {
		summary.tensor.dims[0] = (int64_t)signature_gear(signature, 0).count;
		summary.tensor.size = summary.tensor.dims[0] * sizeof(int64_t);
		return summary;
	}
	index += side == OUTPUT ? signature->inputs : 0;
	summary.tensor = *signature_tensor(signature, max(gear, 0), index);
	summary.name = signature->strings + summary.tensor.name;
	for (uint32_t other = 1; gear < 0 && other < signature->gears; other++) {
		if (signature_tensor(signature, other, index)->size > summary.tensor.size)
			summary.tensor = *signature_tensor(signature, other, index);
	}
	return summary;
}

static aclError look_up(const aclmdlDesc *modelDesc, enum side side, size_t index, bool current,
			struct summary *summary)
{
	USE_SIGNATURE(signature);

	if (index >= count_of(signature, side))
		return FAIL(ACL_ERROR_INVALID_PARAM, "Count from 0.",
			    "index is %zu, and the model has %zu %s", index,
			    count_of(signature, side), side == OUTPUT ? "outputs" : "inputs");
	*summary = summarise(signature, side, index, current ? signature->current : -1);
	return ACL_SUCCESS;
}

static aclError give_dims(const aclmdlDesc *modelDesc, enum side side, size_t index, bool current,
			  aclmdlIODims *dims)
{
	struct summary summary;

	REQUIRE(dims);
	TRY(look_up(modelDesc, side, index, current, &summary));
	*dims = (aclmdlIODims){ .dimCount = summary.tensor.rank };
	strncpy(dims->name, summary.name, sizeof(dims->name) - 1);
	for (size_t i = 0; i < dims->dimCount; i++)
		dims->dims[i] = summary.tensor.dynamic >> i & 1 ? -1 : summary.tensor.dims[i];
	return ACL_SUCCESS;
}

/* A card names an output "node:0:tensor". */
static bool is_called(const char *own, const char *name)
{
	size_t length = strlen(name), own_length = strlen(own);

	return !strcmp(own, name) || (length > own_length && name[length - own_length - 1] == ':' &&
				      !strcmp(name + length - own_length, own));
}

static aclError give_index(const aclmdlDesc *modelDesc, enum side side, const char *name,
			   size_t *index)
{
	USE_SIGNATURE(signature);
	REQUIRE(name);
	REQUIRE(index);

	for (int exact = 1; exact >= (side == INPUT); exact--) {
		for (size_t i = 0; i < count_of(signature, side); i++) {
			const char *own = summarise(signature, side, i, 0).name;

			if (exact ? !strcmp(own, name) : is_called(own, name)) {
				*index = i;
				return ACL_SUCCESS;
			}
		}
	}
	return FAIL(ACL_ERROR_INVALID_PARAM, "atc --mode=1 lists the names.",
		    "the model has no %s called \"%.200s\"", side == OUTPUT ? "output" : "input",
		    name);
}

#define GETTER(type, call, qualifier, side, field, failure)                                    \
	type call(qualifier aclmdlDesc *modelDesc, size_t index)                               \
	{                                                                                      \
		struct summary summary;                                                        \
                                                                                               \
		ENTER_OR_RETURN(failure);                                                      \
		return look_up(modelDesc, side, index, false, &summary) ? (failure) :          \
									  (type)summary.field; \
	}

#define QUERIES(Side, side)                                                                  \
	size_t aclmdlGetNum##Side##s(aclmdlDesc *modelDesc)                                  \
	{                                                                                    \
		HELD struct signature *signature = nullptr;                                  \
                                                                                             \
		ENTER_OR_RETURN(0);                                                          \
		return get_signature(modelDesc, &signature) ? 0 : count_of(signature, side); \
	}                                                                                    \
	aclError aclmdlGet##Side##Dims(const aclmdlDesc *modelDesc, size_t index,            \
				       aclmdlIODims *dims)                                   \
	{                                                                                    \
		ENTER();                                                                     \
		return give_dims(modelDesc, side, index, false, dims);                       \
	}                                                                                    \
	aclError aclmdlGet##Side##IndexByName(const aclmdlDesc *modelDesc, const char *name, \
					      size_t *index)                                 \
	{                                                                                    \
		ENTER();                                                                     \
		return give_index(modelDesc, side, name, index);                             \
	}                                                                                    \
	GETTER(size_t, aclmdlGet##Side##SizeByIndex, , side, tensor.size, 0)                 \
	GETTER(const char *, aclmdlGet##Side##NameByIndex, const, side, name, "")            \
	GETTER(aclFormat, aclmdlGet##Side##Format, const, side, tensor.format,               \
	       ACL_FORMAT_UNDEFINED)                                                         \
	GETTER(aclDataType, aclmdlGet##Side##DataType, const, side, tensor.type, ACL_DT_UNDEFINED)

QUERIES(Input, INPUT)
QUERIES(Output, OUTPUT)

aclError aclmdlGetInputDimsV2(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims)
{
	ENTER();
	return give_dims(modelDesc, INPUT, index, false, dims);
}

aclError aclmdlGetCurOutputDims(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims)
{
	ENTER();
	return give_dims(modelDesc, OUTPUT, index, true, dims);
}

static size_t gears_of(const struct signature *signature, enum om_dynamism kind)
{
	return signature->dynamism == kind ? signature->gears : 0;
}

aclError aclmdlGetDynamicBatch(const aclmdlDesc *modelDesc, aclmdlBatch *batch)
{
	ENTER();
	USE_SIGNATURE(signature);
	REQUIRE(batch);

	batch->batchCount = gears_of(signature, OM_DYNAMIC_BATCH);
	for (size_t i = 0; i < batch->batchCount; i++)
		batch->batch[i] = signature_gear(signature, i).value[0];
	return ACL_SUCCESS;
}

aclError aclmdlGetDynamicHW(const aclmdlDesc *modelDesc, size_t index, aclmdlHW *hw)
{
	ENTER();
	USE_SIGNATURE(signature);
	REQUIRE(hw);

	hw->hwCount = gears_of(signature, OM_DYNAMIC_IMAGE);
	for (size_t i = 0; i < hw->hwCount; i++) {
		struct gear_values values = signature_gear(signature, i);

		memcpy(hw->hw[i], values.value, sizeof(hw->hw[i]));
	}
	return ACL_SUCCESS;
}

aclError aclmdlGetInputDynamicGearCount(const aclmdlDesc *modelDesc, size_t index,
					size_t *gearCount)
{
	ENTER();
	USE_SIGNATURE(signature);
	REQUIRE(gearCount);

	*gearCount = gears_of(signature, OM_DYNAMIC_DIMS);
	return ACL_SUCCESS;
}

aclError aclmdlGetInputDynamicDims(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims,
				   size_t gearCount)
{
	ENTER();
	USE_SIGNATURE(signature);
	REQUIRE(dims);

	if (gearCount < gears_of(signature, OM_DYNAMIC_DIMS))
		return FAIL(ACL_ERROR_INVALID_PARAM, "Ask aclmdlGetInputDynamicGearCount().",
			    "gearCount is %zu, and the model has %u gears", gearCount,
			    signature->gears);
	for (size_t i = 0; i < gears_of(signature, OM_DYNAMIC_DIMS); i++) {
		struct gear_values values = signature_gear(signature, i);

		dims[i] = (aclmdlIODims){ .dimCount = values.count };
		memcpy(dims[i].dims, values.value, sizeof(values.value));
	}
	return ACL_SUCCESS;
}
