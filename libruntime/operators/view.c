// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "view.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t device_type(aclDataType type)
{
	switch (type) {
	case ACL_FLOAT:
		return VDAVINCI_TYPE_F32;
	case ACL_FLOAT16:
		return VDAVINCI_TYPE_F16;
	case ACL_BF16:
		return VDAVINCI_TYPE_BF16;
	default:
		return VDAVINCI_TYPE_NONE;
	}
}

/* The formats in which shape and strides say where each element is. */
static bool is_plain(aclFormat format)
{
	return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
	       format == ACL_FORMAT_HWCN || format == ACL_FORMAT_NDHWC ||
	       format == ACL_FORMAT_NCDHW || format == ACL_FORMAT_NC || format == ACL_FORMAT_NCL;
}

/* Bytes from the first element to the lowest, and to the end of the highest. */
static bool measure(const struct view *view, int64_t *low, int64_t *high)
{
	int64_t size = vdavinci_type_size(view->type), reach;

	*low = 0;
	*high = size;
	for (size_t i = 0; i < view->rank; i++) {
		const struct aclextAxis *axis = &view->axis[i];

		if (ckd_mul(&reach, axis->stride, axis->size - 1) || ckd_mul(&reach, reach, size) ||
		    ckd_add(reach < 0 ? low : high, reach < 0 ? *low : *high, reach))
			return false;
	}
	return *low > -(int64_t)VDAVINCI_ADDRESS_LIMIT && *high < (int64_t)VDAVINCI_ADDRESS_LIMIT;
}

static aclnnStatus place(const char *call, const aclextTensorInfo *tensor, struct view *view)
{
	int64_t size = vdavinci_type_size(view->type), offset, low, high;

	if (!tensor->data)
		return NN_FAIL(call, ACLNN_ERR_PARAM_NULLPTR,
			       "Create it on memory from aclrtMalloc().",
			       "%s has elements, but its address is NULL", view->name);
	if ((uintptr_t)tensor->data % size)
		return NN_INVALID(call, "Align it to the size of an element.",
				  "%s has the misaligned address %p", view->name, tensor->data);
	if (ckd_mul(&offset, tensor->offset, size) || !measure(view, &low, &high) ||
	    view_elements(view) >= VDAVINCI_ADDRESS_LIMIT)
		return NN_INVALID(call, "Check its shape, strides and offset.",
				  "%s reaches further than any memory", view->name);
	view->address = (uintptr_t)tensor->data + offset;
	return ACLNN_SUCCESS;
}

aclnnStatus view_of_tensor(const char *call, const char *name, const aclTensor *handle,
			   struct view *view)
{
	aclextTensorInfo info, *tensor = &info;

	TRY(aclextReadTensor(call, name, handle, tensor));
	view->name = name;
	view->address = 0;
	view->in_workspace = false;
	view->type = device_type(tensor->dataType);
	view->rank = tensor->rank;

	if (!view->type)
		return NN_INVALID(call, "Use ACL_FLOAT, ACL_FLOAT16 or ACL_BF16.",
				  "%s has data type %d, which is not supported", name,
				  tensor->dataType);
	if (!is_plain(tensor->format))
		return NN_INVALID(call, "Use ACL_FORMAT_ND.",
				  "%s has format %d, which is not supported", name, tensor->format);
	/* The stride of a single element is arbitrary, and must not enter any sum. */
	for (size_t i = 0; i < view->rank; i++)
		view->axis[i] = (struct aclextAxis){
			tensor->axis[i].size, tensor->axis[i].size > 1 ? tensor->axis[i].stride : 0
		};
	if (view_elements(view))
		return place(call, tensor, view);
	for (size_t i = 0; i < view->rank; i++)
		view->axis[i].stride = 0;
	return ACLNN_SUCCESS;
}

aclnnStatus view_of_output(const char *call, const char *name, const aclTensor *tensor,
			   struct view *view)
{
	TRY(view_of_tensor(call, name, tensor, view));
	for (size_t i = 0; i < view->rank && view->address; i++) {
		if (view->axis[i].size > 1 && !view->axis[i].stride)
			return NN_INVALID(call, "Give each element of an output its own memory.",
					  "%s has stride 0 in dimension %zu", name, i);
	}
	return ACLNN_SUCCESS;
}

