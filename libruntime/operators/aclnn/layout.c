// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Operators that only move elements. Each output has its input's type. */
#include <stdckdint.h>

#include "../operator.h"

static aclnnStatus check_result(const struct plan *plan, const struct view *out,
				const struct view *expected)
{
	return check_type(plan, out, expected->type) ?: check_shape(plan, out, expected);
}

OPERATOR(permute, Permute, "Dimension i of out is dimension dims[i] of self.",
	 const aclTensor *self, const aclIntArray *dims, aclTensor *out)
{
	PLAN(Permute);
	INPUT(src, self);
	INTS(order, dims);
	OUTPUT(dst, out);
	struct view permuted = src;
	uint32_t axes;

	CHECK(order.count == src.rank, "dims has %zu numbers, and self is %s", order.count,
	      SHAPE(&src));
	TRY(find_axes(plan, &order, &src, &axes));
	for (size_t i = 0; i < src.rank; i++)
		permuted.axis[i] = src.axis[(order.values[i] + src.rank) % src.rank];
	TRY(check_result(plan, &dst, &permuted));
	plan_copy(plan, &dst, &permuted);
	return DONE;
}

static int64_t clamped_position(int64_t position, int64_t size)
{
	return position < 0 ? max(position + size, 0) : min(position, size);
}

OPERATOR(slice, Slice, "out = self[start:end:step] along dim, as in Python. step is positive.",
	 const aclTensor *self, int64_t dim, int64_t start, int64_t end, int64_t step,
	 aclTensor *out)
{
	PLAN(Slice);
	INPUT(src, self);
	OUTPUT(dst, out);
	AXIS(axis, dim, &src);
	AT_LEAST(step, 1);
	start = clamped_position(start, view_size(&src, axis));
	end = clamped_position(end, view_size(&src, axis));
	src = view_slice(&src, axis, start, end > start ? (end - start - 1) / step + 1 : 0, step);
	TRY(check_result(plan, &dst, &src));
	plan_copy(plan, &dst, &src);
	return DONE;
}

OPERATOR(cat, Cat, "out = the tensors, one after another along dim. They are cast to its type.",
	 const aclTensorList *tensors, int64_t dim, aclTensor *out)
{
	const aclTensor *const *list;
	struct view piece, slot;
	int64_t filled = 0;
	size_t count;

	PLAN(Cat);
	TRY(aclextReadTensorList(plan->call, "tensors", tensors, &list, &count));
	OUTPUT(dst, out);
	AXIS(axis, dim, &dst);
	for (size_t i = 0; i < count; i++) {
		TRY(view_of_tensor(plan->call, "a tensor of the list", list[i], &piece));
		PROTECT(&dst, &piece);
	}
	for (size_t i = 0; i < count; i++) {
		TRY(view_of_tensor(plan->call, "a tensor of the list", list[i], &piece));
		if (piece.rank == 1 && !view_elements(&piece))
			continue;
		CHECK(piece.rank == dst.rank &&
			      view_size(&piece, axis) <= view_size(&dst, axis) - filled,
		      "tensors[%zu] is %s, which does not fit in out %s", i, SHAPE(&piece),
		      SHAPE(&dst));
		slot = view_slice(&dst, axis, filled, view_size(&piece, axis), 1);
		TRY(check_shape(plan, &piece, &slot) ?: check_cast(plan, piece.type, &dst));
		plan_copy(plan, &slot, &piece);
		filled += view_size(&piece, axis);
	}
	CHECK(filled == view_size(&dst, axis), "out is %s, and the tensors have %ld along dim",
	      SHAPE(&dst), filled);
	return DONE;
}

