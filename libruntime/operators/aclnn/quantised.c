// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Conversions to and from small integers, and products of them. */
#include <string.h>

#include "../formulas.h"
#include "../product.h"

#define DEFAULT_SHIFT_THRESHOLD 0.75F

/*
 * A scale or an offset with one number, or one for each element of @axis of @x. Absent, it is
 * @otherwise.
 */
static aclnnStatus along_axis(struct plan *plan, struct view *view, const struct view *x,
			      size_t axis, double otherwise)
{
	struct view shape = *x;

	for (size_t i = 0; i < shape.rank; i++)
		shape.axis[i].size = i == axis && view_elements(view) != 1 ? view_size(x, i) : 1;
	TRY(fit_shape(plan, view, &shape));
	*view = view->type ? *view : *REAL(otherwise);
	return ACLNN_SUCCESS;
}

OPERATOR(
	quantize, Quantize,
	"out = round(x / scales) + zeroPoints, saturated to dtype. Both have one number, or one for each element "
	"of dimension axis. zeroPoints may be NULL.",
	const aclTensor *x, const aclTensor *scales, const aclTensor *zeroPoints, aclDataType dtype,
	int32_t axis, aclTensor *out)
{
	PLAN(Quantize);
	INPUT(src, x);
	INPUT(scale, scales);
	OPTIONAL_INPUT(zero, zeroPoints);
	OUTPUT(dst, out);
	AXIS(channel, axis, &src);
	TRY(check_float(plan, &src)			       ?:
		    check_float(plan, &scale)		       ?:
		    check_type(plan, &dst, type_of_acl(dtype)) ?:
								 fit_shape(plan, &dst, &src));
	CHECK(dst.type == I8 || dst.type == U8 || dst.type == I32,
	      "dtype is %s, not ACL_INT8, ACL_UINT8 or ACL_INT32", type_name(dst.type));
	TRY(along_axis(plan, &scale, &src, channel, 1) ?:
							 along_axis(plan, &zero, &src, channel, 0));
	MAP(&dst, OF(&src, &scale, &zero), WITH(DIV, X1), DO(ROUND), WITH(ADD, X2));
	return DONE;
}

/* What the two Ascend conversions share. With sqrtMode the scale counts twice. */
static aclnnStatus read_conversion(struct plan *plan, struct view *src, const aclTensor *scale,
				   const aclTensor *offset, bool sqrtMode, struct view *dst,
				   struct view *factor, struct view *shift)
{
	OPTIONAL_INPUT(addend, offset);
	AXIS(channel, -1, src);

	*shift = addend;
	TRY(view_of_tensor(plan->call, "scale", scale, factor) ?:
		    check_float(plan, factor)		       ?:
		    check_float(plan, shift)		       ?:
								 fit_shape(plan, dst, src));
	TRY(along_axis(plan, factor, src, channel, 1) ?: along_axis(plan, shift, src, channel, 0));
	if (sqrtMode)
		*factor = VALUE(F32, OF(factor), SQUARED);
	return ACLNN_SUCCESS;
}

OPERATOR(
	ascend_quant, AscendQuant,
	"y = x * scale + offset along the last dimension, as INT8. roundMode is \"round\", \"floor\", \"ceil\" or \"trunc\". "
	"With sqrtMode the scale counts twice. offset may be NULL.",
	const aclTensor *x, const aclTensor *scale, const aclTensor *offset, bool sqrtMode,
	const char *roundMode, int32_t dstType, const aclTensor *y)
{
	const struct {
		const char *name;
		const struct vdavinci_step *steps;
	} modes[] = {
		{ "round", STEPS(WITH(MUL_ADD, X1, X2), DO(ROUND)) },
		{ "floor", STEPS(WITH(MUL_ADD, X1, X2), DO(FLOOR)) },
		{ "ceil", STEPS(WITH(MUL_ADD, X1, X2), CEILING) },
		{ "trunc", STEPS(WITH(MUL_ADD, X1, X2)) },
	};
	struct view factor, shift;
	size_t mode = 0;

	PLAN(AscendQuant);
	INPUT(src, x);
	OUTPUT(dst, y);
	NN_REQUIRE(plan->call, roundMode);
	while (mode < countof(modes) && strcmp(roundMode, modes[mode].name) != 0)
		mode++;
	CHECK(mode < countof(modes), "roundMode is \"%.20s\"", roundMode);
	CHECK(dstType == ACL_INT8, "dstType %d is not supported", dstType);
	TRY(check_float(plan, &src)	       ?:
		    check_type(plan, &dst, I8) ?:
		    read_conversion(plan, &src, scale, offset, sqrtMode, &dst, &factor, &shift));
	plan_map(plan, &dst,
		 &(struct formula){ OF(&src, &factor, &shift), .steps = modes[mode].steps });
	return DONE;
}

