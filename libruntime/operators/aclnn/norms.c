// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Softmax and the norms. All take floats, and compute in binary32. */
#include <math.h>

#include "../norm.h"
#include "../operator.h"

/*
 * Checks an output of the shape of @like. It may be the same elements as that, but no others of it.
 */
static aclnnStatus same_shaped(struct plan *plan, struct view *out, const struct view *like)
{
	TRY(check_float(plan, like) ?: check_float(plan, out) ?: fit_shape(plan, out, like));
	if (!view_same_elements(out, like))
		PROTECT(out, like);
	return ACLNN_SUCCESS;
}

#define SOFTMAX(header, name, text, planner)                                             \
	OPERATOR(header, name, text, const aclTensor *self, int64_t dim, aclTensor *out) \
	{                                                                                \
		PLAN(name);                                                              \
		INPUT(x, self);                                                          \
		OUTPUT(y, out);                                                          \
		AXIS(axis, dim, &x);                                                     \
		TRY(same_shaped(plan, &y, &x));                                          \
		planner(plan, &y, &x, axis);                                             \
		return DONE;                                                             \
	}

SOFTMAX(softmax, Softmax, "out = exp(self) / its sum along dim", plan_softmax)
SOFTMAX(logsoftmax, LogSoftmax, "out = ln(softmax(self)) along dim", plan_log_softmax)

OPERATOR(
	softmax_cross_entropy_with_logits, SoftmaxCrossEntropyWithLogits,
	"Along the last dimension: loss = -sum(labels * ln(softmax(features))), and backprop = softmax(features) - labels.",
	const aclTensor *features, const aclTensor *labels, aclTensor *loss, aclTensor *backprop)
{
	PLAN(SoftmaxCrossEntropyWithLogits);
	INPUT(x, features);
	INPUT(truth, labels);
	OUTPUT(losses, loss);
	OUTPUT(gradient, backprop);
	AXIS(axis, -1, &x);
	struct view logs = plan_temporary(plan, &x, F32), rows = view_slice(&x, axis, 0, 1, 1);

	TRY(check_float(plan, &x)	       ?:
		    check_float(plan, &truth)  ?:
		    check_float(plan, &losses) ?:
						 check_float(plan, &gradient));
	TRY(fit_broadcast(plan, &truth, &x)	     ?:
		    check_shape(plan, &gradient, &x) ?:
						       fit_shape(plan, &losses, &rows));
	PROTECT(&losses, &truth);
	plan_log_softmax(plan, &logs, &x, axis);
	plan_reduce(plan, &losses, FORMULA(OF(&logs, &truth), WITH(MUL, X1), BY(MUL, -1)),
		    1U << axis, VDAVINCI_REDUCE_SUM);
	MAP(&gradient, OF(&logs, &truth), DO(EXP), WITH(SUB, X1));
	return DONE;
}

/* A norm's tensors, with the normalised axes as one, the last. */
struct norm {
	size_t rank;
	int64_t sizes[MAX_RANK];
};

static struct norm norm_over(const struct view *x, size_t trailing)
{
	struct norm norm = { x->rank - trailing + 1 };

	for (size_t i = 0; i < norm.rank; i++)
		norm.sizes[i] = i + 1 < norm.rank ? view_size(x, i) : view_span(x, i, x->rank);
	return norm;
}

/* A weight or a bias, whose shape is that of the last axes of @x. */
static aclnnStatus as_row(struct plan *plan, struct view *view, const struct view *x,
			  size_t trailing)
{
	struct view shape = *x;

	while (shape.rank > trailing)
		view_remove_axis(&shape, 0);
	TRY(check_float(plan, view) ?: fit_shape(plan, view, &shape));
	if (view->type)
		*view = plan_reshaped(plan, view, SIZES(view_elements(view)));
	return ACLNN_SUCCESS;
}

