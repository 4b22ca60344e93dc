// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Other ways to look at the same elements. */
#include <stdlib.h>
#include <string.h>

#include "view.h"

struct view view_shaped(size_t rank, const int64_t *sizes)
{
	struct view view = { .rank = rank };

	for (size_t i = 0; i < rank; i++)
		view.axis[i].size = sizes[i];
	return view;
}

int64_t view_span(const struct view *view, size_t first, size_t end)
{
	int64_t count = 1;

	for (size_t i = first; i < end; i++)
		count *= view->axis[i].size;
	return count;
}

uint64_t view_elements(const struct view *view)
{
	return view_span(view, 0, view->rank);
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

void view_move_axis(struct view *view, size_t from, size_t to)
{
	struct aclextAxis moved = view->axis[from];

	view_remove_axis(view, from);
	view_insert_axis(view, to);
	view->axis[to] = moved;
}

struct view view_slice(const struct view *view, size_t axis, int64_t start, int64_t count,
		       int64_t step)
{
	struct view slice = *view;

	if (count)
		slice.address += start * view->axis[axis].stride * vdavinci_type_size(view->type);
	slice.axis[axis] =
		(struct aclextAxis){ count, count > 1 ? view->axis[axis].stride * step : 0 };
	return slice;
}

void view_lay_out_like(struct view *view, const struct view *like)
{
	for (size_t i = 0; i < view->rank; i++) {
		int64_t own = labs(like->axis[i].stride);

		view->axis[i].stride = view->axis[i].size > 1;
		for (size_t j = 0; j < view->rank; j++) {
			int64_t other = labs(like->axis[j].stride);

			if (other < own || (other == own && j > i))
				view->axis[i].stride *= view->axis[j].size;
		}
	}
}

struct view view_half(const struct view *wide, int high, uint32_t type)
{
	struct view half = *wide;

	half.type = type;
	half.address += high * sizeof(int32_t);
	for (size_t i = 0; i < half.rank; i++)
		half.axis[i].stride *= 2;
	return half;
}

bool view_broadcast(struct view *a, struct view *b, size_t kept)
{
	while (a->rank != b->rank)
		view_insert_axis(a->rank < b->rank ? a : b, 0);

	for (size_t i = 0; i + kept < a->rank; i++) {
		struct aclextAxis *left = &a->axis[i], *right = &b->axis[i];

		if (left->size == right->size)
			continue;
		if (left->size == 1)
			*left = (struct aclextAxis){ right->size, 0 };
		else if (right->size == 1)
			*right = (struct aclextAxis){ left->size, 0 };
		else
			return false;
	}
	return true;
}

bool view_expand(struct view *view, const struct view *like)
{
	size_t added = like->rank - view->rank;

	if (view->rank > like->rank)
		return false;
	for (size_t i = like->rank; i--;) {
		struct aclextAxis own = i < added ? (struct aclextAxis){ 1, 0 } :
						    view->axis[i - added];

		if (own.size != 1 && own.size != like->axis[i].size)
			return false;
		view->axis[i] =
			(struct aclextAxis){ like->axis[i].size, own.size == 1 ? 0 : own.stride };
	}
	view->rank = like->rank;
	return true;
}

bool view_reshape(struct view *view, size_t rank, const int64_t *sizes)
{
	struct view result = *view;
	/* The elements, with one stride, that the next axes are cut from. */
	struct aclextAxis run = { 1, 0 };
	size_t next = view->rank;
	bool empty = !view->type || !view_elements(view);

	result.rank = rank;
	for (size_t i = rank; i--;) {
		while (!empty && run.size % sizes[i] && next) {
			struct aclextAxis outer = view->axis[--next];

			if (run.size == 1)
				run = outer;
			else if (outer.size == 1 || outer.stride == run.stride * run.size)
				run.size *= outer.size;
			else
				return false;
		}
		result.axis[i] = (struct aclextAxis){ sizes[i], sizes[i] > 1 ? run.stride : 0 };
		if (!empty)
			run = (struct aclextAxis){ run.size / sizes[i], run.stride * sizes[i] };
	}
	*view = result;
	return true;
}