/* Copies src into dst, which has repeats[i] times as much of each axis. */
static void tile(struct plan *plan, struct view dst, struct view src, const int64_t *repeats)
{
	for (size_t axis = src.rank; axis--;) {
		int64_t size = view_size(&src, axis);

		if (repeats[axis] == 1)
			continue;
		/* An axis of its own for the repeats, unless there is no room for one. */
		if (size > 1 && src.rank == MAX_RANK) {
			struct view grown = src;

			grown.axis[axis].size = view_size(&dst, axis);
			grown = plan_temporary(plan, &grown, src.type);
			for (int64_t i = 0; i < repeats[axis] && !plan->status; i++) {
				struct view slot = view_slice(&grown, axis, i * size, size, 1);

				plan_copy(plan, &slot, &src);
			}
			src = grown;
		} else if (size > 1) {
			view_insert_axis(&src, axis);
			view_insert_axis(&dst, axis);
			dst.axis[axis] = (struct aclextAxis){ repeats[axis],
							      dst.axis[axis + 1].stride * size };
			dst.axis[axis + 1].size = size;
		}
	}
	plan_copy(plan, &dst, &src);
}

OPERATOR(
	repeat, Repeat,
	"out = self, repeats[i] times along each dimension. There may be more repeats than dimensions.",
	const aclTensor *self, const aclIntArray *repeats, aclTensor *out)
{
	PLAN(Repeat);
	INPUT(src, self);
	INTS(times, repeats);
	OUTPUT(dst, out);
	struct view expected;

	CHECK(times.count >= src.rank && times.count <= MAX_RANK,
	      "repeats has %zu numbers, and self is %s", times.count, SHAPE(&src));
	while (src.rank < times.count)
		view_insert_axis(&src, 0);
	expected = src;
	for (size_t i = 0; i < src.rank; i++)
		CHECK(times.values[i] >= 0 &&
			      !ckd_mul(&expected.axis[i].size, view_size(&src, i), times.values[i]),
		      "repeats[%zu] is %ld", i, times.values[i]);
	TRY(check_result(plan, &dst, &expected));
	if (view_elements(&dst))
		tile(plan, dst, src, times.values);
	return DONE;
}

static aclnnStatus interleave(struct plan *plan, struct view src, int64_t repeats, size_t axis,
			      const aclTensor *out)
{
	int64_t outer = view_span(&src, 0, axis + 1), inner = view_span(&src, axis + 1, src.rank);
	struct view expected = src;

	OUTPUT(dst, out);
	CHECK(repeats >= 0 && !ckd_mul(&expected.axis[axis].size, view_size(&src, axis), repeats),
	      "repeats is %ld", repeats);
	TRY(check_result(plan, &dst, &expected));
	src = plan_reshaped(plan, &src, SIZES(outer, 1, inner));
	dst = plan_reshaped_output(plan, &dst, SIZES(outer, repeats, inner));
	plan_copy(plan, &dst, &src);
	return ACLNN_SUCCESS;
}

OPERATOR(
	repeat_interleave, RepeatInterleaveIntWithDim,
	"out = self, with each element along dim repeated. outputSize is not used: out has the size.",
	const aclTensor *self, int64_t repeats, int64_t dim, int64_t outputSize, aclTensor *out)
{
	PLAN(RepeatInterleaveIntWithDim);
	INPUT(src, self);
	AXIS(axis, dim, &src);
	TRY(interleave(plan, src, repeats, axis, out));
	return DONE;
}

OPERATOR(repeat_interleave, RepeatInterleaveInt, "The same, for self as one dimension.",
	 const aclTensor *self, int64_t repeats, int64_t outputSize, aclTensor *out)
{
	PLAN(RepeatInterleaveInt);
	INPUT(src, self);
	TRY(interleave(plan, plan_reshaped(plan, &src, SIZES(view_elements(&src))), repeats, 0,
		       out));
	return DONE;
}

static void copy_range(struct plan *plan, const struct view *dst, int64_t to,
		       const struct view *src, int64_t from, size_t axis, int64_t count,
		       int64_t step)
{
	struct view target = view_slice(dst, axis, to, count, 1),
		    source = view_slice(src, axis, from, count, step);

	plan_copy(plan, &target, &source);
}

