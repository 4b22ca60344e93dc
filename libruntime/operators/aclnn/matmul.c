// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Products of floats. Sums are binary32. cubeMathType 2 rounds FLOAT inputs to FLOAT16; 0, 1 and 3
 * keep them.
 */
#include "../product.h"

#define MATH_TYPE " cubeMathType 2 rounds FLOAT inputs to FLOAT16; 0, 1 and 3 keep their precision."

aclnnStatus match_product(const struct plan *plan, struct view *a, struct view *b, struct view *out)
{
	bool row_vector = a->rank == 1, column_vector = b->rank == 1;
	struct view expected, left = *a, right = *b;
	size_t rank;

	if (!a->rank || !b->rank)
		return NN_INVALID(plan->call, "Give it at least one dimension.",
				  "%s has no dimensions", a->rank ? b->name : a->name);
	if (row_vector)
		view_insert_axis(a, 0);
	if (column_vector)
		view_insert_axis(b, 1);
	if (view_size(a, a->rank - 1) != view_size(b, b->rank - 2) || !view_broadcast(a, b, 2))
		return NN_INVALID(plan->call,
				  "Multiply [..., m, k] by [..., k, n]; the dots must broadcast.",
				  "%s %s and %s %s cannot be multiplied", a->name, SHAPE(&left),
				  b->name, SHAPE(&right));

	rank = a->rank;
	expected = *a;
	expected.axis[rank - 1] = b->axis[rank - 1];
	if (column_vector)
		view_remove_axis(&expected, rank - 1);
	if (row_vector)
		view_remove_axis(&expected, rank - 2);
	TRY(check_shape(plan, out, &expected));

	if (row_vector)
		view_insert_axis(out, rank - 2);
	if (column_vector)
		view_insert_axis(out, rank - 1);
	return ACLNN_SUCCESS;
}

#define PRODUCT(header, name, text, second, least, most, second_least, second_most)            \
	OPERATOR(header, name, text MATH_TYPE, const aclTensor *self, const aclTensor *second, \
		 aclTensor *out, int8_t cubeMathType)                                          \
	{                                                                                      \
		uint32_t flags;                                                                \
                                                                                               \
		PLAN(name);                                                                    \
		INPUT(a, self);                                                                \
		INPUT(b, second);                                                              \
		OUTPUT(c, out);                                                                \
		TRY(cube_flags(plan, cubeMathType, &a, &b, &flags) ?: check_float(plan, &c));  \
		TRY(check_rank(plan, &a, least, most) ?:                                       \
			    check_rank(plan, &b, second_least, second_most));                  \
		TRY(match_product(plan, &a, &b, &c));                                          \
		plan_product(plan, &c, &(struct product){ &a, &b, flags });                    \
		return DONE;                                                                   \
	}

PRODUCT(matmul, Matmul,
	"out = self @ mat2, as in NumPy: leading dimensions broadcast, and either may be a vector.",
	mat2, 0, MAX_RANK, 0, MAX_RANK)
PRODUCT(mm, Mm, "out = self @ mat2, for two matrices.", mat2, 2, 2, 2, 2)
PRODUCT(batch_matmul, BatchMatMul, "out = self @ mat2, for two batches of matrices.", mat2, 3, 3, 3,
	3)
PRODUCT(mv, Mv, "out = self @ vec, for a matrix and a vector.", vec, 2, 2, 1, 1)

