// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Cuts an element-wise operation into tiles. */
#include <string.h>

#include "nest.h"
#include "plan.h"

/* Fewer elements than this are done sooner than a second worker can start. */
#define MIN_BLOCK_ELEMENTS 16384
/* Enough for a slow worker not to hold the others up. */
#define BLOCKS_PER_WORKER 8
/* Rows this short cost more in overhead than a strided pass along the other axis does. */
#define SHORT_ROW 8
/* When an input is transposed, a tile is square, so that it uses whole cache lines of both. */
#define TRANSPOSED_COLUMNS 256
/* An output this large leaves the caches before it is read, unless it is also an input. */
#define STREAMING_SIZE ((uint64_t)32 << 20)

static const unsigned char elementwise_elf[] = {
#embed "libruntime/operators/kernels/elementwise.elf"
};

static struct builtin_file file = BUILTIN_FILE(elementwise_elf);
static struct builtin kernel = { &file, "aclnn_elementwise" };
static struct builtin one_tile_kernel = { &file, "aclnn_elementwise_tile" };

/* The dimension along which an input is contiguous, if that is not the columns; or MAX_RANK. */
static size_t find_transposed(const struct nest *nest, const struct dimension *columns)
{
	for (size_t input = 1; input < OPERANDS; input++) {
		for (size_t i = 0; i < nest->rank && columns->stride[input] > 1; i++) {
			if (nest->dimension[i].stride[input] == 1)
				return i;
		}
	}
	return MAX_RANK;
}

/* Takes the three dimensions of a tile out of @nest. Returns how many columns a tile may have. */
static uint64_t choose_axes(struct nest *nest, struct dimension axes[VDAVINCI_AXES])
{
	const struct dimension *inner = nest->dimension;
	bool short_rows = nest->rank > 1 && inner[0].size < SHORT_ROW &&
			  inner[1].size >= 4 * SHORT_ROW;
	size_t transposed;

	axes[VDAVINCI_COLUMN] = nest_take(nest, short_rows);
	transposed = short_rows ? MAX_RANK : find_transposed(nest, &axes[VDAVINCI_COLUMN]);
	axes[VDAVINCI_ROW] = nest_take(nest, transposed < MAX_RANK ? transposed : 0);
	axes[VDAVINCI_PLANE] = nest_take(nest, 0);
	return short_rows || transposed < MAX_RANK ? TRANSPOSED_COLUMNS :
						     VDAVINCI_MAX_TILE_ELEMENTS;
}

aclnnStatus plan_elementwise(struct plan *plan, const struct view *dst, const struct view *src,
			     const struct view *input, const struct vdavinci_step *steps,
			     uint32_t step_count)
{
	const struct view *const views[OPERANDS] = { dst, src, input };
	struct elementwise_args *args = &plan_next_args(plan)->elementwise;
	struct vdavinci_vector *vector = &args->vector;
	struct vdavinci_operand *operands[] = { &vector->dst, &vector->src, vector->chain.input };
	uint64_t share = DIV_ROUND_UP(view_elements(dst), plan->workers);
	uint64_t room = min(max(ALIGN(share, 256), MIN_BLOCK_ELEMENTS), VDAVINCI_MAX_TILE_ELEMENTS);
	struct dimension axes[VDAVINCI_AXES];
	uint64_t max_columns, blocks;
	struct nest nest;

	*vector = (struct vdavinci_vector){ .chain.length = step_count };
	if (step_count)
		memcpy(vector->chain.step, steps, step_count * sizeof(*steps));

	nest_init(&nest, views, dst->rank);
	max_columns = choose_axes(&nest, axes);
	args->tiling.depth = 0;
	for (uint32_t axis = VDAVINCI_AXES; axis--;) {
		uint64_t limit = axis == VDAVINCI_COLUMN ? min(room, max_columns) : room;
		uint64_t tile =
			even_piece(axes[axis].size, limit, axis == VDAVINCI_COLUMN ? 256 : 1);

		vector->shape[axis] = tiling_add(&args->tiling, views, &axes[axis], tile, axis);
		room /= vector->shape[axis];
	}
	blocks = min((uint64_t)plan->workers * BLOCKS_PER_WORKER,
		     DIV_ROUND_UP(view_elements(dst), MIN_BLOCK_ELEMENTS));
	blocks = tiling_finish(&args->tiling, views, &nest, blocks);

	for (size_t i = 0; i < OPERANDS && views[i]; i++)
		plan_operand(plan, operands[i], views[i], axes[VDAVINCI_PLANE].stride[i],
			     axes[VDAVINCI_ROW].stride[i], axes[VDAVINCI_COLUMN].stride[i]);
	if (view_elements(dst) * vdavinci_type_size(dst->type) >= STREAMING_SIZE &&
	    dst->address != src->address && (!input || dst->address != input->address))
		vector->dst.flags = VDAVINCI_OPERAND_STREAMING;
	if (args->tiling.tiles == 1)
		return plan_launch(plan, &one_tile_kernel, 1, sizeof(*vector));
	return plan_launch(plan, &kernel, blocks, tiling_args_size(args, &args->tiling));
}