/* An output with a number for each row, in any shape. */
static aclnnStatus as_column(struct plan *plan, struct view *view, struct norm norm,
			     const struct view *const *inputs)
{
	const bool empty_rows = !norm.sizes[norm.rank - 1];
	struct view shape;

	norm.sizes[norm.rank - 1] = 1;
	shape = view_shaped(norm.rank, norm.sizes);
	if (!view->type)
		return ACLNN_SUCCESS;
	TRY(check_float(plan, view));
	CHECK(view_elements(view) == view_elements(&shape), "%s is %s, and there are %lu rows",
	      view->name, SHAPE(view), view_elements(&shape));
	plan_protect(plan, view, inputs);
	if (empty_rows)
		plan_copy(plan, view, REAL(NAN));
	*view = plan_reshaped_output(plan, view, norm.rank, norm.sizes);
	return ACLNN_SUCCESS;
}

OPERATOR(
	layer_norm, LayerNorm,
	"out = (input - mean) * rstd * weight + bias, over the last dimensions, which normalizedShape repeats. "
	"rstd = 1 / sqrt(variance + eps).",
	const aclTensor *input, const aclIntArray *normalizedShape, const aclTensor *weightOptional,
	const aclTensor *biasOptional, double eps, aclTensor *out, aclTensor *meanOutOptional,
	aclTensor *rstdOutOptional)
{
	PLAN(LayerNorm);
	INPUT(x, input);
	INTS(shape, normalizedShape);
	OPTIONAL_INPUT(weight, weightOptional);
	OPTIONAL_INPUT(bias, biasOptional);
	OUTPUT(y, out);
	OPTIONAL_OUTPUT(mean, meanOutOptional);
	OPTIONAL_OUTPUT(rstd, rstdOutOptional);
	bool matches = shape.count && shape.count <= x.rank;
	struct norm norm;

	for (size_t i = 0; matches && i < shape.count; i++)
		matches = shape.values[i] == view_size(&x, x.rank - shape.count + i);
	CHECK(matches, "normalizedShape is not the end of input's shape, %s", SHAPE(&x));
	norm = norm_over(&x, shape.count);
	TRY(same_shaped(plan, &y, &x)			   ?:
		    as_row(plan, &weight, &x, shape.count) ?:
							     as_row(plan, &bias, &x, shape.count));
	PROTECT(&y, &weight, &bias);
	TRY(as_column(plan, &mean, norm, TENSORS(&x, &weight, &bias)));
	TRY(as_column(plan, &rstd, norm, TENSORS(&x, &weight, &bias)));
	x = plan_reshaped(plan, &x, norm.rank, norm.sizes);
	y = plan_reshaped_output(plan, &y, norm.rank, norm.sizes);
	plan_standardise(plan, TENSORS(&x, &y, &weight, &bias, &mean, &rstd), eps);
	return DONE;
}

static aclnnStatus rms_norm(struct plan *plan, struct view x, struct view weight, double epsilon,
			    const aclTensor *yOut, const aclTensor *rstdOut)
{
	OUTPUT(y, yOut);
	OUTPUT(rstd, rstdOut);
	size_t trailing = weight.rank;
	struct norm norm;

	TRY(check_rank(plan, &x, 1, MAX_RANK) ?: check_rank(plan, &weight, 1, x.rank));
	norm = norm_over(&x, trailing);
	TRY(same_shaped(plan, &y, &x)			?:
		    as_row(plan, &weight, &x, trailing) ?:
		    as_column(plan, &rstd, norm, TENSORS(&x, &weight)));
	PROTECT(&y, &weight);
	x = plan_reshaped(plan, &x, norm.rank, norm.sizes);
	y = plan_reshaped_output(plan, &y, norm.rank, norm.sizes);
	plan_rms_norm(plan, TENSORS(&x, &y, &weight, &rstd), epsilon);
	return ACLNN_SUCCESS;
}

OPERATOR(
	rms_norm, RmsNorm,
	"yOut = x * rstdOut * gamma, where rstdOut = 1 / sqrt(mean(x^2) + epsilon) over the dimensions of gamma.",
	const aclTensor *x, const aclTensor *gamma, double epsilon, const aclTensor *yOut,
	const aclTensor *rstdOut)
{
	PLAN(RmsNorm);
	INPUT(src, x);
	INPUT(weight, gamma);
	TRY(rms_norm(plan, src, weight, epsilon, yOut, rstdOut));
	return DONE;
}

