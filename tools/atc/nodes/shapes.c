// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Nodes that only move elements. */
#include "node.h"

static void reshape_node(struct call *call)
{
	struct view shape = read_shape(IN(1));
	bool copies_zeros = !get_integer(call, "allowzero", 0);
	int64_t sizes[MAX_RANK];

	for (size_t i = 0; i < shape.rank; i++)
		sizes[i] = view_size(&shape, i)			      ?:
				   copies_zeros && i < rank_of(IN(0)) ? size_of(IN(0), (int64_t)i) :
									0;
	*call->out = reshape(IN(0), shape.rank, sizes);
}

static void flatten(struct call *call)
{
	const struct view *x = &IN(0)->view;
	int64_t given = get_integer(call, "axis", 1);
	size_t axis = given == (int64_t)x->rank ? x->rank : axis_of(given, x->rank);

	*call->out = reshape(IN(0), SIZES(view_span(x, 0, axis), view_span(x, axis, x->rank)));
}

static void squeeze(struct call *call)
{
	struct ints axes = get_integers(call, "axes", 1);
	uint32_t dropped = axes_of(axes, rank_of(IN(0)));

	for (size_t i = 0; !axes.count && i < rank_of(IN(0)); i++)
		dropped |= (uint32_t)(size_of(IN(0), (int64_t)i) == 1) << i;
	*call->out = drop_axes(IN(0), dropped);
}

static void unsqueeze(struct call *call)
{
	struct ints axes = get_integers(call, "axes", 1);
	struct view shape = IN(0)->view;
	uint32_t added = axes_of(axes, shape.rank + axes.count);

	EXPECT((size_t)__builtin_popcount(added) == axes.count, "axes has an axis twice");
	for (size_t i = 0; added >> i; i++) {
		if (added >> i & 1)
			view_insert_axis(&shape, i);
	}
	*call->out = reshape_like(IN(0), &shape);
}

static void transpose_node(struct call *call)
{
	static const int64_t reversed[MAX_RANK] = { 7, 6, 5, 4, 3, 2, 1, 0 };
	struct ints order = get_integers(call, "perm", NO_INPUT);
	size_t rank = rank_of(IN(0));

	*call->out = order.values ? permute(IN(0), order.count, order.values) :
				    permute(IN(0), rank, reversed + MAX_RANK - rank);
}

static void expand_node(struct call *call)
{
	struct view shape = broadcast(IN(0)->view, read_shape(IN(1)));

	*call->out = expand(IN(0), &shape);
}

static void tile(struct call *call)
{
	struct ints repeats = integers_of(IN(1));
	struct tensor *x = IN(0);

	EXPECT(repeats.count == rank_of(x), "repeats does not fit %s", SHAPE(&x->view));
	for (size_t i = 0; i < repeats.count; i++) {
		struct view shape = x->view, repeated;

		if (repeats.values[i] == 1)
			continue;
		x = insert_axis(x, i);
		repeated = x->view;
		repeated.axis[i].size = repeats.values[i];
		x = expand(x, &repeated);
		shape.axis[i].size *= repeats.values[i];
		x = reshape_like(x, &shape);
	}
	*call->out = x;
}

static void slice_node(struct call *call)
{
	struct ints starts = get_integers(call, "starts", 1), ends = get_integers(call, "ends", 2),
		    axes = get_integers(call, "axes", 3), steps = get_integers(call, "steps", 4);
	struct tensor *x = IN(0);

	EXPECT(ends.count == starts.count && (!axes.values || axes.count == starts.count) &&
		       (!steps.values || steps.count == starts.count),
	       "starts, ends, axes and steps differ in length");
	for (size_t i = 0; i < starts.count; i++) {
		size_t axis = axis_of(axes.values ? axes.values[i] : (int64_t)i, rank_of(x));
		int64_t size = size_of(x, (int64_t)axis),
			step = steps.values ? CLAMP(steps.values[i], -size - 1, size + 1) : 1;
		int64_t start = starts.values[i] + (starts.values[i] < 0 ? size : 0),
			end = ends.values[i] + (ends.values[i] < 0 ? size : 0);

		EXPECT(step, "a step is zero");
		start = min(max(start, 0), size - (step < 0));
		end = min(max(end, -(step < 0)), size - (step < 0));
		x = slice(x, axis, start,
			  DIV_ROUND_UP(max(step < 0 ? start - end : end - start, 0), labs(step)),
			  step);
	}
	*call->out = x;
}

static void split(struct call *call)
{
	struct ints sizes = get_integers(call, "split", 1);
	size_t axis = GET_AXIS(0, IN(0));
	int64_t total = size_of(IN(0), (int64_t)axis),
		parts = get_integer(call, "num_outputs", (int64_t)call->outputs), done = 0;

	EXPECT((sizes.count ?: (size_t)parts) == call->outputs && parts > 0,
	       "it has %zu outputs, and another number of parts", call->outputs);
	for (size_t i = 0; i < call->outputs; i++) {
		int64_t size = sizes.count ? sizes.values[i] :
					     min(DIV_ROUND_UP(total, parts), total - done);

		call->out[i] = slice(IN(0), axis, done, size, 1);
		done += size;
	}
	EXPECT(done == total, "the parts have %ld elements, not %ld", done, total);
}

static void concat_node(struct call *call)
{
	for (size_t i = 0; i < call->inputs; i++)
		IN(i);
	*call->out = concat(call->in, call->inputs, GET_AXIS(0, IN(0)));
}

