// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Tensor descriptors. */
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"

#define MAX_DIMS 128
#define UNKNOWN_SIZE (-1)
#define UNKNOWN_RANK (-2)

struct tensor_desc {
	struct object object;
	pthread_mutex_t lock; /* guards the rest */
	aclDataType type;
	aclFormat format;
	char *name;
	size_t rank;
	size_t elements; /* 0 while a dimension is unknown */
	bool has_ranges;
	struct dimension {
		int64_t size;
		int64_t range[ACL_TENSOR_SHAPE_RANGE_NUM];
	} *dims;
};

static struct handle_table descriptors = DESCRIPTOR_TABLE('t');

#define USE_DESC(name)                                            \
	USE_HANDLE(struct tensor_desc, name, &descriptors, desc); \
	GUARD(&(name)->lock)

static void desc_release(struct object *object)
{
	struct tensor_desc *desc = (struct tensor_desc *)object;

	pthread_mutex_destroy(&desc->lock);
	free(desc->name);
	free(desc->dims);
}

static aclError reshape(struct tensor_desc *desc, int numDims, const int64_t *dims)
{
	struct dimension *copy;
	size_t elements = 1;

	if (numDims < 0 || numDims > MAX_DIMS)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass the number of dimensions.",
			    "numDims is %d, not 0 to %d", numDims, MAX_DIMS);
	for (int i = 0; i < numDims; i++) {
		REQUIRE(dims);
		if (dims[i] < (numDims == 1 ? UNKNOWN_RANK : UNKNOWN_SIZE) ||
		    ckd_mul(&elements, elements, max(dims[i], 0)) || elements > SIZE_MAX >> 4)
			return FAIL(ACL_ERROR_INVALID_PARAM, "Check the shape.",
				    "dims[%d] is %ld, which is negative or too large", i, dims[i]);
	}
	copy = calloc(numDims + 1, sizeof(*copy));
	if (!copy)
		return FAIL_NO_HOST_MEMORY();
	for (int i = 0; i < numDims; i++)
		copy[i].size = dims[i];
	free(desc->dims);
	desc->dims = copy;
	desc->rank = numDims;
	desc->elements = elements;
	desc->has_ranges = false;
	return ACL_SUCCESS;
}

static aclError create(aclDataType type, int numDims, const int64_t *dims, aclFormat format,
		       void **handle)
{
	HELD struct tensor_desc *desc = object_create(sizeof(*desc), desc_release);

	if (!desc)
		return FAIL_NO_HOST_MEMORY();
	pthread_mutex_init(&desc->lock, nullptr);
	desc->type = type;
	desc->format = format;
	TRY(reshape(desc, numDims, dims));
	return PUBLISH(&descriptors, desc, handle);
}

aclTensorDesc *aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t *dims,
				   aclFormat format)
{
	void *handle = nullptr;

	ENTER_OR_RETURN(nullptr);
	create(dataType, numDims, dims, format, &handle);
	return handle;
}

void aclDestroyTensorDesc(const aclTensorDesc *desc)
{
	ENTER_OR_RETURN();
	if (desc)
		RETIRE(&descriptors, desc);
}

static size_t size_of(const struct tensor_desc *desc)
{
	if (desc->type == ACL_INT4 || desc->type == ACL_FLOAT4_E2M1 ||
	    desc->type == ACL_FLOAT4_E1M2)
		return DIV_ROUND_UP(desc->elements, 2);
	return desc->type == ACL_UINT1 ? DIV_ROUND_UP(desc->elements, 8) :
					 desc->elements * aclDataTypeSize(desc->type);
}

static size_t rank_of(const struct tensor_desc *desc)
{
	return desc->dims[0].size == UNKNOWN_RANK ? ACL_UNKNOWN_RANK : desc->rank;
}

#define GETTER(type, name, parameter, failure, value)                             \
	type aclGetTensorDesc##name(parameter *desc)                              \
	{                                                                         \
		ENTER_OR_RETURN(failure);                                         \
		HELD struct tensor_desc *found = handle_find(&descriptors, desc); \
                                                                                  \
		if (!found) {                                                     \
			FAIL_HANDLE("desc", desc);                                \
			return failure;                                           \
		}                                                                 \
		GUARD(&found->lock);                                              \
		return value;                                                     \
	}