OPERATOR(add_rms_norm, AddRmsNorm, "xOut = x1 + x2, and then as aclnnRmsNorm of xOut.",
	 const aclTensor *x1, const aclTensor *x2, const aclTensor *gamma, double epsilon,
	 const aclTensor *yOut, const aclTensor *rstdOut, const aclTensor *xOut)
{
	PLAN(AddRmsNorm);
	INPUT(first, x1);
	INPUT(second, x2);
	INPUT(weight, gamma);
	OUTPUT(sum, xOut);
	TRY(check_float(plan, &first)			 ?:
		    check_float(plan, &second)		 ?:
		    fit_broadcast(plan, &second, &first) ?:
							   check_shape(plan, &sum, &first));
	PROTECT(&sum, &weight);
	MAP(&sum, OF(&first, &second), WITH(ADD, X1));
	TRY(rms_norm(plan, sum, weight, epsilon, yOut, rstdOut));
	return DONE;
}

/*
 * A vector with a number for each channel, made to broadcast to [N][C][rest]. Absent, it is
 * @otherwise.
 */
static aclnnStatus per_channel(struct plan *plan, struct view *view, int64_t channels,
			       const struct view *otherwise)
{
	struct view shape = view_shaped(SIZES(1, channels, 1));

	TRY(check_float(plan, view) ?: fit_shape(plan, view, &shape));
	if (!view->type && otherwise)
		*view = *otherwise;
	return ACLNN_SUCCESS;
}

OPERATOR(group_norm, GroupNorm,
	 "As aclnnLayerNorm, for self as [N][C][HxW], over each of the groups of channels. "
	 "gamma and beta, which may be NULL, have a number for each channel.",
	 const aclTensor *self, const aclTensor *gamma, const aclTensor *beta, int64_t N, int64_t C,
	 int64_t HxW, int64_t group, double eps, aclTensor *out, aclTensor *meanOut,
	 aclTensor *rstdOut)
{
	PLAN(GroupNorm);
	INPUT(x, self);
	OPTIONAL_INPUT(weight, gamma);
	OPTIONAL_INPUT(bias, beta);
	OUTPUT(y, out);
	OPTIONAL_OUTPUT(mean, meanOut);
	OPTIONAL_OUTPUT(rstd, rstdOut);
	struct view standard;

	TRY(check_channels_first(plan, &x));
	CHECK(x.rank >= 2 && N == view_size(&x, 0) && C == view_size(&x, 1) &&
		      HxW == view_span(&x, 2, x.rank),
	      "self is %s, and N, C and HxW are %ld, %ld and %ld", SHAPE(&x), N, C, HxW);
	CHECK(group > 0 && C % group == 0, "group (%ld) does not divide C (%ld)", group, C);
	struct norm norm = { 3, { N, group, C / group * HxW } };

	TRY(same_shaped(plan, &y, &x)			   ?:
		    per_channel(plan, &weight, C, REAL(1)) ?:
							     per_channel(plan, &bias, C, REAL(0)));
	TRY(as_column(plan, &mean, norm, TENSORS(&x, &weight, &bias)));
	TRY(as_column(plan, &rstd, norm, TENSORS(&x, &weight, &bias)));
	x = plan_reshaped(plan, &x, norm.rank, norm.sizes);
	standard = gamma || beta ? plan_temporary(plan, &x, F32) :
				   plan_reshaped_output(plan, &y, norm.rank, norm.sizes);
	plan_standardise(plan, TENSORS(&x, &standard, nullptr, nullptr, &mean, &rstd), eps);
	if (gamma || beta) {
		view_reshape(&standard, SIZES(N, C, HxW));
		y = plan_reshaped_output(plan, &y, SIZES(N, C, HxW));
		MAP(&y, OF(&standard, &weight, &bias), WITH(MUL_ADD, X1, X2));
	}
	return DONE;
}

