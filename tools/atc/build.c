// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Shape inference: the rule for each kind of operation, which runs as one is added. */
#include "build.h"

#include <stdckdint.h>

#include "chain.h"
#include "libruntime/operators/layer.h"

static struct op *unary(enum op_kind kind, struct tensor *x, const struct view *shape)
{
	return op_new(kind, type_of(x), shape, 1, &x);
}

static void check_axis(const struct tensor *x, size_t axis)
{
	EXPECT(axis < rank_of(x), "a tensor of %s has too few dimensions", SHAPE(&x->view));
}

void check_room(size_t rank)
{
	SUPPORT(rank <= MAX_RANK, "a tensor would have %zu dimensions, and the limit is %d", rank,
		MAX_RANK);
}

struct tensor *reshape_like(struct tensor *x, const struct view *shape)
{
	struct tensor *result = view_same_shape(&x->view, shape) ? x :
								   unary(OP_RESHAPE, x, shape)->out;

	EXPECT(elements_of(result) == elements_of(x), "%s cannot be reshaped to %s",
	       SHAPE(&x->view), SHAPE(shape));
	return result;
}

struct tensor *reshape(struct tensor *x, size_t rank, const int64_t *sizes)
{
	size_t free = rank;
	int64_t others = 1;
	struct view shape;

	check_room(rank);
	shape = view_shaped(rank, sizes);
	for (size_t i = 0; i < rank; i++) {
		if (sizes[i] == -1)
			free = i;
		else if (ckd_mul(&others, others, sizes[i]))
			others = 0;
	}
	if (free < rank && others > 0 && elements_of(x) % others == 0)
		shape.axis[free].size = elements_of(x) / others;
	EXPECT(free == rank || shape.axis[free].size >= 0, "%s cannot be reshaped to %s",
	       SHAPE(&x->view), SHAPE(&shape));
	return reshape_like(x, &shape);
}

struct tensor *insert_axis(struct tensor *x, size_t position)
{
	struct view shape = x->view;

	check_room(shape.rank + 1);
	EXPECT(position <= shape.rank, "a tensor of %s has too few dimensions", SHAPE(&shape));
	view_insert_axis(&shape, position);
	return reshape_like(x, &shape);
}

struct tensor *remove_axis(struct tensor *x, size_t position)
{
	struct view shape = x->view;

	check_axis(x, position);
	view_remove_axis(&shape, position);
	return reshape_like(x, &shape);
}

struct tensor *along(struct tensor *vector, size_t axis, size_t rank)
{
	int64_t sizes[MAX_RANK] = { 1, 1, 1, 1, 1, 1, 1, 1 };

	EXPECT(axis < rank, "a tensor has too few dimensions");
	sizes[axis] = elements_of(vector);
	return reshape(vector, rank, sizes);
}

struct tensor *permute(struct tensor *x, size_t rank, const int64_t *order)
{
	struct view shape = x->view;
	uint32_t seen = 0;
	struct op *op;

	EXPECT(rank == rank_of(x), "a permutation of %zu axes does not fit %s", rank,
	       SHAPE(&x->view));
	for (size_t i = 0; i < rank; i++) {
		EXPECT((uint64_t)order[i] < rank && !(seen >> order[i] & 1),
		       "the permutation has axis %ld twice, or there is none such", order[i]);
		seen |= 1U << order[i];
		shape.axis[i] = x->view.axis[order[i]];
	}
	op = unary(OP_PERMUTE, x, &shape);
	for (size_t i = 0; i < rank; i++)
		op->with.list[i] = order[i];
	return op->out;
}

struct tensor *move_axis(struct tensor *x, size_t from, size_t to)
{
	struct view order = view_shaped(rank_of(x), (int64_t[]){ 0, 1, 2, 3, 4, 5, 6, 7 });
	int64_t list[MAX_RANK];

