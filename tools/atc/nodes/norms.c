// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Normalisations. Statistics are always binary32. */
#include "node.h"

static float get_epsilon(struct call *call)
{
	attribute(call, "stash_type");
	return get_real(call, "epsilon", 1e-5F);
}

static struct tensor *variance(struct tensor *x, struct tensor *centre, uint32_t axes)
{
	return mean(FN(F32, (x, centre), WITH(SUB, X1), SQUARED), axes);
}

static struct tensor *inverse_deviation(struct tensor *squares, float epsilon)
{
	return FN(F32, (squares), BY(ADD, epsilon), RECIPROCAL_OF_ROOT);
}

/* A weight or a bias for the axes from @axis on, as one row; or NULL if it varies along others. */
static struct tensor *as_row(struct tensor *weights, const struct tensor *x, size_t axis)
{
	struct view shape = x->view;

	for (size_t i = 0; i < axis; i++)
		shape.axis[i].size = 1;
	if (!weights || !view_expand(&(struct view[]){ weights->view }[0], &shape))
		return nullptr;
	return reshape(expand(weights, &shape), SIZES(-1));
}

static void layer_norm(struct call *call)
{
	/* The result has the type of the weights, which for an RMS norm may be another. */
	struct tensor *x = type_of(IN(0)) == type_of(IN(1)) ? IN(0) : cast(IN(0), F32), *weights,
		      *bias = nullptr, *y;
	size_t axis = GET_AXIS(-1, x);
	float epsilon = get_epsilon(call);
	struct view rows = x->view;

	rows.axis[axis].size = view_span(&x->view, axis, rows.rank);
	rows.rank = axis + 1;
	weights = as_row(IN(1), x, axis);
	if (weights)
		bias = as_row(OPTIONAL(2), x, axis);
	y = reshape_like(norm(call->type->variant, reshape_like(x, &rows), weights ?: real(1), bias,
			      epsilon),
			 &x->view);
	y = weights ? y : OP(MUL, y, IN(1));
	call->out[0] = cast(OPTIONAL(2) && !bias ? OP(ADD, y, IN(2)) : y, type_of(IN(1)));
	if (WANTS(1) || WANTS(2)) {
		call->out[1] = mean(x, axes_from(x, axis));
		call->out[2] =
			inverse_deviation(variance(x, call->out[1], axes_from(x, axis)), epsilon);
	}
}

static struct tensor *in_groups(struct tensor *x, int64_t groups)
{
	return reshape(x,
		       SIZES(size_of(x, 0), groups, view_span(&x->view, 1, rank_of(x)) / groups));
}

/* Without a variant, each channel is a group. */
static void group_norm(struct call *call)
{
	struct tensor *x = IN(0), *y;
	int64_t channels = size_of(x, (int64_t)axis_of(1, rank_of(x))),
		groups = call->type->variant ? get_integer(call, "num_groups", 0) : channels;
	/* Opset 18 has a scale for each group. */
	int64_t scales = elements_of(IN(1));

	EXPECT(groups > 0 && scales && channels % groups == 0 &&
		       (scales == channels || scales == groups),
	       "%ld groups do not fit %s", groups, SHAPE(&x->view));
	y = norm(OP_LAYER_NORM, in_groups(x, groups), nullptr, nullptr, get_epsilon(call));
	y = FN(type_of(x), (in_groups(y, scales), along(IN(1), 1, 3), along(IN(2), 1, 3)),
	       WITH(MUL_ADD, X1, X2));
	*call->out = reshape_like(y, &x->view);
}

