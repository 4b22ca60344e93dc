// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Pools and resizes, of [C][H][W] or [N][C][H][W] floats. */
#include <math.h>

#include "../window.h"

/* Checks an output that differs from the image in its last two sizes. */
static aclnnStatus check_images(struct plan *plan, const struct view *x, struct view *y,
				const int64_t sizes[2])
{
	struct view shape = *x;

	for (int i = 0; i < 2; i++)
		shape.axis[x->rank - 2 + i].size = sizes[i];
	TRY(check_channels_first(plan, x) ?: check_channels_first(plan, y));
	TRY(check_float(plan, x) ?: check_type(plan, y, x->type) ?: check_shape(plan, y, &shape));
	PROTECT(y, x);
	return ACLNN_SUCCESS;
}

/* Without strides, the windows lie side by side. */
static aclnnStatus read_pool(struct plan *plan, const struct ints *size, const struct ints *strides,
			     const struct ints *pads, bool ceil_mode, const struct view *x,
			     struct view *y, struct window *window)
{
	TRY(check_rank(plan, x, 3, 4) ?: read_pair(plan, size, 2, 1, window->size));
	TRY(read_pair(plan, strides->count ? strides : size, 2, 1, window->stride) ?:
		    read_padding(plan, pads, 2, window));
	return window_place(plan, window, x, ceil_mode) ?: check_images(plan, x, y, window->places);
}

OPERATOR(max_pool, MaxPool,
	 "out = the greatest of each window. pads is one number, one for rows and one for columns, "
	 "or top, bottom, left and right. autoPad has to be 0.",
	 const aclTensor *self, const aclIntArray *kernelShape, const aclIntArray *strides,
	 const int64_t autoPad, const aclIntArray *pads, const aclIntArray *dilations,
	 const int64_t ceilMode, aclTensor *out)
{
	struct window window = UNIT_WINDOW;

	PLAN(MaxPool);
	INPUT(x, self);
	INTS(size, kernelShape);
	INTS(steps, strides);
	INTS(padding, pads);
	INTS(gaps, dilations);
	OUTPUT(y, out);
	UNSUPPORTED(autoPad);
	TRY(read_pair(plan, &gaps, 2, 1, window.dilation) ?:
		    read_pool(plan, &size, &steps, &padding, ceilMode, &x, &y, &window));
	plan_pool(plan, &y, &window, &x, VDAVINCI_REDUCE_MAX, nullptr);
	return DONE;
}

/* For each place along axis @i, how many elements of its window count. */
static struct view counts_along(struct plan *plan, const struct window *window, int i, int64_t size,
				bool with_padding)
{
	int64_t low = with_padding ? 0 : window->before[i],
		high = window->before[i] + size + (with_padding ? window->after[i] : 0);
	struct view places = plan_iota(plan, window->places[i], i, 2);
	struct view starts = VALUE(I64, OF(&places, INTEGER(window->stride[i])), WITH(MUL, X1));
	struct view counts = VALUE(
		I64, OF(&starts, INTEGER(low), &starts, INTEGER(window->size[i]), INTEGER(high)),
		WITH(MAX, X1), DO(SAVE), WITH(LOAD, X2), WITH(ADD, X3), WITH(MIN, X4),
		WITH(SUB, SAVED));

	return plan_converted(plan, &counts, F32);
}

OPERATOR(avgpool2d, AvgPool2d,
	 "out = the mean of each window; or its sum over divisorOverride, if that is not 0. "
	 "cubeMathType is as in aclnnMatmul.",
	 const aclTensor *self, const aclIntArray *kernelSize, const aclIntArray *strides,
	 const aclIntArray *paddings, const bool ceilMode, const bool countIncludePad,
	 const int64_t divisorOverride, const int8_t cubeMathType, aclTensor *out)
{
	struct window window = UNIT_WINDOW;
	struct view sums, counts[2];
	uint32_t flags;

	PLAN(AvgPool2d);
	INPUT(x, self);
	INTS(size, kernelSize);
	INTS(steps, strides);
	INTS(padding, paddings);
	OUTPUT(y, out);
	TRY(read_pool(plan, &size, &steps, &padding, ceilMode, &x, &y, &window));
	TRY(read_math_type(plan, cubeMathType, &flags));
	if (flags & VDAVINCI_CUBE_ROUND_F16 && x.type == F32)
		x = plan_converted(plan, &x, F16);
	if (divisorOverride ||
	    (!ceilMode && (countIncludePad || !(window.before[0] | window.before[1] |
						window.after[0] | window.after[1])))) {
		plan_pool(plan, &y, &window, &x, VDAVINCI_REDUCE_SUM,
			  STEPS(BY(DIV,
				   (float)(divisorOverride ?: window.size[0] * window.size[1]))));
		return DONE;
	}
	sums = plan_temporary(plan, &y, F32);
	plan_pool(plan, &sums, &window, &x, VDAVINCI_REDUCE_SUM, nullptr);
	for (int i = 0; i < 2; i++)
		counts[i] = counts_along(plan, &window, i, view_size(&x, x.rank - 2 + i),
					 countIncludePad);
	counts[0] = VALUE(F32, OF(&counts[0], &counts[1]), WITH(MUL, X1));
	MAP(&y, OF(&sums, &counts[0]), WITH(DIV, X1));
	return DONE;
}

