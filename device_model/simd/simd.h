/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The arithmetic of the tile units. Each routine is written once, over a vector type, in the
 * headers that routines.h gathers. Each level's source file defines that type and includes them.
 * They may be called only under the FPU guard, with operands that have been checked.
 */
#ifndef VD_SIMD_H
#define VD_SIMD_H

#include "view.h"

/* Bounds over all levels. Scratch rows are padded to VD_MAX_LANES. */
#define VD_MAX_LANES 16
#define VD_MAX_PANEL_WIDTH 64
#define VD_STRIP_ROWS 6
#define VD_CHAIN_VECTORS 8
#define VD_REDUCTION_LANES 32
#define VD_SCALED_STREAMS 4
#define VD_SCALE_FLOATS 4096
#define VD_INTEGER_CHUNK 256
#define VD_SORT_BUCKETS 256
#define VD_CACHE_LINE 64

/* Element [r][c] is base[r * row_pitch + c / panel_width * panel_pitch + c % panel_width]. */
struct vd_panels {
	float *base;
	s64 row_pitch;
	s64 panel_pitch;
};

#define VD_STRIP_FLOATS (VD_CHAIN_VECTORS * VD_MAX_LANES)

struct vd_chain_scratch {
	float saved[VD_STRIP_FLOATS];
	float spilled[VD_STRIP_FLOATS];
	float immediate[VDAVINCI_MAX_STEPS][VD_STRIP_FLOATS];
	float repeated[1 + VDAVINCI_MAX_INPUTS][VD_STRIP_FLOATS]; /* a broadcast, or a short row */
	float end[VD_STRIP_FLOATS]; /* of a row, with a vector to spare on each side */
	float carry[VD_REDUCTION_LANES]; /* a row's partial results */
	s64 integers[VDAVINCI_ARG_INPUT3 + 2][VD_INTEGER_CHUNK];
};

/*
 * The views are binary32 rows; a source may also have a column stride of zero. A single row that is
 * reduced may come in pieces, each but the last a multiple of VD_REDUCTION_LANES.
 */
struct vd_chain_job {
	const struct vdavinci_chain *chain; /* may be NULL */
	struct vd_chain_scratch *scratch;
	u32 rows;
	u32 columns;
	u32 reduction;
	bool resume; /* from the last piece */
	bool streaming; /* past the caches */
	float *totals; /* gets each row's reduction so far */
	struct vd_view dst; /* may be absent */
	struct vd_view sources[1 + VDAVINCI_MAX_INPUTS]; /* the starting value, and the inputs */
};

/*
 * One row. Afterwards @ranks holds its ranks, and @places starts with the @count that come first.
 */
struct vd_sort {
	u32 columns;
	u32 count; /* not zero */
	bool floats, descending;
	s32 *ranks; /* at first the elements, as F32 or I32, padded to a vector */
	u16 *places, *spare; /* each with room for the row */
	u32 (*starts)[VD_SORT_BUCKETS]; /* for each byte of a rank */
};

/*
 * results[i] = the reduction over the taps of image[i + offset], in a sum each times its weight,
 * plus the bias.
 */
struct vd_stencil {
	u32 reduction;
	u32 taps;
	u32 count; /* is rounded up to VD_STRIP_FLOATS */
	const u32 *offsets;
	const float *bias;
	const float *weights;
	const float *image;
	float *results;
};

/* out = init + a * b, for at most VD_STRIP_ROWS rows. Columns are rounded up to whole vectors. */
struct vd_strip {
	u32 rows;
	u32 columns;
	u32 depth; /* in 32-bit words of a row of @a */
	struct vd_view a;
	struct vd_panels b;
	const u32 *b_offsets; /* for multiply_windows: where each row of @b starts */
	struct vd_view init; /* zero if it has no base */
	struct vd_view out; /* rows of any float type */
	/* For prefetching: whether a whole strip follows, and its A if that is worth fetching. */
	bool more_rows;
	struct vd_view ahead;
};

/* sums += a * b. @a and @sums are scratch rows; @b is a float type, in place. */
struct vd_matvec {
	struct vd_view a;
	struct vd_view b;
	struct vd_view sums;
	u32 m;
	u32 n;
	u32 k;
};

/*
 * The part of an epilogue that is done in registers: v += residual; and then out = clamp(v), or if
 * it is gated out = v * clamp(v * slope + offset).
 */
struct vd_tail {
	struct vd_view out; /* F32 or F16, with contiguous channels; or I32 for exact sums */
	struct vd_view residual; /* of the type of @out; absent if it has no base */
	bool clamps, gated;
	u32 low, high, slope, offset; /* the bits of floats that are not NaN */
};

/* A checked image of [rows][columns][channels], and the windows on it. */
struct vd_image {
	struct vd_view view;
	const struct vdavinci_window *axis;
	u32 channels;
	u32 fill;
};

/* Some of the terms of a window: @count of them, from a channel of a tap on. */
struct vd_terms {
	u32 tap_row;
	u32 tap_column;
	u32 channel;
	u32 count;
};