static void batch_norm(struct call *call)
{
	struct tensor *x = rank_of(IN(0)) == 1 ? insert_axis(IN(0), 1) : IN(0), *scale, *shift;
	struct tensor *centre = along(IN(3), 1, rank_of(x)), *squares = along(IN(4), 1, rank_of(x));
	float momentum = get_real(call, "momentum", 0.9F);

	SUPPORT(get_integer(call, "spatial", 1), "spatial 0 is not supported");
	if (get_integer(call, "training_mode", 0)) {
		uint32_t others = axes_from(x, 0) & ~2U;

		centre = mean(x, others);
		squares = variance(x, centre, others);
		for (size_t i = 1; i <= 2; i++)
			call->out[i] =
				FN(type_of(IN(2 + i)),
				   (IN(2 + i), reshape(i == 1 ? centre : squares, SIZES(-1))),
				   BY(MUL, momentum),
				   WITH(ADD_PRODUCT, X1, IMMEDIATE, 0, 1 - momentum));
	}
	scale = OP(MUL, inverse_deviation(squares, get_epsilon(call)), along(IN(1), 1, rank_of(x)));
	shift = FN(F32, (centre, scale, along(IN(2), 1, rank_of(x))), NEGATED,
		   WITH(MUL_ADD, X1, X2));
	*call->out = reshape_like(FN(type_of(x), (x, scale, shift), WITH(MUL_ADD, X1, X2)),
				  &IN(0)->view);
}

static void mean_variance_norm(struct call *call)
{
	struct ints listed = get_integers(call, "axes", NO_INPUT);
	struct tensor *x = IN(0), *centre;
	uint32_t axes =
		axes_of(listed.values ? listed : (struct ints){ "", (int64_t[]){ 0, 2, 3 }, 3 }, rank_of(x)) ?:
			axes_from(x, 0);

	centre = mean(x, axes);
	*call->out = FN(type_of(x),
			(x, centre,
			 FN(F32, (variance(x, centre, axes)), DO(SQRT),
			    BY(ADD, get_real(call, "epsilon", 1e-9F)))),
			WITH(SUB, X1), WITH(DIV, X2));
}

static void lp_norm(struct call *call)
{
	struct tensor *x = IN(0), *size;
	uint32_t axes = 1U << GET_AXIS(-1, x);
	int64_t p = get_integer(call, "p", 2);

	EXPECT(p == 1 || p == 2, "p is %ld", p);
	size = p == 1 ? reduce(FN(F32, (x), DO(ABS)), axes, SUM) :
			FN(F32, (reduce(FN(F32, (x), SQUARED), axes, SUM)), DO(SQRT));
	*call->out = FN(type_of(x), (x, size), WITH(DIV, X1), DO(SAVE), WITH(LOAD, X1),
			WITH(SELECT, SAVED, IMMEDIATE));
}

/* The channels are the rows of a pool. */
static void local_response_norm(struct call *call)
{
	struct tensor *x = IN(0), *squares;
	int64_t size = get_integer(call, "size", 0),
		channels = size_of(x, (int64_t)axis_of(1, rank_of(x))),
		pixels = view_span(&x->view, 2, rank_of(x));
	struct window window = { { size, 1 },	     { 1, 1 },	   { 1, 1 },
				 { (size - 1) / 2 }, { size / 2 }, { channels, pixels } };

	EXPECT(size > 0 && size <= UINT16_MAX, "size is %ld", size);
	squares = pool(reshape(FN(F32, (x), SQUARED), SIZES(1, size_of(x, 0), channels, pixels)),
		       &window, SUM);
	*call->out = FN(type_of(x), (reshape_like(squares, &x->view), x),
			BY(MUL, get_real(call, "alpha", 1e-4F) / (float)size),
			BY(ADD, get_real(call, "bias", 1)), BY(POW, -get_real(call, "beta", 0.75F)),
			WITH(MUL, X1));
}

/* clang-format off */
const struct node_type norm_nodes[] = {
	{ "LayerNormalization", layer_norm, OP_LAYER_NORM },
	{ "RMSNormalization", layer_norm, OP_RMS_NORM },
	{ "GroupNormalization", group_norm, true },
	{ "InstanceNormalization", group_norm },
	{ "BatchNormalization", batch_norm },
	{ "MeanVarianceNormalization", mean_variance_norm },
	{ "LpNormalization", lp_norm },
	{ "LRN", local_response_norm },
	{}
};
/* clang-format on */
