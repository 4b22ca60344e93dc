// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Nodes that take indices. One that is outside its dimension faults. */
#include "node.h"

struct tensor *from_start(struct tensor *index, int64_t size)
{
	return FN(I64, (index, integer(size)), DO(SAVE), BY(LESS, 0), WITH(MUL_ADD, X1, SAVED));
}

struct tensor *take(struct tensor *table, struct tensor *index, size_t axis)
{
	struct view shape = table->view;
	struct tensor *taken;

	check_room(shape.rank + rank_of(index) - 1);
	if (index->is_constant && elements_of(index) == 1)
		taken = slice(table, axis, only_integer(index), 1, 1);
	else
		taken = gather(table, along(index, axis, shape.rank), axis);
	view_remove_axis(&shape, axis);
	for (size_t i = 0; i < rank_of(index); i++) {
		view_insert_axis(&shape, axis + i);
		shape.axis[axis + i].size = size_of(index, (int64_t)i);
	}
	return reshape_like(taken, &shape);
}

static void gather_node(struct call *call)
{
	size_t axis = GET_AXIS(0, IN(0));

	*call->out = take(IN(0), from_start(IN(1), size_of(IN(0), (int64_t)axis)), axis);
}

static void gather_elements(struct call *call)
{
	struct tensor *table = IN(0), *index = IN(1);
	size_t axis = GET_AXIS(0, table);

	for (size_t i = 0; i < rank_of(index); i++)
		table = i == axis ? table : slice(table, i, 0, size_of(index, (int64_t)i), 1);
	*call->out = gather(table, from_start(index, size_of(table, (int64_t)axis)), axis);
}

/*
 * @flat, with one more axis of @size. It is negative once a place is outside its axis, where it
 * would name another element.
 */
static struct tensor *add_axis(struct tensor *flat, struct tensor *place, int64_t size)
{
	return FN(I64,
		  (place, integer(size - 1),
		   FN(I64, (place, flat, integer(size)), WITH(ADD_PRODUCT, X1, X2))),
		  DO(SAVE), BY(MAX, 0), WITH(MIN, X1), WITH(EQUAL, SAVED),
		  WITH(SELECT, X2, IMMEDIATE, 0, -1));
}

/* One index for @count axes of @table from @first on, out of one for each. */
static struct tensor *flat_index(const struct tensor *table, size_t first, struct tensor *indices,
				 size_t *count)
{
	struct tensor *flat = integer(0);

	EXPECT(rank_of(indices) > first && size_of(indices, -1) &&
		       first + size_of(indices, -1) <= rank_of(table),
	       "indices of %s do not fit %s", SHAPE(&indices->view), SHAPE(&table->view));
	*count = size_of(indices, -1);
	for (size_t i = 0; i < *count; i++) {
		int64_t size = size_of(table, (int64_t)(first + i));

		flat = add_axis(
			flat, from_start(element(indices, rank_of(indices) - 1, (int64_t)i), size),
			size);
	}
	return flat;
}

static void gather_tuples(struct call *call)
{
	const struct view *table = &IN(0)->view;
	size_t batch = axis_of(get_integer(call, "batch_dims", 0), table->rank), count;
	struct tensor *index = flat_index(IN(0), batch, IN(1), &count);
	int64_t batches = view_span(table, 0, batch);
	struct view shape = index->view;

	check_room(shape.rank + table->rank - batch - count);
	for (size_t i = batch + count; i < table->rank; i++)
		shape.axis[shape.rank++].size = view_size(table, i);
	index = reshape(index, SIZES(batches, view_span(&index->view, batch, rank_of(index)), 1));
	*call->out = reshape_like(
		gather(reshape(IN(0), SIZES(batches, view_span(table, batch, batch + count),
					    view_span(table, batch + count, table->rank))),
		       index, 1),
		&shape);
}

static void scatter_tuples(struct call *call)
{
	const struct view *table = &IN(0)->view;
	size_t count;
	struct tensor *index = flat_index(IN(0), 0, IN(1), &count);
	int64_t width = view_span(table, count, table->rank);

	CHOICE("reduction", "none");
	*call->out = reshape_like(scatter(reshape(IN(0), SIZES(view_span(table, 0, count), width)),
					  along(index, 0, 2),
					  reshape(IN(2), SIZES(elements_of(index), width)), 0),
				  table);
}

