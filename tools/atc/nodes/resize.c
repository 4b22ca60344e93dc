// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Resizes go an axis at a time: each output is a weighted sum of a few slices, which atc chooses.
 */
#include "node.h"

#define MAX_TAP_TABLE (1 << 24)

enum mode { NEAREST, LINEAR, CUBIC };
enum mapping {
	HALF_PIXEL,
	HALF_PIXEL_SYMMETRIC,
	PYTORCH_HALF_PIXEL,
	ALIGN_CORNERS,
	ASYMMETRIC,
	TF_HALF_PIXEL
};
/* Before opset 11 it is down where an axis grows, and up where it shrinks. */
enum rounding { PREFER_FLOOR, PREFER_CEIL, FLOOR, CEIL, BY_SCALE };

struct resize {
	enum mode mode;
	enum mapping mapping;
	enum rounding rounding;
	double coefficient;
	bool antialias, excludes_outside;
	double scale[MAX_RANK];
	int64_t size[MAX_RANK];
};

static double source_place(const struct resize *resize, size_t axis, double source, double place)
{
	double scale = resize->scale[axis], size = (double)resize->size[axis],
	       centred = (place + 0.5) / scale - 0.5;

	/* clang-format off */
	switch (resize->mapping) {
	case HALF_PIXEL:		return centred;
	case HALF_PIXEL_SYMMETRIC:	return centred + source / 2 * (1 - size / (scale * source));
	case PYTORCH_HALF_PIXEL:	return size > 1 ? centred : 0;
	case ALIGN_CORNERS:		return size > 1 ? place * (source - 1) / (size - 1) : 0;
	case ASYMMETRIC:		return place / scale;
	default:			return centred + 0.5;
	}
	/* clang-format on */
}

static double nearest(const struct resize *resize, size_t axis, double place)
{
	/* As binary32, so that a scale's rounding does not move a place off a whole or a half. */
	double near = (float)place;
	const double rounded[] = { ceil(near - 0.5), floor(near + 0.5), floor(near), ceil(near),
				   resize->scale[axis] < 1 ? ceil(near) : floor(near) };

	return rounded[resize->rounding];
}

/* A triangle, or Keys' cubic. */
static double weight_at(const struct resize *resize, double distance)
{
	double a = resize->coefficient;

	if (resize->mode == LINEAR || distance >= 2)
		return fmax(1 - distance, 0);
	if (distance <= 1)
		return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
	return ((distance - 5) * distance + 8) * distance * a - 4 * a;
}

static struct tensor *resize_axis(const struct resize *resize, struct tensor *x, size_t axis)
{
	const int64_t source = size_of(x, (int64_t)axis), size = resize->size[axis];
	const double squeeze = resize->antialias ? fmin(resize->scale[axis], 1) : 1;
	const int64_t side = (int64_t)fmin(ceil((double)resize->mode / squeeze), MAX_TAP_TABLE),
		      taps = max(2 * side, 1);
	struct tensor *sum = nullptr;
	int64_t *places;
	float *weights;

	SUPPORT(source && size > 0 && size <= MAX_TAP_TABLE / taps,
		"a size of %ld is not supported", size);
	places = NEW(int64_t, taps *size);
	weights = NEW(float, taps *size);
	for (int64_t i = 0; i < size; i++) {
		double centre = source_place(resize, axis, (double)source, (double)i), total = 0;

		for (int64_t tap = 0; tap < taps; tap++) {
			double place = resize->mode ? floor(centre) + (double)(tap + 1 - side) :
						      nearest(resize, axis, centre);
			double inside = fmin(fmax(place, 0), (double)source - 1);

			places[tap * size + i] = (int64_t)inside;
			weights[tap * size + i] =
				resize->excludes_outside && place != inside ?
					0 :
					(float)weight_at(resize, fabs(place - centre) * squeeze);
			total += weights[tap * size + i];
		}
		for (int64_t tap = 0; tap < taps; tap++)
			weights[tap * size + i] /= (float)total;
	}
	for (int64_t tap = 0; tap < taps; tap++) {
		struct tensor *slices = take(x, constant(I64, SIZES(size), places + tap * size),
					     axis),
			      *weight;

		if (resize->mode == NEAREST)
			return slices;
		weight = along(constant(F32, SIZES(size), weights + tap * size), axis, rank_of(x));
		sum = sum ? FN(F32, (sum, slices, weight), WITH(ADD_PRODUCT, X1, X2)) :
			    FN(F32, (slices, weight), WITH(MUL, X1));
	}
	return sum;
}

static void read_sizes(struct call *call, struct resize *resize, struct tensor *scales)
{
	enum {
		STRETCH,
		NOT_LARGER,
		NOT_SMALLER
	} policy = CHOICE("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller");
	struct ints axes = get_integers(call, "axes", NO_INPUT),
		    sizes = get_integers(call, "sizes", 3);
	const struct view *x = &IN(0)->view;
	size_t count = axes.count ?: x->rank;
	const float *factors = !sizes.count && scales ? reals_of(scales) : nullptr;
	double common = policy == NOT_LARGER ? INFINITY : 0;

	EXPECT((factors ? (size_t)elements_of(scales) : sizes.count) == count,
	       "it needs a scale or a size for each of %zu axes", count);
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < count; i++) {
			size_t axis = axes.count ? axis_of(axes.values[i], x->rank) : i;
			double source = (double)view_size(x, axis),
			       scale = factors ? factors[i] : 1;

			/* An empty axis may stay so. */
			if (!factors && (source || sizes.values[i]))
				scale = (double)sizes.values[i] / source;
			EXPECT(scale > 0 && scale * source <= MAX_ELEMENTS, "a scale is %g", scale);
			common = policy == NOT_LARGER ? fmin(common, scale) : fmax(common, scale);
			resize->scale[axis] = policy && !factors ? common : scale;
			resize->size[axis] = factors ? (int64_t)(factors[i] * (float)source) :
						       llround(resize->scale[axis] * source);
		}
	}
}

