// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Tensors and scalars. */
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#include "libruntime/sanitizer/settings.h"
#include "object.h"

/* Far above what operators take, so that they are the ones to name the tensor. */
#define MAX_TENSOR_RANK 64

struct tensor {
	struct object object;
	aclDataType type;
	aclFormat format;
	void *_Atomic data;
	int64_t offset;
	size_t rank;
	struct aclextAxis axis[];
};

struct scalar {
	struct object object;
	aclextScalarInfo info;
};

static struct handle_table tensors = DESCRIPTOR_TABLE('T');
static struct handle_table scalars = DESCRIPTOR_TABLE('s');

[[gnu::destructor]] static void count_descriptors(void)
{
	if (getenv(SANITIZE_VARIABLE))
		aclextCountDescriptors(descriptors_alive());
}

#define USE_TENSOR(found, call, name, handle)                      \
	HELD struct tensor *found = handle_find(&tensors, handle); \
	if (!(found))                                              \
	return fail_handle(call, name, handle, "tensor")

static aclnnStatus check_shape(const char *call, const int64_t *viewDims, uint64_t rank)
{
	int64_t count = 1;

	if (rank > MAX_TENSOR_RANK)
		return NN_INVALID(call, "Pass the number of dimensions.",
				  "viewDimsNum is %lu, and the limit is %d", rank, MAX_TENSOR_RANK);
	for (size_t i = 0; i < rank; i++) {
		NN_REQUIRE(call, viewDims);
		if (viewDims[i] < 0 || ckd_mul(&count, count, max(viewDims[i], 1)))
			return NN_INVALID(call, "Check the shape.",
					  "viewDims[%zu] is %ld, which is negative or too large", i,
					  viewDims[i]);
	}
	return ACLNN_SUCCESS;
}

aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
			   const int64_t *stride, int64_t offset, aclFormat format,
			   const int64_t *storageDims, uint64_t storageDimsNum, void *tensorData)
{
	HELD struct tensor *tensor = nullptr;
	int64_t contiguous = 1;

	if (check_shape(__func__, viewDims, viewDimsNum))
		return nullptr;
	tensor = object_create(sizeof(*tensor) + viewDimsNum * sizeof(*tensor->axis), nullptr);
	if (tensor) {
		*tensor = (struct tensor){ tensor->object, dataType, format,
					   tensorData,	   offset,   viewDimsNum };
		for (size_t i = viewDimsNum; i--; contiguous *= max(viewDims[i], 1))
			tensor->axis[i] =
				(struct aclextAxis){ viewDims[i], stride ? stride[i] : contiguous };
	}
	return publish(__func__, &tensors, tensor);
}

bool tensor_destroy(const aclTensor *tensor)
{
	HELD struct tensor *retired = handle_retire(&tensors, tensor);

	return retired;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
	return tensor_destroy(tensor) || !tensor ?
		       ACLNN_SUCCESS :
		       fail_handle(__func__, "tensor", tensor, "tensor");
}

#define GETTER(function, type, result, field)                               \
	aclnnStatus function(const aclTensor *tensor, typeof(type) *result) \
	{                                                                   \
		USE_TENSOR(found, __func__, "tensor", tensor);              \
		NN_REQUIRE(__func__, result);                               \
		*(result) = found->field;                                   \
		return ACLNN_SUCCESS;                                       \
	}

GETTER(aclGetDataType, aclDataType, dataType, type)
GETTER(aclGetFormat, aclFormat, format, format)
GETTER(aclGetViewOffset, int64_t, offset, offset)
GETTER(aclGetRawTensorAddr, void *, addr, data)

aclnnStatus aclSetRawTensorAddr(aclTensor *tensor, void *addr)
{
	USE_TENSOR(found, __func__, "tensor", tensor);

	found->data = addr;
	return ACLNN_SUCCESS;
}

aclnnStatus aclextReadTensor(const char *call, const char *name, const aclTensor *tensor,
			     aclextTensorInfo *info)
{
	NN_REQUIRE(__func__, call);
	NN_REQUIRE(call, name);
	NN_REQUIRE(call, info);
	USE_TENSOR(found, call, name, tensor);

	if (found->rank > ACLEXT_MAX_RANK)
		return NN_INVALID(call, "Merge some dimensions.",
				  "%s has %zu dimensions, and the limit is %d", name, found->rank,
				  ACLEXT_MAX_RANK);
	info->dataType = found->type;
	info->format = found->format;
	info->data = found->data;
	info->offset = found->offset;
	info->rank = found->rank;
	info->handle = tensor;
	memcpy(info->axis, found->axis, found->rank * sizeof(*found->axis));
	return ACLNN_SUCCESS;
}

aclScalar *aclCreateScalar(void *value, aclDataType dataType)
{
	size_t size = aclDataTypeSize(dataType);
	HELD struct scalar *scalar = nullptr;

	if (!value) {
		NN_NULL(__func__, "value");
		return nullptr;
	}
	if (!size) {
		NN_INVALID(__func__, "Use a type of whole bytes.", "dataType is %d", dataType);
		return nullptr;
	}
	scalar = object_create(sizeof(*scalar), nullptr);
	if (scalar) {
		scalar->info.dataType = dataType;
		memcpy(scalar->info.value, value, size);
	}
	return publish(__func__, &scalars, scalar);
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar)
{
	HELD struct scalar *retired = handle_retire(&scalars, scalar);

	return retired || !scalar ? ACLNN_SUCCESS :
				    fail_handle(__func__, "scalar", scalar, "scalar");
}

aclnnStatus aclextReadScalar(const char *call, const char *name, const aclScalar *scalar,
			     aclextScalarInfo *info)
{
	HELD struct scalar *found = handle_find(&scalars, scalar);

	NN_REQUIRE(__func__, call);
	NN_REQUIRE(call, name);
	NN_REQUIRE(call, info);
	if (!found)
		return fail_handle(call, name, scalar, "scalar");
	*info = found->info;
	return ACLNN_SUCCESS;
}
