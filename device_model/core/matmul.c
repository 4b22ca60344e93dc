// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * One plane of a MATMUL: the loops around the micro-kernel. B is packed into panels that stay in
 * L2. A and the output are used in place where they are binary32 rows, and staged otherwise.
 */
#include "cube.h"

#define MAX_DIRECT_B_PITCH (64 * sizeof(float))

enum mode { FLOATS, PAIRS, INTEGERS, SHIFTS };

struct matmul {
	struct vd_core *core;
	const struct vd_product *product;
	enum mode mode; /* PAIRS is BF16 by BF16 */
	bool packed_pairs; /* and the micro-kernel takes two of them in a word */
	struct vd_strip strip;
};

static struct vd_panels panels_at(struct vd_panels panels, enum vdavinci_axis axis, u32 index)
{
	panels.base += axis == VDAVINCI_ROW ? index * panels.row_pitch : index;
	return panels;
}

/* Loads @words along @k_axis and @across along the other. */
static void load_along(const struct matmul *job, struct vd_panels dst, const struct vd_view *src,
		       enum vdavinci_axis k_axis, u32 words, u32 across)
{
	if (k_axis == VDAVINCI_ROW)
		job->core->simd->load(&dst, src, words, across);
	else
		job->core->simd->load(&dst, src, across, words);
}

static struct vd_view as_pairs(struct vd_view view, enum vdavinci_axis k_axis)
{
	bool adjacent = view.stride[k_axis] == sizeof(u16);

	view.type = adjacent ? VDAVINCI_TYPE_F32 : VD_TYPE_BF16_PAIR;
	view.size = adjacent ? sizeof(float) : sizeof(u16);
	view.stride[VD_PARTNER] = view.stride[k_axis];
	view.stride[k_axis] *= 2;
	return view;
}

/* The word for the last elements along k, which do not fill one. */
static void stage_ragged_word(const struct matmul *job, struct vd_panels dst,
			      const struct vd_view *src, enum vdavinci_axis k_axis, u32 across)
{
	u32 group = job->core->simd->integer_group, width = job->core->simd->panel_width,
	    bits = 32 / group;
	u32 k = job->product->k, whole = k / group;

	for (u32 i = 0; i < across; i++) {
		u32 row = k_axis == VDAVINCI_ROW ? whole : i,
		    column = k_axis == VDAVINCI_ROW ? i : whole, word = 0;
		const u8 *first =
			src->base +
			i * src->stride[k_axis == VDAVINCI_ROW ? VDAVINCI_COLUMN : VDAVINCI_ROW];

		for (u32 member = whole * group; member < k; member++)
			word |= ((u32)READ_AS(s8, first + member * src->stride[k_axis]) &
				 ((1U << bits) - 1))
				<< member % group * bits;
		WRITE_AS(u32,
			 dst.base + row * dst.row_pitch + column / width * dst.panel_pitch +
				 column % width,
			 word);
	}
}

static void stage_integers(const struct matmul *job, struct vd_panels dst,
			   const struct vd_view *src, enum vdavinci_axis k_axis, u32 across)
{
	u32 group = job->core->simd->integer_group;
	struct vd_view view = *src;

	view.type = src->stride[k_axis] == 1 ? VD_TYPE_I8_ADJACENT : VD_TYPE_I8_GROUP;
	view.size = src->stride[k_axis] == 1 ? group : 1;
	view.stride[VD_PARTNER] = src->stride[k_axis];
	view.stride[k_axis] *= group;
	load_along(job, dst, &view, k_axis, job->product->k / group, across);
	if (job->product->k % group)
		stage_ragged_word(job, dst, src, k_axis, across);
}

static void stage(const struct matmul *job, struct vd_panels dst, const struct vd_view *src,
		  enum vdavinci_axis k_axis, u32 across)
{
	static const u32 zero;
	u32 k = job->product->k, whole = job->packed_pairs ? k / 2 : k;
	struct vd_view view = job->packed_pairs ? as_pairs(*src, k_axis) : *src;

