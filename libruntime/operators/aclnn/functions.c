// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The element-wise operators. X1, X2 and X3 are the arguments after the first. */
#include "../formulas.h"
#include "../function.h"

/* clang-format off */
#define HARD_SIGMOID BY(ADD, 3), BY(MAX, 0), BY(MIN, 6), BY(DIV, 6)

UNARY(OUT_OF_PLACE, abs, Abs, "|self|", PROMOTED, DO(ABS))
UNARY(BOTH, neg, Neg, "-self", PROMOTED, NEGATED)
UNARY(BOTH, reciprocal, Reciprocal, "1 / self", FLOATING, DO(RECIPROCAL))
UNARY(BOTH, sqrt, Sqrt, "sqrt(self)", FLOATING, DO(SQRT))
UNARY(BOTH, rsqrt, Rsqrt, "1 / sqrt(self)", FLOATING, RECIPROCAL_OF_ROOT)
UNARY(BOTH, exp, Exp, "exp(self)", FLOATING, DO(EXP))
UNARY(BOTH, expm1, Expm1, "exp(self) - 1", FLOATING, DO(EXPM1))
UNARY(BOTH, log, Log, "ln(self)", FLOATING, DO(LOG))
UNARY(BOTH, log1p, Log1p, "ln(1 + self)", FLOATING, DO(LOG1P))
UNARY(BOTH, sin, Sin, "sin(self)", FLOATING, DO(SIN))
UNARY(BOTH, cos, Cos, "cos(self)", FLOATING, DO(COS))
UNARY(BOTH, tanh, Tanh, "tanh(self)", FLOATING, DO(TANH))
UNARY(BOTH, erf, Erf, "erf(self)", FLOATING, DO(ERF))
UNARY(BOTH, round, Round, "the nearest integer to self; a tie goes to the even one", PROMOTED, DO(ROUND))
UNARY(BOTH, floor, Floor, "floor(self)", PROMOTED, DO(FLOOR))
UNARY(BOTH, ceil, Ceil, "ceil(self)", PROMOTED, CEILING)
BOTH(trunc, Trunc, "self, rounded towards zero", (), (, TENSOR(self)), PROMOTED,
     DO(ABS), DO(FLOOR), DO(SAVE), WITH(LOAD, X1), BY(LESS, 0), BY(MUL, -2), BY(ADD, 1), WITH(MUL, SAVED))
OUT_OF_PLACE(sign, Sign, "-1, 0 or 1, by the sign of self; 0 for NaN", (), (, TENSOR(self)), PROMOTED, SIGN)

UNARY(BOTH_CONST, relu, Relu, "max(self, 0)", PROMOTED, BY(MAX, 0))
UNARY(BOTH, sigmoid, Sigmoid, "1 / (1 + exp(-self))", FLOATING, VD_SIGMOID_STEPS)
UNARY(OUT_OF_PLACE, silu, Silu, "self * sigmoid(self)", FLOATING, VD_SILU_STEPS)
UNARY(OUT_OF_PLACE, gelu, Gelu, "self * (1 + erf(self / sqrt(2))) / 2", FLOATING, VD_GELU_STEPS)
UNARY(BOTH, hardsigmoid, Hardsigmoid, "clamp(self + 3, 0, 6) / 6", FLOATING, HARD_SIGMOID)
UNARY(BOTH_CONST, hardswish, Hardswish, "self * hardsigmoid(self)", FLOATING, DO(SAVE), HARD_SIGMOID, WITH(MUL, SAVED))
BOTH(leaky_relu, LeakyRelu, "self > 0 ? self : self * negativeSlope",
     (, const aclScalar *negativeSlope), (, FACTOR(negativeSlope)), FLOATING, LEAKY_RELU)
BOTH(elu, Elu, "scale * (self > 0 ? self : alpha * (exp(self * inputScale) - 1))",
     (, const aclScalar *alpha, const aclScalar *scale, const aclScalar *inputScale),
     (, FACTOR(alpha), FACTOR(scale), FACTOR(inputScale), TENSOR(self)), FLOATING, ELU)
OUT_OF_PLACE(softplus, Softplus, "self * beta > threshold ? self : ln(1 + exp(self * beta)) / beta",
	     (, const aclScalar *beta, const aclScalar *threshold), (, FACTOR(beta), FACTOR(threshold), TENSOR(self)), FLOATING,
	     WITH(MUL, X1), DO(EXP), DO(LOG1P), WITH(DIV, X1), DO(SAVE), WITH(LOAD, X3), WITH(MUL, X1), WITH(GREATER, X2), WITH(SELECT, X3, SAVED))
