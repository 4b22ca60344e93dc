// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Convolutions and pools. A third dimension is unfolded, or reduced on its own. */
#include "sliding.h"

/* The planes that a row of taps sees become channels, and the places along the depth images. */
static struct tensor *convolve_volume(struct tensor *x, struct tensor *weights, struct tensor *bias,
				      const struct sliding *sliding, int64_t groups)
{
	struct window window = plane_window(sliding);
	struct tensor *planes = FN(I64,
				   (iota(sliding->places[0], 0, 2), integer(sliding->stride[0]),
				    iota(sliding->size[0], 1, 2), integer(sliding->dilation[0])),
				   WITH(MUL, X1), WITH(ADD_PRODUCT, X2, X3));
	int64_t images = size_of(x, 0);

	x = take(pad(x, (int64_t[5]){ [2] = sliding->before[0] },
		     (int64_t[5]){ [2] = sliding->after[0] }, real(0)),
		 planes, 2);
	x = reshape(move_axis(x, 2, 1),
		    SIZES(images * sliding->places[0], size_of(x, 1) * sliding->size[0],
			  size_of(x, -2), size_of(x, -1)));
	x = convolve(OP_CONVOLUTION, x,
		     reshape(weights,
			     SIZES(size_of(weights, 0), -1, window.size[0], window.size[1])),
		     bias, &window, groups);
	return move_axis(reshape(x, SIZES(images, sliding->places[0], size_of(x, 1),
					  window.places[0], window.places[1])),
			 1, 2);
}

static void convolution(struct call *call)
{
	bool transposed = call->type->variant == OP_TRANSPOSED_CONVOLUTION;
	struct sliding sliding = read_sliding(call, IN(0), IN(1), transposed);
	struct window window = plane_window(&sliding);
	int64_t groups = get_integer(call, "group", 1);

	EXPECT(type_is_float(type_of(IN(0))) && type_is_float(type_of(IN(1))),
	       "its operands are not floats");
	SUPPORT(!transposed || sliding.dimensions < MAX_DIMENSIONS,
		"three dimensions are not supported");
	if (sliding.dimensions == MAX_DIMENSIONS)
		*call->out = convolve_volume(IN(0), IN(1), OPTIONAL(2), &sliding, groups);
	else
		*call->out = from_planes(convolve(call->type->variant, as_planes(IN(0)),
						  as_planes(IN(1)), OPTIONAL(2), &window, groups),
					 &sliding);
}

static void causal_convolution(struct call *call)
{
	struct tensor *x = IN(0), *weights = IN(1), *state, *y;
	struct window window = UNIT_WINDOW;
	int64_t history;

	EXPECT(rank_of(x) == 3 && rank_of(weights) == 3,
	       "its input and its weight need three dimensions");
	window.size[0] = window.places[0] = 1;
	window.size[1] = size_of(weights, 2);
	window.places[1] = size_of(x, 2);
	window.dilation[1] = get_integer(call, "dilation", 1);
	SUPPORT(window.size[1] && window.dilation[1] > 0 && window.dilation[1] <= UINT16_MAX,
		"dilation is %ld", window.dilation[1]);
	history = window_reach(&window, 1) - 1;
	state = OPTIONAL(3) ?
			concat((struct tensor *[]){ reshape(IN(3), SIZES(size_of(x, 0),
									 size_of(x, 1), history)),
						    x },
			       2, 2) :
			pad(x, (int64_t[]){ 0, 0, history }, (int64_t[3]){}, real(0));
	y = remove_axis(convolve(OP_CONVOLUTION, as_planes(cast(state, F32)), as_planes(weights),
				 OPTIONAL(2), &window, size_of(x, 1)),
			2);
	call->out[0] = CHOICE("activation", "none", "silu", "swish") ?
			       FN(type_of(x), (y), VD_SILU_STEPS) :
			       cast(y, type_of(x));
	call->out[1] = slice(state, 2, size_of(x, 2), history, 1);
}

/* The kernels take no negative padding, so that is cut off @x. */
static struct sliding read_pool(struct call *call, struct tensor **x)
{
	struct sliding sliding = read_sliding(call, *x, nullptr, false);