	check_axis(x, max(from, to));
	view_move_axis(&order, from, to);
	for (size_t i = 0; i < order.rank; i++)
		list[i] = view_size(&order, i);
	return from == to ? x : permute(x, order.rank, list);
}

struct tensor *transpose(struct tensor *x)
{
	return move_axis(x, rank_of(x) - 1, rank_of(x) - 2);
}

struct tensor *slice(struct tensor *x, size_t axis, int64_t start, int64_t count, int64_t step)
{
	struct view shape = x->view;
	struct op *op;

	check_axis(x, axis);
	EXPECT(!count || (count > 0 && count <= size_of(x, axis) &&
			  min(start, start + (count - 1) * step) >= 0 &&
			  max(start, start + (count - 1) * step) < size_of(x, axis)),
	       "%ld elements from %ld on are not in dimension %zu of %s", count, start, axis,
	       SHAPE(&shape));
	if (count == size_of(x, axis) && step == 1)
		return x;
	shape.axis[axis].size = count;
	op = unary(OP_SLICE, x, &shape);
	op->with = (struct parameters){ (int64_t)axis, start, step };
	return op->out;
}

struct tensor *element(struct tensor *x, size_t axis, int64_t index)
{
	return remove_axis(slice(x, axis, index, 1, 1), axis);
}

struct tensor *expand(struct tensor *x, const struct view *shape)
{
	struct view expanded = x->view;

	EXPECT(view_expand(&expanded, shape), "%s does not broadcast to %s", SHAPE(&x->view),
	       SHAPE(shape));
	return view_same_shape(&x->view, shape) ? x : unary(OP_EXPAND, x, shape)->out;
}

struct view broadcast(struct view a, struct view b)
{
	const struct view given[] = { a, b };

	EXPECT(view_broadcast(&a, &b, 0), "%s and %s do not broadcast", SHAPE(&given[0]),
	       SHAPE(&given[1]));
	return a;
}

struct tensor *concat(struct tensor *const *parts, size_t count, size_t axis)
{
	struct view shape = parts[0]->view;
	int64_t total = 0;
	struct op *op;

	check_axis(parts[0], axis);
	for (size_t i = 0; i < count; i++) {
		shape.axis[axis].size = parts[i]->view.axis[axis].size;
		EXPECT(view_same_shape(&shape, &parts[i]->view) && type_of(parts[i]) == shape.type,
		       "%s and %s differ in their types, or in another dimension than %zu",
		       SHAPE(&parts[0]->view), SHAPE(&parts[i]->view), axis);
		total += view_size(&shape, axis);
	}
	shape.axis[axis].size = total;
	op = op_new(OP_CONCAT, shape.type, &shape, count, parts);
	op->with.axis = (int64_t)axis;
	return op->out;
}

struct tensor *pad(struct tensor *x, const int64_t *before, const int64_t *after,
		   struct tensor *value)
{
	struct view shape = x->view;
	bool changes = false;
	struct op *op;

	for (size_t i = 0; i < shape.rank; i++) {
		EXPECT(min(before[i], after[i]) >= -MAX_ELEMENTS &&
			       max(before[i], after[i]) <= MAX_ELEMENTS,
		       "the padding is oversized");
		shape.axis[i].size += before[i] + after[i];
		changes |= before[i] || after[i];
	}
	if (!changes)
		return x;
	op = op_new(OP_PAD, shape.type, &shape, 2,
		    (struct tensor *[]){ x, cast(reshape(value, 0, nullptr), shape.type) });
	memcpy(op->with.list, before, shape.rank * sizeof(*before));
	return op->out;
}

/* The shape of what is taken out of the table, or put into it. */
static struct view indexed_shape(const struct tensor *table, const struct tensor *index,
				 size_t axis)
{
	struct view shape = table->view, expanded = index->view;

	check_axis(table, axis);
	shape.axis[axis].size = index->view.axis[axis].size;
	EXPECT(type_of(index) == I32 || type_of(index) == I64, "indices are %s",
	       type_name(type_of(index)));
	EXPECT(rank_of(index) == shape.rank && view_expand(&expanded, &shape),
	       "indices of %s do not fit %s", SHAPE(&index->view), SHAPE(&table->view));
	return shape;
}

