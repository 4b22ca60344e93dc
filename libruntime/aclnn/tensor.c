// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Tensors and scalars. */
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#include "meta.h"

/* Far above what operators take, so that they are the ones to name the tensor. */
#define MAX_TENSOR_RANK 64

static aclnnStatus check_shape(const char *call, const int64_t *viewDims, uint64_t rank)
{
	int64_t count = 1;

	if (rank > MAX_TENSOR_RANK)
		return NN_INVALID(call, "Pass the number of dimensions.", "viewDimsNum is %lu",
				  rank);
	for (size_t i = 0; i < rank; i++) {
		NN_REQUIRE(call, viewDims);
		if (viewDims[i] < 0 || ckd_mul(&count, count, max(viewDims[i], 1)))
			return NN_INVALID(call, "Check the shape.",
					  "viewDims[%zu] is %ld, which is negative or too large", i,
					  viewDims[i]);
	}
	return ACLNN_SUCCESS;
}

static void *allocate(const char *call, size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		NN_FAIL(call, ACL_ERROR_BAD_ALLOC, "Free some host memory.",
			"the host is out of memory");
	return memory;
}

aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
			   const int64_t *stride, int64_t offset, aclFormat format,
			   const int64_t *storageDims, uint64_t storageDimsNum, void *tensorData)
{
	int64_t contiguous = 1;
	aclTensor *tensor;

	if (check_shape(__func__, viewDims, viewDimsNum))
		return nullptr;
	tensor = allocate(__func__, sizeof(*tensor) + viewDimsNum * sizeof(*tensor->axis));
	if (!tensor)
		return nullptr;

	*tensor = (aclTensor){ TENSOR_MAGIC, dataType, format, tensorData, offset, viewDimsNum };
	for (size_t i = viewDimsNum; i--; contiguous *= max(viewDims[i], 1))
		tensor->axis[i] =
			(struct tensor_axis){ viewDims[i], stride ? stride[i] : contiguous };
	return tensor;
}

/* Clears the magic, which catches most later uses. */
static void destroy(const void *object)
{
	explicit_bzero((void *)object, sizeof(uint64_t));
	free((void *)object);
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
	if (!tensor)
		return ACLNN_SUCCESS;
	TRY(check_tensor(__func__, "tensor", tensor));
	destroy(tensor);
	return ACLNN_SUCCESS;
}

#define GETTER(function, type, result, field)                               \
	aclnnStatus function(const aclTensor *tensor, typeof(type) *result) \
	{                                                                   \
		TRY(check_tensor(__func__, "tensor", tensor));              \
		NN_REQUIRE(__func__, result);                               \
		*(result) = tensor->field;                                  \
		return ACLNN_SUCCESS;                                       \
	}

GETTER(aclGetDataType, aclDataType, dataType, type)
GETTER(aclGetFormat, aclFormat, format, format)
GETTER(aclGetViewOffset, int64_t, offset, offset)
GETTER(aclGetRawTensorAddr, void *, addr, data)

aclnnStatus aclSetRawTensorAddr(aclTensor *tensor, void *addr)
{
	TRY(check_tensor(__func__, "tensor", tensor));
	tensor->data = addr;
	return ACLNN_SUCCESS;
}

aclScalar *aclCreateScalar(void *value, aclDataType dataType)
{
	size_t size = aclDataTypeSize(dataType);
	aclScalar *scalar;

	if (!value) {
		NN_NULL(__func__, "value");
		return nullptr;
	}
	if (!size) {
		NN_INVALID(__func__, "Use a type of whole bytes.", "dataType is %d", dataType);
		return nullptr;
	}
	scalar = allocate(__func__, sizeof(*scalar));
	if (scalar) {
		*scalar = (aclScalar){ SCALAR_MAGIC, dataType };
		memcpy(scalar->value, value, size);
	}
	return scalar;
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar)
{
	if (!scalar)
		return ACLNN_SUCCESS;
	TRY(check_scalar(__func__, "scalar", scalar));
	destroy(scalar);
	return ACLNN_SUCCESS;
}
