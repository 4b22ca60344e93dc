/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Builds one level. The including file supplies, besides lanes.h:
 *
 *   LEVEL, LEVEL_NAME, LEVEL_FEATURES   its struct vd_simd
 *   PANEL_VECTORS                       the micro-kernel's width
 *   ZIP_LOW, ZIP_HIGH                   shuffle indices that interleave two vectors
 *   multiply_add()                      a * b + c, rounded once if the CPU can
 *   square_root()
 *   half_to_float(), float_to_half()
 *   stream_floats(), end_streaming()    aligned stores past the caches, and their fence
 *   widen_halves()                      zero extension
 *   PACKED_PAIRS, and if so add_pair_products()
 */
#include "chain.h"
#include "convert.h"
#include "matvec.h"
#include "micro_kernel.h"
#include "reduce.h"

const struct vd_simd LEVEL = {
	.name = LEVEL_NAME,
	.features = LEVEL_FEATURES,
	.lanes = LANES,
	.panel_width = PANEL_WIDTH,
	.packed_pairs = PACKED_PAIRS,
	.load = load,
	.store = store,
	.chain = chain,
	.reduce = reduce,
	.multiply = multiply,
	.multiply_pairs = multiply_pairs,
	.add_integers = add_integers,
	.add_rows = add_rows,
	.add_dots = add_dots,
};
