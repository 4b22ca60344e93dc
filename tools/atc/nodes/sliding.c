// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "sliding.h"

/* Far beyond any image, and small enough for the products of two not to overflow. */
#define MAX_EXTENT (1L << 24)

enum auto_pad { EXPLICIT, VALID, SAME_UPPER, SAME_LOWER };

/* Part @part of @parts. False if there is no such attribute. */
static bool read_list(struct call *call, const char *name, size_t dimensions, size_t part,
		      size_t parts, int64_t least, int64_t *list)
{
	struct ints given = get_integers(call, name, NO_INPUT);

	EXPECT(!given.count || given.count == parts * dimensions,
	       "%s has %zu numbers for %zu dimensions", name, given.count, dimensions);
	for (size_t i = 0; given.count && i < dimensions; i++) {
		int64_t value = given.values[part * dimensions + i];

		EXPECT(value >= least && value <= MAX_EXTENT, "%s has %ld", name, value);
		list[MAX_DIMENSIONS - dimensions + i] = value;
	}
	return given.count;
}

static int64_t reach(const struct sliding *sliding, size_t i)
{
	return (sliding->size[i] - 1) * sliding->dilation[i] + 1;
}

/*
 * The odd element goes behind for SAME_UPPER. ONNX does not say how half of a negative total
 * rounds: towards zero, a total of -1 keeps the first element in its place, as in ONNX Runtime.
 */
static void share_padding(struct sliding *sliding, size_t i, int64_t total, enum auto_pad mode)
{
	sliding->before[i] = mode == SAME_UPPER || total < 0 ? total / 2 : total - total / 2;
	sliding->after[i] = total - sliding->before[i];
}

static void place_transposed(struct call *call, struct sliding *sliding, enum auto_pad mode)
{
	int64_t extra[MAX_DIMENSIONS] = {};
	bool shaped =
		read_list(call, "output_shape", sliding->dimensions, 0, 1, 1, sliding->places);

	read_list(call, "output_padding", sliding->dimensions, 0, 1, 0, extra);
	for (size_t i = MAX_DIMENSIONS - sliding->dimensions; i < MAX_DIMENSIONS; i++) {
		int64_t full = (sliding->source[i] - 1) * sliding->stride[i] + reach(sliding, i) +
			       extra[i];

		if (mode >= SAME_UPPER)
			share_padding(sliding, i,
				      full - (shaped ? sliding->places[i] :
						       sliding->source[i] * sliding->stride[i]),
				      mode);
		else if (shaped)
			share_padding(sliding, i, max(full - sliding->places[i], 0), mode);
		if (!shaped)
			sliding->places[i] = full - sliding->before[i] - sliding->after[i];
	}
}

static void place(struct sliding *sliding, size_t i, enum auto_pad mode, bool is_pool,
		  bool ceil_mode)
{
	int64_t source = sliding->source[i], stride = sliding->stride[i];
	int64_t total = (DIV_ROUND_UP(source, stride) - 1) * stride + reach(sliding, i) - source;

	if (mode >= SAME_UPPER)
		share_padding(sliding, i, is_pool ? total : max(total, 0), mode);
	sliding->places[i] = window_places(source, reach(sliding, i), stride, sliding->before[i],
					   sliding->after[i], ceil_mode);
	EXPECT(sliding->places[i] > 0, "the window is larger than the input with its padding");
}

struct sliding read_sliding(struct call *call, const struct tensor *x, const struct tensor *weights,
			    bool transposed)
{
	struct sliding sliding = { rank_of(x) - 2, { 1, 1, 1 }, { 1, 1, 1 },
				   { 1, 1, 1 },	   { 1, 1, 1 }, .places = { 1, 1, 1 } };
	enum auto_pad mode = CHOICE("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER");
	bool ceil_mode = !weights && get_integer(call, "ceil_mode", 0);
	size_t count = sliding.dimensions;

	SUPPORT(count && count <= MAX_DIMENSIONS,
		"its input is %s, and 1 to 3 dimensions are supported", SHAPE(&x->view));
	EXPECT(!weights || rank_of(weights) == rank_of(x),
	       "its weights and its input differ in rank");
	EXPECT(read_list(call, "kernel_shape", count, 0, 1, 1, sliding.size) || weights,
	       "it has no kernel_shape");
	read_list(call, "strides", count, 0, 1, 1, sliding.stride);
	read_list(call, "dilations", count, 0, 1, 1, sliding.dilation);
	read_list(call, "pads", count, 0, 2, 0, sliding.before);
	read_list(call, "pads", count, 1, 2, 0, sliding.after);
	for (int64_t back = 1, i = MAX_DIMENSIONS - 1; back <= (int64_t)count; back++, i--) {
		sliding.source[i] = size_of(x, -back);
		sliding.size[i] = weights ? size_of(weights, -back) : sliding.size[i];
		EXPECT(sliding.size[i] && sliding.size[i] <= MAX_EXTENT &&
			       sliding.source[i] <= INT32_MAX,
		       "the window is empty, or it or the input is oversized");
		if (!transposed)
			place(&sliding, i, mode, !weights, ceil_mode);
	}
	if (transposed)
		place_transposed(call, &sliding, mode);
	return sliding;
}

struct window plane_window(const struct sliding *sliding)
{
#define LAST_TWO(field) .field = { sliding->field[1], sliding->field[2] }
	return (struct window){ LAST_TWO(size),	  LAST_TWO(stride), LAST_TWO(dilation),
				LAST_TWO(before), LAST_TWO(after),  LAST_TWO(places) };
}

struct tensor *as_planes(struct tensor *x)
{
	return rank_of(x) == 3 ? insert_axis(x, 2) : x;
}

struct tensor *from_planes(struct tensor *y, const struct sliding *sliding)
{
	return sliding->dimensions == 1 ? remove_axis(y, 2) : y;
}