static void scatter_elements(struct call *call)
{
	struct tensor *table = IN(0), *index = IN(1), *flat = integer(0);
	size_t axis = GET_AXIS(0, table);

	CHOICE("reduction", "none");
	EXPECT(rank_of(index) == rank_of(table), "indices of %s do not fit %s", SHAPE(&index->view),
	       SHAPE(&table->view));
	for (int64_t i = 0; i < (int64_t)rank_of(table); i++) {
		struct tensor *place = (size_t)i == axis ?
					       from_start(index, size_of(table, i)) :
					       iota(size_of(index, i), i, rank_of(table));

		flat = add_axis(flat, place, size_of(table, i));
	}
	*call->out = reshape_like(scatter(reshape(table, SIZES(-1)), reshape(flat, SIZES(-1)),
					  reshape(IN(2), SIZES(-1)), 0),
				  &table->view);
}

static void one_hot(struct call *call)
{
	int64_t depth = only_integer(IN(1));
	size_t rank = rank_of(IN(0)) + 1, axis = axis_of(get_integer(call, "axis", -1), rank);
	struct tensor *index = insert_axis(from_start(cast(IN(0), I64), depth), axis);

	*call->out = choose(FN(BOOL, (index, iota(depth, axis, rank)), WITH(EQUAL, X1)),
			    element(IN(2), 0, 1), element(IN(2), 0, 0));
}

static void reverse_sequence(struct call *call)
{
	size_t rank = rank_of(IN(0)), time = axis_of(get_integer(call, "time_axis", 0), rank),
	       batch = axis_of(get_integer(call, "batch_axis", 1), rank);
	struct tensor *places = iota(size_of(IN(0), (int64_t)time), time, rank),
		      *lengths = along(IN(1), batch, rank);

	*call->out = gather(IN(0),
			    FN(I64, (lengths, places), BY(SUB, 1), WITH(SUB, X1), DO(SAVE),
			       BY(LESS, 0), WITH(SELECT, X1, SAVED)),
			    time);
}

static void top_k(struct call *call)
{
	struct tensor *x = IN(0);
	size_t axis = GET_AXIS(-1, x);
	struct view shape = x->view;
	struct op *order;

	attribute(call, "sorted");
	shape.axis[axis].size = OPTIONAL(1) ? only_integer(IN(1)) : get_integer(call, "k", -1);
	EXPECT(view_size(&shape, axis) <= size_of(x, (int64_t)axis) &&
		       size_of(x, (int64_t)axis) <= INT32_MAX,
	       "k does not fit %s", SHAPE(&x->view));
	order = op_new(OP_ORDER, I64, &shape, 1, &x);
	order->with = (struct parameters){ (int64_t)axis,
					   .descending = get_integer(call, "largest", 1) != 0 };
	call->out[0] = gather(x, order->out, axis);
	call->out[1] = order->out;
}

/* With a variant, of logits. */
static void likelihood_loss(struct call *call)
{
	enum { MEAN, TOTAL, EACH } reduction = CHOICE("reduction", "mean", "sum", "none");
	struct tensor *logs = call->type->variant ? along_axis(OP_LOG_SOFTMAX, IN(0), 1)->out :
						    IN(0);
	struct tensor *ignored = FN(BOOL,
				    (IN(1), integer(get_integer(call, "ignore_index", INT64_MIN))),
				    WITH(EQUAL, X1));
	struct tensor *classes = choose(ignored, integer(0), IN(1));
	struct tensor *weights =
		choose(ignored, real(0), OPTIONAL(2) ? take(IN(2), classes, 0) : real(1));
	struct tensor *losses = remove_axis(gather(logs, insert_axis(classes, 1), 1), 1);
	uint32_t all = axes_from(losses, 0);

	losses = choose(ignored, real(0), FN(F32, (losses, weights), WITH(MUL, X1), NEGATED));
	if (reduction != EACH)
		losses = drop_axes(reduction == MEAN ? OP(DIV, reduce(losses, all, SUM),
							  reduce(weights, all, SUM)) :
						       reduce(losses, all, SUM),
				   all);
	call->out[0] = cast(losses, type_of(IN(0)));
	call->out[1] = logs;
}

/* clang-format off */
const struct node_type index_nodes[] = {
	{ "Gather", gather_node },
	{ "GatherElements", gather_elements },
	{ "GatherND", gather_tuples },
	{ "Scatter", scatter_elements },
	{ "ScatterElements", scatter_elements },
	{ "ScatterND", scatter_tuples },
	{ "OneHot", one_hot },
	{ "ReverseSequence", reverse_sequence },
	{ "TopK", top_k },
	{ "NegativeLogLikelihoodLoss", likelihood_loss },
	{ "SoftmaxCrossEntropyLoss", likelihood_loss, true },
	{}
};
/* clang-format on */
