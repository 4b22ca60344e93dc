// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The vector unit. Its maps also serve as the cube's epilogue and the transfer unit's conversions.
 * A chain works on binary32 rows: operands that are such rows are used in place, and the others
 * pass through scratch memory a chunk at a time.
 */
#include "watch.h"

static bool op_is_known(u32 op, bool integers)
{
	if (op >= VDAVINCI_STEP_RECIPROCAL && op <= VDAVINCI_STEP_ERF)
		return !integers || op == VDAVINCI_STEP_ROUND || op == VDAVINCI_STEP_FLOOR;
	return op == VDAVINCI_STEP_SAVE || op == VDAVINCI_STEP_ABS ||
	       (op >= VDAVINCI_STEP_LOAD &&
		op <= (integers ? VDAVINCI_STEP_POW : VDAVINCI_STEP_SCALE2)) ||
	       (op >= VDAVINCI_STEP_ADD_PRODUCT && op <= VDAVINCI_STEP_SELECT);
}

#define COSTLY_STEP 16

static bool is_costly(u32 op)
{
	return (op >= VDAVINCI_STEP_LOG && op <= VDAVINCI_STEP_ERF) || op == VDAVINCI_STEP_POW;
}

static bool arg_is_valid(const struct vdavinci_chain *chain, u32 arg, bool wanted, bool saved)
{
	if (!wanted || arg == VDAVINCI_ARG_NONE)
		return !wanted && arg == VDAVINCI_ARG_NONE;
	if (arg < VDAVINCI_ARG_INPUT0)
		return arg == VDAVINCI_ARG_IMMEDIATE || saved;
	return arg <= VDAVINCI_ARG_INPUT3 && chain->input[arg - VDAVINCI_ARG_INPUT0].type;
}

bool vd_map_resolve(struct vd_core *core, struct vd_map *map, const struct vdavinci_chain *chain,
		    const u32 shape[VDAVINCI_AXES])
{
	bool saved = false;

	map->cost = 0;
	if (chain->length > VDAVINCI_MAX_STEPS)
		return vd_tile_refuse(core, &chain->length);
	if (chain->lane_type > VDAVINCI_LANES_I64)
		return vd_tile_refuse(core, &chain->lane_type);
	for (u32 i = 0; i < chain->length; i++) {
		const struct vdavinci_step *step = &chain->step[i];
		u32 arity = VDAVINCI_STEP_ARITY(step->op);

		if (!op_is_known(step->op, chain->lane_type) || step->pad ||
		    !arg_is_valid(chain, step->x, arity >= 1, saved) ||
		    !arg_is_valid(chain, step->y, arity >= 2, saved))
			return vd_tile_refuse(core, step);
		map->cost += is_costly(step->op) ? COSTLY_STEP : 1;
		saved |= step->op == VDAVINCI_STEP_SAVE;
	}

	map->chain = chain->length ? chain : NULL;
	for (u32 i = 0; i < VDAVINCI_MAX_INPUTS; i++) {
		if (!vd_tile_resolve(core, &map->input[i], &chain->input[i], shape, VD_OPTIONAL))
			return false;
	}
	return true;
}

