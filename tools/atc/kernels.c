// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "kernels.h"

#include "device.h"
#include "libruntime/operators/attention.h"
#include "libruntime/operators/convolution.h"
#include "libruntime/operators/layer.h"
#include "libruntime/operators/norm.h"
#include "libruntime/operators/order.h"
#include "source.h"

/* So few terms are faster as a pass over the result for each, than as many short sums. */
#define MAX_OUTER_PRODUCTS 64

/* An absent input is a view without a type. */
static const struct view *input(const struct op *op, size_t slot)
{
	static const struct view absent;

	return op->in[slot] ? &op->in[slot]->view : &absent;
}

bool op_view(const struct op *op, struct view *view)
{
	const struct view *x = input(op, 0), *shape = &op->out->view;
	int64_t sizes[MAX_RANK];

	*view = *x;
	for (size_t i = 0; i < shape->rank; i++) {
		sizes[i] = view_size(shape, i);
		if (op->kind == OP_PERMUTE)
			view->axis[i] = x->axis[op->with.list[i]];
	}
	if (op->kind == OP_SLICE)
		*view = view_slice(x, op->with.axis, op->with.start,
				   view_size(shape, op->with.axis), op->with.step);
	if (op->kind == OP_EXPAND)
		view_expand(view, shape);
	return op->kind != OP_RESHAPE || view_reshape(view, shape->rank, sizes);
}

static void copy_view(struct plan *plan, const struct op *op, const struct view *y)
{
	int64_t sizes[MAX_RANK];
	struct view target;

	/* A copy can be in its source's buffer too, as another part of a concatenation. */
	if (op->out->buffer == op->in[0]->buffer && op_view(op, &target))
		return;
	for (size_t i = 0; i < input(op, 0)->rank; i++)
		sizes[i] = view_size(input(op, 0), i);
	target = plan_reshaped_output(plan, y, input(op, 0)->rank, sizes);
	plan_copy(plan, &target, input(op, 0));
}

static void concatenate(struct plan *plan, const struct op *op, const struct view *y)
{
	int64_t filled = 0;

	FOR_EACH_INPUT(part, op) {
		struct view slot =
			view_slice(y, op->with.axis, filled, size_of(part, op->with.axis), 1);

		if (!view_same_elements(&slot, &part->view))
			plan_copy(plan, &slot, &part->view);
		filled += size_of(part, op->with.axis);
	}
}

static void pad(struct plan *plan, const struct op *op, const struct view *y)
{
	plan_padded(plan, y, *input(op, 0), op->with.list, input(op, 1));
}

static void gather(struct plan *plan, const struct op *op, const struct view *y)
{
	struct view table = plan_converted(plan, input(op, 0), y->type);

	plan_indexed(plan, false, y, &table, input(op, 1), op->with.axis);
}

static void scatter(struct plan *plan, const struct op *op, const struct view *y)
{
	struct view updates = plan_converted(plan, input(op, 2), y->type);

	plan_copy(plan, y, input(op, 0));
	plan_indexed(plan, true, &updates, y, input(op, 1), op->with.axis);
}

static void reduce(struct plan *plan, const struct op *op, const struct view *y)
{
	plan_reduce(plan, y, &(struct formula){ OF(input(op, 0)) }, op->with.axis,
		    op->with.reduction);
}

static void scan(struct plan *plan, const struct op *op, const struct view *y)
{
	/* ln(exp(a) + exp(b)). Two equal infinities differ by nothing. */
	const struct vdavinci_step *adding_logarithms =
		STEPS(WITH(SUB, X1), DO(ABS), NEGATED, DO(EXP), DO(LOG1P), DO(SAVE),
		      WITH(EQUAL, SAVED), WITH(SELECT, SAVED, IMMEDIATE), DO(SAVE), WITH(LOAD, X2),
		      WITH(MAX, X1), WITH(ADD, SAVED));

	plan_scan(plan, y, input(op, 0), op->with.axis,
		  op->with.step == VDAVINCI_STEP_LOG ? adding_logarithms :
						       STEPS({ op->with.step, X1 }));
}

static void order(struct plan *plan, const struct op *op, const struct view *y)
{
	struct view places = plan_order(plan, input(op, 0), op->with.axis, op->with.descending,
					view_size(y, op->with.axis));

	plan_copy(plan, y, &places);
}

static void first_match(struct plan *plan, const struct op *op, const struct view *y)
{
	plan_first_match(plan, y, input(op, 0), input(op, 1), op->with.axis);
}

static void softmax(struct plan *plan, const struct op *op, const struct view *y)
{
	(op->kind == OP_SOFTMAX ? plan_softmax : plan_exact_log_softmax)(plan, y, input(op, 0),
									 op->with.axis);
}

