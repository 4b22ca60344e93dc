// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Cuts a batch of matrix products into tiles. No choice here depends on the workers for its bits.
 */
#include <stdlib.h>

#include "nest.h"
#include "plan.h"
#include "uapi/vdavinci_ring.h"

enum { OUT, A, B };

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
#define MIN_BLOCK_ELEMENTS (1UL << 14)

static const unsigned char matmul_elf[] = {
#embed "libruntime/operators/kernels/matmul.elf"
};

static struct builtin_file file = BUILTIN_FILE(matmul_elf);
static struct builtin kernel = { &file, "aclnn_matmul" };

struct product {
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
static void transpose(struct product *product)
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
static void fold_batch(struct product *product)
{
	const struct dimension *inner = product->batch.dimension;
	struct dimension *m = &product->m;

	if (!product->batch.rank || inner->stride[B])
		return;
	if (m->size == 1)
		*m = nest_take(&product->batch, 0);
	else if (inner->stride[A] == m->stride[A] * (int64_t)m->size &&
		 inner->stride[OUT] == m->stride[OUT] * (int64_t)m->size)
		m->size *= nest_take(&product->batch, 0).size;
}

static void describe(struct product *product, const struct view *out, const struct view *a,
		     const struct view *b)
{
	size_t rows = out->rank - 2, columns = out->rank - 1;
	bool narrow;

	*product = (struct product){
		.views = { out, a, b },
		.m = { out->axis[rows].size, { out->axis[rows].stride, a->axis[rows].stride, 0 } },
		.n = { out->axis[columns].size,
		       { out->axis[columns].stride, 0, b->axis[columns].stride } },
		.k = { a->axis[columns].size,
		       { 0, a->axis[columns].stride, b->axis[rows].stride } },
	};
	nest_init(&product->batch, product->views, rows);
	fold_batch(product);

	/* The cube runs along n: that should be the long axis, and the output's contiguous one. */
	narrow = product->n.size <= VDAVINCI_MAX_MATVEC_M && product->m.size > product->n.size;
	if (narrow || (product->m.size > VDAVINCI_MAX_MATVEC_M && product->m.stride[OUT] == 1))
		transpose(product);

	product->matrices = view_elements(out) / (product->m.size * product->n.size);
	product->planes = nest_take(&product->batch, 0);
}

/* How many ways each matrix should be cut for all workers to have a share. */
static uint64_t wanted_pieces(const struct product *product, uint32_t workers)
{
	uint64_t per_row = product->n.size * max(product->k.size, 1UL);
	double work = (double)per_row *
		      max((double)product->m.size / MIN_BLOCK_MACS, 1.0 / MIN_BLOCK_ELEMENTS);

	if (product->matrices >= 4UL * workers || product->matrices % workers == 0)
		return 1;
	return (uint64_t)max(min(work, workers), 1);
}

static struct tile cut_matvec(const struct product *product, uint64_t ways,
			      struct matmul_args *args)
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
static double cost(const struct product *product, struct tile tile, uint32_t workers)
{
	/* What an element costs to pack, and to fetch once more. */
	const double pack_b = 24, fetch_a = 4;
	double m = (double)min(tile.m, product->m.size), n = (double)min(tile.n, product->n.size);
	uint64_t tiles =
		DIV_ROUND_UP(product->m.size, tile.m) * DIV_ROUND_UP(product->n.size, tile.n);
	uint64_t rounds = DIV_ROUND_UP(tiles * product->matrices, workers);

	return (double)rounds * (m * n + pack_b * n + fetch_a * m);
}

static struct tile cut_matmul(const struct product *product, uint64_t ways,
			      struct matmul_args *args)
{
	uint64_t m = product->m.size, n = product->n.size, max_n, max_m;
	struct tile best = {};

	/* A narrow B leaves room for longer steps, and so for fewer passes over the output. */
	args->k_step = min(max(B_BLOCK / ALIGN(n, COLUMN_MULTIPLE), K_STEP), VDAVINCI_MAX_MATMUL_K);
	args->k_step = even_piece(product->k.size, args->k_step, 32);
	max_n = min(B_BLOCK / args->k_step, 1024UL);
	for (uint64_t m_ways = 1; m_ways <= ways; m_ways++) {
		struct tile tile;

		if (ways % m_ways)
			continue;
		tile.n = share_of(n, max_n, COLUMN_MULTIPLE, ways / m_ways);
		max_m = MAX_TILE_ROWS;
		if (product->k.size > args->k_step &&
		    product->views[OUT]->type != VDAVINCI_TYPE_F32)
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
static uint64_t planes_per_tile(const struct product *product, const struct matmul_args *args,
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

aclnnStatus plan_matmul(struct plan *plan, const struct view *out, const struct view *a,
			const struct view *b, uint32_t flags)
{
	struct matmul_args *args = &plan_next_args(plan)->matmul;
	struct vdavinci_cube *cube = &args->cube;
	const struct view *const *views;
	struct product product;
	uint64_t ways, blocks;
	struct tile tile;

	describe(&product, out, a, b);
	views = product.views;
	*args = (struct matmul_args){ .cube.flags = flags, .k = product.k.size };

	ways = wanted_pieces(&product, plan->workers);
	if (product.m.size <= VDAVINCI_MAX_MATVEC_M &&
	    (product.n.stride[B] == 1 || product.k.stride[B] == 1))
		tile = cut_matvec(&product, ways, args);
	else
		tile = cut_matmul(&product, ways, args);
	tile.planes = planes_per_tile(&product, args, tile, plan->workers);
	args->local_sums = args->k > args->k_step && out->type != VDAVINCI_TYPE_F32;

	cube->n = tiling_add(&args->tiling, views, &product.n, tile.n, VDAVINCI_COLUMN);
	cube->m = tiling_add(&args->tiling, views, &product.m, tile.m, VDAVINCI_ROW);
	cube->planes =
		tiling_add(&args->tiling, views, &product.planes, tile.planes, VDAVINCI_PLANE);
	blocks = tiling_finish(&args->tiling, views, &product.batch, VDAVINCI_MAX_BLOCKS);

	plan_operand(plan, &cube->out, views[OUT], product.planes.stride[OUT],
		     product.m.stride[OUT], product.n.stride[OUT]);
	plan_operand(plan, &cube->a, views[A], product.planes.stride[A], product.m.stride[A],
		     product.k.stride[A]);
	plan_operand(plan, &cube->b, views[B], product.planes.stride[B], product.k.stride[B],
		     product.n.stride[B]);
	return plan_launch(plan, &kernel, blocks, tiling_args_size(args, &args->tiling));
}
