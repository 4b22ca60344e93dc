// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Cuts an element-wise operation into tiles. */
#include "elementwise.h"

#include <string.h>

/* Enough for a slow worker not to hold the others up. */
#define BLOCKS_PER_WORKER 8
/* Rows this short cost more in overhead than a strided pass along the other axis does. */
#define SHORT_ROW 8
#define SMALL_PLANE 2048
/* When an input is transposed, a tile is square, so that it uses whole cache lines of both. */
#define TRANSPOSED_COLUMNS 256
/* An output this large leaves the caches before it is read, unless it is also an input. */
#define STREAMING_SIZE ((uint64_t)32 << 20)

static const unsigned char elementwise_elf[] = {
#embed "libruntime/operators/kernels/elementwise.elf"
};

struct builtin_file elementwise_file = BUILTIN_FILE(elementwise_elf);
static struct builtin kernel = { &elementwise_file, "aclnn_elementwise" };
static struct builtin one_tile_kernel = { &elementwise_file, "aclnn_elementwise_tile" };

struct view formula_shape(const struct formula *formula)
{
	struct view shape = *formula->source[0];

	for (size_t i = 1; i < countof(formula->source); i++) {
		if (formula->source[i] && formula->source[i]->rank) {
			struct view source = *formula->source[i];

			view_broadcast(&shape, &source, 0);
		}
	}
	return shape;
}

static bool needs_float_lanes(const struct view *view)
{
	return view && (type_is_float(view->type) || view->type >= VDAVINCI_TYPE_I4_LOW);
}

bool formula_has_floats(const struct formula *formula)
{
	for (size_t i = 0; i < countof(formula->source); i++) {
		if (needs_float_lanes(formula->source[i]))
			return true;
	}
	return false;
}

void map_init(struct map *map, const struct view *dst, const struct formula *formula,
	      const struct view *shape)
{
	map->steps = formula->steps;
	for (size_t i = 0; i < OPERANDS; i++) {
		const struct view *view = i ? formula->source[i - 1] : dst;

		map->views[i] = view ? &map->operands[i] : nullptr;
		if (!view)
			continue;
		map->operands[i] = *view;
		view_expand(&map->operands[i], shape);
	}
}

uint64_t tile_room(const struct plan *plan, uint64_t elements)
{
	return min(max(ALIGN(DIV_ROUND_UP(elements, plan->workers), 256), MIN_BLOCK_ELEMENTS),
		   VDAVINCI_MAX_TILE_ELEMENTS);
}

uint64_t block_limit(const struct plan *plan, uint64_t elements)
{
	return min((uint64_t)plan->workers * BLOCKS_PER_WORKER,
		   DIV_ROUND_UP(elements, MIN_BLOCK_ELEMENTS));
}

static void set_constant(struct elementwise_args *args, size_t args_size, size_t source,
			 const struct view *constant, struct vdavinci_operand *operand)
{
	float real = (float)constant_value(constant);

	if (args->vector.chain.lane_type)
		args->constants[source] = constant->integer;
	else
		memcpy(&args->constants[source], &real, sizeof(real));
	*operand = (struct vdavinci_operand){
		.address = args_address(args_size) + offsetof(struct elementwise_args, constants) +
			   source * sizeof(uint64_t),
		.type = args->vector.chain.lane_type ? I64 : F32,
	};
}

void map_launch(struct plan *plan, const struct map *map, struct elementwise_args *args,
		const struct dimension axes[VDAVINCI_AXES], uint32_t blocks)
{
	struct vdavinci_vector *vector = &args->vector;
	struct vdavinci_chain *chain = &vector->chain;
	bool single = args->tiling.tiles == 1;
	size_t size = single ? offsetof(struct elementwise_args, tiling) :
			       tiling_args_size(args, &args->tiling);
	uint32_t flags = vector->dst.flags;

	chain->lane_type = VDAVINCI_LANES_I64;
	for (size_t i = 0; i < OPERANDS; i++) {
		if (needs_float_lanes(map->views[i]))
			chain->lane_type = VDAVINCI_LANES_F32;
	}
	chain_set_steps(chain, map->steps);
	/* Only a chain takes one value for a whole row at full speed. */
	if (!chain->length && (map->views[1]->place == CONSTANT ||
			       (map->views[1]->type == F32 && !axes[VDAVINCI_COLUMN].stride[1] &&
				axes[VDAVINCI_COLUMN].size > SHORT_ROW)))
		chain->step[chain->length++] = (struct vdavinci_step)DO(SAVE);

	memset(args->constants, 0, sizeof(args->constants));
	for (size_t i = 0; i < OPERANDS; i++) {
		struct vdavinci_operand *const own[] = { vector->reduction ? &vector->reduced :
									     &vector->dst,
							 &vector->src };
		struct vdavinci_operand *operand =
			i < countof(own) ? own[i] : &chain->input[i - countof(own)];

		if (map->views[i] && map->views[i]->place == CONSTANT)
			set_constant(args, size, i - 1, map->views[i], operand);
		else if (map->views[i])
			plan_operand(plan, operand, map->views[i], axes[VDAVINCI_PLANE].stride[i],
				     axes[VDAVINCI_ROW].stride[i], axes[VDAVINCI_COLUMN].stride[i]);
	}
	vector->dst.flags = flags;
	plan_launch(plan, single ? &one_tile_kernel : &kernel, blocks, args, size);
}