OPERATOR(ascend_anti_quant, AscendAntiQuant,
	 "y = (x + offset) * scale along the last dimension, from INT8 to the float dstType. "
	 "With sqrtMode the scale counts twice. offset may be NULL.",
	 const aclTensor *x, const aclTensor *scale, const aclTensor *offset, int64_t dstType,
	 bool sqrtMode, const aclTensor *y)
{
	struct view factor, shift;

	PLAN(AscendAntiQuant);
	INPUT(src, x);
	OUTPUT(dst, y);
	TRY(check_type(plan, &src, I8)	    ?:
		    check_float(plan, &dst) ?:
		    check_type(plan, &dst, type_of_acl((aclDataType)dstType)));
	TRY(read_conversion(plan, &src, scale, offset, sqrtMode, &dst, &factor, &shift));
	MAP(&dst, OF(&src, &shift, &factor), WITH(ADD, X1), WITH(MUL, X2));
	return DONE;
}

/* A card also takes a scale as 64-bit words whose low halves are FLOAT. */
static aclnnStatus read_scale(struct plan *plan, const aclTensor *scale, struct view *view)
{
	aclextTensorInfo info;

	TRY(aclextReadTensor(plan->call, "scale", scale, &info));
	if (info.dataType != ACL_UINT64 && info.dataType != ACL_INT64)
		return view_of_tensor(plan->call, "scale", scale, view) ?: check_float(plan, view);
	TRY(view_of_info(plan->call, "scale", &info, I64, view));
	*view = view_half(view, 0, F32);
	return ACLNN_SUCCESS;
}

static aclnnStatus match_integers(const struct plan *plan, struct view *a, struct view *b,
				  bool transpose_a, bool transpose_b, struct view *out)
{
	TRY(check_type(plan, a, I8)		     ?:
		    check_type(plan, b, I8)	     ?:
		    check_rank(plan, a, 2, MAX_RANK) ?:
						       check_rank(plan, b, 2, MAX_RANK));
	if (transpose_a)
		view_transpose(a);
	if (transpose_b)
		view_transpose(b);
	return match_product(plan, a, b, out);
}

OPERATOR(
	quant_matmul_v3, QuantMatmulV3,
	"out = (x1 @ x2 + bias) * scale + offset, for INT8 by INT8. A float bias is added after the scale. "
	"An INT8 out is rounded; an INT32 one is the exact x1 @ x2 + bias. scale and offset have one number, or one for each column. "
	"offset and bias may be NULL.",
	const aclTensor *x1, const aclTensor *x2, const aclTensor *scale, const aclTensor *offset,
	const aclTensor *bias, bool transposeX1, bool transposeX2, const aclTensor *out)
{
	struct vdavinci_step steps[6] = {}, *step = steps;
	struct view factor;

	PLAN(QuantMatmulV3);
	INPUT(a, x1);
	INPUT(b, x2);
	OPTIONAL_INPUT(shift, offset);
	OPTIONAL_INPUT(addend, bias);
	OUTPUT(c, out);
	TRY(read_scale(plan, scale, &factor)				       ?:
		    match_integers(plan, &a, &b, transposeX1, transposeX2, &c) ?:
		    check_float(plan, &shift));
	TRY(along_axis(plan, &factor, &c, c.rank - 1, 1) ?: fit_broadcast(plan, &addend, &c));
	CHECK(c.type == I8 || c.type == I32 || type_is_float(c.type),
	      "out is %s, not ACL_INT8, ACL_INT32 or a float", type_name(c.type));
	TRY(c.type == I32 || !type_is_float(addend.type) ? check_type(plan, &addend, I32) :
							   ACLNN_SUCCESS);

	if (c.type == I32) {
		struct view sums = bias ? plan_temporary(plan, &c, I32) : c;

		plan_product(plan, &sums, &(struct product){ &a, &b });
		if (bias)
			MAP(&c, OF(&sums, &addend), WITH(ADD, X1));
		return DONE;
	}
	TRY(offset ? along_axis(plan, &shift, &c, c.rank - 1, 0) : ACLNN_SUCCESS);
	if (addend.type == I32)
		*step++ = (struct vdavinci_step)WITH(ADD, X2);
	*step++ = (struct vdavinci_step)WITH(MUL, X1);
	if (type_is_float(addend.type))
		*step++ = (struct vdavinci_step)WITH(ADD, X2);
	if (offset)
		*step++ = (struct vdavinci_step)WITH(ADD, X3);
	if (c.type == I8)
		*step = (struct vdavinci_step)DO(ROUND);
	plan_product(plan, &c,
		     &(struct product){ &a, &b, .steps = steps,
					.input = { &factor, &addend, &shift } });
	return DONE;
}

