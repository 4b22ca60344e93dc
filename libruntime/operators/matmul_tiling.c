// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Cuts a batch of matrix products into tiles. No choice here depends on the workers for its bits.
 */
#include <stdlib.h>

#include "elementwise.h"
#include "kernels/matmul.h"

enum { OUT, A, B, INPUTS };

/* The micro-kernels' tiles divide these. */
#define ROW_MULTIPLE 6
#define COLUMN_MULTIPLE 64
/* A block of B, once packed, is to stay in a part of L2. */
#define K_STEP 384UL
#define B_BLOCK (256 * K_STEP)
/* Rows that one packing of B serves; more would push the output tile out of the caches. */
#define MAX_TILE_ROWS 1056
/* Less work than this is done sooner than a second worker can start. */
#define MIN_BLOCK_MACS (1UL << 18)

static const unsigned char matmul_elf[] = {
#embed "libruntime/operators/kernels/matmul.elf"
};

struct builtin_file matmul_file = BUILTIN_FILE(matmul_elf);
static struct builtin kernel = { &matmul_file, "aclnn_matmul" };

struct shapes {
	const struct view *views[OPERANDS];
	struct dimension m, n, k;
	struct dimension planes; /* the innermost dimension of the batch */
	struct nest batch; /* its other dimensions */
	uint64_t matrices;
};

struct tile {
	uint64_t planes, m, n;
};

static void swap_inputs(struct dimension *dimension)
{
	int64_t stride = dimension->stride[A];

	dimension->stride[A] = dimension->stride[B];
	dimension->stride[B] = stride;
}

/* (AB)' = B'A', with the same sums in the same order. */
static void transpose(struct shapes *product)
{
	const struct view *a = product->views[A];
	struct dimension m = product->m;

	product->views[A] = product->views[B];
	product->views[B] = a;
	product->m = product->n;
	product->n = m;
	swap_inputs(&product->m);
	swap_inputs(&product->n);
	swap_inputs(&product->k);
	for (size_t i = 0; i < product->batch.rank; i++)
		swap_inputs(&product->batch.dimension[i]);
}

/* Matrices that share their B and follow each other in memory are one taller matrix. */
static void fold_batch(struct shapes *product)
{
	const struct dimension *inner = product->batch.dimension;
	struct dimension *m = &product->m;

	if (!product->batch.rank || inner->stride[B])
		return;
	if (m->size == 1)
		*m = nest_take(&product->batch, 0);
	else if (dimension_continues(m, inner))
		m->size *= nest_take(&product->batch, 0).size;
}

static void describe(struct shapes *product, bool may_transpose)
{
	const struct view *out = product->views[OUT];
	size_t rows = out->rank - 2, columns = out->rank - 1;
	bool narrow;

	product->m.size = view_size(out, rows);
	product->n.size = view_size(out, columns);
	product->k = (struct dimension){ view_size(product->views[A], columns),
					 { 0, product->views[A]->axis[columns].stride,
					   product->views[B]->axis[rows].stride } };
	for (size_t i = 0; i < OPERANDS; i++) {
		product->m.stride[i] =
			product->views[i] && i != B ? product->views[i]->axis[rows].stride : 0;
		product->n.stride[i] =
			product->views[i] && i != A ? product->views[i]->axis[columns].stride : 0;
	}
	nest_init(&product->batch, product->views, rows);
	fold_batch(product);

	/* The cube runs along n: that should be the long axis, and the output's contiguous one. */
	narrow = product->n.size <= VDAVINCI_MAX_MATVEC_M && product->m.size > product->n.size;
	if (may_transpose &&
	    (narrow || (product->m.size > VDAVINCI_MAX_MATVEC_M && product->m.stride[OUT] == 1)))
		transpose(product);

	product->matrices = view_elements(out) / (product->m.size * product->n.size);
	product->planes = nest_take(&product->batch, 0);
}

