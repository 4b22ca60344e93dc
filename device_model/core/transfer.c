// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The transfer unit. */
#include "watch.h"

/* Up to here, a call of memmove() costs more than the copy. */
#define SHORT_ROW_BYTES 1024

static __always_inline void move_elements(u8 *dst, s64 dst_step, const u8 *src, s64 src_step,
					  u32 count, size_t size)
{
	for (u32 i = 0; i < count; i++) {
		u64 element;

		__builtin_memcpy(&element, src + i * src_step, size);
		__builtin_memcpy(dst + i * dst_step, &element, size);
	}
}

static __always_inline void move_strided(const struct vd_view *dst, const struct vd_view *src,
					 u32 columns)
{
	s64 dst_step = dst->stride[VDAVINCI_COLUMN], src_step = src->stride[VDAVINCI_COLUMN];

	if (dst->size == 1)
		move_elements(dst->base, dst_step, src->base, src_step, columns, 1);
	else if (dst->size == 2)
		move_elements(dst->base, dst_step, src->base, src_step, columns, 2);
	else if (dst->size == 4)
		move_elements(dst->base, dst_step, src->base, src_step, columns, 4);
	else
		move_elements(dst->base, dst_step, src->base, src_step, columns, 8);
}

static void move_row(const struct vd_view *dst, const struct vd_view *src, u32 columns)
{
	if (vd_view_is_dense(dst) && vd_view_is_dense(src))
		memmove(dst->base, src->base, (size_t)columns * dst->size);
	else
		move_strided(dst, src, columns);
}

void vd_copy_plane(struct vd_core *core, struct vd_view dst, struct vd_view src, u32 rows,
		   u32 columns)
{
	bool every_other = src.size == sizeof(float) &&
			   src.stride[VDAVINCI_COLUMN] == 2 * sizeof(float) &&
			   columns >= core->simd->lanes;
	bool short_rows = rows > 1 && columns * dst.size <= SHORT_ROW_BYTES &&
			  vd_view_is_dense(&src);
	/* Loads and stores of F32 keep every bit, and they transpose in registers. */
	bool as_floats = dst.type == src.type && src.size == sizeof(float) &&
			 vd_view_is_transposed(&src);

	if (as_floats) {
		dst.type = VDAVINCI_TYPE_F32;
		src.type = VDAVINCI_TYPE_F32;
	}
	if (as_floats || dst.type != src.type) {
		vd_map_run(core, &(struct vd_map){ .src = src, .dst = dst }, rows, columns);
		return;
	}
	vd_tile_charge(core, &dst, rows, columns);
	vd_tile_charge(core, &src, rows, columns);
	vd_allow_preemption();
	if (vd_view_is_dense(&dst) && (short_rows || every_other)) {
		core->simd->copy_rows(&dst, &src, rows, columns);
		return;
	}
	for (u32 row = 0; row < rows; row++) {
		struct vd_view to = vd_view_at(&dst, 0, row, 0), from = vd_view_at(&src, 0, row, 0);

		move_row(&to, &from, columns);
	}
}

void vd_fill_span(const struct vd_view *dst, u32 plane, u32 row, u32 from, u32 to, u64 bits)
{
	struct vd_view value = { .base = (u8 *)&bits, .size = dst->size };
	size_t done = dst->size, total = (size_t)(to - from) * dst->size;
	struct vd_view span;

	if (from == to)
		return;
	span = vd_view_at(dst, plane, row, from);
	if (!vd_view_is_dense(dst)) {
		move_row(&span, &value, to - from);
		return;
	}
	if (!memchr_inv(&bits, (u8)bits, dst->size)) {
		memset(span.base, (u8)bits, total);
		return;
	}
	move_row(&span, &value, 1);
	for (; done < total; done *= 2)
		memcpy(span.base + done, span.base, min(done, total - done));
}

static void fill_padding(struct vd_core *core, const struct vd_view *dst, const u32 *inner)
{
	const struct vdavinci_copy *copy = &core->descriptor.copy;
	u32 rows = copy->shape[VDAVINCI_ROW], columns = copy->shape[VDAVINCI_COLUMN];
	u32 left = copy->before[VDAVINCI_COLUMN];

	for (u32 plane = 0; plane < copy->shape[VDAVINCI_PLANE]; plane++) {
		bool plane_inside = plane - copy->before[VDAVINCI_PLANE] < inner[VDAVINCI_PLANE];

		for (u32 row = 0; row < rows; row++) {
			bool inside = plane_inside &&
				      row - copy->before[VDAVINCI_ROW] < inner[VDAVINCI_ROW];

			vd_fill_span(dst, plane, row, 0, left, copy->fill);
			vd_fill_span(dst, plane, row, left + (inside ? inner[VDAVINCI_COLUMN] : 0),
				     columns, copy->fill);
		}
		vd_tile_charge(core, dst, rows, columns);
		vd_allow_preemption();
	}
}

