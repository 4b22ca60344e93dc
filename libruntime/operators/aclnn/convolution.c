// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Convolutions, as products of the weights with the image's windows. */
#include "../convolution.h"

OPERATOR(
	im2col, Im2col,
	"out = the windows of self, of [C][H][W] or [N][C][H][W], as [C * kH * kW][places] for each image.",
	const aclTensor *self, const aclIntArray *kernelSize, const aclIntArray *dilation,
	const aclIntArray *padding, const aclIntArray *stride, const aclTensor *out)
{
	struct window window = UNIT_WINDOW;
	int64_t sizes[MAX_RANK];

	PLAN(Im2col);
	INPUT(x, self);
	INTS(size, kernelSize);
	INTS(gaps, dilation);
	INTS(pads, padding);
	INTS(steps, stride);
	OUTPUT(y, out);
	TRY(check_channels_first(plan, &x));
	TRY(check_rank(plan, &x, 3, 4)			      ?:
		    read_pair(plan, &size, 2, 1, window.size) ?:
		    read_pair(plan, &gaps, 2, 1, window.dilation));
	TRY(read_padding(plan, &pads, 2, &window)		 ?:
		    read_pair(plan, &steps, 2, 1, window.stride) ?:
		    window_place(plan, &window, &x, false));
	struct view shape = x, padded, windows;

	shape.axis[x.rank - 3].size *= window.size[0] * window.size[1];
	shape.axis[x.rank - 2].size = window.places[0] * window.places[1];
	shape.rank--;
	TRY(check_type(plan, &y, x.type) ?: fit_shape(plan, &y, &shape));
	padded = window_pad(plan, &window, &x, INTEGER(0));
	windows = window_view(&window, &padded);
	for (size_t i = 0; i < windows.rank; i++)
		sizes[i] = view_size(&windows, i);
	y = plan_reshaped_output(plan, &y, windows.rank, sizes);
	plan_copy(plan, &y, &windows);
	return DONE;
}

static aclnnStatus check_channels(const struct plan *plan, const struct convolution *c,
				  int64_t groups, bool transposed)
{
	int64_t inputs = view_size(&c->x, 1), rows = view_size(&c->w, 0);

	AT_LEAST(groups, 1);
	CHECK(rows % groups == 0 && inputs == (transposed ? rows : view_size(&c->w, 1) * groups),
	      "input has %ld channels, which does not fit weight %s in %ld groups", inputs,
	      SHAPE(&c->w), groups);
	return ACLNN_SUCCESS;
}

OPERATOR(
	convolution, Convolution,
	"A convolution of [N][C][L] or [N][C][H][W] floats, as in PyTorch. weight is [outputs][C / groups][...], "
	"or if transposed [C][outputs / groups][...]. bias may be NULL. cubeMathType is as in aclnnMatmul.",
	const aclTensor *input, const aclTensor *weight, const aclTensor *bias,
	const aclIntArray *stride, const aclIntArray *padding, const aclIntArray *dilation,
	bool transposed, const aclIntArray *outputPadding, const int64_t groups, aclTensor *output,
	int8_t cubeMathType)
{
	PLAN(Convolution);
	INPUT(x, input);
	INPUT(w, weight);
	OPTIONAL_INPUT(addend, bias);
	INTS(steps, stride);
	INTS(pads, padding);
	INTS(gaps, dilation);
	OPTIONAL_INTS(extra, outputPadding);
	OUTPUT(y, output);
	TRY(check_channels_first(plan, &x)	   ?:
		    check_channels_first(plan, &w) ?:
						     check_channels_first(plan, &y));
	TRY(check_rank(plan, &x, 3, 4)			 ?:
		    check_rank(plan, &w, x.rank, x.rank) ?:
		    check_float(plan, &addend)		 ?:
							   check_float(plan, &y));
	struct convolution c = { x, w, addend, y, UNIT_WINDOW, groups };
	struct window *window = &c.window;
	size_t dimensions = x.rank - 2;
	int64_t grown[2] = {};

	TRY(cube_flags(plan, cubeMathType, &x, &w, &c.flags) ?:
		    check_channels(plan, &c, groups, transposed));
	TRY(read_pair(plan, &steps, dimensions, 1, window->stride) ?:
		    read_pair(plan, &gaps, dimensions, 1, window->dilation));
	TRY(read_padding(plan, &pads, dimensions, window) ?:
		    transposed ? read_pair(plan, &extra, dimensions, 0, grown) :
				 ACLNN_SUCCESS);
	if (dimensions == 1) {
		view_insert_axis(&c.x, 2);
		view_insert_axis(&c.w, 2);
	}
	for (int i = 0; i < 2; i++) {
		window->size[i] = view_size(&c.w, 2 + i);
		window->places[i] = (view_size(&c.x, 2 + i) - 1) * window->stride[i] +
				    (window->size[i] - 1) * window->dilation[i] + 1 + grown[i] -
				    window->before[i] - window->after[i];
	}
	TRY(transposed ? ACLNN_SUCCESS : window_place(plan, window, &c.x, false));

	int64_t outputs = transposed ? view_size(&w, 1) * groups : view_size(&w, 0);
	struct view shape =
		view_shaped(SIZES(view_size(&x, 0), outputs, window->places[0], window->places[1]));
	struct view per_output = view_shaped(SIZES(1, outputs, 1, 1));

	TRY(check_rank(plan, &y, x.rank, x.rank)  ?:
		    fit_shape(plan, &c.y, &shape) ?:
						    fit_shape(plan, &c.bias, &per_output));
	PROTECT(&c.y, &x, &w, &addend);
	if (view_elements(&y))
		(transposed ? plan_transposed_convolution : plan_convolution)(plan, &c);
	return DONE;
}