static void norm(struct plan *plan, const struct op *op, const struct view *y)
{
	(op->kind == OP_LAYER_NORM ? plan_standardise : plan_rms_norm)(
		plan, TENSORS(input(op, IN_X), y, input(op, IN_WEIGHTS), input(op, IN_BIAS)),
		op->with.number);
}

static void attend(struct plan *plan, const struct op *op, const struct view *y)
{
	plan_attention(plan, &(struct attention){ { *y, *input(op, 0), *input(op, 1), *input(op, 2),
						    *input(op, 3) },
						  (float)op->with.number });
}

static void run_chain(struct plan *plan, const struct op *op, const struct view *y,
		      const struct view *start)
{
	struct formula formula = { OF(start), .steps = op->steps };

	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS && op->in[op->inputs + i]; i++)
		formula.source[1 + i] = input(op, op->inputs + i);
	plan_map(plan, y, &formula);
}

static void map(struct plan *plan, const struct op *op, const struct view *y)
{
	run_chain(plan, op, y, input(op, 0));
}

/* For a kernel without an epilogue: where its result goes, and then the chain from there. */
static struct view before_chain(struct plan *plan, const struct op *op, const struct view *y)
{
	return op->steps->op || !type_is_float(y->type) ? plan_temporary(plan, y, F32) : *y;
}

static void finish_chain(struct plan *plan, const struct op *op, const struct view *y,
			 const struct view *result)
{
	if (result->place == IN_WORKSPACE)
		run_chain(plan, op, y, result);
}

static void multiply(struct plan *plan, const struct op *op, const struct view *y)
{
	struct view a = *input(op, IN_X), b = *input(op, IN_WEIGHTS), result;
	struct product product = { &a, &b, .steps = op->steps };

	view_broadcast(&a, &b, 2);
	if (!op->in[IN_BIAS] && !op->in[op->inputs + countof(product.input)]) {
		for (size_t i = 0; i < countof(product.input); i++)
			product.input[i] = input(op, op->inputs + i);
		plan_product(plan, y, &product);
		return;
	}
	result = before_chain(plan, op, y);
	plan_product(plan, &result,
		     &(struct product){ &a,
					&b,
					0,
					op->in[IN_BIAS] ? STEPS(WITH(ADD, X1)) : nullptr,
					{ input(op, IN_BIAS) } });
	finish_chain(plan, op, y, &result);
}

static bool has_contiguous_rows(const struct view *view)
{
	return view->axis[view->rank - 1].stride == 1 || view_size(view, view->rank - 1) == 1;
}

/* Along an axis whose elements are apart, a reduction stores a partial sum for every few terms. */
static struct view with_contiguous_rows(struct plan *plan, const struct view *view)
{
	return has_contiguous_rows(view) ?
		       *view :
		       plan_value(plan, view->type, &(struct formula){ OF(view) });
}

static void add_outer_products(struct plan *plan, const struct view *y, const struct view *a,
			       const struct view *b)
{
	plan_copy(plan, y, INTEGER(0));
	for (int64_t i = 0; i < view_size(a, a->rank - 1); i++) {
		struct view column = view_slice(a, a->rank - 1, i, 1, 1),
			    row = view_slice(b, b->rank - 2, i, 1, 1);

		plan_map(plan, y, FORMULA(OF(y, &column, &row), WITH(ADD_PRODUCT, X1, X2)));
	}
}

/* The terms are a view of [rows][columns][depth], which is never stored. */
static void sum_products(struct plan *plan, const struct op *op, const struct view *y)
{
	struct view a = *input(op, IN_X), b = *input(op, IN_WEIGHTS), sums = *y;

	if (view_size(&a, a.rank - 1) <= MAX_OUTER_PRODUCTS) {
		add_outer_products(plan, y, &a, &b);
		return;
	}
	a = with_contiguous_rows(plan, &a);
	view_move_axis(&b, b.rank - 1, b.rank - 2);
	b = with_contiguous_rows(plan, &b);
	view_insert_axis(&a, a.rank - 1);
	view_insert_axis(&b, b.rank - 2);
	view_insert_axis(&sums, y->rank);
	plan_reduce(plan, &sums, FORMULA(OF(&a, &b), WITH(MUL, X1)), 1U << y->rank,
		    VDAVINCI_REDUCE_SUM);
}

static void convolve(struct plan *plan, const struct op *op, const struct view *y)
{
	struct convolution c = { *input(op, IN_X),    *input(op, IN_WEIGHTS),
				 *input(op, IN_BIAS), before_chain(plan, op, y),
				 op->with.window,     op->with.groups };

	view_reshape(&c.bias, SIZES(1, view_size(y, 1), 1, 1));
	(op->kind == OP_CONVOLUTION ? plan_convolution : plan_transposed_convolution)(plan, &c);
	finish_chain(plan, op, y, &c.y);
}