	if (job->mode == INTEGERS) {
		stage_integers(job, dst, src, k_axis, across);
		return;
	}
	load_along(job, dst, &view, k_axis, whole, across);
	if (job->mode != PAIRS || k % 2 == 0)
		return;

	/* The partner of an odd last element is zero. */
	view = (struct vd_view){ .base = (u8 *)&zero, .type = VDAVINCI_TYPE_F32, .size = 4 };
	if (job->packed_pairs) {
		view = *src;
		view.base += (k - 1) * view.stride[k_axis];
		view.type = VD_TYPE_BF16_ALONE;
	}
	load_along(job, panels_at(dst, k_axis, whole), &view, k_axis, 1, across);
}

static bool is_staged(const struct vd_staged_b *staged, const struct vd_staged_b *wanted)
{
	return staged->k == wanted->k && staged->n == wanted->n && staged->mode == wanted->mode &&
	       staged->flags == wanted->flags &&
	       !memcmp(&staged->source, &wanted->source, sizeof(wanted->source));
}

static void prepare_b(struct matmul *job, u32 column, u32 columns)
{
	struct vd_view b = vd_view_at(&job->product->b, 0, 0, column);
	struct vd_staged_b wanted = { b, job->product->k, columns, job->mode,
				      job->core->descriptor.cube.flags &
					      VDAVINCI_CUBE_SHIFT_PATTERNS };
	struct vd_core *core = job->core;
	u32 width = core->simd->panel_width;

	if (vd_view_is_float_rows(&b) && (u64)b.stride[VDAVINCI_ROW] <= MAX_DIRECT_B_PITCH &&
	    columns % VD_MAX_LANES == 0) {
		job->strip.b =
			(struct vd_panels){ (float *)b.base, b.stride[VDAVINCI_ROW] / 4, width };
		return;
	}

	job->strip.b = (struct vd_panels){ core->scratch->b, width, (s64)job->strip.depth * width };
	if (is_staged(&core->staged_b, &wanted))
		return;
	stage(job, job->strip.b, &b, VDAVINCI_ROW, columns);
	if (job->mode == INTEGERS)
		core->simd->finish_integers(core->scratch->b,
					    job->strip.depth * ALIGN(columns, width));
	for (u32 done = 0; job->mode == SHIFTS && done < columns; done += width) {
		for (size_t row = 0; row < job->strip.depth; row++)
			wanted.with_rest |= core->simd->encode_shifts(
				core->scratch->b + (size_t)done * job->strip.depth + row * width,
				min(width, columns - done), wanted.flags);
	}
	core->staged_b = wanted;
}

static struct vd_view prepare_a(const struct matmul *job, u32 row, u32 rows)
{
	struct vd_view a = vd_view_at(&job->product->a, 0, row, 0), staged;

	if (job->packed_pairs && job->product->k % 2 == 0 && vd_view_is_dense(&a))
		return as_pairs(a, VDAVINCI_COLUMN);
	if (vd_view_is_float_rows(&a))
		return a;

	staged = vd_float_view(job->core->scratch->a, ALIGN(job->strip.depth, 32) + 16);
	stage(job, vd_simd_plain_rows(job->core->simd, &staged), &a, VDAVINCI_COLUMN, rows);
	return staged;
}

