// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Conversions to and from small integers, and products of them. */
#include <string.h>

#include "../elementwise.h"
#include "../kernels/matmul.h"
#include "../product.h"

/* Up to this many rows, reading the weights several times beats unpacking them once. */
#define MAX_STREAMED_ROWS 16
#define DEFAULT_SHIFT_THRESHOLD 0.75F

static struct builtin scaled_kernel = { &matmul_file, "aclnn_scaled_matvec" };

/* A scale or an offset with one number, or one for each element of @axis of @x. Absent, it is
 * @otherwise. */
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
		*factor = VALUE(F32, OF(factor), DO(SAVE), WITH(MUL, SAVED));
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
		{ "ceil", STEPS(WITH(MUL_ADD, X1, X2), BY(MUL, -1), DO(FLOOR), BY(MUL, -1)) },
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

/* Weights of [k][n]. INT4 ones are a view of their bytes, which pair elements along @packed_axis.
 */
struct weights {
	struct view bytes;
	int64_t k, n;
	bool nibbles;
	size_t packed_axis;
};

static aclnnStatus read_weights(struct plan *plan, const aclTensor *weight, struct weights *weights)
{
	aclextTensorInfo info;

	TRY(aclextReadTensor(plan->call, "weight", weight, &info));
	CHECK(info.rank == 2 && (info.dataType == ACL_INT8 || info.dataType == ACL_INT4),
	      "weight is not a matrix of ACL_INT8 or ACL_INT4");
	*weights = (struct weights){ .k = info.axis[0].size,
				     .n = info.axis[1].size,
				     .nibbles = info.dataType == ACL_INT4,
				     .packed_axis = info.axis[0].stride != 1 ||
						    info.axis[0].size % 2 };
	if (weights->nibbles) {
		struct aclextAxis *packed = &info.axis[weights->packed_axis],
				  *other = &info.axis[!weights->packed_axis];

		CHECK(packed->stride == 1 && (packed->size | (other->size > 1 ? other->stride : 0) |
					      info.offset) % 2 ==
						     0,
		      "weight is ACL_INT4, and its rows or columns are not whole bytes");
		packed->size /= 2;
		other->stride /= 2;
		info.offset /= 2;
	}
	return view_of_info(plan->call, "weight", &info,
			    weights->nibbles ? VDAVINCI_TYPE_I4_LOW : I8, &weights->bytes);
}

static void stream_weights(struct plan *plan, const struct view *y, const struct view *x,
			   const struct weights *weights, const struct view *scale)
{
	const struct view *const views[OPERANDS] = { y, x, &weights->bytes, scale };
	struct dimension rows = { view_size(y, 0), { y->axis[0].stride, x->axis[0].stride } };
	struct dimension columns = { weights->n,
				     { y->axis[1].stride, 0, weights->bytes.axis[1].stride,
				       scale->axis[1].stride } };
	uint64_t ways = min(plan->workers, DIV_ROUND_UP(weights->n * weights->k * rows.size,
							4 * MIN_BLOCK_ELEMENTS));
	uint64_t tile = share_of(
		weights->n, min(VDAVINCI_MAX_CUBE_ELEMENTS / weights->k, VDAVINCI_MAX_MATVEC_N), 4,
		ways);
	struct scaled_args args = { .scaled.k = weights->k };
	struct vdavinci_scaled *scaled = &args.scaled;

	scaled->m = tiling_add(&args.tiling, views, &rows, VDAVINCI_MAX_MATVEC_M, VDAVINCI_ROW);
	scaled->n = tiling_add(&args.tiling, views, &columns, tile, VDAVINCI_COLUMN);
	plan_operand(plan, &scaled->out, y, 0, y->axis[0].stride, y->axis[1].stride);
	plan_operand(plan, &scaled->a, x, 0, x->axis[0].stride, x->axis[1].stride);
	plan_operand(plan, &scaled->b, &weights->bytes, 0, columns.stride[2], 1);
	plan_operand(plan, &scaled->scale, scale, 0, scale->axis[1].stride, scale->axis[0].stride);
	uint32_t blocks = tiling_finish(&args.tiling, views, &(struct nest){},
					ways > 1 ? VDAVINCI_MAX_BLOCKS : 1);

	plan_launch(plan, &scaled_kernel, blocks, &args, tiling_args_size(&args, &args.tiling));
}

/* Rows @first to @first + @groups * @size - 1 of a [k][n] view, as [groups][size][n]. */
static struct view grouped(const struct view *view, int64_t first, int64_t groups, int64_t size)
{
	struct view part = view_slice(view, 0, first, groups * size, 1);

	view_reshape(&part, SIZES(groups, size, view_size(view, 1)));
	return part;
}