static void pool(struct plan *plan, const struct op *op, const struct view *y)
{
	struct view result = before_chain(plan, op, y);

	plan_pool(plan, &result, &op->with.window, input(op, IN_X), op->with.reduction, nullptr);
	finish_chain(plan, op, y, &result);
}

static struct view channels_last(const struct op *op, struct view view)
{
	if (!op->with.is_matrix)
		view_move_axis(&view, 1, 3);
	return view;
}

static struct view as_image(struct plan *plan, const struct op *op, const struct view *view)
{
	if (!op->with.is_matrix)
		return *view;
	return plan_reshaped(plan, view,
			     SIZES(1, 1, view_span(view, 0, view->rank - 1),
				   view_size(view, view->rank - 1)));
}

static void layer(struct plan *plan, const struct op *op, const struct view *y)
{
	struct layer layer = { channels_last(op, *input(op, IN_X)),
			       *input(op, IN_WEIGHTS),
			       *input(op, IN_BIAS),
			       *input(op, IN_SCALE),
			       op->with.window,
			       op->with.groups,
			       op->with.fill,
			       plan->workers == op->tuned_for ? op->cut : 0,
			       op->steps };
	struct view out = channels_last(op, *y), result = out, image = out;
	uint32_t type = layer.x.type == BF16 ? F32 : layer.x.type;

	if (!has_contiguous_rows(&layer.x) || type != layer.x.type)
		layer.x = plan_value(plan, type, &(struct formula){ OF(&layer.x) });
	layer.x = as_image(plan, op, &layer.x);
	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS && op->in[op->inputs + i]; i++) {
		layer.input[i] = *input(op, op->inputs + i);
		view_expand(&layer.input[i], y);
		layer.input[i] = channels_last(op, layer.input[i]);
		layer.input[i] = as_image(plan, op, &layer.input[i]);
	}
	if (!has_contiguous_rows(&out) ||
	    (op->with.is_matrix &&
	     !view_reshape(&image, SIZES(1, 1, view_size(&layer.x, 2), view_size(y, y->rank - 1)))))
		result = plan_temporary(plan, &out, out.type);
	image = as_image(plan, op, &result);
	(op->kind == OP_DENSE	  ? plan_dense :
	 op->kind == OP_DEPTHWISE ? plan_depthwise :
				    plan_winograd)(plan, &image, &layer);
	if (result.place == IN_WORKSPACE)
		plan_copy(plan, &out, &result);
}

static const struct {
	const char *name;
	void (*plan)(struct plan *plan, const struct op *op, const struct view *y);
} kinds[OP_KINDS] = {
	[OP_RESHAPE] = { "Reshape", copy_view },
	[OP_PERMUTE] = { "Permute", copy_view },
	[OP_SLICE] = { "Slice", copy_view },
	[OP_EXPAND] = { "Expand", copy_view },
	[OP_CONCAT] = { "Concat", concatenate },
	[OP_PAD] = { "Pad", pad },
	[OP_GATHER] = { "Gather", gather },
	[OP_SCATTER] = { "Scatter", scatter },
	[OP_REDUCE] = { "Reduce", reduce },
	[OP_SCAN] = { "Scan", scan },
	[OP_ORDER] = { "Sort", order },
	[OP_FIRST_MATCH] = { "FirstMatch", first_match },
	[OP_SOFTMAX] = { "Softmax", softmax },
	[OP_LOG_SOFTMAX] = { "LogSoftmax", softmax },
	[OP_LAYER_NORM] = { "LayerNorm", norm },
	[OP_RMS_NORM] = { "RmsNorm", norm },
	[OP_ATTENTION] = { "FlashAttention", attend },
	[OP_TRANSPOSED_CONVOLUTION] = { "TransposedConvolution", convolve },
	[OP_WRAPPING_PRODUCT] = { "IntegerMatMul", sum_products },
	[OP_MAP] = { "Elementwise", map },
	[OP_PRODUCT] = { "MatMul", multiply },
	[OP_CONVOLUTION] = { "Convolution", convolve },
	[OP_POOL] = { "Pool", pool },
	[OP_DENSE] = { "Dense", layer },
	[OP_DEPTHWISE] = { "Depthwise", layer },
	[OP_WINOGRAD] = { "Winograd", layer },
};

const char *op_kind_name(enum op_kind kind)
{
	return kinds[kind].name;
}

void op_plan(struct plan *plan, const struct op *op, uint32_t workers)
{
	plan_init(plan, "atc", workers);
	graph->node = op->node;
	if (elements_of(op->out))
		kinds[op->kind].plan(plan, op, &op->out->view);
	SUPPORT(!plan_finish(plan), "%s", device_message());
}
