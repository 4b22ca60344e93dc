// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Element-wise nodes. */
#include <float.h>

#include "node.h"

/* X1 is the input once more. A variant is the result's type. */
static void unary(struct call *call)
{
	*call->out = map(call->type->variant ?: type_of(IN(0)), SOURCES(IN(0), IN(0)),
			 call->type->steps);
}

static void predicate(struct call *call)
{
	*call->out = map(BOOL, SOURCES(IN(0), IN(1)), call->type->steps);
}

/* From left to right, over any number of inputs. */
static void combine(struct call *call)
{
	*call->out = IN(0);
	for (size_t i = 1; i < call->inputs; i++)
		*call->out = binary(call->type->variant, *call->out, IN(i));
}

static void average(struct call *call)
{
	combine(call);
	*call->out = OP(DIV, *call->out, integer((int64_t)call->inputs));
}

/*
 * A whole exponent is exact. With another, a result that is whole must not be truncated from just
 * below, nor be lifted to the next.
 */
static struct tensor *power_of_integer(struct tensor *base, struct tensor *exponent)
{
	return choose(FN(BOOL, (exponent), DO(SAVE), DO(FLOOR), WITH(EQUAL, SAVED)),
		      OP(POW, base, cast(exponent, I64)),
		      FN(type_of(base), (base, exponent), WITH(POW, X1), DO(SAVE),
			 BY(MUL, 4 * FLT_EPSILON), BY(MIN, 0.49F), WITH(ADD, SAVED)));
}

static void power(struct call *call)
{
	struct view shape = broadcast(IN(0)->view, IN(1)->view);
	float exponent;

	if (is_number(IN(1), &exponent) && exponent == 2)
		*call->out = expand(OP(MUL, IN(0), IN(0)), &shape);
	else if (!type_is_float(type_of(IN(0))) && type_is_float(type_of(IN(1))))
		*call->out = power_of_integer(IN(0), IN(1));
	else
		*call->out = OP(POW, IN(0), IN(1));
}

static void modulo(struct call *call)
{
	struct tensor *a = IN(0), *b = IN(1), *rest;

	SUPPORT(!type_is_float(type_of(a)), "its operands are floats");
	rest = FN(I64, (a, b, a), WITH(DIV, X1), NEGATED, WITH(MUL_ADD, X1, X2));
	if (!get_integer(call, "fmod", 0))
		rest = FN(I64, (FN(I64, (b, b), SIGN), rest, b), WITH(MUL, X1), BY(LESS, 0),
			  WITH(MUL_ADD, X2, X1));
	*call->out = cast(rest, type_of(a));
}

static void where(struct call *call)
{
	*call->out = choose(IN(0), IN(1), IN(2));
}

static void convert(struct call *call)
{
	/* These are for 8-bit floats. */
	attribute(call, "saturate");
	attribute(call, "round_mode");
	*call->out = cast(IN(0), call->type->variant ? type_of(IN(1)) : get_type(call, "to", 0));
}

static void identity(struct call *call)
{
	*call->out = IN(0);
}

static void dropout(struct call *call)
{
	float training = 0, ratio = get_real(call, "ratio", 0.5F);

	attribute(call, "seed");
	SUPPORT(!OPTIONAL(2) ||
			(is_number(IN(2), &training) &&
			 (!training || (OPTIONAL(1) && is_number(IN(1), &ratio) && !ratio))),
		"training mode is not supported");
	call->out[0] = IN(0);
	call->out[1] =
		expand(cast(integer(1), call->opset < 10 ? type_of(IN(0)) : BOOL), &IN(0)->view);
}

static void clip(struct call *call)
{
	struct tensor *low = call->opset < 11 ? real(get_real(call, "min", -FLT_MAX)) : OPTIONAL(1);
	struct tensor *high = call->opset < 11 ? real(get_real(call, "max", FLT_MAX)) : OPTIONAL(2);

	*call->out = low ? FN(type_of(IN(0)), (IN(0), low), WITH(MAX, X1)) : IN(0);
	*call->out = high ? FN(type_of(IN(0)), (*call->out, high), WITH(MIN, X1)) : *call->out;
}