/* As F32, laid out as the weights are. */
static struct view unpack(struct plan *plan, const struct weights *weights,
			  const struct view *scale, const struct view *offset, int64_t group)
{
	bool by_columns = weights->bytes.axis[0].stride == 1;
	struct view full = view_shaped(
		SIZES(by_columns ? weights->n : weights->k, by_columns ? weights->k : weights->n));
	struct view integers = weights->bytes;
	int64_t whole = weights->k / group;

	full = plan_temporary(plan, &full, F32);
	if (by_columns)
		view_transpose(&full);
	if (weights->nibbles) {
		integers = plan_temporary(plan, &full, I8);
		integers.axis[0] = full.axis[0];
		integers.axis[1] = full.axis[1];
		plan_nibbles(plan, &integers, &weights->bytes, weights->packed_axis);
	}
	/* The last group may be short. */
	for (int ragged = 0; ragged < 2; ragged++) {
		int64_t first = ragged * whole,
			groups = ragged ? weights->k > whole * group : whole,
			size = ragged ? weights->k - whole * group : group;
		struct view dst = grouped(&full, first * group, groups, size),
			    src = grouped(&integers, first * group, groups, size);
		struct view factor = grouped(scale, first, groups, 1),
			    shift = offset->type ? grouped(offset, first, groups, 1) : *offset;

		if (offset->type)
			MAP(&dst, OF(&src, &factor, &shift), WITH(ADD, X2), WITH(MUL, X1));
		else
			MAP(&dst, OF(&src, &factor), WITH(MUL, X1));
	}
	return full;
}

static aclnnStatus fit_groups(struct plan *plan, struct view *view, int64_t groups, int64_t n)
{
	struct view shape = view_shaped(SIZES(groups, n)), one = view_shaped(SIZES(1, 1));

	return check_float(plan, view)						       ?:
		       fit_shape(plan, view, view_elements(view) == 1 ? &one : &shape) ?:
		       fit_broadcast(plan, view, &shape);
}

OPERATOR(
	weight_quant_batch_matmul_v2, WeightQuantBatchMatmulV2,
	"y = x @ ((weight + antiquantOffset) * antiquantScale) + bias, for a float matrix x and an INT8 or INT4 weight of [k][n]. "
	"Scale and offset have one number; or one for each column; or, with a group size, [ceil(k / size)][n]. "
	"INT4 has its low nibble first, and strides that count nibbles. The two quant parameters have to be NULL.",
	const aclTensor *x, const aclTensor *weight, const aclTensor *antiquantScale,
	const aclTensor *antiquantOffsetOptional, const aclTensor *quantScaleOptional,
	const aclTensor *quantOffsetOptional, const aclTensor *biasOptional, int antiquantGroupSize,
	const aclTensor *y)
{
	struct weights weights;

	PLAN(WeightQuantBatchMatmulV2);
	INPUT(a, x);
	TRY(read_weights(plan, weight, &weights));
	INPUT(scale, antiquantScale);
	OPTIONAL_INPUT(offset, antiquantOffsetOptional);
	OPTIONAL_INPUT(bias, biasOptional);
	OUTPUT(c, y);
	UNSUPPORTED(quantScaleOptional);
	UNSUPPORTED(quantOffsetOptional);
	AT_LEAST(antiquantGroupSize, 0);
	int64_t k = weights.k, group = antiquantGroupSize ?: max(k, 1),
		groups = max(DIV_ROUND_UP(k, group), 1);
	struct view b = view_shaped(SIZES(k, weights.n)), streamed = c;

	b.name = "weight";
	TRY(check_float(plan, &a)	       ?:
		    check_float(plan, &c)      ?:
		    check_float(plan, &bias)   ?:
		    check_rank(plan, &a, 2, 2) ?:
						 match_product(plan, &a, &b, &c));
	TRY(fit_groups(plan, &scale, groups, weights.n)		 ?:
		    fit_groups(plan, &offset, groups, weights.n) ?:
								   fit_broadcast(plan, &bias, &c));
	if (!view_elements(&c))
		return DONE;

	if (view_size(&a, 0) > MAX_STREAMED_ROWS || !k || k % VDAVINCI_SCALE_GROUP ||
	    k > VDAVINCI_MAX_MATVEC_K || offset.type || weights.bytes.axis[0].stride != 1 ||
	    (weights.nibbles && weights.packed_axis) ||
	    (groups > 1 && group != VDAVINCI_SCALE_GROUP)) {
		b = unpack(plan, &weights, &scale, &offset, group);
		plan_product(plan, &c,
			     &(struct product){ &a, &b,
						.steps = bias.type ? STEPS(WITH(ADD, X1)) : nullptr,
						.input = { &bias } });
		return DONE;
	}
	if (bias.type || view_may_overlap(&c, &a) || view_may_overlap(&c, &weights.bytes) ||
	    view_may_overlap(&c, &scale))
		streamed = plan_temporary(plan, &c, F32);
	stream_weights(plan, &streamed, &a, &weights, &scale);
	if (streamed.place != c.place)
		MAP(&c, OF(&streamed, bias.type ? &bias : REAL(0)), WITH(ADD, X1));
	return DONE;
}