static void resize_node(struct call *call)
{
	const struct attribute *listed = attribute(call, "scales");
	bool old = call->type->variant || call->opset < 11;
	struct resize resize = {
		CHOICE("mode", "nearest", "linear", "cubic"),
		old ? ASYMMETRIC :
		      CHOICE("coordinate_transformation_mode", "half_pixel", "half_pixel_symmetric",
			     "pytorch_half_pixel", "align_corners", "asymmetric",
			     "tf_half_pixel_for_nn"),
		old ? BY_SCALE :
		      CHOICE("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor",
			     "ceil"),
		get_real(call, "cubic_coeff_a", -0.75F),
		get_integer(call, "antialias", 0),
		get_integer(call, "exclude_outside", 0),
	};
	struct tensor *x = IN(0);

	attribute(call, "extrapolation_value");
	read_sizes(call, &resize,
		   listed && listed->reals ? constant(F32, SIZES(listed->count), listed->reals) :
					     OPTIONAL(old ? 1U : 2U));
	for (size_t axis = rank_of(x); axis--;) {
		if (resize.scale[axis] && resize.scale[axis] != 1)
			x = resize_axis(&resize, x, axis);
	}
	*call->out = type_of(x) == type_of(IN(0)) || type_is_float(type_of(IN(0))) ?
			     cast(x, type_of(IN(0))) :
			     FN(type_of(IN(0)), (x), DO(ROUND));
}

enum outside { ZEROS, BORDER, REFLECTION };

/* From -1 to 1, to a place among @size pixels. */
static struct tensor *grid_place(struct tensor *coordinate, float size, bool corners, bool nearest,
				 enum outside outside)
{
	float span = corners ? size - 1 : size, low = corners ? 0 : -0.5F;
	struct tensor *place = FN(F32, (coordinate), BY(ADD, 1), BY(MUL, span / 2));

	/* Before a reflection, which would send a tie the other way. */
	if (nearest)
		place = FN(F32, (place), BY(ADD, low), DO(ROUND), BY(SUB, low));
	if (outside == REFLECTION && span)
		place = FN(F32, (place), DO(SAVE), BY(DIV, 2 * span), DO(ROUND),
			   WITH(MUL_ADD, IMMEDIATE, SAVED, 0, -2 * span), DO(ABS));
	return FN(F32, (place), BY(ADD, low), BY(MAX, outside ? 0 : -2),
		  BY(MIN, outside ? size - 1 : size + 1));
}

/* A sum over the corners of each sample's cell. */
static void grid_sample(struct call *call)
{
	enum outside outside = CHOICE("padding_mode", "zeros", "border", "reflection");
	bool nearest = CHOICE("mode", "linear", "bilinear", "nearest") == 2,
	     corners = get_integer(call, "align_corners", 0);
	struct tensor *x = IN(0), *grid = IN(1), *places[MAX_RANK], *sum = real(0), *table;
	int64_t dimensions = (int64_t)rank_of(x) - 2;
	struct view shape = grid->view;

	EXPECT(dimensions > 0 && rank_of(grid) == rank_of(x) && size_of(grid, -1) == dimensions,
	       "a grid of %s does not fit %s", SHAPE(&shape), SHAPE(&x->view));
	table = reshape(x, SIZES(size_of(x, 0), size_of(x, 1), view_span(&x->view, 2, rank_of(x))));
	grid = reshape(grid,
		       SIZES(size_of(x, 0), 1, view_span(&shape, 1, shape.rank - 1), dimensions));
	for (int64_t i = 0; i < dimensions; i++)
		places[i] = grid_place(element(grid, 3, dimensions - 1 - i),
				       (float)size_of(x, 2 + i), corners, nearest, outside);
	for (uint32_t corner = 0; corner < (nearest ? 1 : 1U << dimensions); corner++) {
		struct tensor *index = integer(0), *weight = real(1);

		for (int64_t i = 0; i < dimensions; i++) {
			struct tensor *pixel =
				nearest ? places[i] :
					  FN(F32, (places[i]), DO(FLOOR), BY(ADD, corner >> i & 1));
			struct tensor *inside =
				FN(F32, (pixel), BY(MAX, 0), BY(MIN, (float)size_of(x, 2 + i) - 1));

			weight = nearest ? weight :
					   FN(F32, (pixel, places[i], weight), WITH(SUB, X1),
					      DO(ABS), NEGATED, WITH(MUL_ADD, X2, X2));
			weight = FN(F32, (pixel, inside, weight), WITH(EQUAL, X1), WITH(MUL, X2));
			index = FN(I64, (cast(inside, I64), index, integer(size_of(x, 2 + i))),
				   WITH(ADD_PRODUCT, X1, X2));
		}
		/* What stands in for a pixel outside may be infinite. */
		sum = FN(F32, (weight, gather(table, index, 2), weight, sum),
			 WITH(SELECT, X1, IMMEDIATE), WITH(MUL_ADD, X2, X3));
	}
	shape.axis[shape.rank - 1].size = size_of(x, 1);
	view_move_axis(&shape, shape.rank - 1, 1);
	*call->out = reshape_like(cast(sum, type_of(x)), &shape);
}

/* clang-format off */
const struct node_type resize_nodes[] = {
	{ "Resize", resize_node },
	{ "GridSample", grid_sample },
	{ "Upsample", resize_node, true },
	{}
};
/* clang-format on */
