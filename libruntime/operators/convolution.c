// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The ways to compute a convolution. */
#include "convolution.h"

#include "product.h"

/* Of the windows that are copied out for one product. More would leave the caches. */
#define MAX_COLUMN_BYTES ((int64_t)4 << 20)

/* With one input to each output there is nothing for the cube to do. */
static bool plan_each_channel(struct plan *plan, const struct convolution *c)
{
	int64_t each = view_size(&c->y, 1) / c->groups;
	struct stencil stencil = { VDAVINCI_REDUCE_SUM, c->x, c->w, c->bias, .flags = c->flags };
	struct view y = c->y, *const views[] = { &y, &stencil.src, &stencil.weights,
						 &stencil.bias };

	view_reshape(&y,
		     SIZES(view_size(&y, 0), c->groups, each, view_size(&y, 2), view_size(&y, 3)));
	view_insert_axis(&stencil.src, 2);
	view_reshape(&stencil.weights,
		     SIZES(1, c->groups, each, c->window.size[0], c->window.size[1]));
	view_reshape(&stencil.bias, SIZES(1, c->groups, each, 1, 1));
	for (size_t i = 0; i < countof(views); i++)
		view_move_axis(views[i], 1, 2);
	return plan_stencil(plan, &y, &c->window, &stencil);
}

static bool plan_directly(struct plan *plan, const struct convolution *c)
{
	int64_t images = view_size(&c->x, 0), outputs = view_size(&c->y, 1) / c->groups;
	struct stencil stencil = { VDAVINCI_REDUCE_SUM, c->x, .bias = c->bias, view_size(&c->w, 1),
				   c->flags };
	struct view y = c->y;

	view_reshape(&y, SIZES(images, c->groups, outputs, view_size(&y, 2), view_size(&y, 3)));
	view_reshape(&stencil.src, SIZES(images, c->groups, stencil.channels, view_size(&c->x, 2),
					 view_size(&c->x, 3)));
	view_reshape(&stencil.bias, SIZES(1, c->groups, outputs, 1, 1));
	stencil.weights =
		plan_reshaped(plan, &c->w, SIZES(1, c->groups, outputs, 1, view_span(&c->w, 1, 4)));
	return stencil.channels && plan_stencil(plan, &y, &c->window, &stencil);
}

static void plan_as_products(struct plan *plan, const struct convolution *c)
{
	const struct window *window = &c->window;
	int64_t images = view_size(&c->x, 0), outputs = view_size(&c->y, 1) / c->groups,
		width = window->places[1];
	int64_t depth = view_span(&c->w, 1, 4), height = window->places[0];
	struct view padded = window_pad(plan, window, &c->x, REAL(0)),
		    windows = window_view(window, &padded);
	struct view w, y, bias = c->bias, columns = windows;
	int64_t row_bytes = max(c->groups * depth * width * vdavinci_type_size(c->x.type), 1), rows,
		batch;
	uint64_t scratch;

	w = plan_reshaped(plan, &c->w, SIZES(1, c->groups, outputs, depth));
	y = plan_reshaped_output(plan, &c->y, SIZES(images, c->groups, outputs, height * width));
	view_reshape(&bias, SIZES(1, c->groups, outputs, 1));
	/* A window of one pixel mostly needs no copy. */
	rows = view_reshape(&columns, SIZES(images, c->groups, depth, height * width)) ?
		       images * height :
		       max(MAX_COLUMN_BYTES / row_bytes, 1);
	batch = max(rows / height, 1);
	rows = DIV_ROUND_UP(height, DIV_ROUND_UP(height, min(rows, height)));

	scratch = plan->workspace_size;
	for (int64_t image = 0; image < images && !plan->status; image += batch) {
		for (int64_t row = 0; row < height; row += rows) {
			int64_t count = min(batch, images - image), band = min(rows, height - row);
			struct view out = view_slice(&y, 0, image, count, 1), a = w;

			plan_reuse_workspace(plan, scratch);
			columns = view_slice(&windows, 0, image, count, 1);
			columns = view_slice(&columns, 4, row, band, 1);
			columns = plan_reshaped(plan, &columns,
						SIZES(count, c->groups, depth, band * width));
			out = view_slice(&out, 3, row * width, band * width, 1);
			a.axis[0].size = count;
			plan_product(plan, &out,
				     &(struct product){ &a,
							&columns,
							c->flags,
							bias.type ? STEPS(WITH(ADD, X1)) : nullptr,
							{ &bias } });
		}
	}
}

void plan_convolution(struct plan *plan, const struct convolution *c)
{
	bool depthwise = view_size(&c->w, 1) == 1 &&
			 view_size(&c->y, 1) <= VDAVINCI_MAX_MATVEC_M * c->groups;

	/* A window of one pixel is a product as it stands. */
	if (view_span(&c->w, 2, 4) == 1 ||
	    !(depthwise ? plan_each_channel : plan_directly)(plan, c))
		plan_as_products(plan, c);
}

/* Each tap's product with the image is added to the output, where that tap lands. */
void plan_transposed_convolution(struct plan *plan, const struct convolution *c)
{
	const struct window *window = &c->window;
	int64_t images = view_size(&c->x, 0), inputs = view_size(&c->x, 1) / c->groups,
		outputs = view_size(&c->y, 1);
	int64_t taps = window->size[0] * window->size[1], pixels = view_span(&c->x, 2, 4);
	struct view w =
		plan_reshaped(plan, &c->w, SIZES(1, c->groups, inputs, outputs / c->groups * taps));
	struct view x = plan_reshaped(plan, &c->x, SIZES(images, c->groups, inputs, pixels));
	struct view parts =
		view_shaped(SIZES(images, c->groups, outputs / c->groups * taps, pixels));
	struct view sums = c->y.type == F32 ? c->y : plan_temporary(plan, &c->y, F32);

	view_transpose(&w);
	w.axis[0].size = images;
	parts = plan_temporary(plan, &parts, F32);
	plan_product(plan, &parts, &(struct product){ &w, &x, c->flags });
	view_reshape(&parts,
		     SIZES(images, outputs, taps, view_size(&c->x, 2), view_size(&c->x, 3)));

	plan_copy(plan, &sums, c->bias.type ? &c->bias : REAL(0));
	for (int64_t tap = 0; tap < taps && !plan->status; tap++) {
		struct view part = view_slice(&parts, 2, tap, 1, 1), target = sums;

		view_remove_axis(&part, 2);
		for (int i = 0; i < 2; i++) {
			int64_t stride = window->stride[i],
				origin = (i ? tap % window->size[1] : tap / window->size[1]) *
						 window->dilation[i] -
					 window->before[i];
			int64_t first = origin < 0 ? DIV_ROUND_UP(-origin, stride) : 0;
			int64_t end = min(origin < window->places[i] ?
						  DIV_ROUND_UP(window->places[i] - origin, stride) :
						  0,
					  view_size(&c->x, 2 + i));

			part = view_slice(&part, 2 + i, first, max(end - first, 0), 1);
			target = view_slice(&target, 2 + i, origin + first * stride,
					    max(end - first, 0), stride);
		}
		MAP(&target, OF(&target, &part), WITH(ADD, X1));
	}
	if (c->y.type != F32)
		plan_copy(plan, &c->y, &sums);
}