/* For a part of an operand that has been resolved as @whole. */
static void watch_part(struct vd_core *core, u32 kind, const struct vdavinci_operand *operand,
		       const struct vd_view *whole, const struct vd_view *part, const u32 *shape)
{
	vd_watch_operand(core, kind, operand->address + (part->base - whole->base), part, shape);
}

static void watch_copy(struct vd_core *core, const struct vd_view *dst, const struct vd_view *src,
		       const u32 *inner, bool pads)
{
	const struct vdavinci_copy *copy = &core->descriptor.copy;
	struct vd_view inside = vd_view_at(dst, copy->before[0], copy->before[1], copy->before[2]);

	vd_watch_forget(core, VDAVINCI_ACCESS_READ);
	if (!pads)
		vd_watch_forget(core, VDAVINCI_ACCESS_WRITE);
	vd_watch_operand(core, VDAVINCI_ACCESS_COPY_FROM, copy->src.address, src, inner);
	watch_part(core, VDAVINCI_ACCESS_COPY_TO, &copy->dst, dst, &inside, inner);
}

bool vd_transfer_copy(struct vd_core *core)
{
	const struct vdavinci_copy *copy = &core->descriptor.copy;
	u32 inner[VDAVINCI_AXES];
	struct vd_view dst, src;
	bool pads;

	if (copy->pad)
		return vd_tile_refuse(core, &copy->pad);
	for (u32 axis = 0; axis < VDAVINCI_AXES; axis++) {
		if ((u64)copy->before[axis] + copy->after[axis] > copy->shape[axis])
			return vd_tile_refuse(core, &copy->before[axis]);
		inner[axis] = copy->shape[axis] - copy->before[axis] - copy->after[axis];
	}
	if (!vd_tile_within(core, copy->shape, VDAVINCI_MAX_TILE_ELEMENTS) ||
	    !vd_tile_resolve(core, &dst, &copy->dst, copy->shape, VD_WRITE) ||
	    !vd_tile_resolve(core, &src, &copy->src, inner, VD_OPTIONAL))
		return false;
	if (vd_shape_is_empty(copy->shape))
		return true;

	barrier_nospec();
	if (!src.base)
		memset(inner, 0, sizeof(inner));
	pads = memcmp(inner, copy->shape, sizeof(inner)) != 0;
	if (unlikely(core->watch) && src.base)
		watch_copy(core, &dst, &src, inner, pads);
	if (pads)
		fill_padding(core, &dst, inner);
	for (u32 plane = 0; plane < inner[VDAVINCI_PLANE]; plane++)
		vd_copy_plane(core,
			      vd_view_at(&dst, copy->before[VDAVINCI_PLANE] + plane,
					 copy->before[VDAVINCI_ROW], copy->before[VDAVINCI_COLUMN]),
			      vd_view_at(&src, plane, 0, 0), inner[VDAVINCI_ROW],
			      inner[VDAVINCI_COLUMN]);
	return true;
}

/* Reads an index once, since the process may be changing it. False if it is not below @limit. */
static __always_inline bool choose_row(struct vd_core *core, const struct vd_view *index, u32 plane,
				       u32 row, u64 limit, u32 *chosen)
{
	const u8 *element = vd_view_at(index, plane, row, 0).base;
	u64 value = index->type == VDAVINCI_TYPE_I32 ? (u64)READ_ONCE(*(const s32 *)element) :
						       READ_ONCE(*(const u64 *)element);

	if (unlikely(value >= limit))
		return vd_core_raise(core, VDAVINCI_FAULT_INDEX, value);
	*chosen = array_index_nospec(value, limit);
	return true;
}

struct indexed_views {
	struct vd_view dst, src, index;
};

static __always_inline bool move_chosen_row(struct vd_core *core, const struct indexed_views *views,
					    bool gather, u32 plane, u32 row, bool watched)
{
	const struct vdavinci_indexed *move = &core->descriptor.indexed;
	const u32 shape[] = { 1, 1, move->shape[VDAVINCI_COLUMN] };
	struct vd_view to, from;
	u32 chosen;

	if (!choose_row(core, &views->index, plane, row, move->table_rows, &chosen))
		return false;
	to = vd_view_at(&views->dst, plane, gather ? row : chosen, 0);
	from = vd_view_at(&views->src, plane, gather ? chosen : row, 0);
	if (watched) {
		watch_part(core, VDAVINCI_ACCESS_COPY_FROM, &move->src, &views->src, &from, shape);
		watch_part(core, VDAVINCI_ACCESS_COPY_TO, &move->dst, &views->dst, &to, shape);
	}
	vd_copy_plane(core, to, from, 1, shape[VDAVINCI_COLUMN]);
	return true;
}

