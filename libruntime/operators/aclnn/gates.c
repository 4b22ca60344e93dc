// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Gated activations, and the rotary embedding: each combines two halves of a dimension. */
#include "../operator.h"

enum rotary_mode { HALVES, NEIGHBOURS };

static aclnnStatus split(struct plan *plan, struct view *whole, int64_t dim, const struct view *out,
			 struct view halves[2])
{
	AXIS(axis, dim, whole);
	int64_t half = view_size(whole, axis) / 2;

	TRY(check_float(plan, whole));
	CHECK(view_size(whole, axis) % 2 == 0, "%s is %s, which is odd in dimension %zu",
	      whole->name, SHAPE(whole), axis);
	for (int i = 0; i < 2; i++)
		halves[i] = view_slice(whole, axis, i * half, half, 1);
	TRY(check_type(plan, out, whole->type));
	return check_shape(plan, out, &halves[0]);
}

OPERATOR(swi_glu, SwiGlu, "out = silu(the first half of x along dim) * the second half",
	 const aclTensor *x, int64_t dim, const aclTensor *out)
{
	struct view halves[2];

	PLAN(SwiGlu);
	INPUT(whole, x);
	OUTPUT(dst, out);
	TRY(split(plan, &whole, dim, &dst, halves));
	MAP(&dst, OF(&halves[0], &halves[1]), VD_SILU_STEPS, WITH(MUL, X1));
	return DONE;
}

static aclnnStatus plan_geglu(struct plan *plan, const aclTensor *self, int64_t dim,
			      int64_t approximate, bool activateLeft, const aclTensor *out,
			      const aclTensor *outGelu)
{
	struct view halves[2];

	INPUT(whole, self);
	OUTPUT(dst, out);
	OUTPUT(gelu, outGelu);
	CHECK(approximate == 0 || approximate == 1, "approximate is %ld", approximate);
	TRY(split(plan, &whole, dim, &dst, halves));
	TRY(split(plan, &whole, dim, &gelu, halves));

	PROTECT(&gelu, &whole);
	plan_map(plan, &gelu,
		 &(struct formula){ OF(&halves[!activateLeft]),
				    .steps = approximate ? STEPS(VD_GELU_STEPS) :
							   STEPS(VD_GELU_TANH_STEPS) });
	MAP(&dst, OF(&gelu, &halves[activateLeft]), WITH(MUL, X1));
	return ACLNN_SUCCESS;
}

OPERATOR(geglu, GeGlu,
	 "outGelu = gelu(the second half of self along dim), and out = outGelu * the first half. "
	 "gelu is by tanh if approximate is 0, and by erf if it is 1.",
	 const aclTensor *self, int64_t dim, int64_t approximate, aclTensor *out,
	 aclTensor *outGelu)
{
	PLAN(GeGlu);
	TRY(plan_geglu(plan, self, dim, approximate, false, out, outGelu));
	return DONE;
}

OPERATOR(geglu, GeGluV3, "The same; activateLeft swaps the halves.", const aclTensor *self,
	 int64_t dim, int64_t approximate, bool activateLeft, aclTensor *out, aclTensor *outGelu)
{
	PLAN(GeGluV3);
	TRY(plan_geglu(plan, self, dim, approximate, activateLeft, out, outGelu));
	return DONE;
}

OPERATOR(
	rotary_position_embedding, RotaryPositionEmbedding,
	"yOut = x * cos + r(x) * sin, where r turns each pair (a, b) of the last dimension into (-b, a). "
	"Mode 0 pairs its two halves, and mode 1 neighbours. cos and sin broadcast to x.",
	const aclTensor *x, const aclTensor *cos, const aclTensor *sin, int64_t mode,
	const aclTensor *yOut)
{
	PLAN(RotaryPositionEmbedding);
	INPUT(src, x);
	INPUT(cosine, cos);
	INPUT(sine, sin);
	OUTPUT(dst, yOut);
	AXIS(last, -1, &src);
	int64_t pairs = view_size(&src, last) / 2;

	CHECK(mode == HALVES || mode == NEIGHBOURS, "mode %ld is not supported", mode);
	CHECK(view_size(&src, last) % 2 == 0, "x is %s, whose last dimension is odd", SHAPE(&src));
	TRY(check_float(plan, &src)	       ?:
		    check_float(plan, &cosine) ?:
		    check_float(plan, &sine)   ?:
						 check_float(plan, &dst));
	TRY(fit_broadcast(plan, &cosine, &src)	     ?:
		    fit_broadcast(plan, &sine, &src) ?:
						       check_shape(plan, &dst, &src));

	PROTECT(&dst, &src, &cosine, &sine);
	for (int member = 0; member < 2; member++) {
		const struct view *const wholes[] = { &dst, &src, &sine, &src, &cosine };
		struct view parts[countof(wholes)];

		/* The second is the partner. */
		for (size_t i = 0; i < countof(wholes); i++)
			parts[i] = view_slice(wholes[i], last,
					      (member ^ (i == 1)) * (mode == HALVES ? pairs : 1),
					      pairs, mode == HALVES ? 1 : 2);
		MAP(&parts[0], OF(&parts[1], &parts[2], &parts[3], &parts[4]), WITH(MUL, X1),
		    BY(MUL, member ? 1 : -1), WITH(ADD_PRODUCT, X2, X3));
	}
	return DONE;
}
