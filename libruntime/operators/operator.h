/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * How an operator is defined. Its public header is made from the definition: see make-headers.
 *
 *	OPERATOR(header, Name, "what it does", parameters...)
 *	{
 *		PLAN(Name);
 *		check the arguments, and add launches to the plan
 *		return DONE;
 *	}
 */
#ifndef OPERATOR_H
#define OPERATOR_H

#include "plan.h"

#define SECOND_CALL_PARAMETERS \
	void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream
#define PLAN_RESULTS uint64_t *workspaceSize, aclOpExecutor **executor

#ifdef LIST_OPERATORS
/* clang-format off */
#define DECLARE(header, text, declaration) $$ header $ text $ declaration $$
#define OPERATOR(header, name, text, ...) \
	DECLARE(header, text, aclnnStatus aclnn##name##GetWorkspaceSize(__VA_ARGS__, PLAN_RESULTS)) \
	DECLARE(header, "", aclnnStatus aclnn##name(SECOND_CALL_PARAMETERS))
#define PLAIN_CALL(header, text, ...) DECLARE(header, text, (__VA_ARGS__))
#define EMPTY_HEADER(header, text) DECLARE(header, text, )
/* clang-format on */
#else
#define OPERATOR(header, name, text, ...)                                                       \
	ACLNN_API aclnnStatus aclnn##name(SECOND_CALL_PARAMETERS)                               \
	{                                                                                       \
		return aclextRunExecutor(__func__, workspace, workspaceSize, executor, stream); \
	}                                                                                       \
	ACLNN_API aclnnStatus aclnn##name##GetWorkspaceSize(__VA_ARGS__, PLAN_RESULTS)
#define PLAIN_CALL(header, text, ...) ACLNN_API __VA_ARGS__
#define EMPTY_HEADER(header, text)
#endif

#define PLAN(name)                                            \
	NN_WATCH(__func__);                                   \
	[[gnu::cleanup(plan_fini)]] struct plan plan_storage; \
	struct plan *const plan = &plan_storage;              \
	TRY(plan_begin(plan, __func__, "aclnn" #name, workspaceSize, executor))
#define DONE plan_end(plan, workspaceSize, executor)

/* Each declares the view @name of the parameter. An optional one that is NULL has no type. */
#define INPUT(name, parameter) \
	struct view name;      \
	TRY(view_of_tensor(plan->call, #parameter, parameter, &name))
#define OUTPUT(name, parameter) \
	struct view name;       \
	TRY(view_of_output(plan->call, #parameter, parameter, &name))
#define OPTIONAL_INPUT(name, parameter)    \
	struct view name = { #parameter }; \
	TRY(parameter ? view_of_tensor(plan->call, #parameter, parameter, &name) : ACLNN_SUCCESS)
#define OPTIONAL_OUTPUT(name, parameter)   \
	struct view name = { #parameter }; \
	TRY(parameter ? view_of_output(plan->call, #parameter, parameter, &name) : ACLNN_SUCCESS)
#define SCALAR(name, parameter) \
	struct view name;       \
	TRY(view_of_scalar(plan->call, #parameter, parameter, &name))

struct ints {
	const char *name;
	const int64_t *values;
	size_t count;
};

#define INTS(name, parameter)              \
	struct ints name = { #parameter }; \
	TRY(aclextReadIntArray(plan->call, #parameter, parameter, &name.values, &name.count))
#define OPTIONAL_INTS(name, parameter)                                                      \
	struct ints name = { #parameter };                                                  \
	TRY(parameter ? aclextReadIntArray(plan->call, #parameter, parameter, &name.values, \
					   &name.count) :                                   \
			ACLNN_SUCCESS)

#define REFUSE(...) NN_INVALID(plan->call, "The operator's header says what it takes.", __VA_ARGS__)
#define CHECK(condition, ...) TRY((condition) ? ACLNN_SUCCESS : REFUSE(__VA_ARGS__))
/* For a parameter that a card takes, and that has to be NULL or zero here. */
#define UNSUPPORTED(parameter) CHECK(!(parameter), #parameter " is not supported")
#define AT_LEAST(parameter, least)                                                  \
	CHECK((parameter) >= (least), #parameter " is %ld, which is less than %ld", \
	      (int64_t)(parameter), (int64_t)(least))

/* For what an operator shares with its in-place form, which passes its selfRef as both. */
aclnnStatus read_self_and_out(const struct plan *plan, const aclTensor *self, const aclTensor *out,
			      struct view *src, struct view *dst);

/* Each passes an absent view. */
aclnnStatus check_float(const struct plan *plan, const struct view *view);
aclnnStatus check_index(const struct plan *plan, const struct view *view);
aclnnStatus check_type(const struct plan *plan, const struct view *view, uint32_t type);
aclnnStatus check_shape(const struct plan *plan, const struct view *view, const struct view *shape);
aclnnStatus check_rank(const struct plan *plan, const struct view *view, size_t least, size_t most);
/* Gives it the shape, which may differ from its own by axes of size 1. */
aclnnStatus fit_shape(const struct plan *plan, struct view *view, const struct view *shape);
/* Gives it the shape by broadcasting. */
aclnnStatus fit_broadcast(const struct plan *plan, struct view *view, const struct view *shape);
/* For an operator that goes by where the channels are: fails if the format has them last. */
aclnnStatus check_channels_first(const struct plan *plan, const struct view *view);
/* Fails if @type is of a higher kind, of bool, integer and float, than the output. */
aclnnStatus check_cast(const struct plan *plan, uint32_t type, const struct view *out);

/* Fails if the scalar has a fraction, and @type is not a float. */
aclnnStatus check_whole(const struct plan *plan, const struct view *scalar, uint32_t type);
/* A dimension that may count from the end. A view without any gets one. */
aclnnStatus find_axis(const struct plan *plan, const char *name, int64_t dim, struct view *view,
		      size_t *axis);
/* As bits. None stands for all. */
aclnnStatus find_axes(const struct plan *plan, const struct ints *dims, struct view *view,
		      uint32_t *axes);

#define AXIS(name, parameter, view) \
	size_t name;                \
	TRY(find_axis(plan, #parameter, parameter, view, &name))

/* The cube's flags; and the same with the checks for a product of these two. */
aclnnStatus read_math_type(const struct plan *plan, int8_t cubeMathType, uint32_t *flags);
aclnnStatus cube_flags(const struct plan *plan, int8_t cubeMathType, const struct view *a,
		       const struct view *b, uint32_t *flags);

/* A scalar as an element of @type. */
struct view constant_for(const struct view *scalar, uint32_t type);
/* out = self with @axis replaced by the axes of @index. It checks their shapes and types. */
aclnnStatus select_along(struct plan *plan, const struct view *self, size_t axis,
			 const struct view *index, struct view *out);

#endif