static aclnnStatus add_product(struct plan *plan, const aclTensor *self, const aclTensor *mat1,
			       const aclTensor *mat2, const aclScalar *beta, const aclScalar *alpha,
			       const aclTensor *out, int8_t cubeMathType)
{
	struct view addend, c;

	TRY(read_self_and_out(plan, self, out, &addend, &c));
	INPUT(a, mat1);
	INPUT(b, mat2);
	SCALAR(kept, beta);
	SCALAR(factor, alpha);
	struct vdavinci_step steps[] = { BY(MUL, (float)constant_value(&factor)),
					 WITH(ADD_PRODUCT, X1, IMMEDIATE, 0,
					      (float)constant_value(&kept)),
					 {} };
	struct product product = { &a, &b, .steps = steps, .input = { &addend } };

	TRY(cube_flags(plan, cubeMathType, &a, &b, &product.flags) ?:
		    check_float(plan, &addend)			   ?:
								     check_float(plan, &c));
	TRY(check_rank(plan, &a, 2, 2)		    ?:
		    check_rank(plan, &b, 2, 2)	    ?:
		    match_product(plan, &a, &b, &c) ?:
						      fit_broadcast(plan, &addend, &c));
	if (constant_value(&kept) == 1 && constant_value(&factor) == 1)
		steps[0] = (struct vdavinci_step)WITH(ADD, X1);
	if (!constant_value(&kept) || steps[0].op == VDAVINCI_STEP_ADD)
		steps[1].op = 0;
	plan_product(plan, &c, &product);
	return ACLNN_SUCCESS;
}

OPERATOR(
	addmm, Addmm,
	"out = beta * self + alpha * (mat1 @ mat2). self broadcasts, and does not count if beta is 0." MATH_TYPE,
	const aclTensor *self, const aclTensor *mat1, const aclTensor *mat2, const aclScalar *beta,
	const aclScalar *alpha, aclTensor *out, int8_t cubeMathType)
{
	PLAN(Addmm);
	TRY(add_product(plan, self, mat1, mat2, beta, alpha, out, cubeMathType));
	return DONE;
}

OPERATOR(addmm, InplaceAddmm, "The same, in place.", const aclTensor *selfRef,
	 const aclTensor *mat1, const aclTensor *mat2, const aclScalar *beta,
	 const aclScalar *alpha, int8_t cubeMathType)
{
	PLAN(InplaceAddmm);
	TRY(add_product(plan, selfRef, mat1, mat2, beta, alpha, selfRef, cubeMathType));
	return DONE;
}

OPERATOR(ger, Ger, "out[i][j] = self[i] * vec2[j]", const aclTensor *self, const aclTensor *vec2,
	 aclTensor *out)
{
	PLAN(Ger);
	INPUT(column, self);
	INPUT(row, vec2);
	OUTPUT(dst, out);
	TRY(check_rank(plan, &column, 1, 1)	 ?:
		    check_rank(plan, &row, 1, 1) ?:
		    check_cast(plan, type_promote(column.type, row.type), &dst));
	struct view shape = view_shaped(SIZES(view_size(&column, 0), view_size(&row, 0)));

	TRY(check_shape(plan, &dst, &shape));
	view_insert_axis(&column, 1);
	MAP(&dst, OF(&column, &row), WITH(MUL, X1));
	return DONE;
}

/*
 * Forward substitution in @x, which holds the right-hand sides. Halves make most of the work large
 * products.
 */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the size has bits */
static void substitute(struct plan *plan, const struct view *lower, const struct view *x, bool unit)
{
	size_t rows = x->rank - 2;
	int64_t size = view_size(x, rows), half = size / 2;
	struct view known = view_slice(x, rows, 0, half, 1),
		    rest = view_slice(x, rows, half, size - half, 1);
	struct view top = view_slice(lower, rows, 0, half, 1),
		    bottom = view_slice(lower, rows, half, size - half, 1);
	struct view corner = view_slice(&bottom, rows + 1, 0, half, 1), owed;

	if (size == 1 && !unit)
		MAP(x, OF(x, lower), WITH(DIV, X1));
	if (size <= 1 || plan->status)
		return;
	top = view_slice(&top, rows + 1, 0, half, 1);
	bottom = view_slice(&bottom, rows + 1, half, size - half, 1);
	substitute(plan, &top, &known, unit);
	owed = plan_temporary(plan, &rest, F32);
	plan_product(plan, &owed, &(struct product){ &corner, &known });
	MAP(&rest, OF(&rest, &owed), WITH(SUB, X1));
	substitute(plan, &bottom, &rest, unit);
}