enum padding { CONSTANT_PADDING, EDGE, REFLECT, WRAP };

static struct tensor *pad_from_inside(struct tensor *x, size_t axis, int64_t before, int64_t after,
				      enum padding mode)
{
	int64_t size = size_of(x, (int64_t)axis), period;
	struct tensor *places;

	EXPECT(max(before, after) <= MAX_ELEMENTS && min(before, after) > -size &&
		       size + min(before, 0) + min(after, 0) > 0,
	       "the padding does not fit %s", SHAPE(&x->view));
	/* A negative amount crops first. */
	size += min(before, 0) + min(after, 0);
	x = slice(x, axis, -min(before, 0), size, 1);
	before = max(before, 0);
	after = max(after, 0);
	period = mode == WRAP ? size : max(2 * size - 2, 1);
	places = OP(SUB, iota(size + before + after, 0, 1), integer(before));
	if (mode == EDGE)
		return take(x, FN(I64, (places, integer(size - 1)), BY(MAX, 0), WITH(MIN, X1)),
			    axis);
	places = FN(I64, (places, integer(ALIGN(before, period)), integer(period)), WITH(ADD, X1),
		    DO(SAVE), WITH(DIV, X2), NEGATED, WITH(MUL_ADD, X2, SAVED));
	if (mode == REFLECT)
		places = FN(I64, (places, integer(period)), DO(SAVE), NEGATED, WITH(ADD, X1),
			    WITH(MIN, SAVED));
	return take(x, places, axis);
}

static void pad_node(struct call *call)
{
	struct ints amounts = get_integers(call, "pads", 1), axes = get_integers(call, "axes", 3);
	enum padding mode = CHOICE("mode", "constant", "edge", "reflect", "wrap");
	struct tensor *x = IN(0), *value = real(get_real(call, "value", 0));
	int64_t before[MAX_RANK] = {}, after[MAX_RANK] = {};
	size_t count = axes.values ? axes.count : rank_of(x);

	EXPECT(amounts.count == 2 * count, "pads has %zu numbers for %zu axes", amounts.count,
	       count);
	for (size_t i = 0; i < count; i++) {
		size_t axis = axes.values ? axis_of(axes.values[i], rank_of(x)) : i;

		before[axis] = amounts.values[i];
		after[axis] = amounts.values[count + i];
		if (mode && (before[axis] || after[axis]))
			x = pad_from_inside(x, axis, before[axis], after[axis], mode);
	}
	*call->out =
		mode ? x : pad(x, before, after, OPTIONAL(2) && elements_of(IN(2)) ? IN(2) : value);
}

static void centre_crop_pad(struct call *call)
{
	struct ints sizes = integers_of(IN(1)), axes = get_integers(call, "axes", NO_INPUT);
	int64_t before[MAX_RANK] = {}, after[MAX_RANK] = {};

	EXPECT(sizes.count == (axes.values ? axes.count : rank_of(IN(0))),
	       "shape does not fit the axes");
	for (size_t i = 0; i < sizes.count; i++) {
		size_t axis = axes.values ? axis_of(axes.values[i], rank_of(IN(0))) : i;
		int64_t change = max(sizes.values[i], -1) - size_of(IN(0), (int64_t)axis);

		before[axis] = change / 2;
		after[axis] = change - change / 2;
	}
	*call->out = pad(IN(0), before, after, integer(0));
}

/* The variant moves space into depth. */
static void shuffle_blocks(struct call *call)
{
	static const int64_t orders[2][2][6] = { { { 0, 3, 4, 1, 5, 2 }, { 0, 1, 4, 2, 5, 3 } },
						 { { 0, 3, 5, 1, 2, 4 }, { 0, 1, 3, 5, 2, 4 } } };
	int64_t block = get_integer(call, "blocksize", 0), images, channels, rows, columns, depth;
	size_t mode = CHOICE("mode", "DCR", "CRD");
	struct tensor *x = IN(0);

	EXPECT(rank_of(x) == 4 && block > 0 && block <= UINT16_MAX, "blocksize %ld does not fit %s",
	       block, SHAPE(&x->view));
	images = size_of(x, 0);
	channels = size_of(x, 1);
	rows = size_of(x, 2);
	columns = size_of(x, 3);
	depth = channels / block / block;
	if (call->type->variant)
		x = reshape(x,
			    SIZES(images, channels, rows / block, block, columns / block, block));
	else
		x = reshape(x, SIZES(images, mode ? depth : block, block, mode ? block : depth,
				     rows, columns));
	x = permute(x, 6, orders[call->type->variant][mode]);
	*call->out = call->type->variant ?
			     reshape(x, SIZES(images, view_span(&x->view, 1, 4), rows / block,
					      columns / block)) :
			     reshape(x, SIZES(images, depth, rows * block, columns * block));
}

/* clang-format off */
const struct node_type shape_nodes[] = {
	{ "Reshape", reshape_node },
	{ "Flatten", flatten },
	{ "Squeeze", squeeze },
	{ "Unsqueeze", unsqueeze },
	{ "Transpose", transpose_node },
	{ "Expand", expand_node },
	{ "Tile", tile },
	{ "Slice", slice_node },
	{ "Split", split },
	{ "Concat", concat_node },
	{ "Pad", pad_node },
	{ "CenterCropPad", centre_crop_pad },
	{ "DepthToSpace", shuffle_blocks, false },
	{ "SpaceToDepth", shuffle_blocks, true },
	{}
};
/* clang-format on */