/* tail(init + a * b), for some pixels and whole vectors of outputs. */
struct vd_dense {
	u32 rows;
	u32 columns;
	u32 depth; /* in 32-bit words of a row of @a */
	u32 type; /* of the weights; VD_TYPE_I8_GROUP if @a is integers too */
	const u8 *a;
	s64 a_pitch;
	bool fetches_a; /* it is not in the cache yet */
	const u8 *b;
	s64 panel_pitch;
	const u8 *init; /* zero if NULL */
	s64 init_pitch;
	const u8 *scale; /* may be NULL */
	struct vd_tail tail;
	/* Each strip prefetches a share of the next weights, and moves @next_b on. */
	const u8 *next_b;
	s64 next_panel_pitch;
	u32 next_share; /* bytes of each panel */
	u32 next_step; /* the same, for each two words of depth */
};

/* One row of a depthwise layer's outputs, or of a Winograd transform's tiles. */
struct vd_line {
	struct vd_image image;
	u32 row;
	u32 columns; /* pixels; tiles for WINOGRAD_IN */
	u32 rows; /* of pixels, for WINOGRAD_OUT */
	struct vd_view weights; /* without a base, the windows' greatest is taken */
	struct vd_view tiles; /* from this row's first */
	const u8 *bias; /* may be NULL */
	const u8 *zeros; /* for each channel */
	struct vd_tail tail;
};

struct vd_simd {
	const char *name;
	u32 features; /* enum vd_cpu_feature that it needs */
	u32 lanes;
	u32 panel_width;
	u32 integer_group; /* I8 in a word of multiply_integers: 2 or 4 */
	bool packed_pairs; /* multiply_pairs takes two BF16 in a word, not one float each */

	/* To binary32, with zeros up to a whole vector; and back from binary32 rows. */
	void (*load)(const struct vd_panels *dst, const struct vd_view *src, u32 rows, u32 columns);
	void (*store)(const struct vd_view *dst, const struct vd_view *src, u32 rows, u32 columns);

	/*
	 * To dense rows, from dense ones or from every other word of at least two vectors. Where
	 * they overlap, the result is any.
	 */
	void (*copy_rows)(const struct vd_view *dst, const struct vd_view *src, u32 rows,
			  u32 columns);

	void (*chain)(const struct vd_chain_job *job);
	/* Its views have any integer type and strides. */
	void (*integer_chain)(const struct vd_chain_job *job, const struct vd_view *reduced);
	void (*sort)(const struct vd_sort *job);
	void (*stencil)(const struct vd_stencil *job);

	void (*multiply)(const struct vd_strip *strip);
	void (*multiply_windows)(const struct vd_strip *strip);
	void (*multiply_pairs)(const struct vd_strip *strip);
	/* These sum into I32. The second of each pair goes over B once it has been staged. */
	void (*multiply_integers)(const struct vd_strip *strip);
	void (*finish_integers)(float *b, u32 count);
	void (*multiply_by_shifts)(const struct vd_strip *strip, bool with_rest);
	bool (*encode_shifts)(float *weights, u32 count, u32 flags);
	/* As binary32, or as bytes with zeros after them. It may write a vector beyond. */
	void (*gather_windows)(const struct vd_view *to, const struct vd_image *image, u32 row,
			       u32 column, u32 pixels, const struct vd_terms *terms);
	/*
	 * For an integer_group of 2: widens the even bytes of a row of I8 or U8, and then the odd
	 * ones.
	 */
	void (*split_bytes)(const struct vd_view *to, const struct vd_view *from, u32 rows,
			    u32 words);
	void (*dense)(struct vd_dense *job);
	void (*depthwise)(const struct vd_line *line);
	void (*winograd_in)(const struct vd_line *line);
	void (*winograd_out)(const struct vd_line *line);
	void (*add_rows)(const struct vd_matvec *job); /* the rows of b are contiguous */
	void (*add_dots)(const struct vd_matvec *job); /* its columns are */
	/* Sets the sums. @b has a row for each; @scratch holds VD_SCALE_FLOATS and a vector. */
	void (*scaled_dots)(const struct vd_matvec *job, const struct vd_view *scale,
			    float *scratch);
};

extern const struct vd_simd vd_simd_baseline, vd_simd_avx2, vd_simd_avx512, vd_simd_avx512_bf16;

/* For a message that refuses another name. */
extern const char vd_simd_names[];

/* The named level, or the best one for NULL. NULL if this CPU cannot run it. */
const struct vd_simd *vd_simd_find(const char *name);

static inline struct vd_panels vd_simd_plain_rows(const struct vd_simd *simd,
						  const struct vd_view *rows)
{
	return (struct vd_panels){ (float *)rows->base, rows->stride[VDAVINCI_ROW] / 4,
				   simd->panel_width };
}

static inline void vd_simd_load_rows(const struct vd_simd *simd, const struct vd_view *dst,
				     const struct vd_view *src, u32 rows, u32 columns)
{
	struct vd_panels panels = vd_simd_plain_rows(simd, dst);

	simd->load(&panels, src, rows, columns);
}

#endif