	for (size_t axis = 2, i = MAX_DIMENSIONS - sliding.dimensions; i < MAX_DIMENSIONS;
	     axis++, i++) {
		int64_t first = -min(sliding.before[i], 0);

		sliding.source[i] -= first;
		sliding.before[i] += first;
		sliding.after[i] = max(sliding.after[i], 0);
		*x = slice(*x, axis, first, sliding.source[i], 1);
	}
	return sliding;
}

static struct tensor *slide(struct tensor *x, const struct sliding *sliding,
			    enum vdavinci_reduction kind)
{
	struct window window = plane_window(sliding);
	int64_t images = size_of(x, 0), channels = size_of(x, 1),
		pixels = window.places[0] * window.places[1];

	if (sliding->dimensions < MAX_DIMENSIONS)
		return from_planes(pool(as_planes(x), &window, kind), sliding);
	x = pool(reshape(x, SIZES(images, channels * sliding->source[0], sliding->source[1],
				  sliding->source[2])),
		 &window, kind);
	x = pool(reshape(x, SIZES(images, channels, sliding->source[0], pixels)),
		 &(struct window){ { sliding->size[0], 1 },
				   { sliding->stride[0], 1 },
				   { sliding->dilation[0], 1 },
				   { sliding->before[0] },
				   { sliding->after[0] },
				   { sliding->places[0], pixels } },
		 kind);
	return reshape(x, SIZES(images, channels, sliding->places[0], window.places[0],
				window.places[1]));
}

static void max_pool(struct call *call)
{
	struct tensor *x = IN(0);
	struct sliding sliding = read_pool(call, &x);
	uint32_t type = type_of(x);

	attribute(call, "storage_order");
	*call->out = cast(slide(type_is_float(type) ? x : cast(x, F32), &sliding, GREATEST), type);
}

/* The divisor is the same pool over ones. */
static void average_pool(struct call *call)
{
	struct tensor *x = IN(0);
	struct sliding sliding = read_pool(call, &x), counting = sliding;
	bool with_padding = get_integer(call, "count_include_pad", 0), whole = true;
	struct tensor *sums = slide(cast(x, F32), &sliding, SUM), *counts;
	struct view ones = x->view;

	for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
		if (with_padding) {
			counting.source[i] += counting.before[i] + counting.after[i];
			counting.before[i] = counting.after[i] = 0;
		}
		whole &= !counting.before[i] &&
			 (sliding.places[i] - 1) * sliding.stride[i] +
					 (sliding.size[i] - 1) * sliding.dilation[i] <
				 counting.source[i];
	}
	SUPPORT(whole || !with_padding ||
			(sliding.dilation[0] | sliding.dilation[1] | sliding.dilation[2]) == 1,
		"a dilated window hangs over padding that counts, and runtimes disagree on that divisor");
	for (size_t i = 0; i < ones.rank; i++)
		ones.axis[i].size = i < 2 ? 1 : counting.source[MAX_DIMENSIONS + i - ones.rank];
	counts = whole ? real((double)sliding.size[0] *
			      (double)(sliding.size[1] * sliding.size[2])) :
			 slide(expand(real(1), &ones), &counting, SUM);
	*call->out = FN(type_of(x), (sums, counts), WITH(DIV, X1));
}

static void lp_pool(struct call *call)
{
	struct tensor *x = IN(0);
	struct sliding sliding = read_pool(call, &x);
	float p = (float)get_integer(call, "p", 2);

	*call->out = FN(type_of(x), (slide(FN(F32, (x), DO(ABS), BY(POW, p)), &sliding, SUM)),
			BY(POW, 1 / p));
}

/* clang-format off */
const struct node_type window_nodes[] = {
	{ "Conv", convolution, OP_CONVOLUTION },
	{ "ConvTranspose", convolution, OP_TRANSPOSED_CONVOLUTION },
	{ "CausalConvWithState", causal_convolution },
	{ "MaxPool", max_pool },
	{ "AveragePool", average_pool },
	{ "LpPool", lp_pool },
	{}
};
/* clang-format on */