#define SCALAR_CASE(acl_type, type)                           \
	case acl_type: {                                      \
		type typed;                                   \
                                                              \
		memcpy(&typed, scalar->value, sizeof(typed)); \
		*value = (float)typed;                        \
		return ACLNN_SUCCESS;                         \
	}

aclnnStatus scalar_as_float(const char *call, const char *name, const aclScalar *handle,
			    float *value)
{
	aclextScalarInfo info, *scalar = &info;

	TRY(aclextReadScalar(call, name, handle, scalar));
	switch (scalar->dataType) {
		SCALAR_CASE(ACL_FLOAT, float)
		SCALAR_CASE(ACL_DOUBLE, double)
		SCALAR_CASE(ACL_FLOAT16, _Float16)
		SCALAR_CASE(ACL_BF16, __bf16)
		SCALAR_CASE(ACL_INT8, int8_t)
		SCALAR_CASE(ACL_INT16, int16_t)
		SCALAR_CASE(ACL_INT32, int32_t)
		SCALAR_CASE(ACL_INT64, int64_t)
		SCALAR_CASE(ACL_UINT8, uint8_t)
		SCALAR_CASE(ACL_UINT16, uint16_t)
		SCALAR_CASE(ACL_UINT32, uint32_t)
		SCALAR_CASE(ACL_UINT64, uint64_t)
	case ACL_BOOL:
		*value = scalar->value[0] != 0;
		return ACLNN_SUCCESS;
	default:
		return NN_INVALID(call, "Use a real type.",
				  "%s has data type %d, which is not supported", name,
				  scalar->dataType);
	}
}

uint64_t view_elements(const struct view *view)
{
	uint64_t count = 1;

	for (size_t i = 0; i < view->rank; i++)
		count *= view->axis[i].size;
	return count;
}

struct shape_text shape_text(const struct aclextAxis *axes, size_t rank)
{
	struct shape_text shape = { "[" };
	size_t length = 1;

	for (size_t i = 0; i < rank; i++)
		length += snprintf(shape.text + length, sizeof(shape.text) - length, "%s%ld",
				   i ? ", " : "", axes[i].size);
	shape.text[length] = ']';
	return shape;
}

bool view_same_shape(const struct view *a, const struct view *b)
{
	bool same = a->rank == b->rank;

	for (size_t i = 0; same && i < a->rank; i++)
		same = a->axis[i].size == b->axis[i].size;
	return same;
}

bool view_same_elements(const struct view *a, const struct view *b)
{
	return a->address == b->address && a->rank == b->rank &&
	       vdavinci_type_size(a->type) == vdavinci_type_size(b->type) &&
	       !memcmp(a->axis, b->axis, a->rank * sizeof(*a->axis));
}

bool view_may_overlap(const struct view *a, const struct view *b)
{
	int64_t a_low, a_high, b_low, b_high;

	return a->address && b->address && measure(a, &a_low, &a_high) &&
	       measure(b, &b_low, &b_high) && a->address + a_low < b->address + b_high &&
	       b->address + b_low < a->address + a_high;
}

void view_insert_axis(struct view *view, size_t position)
{
	memmove(&view->axis[position + 1], &view->axis[position],
		(view->rank++ - position) * sizeof(*view->axis));
	view->axis[position] = (struct aclextAxis){ 1, 0 };
}

void view_remove_axis(struct view *view, size_t position)
{
	memmove(&view->axis[position], &view->axis[position + 1],
		(--view->rank - position) * sizeof(*view->axis));
}

bool view_broadcast(struct view *a, struct view *b, size_t kept)
{
	while (a->rank != b->rank)
		view_insert_axis(a->rank < b->rank ? a : b, 0);

	for (size_t i = 0; i + kept < a->rank; i++) {
		int64_t *left = &a->axis[i].size, *right = &b->axis[i].size;

		if (*left == 1)
			*left = *right;
		else if (*right == 1)
			*right = *left;
		else if (*left != *right)
			return false;
	}
	return true;
}