BOTH(threshold, Threshold, "self <= threshold ? value : self",
     (, const aclScalar *threshold, const aclScalar *value), (, FACTOR(threshold), ELEMENT(value)), PROMOTED,
     DO(SAVE), WITH(AT_MOST, X1), WITH(SELECT, X2, SAVED))

BOTH(add, Add, "self + alpha * other", (, const aclTensor *other, const aclScalar *alpha),
     (, TENSOR(other), FACTOR(alpha)), PROMOTED, WITH(ADD_PRODUCT, X1, X2))
BOTH(add, Adds, "self + alpha * other", (, const aclScalar *other, const aclScalar *alpha),
     (, NUMBER(other), FACTOR(alpha)), PROMOTED, WITH(ADD_PRODUCT, X1, X2))
#define SUBTRACT DO(SAVE), WITH(LOAD, X2), NEGATED, WITH(MUL_ADD, X1, SAVED)
BOTH(sub, Sub, "self - alpha * other", (, const aclTensor *other, const aclScalar *alpha),
     (, TENSOR(other), FACTOR(alpha)), PROMOTED, SUBTRACT)
BOTH(sub, Subs, "self - alpha * other", (, const aclScalar *other, const aclScalar *alpha),
     (, NUMBER(other), FACTOR(alpha)), PROMOTED, SUBTRACT)
BINARY(BOTH, mul, Mul, "self * other", PROMOTED, WITH(MUL, X1))
WITH_NUMBER(BOTH, mul, Muls, "self * other", PROMOTED, WITH(MUL, X1))
BINARY(BOTH, div, Div, "self / other", FLOATING, WITH(DIV, X1))
WITH_NUMBER(BOTH, div, Divs, "self / other", FLOATING, WITH(DIV, X1))
BINARY(BOTH, pow_tensor_tensor, PowTensorTensor, "self to the power of other", PROMOTED, WITH(POW, X1))
WITH_NUMBER(BOTH_CONST, pow, PowTensorScalar, "self to the power of other", PROMOTED, WITH(POW, X1))
FUNCTION(pow, PowScalarTensor, "out = self to the power of exponent",
	 (const aclScalar *self, const aclTensor *exponent, const aclTensor *out), out,
	 (TENSOR(exponent), NUMBER(self)), PROMOTED, DO(SAVE), WITH(LOAD, X1), WITH(POW, SAVED))
BINARY(OUT_OF_PLACE, maximum, Maximum, "max(self, other), or NaN if either is", PROMOTED, WITH(MAX, X1))
BINARY(OUT_OF_PLACE, minimum, Minimum, "min(self, other), or NaN if either is", PROMOTED, WITH(MIN, X1))
#define THREE_AND_VALUE \
	(, const aclTensor *tensor1, const aclTensor *tensor2, const aclScalar *value), (, TENSOR(tensor1), TENSOR(tensor2), FACTOR(value))
#define CALL(macro, ...) macro(__VA_ARGS__)
CALL(BOTH, addcmul, Addcmul, "self + value * tensor1 * tensor2", THREE_AND_VALUE, PROMOTED,
     DO(SAVE), WITH(LOAD, X1), WITH(MUL, X2), WITH(MUL_ADD, X3, SAVED))
CALL(BOTH_CONST, addcdiv, Addcdiv, "self + value * tensor1 / tensor2", THREE_AND_VALUE, FLOATING,
     DO(SAVE), WITH(LOAD, X1), WITH(DIV, X2), WITH(MUL_ADD, X3, SAVED))
OUT_OF_PLACE(clamp, ClampMin, "max(self, clipValueMin)", (, const aclScalar *clipValueMin), (, NUMBER(clipValueMin)), PROMOTED, WITH(MAX, X1))
BOTH(clamp, ClampMax, "min(self, clipValueMax)", (, const aclScalar *clipValueMax), (, NUMBER(clipValueMax)), PROMOTED, WITH(MIN, X1))

