// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Copies, casts, fills and ranges. */
#include <math.h>

#include "../operator.h"

OPERATOR(copy, InplaceCopy,
	 "selfRef = src, which broadcasts to it and is cast. A float becomes an integer by "
	 "truncation and saturation; an integer becomes a narrower one by wrapping.",
	 aclTensor *selfRef, const aclTensor *src)
{
	PLAN(InplaceCopy);
	OUTPUT(dst, selfRef);
	INPUT(from, src);
	/* As in PyTorch, where the source may have more dimensions of size 1 in front. */
	while (from.rank > dst.rank && view_size(&from, 0) == 1)
		view_remove_axis(&from, 0);
	TRY(fit_broadcast(plan, &from, &dst));
	plan_copy(plan, &dst, &from);
	return DONE;
}

OPERATOR(cast, Cast, "out = self as dtype, which is the type of out. See aclnnInplaceCopy.",
	 const aclTensor *self, const aclDataType dtype, aclTensor *out)
{
	PLAN(Cast);
	INPUT(src, self);
	OUTPUT(dst, out);
	TRY(check_type(plan, &dst, type_of_acl(dtype)) ?: check_shape(plan, &dst, &src));
	plan_copy(plan, &dst, &src);
	return DONE;
}

static aclnnStatus fill(struct plan *plan, const aclTensor *selfRef, const struct view *value)
{
	OUTPUT(dst, selfRef);
	struct view constant = constant_for(value, dst.type);

	plan_copy(plan, &dst, &constant);
	return ACLNN_SUCCESS;
}

OPERATOR(fill_scalar, InplaceFillScalar, "selfRef = value", aclTensor *selfRef,
	 const aclScalar *value)
{
	PLAN(InplaceFillScalar);
	SCALAR(number, value);
	TRY(fill(plan, selfRef, &number));
	return DONE;
}

OPERATOR(zero, InplaceZero, "selfRef = 0", aclTensor *selfRef)
{
	PLAN(InplaceZero);
	TRY(fill(plan, selfRef, INTEGER(0)));
	return DONE;
}

OPERATOR(ones, InplaceOne, "selfRef = 1", const aclTensor *selfRef)
{
	PLAN(InplaceOne);
	TRY(fill(plan, selfRef, INTEGER(1)));
	return DONE;
}

OPERATOR(arange, Arange,
	 "out = start, start + step and so on, up to but without end. It has that many elements.",
	 const aclScalar *start, const aclScalar *end, const aclScalar *step, aclTensor *out)
{
	PLAN(Arange);
	SCALAR(first, start);
	SCALAR(limit, end);
	SCALAR(stride, step);
	OUTPUT(dst, out);
	double span = constant_value(&limit) - constant_value(&first);

	/* Large integers are closer together than doubles. */
	if (first.type != F32 && limit.type != F32)
		span = (double)((__int128)limit.integer - first.integer);
	double count = span / constant_value(&stride);
	int64_t elements = (int64_t)view_elements(&dst);
	struct view numbers;

	TRY(check_whole(plan, &first, dst.type) ?: check_whole(plan, &stride, dst.type));
	/* A caller that divides in single precision may count one element less. */
	CHECK(count >= 0 &&
		      (ceil(count) == (double)elements || ceilf((float)count) == (float)elements),
	      "out is %s, and (end - start) / step is %g", SHAPE(&dst), count);
	dst = plan_reshaped_output(plan, &dst, SIZES(elements));
	numbers = plan_iota(plan, elements, 0, 1);
	first = constant_for(&first, type_widened(dst.type));
	stride = constant_for(&stride, type_widened(dst.type));
	MAP(&dst, OF(&numbers, &stride, &first), WITH(MUL_ADD, X1, X2));
	return DONE;
}

static aclnnStatus keep_triangle(struct plan *plan, const aclTensor *self, int64_t diagonal,
				 const aclTensor *out, bool upper)
{
	struct view src, dst;

	TRY(read_self_and_out(plan, self, out, &src, &dst));
	TRY(check_rank(plan, &src, 2, MAX_RANK)	  ?:
		    check_shape(plan, &dst, &src) ?:
						    check_type(plan, &dst, src.type));
	int64_t rows = view_size(&src, src.rank - 2), columns = view_size(&src, src.rank - 1);
	struct view numbers, kept;

	if (!view_elements(&src))
		return ACLNN_SUCCESS;
	/*
	 * Whether an element stays depends on its diagonal alone, so one row of answers serves all.
	 */
	numbers = plan_iota(plan, rows + columns - 1, 0, 1);
	kept = VALUE(BOOL, OF(&numbers, INTEGER(max(min(diagonal, columns), -rows) + rows - 1)),
		     { upper ? VDAVINCI_STEP_AT_LEAST : VDAVINCI_STEP_AT_MOST, X1 });
	kept.address += rows - 1;
	kept.rank = 2;
	kept.axis[0] = (struct aclextAxis){ rows, rows > 1 ? -1 : 0 };
	kept.axis[1] = (struct aclextAxis){ columns, columns > 1 };
	MAP(&dst, OF(&kept, &src), WITH(SELECT, X1, IMMEDIATE));
	return ACLNN_SUCCESS;
}

#define TRIANGLE(header, name, side, upper)                                                   \
	OPERATOR(header, name,                                                                \
		 "out = self, with zeros " side " that diagonal of its last two dimensions.", \
		 const aclTensor *self, int64_t diagonal, aclTensor *out)                     \
	{                                                                                     \
		PLAN(name);                                                                   \
		TRY(keep_triangle(plan, self, diagonal, out, upper));                         \
		return DONE;                                                                  \
	}                                                                                     \
	OPERATOR(header, Inplace##name, "The same, in place.", const aclTensor *selfRef,      \
		 int64_t diagonal)                                                            \
	{                                                                                     \
		PLAN(Inplace##name);                                                          \
		TRY(keep_triangle(plan, selfRef, diagonal, selfRef, upper));                  \
		return DONE;                                                                  \
	}

TRIANGLE(tril, Tril, "above", false)
TRIANGLE(triu, Triu, "below", true)