struct tensor *gather(struct tensor *table, struct tensor *index, size_t axis)
{
	struct view shape = indexed_shape(table, index, axis);
	struct op *op =
		op_new(OP_GATHER, shape.type, &shape, 2, (struct tensor *[]){ table, index });

	op->with.axis = (int64_t)axis;
	return op->out;
}

struct tensor *scatter(struct tensor *table, struct tensor *index, struct tensor *updates,
		       size_t axis)
{
	struct view shape = indexed_shape(table, index, axis);
	struct op *op;

	updates = expand(cast(updates, shape.type), &shape);
	op = op_new(OP_SCATTER, shape.type, &table->view, 3,
		    (struct tensor *[]){ table, index, updates });
	op->with.axis = (int64_t)axis;
	return op->out;
}

struct tensor *map(uint32_t type, struct tensor *const *sources, const struct vdavinci_step *steps)
{
	struct view shape = sources[0]->view;
	struct chain chain = { sources[0] };
	bool floats = type_is_float(type) || type_is_float(shape.type);
	struct op *op;

	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS && sources[1 + i]; i++) {
		chain.input[i] = sources[1 + i];
		shape = broadcast(shape, chain.input[i]->view);
		floats |= type_is_float(type_of(chain.input[i]));
	}
	for (; steps && steps->op; steps++) {
		EXPECT(floats || !step_needs_floats(steps), "its operands are integers");
		chain_append(&chain, *steps);
	}
	/* Another operand has to keep the lanes what they are. */
	if (type_is_float(type) || type_is_float(type_of(sources[0])))
		chain_inline_numbers(&chain);
	op = op_new(OP_MAP, type, &shape, 1, sources);
	chain_store(op, &chain);
	return op->out;
}

struct tensor *binary(enum vdavinci_step_op step, struct tensor *a, struct tensor *b)
{
	bool swaps = step_commutes(step) && a->is_constant && !b->is_constant;

	if (a == b && step == VDAVINCI_STEP_MUL)
		return FN(type_of(a), (a), SQUARED);
	return FN(type_of(a), (swaps ? b : a, swaps ? a : b), { step, X1 });
}

struct tensor *cast(struct tensor *x, uint32_t type)
{
	return type_of(x) == type ? x : map(type, SOURCES(x), nullptr);
}

struct tensor *choose(struct tensor *condition, struct tensor *a, struct tensor *b)
{
	return FN(type_of(a), (condition, a, b), WITH(SELECT, X1, X2));
}

struct tensor *reduce(struct tensor *x, uint32_t axes, enum vdavinci_reduction kind)
{
	struct view shape = x->view;
	struct op *op;

	for (size_t i = 0; i < shape.rank; i++)
		shape.axis[i].size = axes >> i & 1 ? 1 : shape.axis[i].size;
	op = op_new(OP_REDUCE, type_is_float(shape.type) ? F32 : shape.type, &shape, 1, &x);
	op->with = (struct parameters){ axes, .reduction = kind };
	return op->out;
}

struct tensor *mean(struct tensor *x, uint32_t axes)
{
	struct window whole = { { x->view.axis[2].size, x->view.axis[3].size },
				{ 1, 1 },
				{ 1, 1 },
				.places = { 1, 1 } };
	/* A pool takes the division and what follows it as its epilogue. */
	bool pools = rank_of(x) == 4 && axes == 0b1100 && type_of(x) == F32 && elements_of(x) &&
		     depthwise_fits(&whole);
	struct tensor *sum =
		pools ? pool(x, &whole, SUM) :
			reduce(type_is_float(type_of(x)) ? x : cast(x, I64), axes, SUM);

	return OP(DIV, sum, integer(elements_of(x) / max(elements_of(sum), 1)));
}

