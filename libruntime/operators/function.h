/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Element-wise operators. Each is a row: a form, which is its parameters, a result's type, and
 * steps.
 */
#ifndef FUNCTION_H
#define FUNCTION_H

#include "operator.h"

enum result {
	PROMOTED, /* of the operands' common type */
	FLOATING, /* the same, but F32 for integers */
	BOOLEAN,
};

/* The chain's sources, in order. */
struct argument {
	const char *name;
	const aclTensor *tensor;
	const aclScalar *scalar;
	bool is_scalar;
	bool promotes; /* it is an operand, not a factor or a mask */
	bool is_element; /* a scalar that goes into the result as it is */
};

#define TENSOR(parameter) { #parameter, parameter, .promotes = true }
#define MASK(parameter) { #parameter, parameter }
#define NUMBER(parameter) { #parameter, nullptr, parameter, true, true }
#define FACTOR(parameter) { #parameter, nullptr, parameter, true }
#define ELEMENT(parameter) { #parameter, nullptr, parameter, true, .is_element = true }

/* The arguments end with one that has no name. */
aclnnStatus plan_function(struct plan *plan, const char *out_name, const aclTensor *out,
			  const struct argument *arguments, enum result result,
			  const struct vdavinci_step *steps);

#define UNWRAP(...) __VA_ARGS__
#define FUNCTION(header, name, text, parameters, out, arguments, result, ...)                \
	OPERATOR(header, name, text, UNWRAP parameters)                                      \
	{                                                                                    \
		PLAN(name);                                                                  \
		TRY(plan_function(plan, #out, out,                                           \
				  (const struct argument[]){ UNWRAP arguments, {} }, result, \
				  STEPS(__VA_ARGS__)));                                      \
		return DONE;                                                                 \
	}

/*
 * @parameters come between self and out, and @arguments follow self. Each list starts with a comma.
 */
#define OUT_OF_PLACE(header, name, text, parameters, arguments, ...)             \
	FUNCTION(header, name, "out = " text,                                    \
		 (const aclTensor *self UNWRAP parameters, aclTensor *out), out, \
		 (TENSOR(self) UNWRAP arguments), __VA_ARGS__)
#define IN_PLACE(header, name, text, parameters, arguments, ...)                                   \
	FUNCTION(header, Inplace##name, "self = " text, (const aclTensor *self UNWRAP parameters), \
		 self, (TENSOR(self) UNWRAP arguments), __VA_ARGS__)
#define BOTH(...) OUT_OF_PLACE(__VA_ARGS__) IN_PLACE(__VA_ARGS__)
/* A card declares these with an output that is const. */
#define BOTH_CONST(header, name, text, parameters, arguments, ...)                     \
	FUNCTION(header, name, "out = " text,                                          \
		 (const aclTensor *self UNWRAP parameters, const aclTensor *out), out, \
		 (TENSOR(self) UNWRAP arguments), __VA_ARGS__)                         \
	IN_PLACE(header, name, text, parameters, arguments, __VA_ARGS__)

/* The usual forms. */
#define UNARY(places, header, name, text, ...) places(header, name, text, (), (), __VA_ARGS__)
#define BINARY(places, header, name, text, ...) \
	places(header, name, text, (, const aclTensor *other), (, TENSOR(other)), __VA_ARGS__)
#define WITH_NUMBER(places, header, name, text, ...) \
	places(header, name, text, (, const aclScalar *other), (, NUMBER(other)), __VA_ARGS__)

#endif
