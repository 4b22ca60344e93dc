// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Nodes whose results are constants. */
#include "node.h"

static void literal(struct call *call)
{
	static const char *const names[] = { "value", "value_int", "value_float", "value_ints",
					     "value_floats" };

	for (size_t i = 0; i < countof(names); i++) {
		const struct attribute *value = attribute(call, names[i]);
		bool reals = strstr(names[i], "float");
		const void *numbers = !value ? nullptr :
				      reals  ? (const void *)value->reals :
					       value->integers;

		if (value && value->literal)
			*call->out = tensor_of_literal(value->literal);
		else if (numbers && value->count + (i > 2))
			*call->out = constant(reals ? F32 : I64, i > 2,
					      &(int64_t){ (int64_t)value->count }, numbers);
	}
}

static void constant_of_shape(struct call *call)
{
	const struct attribute *value = attribute(call, "value");
	struct view shape = read_shape(IN(0));

	*call->out = expand(value && value->literal ?
				    reshape(tensor_of_literal(value->literal), 0, nullptr) :
				    real(0),
			    &shape);
}

static void shape(struct call *call)
{
	int64_t rank = (int64_t)rank_of(IN(0)),
		ends[] = { get_integer(call, "start", 0), get_integer(call, "end", rank) },
		sizes[MAX_RANK + 1];

	for (int i = 0; i < 2; i++)
		ends[i] = CLAMP(ends[i] < 0 ? ends[i] + rank : ends[i], 0, rank);
	for (int64_t i = 0; i < rank; i++)
		sizes[i] = size_of(IN(0), i);
	*call->out = constant(I64, SIZES(max(ends[1] - ends[0], 0)), sizes + ends[0]);
}

static void size(struct call *call)
{
	*call->out = integer(elements_of(IN(0)));
}

static void range(struct call *call)
{
	uint32_t type = type_of(IN(0));
	long double numbers[3], count; /* which holds each I64 */

	attribute(call, "stash_type");
	for (size_t i = 0; i < countof(numbers); i++)
		numbers[i] = type_is_float(type) ? *reals_of(reshape(IN(i), 0, nullptr)) :
						   (long double)only_integer(IN(i));
	count = (numbers[1] - numbers[0]) / numbers[2];
	EXPECT(numbers[2] && count < MAX_ELEMENTS, "its step is zero, or too small");
	*call->out = reshape(FN(type, (iota((int64_t)ceill(fmaxl(count, 0)), 0, 1), IN(2), IN(0)),
				WITH(MUL_ADD, X1, X2)),
			     SIZES(-1));
}

/* The column less the row, in the last two axes of @x. */
static struct tensor *diagonals(const struct tensor *x)
{
	EXPECT(rank_of(x) >= 2, "its input is not a matrix");
	return OP(SUB, iota(size_of(x, -1), 1, 2), iota(size_of(x, -2), 0, 2));
}

static void eye(struct call *call)
{
	*call->out = FN(get_type(call, "dtype", type_of(IN(0))),
			(diagonals(IN(0)), integer(get_integer(call, "k", 0))), WITH(EQUAL, X1));
}

static void triangle(struct call *call)
{
	uint8_t test = get_integer(call, "upper", 1) ? VDAVINCI_STEP_AT_LEAST :
						       VDAVINCI_STEP_AT_MOST;
	struct tensor *kept = FN(BOOL, (diagonals(IN(0)), OPTIONAL(1) ?: integer(0)), { test, X1 });

	*call->out = choose(kept, IN(0), integer(0));
}

enum { HANN, HAMMING, BLACKMAN };

static void window(struct call *call)
{
	int64_t count = only_integer(IN(0)), period = count - !get_integer(call, "periodic", 1);
	struct tensor *angles =
		FN(F32, (iota(count, 0, 1)), BY(MUL, (float)(2 * M_PI)), BY(DIV, (float)period));
	float terms[][3] = { [HANN] = { 0.5F, 0.5F },
			     [HAMMING] = { 25 / 46.0F, 21 / 46.0F },
			     [BLACKMAN] = { 0.42F, 0.5F, 0.08F } };
	float *own = terms[call->type->variant];

	if (call->type->variant == HAMMING && call->opset >= 29) {
		own[0] = get_real(call, "alpha", 0.54F);
		own[1] = get_real(call, "beta", 0.46F);
	}
	*call->out = FN(get_type(call, "output_datatype", F32), (angles, angles), BY(MUL, 2),
			DO(COS), BY(MUL, own[2]), DO(SAVE), WITH(LOAD, X1), DO(COS),
			BY(MUL, -own[1]), BY(ADD, own[0]), WITH(ADD, SAVED));
}

/* Places from -1 to 1 in each dimension, and a 1, times theta's rows. */
static void affine_grid(struct call *call)
{
	struct ints sizes = integers_of(IN(1));
	bool corners = get_integer(call, "align_corners", 0);
	size_t dimensions = sizes.count - 2;
	struct tensor *columns[4], *grid;
	struct view shape;

	EXPECT(dimensions == 2 || dimensions == 3, "size has %zu numbers", sizes.count);
	shape = view_shaped(dimensions, sizes.values + 2);
	view_insert_axis(&shape, dimensions);
	for (size_t i = 0; i < dimensions; i++) {
		size_t axis = dimensions - 1 - i;
		float count = (float)view_size(&shape, axis),
		      step = 2 / (corners ? fmaxf(count - 1, 1) : count);

		columns[i] = expand(FN(F32, (iota(view_size(&shape, axis), axis, shape.rank)),
				       BY(MUL, step), BY(ADD, corners ? -1 : step / 2 - 1)),
				    &shape);
	}
	columns[dimensions] = expand(real(1), &shape);
	grid = product(reshape(concat(columns, dimensions + 1, dimensions),
			       SIZES(-1, dimensions + 1)),
		       transpose(IN(0)));
	view_insert_axis(&shape, 0);
	shape.axis[0].size = *sizes.values;
	shape.axis[shape.rank - 1].size = (int64_t)dimensions;
	*call->out = cast(reshape_like(grid, &shape), type_of(IN(0)));
}

/* clang-format off */
const struct node_type generator_nodes[] = {
	{ "Constant", literal },
	{ "ConstantOfShape", constant_of_shape },
	{ "Shape", shape },
	{ "Size", size },
	{ "Range", range },
	{ "EyeLike", eye },
	{ "Trilu", triangle },
	{ "HannWindow", window, HANN },
	{ "HammingWindow", window, HAMMING },
	{ "BlackmanWindow", window, BLACKMAN },
	{ "AffineGrid", affine_grid },
	{}
};
/* clang-format on */
