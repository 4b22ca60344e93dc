// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Products of floats with weights that are small integers, scaled in groups. */
#include "../product.h"
#include "../scaled.h"

static aclnnStatus read_weights(struct plan *plan, const aclTensor *weight,
				struct scaled_weights *weights)
{
	aclextTensorInfo info;

	TRY(aclextReadTensor(plan->call, "weight", weight, &info));
	CHECK(info.rank == 2 && (info.dataType == ACL_INT8 || info.dataType == ACL_INT4),
	      "weight is not a matrix of ACL_INT8 or ACL_INT4");
	*weights = (struct scaled_weights){ .k = info.axis[0].size,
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
	struct scaled_weights weights;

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
	struct view b = view_shaped(SIZES(k, weights.n));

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

	weights.group = group;
	weights.scale = scale;
	weights.offset = offset;
	plan_scaled_product(plan, &c, &a, &weights, bias.type ? STEPS(WITH(ADD, X1)) : nullptr,
			    bias.type ? &bias : nullptr);
	return DONE;
}