static aclnnStatus read_resize(struct plan *plan, const struct view *x,
			       const aclIntArray *outputSize, struct view *y)
{
	INTS(size, outputSize);

	TRY(check_rank(plan, x, 3, 4));
	CHECK(size.count == 2 && min(size.values[0], size.values[1]) > 0,
	      "outputSize is not two positive numbers");
	CHECK(view_span(x, x->rank - 2, x->rank), "self is %s, which has no pixels", SHAPE(x));
	return check_images(plan, x, y, size.values);
}

/* The slices of @x along @axis at @places, which are rounded down and kept within it. */
static void pick_slices(struct plan *plan, const struct view *dst, const struct view *x,
			const struct view *places, size_t axis, float shift)
{
	struct view index = VALUE(I64, OF(places), BY(ADD, shift));

	MAP(&index, OF(&index, INTEGER(view_size(x, axis) - 1)), WITH(MIN, X1));
	plan_indexed(plan, false, dst, x, &index, axis);
}

/* The columns go first: that gather is the slow one, and an image mostly grows. */
static struct view resized_shape(struct plan *plan, const struct view *x, const struct view *y,
				 size_t axis, uint32_t type)
{
	struct view shape = *x;

	shape.axis[axis].size = view_size(y, axis);
	return plan_temporary(plan, &shape, type);
}

OPERATOR(upsample_nearest_2d, UpsampleNearest2d,
	 "out[i][j] = self[floor(i * H / outputSize[0])][floor(j * W / outputSize[1])], "
	 "where each ratio of sizes is rounded to FLOAT first, as in PyTorch.",
	 const aclTensor *self, const aclIntArray *outputSize, aclTensor *out)
{
	PLAN(UpsampleNearest2d);
	INPUT(x, self);
	OUTPUT(y, out);
	TRY(read_resize(plan, &x, outputSize, &y));
	for (size_t axis = x.rank - 1, done = 0; done < 2; axis--, done++) {
		struct view next = done ? y : resized_shape(plan, &x, &y, axis, x.type);
		struct view places = plan_iota(plan, view_size(&y, axis), axis, x.rank);

		places = VALUE(F32, OF(&places),
			       BY(MUL, (float)view_size(&x, axis) / (float)view_size(&y, axis)));
		pick_slices(plan, &next, &x, &places, axis, 0);
		x = next;
	}
	return DONE;
}

OPERATOR(upsample_bilinear_2d, UpsampleBilinear2d,
	 "out = self, resized by linear interpolation along each axis, as in PyTorch. "
	 "A scale that is positive stands for the ratio of the sizes.",
	 const aclTensor *self, const aclIntArray *outputSize, const bool alignCorners,
	 const double scalesH, const double scalesW, aclTensor *out)
{
	PLAN(UpsampleBilinear2d);
	INPUT(x, self);
	OUTPUT(y, out);
	TRY(read_resize(plan, &x, outputSize, &y));
	for (size_t axis = x.rank - 1, done = 0; done < 2; axis--, done++) {
		double from = (double)view_size(&x, axis), to = (double)view_size(&y, axis),
		       scale = done ? scalesH : scalesW;
		double ratio = alignCorners ? (from - 1) / fmax(to - 1, 1) :
			       scale > 0    ? 1 / scale :
					      from / to;
		struct view places = plan_iota(plan, view_size(&y, axis), axis, x.rank), sides[2],
			    weights;

		places = VALUE(F32, OF(&places, REAL(alignCorners ? 0 : (ratio - 1) / 2)),
			       WITH(MUL_ADD, IMMEDIATE, X1, 0, (float)ratio), BY(MAX, 0));
		weights = VALUE(F32, OF(&places), DO(SAVE), DO(FLOOR),
				WITH(MUL_ADD, IMMEDIATE, SAVED, 0, -1));
		MAP(&places, OF(&places), DO(FLOOR));
		for (int side = 0; side < 2; side++) {
			sides[side] = resized_shape(plan, &x, &y, axis, x.type);
			pick_slices(plan, &sides[side], &x, &places, axis, (float)side);
		}
		x = done ? y : plan_temporary(plan, &sides[0], F32);
		MAP(&x, OF(&weights, &sides[0], &sides[1], &weights),
		    WITH(MUL_ADD, IMMEDIATE, IMMEDIATE, 0, -1), BY(ADD, 2), WITH(MUL, X1),
		    WITH(ADD_PRODUCT, X2, X3));
	}
	return DONE;
}
