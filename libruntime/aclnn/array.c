// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Arrays of integers, and lists of tensors. */
#include <string.h>

#include "object.h"

#define MAX_ARRAY_SIZE (1 << 24)

/* Both kinds have items of 8 bytes. */
struct array {
	struct object object;
	size_t count;
	union {
		int64_t value;
		const aclTensor *tensor;
	} items[];
};

struct kind {
	const char *name;
	struct handle_table table;
};

static struct kind arrays = { "array", DESCRIPTOR_TABLE('I') },
		   lists = { "list", DESCRIPTOR_TABLE('L') };

static void *create(const char *call, struct kind *kind, const void *value, uint64_t size)
{
	HELD struct array *array = nullptr;

	if (size > MAX_ARRAY_SIZE || (size && !value)) {
		NN_INVALID(call, "Pass the items and their number.",
			   "value is NULL, or size (%lu) is over %d", size, MAX_ARRAY_SIZE);
		return nullptr;
	}
	array = object_create(sizeof(*array) + size * sizeof(*array->items), nullptr);
	if (array && size) {
		array->count = size;
		memcpy(array->items, value, size * sizeof(*array->items));
	}
	return publish(call, &kind->table, array);
}

static aclnnStatus read_array(const char *call, const char *name, struct kind *kind,
			      const void *handle, const void **items, size_t *count)
{
	HELD struct array *array = handle_find(&kind->table, handle);

	NN_REQUIRE(__func__, call);
	NN_REQUIRE(call, name);
	NN_REQUIRE(call, items);
	NN_REQUIRE(call, count);
	if (!array)
		return fail_handle(call, name, handle, kind->name);
	*items = array->items;
	*count = array->count;
	return ACLNN_SUCCESS;
}

aclIntArray *aclCreateIntArray(const int64_t *value, uint64_t size)
{
	return create(__func__, &arrays, value, size);
}

aclTensorList *aclCreateTensorList(const aclTensor *const *value, uint64_t size)
{
	return create(__func__, &lists, (const void *)value, size);
}

aclnnStatus aclDestroyIntArray(const aclIntArray *array)
{
	HELD struct array *retired = handle_retire(&arrays.table, array);

	return retired || !array ? ACLNN_SUCCESS :
				   fail_handle(__func__, "array", array, arrays.name);
}

aclnnStatus aclDestroyTensorList(const aclTensorList *array)
{
	HELD struct array *retired = handle_retire(&lists.table, array);

	/* A tensor may be in the list twice, or have been destroyed already. */
	for (size_t i = 0; retired && i < retired->count; i++)
		tensor_destroy(retired->items[i].tensor);
	return retired || !array ? ACLNN_SUCCESS :
				   fail_handle(__func__, "array", array, lists.name);
}

aclnnStatus aclGetIntArraySize(const aclIntArray *array, uint64_t *size)
{
	return read_array(__func__, "array", &arrays, array, &(const void *){}, size);
}

aclnnStatus aclGetTensorListSize(const aclTensorList *tensorList, uint64_t *size)
{
	return read_array(__func__, "tensorList", &lists, tensorList, &(const void *){}, size);
}

aclnnStatus aclextReadIntArray(const char *call, const char *name, const aclIntArray *array,
			       const int64_t **values, size_t *count)
{
	return read_array(call, name, &arrays, array, (const void **)values, count);
}

aclnnStatus aclextReadTensorList(const char *call, const char *name, const aclTensorList *list,
				 const aclTensor *const **tensors, size_t *count)
{
	return read_array(call, name, &lists, list, (const void **)tensors, count);
}
