// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Products of floats with weights that are small integers, scaled in groups. */
#include "../elementwise.h"
#include "../kernels/matmul.h"
#include "../product.h"

/* Up to this many rows, reading the weights several times beats unpacking them once. */
#define MAX_STREAMED_ROWS 16

static struct builtin scaled_kernel = { &matmul_file, "aclnn_scaled_matvec" };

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
