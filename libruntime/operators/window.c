// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "window.h"

/* Far beyond any image, and small enough for the products of two not to overflow. */
#define MAX_EXTENT (1L << 30)

aclnnStatus read_pair(const struct plan *plan, const struct ints *ints, size_t dimensions,
		      int64_t least, int64_t pair[2])
{
	CHECK(ints->count <= 1 || ints->count == dimensions, "%s has %zu numbers, not 1 or %zu",
	      ints->name, ints->count, dimensions);
	for (size_t i = 0; ints->count && i < dimensions; i++) {
		int64_t value = ints->values[i % ints->count];

		CHECK(value >= least && value <= MAX_EXTENT,
		      "%s has %ld, which is less than %ld or too large", ints->name, value, least);
		pair[2 - dimensions + i] = value;
	}
	return ACLNN_SUCCESS;
}

aclnnStatus read_padding(const struct plan *plan, const struct ints *ints, size_t dimensions,
			 struct window *window)
{
	if (ints->count != 2 * dimensions)
		return read_pair(plan, ints, dimensions, 0, window->before) ?:
			       read_pair(plan, ints, dimensions, 0, window->after);
	for (size_t side = 0; side < 2; side++) {
		struct ints one = { ints->name,
				    (int64_t[]){ ints->values[side],
						 ints->values[ints->count - 2 + side] },
				    dimensions };

		TRY(read_pair(plan, &one, dimensions, 0, side ? window->after : window->before));
	}
	return ACLNN_SUCCESS;
}

aclnnStatus window_place(const struct plan *plan, struct window *window, const struct view *image,
			 bool ceil_mode)
{
	for (int i = 0; i < 2; i++) {
		int64_t size = view_size(image, image->rank - 2 + i), stride = window->stride[i];
		int64_t slack =
			window->before[i] + size + window->after[i] - window_reach(window, i);

		CHECK(window->size[i] > 0 && window->size[i] <= MAX_EXTENT && slack >= 0,
		      "the window is empty, or larger than %s %s with its padding", image->name,
		      SHAPE(image));
		window->places[i] = slack / stride + 1;
		if (ceil_mode && slack % stride &&
		    window->places[i] * stride < window->before[i] + size)
			window->places[i]++;
	}
	return ACLNN_SUCCESS;
}

struct view window_pad(struct plan *plan, const struct window *window, const struct view *image,
		       const struct view *value)
{
	int64_t before[MAX_RANK] = {};
	struct view padded = *image;
	bool needed = false;

	for (int i = 0; i < 2; i++) {
		size_t axis = image->rank - 2 + i;

		before[axis] = window->before[i];
		padded.axis[axis].size =
			(window->places[i] - 1) * window->stride[i] + window_reach(window, i);
		needed |= before[axis] || view_size(&padded, axis) > view_size(image, axis);
	}
	if (!needed)
		return *image;
	padded = plan_temporary(plan, &padded, image->type);
	plan_padded(plan, &padded, *image, before, value);
	return padded;
}

struct view window_view(const struct window *window, const struct view *padded)
{
	struct view view = *padded;
	size_t first = padded->rank - 2;

	view.rank += 2;
	for (int i = 0; i < 2; i++) {
		int64_t stride = padded->axis[first + i].stride;

		view.axis[first + i] = (struct aclextAxis){
			window->size[i], window->size[i] > 1 ? stride * window->dilation[i] : 0
		};
		view.axis[first + 2 + i] = (struct aclextAxis){
			window->places[i], window->places[i] > 1 ? stride * window->stride[i] : 0
		};
	}
	return view;
}
