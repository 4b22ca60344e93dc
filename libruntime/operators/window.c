// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "window.h"

#include <math.h>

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

int64_t window_places(int64_t size, int64_t reach, int64_t stride, int64_t before, int64_t after,
		      bool ceil_mode)
{
	int64_t slack = before + size + after - reach, places = slack / stride + 1;

	if (slack < 0)
		return ceil_mode && slack > -stride;
	return places + (ceil_mode && slack % stride && places * stride < before + size);
}

aclnnStatus window_place(const struct plan *plan, struct window *window, const struct view *image,
			 bool ceil_mode)
{
	for (int i = 0; i < 2; i++) {
		window->places[i] = window->size[i] <= 0 || window->size[i] > MAX_EXTENT ?
					    0 :
					    window_places(view_size(image, image->rank - 2 + i),
							  window_reach(window, i),
							  window->stride[i], window->before[i],
							  window->after[i], ceil_mode);
		CHECK(window->places[i],
		      "the window is empty, or larger than %s %s with its padding", image->name,
		      SHAPE(image));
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

void plan_pool(struct plan *plan, const struct view *dst, const struct window *window,
	       const struct view *x, enum vdavinci_reduction kind,
	       const struct vdavinci_step *steps)
{
	size_t rows = x->rank - 2;
	struct view part;

	if (plan_stencil(plan, dst, window, &(struct stencil){ kind, *x, .steps = steps }))
		return;
	part = window_pad(plan, window, x, REAL(kind == VDAVINCI_REDUCE_SUM ? 0 : -INFINITY));
	part = window_view(window, &part);
	part = plan_reduced(plan, &(struct formula){ OF(&part) }, 3U << rows, kind);
	view_remove_axis(&part, rows);
	view_remove_axis(&part, rows);
	plan_map(plan, dst, &(struct formula){ OF(&part), .steps = steps });
}