/* How many ways each matrix should be cut for all workers to have a share. */
static uint64_t wanted_pieces(const struct shapes *product, uint32_t workers)
{
	uint64_t per_row = product->n.size * max(product->k.size, 1UL);
	double work = (double)per_row *
		      max((double)product->m.size / MIN_BLOCK_MACS, 1.0 / MIN_BLOCK_ELEMENTS);

	if (product->matrices >= 4UL * workers || product->matrices % workers == 0)
		return 1;
	return (uint64_t)max(min(work, workers), 1);
}

static struct tile cut_matvec(const struct shapes *product, uint64_t ways, struct vd_product *args)
{
	struct tile tile = { .m = product->m.size };

	args->matvec = true;
	args->m_step = tile.m;
	if (product->n.stride[B] == 1) {
		tile.n = share_of(product->n.size, VDAVINCI_MAX_MATVEC_N, 16, ways);
		args->k_step = even_piece(
			product->k.size,
			min(VDAVINCI_MAX_CUBE_ELEMENTS / tile.n, VDAVINCI_MAX_MATVEC_K), 8);
	} else {
		/* Here each step ends a sum, so the step must depend on k alone. */
		args->k_step = even_piece(product->k.size, VDAVINCI_MAX_MATVEC_K, 16);
		tile.n = share_of(product->n.size,
				  min(VDAVINCI_MAX_CUBE_ELEMENTS / args->k_step,
				      VDAVINCI_MAX_MATVEC_N),
				  8, ways);
	}
	return tile;
}

/* The time of the slowest worker, in multiply-adds for each step of k. */
static double cost(const struct shapes *product, struct tile tile, uint32_t workers)
{
	/* What an element costs to pack, and to fetch once more. */
	const double pack_b = 24, fetch_a = 4;
	double m = (double)min(tile.m, product->m.size), n = (double)min(tile.n, product->n.size);
	uint64_t tiles =
		DIV_ROUND_UP(product->m.size, tile.m) * DIV_ROUND_UP(product->n.size, tile.n);
	uint64_t rounds = DIV_ROUND_UP(tiles * product->matrices, workers);

	return (double)rounds * (m * n + pack_b * n + fetch_a * m);
}

static struct tile cut_matmul(const struct shapes *product, uint64_t ways, struct vd_product *args)
{
	uint64_t m = product->m.size, n = product->n.size, max_n, max_m;
	/* At least two integers go in the place of one float. */
	uint64_t packing = product->views[A]->type == I8 ? 2 : 1;
	struct tile best = {};

	/* A narrow B leaves room for longer steps, and so for fewer passes over the output. */
	args->k_step = min(packing * max(B_BLOCK / ALIGN(n, COLUMN_MULTIPLE), K_STEP),
			   VDAVINCI_MAX_MATMUL_K);
	args->k_step = even_piece(product->k.size, args->k_step, 32);
	max_n = min(packing * B_BLOCK / args->k_step, 1024UL);
	for (uint64_t m_ways = 1; m_ways <= ways; m_ways++) {
		struct tile tile;

		if (ways % m_ways)
			continue;
		tile.n = share_of(n, max_n, COLUMN_MULTIPLE, ways / m_ways);
		max_m = MAX_TILE_ROWS;
		if (product->k.size > args->k_step &&
		    product->views[OUT]->type != (product->views[A]->type == I8 ? I32 : F32))
			max_m = min(max_m, MATMUL_LOCAL_SUMS / tile.n);
		tile.m = share_of(m, max_m, ROW_MULTIPLE, m_ways);
		if (!best.m || cost(product, tile, ways) < cost(product, best, ways))
			best = tile;
	}

	n = max(min(n, best.n), 1UL);
	args->m_step = ALIGN_DOWN(min(VDAVINCI_MAX_CUBE_MACS / (n * args->k_step),
				      VDAVINCI_MAX_CUBE_ELEMENTS / max(n, args->k_step)),
				  8UL * ROW_MULTIPLE);
	return best;
}