/* The dimension along which an input is contiguous, if that is not the columns; or MAX_RANK. */
static size_t find_transposed(const struct nest *nest, const struct dimension *columns)
{
	for (size_t input = 1; input < OPERANDS; input++) {
		for (size_t i = 0; i < nest->rank && columns->stride[input] > 1; i++) {
			if (nest->dimension[i].stride[input] == 1 &&
			    (nest->dimension[i].size >= SHORT_ROW ||
			     columns->stride[input] > SHORT_ROW))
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
	size_t transposed, longest = 0;

	axes[VDAVINCI_COLUMN] = nest_take(nest, short_rows);
	transposed = short_rows ? MAX_RANK : find_transposed(nest, &axes[VDAVINCI_COLUMN]);
	axes[VDAVINCI_ROW] = nest_take(nest, transposed < MAX_RANK ? transposed : 0);
	/* Small planes need a long axis, or the tiles would be small too. */
	for (size_t i = 1;
	     axes[VDAVINCI_ROW].size * axes[VDAVINCI_COLUMN].size < SMALL_PLANE && i < nest->rank;
	     i++)
		longest = inner[i].size > inner[longest].size ? i : longest;
	axes[VDAVINCI_PLANE] = nest_take(nest, longest);
	return short_rows || transposed < MAX_RANK ? TRANSPOSED_COLUMNS :
						     VDAVINCI_MAX_TILE_ELEMENTS;
}

static void map_directly(struct plan *plan, const struct map *map, bool in_place)
{
	const struct view *dst = map->views[0];
	uint64_t elements = view_elements(dst), room = tile_room(plan, elements), max_columns;
	struct dimension axes[VDAVINCI_AXES];
	struct elementwise_args args;
	struct nest nest;

	args.vector = (struct vdavinci_vector){};
	args.tiling.depth = 0;
	nest_init(&nest, map->views, dst->rank);
	max_columns = choose_axes(&nest, axes);
	for (uint32_t axis = VDAVINCI_AXES; axis--;) {
		uint64_t limit = axis == VDAVINCI_COLUMN ? min(room, max_columns) : room;
		uint64_t tile =
			even_piece(axes[axis].size, limit, axis == VDAVINCI_COLUMN ? 256 : 1);

		args.vector.shape[axis] =
			tiling_add(&args.tiling, map->views, &axes[axis], tile, axis);
		room /= args.vector.shape[axis];
	}
	if (elements * vdavinci_type_size(dst->type) >= STREAMING_SIZE && !in_place)
		args.vector.dst.flags = VDAVINCI_OPERAND_STREAMING;
	map_launch(plan, map, &args, axes,
		   tiling_finish(&args.tiling, map->views, &nest, block_limit(plan, elements)));
}

void plan_map(struct plan *plan, const struct view *dst, const struct formula *formula)
{
	bool in_place = false, clobbers = false;
	struct view result;
	struct map map;

	if (plan->status || !view_elements(dst))
		return;
	map_init(&map, dst, formula, dst);
	/* An element may be overwritten only by the result that it goes into. */
	for (size_t i = 1; i < OPERANDS; i++) {
		if (map.views[i] && view_same_elements(dst, map.views[i]))
			in_place = true;
		else if (map.views[i])
			clobbers |= view_may_overlap(dst, map.views[i]);
	}
	if (!clobbers) {
		map_directly(plan, &map, in_place);
		return;
	}
	result = plan_temporary(plan, dst, dst->type);
	map.operands[0] = result;
	map_directly(plan, &map, false);
	map_init(&map, dst, &(struct formula){ OF(&result) }, dst);
	map_directly(plan, &map, false);
}

void plan_padded(struct plan *plan, const struct view *out, struct view self, const int64_t *before,
		 const struct view *value)
{
	struct view inner = *out;

	for (size_t axis = 0; axis < self.rank; axis++) {
		int64_t size = view_size(out, axis),
			skipped = min(max(-before[axis], 0), view_size(&self, axis));
		int64_t start = min(max(before[axis], 0), size),
			count = min(view_size(&self, axis) - skipped, size - start);
		struct view front = view_slice(&inner, axis, 0, start, 1);
		struct view back = view_slice(&inner, axis, start + count, size - start - count, 1);

		plan_copy(plan, &front, value);
		plan_copy(plan, &back, value);
		inner = view_slice(&inner, axis, start, count, 1);
		self = view_slice(&self, axis, skipped, count, 1);
	}
	plan_copy(plan, &inner, &self);
}

void plan_nibbles(struct plan *plan, const struct view *dst, const struct view *bytes, size_t axis)
{
	for (int high = 0; high < 2; high++) {
		struct view every_other = view_slice(dst, axis, high, view_size(bytes, axis), 2),
			    half = *bytes;

		half.type = VDAVINCI_TYPE_I4_LOW + high;
		plan_copy(plan, &every_other, &half);
	}
}

struct view plan_value(struct plan *plan, uint32_t type, const struct formula *formula)
{
	struct view shape = formula_shape(formula), value = plan_temporary(plan, &shape, type);

	plan_map(plan, &value, formula);
	return value;
}
