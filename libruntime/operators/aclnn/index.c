// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Operators that take indices. One that is outside its dimension, or negative, faults. */
#include "../operator.h"

/* A vector along @axis of @rank. */
static struct view along(struct view vector, size_t axis, size_t rank)
{
	while (vector.rank < rank)
		view_insert_axis(&vector, vector.rank <= axis ? 0 : vector.rank);
	return vector;
}

aclnnStatus select_along(struct plan *plan, const struct view *self, size_t axis,
			 const struct view *index, struct view *out)
{
	int64_t sizes[MAX_RANK], count = (int64_t)view_elements(index);
	struct view expected = *self, flat;

	CHECK(self->rank - 1 + index->rank <= MAX_RANK,
	      "the result would have more than %d dimensions", MAX_RANK);
	view_remove_axis(&expected, axis);
	for (size_t i = 0; i < index->rank; i++) {
		view_insert_axis(&expected, axis + i);
		expected.axis[axis + i].size = view_size(index, i);
	}
	TRY(check_index(plan, index)		      ?:
		    check_type(plan, out, self->type) ?:
							fit_shape(plan, out, &expected));

	PROTECT(out, self, index);
	for (size_t i = 0; i < self->rank; i++)
		sizes[i] = i == axis ? count : view_size(self, i);
	flat = along(plan_reshaped(plan, index, SIZES(count)), axis, self->rank);
	*out = plan_reshaped_output(plan, out, self->rank, sizes);
	plan_indexed(plan, false, out, self, &flat, axis);
	return ACLNN_SUCCESS;
}

#define SELECTION(header, name, text, most_dimensions)                                           \
	OPERATOR(header, name, text, const aclTensor *self, int64_t dim, const aclTensor *index, \
		 aclTensor *out)                                                                 \
	{                                                                                        \
		PLAN(name);                                                                      \
		INPUT(table, self);                                                              \
		INPUT(indices, index);                                                           \
		OUTPUT(dst, out);                                                                \
		AXIS(axis, dim, &table);                                                         \
		TRY(check_rank(plan, &indices, 0, most_dimensions) ?:                            \
			    select_along(plan, &table, axis, &indices, &dst));                   \
		return DONE;                                                                     \
	}

SELECTION(index_select, IndexSelect,
	  "out = the slices of self along dim that the vector index names.", 1)
SELECTION(
	gather_v2, GatherV2,
	"out = the slices of self along dim that index names. Its dimensions take the place of dim.",
	MAX_RANK)

OPERATOR(embedding, Embedding, "out = the rows of weight that indices names.",
	 const aclTensor *weight, const aclTensor *indices, const aclTensor *out)
{
	PLAN(Embedding);
	INPUT(table, weight);
	INPUT(index, indices);
	OUTPUT(dst, out);
	TRY(check_rank(plan, &table, 2, 2) ?: select_along(plan, &table, 0, &index, &dst));
	return DONE;
}

/*
 * @view has the rank of @index, and is at least as large in each axis but @axis; it is cut to that.
 */
static aclnnStatus crop_to_index(const struct plan *plan, struct view *view, struct view *index,
				 size_t axis)
{
	if (!index->rank)
		view_insert_axis(index, 0);
	if (!view->rank)
		view_insert_axis(view, 0);
	for (size_t i = 0; i < view->rank; i++) {
		CHECK(view->rank == index->rank &&
			      (i == axis || view_size(index, i) <= view_size(view, i)),
		      "index is %s, which does not fit in %s %s", SHAPE(index), view->name,
		      SHAPE(view));
		*view = i == axis ? *view : view_slice(view, i, 0, view_size(index, i), 1);
	}
	return check_index(plan, index);
}

OPERATOR(
	gather, Gather,
	"out[i][j] = self[index[i][j]][j] for dim 0, and likewise for any other. out has the shape of index.",
	const aclTensor *self, const int64_t dim, const aclTensor *index, aclTensor *out)
{
	PLAN(Gather);
	INPUT(table, self);
	INPUT(indices, index);
	OUTPUT(dst, out);
	AXIS(axis, dim, &table);
	TRY(crop_to_index(plan, &table, &indices, axis) ?:
		    fit_shape(plan, &dst, &indices)	?:
							  check_type(plan, &dst, table.type));
	PROTECT(&dst, &table, &indices);
	plan_indexed(plan, false, &dst, &table, &indices, axis);
	return DONE;
}

/* For the operators that change some elements of a copy of self. @table becomes that copy. */
static aclnnStatus begin_update(struct plan *plan, const aclTensor *self, const aclTensor *out,
				const struct view *index, const struct view *source,
				struct view *table)
{
	struct view original;

	TRY(read_self_and_out(plan, self, out, &original, table));
	TRY(check_shape(plan, table, &original) ?: check_type(plan, table, original.type));
	TRY(source->place == CONSTANT ? ACLNN_SUCCESS : check_type(plan, source, original.type));
	PROTECT(table, index, source);
	/* Two tensors with the same elements can still be moved apart, in a repeatable executor. */
	if (self != out || !view_same_elements(table, &original))
		plan_copy(plan, table, &original);
	return ACLNN_SUCCESS;
}

/* One element of that type in memory, with the shape of @shape. */
static struct view broadcast_value(struct plan *plan, const struct view *value, uint32_t type,
				   const struct view *shape)
{
	struct view constant = constant_for(value, type),
		    element = plan_value(plan, type, &(struct formula){ OF(&constant) });

	view_expand(&element, shape);
	return element;
}

