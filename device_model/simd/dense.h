/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The micro-kernel for packed weights. */
#ifndef VD_SIMD_DENSE_H
#define VD_SIMD_DENSE_H

#include "micro_kernel.h"
#include "tail.h"

/* Bytes of one output's weights, for one word of depth. */
#define WEIGHT_SIZE(type) ((type) == VD_TYPE_I8_GROUP ? sizeof(u32) : vdavinci_type_size(type))

static __always_inline s64 weight_offset(size_t column, s64 panel_pitch, u32 type)
{
	return (s64)(column / VDAVINCI_PANEL) * panel_pitch +
	       (s64)(column % VDAVINCI_PANEL * WEIGHT_SIZE(type));
}

typedef vfloat sums_t[VD_STRIP_ROWS][VD_TAIL_VECTORS];

static __always_inline vfloat add_weighted(vfloat weights, vfloat term, vfloat sum, u32 type)
{
	if (type == VD_TYPE_I8_GROUP)
		return add_products(weights, term, sum, INTEGER_PRODUCTS);
#if LANES >= 8 && defined(__FMA__)
	/* Left to choose among the instruction's forms here, a compiler spills some sums. */
	asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(weights), "v"(term));
	return sum;
#else
	return multiply_add(weights, term, sum);
#endif
}

static __always_inline void add_dense_products(sums_t sums, const u8 *a, s64 a_pitch, const u8 *b,
					       s64 panel_pitch, u32 rows, u32 vectors, u32 type)
{
	vfloat weights[PANEL_VECTORS];

	UNROLL
	for (size_t v = 0; v < vectors; v++)
		weights[v] = read_vector(b + weight_offset(v * LANES, panel_pitch, type),
					 type == VD_TYPE_I8_GROUP ? VDAVINCI_TYPE_F32 : type, 0);
	UNROLL
	for (u32 r = 0; r < rows; r++) {
		vfloat term = splat_from(a + r * a_pitch);

		UNROLL
		for (u32 v = 0; v < vectors; v++)
			sums[r][v] = add_weighted(weights[v], term, sums[r][v], type);
	}
}

static __always_inline void finish_tile(const struct vd_dense *job, sums_t values, u32 row,
					u32 column, u32 pixels, u32 vectors, bool integers)
{
	const struct vd_tail *tail = &job->tail;

	if (tail->out.type == VDAVINCI_TYPE_I32) {
		u8 *out = vd_view_at(&tail->out, 0, row, column).base;
		s64 pitch = tail->out.stride[VDAVINCI_ROW];

		EACH_VECTOR(store_floats(out + p * pitch + i * sizeof(vfloat), *value));
		return;
	}
	if (integers)
		EACH_VECTOR(*value = __builtin_convertvector((vint)*value, vfloat));
	if (job->scale)
		EACH_VECTOR(*value *=
			    load_floats(job->scale + (column + i * LANES) * sizeof(float)));
	WITH_LAYER_TYPE(tail->out.type, finish_pixels, tail, values, pixels, vectors, VDAVINCI_ROW,
			0, row, column);
}

/* These arrive while the tile is being summed. */
static __always_inline void prefetch_tile(const struct vd_view *view, u32 row, u32 column, u32 rows,
					  u32 vectors)
{
	const u8 *first = vd_view_at(view, 0, row, column).base;

	UNROLL
	for (u32 r = 0; r < rows; r++) {
		UNROLL
		for (size_t done = 0; done < vectors * sizeof(vfloat); done += VD_CACHE_LINE)
			__builtin_prefetch(first + r * view->stride[VDAVINCI_ROW] + done);
	}
}