static void leaky_relu(struct call *call)
{
	*call->out = FN(type_of(IN(0)),
			(IN(0), call->type->variant ? IN(1) : real(get_real(call, "alpha", 0.01F))),
			LEAKY_RELU);
}

enum { PLAIN_ELU, SCALED_ELU, CONTINUOUS_ELU };

static void elu(struct call *call)
{
	bool scaled = call->type->variant == SCALED_ELU;
	float alpha = get_real(call, "alpha", scaled ? 1.67326319F : 1);

	*call->out =
		FN(type_of(IN(0)),
		   (IN(0), real(alpha), real(scaled ? get_real(call, "gamma", 1.05070102F) : 1),
		    real(call->type->variant == CONTINUOUS_ELU ? 1 / alpha : 1), IN(0)),
		   ELU);
}

#define RAMP(alpha, beta) BY(MUL, alpha), BY(ADD, beta), BY(MAX, 0), BY(MIN, 1)

static void hard_sigmoid(struct call *call)
{
	*call->out = FN(type_of(IN(0)), (IN(0)),
			RAMP(get_real(call, "alpha", 0.2F), get_real(call, "beta", 0.5F)));
}

static void thresholded_relu(struct call *call)
{
	*call->out = FN(type_of(IN(0)), (IN(0)), DO(SAVE), BY(GREATER, get_real(call, "alpha", 1)),
			WITH(SELECT, SAVED, IMMEDIATE));
}

static void shrink(struct call *call)
{
	struct tensor *x = IN(0),
		      *shifted = FN(F32, (FN(F32, (x, x), SIGN), x),
				    WITH(MUL_ADD, IMMEDIATE, X1, 0, -get_real(call, "bias", 0)));

	*call->out = FN(type_of(x), (x, shifted), DO(ABS),
			BY(GREATER, get_real(call, "lambd", 0.5F)), WITH(SELECT, X1, IMMEDIATE));
}

/* With a variant, the activation is a gate for the second input. */
static void gate(struct call *call, const struct vdavinci_step *steps)
{
	struct tensor *x = IN(0);

	*call->out = map(call->type->variant ? F32 : type_of(x), SOURCES(x), steps);
	if (call->type->variant)
		*call->out = FN(type_of(x), (*call->out, IN(1)), WITH(MUL, X1));
}

static void gelu(struct call *call)
{
	gate(call, CHOICE("approximate", "none", "tanh") ? STEPS(VD_GELU_TANH_STEPS) :
							   STEPS(VD_GELU_STEPS));
}

static void swish(struct call *call)
{
	gate(call, STEPS(DO(SAVE), BY(MUL, -get_real(call, "alpha", 1)), DO(EXP), BY(ADD, 1),
			 DO(RECIPROCAL), WITH(MUL, SAVED)));
}

static void is_infinite(struct call *call)
{
	float positive = get_integer(call, "detect_positive", 1) ? INFINITY : NAN,
	      negative = get_integer(call, "detect_negative", 1) ? -INFINITY : NAN;

	*call->out = FN(BOOL, (IN(0), IN(0)), BY(EQUAL, positive), DO(SAVE), WITH(LOAD, X1),
			BY(EQUAL, negative), WITH(MAX, SAVED));
}

/*
 * The angle of (x, y) for x >= 0. A guess within 0.1, and then two turns by the tangent of what is
 * left.
 */
static struct tensor *angle_of(struct tensor *x, struct tensor *y)
{
	struct tensor *angle = FN(F32, (y, x, y), DO(ABS), WITH(ADD, X1), DO(SAVE), WITH(LOAD, X2),
				  WITH(DIV, SAVED), BY(MUL, (float)M_PI_2));

	for (int turn = 0; turn < 2; turn++) {
		struct tensor *sine = FN(F32, (angle), DO(SIN)),
			      *cosine = FN(F32, (angle), DO(COS));
		struct tensor *ahead =
			FN(F32, (x, cosine, y, sine), WITH(MUL, X1), WITH(ADD_PRODUCT, X2, X3));
		struct tensor *aside = FN(F32, (x, sine, y, cosine), WITH(MUL, X1), NEGATED,
					  WITH(ADD_PRODUCT, X2, X3));

		angle = FN(F32, (aside, ahead, angle), WITH(DIV, X1), WITH(ADD, X2));
	}
	return angle;
}

