// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The checks that operators make of their arguments. */
#include <math.h>
#include <string.h>

#include "operator.h"

enum cube_math_type { KEEP_DTYPE, ALLOW_FP32_DOWN_PRECISION, USE_FP16, USE_HF32 };

aclnnStatus read_self_and_out(const struct plan *plan, const aclTensor *self, const aclTensor *out,
			      struct view *src, struct view *dst)
{
	TRY(view_of_tensor(plan->call, self == out ? "selfRef" : "self", self, src));
	return view_of_output(plan->call, self == out ? "selfRef" : "out", out, dst);
}

static aclnnStatus check_kind(const struct plan *plan, const struct view *view, bool right,
			      const char *wanted)
{
	CHECK(!view->type || right, "%s is %s, not %s", view->name, type_name(view->type), wanted);
	return ACLNN_SUCCESS;
}

aclnnStatus check_float(const struct plan *plan, const struct view *view)
{
	return check_kind(plan, view, type_is_float(view->type),
			  "ACL_FLOAT, ACL_FLOAT16 or ACL_BF16");
}

aclnnStatus check_index(const struct plan *plan, const struct view *view)
{
	return check_kind(plan, view, view->type == I32 || view->type == I64,
			  "ACL_INT32 or ACL_INT64");
}

aclnnStatus check_type(const struct plan *plan, const struct view *view, uint32_t type)
{
	return check_kind(plan, view, view->type == type, type_name(type));
}

aclnnStatus check_cast(const struct plan *plan, uint32_t type, const struct view *out)
{
	CHECK(type_kind(type) <= type_kind(out->type),
	      "the result is %s, which %s cannot hold as %s", type_name(type), out->name,
	      type_name(out->type));
	return ACLNN_SUCCESS;
}

aclnnStatus check_whole(const struct plan *plan, const struct view *scalar, uint32_t type)
{
	CHECK(type_is_float(type) || scalar->type != F32 || scalar->real == trunc(scalar->real),
	      "%s is %g, and the tensors are integers", scalar->name, scalar->real);
	return ACLNN_SUCCESS;
}

static aclnnStatus fail_shape(const struct plan *plan, const struct view *view,
			      const struct view *shape)
{
	return REFUSE("%s is %s, not %s", view->name, SHAPE(view), SHAPE(shape));
}

aclnnStatus check_shape(const struct plan *plan, const struct view *view, const struct view *shape)
{
	return !view->type || view_same_shape(view, shape) ? ACLNN_SUCCESS :
							     fail_shape(plan, view, shape);
}

aclnnStatus check_rank(const struct plan *plan, const struct view *view, size_t least, size_t most)
{
	CHECK(!view->type || (view->rank >= least && view->rank <= most),
	      "%s is %s, and needs %zu to %zu dimensions", view->name, SHAPE(view), least, most);
	return ACLNN_SUCCESS;
}

aclnnStatus check_channels_first(const struct plan *plan, const struct view *view)
{
	aclFormat format;

	TRY(aclGetFormat(view->tensor, &format));
	if (format == ACL_FORMAT_NHWC || format == ACL_FORMAT_NDHWC || format == ACL_FORMAT_HWCN)
		return NN_INVALID(plan->call,
				  "Describe it as ACL_FORMAT_NCHW, with the strides that it has.",
				  "%s has format %d, which is not supported", view->name, format);
	return ACLNN_SUCCESS;
}

aclnnStatus fit_shape(const struct plan *plan, struct view *view, const struct view *shape)
{
	struct view fitted = *view;
	size_t own = 0;

	fitted.rank = shape->rank;
	for (size_t i = 0; view->type && i <= shape->rank; i++) {
		while (own < view->rank && view_size(view, own) == 1)
			own++;
		if (i == shape->rank ? own < view->rank :
				       view_size(shape, i) != 1 &&
					       (own == view->rank ||
						view_size(view, own) != view_size(shape, i)))
			return fail_shape(plan, view, shape);
		if (i < shape->rank)
			fitted.axis[i] = view_size(shape, i) == 1 ? (struct aclextAxis){ 1, 0 } :
								    view->axis[own++];
	}
	*view = view->type ? fitted : *view;
	return ACLNN_SUCCESS;
}

aclnnStatus fit_broadcast(const struct plan *plan, struct view *view, const struct view *shape)
{
	struct view given = *view;

	CHECK(!view->type || view_expand(view, shape), "%s is %s, which does not broadcast to %s",
	      view->name, SHAPE(&given), SHAPE(shape));
	return ACLNN_SUCCESS;
}

aclnnStatus find_axis(const struct plan *plan, const char *name, int64_t dim, struct view *view,
		      size_t *axis)
{
	int64_t rank = (int64_t)max(view->rank, 1);

	CHECK(dim >= -rank && dim < rank, "%s is %ld, and %s is %s", name, dim, view->name,
	      SHAPE(view));
	if (!view->rank)
		view_insert_axis(view, 0);
	*axis = dim < 0 ? dim + rank : dim;
	return ACLNN_SUCCESS;
}

aclnnStatus find_axes(const struct plan *plan, const struct ints *dims, struct view *view,
		      uint32_t *axes)
{
	*axes = dims->count ? 0 : (1U << view->rank) - 1;
	for (size_t i = 0, axis; i < dims->count; i++) {
		TRY(find_axis(plan, dims->name, dims->values[i], view, &axis));
		CHECK(!(*axes >> axis & 1), "%s has dimension %zu twice", dims->name, axis);
		*axes |= 1U << axis;
	}
	return ACLNN_SUCCESS;
}

aclnnStatus read_math_type(const struct plan *plan, int8_t cubeMathType, uint32_t *flags)
{
	if (cubeMathType < KEEP_DTYPE || cubeMathType > USE_HF32)
		return NN_INVALID(plan->call, "Use 0, 1, 2 or 3.", "cubeMathType is %d",
				  cubeMathType);
	*flags = cubeMathType == USE_FP16 ? VDAVINCI_CUBE_ROUND_F16 : 0;
	return ACLNN_SUCCESS;
}

aclnnStatus cube_flags(const struct plan *plan, int8_t cubeMathType, const struct view *a,
		       const struct view *b, uint32_t *flags)
{
	TRY(check_float(plan, a));
	TRY(check_float(plan, b));
	if (cubeMathType == KEEP_DTYPE && (a->type == F32 || b->type == F32) &&
	    !strcmp(plan->soc, "Ascend910A"))
		return NN_INVALID(plan->call, "Use cubeMathType 1.",
				  "cubeMathType is 0, but this chip's cube cannot keep ACL_FLOAT");
	return read_math_type(plan, cubeMathType, flags);
}

static int64_t saturated(double value, uint32_t type)
{
	__int128 values = (__int128)1 << 8 * vdavinci_type_size(type);
	int64_t least = type == U8 ? 0 : (int64_t)(-values / 2),
		most = (int64_t)(least + values - 1);

	if (isnan(value))
		return 0;
	return value >= (double)most ? most : value <= (double)least ? least : (int64_t)value;
}

struct view constant_for(const struct view *scalar, uint32_t type)
{
	double value = constant_value(scalar);

	if (type == F16)
		return *REAL((_Float16)value);
	if (type == BF16)
		return *REAL((__bf16)(float)value);
	if (type == F32)
		return *REAL(value);
	if (type == BOOL)
		return *INTEGER(value != 0);
	if (scalar->type != F32)
		return *scalar;
	return *INTEGER(saturated(value, type));
}