static struct view reversed(const struct view *view, size_t axis)
{
	return view_slice(view, axis, view_size(view, axis) - 1, view_size(view, axis), -1);
}

OPERATOR(
	triangular_solve, TriangularSolve,
	"Solves A xOut = self, or with the transpose of A, of which only the upper or the lower "
	"triangle counts. If unitriangular, its diagonal is taken as ones. Leading dimensions broadcast. mOut = A.",
	const aclTensor *self, const aclTensor *A, bool upper, bool transpose, bool unitriangular,
	aclTensor *xOut, aclTensor *mOut)
{
	PLAN(TriangularSolve);
	INPUT(b, self);
	INPUT(a, A);
	OUTPUT(x, xOut);
	OUTPUT(copy, mOut);
	struct view solution, ordered;
	size_t rows = max(x.rank, 2) - 2;

	TRY(check_float(plan, &a)		      ?:
		    check_float(plan, &b)	      ?:
		    check_float(plan, &x)	      ?:
		    check_rank(plan, &a, 2, MAX_RANK) ?:
							check_rank(plan, &b, 2, MAX_RANK));
	CHECK(view_size(&a, a.rank - 1) == view_size(&a, a.rank - 2),
	      "A is %s, which is not square", SHAPE(&a));
	TRY(match_product(plan, &a, &b, &x) ?: check_shape(plan, &copy, &a));
	PROTECT(&copy, &a, &b);
	plan_copy(plan, &copy, &a);

	ordered = solution = plan_value(plan, F32, &(struct formula){ OF(&b) });
	if (transpose)
		view_transpose(&a);
	/* An upper triangle, read backwards, is a lower one. */
	if (upper != transpose) {
		a = reversed(&a, rows);
		a = reversed(&a, rows + 1);
		ordered = reversed(&solution, rows);
	}
	if (view_elements(&x))
		substitute(plan, &a, &ordered, unitriangular);
	plan_copy(plan, &x, &solution);
	return DONE;
}

OPERATOR(trans_matmul_weight, TransMatmulWeight,
	 "Puts a weight into the layout that suits a product. Any does here, so it stays as it is.",
	 aclTensor *mmWeightRef)
{
	PLAN(TransMatmulWeight);
	INPUT(weight, mmWeightRef);
	return DONE;
}

static aclnnStatus count_weights(const char *call, const aclIntArray *tensorShape,
				 uint64_t *weightTensorSize)
{
	const int64_t *sizes;
	size_t rank;

	NN_REQUIRE(call, weightTensorSize);
	TRY(aclextReadIntArray(call, "tensorShape", tensorShape, &sizes, &rank));
	*weightTensorSize = 1;
	for (size_t i = 0; i < rank; i++) {
		if (sizes[i] < 0 ||
		    __builtin_mul_overflow(*weightTensorSize, sizes[i], weightTensorSize))
			return NN_INVALID(call, "Check the shape.", "tensorShape[%zu] is %ld", i,
					  sizes[i]);
	}
	return ACLNN_SUCCESS;
}

PLAIN_CALL(trans_matmul_weight, "The elements that such a weight needs.",
	   aclnnStatus aclnnCalculateMatmulWeightSize(const aclIntArray *tensorShape,
						      uint64_t *weightTensorSize))
{
	return count_weights(__func__, tensorShape, weightTensorSize);
}

PLAIN_CALL(trans_matmul_weight, "The same, whatever its type.",
	   aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray *tensorShape,
							aclDataType dataType,
							uint64_t *weightTensorSize))
{
	return count_weights(__func__, tensorShape, weightTensorSize);
}

EMPTY_HEADER(grouped_matmul_v3,
	     "This operator is not supported. Programs that only include its header still build.")
EMPTY_HEADER(recurrent_gated_delta_rule,
	     "This operator is not supported. Programs that only include its header still build.")
