// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "view.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
	aclDataType acl;
	const char *name;
} types[] = {
#define TYPE(name) { ACL_##name, "ACL_" #name }
	[F32] = TYPE(FLOAT), [F16] = TYPE(FLOAT16), [BF16] = TYPE(BF16),
	[I8] = TYPE(INT8),   [U8] = TYPE(UINT8),    [I16] = TYPE(INT16),
	[I32] = TYPE(INT32), [I64] = TYPE(INT64),   [BOOL] = TYPE(BOOL),
};

uint32_t type_of_acl(aclDataType type)
{
	for (uint32_t i = F32; i < countof(types); i++) {
		if (types[i].acl == type)
			return i;
	}
	return VDAVINCI_TYPE_NONE;
}

aclDataType type_to_acl(uint32_t type)
{
	return types[type].acl;
}

const char *type_name(uint32_t type)
{
	return type && type < countof(types) ? types[type].name : "of no supported type";
}

uint32_t type_promote(uint32_t a, uint32_t b)
{
	if (a == b || b == BOOL)
		return a;
	if (a == BOOL)
		return b;
	if (type_is_float(a) || type_is_float(b))
		return type_is_float(a) == type_is_float(b) ? F32 : type_is_float(a) ? a : b;
	if (vdavinci_type_size(a) == vdavinci_type_size(b))
		return I16;
	return vdavinci_type_size(a) > vdavinci_type_size(b) ? a : b;
}

/* The formats in which shape and strides say where each element is. */
static bool is_plain(aclFormat format)
{
	return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
	       format == ACL_FORMAT_HWCN || format == ACL_FORMAT_NDHWC ||
	       format == ACL_FORMAT_NCDHW || format == ACL_FORMAT_NC || format == ACL_FORMAT_NCL ||
	       /* aclnnTransMatmulWeight() leaves a weight as it is. */
	       format == ACL_FORMAT_FRACTAL_NZ;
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

aclnnStatus view_of_info(const char *call, const char *name, const aclextTensorInfo *tensor,
			 uint32_t type, struct view *view)
{
	view->name = name;
	view->address = 0;
	view->tensor = tensor->handle;
	view->data = tensor->data;
	view->place = ON_DEVICE;
	view->type = type;
	view->rank = tensor->rank;

	if (!type)
		return NN_INVALID(
			call,
			"Use ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_BOOL, ACL_UINT8 or a signed integer.",
			"%s has data type %d, which is not supported", name, tensor->dataType);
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

aclnnStatus view_of_tensor(const char *call, const char *name, const aclTensor *tensor,
			   struct view *view)
{
	aclextTensorInfo info;

	TRY(aclextReadTensor(call, name, tensor, &info));
	return view_of_info(call, name, &info, type_of_acl(info.dataType), view);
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

#define SCALAR_CASE(acl_type, own_type, kind, field)       \
	case acl_type: {                                   \
		own_type typed;                            \
                                                           \
		memcpy(&typed, info.value, sizeof(typed)); \
		view->type = kind;                         \
		view->field = (typeof(view->field))typed;  \
		return ACLNN_SUCCESS;                      \
	}

aclnnStatus view_of_scalar(const char *call, const char *name, const aclScalar *scalar,
			   struct view *view)
{
	aclextScalarInfo info;

	TRY(aclextReadScalar(call, name, scalar, &info));
	view->name = name;
	view->place = CONSTANT;
	view->rank = 0;
	switch (info.dataType) {
		SCALAR_CASE(ACL_FLOAT, float, F32, real)
		SCALAR_CASE(ACL_DOUBLE, double, F32, real)
		SCALAR_CASE(ACL_FLOAT16, _Float16, F32, real)
		SCALAR_CASE(ACL_BF16, __bf16, F32, real)
		SCALAR_CASE(ACL_INT8, int8_t, I64, integer)
		SCALAR_CASE(ACL_INT16, int16_t, I64, integer)
		SCALAR_CASE(ACL_INT32, int32_t, I64, integer)
		SCALAR_CASE(ACL_INT64, int64_t, I64, integer)
		SCALAR_CASE(ACL_UINT8, uint8_t, I64, integer)
		SCALAR_CASE(ACL_UINT16, uint16_t, I64, integer)
		SCALAR_CASE(ACL_UINT32, uint32_t, I64, integer)
	case ACL_UINT64:
		view->type = I64;
		memcpy(&view->integer, info.value, sizeof(view->integer));
		if (view->integer < 0)
			return NN_INVALID(call, "Pass it as ACL_DOUBLE.",
					  "%s is %lu, and the limit is 2^63 - 1", name,
					  (uint64_t)view->integer);
		return ACLNN_SUCCESS;
	case ACL_BOOL:
		view->type = BOOL;
		view->integer = info.value[0] != 0;
		return ACLNN_SUCCESS;
	default:
		return NN_INVALID(call, "Use a real type.",
				  "%s has data type %d, which is not supported", name,
				  info.dataType);
	}
}

struct shape_text shape_text(const struct view *view)
{
	struct shape_text shape = { "[" };
	size_t length = 1;

	for (size_t i = 0; i < view->rank; i++)
		length += snprintf(shape.text + length, sizeof(shape.text) - length, "%s%ld",
				   i ? ", " : "", view->axis[i].size);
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
	return a->place == b->place && a->address == b->address && a->rank == b->rank &&
	       vdavinci_type_size(a->type) == vdavinci_type_size(b->type) &&
	       !memcmp(a->axis, b->axis, a->rank * sizeof(*a->axis));
}

bool view_may_overlap(const struct view *a, const struct view *b)
{
	int64_t a_low, a_high, b_low, b_high;

	return a->place == ON_DEVICE && b->place == ON_DEVICE && a->type && b->type &&
	       view_elements(a) && view_elements(b) && measure(a, &a_low, &a_high) &&
	       measure(b, &b_low, &b_high) && a->address + a_low < b->address + b_high &&
	       b->address + b_low < a->address + a_high;
}