/* Small matrices go several to an instruction. */
static uint64_t planes_per_tile(const struct shapes *product, const struct vd_product *args,
				struct tile tile, uint32_t workers)
{
	uint64_t m = product->m.size, n = product->n.size, k = args->k_step, fitting;

	if (m > min(tile.m, args->m_step) || n > tile.n || product->k.size > k)
		return 1;
	fitting = min(VDAVINCI_MAX_CUBE_MACS / 8 / (m * n * k),
		      VDAVINCI_MAX_CUBE_ELEMENTS / 8 / max(m * n, k * max(m, n)));
	fitting = min(fitting, DIV_ROUND_UP(product->matrices, workers));
	return even_piece(product->planes.size, min(max(fitting, 1UL), 256UL), 1);
}

static void plan_matmul(struct plan *plan, const struct view *out, const struct product *work)
{
	struct matmul_args storage = { .threshold = work->threshold };
	struct vd_product *args = &storage.product;
	struct vdavinci_cube *cube = &args->cube;
	struct view inputs[VD_EPILOGUE_INPUTS];
	const struct view *const *views;
	struct shapes product = { .views = { out, work->a, work->b } };
	uint64_t ways, blocks;
	struct tile tile;

	for (size_t i = 0; i < countof(inputs); i++) {
		if (!work->input[i] || !work->input[i]->type)
			continue;
		inputs[i] = *work->input[i];
		view_expand(&inputs[i], out);
		product.views[INPUTS + i] = &inputs[i];
	}
	/* Shifts stand for the elements of b, so that has to stay b. */
	describe(&product, !work->share);
	views = product.views;
	args->k = product.k.size;
	cube->flags = work->flags;
	chain_set_steps(&cube->epilogue, work->steps);

	ways = wanted_pieces(&product, plan->workers);
	if (product.m.size <= VDAVINCI_MAX_MATVEC_M && work->a->type != I8 &&
	    (product.n.stride[B] == 1 || product.k.stride[B] == 1))
		tile = cut_matvec(&product, ways, args);
	else
		tile = cut_matmul(&product, ways, args);
	tile.planes = planes_per_tile(&product, args, tile, plan->workers);

	cube->n = tiling_add(&args->tiling, views, &product.n, tile.n, VDAVINCI_COLUMN);
	cube->m = tiling_add(&args->tiling, views, &product.m, tile.m, VDAVINCI_ROW);
	cube->planes =
		tiling_add(&args->tiling, views, &product.planes, tile.planes, VDAVINCI_PLANE);
	blocks = tiling_finish(&args->tiling, views, &product.batch, VDAVINCI_MAX_BLOCKS);

	plan_operand(plan, &cube->a, views[A], product.planes.stride[A], product.m.stride[A],
		     product.k.stride[A]);
	plan_operand(plan, &cube->b, views[B], product.planes.stride[B], product.k.stride[B],
		     product.n.stride[B]);
	for (size_t i = 0; i < OPERANDS; i++) {
		if (views[i] && i != A && i != B)
			plan_operand(plan, i ? &cube->epilogue.input[i - INPUTS] : &cube->out,
				     views[i], product.planes.stride[i], product.m.stride[i],
				     product.n.stride[i]);
	}
	if (work->share)
		plan_operand(plan, &storage.share, work->share, 0, 0, 0);
	plan_launch(plan, &kernel, blocks, &storage, tiling_args_size(&storage, &args->tiling));
}

void plan_product(struct plan *plan, const struct view *out, const struct product *product)
{
	bool overlaps = view_may_overlap(out, product->a) || view_may_overlap(out, product->b);
	struct view result;

	for (size_t i = 0; i < countof(product->input); i++)
		overlaps |= product->input[i] && view_may_overlap(out, product->input[i]);
	if (plan->status || !view_elements(out))
		return;
	result = overlaps ? plan_temporary(plan, out, out->type) : *out;
	plan_matmul(plan, &result, product);
	if (overlaps)
		plan_copy(plan, out, &result);
}