/* Rows of one element. The side that the index does not choose from goes in order. */
static __always_inline bool move_chosen_elements(struct vd_core *core,
						 const struct indexed_views *views, bool gather,
						 u32 plane, size_t size)
{
	const u32 rows = core->descriptor.indexed.shape[VDAVINCI_ROW];
	const u64 limit = core->descriptor.indexed.table_rows;
	const struct vd_view dst = vd_view_at(&views->dst, plane, 0, 0),
			     src = vd_view_at(&views->src, plane, 0, 0),
			     index = vd_view_at(&views->index, plane, 0, 0);

	for (u32 row = 0, chosen; row < rows; row++) {
		if (!choose_row(core, &index, 0, row, limit, &chosen))
			return false;
		move_elements(vd_view_at(&dst, 0, gather ? row : chosen, 0).base, 0,
			      vd_view_at(&src, 0, gather ? chosen : row, 0).base, 0, 1, size);
	}
	return true;
}

static __always_inline bool move_plane(struct vd_core *core, const struct indexed_views *views,
				       bool gather, u32 plane)
{
	const u32 *shape = core->descriptor.indexed.shape;

	if (shape[VDAVINCI_COLUMN] == 1 && views->dst.type == views->src.type)
		return views->dst.size == 1 ? move_chosen_elements(core, views, gather, plane, 1) :
		       views->dst.size == 2 ? move_chosen_elements(core, views, gather, plane, 2) :
		       views->dst.size == 4 ? move_chosen_elements(core, views, gather, plane, 4) :
					      move_chosen_elements(core, views, gather, plane, 8);
	for (u32 row = 0; row < shape[VDAVINCI_ROW]; row++) {
		if (!move_chosen_row(core, views, gather, plane, row, false))
			return false;
	}
	return true;
}

/* Each row has records of its own, so the instruction runs again until all have found room. */
static noinline bool move_watched_rows(struct vd_core *core, const struct indexed_views *views,
				       bool gather, u32 planes, u32 rows)
{
	struct vd_watch *watch = core->watch;

	if (watch->rows_done)
		vd_watch_forget(core, VDAVINCI_ACCESS_READ);
	for (; watch->rows_done < planes * rows; watch->rows_done++) {
		if (watch->operand_count + 2 > VD_WATCH_OPERANDS) {
			core->stop = VD_STOP_YIELD;
			return false;
		}
		if (!move_chosen_row(core, views, gather, watch->rows_done / rows,
				     watch->rows_done % rows, true))
			return false;
	}
	watch->rows_done = 0;
	return true;
}

static __always_inline bool move_indexed(struct vd_core *core, bool gather)
{
	const struct vdavinci_indexed *move = &core->descriptor.indexed;
	u32 planes = vd_shape_is_empty(move->shape) ? 0 : move->shape[VDAVINCI_PLANE];
	u32 rows = move->shape[VDAVINCI_ROW];
	const u32 table[] = { planes, move->table_rows, move->shape[VDAVINCI_COLUMN] };
	struct indexed_views views;

	if (move->index.type != VDAVINCI_TYPE_I32 && move->index.type != VDAVINCI_TYPE_I64)
		return vd_tile_refuse(core, &move->index.type);
	if (!vd_tile_within(core, move->shape, VDAVINCI_MAX_TILE_ELEMENTS) ||
	    !vd_tile_resolve(core, &views.dst, &move->dst, gather ? move->shape : table,
			     VD_WRITE | VD_UNWATCHED) ||
	    !vd_tile_resolve(core, &views.src, &move->src, gather ? table : move->shape,
			     VD_UNWATCHED) ||
	    !vd_tile_resolve(core, &views.index, &move->index, (u32[]){ planes, rows, 1 }, VD_READ))
		return false;

	barrier_nospec();
	if (unlikely(core->watch))
		return move_watched_rows(core, &views, gather, planes, rows);
	for (u32 plane = 0; plane < planes; plane++) {
		if (!move_plane(core, &views, gather, plane))
			return false;
		core->budget -= 2 * (s64)rows;
		vd_allow_preemption();
	}
	return true;
}

bool vd_transfer_gather(struct vd_core *core)
{
	return move_indexed(core, true);
}

bool vd_transfer_scatter(struct vd_core *core)
{
	return move_indexed(core, false);
}