OPERATOR(
	roll, Roll,
	"out = x, shifted round by shifts[i] along dims[i]. Without dims, x counts as one dimension.",
	const aclTensor *x, const aclIntArray *shifts, const aclIntArray *dims, aclTensor *out)
{
	PLAN(Roll);
	INPUT(src, x);
	INTS(distances, shifts);
	INTS(axes, dims);
	OUTPUT(dst, out);
	TRY(check_result(plan, &dst, &src));
	CHECK(distances.count == max(axes.count, 1), "shifts has %zu numbers, and dims %zu",
	      distances.count, axes.count);
	PROTECT(&dst, &src);
	if (!axes.count || !src.rank) {
		src = plan_reshaped(plan, &src, SIZES(view_elements(&src)));
		dst = plan_reshaped_output(plan, &dst, SIZES(view_elements(&src)));
	}

	for (size_t i = 0, axis; i < distances.count; i++) {
		struct view next = i + 1 < distances.count ? plan_temporary(plan, &src, src.type) :
							     dst;
		int64_t size, shift;

		TRY(find_axis(plan, "dims", axes.count ? axes.values[i] : 0, &src, &axis));
		size = view_size(&src, axis);
		shift = size ? (distances.values[i] % size + size) % size : 0;
		copy_range(plan, &next, shift, &src, 0, axis, size - shift, 1);
		copy_range(plan, &next, 0, &src, size - shift, axis, shift, 1);
		src = next;
	}
	return DONE;
}

OPERATOR(constant_pad_nd, ConstantPadNd,
	 "out = self, with value around it. pad has a pair, before and after, for "
	 "each dimension from the last backwards. A negative one crops.",
	 const aclTensor *self, const aclIntArray *pad, const aclScalar *value, aclTensor *out)
{
	int64_t before[MAX_RANK] = {};

	PLAN(ConstantPadNd);
	INPUT(src, self);
	INTS(pads, pad);
	SCALAR(filler, value);
	OUTPUT(dst, out);
	struct view expected = src;

	CHECK(pads.count % 2 == 0 && pads.count / 2 <= src.rank,
	      "pad has %zu numbers, and self is %s", pads.count, SHAPE(&src));
	for (size_t i = 0; i < pads.count; i++) {
		size_t axis = src.rank - 1 - i / 2;
		int64_t *size = &expected.axis[axis].size;

		CHECK(pads.values[i] >= -view_size(&src, axis) &&
			      !ckd_add(size, *size, pads.values[i]),
		      "pad[%zu] is %ld", i, pads.values[i]);
		before[axis] = pads.values[i & ~1UL];
	}
	TRY(check_result(plan, &dst, &expected));
	filler = constant_for(&filler, dst.type);
	PROTECT(&dst, &src);
	plan_padded(plan, &dst, src, before, &filler);
	return DONE;
}

OPERATOR(reflection_pad1d, ReflectionPad1d,
	 "out = self, with its last dimension mirrored at each end, by the two numbers of padding.",
	 const aclTensor *self, const aclIntArray *padding, aclTensor *out)
{
	PLAN(ReflectionPad1d);
	INPUT(src, self);
	INTS(pads, padding);
	OUTPUT(dst, out);
	AXIS(axis, -1, &src);
	int64_t size = view_size(&src, axis);
	struct view expected = src;

	CHECK(pads.count == 2 && min(pads.values[0], pads.values[1]) >= 0 &&
		      max(pads.values[0], pads.values[1]) < size,
	      "padding is not two numbers from 0 to %ld", size - 1);
	expected.axis[axis].size += pads.values[0] + pads.values[1];
	TRY(check_result(plan, &dst, &expected));
	PROTECT(&dst, &src);
	copy_range(plan, &dst, 0, &src, pads.values[0], axis, pads.values[0], -1);
	copy_range(plan, &dst, pads.values[0], &src, 0, axis, size, 1);
	copy_range(plan, &dst, pads.values[0] + size, &src, size - 2, axis, pads.values[1], -1);
	return DONE;
}