enum { ARCTANGENT, ARCSINE, ARCCOSINE };

static void arc(struct call *call)
{
	struct tensor *x = IN(0), *angle;

	if (call->type->variant == ARCTANGENT)
		angle = angle_of(real(1), FN(F32, (x), BY(MIN, 0x1p60F), BY(MAX, -0x1p60F)));
	else
		angle = angle_of(FN(F32, (x, x, real(1)), NEGATED, WITH(MUL_ADD, X1, X2), DO(SQRT)),
				 x);
	*call->out = call->type->variant == ARCCOSINE ?
			     FN(type_of(x), (angle), NEGATED, BY(ADD, (float)M_PI_2)) :
			     cast(angle, type_of(x));
}

/* 2 sinh(x / 2) cosh(x / 2), since exp(x) overflows before the result does. */
static void hyperbolic_sine(struct call *call)
{
	struct tensor *up = FN(F32, (IN(0)), BY(MUL, 0.5F), DO(EXPM1)),
		      *down = FN(F32, (IN(0)), BY(MUL, -0.5F), DO(EXPM1));

	*call->out = FN(type_of(IN(0)), (up, down, up), WITH(SUB, X1), BY(MUL, 0.5F), DO(SAVE),
			WITH(LOAD, X2), WITH(ADD, X1), BY(ADD, 2), WITH(MUL, SAVED));
}

/* ln(x + sqrt(x^2 + 1)) for x >= 0, in a form that does not cancel. It overflows where 2x does. */
static struct tensor *area_of(struct tensor *x)
{
	struct tensor *inverse = FN(F32, (x), DO(RECIPROCAL));

	return FN(F32, (inverse, inverse, x), WITH(MUL, X1), BY(ADD, 1), DO(SQRT), WITH(ADD, X1),
		  DO(RECIPROCAL), WITH(MUL_ADD, X2, X2), DO(LOG1P));
}

static void area_sine(struct call *call)
{
	struct tensor *x = IN(0), *size = FN(F32, (x), DO(ABS));
	struct tensor *area = choose(FN(BOOL, (size), BY(LESS, 0x1p60F)), area_of(size),
				     FN(F32, (size), DO(LOG), BY(ADD, (float)M_LN2)));

	*call->out = FN(type_of(x), (x, x, area), SIGN, WITH(MUL, X2));
}

/* 2 asinh(sqrt((x - 1) / 2)) */
static void area_cosine(struct call *call)
{
	*call->out = FN(type_of(IN(0)),
			(area_of(FN(F32, (IN(0)), BY(SUB, 1), BY(MUL, 0.5F), DO(SQRT)))),
			BY(MUL, 2));
}

/* exp(|x|) / 2, which overflows later than exp(|x|). */
#define HALF_OF_EXP DO(ABS), BY(MUL, 0.5F), DO(EXP), DO(SAVE), BY(MUL, 0.5F), WITH(MUL, SAVED)
#define SOFTPLUS \
	DO(ABS), NEGATED, DO(EXP), DO(LOG1P), DO(SAVE), WITH(LOAD, X1), BY(MAX, 0), WITH(ADD, SAVED)
#define UNARY(name, ...) { name, unary, 0, STEPS(__VA_ARGS__) }
#define PREDICATE(name, ...) { name, predicate, 0, STEPS(__VA_ARGS__) }