GETTER(aclDataType, Type, const aclTensorDesc, ACL_DT_UNDEFINED, found->type)
GETTER(aclFormat, Format, const aclTensorDesc, ACL_FORMAT_UNDEFINED, found->format)
GETTER(size_t, Size, const aclTensorDesc, 0, size_of(found))
GETTER(size_t, ElementCount, const aclTensorDesc, 0, found->elements)
GETTER(size_t, NumDims, const aclTensorDesc, 0, rank_of(found))
GETTER(const char *, Name, aclTensorDesc, "", found->name ?: "")

static aclError get_dimension(const aclTensorDesc *desc, size_t index, struct dimension *dimension)
{
	USE_DESC(found);

	if (index >= found->rank)
		return FAIL(ACL_ERROR_INVALID_PARAM,
			    "Stay below aclGetTensorDescNumDims()'s result.",
			    "index is %zu, and desc has %zu dimensions", index, found->rank);
	*dimension = found->dims[index];
	if (!found->has_ranges) {
		dimension->range[0] = max(dimension->size, 0);
		dimension->range[1] = dimension->size;
	}
	return ACL_SUCCESS;
}

int64_t aclGetTensorDescDim(const aclTensorDesc *desc, size_t index)
{
	struct dimension dimension;

	ENTER_OR_RETURN(-1);
	return get_dimension(desc, index, &dimension) ? -1 : dimension.size;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc *desc, size_t index, int64_t *dimSize)
{
	struct dimension dimension;

	ENTER();
	REQUIRE(dimSize);
	TRY(get_dimension(desc, index, &dimension));
	*dimSize = dimension.size;
	return ACL_SUCCESS;
}

aclError aclGetTensorDescDimRange(const aclTensorDesc *desc, size_t index, size_t dimRangeNum,
				  int64_t *dimRange)
{
	struct dimension dimension;

	ENTER();
	REQUIRE(dimRange);
	if (dimRangeNum < ACL_TENSOR_SHAPE_RANGE_NUM)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass room for two numbers.",
			    "dimRangeNum is %zu", dimRangeNum);
	TRY(get_dimension(desc, index, &dimension));
	memcpy(dimRange, dimension.range, sizeof(dimension.range));
	return ACL_SUCCESS;
}

aclError aclSetTensorShapeRange(aclTensorDesc *desc, size_t dimsCount,
				int64_t dimsRange[][ACL_TENSOR_SHAPE_RANGE_NUM])
{
	ENTER();
	REQUIRE(dimsRange);
	USE_DESC(found);

	if (dimsCount != found->rank)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Give a range for each dimension.",
			    "dimsCount is %zu, and desc has %zu dimensions", dimsCount,
			    found->rank);
	for (size_t i = 0; i < dimsCount; i++)
		memcpy(found->dims[i].range, dimsRange[i], sizeof(*dimsRange));
	found->has_ranges = true;
	return ACL_SUCCESS;
}

static aclError rename_desc(aclTensorDesc *desc, const char *name)
{
	char *copy;

	REQUIRE(name);
	USE_DESC(found);
	copy = strdup(name);
	if (!copy)
		return FAIL_NO_HOST_MEMORY();
	free(found->name);
	found->name = copy;
	return ACL_SUCCESS;
}

void aclSetTensorDescName(aclTensorDesc *desc, const char *name)
{
	ENTER_OR_RETURN();
	rename_desc(desc, name);
}

#define SETTERS(view)                                                                             \
	aclError aclSetTensor##view##Format(aclTensorDesc *desc, aclFormat format)                \
	{                                                                                         \
		ENTER();                                                                          \
		USE_DESC(found);                                                                  \
		found->format = format;                                                           \
		return ACL_SUCCESS;                                                               \
	}                                                                                         \
                                                                                                  \
	aclError aclSetTensor##view##Shape(aclTensorDesc *desc, int numDims, const int64_t *dims) \
	{                                                                                         \
		ENTER();                                                                          \
		USE_DESC(found);                                                                  \
		return reshape(found, numDims, dims);                                             \
	}

SETTERS()
SETTERS(Storage)
SETTERS(Origin)