/* The share of the weights that shifts can stand for. */
static struct view shift_share(struct plan *plan, const struct view *weights, uint32_t patterns)
{
	int64_t matches[UINT8_MAX + 1], count = (int64_t)view_elements(weights);
	struct view table, index = VALUE(I32, OF(weights), BY(SUB, INT8_MIN)), marks, total;
	int first, second;

	for (int weight = INT8_MIN; weight <= INT8_MAX; weight++)
		matches[weight - INT8_MIN] =
			vdavinci_split_weight(weight, patterns, &first, &second);
	table = plan_integers(plan, matches, countof(matches));
	view_reshape(&index, SIZES(count));
	marks = plan_temporary(plan, &index, I64);
	plan_indexed(plan, false, &marks, &table, &index, 0);
	total = plan_reduced(plan, &(struct formula){ OF(&marks) }, 1, VDAVINCI_REDUCE_SUM);
	return VALUE(F32, OF(&total), BY(DIV, (float)max(count, 1)));
}

OPERATOR(
	ext_shift_matmul, ExtShiftMatmul,
	"An extension. out = x @ weight exactly, from INT8 to INT32. share, one FLOAT, gets the part of "
	"the weights that are 0, +-2^n or +-(2^n +- 1). If that is at least threshold, 0.75 for NULL, each such product is two shifts and an add. "
	"patterns, which may be NULL, adds forms: s stands for x + (x >> s) and -s for x - (x >> s), times any power of two.",
	const aclTensor *x, const aclTensor *weight, const aclScalar *threshold,
	const aclIntArray *patterns, aclTensor *out, aclTensor *share)
{
	PLAN(ExtShiftMatmul);
	INPUT(a, x);
	INPUT(b, weight);
	OPTIONAL_INTS(forms, patterns);
	OUTPUT(c, out);
	OUTPUT(reported, share);
	struct view least = *REAL(DEFAULT_SHIFT_THRESHOLD), weights = b, measured;
	struct product product = { &a, &b, .share = &measured };

	TRY(threshold ? view_of_scalar(plan->call, "threshold", threshold, &least) : ACLNN_SUCCESS);
	for (size_t i = 0; i < forms.count; i++) {
		int64_t shift = forms.values[i];

		CHECK(shift && shift > -8 && shift < 8,
		      "patterns[%zu] is %ld, not 1 to 7 with a sign", i, shift);
		product.flags |= shift > 0 ? VDAVINCI_CUBE_SHIFT_SUM(shift) :
					     VDAVINCI_CUBE_SHIFT_DIFFERENCE(-shift);
	}
	TRY(match_integers(plan, &a, &b, false, false, &c) ?:
		    check_type(plan, &c, I32)		   ?:
							     check_type(plan, &reported, F32));
	measured = shift_share(plan, &weights, product.flags);
	TRY(fit_shape(plan, &reported, &measured));
	product.threshold = (float)constant_value(&least);
	plan_product(plan, &c, &product);
	plan_copy(plan, &reported, &measured);
	return DONE;
}
