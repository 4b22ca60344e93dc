/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* I8 products in which shifts and adds stand for the multiplies. */
#ifndef VD_SHIFTS_H
#define VD_SHIFTS_H

#include "convert.h"

enum { VD_TERM_SHIFT = 0xf, VD_TERM_NEGATIVE = 0x10, VD_TERM_PRESENT = 0x20 };

/* (x << count) with a sign, or zero; a byte of a code says which. */
static __always_inline vword shifted(vword x, vint term)
{
	vword negative = (vword)((term & VD_TERM_NEGATIVE) != 0);

	return (((x << (vword)(term & VD_TERM_SHIFT)) & (vword)((term & VD_TERM_PRESENT) != 0)) ^
		negative) -
	       negative;
}

/*
 * @a is binary32 rows, and @b holds a code for each weight: two terms, and what is left to
 * multiply.
 */
static void multiply_by_shifts(const struct vd_strip *strip, bool with_rest)
{
	for (u32 column = 0; column < strip->columns; column += LANES) {
		const float *b = panel_column(&strip->b, column);
		vword sums[VD_STRIP_ROWS] = {};

		for (u32 k = 0; k < strip->depth; k++, b += strip->b.row_pitch) {
			vint code = READ_AS(vint, b);

			for (u32 row = 0; row < strip->rows; row++) {
				vword x = (vword)splat_bits(
					(s32)READ_AS(float, vd_view_at(&strip->a, 0, row, k).base));

				sums[row] += shifted(x, code) + shifted(x, code >> 8);
				if (with_rest)
					sums[row] += x * (vword)(code >> 16);
			}
		}
		for (u32 row = 0; row < strip->rows; row++) {
			if (strip->init.base)
				sums[row] += READ_AS(vword,
						     vd_view_at(&strip->init, 0, row, column).base);
			WRITE_AS(vword, vd_view_at(&strip->out, 0, row, column).base, sums[row]);
		}
	}
}

static u32 term_code(s32 term)
{
	return term ? VD_TERM_PRESENT | (term < 0 ? VD_TERM_NEGATIVE : 0) | __builtin_ctz(term) : 0;
}

/* Turns @count staged weights into codes. True if any has no pattern. */
static bool encode_shifts(float *weights, u32 count, u32 flags)
{
	bool with_rest = false;

	for (u32 i = 0; i < count; i++) {
		s32 weight = (s32)weights[i], first, second;
		bool split = vdavinci_split_weight(weight, flags, &first, &second);

		WRITE_AS(u32, &weights[i],
			 split ? term_code(first) | term_code(second) << 8 : (u32)weight << 16);
		with_rest |= !split;
	}
	return with_rest;
}

#endif