struct op *along_axis(enum op_kind kind, struct tensor *x, size_t axis)
{
	struct op *op = unary(kind, x, &x->view);

	check_axis(x, axis);
	op->with.axis = (int64_t)axis;
	return op;
}

static void check_floats(const struct tensor *x)
{
	SUPPORT(!x || type_is_float(type_of(x)), "an operand is %s, not a float",
		type_name(type_of(x)));
}

static struct op *layer(enum op_kind kind, const struct view *shape, struct tensor *x,
			struct tensor *weights, struct tensor *bias)
{
	bool keeps_type = type_is_float(type_of(x)) || kind == OP_WRAPPING_PRODUCT;

	return op_new(kind, keeps_type ? type_of(x) : I32, shape, LAYER_INPUTS,
		      (struct tensor *[LAYER_INPUTS]){ x, weights, bias });
}

struct tensor *norm(enum op_kind kind, struct tensor *x, struct tensor *weights,
		    struct tensor *bias, double epsilon)
{
	struct op *op;

	check_axis(x, 0);
	check_floats(x);
	op = layer(kind, &x->view, x, weights, bias);
	op->with.number = epsilon;
	return op->out;
}

static struct tensor *multiply(enum op_kind kind, struct tensor *a, struct tensor *b)
{
	bool row = rank_of(a) == 1, column = rank_of(b) == 1;
	struct view shape, right;
	struct tensor *result;

	check_axis(a, 0);
	check_axis(b, 0);
	a = row ? insert_axis(a, 0) : a;
	b = column ? insert_axis(b, 1) : b;
	shape = a->view;
	right = b->view;
	EXPECT(size_of(a, -1) == size_of(b, -2) && view_broadcast(&shape, &right, 2),
	       "%s and %s cannot be multiplied", SHAPE(&a->view), SHAPE(&b->view));
	shape.axis[shape.rank - 1].size = size_of(b, -1);
	result = layer(kind, &shape, a, b, nullptr)->out;
	result = row ? remove_axis(result, shape.rank - 2) : result;
	return column ? remove_axis(result, rank_of(result) - 1) : result;
}

struct tensor *product(struct tensor *a, struct tensor *b)
{
	return multiply(OP_PRODUCT, a, b);
}

struct tensor *wrapping_product(struct tensor *a, struct tensor *b)
{
	check_room(max(rank_of(a), rank_of(b)) + 1);
	return multiply(OP_WRAPPING_PRODUCT, a, b);
}

struct tensor *convolve(enum op_kind kind, struct tensor *x, struct tensor *weights,
			struct tensor *bias, const struct window *window, int64_t groups)
{
	bool transposed = kind == OP_TRANSPOSED_CONVOLUTION;
	int64_t rows = size_of(weights, 0),
		outputs = transposed ? size_of(weights, 1) * groups : rows;
	struct view shape =
		view_shaped(SIZES(size_of(x, 0), outputs, window->places[0], window->places[1]));
	struct op *op;

	EXPECT(groups > 0 && rows && rows % groups == 0 &&
		       size_of(x, 1) == (transposed ? rows : size_of(weights, 1) * groups),
	       "an input of %s does not fit weights of %s in %ld groups", SHAPE(&x->view),
	       SHAPE(&weights->view), groups);
	op = layer(kind, &shape, x, weights, bias ? reshape(bias, SIZES(outputs)) : nullptr);
	op->with = (struct parameters){ .groups = groups, .window = *window };
	return op->out;
}

struct tensor *pool(struct tensor *x, const struct window *window, enum vdavinci_reduction kind)
{
	struct view shape = view_shaped(
		SIZES(size_of(x, 0), size_of(x, 1), window->places[0], window->places[1]));
	struct op *op;

	check_floats(x);
	op = layer(OP_POOL, &shape, x, nullptr, nullptr);
	op->with = (struct parameters){ .reduction = kind, .groups = 1, .window = *window };
	return op->out;
}
