// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Weight packing. A layer's weights are put in the order in which the cube reads them, by
 * operations that are then folded. The order is the instruction's, so it suits every CPU.
 */
#include "libruntime/operators/layer.h"
#include "passes.h"

#define GROUP_TERMS 4

static struct tensor *copy(struct tensor *x, uint32_t type)
{
	return map(type, SOURCES(x), nullptr);
}

static struct tensor *pad_to(struct tensor *x, size_t axis, int64_t multiple)
{
	int64_t after[MAX_RANK] = {}, size = size_of(x, (int64_t)axis);

	after[axis] = ALIGN(size, multiple) - size;
	return pad(x, (int64_t[MAX_RANK]){}, after, integer(0));
}

static void pack_vector(struct op *op, size_t slot, int64_t groups, uint32_t type)
{
	if (op->in[slot])
		op_set_input(
			op, slot,
			copy(pad_to(reshape(op->in[slot], SIZES(groups, -1)), 1, VDAVINCI_PANEL),
			     type));
}

/* From [outputs][channels][rows][columns] to [groups][panels][k][16]. */
static struct tensor *into_panels(struct tensor *weights, int64_t groups, uint32_t type)
{
	int64_t channels = size_of(weights, 1),
		taps = view_span(&weights->view, 2, rank_of(weights));

	weights = pad_to(reshape(weights, SIZES(groups, -1, channels, taps)), 1, VDAVINCI_PANEL);
	weights = permute(reshape(weights, SIZES(groups, -1, VDAVINCI_PANEL, channels, taps)),
			  SIZES(0, 1, 4, 3, 2));
	return reshape(copy(weights, type), SIZES(groups, -1, taps * channels, VDAVINCI_PANEL));
}

static struct tensor *group_terms(struct tensor *panels)
{
	int64_t groups = size_of(panels, 0), count = size_of(panels, 1);

	panels = reshape(pad_to(panels, 2, GROUP_TERMS),
			 SIZES(groups, count, -1, GROUP_TERMS, VDAVINCI_PANEL));
	return reshape(copy(transpose(panels), I8),
		       SIZES(groups, count, -1, (int64_t)GROUP_TERMS * VDAVINCI_PANEL));
}

/*
 * The size of the transform that is fastest, or 0 for none. All gears use the first one's, and so
 * one copy of the weights.
 */
static int64_t choose_transform(const struct op *op)
{
	static GHashTable *chosen;
	const double channels = (double)size_of(op->in[IN_X], 1),
		     outputs = (double)size_of(op->out, 1);
	/* In multiply-adds: fetching a weight, and transforming or gathering an element. */
	const double weight = 8, transform = 16, gather = 6;
	double least =
		9 * channels *
		((outputs + gather) * (double)view_span(&op->out->view, 2, 4) + weight * outputs);
	void *known;
	int64_t best = 0;

	chosen = chosen ?: g_hash_table_new(nullptr, nullptr);
	if (g_hash_table_lookup_extended(chosen, op->node, nullptr, &known))
		return (intptr_t)known;
	for (int64_t size = 4; size <= 6; size += 2) {
		int64_t tiles = DIV_ROUND_UP(size_of(op->out, 2), size - 2) *
				DIV_ROUND_UP(size_of(op->out, 3), size - 2);
		double cost =
			(double)(size * size) * (channels * outputs * ((double)tiles + weight) +
						 transform * (double)tiles * (channels + outputs));

		best = cost < least ? size : best;
		least = fmin(cost, least);
	}
	g_hash_table_insert(chosen, (void *)op->node, (void *)best);
	return best;
}

/* G g G' for each pair of channels, as one product with the Kronecker square of G. */
static struct tensor *transform(struct tensor *panels, int64_t size, uint32_t type)
{
	/*
	 * For each point: its first three powers, over the product of its distances from the
	 * others.
	 */
	static const double large[][3] = { { 64 / 81.0, 0, 0 },
					   { -128 / 243.0, -32 / 81.0, -8 / 27.0 },
					   { -128 / 243.0, 32 / 81.0, -8 / 27.0 },
					   { 32 / 243.0, 16 / 81.0, 8 / 27.0 },
					   { 32 / 243.0, -16 / 81.0, 8 / 27.0 },
					   { 0, 0, 1 } };
	static const double small[][3] = {
		{ 1, 0, 0 }, { 0.5, 0.5, 0.5 }, { 0.5, -0.5, 0.5 }, { 0, 0, 1 }
	};
	const double (*g)[3] = size == 4 ? small : large;
	float square[36][9];

	for (int64_t point = 0; point < size * size; point++) {
		for (int tap = 0; tap < 9; tap++)
			square[point][tap] =
				(float)(g[point / size][tap / 3] * g[point % size][tap % 3]);
	}
	panels = product(constant(F32, SIZES(size * size, 9), square),
			 reshape(panels, SIZES(size_of(panels, 1), 9, -1)));
	/* The larger transform would magnify the rounding of its weights. */
	panels->view.type = size == 4 ? type : F32;
	return reshape(panels, SIZES(size_of(panels, 0), size * size, -1, VDAVINCI_PANEL));
}