/* running = running + momentum * (factor * observed - running) */
static void blend(struct plan *plan, const struct view *running, const struct view *observed,
		  double factor, double momentum)
{
	if (running->type)
		MAP(running, OF(running, observed), BY(MUL, (float)(1 - momentum)),
		    WITH(ADD_PRODUCT, X1, IMMEDIATE, 0, (float)(factor * momentum)));
}

OPERATOR(
	batch_norm, BatchNorm,
	"output = (input - mean) / sqrt(variance + eps) * weight + bias, for each channel of [N][C][...]. "
	"In training they are the batch's own: they go to saveMean and, as 1 / sqrt(variance + eps), saveInvstd, and move the running ones. "
	"Otherwise they are the running ones. Any but input and output may be NULL.",
	const aclTensor *input, const aclTensor *weight, const aclTensor *bias,
	aclTensor *runningMean, aclTensor *runningVar, bool training, double momentum, double eps,
	aclTensor *output, aclTensor *saveMean, aclTensor *saveInvstd)
{
	const uint32_t others = 1 << 0 | 1 << 2;

	PLAN(BatchNorm);
	INPUT(x, input);
	OPTIONAL_INPUT(gain, weight);
	OPTIONAL_INPUT(shift, bias);
	OPTIONAL_OUTPUT(running_mean, runningMean);
	OPTIONAL_OUTPUT(running_variance, runningVar);
	OUTPUT(y, output);
	OPTIONAL_OUTPUT(saved_mean, saveMean);
	OPTIONAL_OUTPUT(saved_rstd, saveInvstd);
	TRY(check_channels_first(plan, &x));
	TRY(check_rank(plan, &x, 2, MAX_RANK) ?: same_shaped(plan, &y, &x));
	const int64_t sizes[] = { view_size(&x, 0), view_size(&x, 1), view_span(&x, 2, x.rank) };
	double count = (double)(sizes[0] * sizes[2]);
	struct view mean, variance, rstd;

	TRY(per_channel(plan, &gain, sizes[1], REAL(1)) ?:
		    per_channel(plan, &shift, sizes[1], REAL(0)));
	TRY(per_channel(plan, &running_mean, sizes[1], training ? nullptr : REAL(0)) ?:
		    per_channel(plan, &running_variance, sizes[1], training ? nullptr : REAL(1)));
	x = plan_reshaped(plan, &x, countof(sizes), sizes);
	y = plan_reshaped_output(plan, &y, countof(sizes), sizes);
	mean = running_mean;
	variance = running_variance;
	if (training) {
		TRY(per_channel(plan, &saved_mean, sizes[1], nullptr) ?:
			    per_channel(plan, &saved_rstd, sizes[1], nullptr));
		mean = plan_reduced(plan, &(struct formula){ OF(&x) }, others, VDAVINCI_REDUCE_SUM);
		MAP(&mean, OF(&mean), BY(DIV, (float)count));
		variance = plan_reduced(plan, FORMULA(OF(&x, &mean), WITH(SUB, X1), SQUARED),
					others, VDAVINCI_REDUCE_SUM);
		MAP(&variance, OF(&variance), BY(DIV, (float)count));
	}
	rstd = plan_value(plan, F32,
			  &(struct formula){ OF(&variance),
					     .steps = RECIPROCAL_DEVIATION(1, eps) });
	gain = VALUE(F32, OF(&rstd, &gain), WITH(MUL, X1));
	MAP(&y, OF(&x, &mean, &gain, &shift), WITH(SUB, X1), WITH(MUL_ADD, X2, X3));
	if (!training)
		return DONE;
	blend(plan, &running_mean, &mean, 1, momentum);
	blend(plan, &running_variance, &variance, count / (count - 1), momentum);
	if (saved_mean.type)
		plan_copy(plan, &saved_mean, &mean);
	if (saved_rstd.type)
		plan_copy(plan, &saved_rstd, &rstd);
	return DONE;
}