/* clang-format off */
const struct node_type function_nodes[] = {
	UNARY("Abs", DO(ABS)),
	UNARY("Neg", NEGATED),
	UNARY("Sign", SIGN, DO(SAVE), WITH(LOAD, X1), WITH(EQUAL, X1), WITH(SELECT, SAVED, X1)),
	UNARY("Floor", DO(FLOOR)),
	UNARY("Ceil", CEILING),
	UNARY("Round", DO(ROUND)),
	UNARY("Reciprocal", DO(RECIPROCAL)),
	UNARY("Sqrt", DO(SQRT)),
	UNARY("Exp", DO(EXP)),
	UNARY("Expm1", DO(EXPM1)),
	UNARY("Log", DO(LOG)),
	UNARY("Log1p", DO(LOG1P)),
	UNARY("Erf", DO(ERF)),
	UNARY("Sin", DO(SIN)),
	UNARY("Cos", DO(COS)),
	UNARY("Tan", DO(COS), DO(SAVE), WITH(LOAD, X1), DO(SIN), WITH(DIV, SAVED)),
	UNARY("Tanh", DO(TANH)),
	UNARY("Cosh", HALF_OF_EXP, DO(SAVE), DO(RECIPROCAL), BY(MUL, 0.25F), WITH(ADD, SAVED)),
	UNARY("Atanh", NEGATED, DO(LOG1P), DO(SAVE), WITH(LOAD, X1), DO(LOG1P), WITH(SUB, SAVED), BY(MUL, 0.5F)),
	UNARY("Relu", BY(MAX, 0)),
	UNARY("Sigmoid", VD_SIGMOID_STEPS),
	UNARY("HardSwish", DO(SAVE), RAMP(1 / 6.0F, 0.5F), WITH(MUL, SAVED)),
	UNARY("Softplus", SOFTPLUS),
	UNARY("Softsign", DO(ABS), BY(ADD, 1), DO(SAVE), WITH(LOAD, X1), WITH(DIV, SAVED)),
	UNARY("Mish", SOFTPLUS, DO(TANH), WITH(MUL, X1)),
	{ "Not", unary, BOOL, STEPS(BY(EQUAL, 0)) },
	{ "IsNaN", unary, BOOL, STEPS(WITH(EQUAL, X1), BY(EQUAL, 0)) },
	PREDICATE("Equal", WITH(EQUAL, X1)),
	PREDICATE("Less", WITH(LESS, X1)),
	PREDICATE("LessOrEqual", WITH(AT_MOST, X1)),
	PREDICATE("Greater", WITH(GREATER, X1)),
	PREDICATE("GreaterOrEqual", WITH(AT_LEAST, X1)),
	PREDICATE("And", WITH(MIN, X1)),
	PREDICATE("Or", WITH(MAX, X1)),
	PREDICATE("Xor", WITH(SUB, X1)),
	{ "Add", combine, VDAVINCI_STEP_ADD },
	{ "Sub", combine, VDAVINCI_STEP_SUB },
	{ "Mul", combine, VDAVINCI_STEP_MUL },
	{ "Div", combine, VDAVINCI_STEP_DIV },
	{ "Min", combine, VDAVINCI_STEP_MIN },
	{ "Max", combine, VDAVINCI_STEP_MAX },
	{ "Sum", combine, VDAVINCI_STEP_ADD },
	{ "Mean", average, VDAVINCI_STEP_ADD },
	{ "Pow", power },
	{ "Mod", modulo },
	{ "Where", where },
	{ "Cast", convert },
	{ "CastLike", convert, true },
	{ "Identity", identity },
	{ "Dropout", dropout },
	{ "Clip", clip },
	{ "LeakyRelu", leaky_relu },
	{ "PRelu", leaky_relu, true },
	{ "Elu", elu, PLAIN_ELU },
	{ "Selu", elu, SCALED_ELU },
	{ "Celu", elu, CONTINUOUS_ELU },
	{ "HardSigmoid", hard_sigmoid },
	{ "ThresholdedRelu", thresholded_relu },
	{ "Shrink", shrink },
	{ "Gelu", gelu },
	{ "GeGLU", gelu, true },
	{ "Swish", swish },
	{ "SwiGLU", swish, true },
	{ "IsInf", is_infinite },
	{ "Atan", arc, ARCTANGENT },
	{ "Asin", arc, ARCSINE },
	{ "Acos", arc, ARCCOSINE },
	{ "Sinh", hyperbolic_sine },
	{ "Asinh", area_sine },
	{ "Acosh", area_cosine },
	{}
};
/* clang-format on */