static bool pack_depthwise(struct op *op)
{
	struct view taps = view_shaped(SIZES(op->with.window.size[0], op->with.window.size[1],
					     ALIGN(size_of(op->out, 1), VDAVINCI_PANEL)));
	struct view channels = view_shaped(SIZES(view_size(&taps, 2)));
	struct tensor *weights = op->in[IN_WEIGHTS];

	if (!depthwise_fits(&op->with.window))
		return false;
	if (op->kind == OP_POOL && op->with.reduction == SUM)
		op_set_input(op, IN_WEIGHTS, expand(copy(expand(real(1), &channels), F32), &taps));
	else if (weights)
		op_set_input(
			op, IN_WEIGHTS,
			copy(pad_to(move_axis(remove_axis(weights, 1), 0, 2), 2, VDAVINCI_PANEL),
			     F32));
	pack_vector(op, IN_BIAS, 1, F32);
	op->kind = OP_DEPTHWISE;
	op->with.groups = 1;
	return true;
}

bool needs_packing(const struct op *op)
{
	return (op->kind == OP_PRODUCT || op->kind == OP_CONVOLUTION) &&
	       type_of(op->in[IN_X]) == U8 && elements_of(op->out);
}

/*
 * Neighbouring groups that do not fill a panel become one, with zeros between them. Not for floats:
 * a zero would not keep another group's NaN out.
 */
static struct tensor *merge_groups(struct op *op, struct tensor *weights)
{
	int64_t outputs = size_of(weights, 0) / op->with.groups, channels = size_of(weights, 1),
		merged = VDAVINCI_PANEL / outputs;
	struct tensor *own;

	while (merged > 1 &&
	       (op->with.groups % merged || !dense_fits(&op->with.window, merged * channels)))
		merged--;
	if (merged <= 1)
		return weights;
	op->with.groups /= merged;
	own = FN(BOOL, (iota(merged, 1, 5), iota(merged, 3, 5)), WITH(EQUAL, X1));
	weights = choose(own, reshape(weights, SIZES(op->with.groups, merged, outputs, 1, -1)),
			 integer(0));
	return reshape(weights, SIZES(size_of(op->out, 1), merged * channels, -1));
}

static void pack_dense(struct op *op, struct tensor *weights)
{
	bool integers = needs_packing(op);
	uint32_t type = type_of(weights) == BF16 ? F32 : type_of(weights);
	int64_t size = 0;

	if (options.on[WINOGRAD] && !integers && op->precision != HIGH_PRECISION &&
	    op->with.groups == 1 &&
	    winograd_fits(&op->with.window, size_of(weights, 1), size_of(weights, 0)))
		size = choose_transform(op);
	if (op->with.groups > 1 && integers)
		weights = merge_groups(op, weights);
	weights = into_panels(weights, op->with.groups, type);
	op_set_input(op, IN_WEIGHTS,
		     integers ? group_terms(weights) :
		     size     ? transform(weights, size, type) :
				weights);
	pack_vector(op, IN_BIAS, op->with.groups, integers ? I32 : F32);
	pack_vector(op, IN_SCALE, op->with.groups, F32);
	op->kind = size ? OP_WINOGRAD : OP_DENSE;
}

bool pack_op(struct op *op)
{
	static const struct window one_tap = { { 1, 1 }, { 1, 1 }, { 1, 1 } };
	struct tensor *weights = op->in[IN_WEIGHTS];

	if (!needs_packing(op) &&
	    (!options.on[WEIGHT_PACKING] ||
	     (weights && (!weights->is_constant || !type_is_float(type_of(weights)))) ||
	     !elements_of(op->out)))
		return false;
	/* Only a pool has none. */
	if (!weights || op->kind == OP_POOL)
		return pack_depthwise(op);
	if (op->kind == OP_PRODUCT) {
		if (rank_of(weights) != 2 || !dense_fits(&one_tap, size_of(weights, 0)))
			return false;
		op->with = (struct parameters){ .groups = 1, .is_matrix = true, .window = one_tap };
		weights = transpose(weights);
	} else if (op->with.groups > 1 && op->with.groups == size_of(weights, 0) &&
		   size_of(weights, 1) == 1 && !needs_packing(op)) {
		return pack_depthwise(op);
	} else if (!dense_fits(&op->with.window, size_of(weights, 1))) {
		return false;
	}
	pack_dense(op, weights);
	return true;
}

static size_t packed;

static struct tensor *pack(struct op *op)
{
	if ((op->kind == OP_PRODUCT || op->kind == OP_CONVOLUTION) && !op->out->is_constant)
		packed += pack_op(op);
	return nullptr;
}

size_t pack_weights(void)
{
	packed = 0;
	graph_rewrite(pack);
	return packed;
}
