// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "box.h"

#include "libruntime/common/util.h"

/* Axes have to come in the order of their strides. */
static void add_axis(struct box *box, struct box_axis axis)
{
	struct box_axis *last = box->axes ? &box->axis[box->axes - 1] : nullptr;

	box->end += (axis.count - 1) * axis.stride;
	if (!last && axis.stride <= box->run)
		box->run = box->end - box->start;
	else if (last && axis.stride == last->count * last->stride)
		last->count *= axis.count;
	else
		box->axis[box->axes++] = axis;
}

struct box box_of(const struct operand *operand)
{
	struct box_axis sorted[BOX_AXES];
	uint64_t start = operand->address;
	size_t count = 0;
	struct box box;

	for (size_t i = 0; i < BOX_AXES; i++) {
		int64_t stride = operand->stride[i];
		struct box_axis axis = { operand->shape[i],
					 stride < 0 ? -(uint64_t)stride : (uint64_t)stride };
		size_t at = count;

		if (axis.count == 1 || !stride)
			continue;
		start -= stride < 0 ? (axis.count - 1) * axis.stride : 0;
		for (count++; at && sorted[at - 1].stride > axis.stride; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = axis;
	}
	box = box_of_run(start, operand->size);
	for (size_t i = 0; i < count; i++)
		add_axis(&box, sorted[i]);
	return box;
}

uint64_t box_runs(const struct box *box)
{
	return box->axis[0].count * box->axis[1].count * box->axis[2].count;
}

/* A byte from @low to @high in the part of @box that has its first @axes and lies at @start. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each axis */
static uint64_t find_in_part(const struct box *box, uint32_t axes, uint64_t start, uint64_t extent,
			     uint64_t low, uint64_t high)
{
	const struct box_axis *axis;

	if (start >= high || start + extent <= low)
		return NOWHERE;
	if (!axes)
		return max(start, low);
	axis = &box->axis[axes - 1];
	extent -= (axis->count - 1) * axis->stride;
	for (uint64_t i = low < start + extent ? 0 : (low - start - extent) / axis->stride + 1;
	     i < axis->count && start + i * axis->stride < high; i++) {
		uint64_t found =
			find_in_part(box, axes - 1, start + i * axis->stride, extent, low, high);

		if (found != NOWHERE)
			return found;
	}
	return NOWHERE;
}

uint64_t box_overlap(const struct box *a, const struct box *b)
{
	const struct box *fewer = box_runs(a) < box_runs(b) ? a : b, *other = fewer == a ? b : a;

	if (a->start >= b->end || b->start >= a->end)
		return NOWHERE;
	FOR_EACH_RUN(at, fewer) {
		uint64_t found = find_in_part(other, other->axes, other->start,
					      other->end - other->start, at, at + fewer->run);

		if (found != NOWHERE)
			return found;
	}
	return NOWHERE;
}

static bool share_axes(const struct box *a, const struct box *b, uint32_t axes)
{
	return a->run == b->run && !memcmp(a->axis, b->axis, axes * sizeof(*a->axis));
}

bool box_extend(struct box *box, const struct box *next)
{
	struct box_axis *last = box->axes ? &box->axis[box->axes - 1] : nullptr;
	uint64_t distance = next->start - box->start;

	if (next->start < box->start)
		return false;
	if (!last && !next->axes && next->start <= box->end) {
		*box = box_of_run(box->start, max(box->end, next->end) - box->start);
		return true;
	}
	if (box->axes == next->axes && share_axes(box, next, box->axes)) {
		if (distance && (box->axes == BOX_AXES || next->start < box->end))
			return false;
		if (distance)
			add_axis(box, (struct box_axis){ 2, distance });
		return true;
	}
	if (!last || box->axes != next->axes + 1 || !share_axes(box, next, next->axes) ||
	    distance != last->count * last->stride)
		return false;
	last->count++;
	box->end += last->stride;
	return true;
}