static void multiply_strip(struct matmul *job, u32 row, u32 column, u32 columns)
{
	const struct vd_product *product = job->product;
	const struct vd_simd *simd = job->core->simd;
	struct vd_view sums = vd_float_view(job->core->scratch->sums, ALIGN(columns, VD_MAX_LANES));
	struct vd_view init = vd_view_at(&product->init, 0, row, column);
	struct vd_view out = vd_view_at(&product->epilogue.dst, 0, row, column);
	struct vd_strip *strip = &job->strip;
	bool integers = job->mode >= INTEGERS;
	/* The micro-kernel moves whole vectors only. */
	bool whole = !(columns & (simd->lanes - 1));
	bool direct = whole && vd_view_is_dense(&out) && !product->epilogue.chain &&
		      (integers ? out.type == VDAVINCI_TYPE_I32 : vd_type_is_float(out.type));

	strip->out = direct ? out : sums;
	/* Integer sums are moved as bits. */
	if (integers && init.type)
		init.type = VDAVINCI_TYPE_F32;
	strip->init = init;
	if (init.type && !(whole && vd_view_is_float_rows(&init))) {
		vd_simd_load_rows(simd, &sums, &init, strip->rows, columns);
		strip->init = sums;
	}

	if (job->mode == FLOATS)
		simd->multiply(strip);
	else if (job->mode == PAIRS)
		simd->multiply_pairs(strip);
	else if (job->mode == INTEGERS)
		simd->multiply_integers(strip);
	else
		simd->multiply_by_shifts(strip, job->core->staged_b.with_rest);

	if (integers)
		sums.type = VDAVINCI_TYPE_I32;
	if (!direct)
		vd_product_finish(job->core, product, &sums, row, column, strip->rows, columns);
}

/* Names the rows of A that will be read after those that start at @row. */
static void look_ahead(struct matmul *job, u32 row)
{
	const struct vd_product *product = job->product;
	struct vd_strip *strip = &job->strip;

	strip->more_rows = row + 2 * VD_STRIP_ROWS <= product->m;
	strip->ahead.base = NULL;
	if (strip->more_rows && vd_view_is_dense(&product->a)) {
		strip->ahead = vd_view_at(&product->a, 0, row + VD_STRIP_ROWS, 0);
		strip->ahead.stride[VDAVINCI_COLUMN] *= job->mode == INTEGERS ?
								job->core->simd->integer_group :
								1U + job->packed_pairs;
	}
}

static void multiply_block(struct matmul *job, u32 column, u32 columns)
{
	const struct vd_product *product = job->product;
	u32 group = vd_view_is_transposed(&product->a) ? VD_A_ROWS : VD_STRIP_ROWS;

	prepare_b(job, column, columns);
	job->strip.columns = columns;
	for (u32 first = 0; first < product->m; first += group) {
		u32 rows = min(group, product->m - first);
		struct vd_view a = prepare_a(job, first, rows);

		for (u32 row = 0; row < rows; row += VD_STRIP_ROWS) {
			job->strip.a = vd_view_at(&a, 0, row, 0);
			job->strip.rows = min_t(u32, VD_STRIP_ROWS, rows - row);
			look_ahead(job, first + row);
			multiply_strip(job, first + row, column, columns);
			vd_allow_preemption();
		}
	}
}

static enum mode mode_of(const struct vdavinci_cube *cube)
{
	if (cube->a.type == VDAVINCI_TYPE_I8)
		return cube->flags & VDAVINCI_CUBE_SHIFTS ? SHIFTS : INTEGERS;
	return cube->a.type == VDAVINCI_TYPE_BF16 && cube->b.type == VDAVINCI_TYPE_BF16 ? PAIRS :
											  FLOATS;
}

void vd_matmul_plane(struct vd_core *core, const struct vd_product *product)
{
	struct matmul job = { .core = core,
			      .product = product,
			      .mode = mode_of(&core->descriptor.cube) };
	u32 depth = job.mode == PAIRS ? ALIGN(product->k, 2) : product->k, block;

	job.packed_pairs = job.mode == PAIRS && core->simd->packed_pairs;
	job.strip.depth = job.mode == INTEGERS ? DIV_ROUND_UP(depth, core->simd->integer_group) :
						 depth >> job.packed_pairs;
	block = VD_B_FLOATS / max(job.strip.depth, 1U);
	block = min_t(u32, ALIGN_DOWN(block, VD_MAX_PANEL_WIDTH), VD_MAX_STRIP_COLUMNS);

	for (u32 column = 0; column < product->n; column += block)
		multiply_block(&job, column, min(block, product->n - column));
}