void vd_map_at(struct vd_map *part, const struct vd_map *map, u32 plane, u32 row, u32 column)
{
	part->chain = map->chain;
	part->cost = map->cost;
	part->reduction = map->reduction;
	part->streaming = map->streaming;
	part->src = vd_view_at(&map->src, plane, row, column);
	part->dst = vd_view_at(&map->dst, plane, row, column);
	part->reduced = vd_view_at(&map->reduced, plane, row, 0);
	for (u32 i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		part->input[i] = vd_view_at(&map->input[i], plane, row, column);
}

struct chunk {
	u32 row;
	u32 column;
	u32 rows;
	u32 columns;
	bool ends_rows;
};

/* A chain can also read one binary32 value for a whole row in place. */
static bool usable_in_place(const struct vd_view *view, bool by_chain)
{
	return !view->type || vd_view_is_float_rows(view) ||
	       (by_chain && view->type == VDAVINCI_TYPE_F32 && !view->stride[VDAVINCI_COLUMN]);
}

static struct vd_view scratch_view(float *scratch, const struct chunk *chunk)
{
	return vd_float_view(scratch, ALIGN(chunk->columns, VD_MAX_LANES));
}

static struct vd_view stage(struct vd_core *core, const struct vd_view *operand,
			    const struct chunk *chunk, float *scratch, bool by_chain)
{
	struct vd_view view = vd_view_at(operand, 0, chunk->row, chunk->column);
	struct vd_view staged = scratch_view(scratch, chunk);
	u32 rows = chunk->rows, columns = chunk->columns;

	/* What is broadcast is converted once. */
	if (!view.stride[VDAVINCI_ROW])
		rows = 1;
	if (by_chain && !view.stride[VDAVINCI_COLUMN])
		columns = 1;
	vd_simd_load_rows(core->simd, &staged, &view, rows, columns);
	if (rows < chunk->rows)
		staged.stride[VDAVINCI_ROW] = 0;
	if (columns < chunk->columns)
		staged.stride[VDAVINCI_COLUMN] = 0;
	return staged;
}

/* Inline, or each view would be stored a field at a time and loaded whole, which stalls. */
static __always_inline struct vd_view fetch(struct vd_core *core, const struct vd_view *operand,
					    const struct chunk *chunk, float *scratch,
					    bool by_chain)
{
	if (usable_in_place(operand, by_chain))
		return vd_view_at(operand, 0, chunk->row, chunk->column);
	return stage(core, operand, chunk, scratch, by_chain);
}

static void store_totals(struct vd_core *core, const struct vd_map *map, const struct chunk *chunk)
{
	struct vd_view reduced = vd_view_at(&map->reduced, 0, chunk->row, 0);
	struct vd_view totals = vd_float_view(core->scratch->totals, 0);

	reduced.stride[VDAVINCI_COLUMN] = reduced.stride[VDAVINCI_ROW];
	core->simd->store(&reduced, &totals, 1, chunk->rows);
}

static void run_chunk(struct vd_core *core, const struct vd_map *map, const struct chunk *chunk)
{
	struct vd_view dst = vd_view_at(&map->dst, 0, chunk->row, chunk->column);
	struct vd_scratch *scratch = core->scratch;
	bool by_chain = map->chain || map->reduction;
	struct vd_view result = fetch(core, &map->src, chunk, scratch->staged[0], by_chain);
	bool stored = by_chain && usable_in_place(&dst, false);

	if (by_chain) {
		struct vd_chain_job job = {
			.chain = map->chain,
			.scratch = &scratch->chain,
			.rows = chunk->rows,
			.columns = chunk->columns,
			.reduction = map->reduction,
			.resume = map->reduction && chunk->column,
			.streaming = map->streaming && stored,
			.totals = scratch->totals,
			.dst = stored ? dst : scratch_view(scratch->result, chunk),
			.sources = { result },
		};

		for (u32 i = 0; map->chain && i < VDAVINCI_MAX_INPUTS; i++)
			job.sources[1 + i] =
				fetch(core, &map->input[i], chunk, scratch->staged[1 + i], true);
		core->simd->chain(&job);
		result = job.dst;
	}
	if (map->reduction && chunk->ends_rows)
		store_totals(core, map, chunk);
	if (!stored)
		core->simd->store(&dst, &result, chunk->rows, chunk->columns);
}

/* How much of a plane to take at a time. */
static void choose_chunk(const struct vd_map *map, u32 *rows, u32 *columns)
{
	bool by_chain = map->chain || map->reduction;
	bool in_place = usable_in_place(&map->src, by_chain) &&
			(!by_chain || usable_in_place(&map->dst, false));
	bool transposed = vd_view_is_transposed(&map->src);

	for (u32 i = 0; map->chain && i < VDAVINCI_MAX_INPUTS; i++) {
		in_place &= usable_in_place(&map->input[i], true);
		transposed |= vd_view_is_transposed(&map->input[i]);
	}
	if (in_place) {
		*rows = VD_CHUNK;
		return;
	}

	/* A reduction carries the partial results of one row only. */
	if (transposed && !map->reduction)
		*columns = min_t(u32, *columns, VD_CHUNK / VD_MAX_LANES);
	*columns = min_t(u32, *columns, VD_CHUNK);
	*rows = VD_CHUNK / ALIGN(*columns, VD_MAX_LANES);
	if (map->dst.type && !map->dst.stride[VDAVINCI_ROW])
		*rows = 1;
}

void vd_map_run(struct vd_core *core, const struct vd_map *map, u32 rows, u32 columns)
{
	u32 row_step = rows, column_step = columns;
	u64 steps = map->cost;
	struct chunk chunk;

	vd_tile_charge(core, &map->src, rows, columns);
	vd_tile_charge(core, &map->dst, rows, columns);
	core->budget -= (s64)(steps * rows * (4 + columns / 8));

	choose_chunk(map, &row_step, &column_step);
	for (chunk.row = 0; chunk.row < rows; chunk.row += row_step) {
		chunk.rows = min(row_step, rows - chunk.row);
		for (chunk.column = 0; chunk.column < columns; chunk.column += column_step) {
			chunk.columns = min(column_step, columns - chunk.column);
			chunk.ends_rows = chunk.column + chunk.columns == columns;
			run_chunk(core, map, &chunk);
			vd_allow_preemption();
		}
	}
}

static void run_integers(struct vd_core *core, const struct vd_map *map, u32 rows, u32 columns)
{
	struct vd_chain_job job = {
		.chain = map->chain,
		.scratch = &core->scratch->chain,
		.rows = rows,
		.columns = columns,
		.reduction = map->reduction,
		.dst = map->dst,
		.sources = { map->src, map->input[0], map->input[1], map->input[2], map->input[3] },
	};

	core->budget -= (s64)rows * (16 + columns) * (1 + map->cost);
	core->simd->integer_chain(&job, &map->reduced);
}

static bool is_integer(const struct vd_view *view)
{
	return !vd_type_is_float(view->type) && view->type < VDAVINCI_TYPE_I4_LOW;
}

static bool has_only_integers(const struct vd_map *map)
{
	bool all = is_integer(&map->src) && is_integer(&map->dst) && is_integer(&map->reduced);

	for (u32 i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		all &= is_integer(&map->input[i]);
	return all;
}

static void run_plane(struct vd_core *core, const struct vd_map *map, u32 plane, u32 rows,
		      u32 columns)
{
	struct vd_map part;

	if (!map->chain && !map->reduction && map->src.type == map->dst.type) {
		vd_copy_plane(core, vd_view_at(&map->dst, plane, 0, 0),
			      vd_view_at(&map->src, plane, 0, 0), rows, columns);
		return;
	}
	if (plane)
		vd_map_at(&part, map, plane, 0, 0);
	if (core->descriptor.vector.chain.lane_type)
		run_integers(core, plane ? &part : map, rows, columns);
	else
		vd_map_run(core, plane ? &part : map, rows, columns);
}

bool vd_vector_map(struct vd_core *core)
{
	const struct vdavinci_vector *vector = &core->descriptor.vector;
	const u32 *shape = vector->shape;
	bool empty = vd_shape_is_empty(shape);
	const u32 per_row[] = { shape[VDAVINCI_PLANE], shape[VDAVINCI_ROW], !empty };
	struct vd_map map;

	map.reduction = vector->reduction;
	map.streaming = vector->dst.flags && !map.reduction;
	if (map.reduction > VDAVINCI_REDUCE_MAX || !map.reduction != !vector->reduced.type)
		return vd_tile_refuse(core, &vector->reduction);
	if (!vd_tile_within(core, shape, VDAVINCI_MAX_TILE_ELEMENTS) ||
	    !vd_tile_resolve(core, &map.src, &vector->src, shape, VD_READ) ||
	    !vd_tile_resolve(core, &map.dst, &vector->dst, shape,
			     VD_WRITE | (map.reduction ? VD_OPTIONAL : 0)) ||
	    !vd_tile_resolve(core, &map.reduced, &vector->reduced, per_row,
			     VD_WRITE | VD_OPTIONAL) ||
	    !vd_map_resolve(core, &map, &vector->chain, shape))
		return false;
	if (vector->chain.lane_type && !has_only_integers(&map))
		return vd_tile_refuse(core, &vector->chain.lane_type);
	if (unlikely(core->watch) && !empty && !vector->chain.length && !map.reduction) {
		vd_watch_forget(core, VDAVINCI_ACCESS_READ);
		vd_watch_forget(core, VDAVINCI_ACCESS_WRITE);
		vd_watch_operand(core, VDAVINCI_ACCESS_COPY_FROM, vector->src.address, &map.src,
				 shape);
		vd_watch_operand(core, VDAVINCI_ACCESS_COPY_TO, vector->dst.address, &map.dst,
				 shape);
	}

	barrier_nospec();
	for (u32 plane = 0; !empty && plane < shape[VDAVINCI_PLANE]; plane++)
		run_plane(core, &map, plane, shape[VDAVINCI_ROW], shape[VDAVINCI_COLUMN]);
	return true;
}