static aclnnStatus scatter(struct plan *plan, const aclTensor *self, int64_t dim,
			   const aclTensor *index, struct view source, int64_t reduce,
			   const aclTensor *out)
{
	struct view table;

	INPUT(indices, index);
	UNSUPPORTED(reduce);
	TRY(begin_update(plan, self, out, &indices, &source, &table));
	AXIS(axis, dim, &table);
	TRY(crop_to_index(plan, &table, &indices, axis));
	if (source.place == CONSTANT)
		source = broadcast_value(plan, &source, table.type, &indices);
	TRY(crop_to_index(plan, &source, &indices, MAX_RANK));
	plan_indexed(plan, true, &source, &table, &indices, axis);
	return ACLNN_SUCCESS;
}

#define SCATTER(name, text, parameter_type, parameter, READ)                                      \
	OPERATOR(scatter, name, text, const aclTensor *self, int64_t dim, const aclTensor *index, \
		 const parameter_type *parameter, int64_t reduce, aclTensor *out)                 \
	{                                                                                         \
		PLAN(name);                                                                       \
		READ(source, parameter);                                                          \
		TRY(scatter(plan, self, dim, index, source, reduce, out));                        \
		return DONE;                                                                      \
	}                                                                                         \
	OPERATOR(scatter, Inplace##name, "The same, in place.", aclTensor *selfRef, int64_t dim,  \
		 const aclTensor *index, const parameter_type *parameter, int64_t reduce)         \
	{                                                                                         \
		PLAN(Inplace##name);                                                              \
		READ(source, parameter);                                                          \
		TRY(scatter(plan, selfRef, dim, index, source, reduce, selfRef));                 \
		return DONE;                                                                      \
	}

SCATTER(Scatter,
	"out = self, but out[index[i][j]][j] = src[i][j] for dim 0, and likewise for any other. "
	"Of equal indices the last wins. reduce has to be 0.",
	aclTensor, src, INPUT)
SCATTER(ScatterValue, "The same, with one value.", aclScalar, value, SCALAR)

/* Sets the slices that the vector @index names. */
static aclnnStatus set_slices(struct plan *plan, const aclTensor *self, int64_t dim,
			      struct view index, struct view source, const aclTensor *out)
{
	struct view table, expected;

	TRY(check_index(plan, &index)		   ?:
		    check_rank(plan, &index, 0, 1) ?:
		    begin_update(plan, self, out, &index, &source, &table));
	AXIS(axis, dim, &table);
	expected = table;
	expected.axis[axis].size = (int64_t)view_elements(&index);
	if (source.place == CONSTANT)
		source = broadcast_value(plan, &source, table.type, &expected);
	TRY(fit_shape(plan, &source, &expected));
	index = along(index, axis, table.rank);
	plan_indexed(plan, true, &source, &table, &index, axis);
	return ACLNN_SUCCESS;
}

static aclnnStatus copy_slices(struct plan *plan, const aclTensor *self, int64_t dim,
			       const aclTensor *index, const aclTensor *source,
			       const aclTensor *out)
{
	INPUT(indices, index);
	INPUT(slices, source);

	return set_slices(plan, self, dim, indices, slices, out);
}

OPERATOR(index_copy, IndexCopy, "out = self, but slice index[i] along dim is slice i of source.",
	 aclTensor *self, int64_t dim, const aclTensor *index, const aclTensor *source,
	 aclTensor *out)
{
	PLAN(IndexCopy);
	TRY(copy_slices(plan, self, dim, index, source, out));
	return DONE;
}

OPERATOR(index_copy, InplaceIndexCopy, "The same, in place.", aclTensor *selfRef, int64_t dim,
	 const aclTensor *index, const aclTensor *source)
{
	PLAN(InplaceIndexCopy);
	TRY(copy_slices(plan, selfRef, dim, index, source, selfRef));
	return DONE;
}

static aclnnStatus fill_slices(struct plan *plan, const aclTensor *self, int64_t dim,
			       const aclIntArray *index, const aclScalar *value,
			       const aclTensor *out)
{
	struct view shape, dst;

	TRY(read_self_and_out(plan, self, out, &shape, &dst));
	INTS(listed, index);
	SCALAR(filler, value);
	AXIS(axis, dim, &shape);
	int64_t size = view_size(&shape, axis);
	struct view indices = plan_integers(plan, listed.values, listed.count);

	for (size_t i = 0; i < listed.count; i++)
		CHECK(listed.values[i] >= -size && listed.values[i] < size,
		      "index[%zu] is %ld, and the dimension has %ld", i, listed.values[i], size);
	MAP(&indices, OF(&indices, INTEGER(size)), DO(SAVE), BY(LESS, 0), WITH(MUL_ADD, X1, SAVED));
	return set_slices(plan, self, dim, indices, filler, out);
}

OPERATOR(
	index_fill_tensor, IndexFillTensor,
	"out = self, but the slices along dim that index names are value. A negative index counts from the end.",
	const aclTensor *self, int64_t dim, const aclIntArray *index, const aclScalar *value,
	aclTensor *out)
{
	PLAN(IndexFillTensor);
	TRY(fill_slices(plan, self, dim, index, value, out));
	return DONE;
}

OPERATOR(index_fill_tensor, InplaceIndexFillTensor, "The same, in place.", aclTensor *selfRef,
	 int64_t dim, const aclIntArray *index, const aclScalar *value)
{
	PLAN(InplaceIndexFillTensor);
	TRY(fill_slices(plan, selfRef, dim, index, value, selfRef));
	return DONE;
}