static __always_inline void dense_tile(const struct vd_dense *job, u32 row, u32 column, u32 pixels,
				       u32 vectors, u32 type)
{
	const size_t b_pitch = VDAVINCI_PANEL * WEIGHT_SIZE(type), next_step = job->next_step;
	const s64 a_pitch = job->a_pitch, panel_pitch = job->panel_pitch,
		  next_pitch = job->next_panel_pitch;
	const u8 *a = job->a + row * a_pitch, *pairs_end = a + job->depth / 2 * sizeof(u32[2]);
	const u8 *b = job->b + weight_offset(column, panel_pitch, type);
	const u8 *next = job->next_b + column / VDAVINCI_PANEL * next_pitch;
	sums_t values;

	if (job->init)
		EACH_VECTOR(*value = load_floats(job->init + (row + p) * job->init_pitch +
						 (column + i * LANES) * sizeof(float)));
	else
		EACH_VECTOR(*value = (vfloat){});
	prefetch_tile(&job->tail.out, row, column, pixels, vectors);
	if (job->tail.residual.base)
		prefetch_tile(&job->tail.residual, row, column, pixels, vectors);

	for (; a < pairs_end; a += sizeof(u32[2]), b += 2 * b_pitch, next += next_step) {
		UNROLL
		for (s64 panel = 0; panel * VDAVINCI_PANEL < (s64)vectors * LANES; panel++)
			__builtin_prefetch(next + panel * next_pitch, 0, 2);
		add_dense_products(values, a, a_pitch, b, panel_pitch, pixels, vectors, type);
		add_dense_products(values, a + sizeof(u32), a_pitch, b + b_pitch, panel_pitch,
				   pixels, vectors, type);
	}
	if (job->depth % 2)
		add_dense_products(values, a, a_pitch, b, panel_pitch, pixels, vectors, type);
	finish_tile(job, values, row, column, pixels, vectors, type == VD_TYPE_I8_GROUP);
}

/* Before each tile, it prefetches @share bytes of each row of the next strip's A. */
static __always_inline void dense_strip(const struct vd_dense *job, u32 row, u32 share, u32 rows,
					u32 type)
{
	u32 vectors = DIV_ROUND_UP(job->columns, LANES), column = 0, fetched = 0;

	for (u32 wanted = share; vectors >= PANEL_VECTORS;
	     vectors -= PANEL_VECTORS, column += PANEL_WIDTH, wanted += share) {
		for (; fetched < wanted; fetched += VD_CACHE_LINE)
			prefetch_rows(job->a + (row + rows) * job->a_pitch + fetched, job->a_pitch);
		dense_tile(job, row, column, rows, PANEL_VECTORS, type);
	}
	if (PANEL_VECTORS > 2 && vectors >= 2) {
		dense_tile(job, row, column, rows, 2, type);
		column += 2 * LANES;
	}
	if (vectors % 2)
		dense_tile(job, row, column, rows, 1, type);
}

static __always_inline void dense_strips(struct vd_dense *job, u32 type)
{
	const u32 share = job->fetches_a ? job->depth * sizeof(u32) /
						   DIV_ROUND_UP(job->columns, PANEL_WIDTH) :
					   0;

	for (u32 row = 0, rows; row < job->rows; row += rows, job->next_b += job->next_share) {
		u32 left = job->rows - row;

		/* Two strips of five keep the multipliers busy, where six and one would not. */
		rows = left > 3 * VD_STRIP_ROWS ?
			       VD_STRIP_ROWS :
			       DIV_ROUND_UP(left, DIV_ROUND_UP(left, VD_STRIP_ROWS));
		/* clang-format off */
		switch (rows) {
		case 1: dense_strip(job, row, 0, 1, type); break;
		case 2: dense_strip(job, row, 0, 2, type); break;
		case 3: dense_strip(job, row, 0, 3, type); break;
		case 4: dense_strip(job, row, 0, 4, type); break;
		case 5: dense_strip(job, row, left > 2 * VD_STRIP_ROWS ? share : 0, 5, type); break;
		default: dense_strip(job, row, left >= 2 * VD_STRIP_ROWS ? share : 0, VD_STRIP_ROWS, type);
		}
		/* clang-format on */
	}
}

#define DENSE_OF(name, type)                            \
	static noinline void name(struct vd_dense *job) \
	{                                               \
		dense_strips(job, type);                \
	}

DENSE_OF(dense_floats, VDAVINCI_TYPE_F32)
DENSE_OF(dense_halves, VDAVINCI_TYPE_F16)
DENSE_OF(dense_brain_floats, VDAVINCI_TYPE_BF16)
DENSE_OF(dense_bytes, VDAVINCI_TYPE_I8)
DENSE_OF(dense_integers, VD_TYPE_I8_GROUP)

static void dense(struct vd_dense *job)
{
	if (job->type == VDAVINCI_TYPE_F32)
		dense_floats(job);
	else if (job->type == VDAVINCI_TYPE_F16)
		dense_halves(job);
	else if (job->type == VDAVINCI_TYPE_BF16)
		dense_brain_floats(job);
	else if (job->type == VDAVINCI_TYPE_I8)
		dense_bytes(job);
	else
		dense_integers(job);
}

#endif