#define COMPARISON(header, name, symbol, ...) \
	BINARY(BOTH, header##_tensor, name##Tensor, "self " symbol " other", BOOLEAN, __VA_ARGS__) \
	WITH_NUMBER(BOTH, header##_scalar, name##Scalar, "self " symbol " other", BOOLEAN, __VA_ARGS__)
COMPARISON(eq, Eq, "==", WITH(EQUAL, X1))
COMPARISON(ne, Ne, "!=", WITH(EQUAL, X1), BY(EQUAL, 0))
COMPARISON(lt, Lt, "<", WITH(LESS, X1))
COMPARISON(le, Le, "<=", WITH(AT_MOST, X1))
COMPARISON(gt, Gt, ">", WITH(GREATER, X1))
COMPARISON(ge, Ge, ">=", WITH(AT_LEAST, X1))

#define BOTH_TRUTHS TRUTH, DO(SAVE), WITH(LOAD, X1), TRUTH
UNARY(BOTH, logical_not, LogicalNot, "!self", BOOLEAN, BY(EQUAL, 0))
BINARY(BOTH, logical_and, LogicalAnd, "self && other", BOOLEAN, BOTH_TRUTHS, WITH(MIN, SAVED))
BINARY(BOTH, logical_or, LogicalOr, "self || other", BOOLEAN, BOTH_TRUTHS, WITH(MAX, SAVED))
BINARY(OUT_OF_PLACE, logical_xor, LogicalXor, "!self != !other", BOOLEAN, BOTH_TRUTHS, WITH(SUB, SAVED), DO(ABS))
FUNCTION(s_where, SWhere, "out = condition ? self : other",
	 (const aclTensor *condition, const aclTensor *self, const aclTensor *other, aclTensor *out), out,
	 (MASK(condition), TENSOR(self), TENSOR(other)), PROMOTED, WITH(SELECT, X1, X2))
IN_PLACE(masked_fill_scalar, MaskedFillScalar, "mask ? value : self", (, const aclTensor *mask, const aclScalar *value),
	 (, MASK(mask), ELEMENT(value)), PROMOTED, DO(SAVE), WITH(LOAD, X1), WITH(SELECT, X2, SAVED))
/* clang-format on */

OPERATOR(clamp, Clamp,
	 "out = min(max(self, clipValueMin), clipValueMax). One of the two may be NULL.",
	 const aclTensor *self, const aclScalar *clipValueMin, const aclScalar *clipValueMax,
	 aclTensor *out)
{
	const struct argument both[] = {
		TENSOR(self), NUMBER(clipValueMin), NUMBER(clipValueMax), {}
	};
	const struct argument one[] = { both[0], both[clipValueMin ? 1 : 2], {} };

	PLAN(Clamp);
	if (clipValueMin && clipValueMax)
		TRY(plan_function(plan, "out", out, both, PROMOTED,
				  STEPS(WITH(MAX, X1), WITH(MIN, X2))));
	else
		TRY(plan_function(plan, "out", out, one, PROMOTED,
				  clipValueMin ? STEPS(WITH(MAX, X1)) : STEPS(WITH(MIN, X1))));
	return DONE;
}

OPERATOR(gelu_v2, GeluV2, "y = gelu(x): by erf if approximate is 0, and by tanh if it is 1.",
	 const aclTensor *x, int64_t approximate, aclTensor *y)
{
	PLAN(GeluV2);
	CHECK(approximate == 0 || approximate == 1, "approximate is %ld", approximate);
	TRY(plan_function(plan, "y", y, (const struct argument[]){ TENSOR(x), {} }, FLOATING,
			  approximate ? STEPS(VD_GELU_TANH_STEPS) : STEPS(VD_GELU_STEPS)));
	return DONE;
}

OPERATOR(sum, Sum, "out = the sum of the tensors, which broadcast to it.",
	 const aclTensorList *tensors, aclTensor *out)
{
	const aclTensor *const *list;
	struct view sum;
	size_t count;

	PLAN(Sum);
	TRY(aclextReadTensorList(plan->call, "tensors", tensors, &list, &count));
	OUTPUT(dst, out);
	sum = plan_temporary(plan, &dst, type_widened(dst.type));
	plan_copy(plan, &sum, INTEGER(0));
	for (size_t i = 0; i < count; i++) {
		struct view term;

		TRY(view_of_tensor(plan->call, "a tensor of the list", list[i], &term));
		TRY(fit_broadcast(plan, &term, &dst));
		TRY(check_cast(plan, term.type, &dst));
		MAP(&sum, OF(&sum, &term), WITH(ADD, X1));
	}
	plan_copy(plan, &dst, &sum);
	return DONE;
}
