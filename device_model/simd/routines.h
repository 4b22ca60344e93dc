/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Builds one level. The including file supplies, besides lanes.h and the instructions that it can
 * use:
 *
 *   LEVEL, LEVEL_NAME, LEVEL_FEATURES   its struct vd_simd
 *   PANEL_VECTORS                       the micro-kernel's width
 *   multiply_add()                      a * b + c, rounded once if the CPU can
 *   ROUND_TO_EVEN()                     optional
 *   square_root()
 *   half_to_float(), float_to_half()
 *   stream_floats(), end_streaming()    aligned stores past the caches, and their fence
 *   widen_halves()                      zero extension
 *   WIDEN_BYTES()                       sign extension from memory; optional
 *   NARROW_TO_BYTES()                   stores numbers from 0 to 255; optional
 *   INTEGER_GROUP, add_integer_products()  sum + the products within each word: 2 of 16 bits, or
 *                                       4 bytes, of which those of b are unsigned
 *   PACKED_PAIRS, and if so add_pair_products()
 */
#include "convert.h"
#include "dense.h"
#include "depthwise.h"
#include "gather.h"
#include "integer.h"
#include "matvec.h"
#include "micro_kernel.h"
#include "recipes.h"
#include "scaled.h"
#include "shifts.h"
#include "sort.h"
#include "stencil.h"
#include "winograd.h"

const struct vd_simd LEVEL = {
	.name = LEVEL_NAME,
	.features = LEVEL_FEATURES,
	.lanes = LANES,
	.panel_width = PANEL_WIDTH,
	.integer_group = INTEGER_GROUP,
	.packed_pairs = PACKED_PAIRS,
	.load = load,
	.store = store,
	.copy_rows = copy_rows,
	.chain = chain,
	.integer_chain = integer_chain,
	.sort = sort_row,
	.stencil = stencil,
	.multiply = multiply,
	.multiply_windows = multiply_windows,
	.multiply_pairs = multiply_pairs,
	.multiply_integers = multiply_integers,
	.finish_integers = finish_integers,
	.multiply_by_shifts = multiply_by_shifts,
	.encode_shifts = encode_shifts,
	.gather_windows = gather_windows,
	.split_bytes = split_bytes,
	.dense = dense,
	.depthwise = depthwise,
	.winograd_in = winograd_in,
	.winograd_out = winograd_out,
	.add_rows = add_rows,
	.add_dots = add_dots,
	.scaled_dots = scaled_dots,
};
