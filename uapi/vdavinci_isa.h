/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The AI core: its scalar unit, its memory map and its tile instructions.
 *
 * Rules for growth. A descriptor never changes size or meaning. New behaviour takes a new
 * opcode, a new enumerator, or a field that is padding today. The device faults on anything that
 * it does not know, non-zero padding included, so a kernel is never misread.
 */
#ifndef VDAVINCI_ISA_H
#define VDAVINCI_ISA_H

#ifdef __linux__
#include <linux/types.h>
#else
#include <stdint.h>
typedef uint8_t __u8;
typedef uint16_t __u16;
typedef uint32_t __u32;
typedef uint64_t __u64;
typedef int64_t __s64;
#endif

/* A device runs code built for its own version and for every earlier one. */
#define VDAVINCI_ISA_VERSION 4

/**
 * DOC: Scalar unit
 *
 * RV64IMFD, little-endian, without compressed instructions, CSRs or exception flags. Arithmetic
 * rounds to nearest, ties to even; only conversions to and from integers take another static
 * rounding mode. Loads and stores may be misaligned. ECALL and EBREAK fault.
 *
 * A block starts with every register zero, except:
 *
 *   a0  the address of the block's own, writable copy of the launch's arguments: STATIC_BASE,
 *       less their size rounded up to 64
 *   sp  just below that copy
 *   tp  the block's index
 *   gp  the launch's block count
 *   ra  VDAVINCI_RETURN_ADDRESS. A jump there ends the block.
 *
 * Blocks run in any order, perhaps one at a time, so one must never wait for another.
 */

/**
 * DOC: Memory map
 *
 * Addresses below VDAVINCI_ADDRESS_LIMIT are the client's device address space. The core's own
 * windows lie where no host pointer can:
 *
 *   CODE_BASE    instructions, execute-only
 *   CONST_BASE   constants, read-only
 *   STATIC_BASE  static variables, set to their initial values for each block
 *
 * Local memory is one window, of the chip's size, that ends with the static variables. The
 * arguments and then the stack lie below STATIC_BASE, so a stack overflow leaves the window.
 */
#define VDAVINCI_ADDRESS_LIMIT (1ULL << 56)
#define VDAVINCI_CODE_BASE 0xffffffff80000000ULL
#define VDAVINCI_CONST_BASE 0xffffffff90000000ULL
#define VDAVINCI_STATIC_BASE 0xffffffffa0000000ULL
#define VDAVINCI_RETURN_ADDRESS (VDAVINCI_CODE_BASE - 4)

/**
 * DOC: Tile instructions
 *
 * R-type instructions in the custom-0 opcode. funct3 is the unit, funct7 the operation, and rs1
 * holds the address of a descriptor. rd is x0, and so is rs2 unless stated otherwise.
 *
 * The unit copies the descriptor and checks it, with the bounds of every operand, before it
 * writes anything. The work is complete when the next instruction starts. A shape that holds a
 * zero does no work and touches no memory.
 *
 * An output may be exactly the same view as an input. After any other overlap its contents are
 * unspecified. Planes are processed in ascending order, so a plane may read what an earlier one
 * wrote.
 *
 * Results do not depend on the host, except that a CPU without FMA rounds each product. A NaN
 * that a unit computes is the positive quiet one.
 */
#define VDAVINCI_TILE_OPCODE 0x0b

enum vdavinci_unit {
	VDAVINCI_UNIT_SCALAR = 0,
	VDAVINCI_UNIT_TRANSFER = 1,
	VDAVINCI_UNIT_VECTOR = 2,
	VDAVINCI_UNIT_CUBE = 3,
};

/* Appends rs2 bytes at address rs1 to the stream's log, as one record. */
#define VDAVINCI_SCALAR_LOG 0
#define VDAVINCI_TRANSFER_COPY 0 /* struct vdavinci_copy */
#define VDAVINCI_TRANSFER_GATHER 1 /* struct vdavinci_indexed */
#define VDAVINCI_TRANSFER_SCATTER 2 /* struct vdavinci_indexed */
#define VDAVINCI_VECTOR_MAP 0 /* struct vdavinci_vector */
#define VDAVINCI_VECTOR_STENCIL 1 /* struct vdavinci_stencil */
#define VDAVINCI_VECTOR_DEPTHWISE 2 /* struct vdavinci_layer */
#define VDAVINCI_VECTOR_WINOGRAD_IN 3 /* struct vdavinci_layer */
#define VDAVINCI_VECTOR_WINOGRAD_OUT 4 /* struct vdavinci_layer */
#define VDAVINCI_VECTOR_SORT 5 /* struct vdavinci_sort */
#define VDAVINCI_CUBE_MATMUL 0 /* struct vdavinci_cube */
#define VDAVINCI_CUBE_MATVEC 1 /* struct vdavinci_cube */
#define VDAVINCI_CUBE_SCALED_MATVEC 2 /* struct vdavinci_scaled */
#define VDAVINCI_CUBE_CONVOLVE 3 /* struct vdavinci_stencil */
#define VDAVINCI_CUBE_DENSE 4 /* struct vdavinci_layer */

/* An instruction cannot be abandoned, so its work is capped. */
#define VDAVINCI_MAX_LOG_RECORD 1024 /* bytes */
#define VDAVINCI_MAX_TILE_ELEMENTS (1 << 16) /* the shape of a transfer or vector instruction */
#define VDAVINCI_MAX_CUBE_ELEMENTS (1 << 20) /* each of a, b and out, over all planes */
#define VDAVINCI_MAX_CUBE_MACS (1 << 25) /* planes * m * n * k */
#define VDAVINCI_MAX_CUBE_PLANES 4096
#define VDAVINCI_MAX_MATMUL_K 1024
#define VDAVINCI_MAX_MATVEC_M 4
#define VDAVINCI_MAX_MATVEC_N 8192
#define VDAVINCI_MAX_MATVEC_K 16384

/*
 * Units convert through binary32. Conversion to a float rounds to nearest, ties to even.
 * Conversion to an integer truncates and saturates, and NaN gives 0.
 */
enum vdavinci_type {
	VDAVINCI_TYPE_NONE = 0,
	VDAVINCI_TYPE_F32 = 1,
	VDAVINCI_TYPE_F16 = 2,
	VDAVINCI_TYPE_BF16 = 3,
	VDAVINCI_TYPE_I8 = 4,
	VDAVINCI_TYPE_U8 = 5,
	VDAVINCI_TYPE_I32 = 6,
	VDAVINCI_TYPE_I64 = 7,
	VDAVINCI_TYPE_I16 = 8,
	VDAVINCI_TYPE_BOOL = 9, /* a byte, read and written as 0 or 1 */
	VDAVINCI_TYPE_I4_LOW = 10, /* the low half of a byte, signed; only read */
	VDAVINCI_TYPE_I4_HIGH = 11,
};

/* Bytes in one element; 0 for a type that has none. */
static inline __u32 vdavinci_type_size(__u32 type)
{
	switch (type) {
	case VDAVINCI_TYPE_I8:
	case VDAVINCI_TYPE_U8:
	case VDAVINCI_TYPE_BOOL:
	case VDAVINCI_TYPE_I4_LOW:
	case VDAVINCI_TYPE_I4_HIGH:
		return 1;
	case VDAVINCI_TYPE_F16:
	case VDAVINCI_TYPE_BF16:
	case VDAVINCI_TYPE_I16:
		return 2;
	case VDAVINCI_TYPE_F32:
	case VDAVINCI_TYPE_I32:
		return 4;
	case VDAVINCI_TYPE_I64:
		return 8;
	default:
		return 0;
	}
}

/* The index of a shape or of a stride. */
enum vdavinci_axis {
	VDAVINCI_PLANE = 0,
	VDAVINCI_ROW = 1,
	VDAVINCI_COLUMN = 2,
};

#define VDAVINCI_AXES 3

/* A hint for an output: it is part of more than the caches hold, so it may as well bypass them. */
#define VDAVINCI_OPERAND_STREAMING (1U << 0)

/**
 * struct vdavinci_operand - a strided view of local, constant or device memory
 * @address: element [0][0][0], aligned to the element's size
 * @stride: in elements; may be zero or negative
 * @type: enum vdavinci_type. An absent operand is zero throughout.
 * @flags: VDAVINCI_OPERAND_*
 *
 * All elements must lie in one window or binding, or in blocks that are bound end to end.
 */
struct vdavinci_operand {
	__u64 address;
	__s64 stride[VDAVINCI_AXES];
	__u32 type;
	__u32 flags;
};

/**
 * struct vdavinci_copy - copy, convert, transpose, pack, pad or fill
 * @shape: of @dst
 * @pad: must be zero
 * @before: elements of padding at the start of each axis
 * @after: the same at its end
 * @fill: the bits of a padding element, in the type of @dst
 * @dst: the output
 * @src: of shape @shape - @before - @after. If absent, all of @dst is padding.
 *
 * Between operands of one type, every bit is kept; and two single contiguous rows may overlap.
 */
struct vdavinci_copy {
	__u32 shape[VDAVINCI_AXES];
	__u32 pad;
	__u32 before[VDAVINCI_AXES];
	__u32 after[VDAVINCI_AXES];
	__u64 fill;
	struct vdavinci_operand dst;
	struct vdavinci_operand src;
};

/**
 * struct vdavinci_indexed - move rows that an index chooses
 * @shape: of the operand that is not indexed
 * @table_rows: rows of the indexed one. An index outside them faults; earlier rows have moved.
 * @dst: the output
 * @src: the input
 * @index: I32 or I64, of shape [planes][rows][1]
 *
 * GATHER sets dst[p][r] = src[p][index[p][r]]. SCATTER sets dst[p][index[p][r]] = src[p][r], in
 * ascending order of r.
 */
struct vdavinci_indexed {
	__u32 shape[VDAVINCI_AXES];
	__u32 table_rows;
	struct vdavinci_operand dst;
	struct vdavinci_operand src;
	struct vdavinci_operand index;
};

/* What a step does to the running value v, given its arguments x and y. */
enum vdavinci_step_op {
	VDAVINCI_STEP_SAVE = 1, /* saved = v */
	VDAVINCI_STEP_ABS = 2,
	VDAVINCI_STEP_RECIPROCAL = 3,
	VDAVINCI_STEP_SQRT = 4,
	VDAVINCI_STEP_ROUND = 5, /* to an integer, ties to even */
	VDAVINCI_STEP_EXP = 6, /* within 2 ulp */
	VDAVINCI_STEP_FLOOR = 7,
	VDAVINCI_STEP_LOG = 8, /* this and the next two within 4 ulp */
	VDAVINCI_STEP_LOG1P = 9,
	VDAVINCI_STEP_EXPM1 = 10,
	VDAVINCI_STEP_TANH = 11, /* within 2^-21 of the result's size */
	VDAVINCI_STEP_SIN = 12, /* this and the next within 2^-22 */
	VDAVINCI_STEP_COS = 13,
	VDAVINCI_STEP_ERF = 14, /* within 2^-21 of the result's size */

	VDAVINCI_STEP_LOAD = 64, /* x */
	VDAVINCI_STEP_ADD = 65, /* v + x */
	VDAVINCI_STEP_SUB = 66, /* v - x */
	VDAVINCI_STEP_MUL = 67, /* v * x */
	VDAVINCI_STEP_DIV = 68, /* v / x */
	VDAVINCI_STEP_MIN = 69, /* NaN if either is; v if they are equal */
	VDAVINCI_STEP_MAX = 70, /* likewise */
	VDAVINCI_STEP_LESS = 71, /* v < x ? 1 : 0 */
	VDAVINCI_STEP_EQUAL = 72, /* v == x ? 1 : 0 */
	VDAVINCI_STEP_GREATER = 73,
	VDAVINCI_STEP_AT_MOST = 74,
	VDAVINCI_STEP_AT_LEAST = 75,
	VDAVINCI_STEP_POW = 76, /* as powf(v, x), within 4 ulp */
	/* v * 2^x for an integer x, by adding to the exponent. Denormals, in or out, are zero. */
	VDAVINCI_STEP_SCALE2 = 77,

	VDAVINCI_STEP_ADD_PRODUCT = 128, /* v + x * y, rounded once */
	VDAVINCI_STEP_MUL_ADD = 129, /* v * x + y, rounded once */
	VDAVINCI_STEP_SELECT = 130, /* v != 0 ? x : y */
};

/* How many arguments an operation takes. */
#define VDAVINCI_STEP_ARITY(op) ((op) >> 6)

enum vdavinci_step_arg {
	VDAVINCI_ARG_NONE = 0,
	VDAVINCI_ARG_IMMEDIATE = 1,
	VDAVINCI_ARG_SAVED = 2, /* only after a SAVE */
	VDAVINCI_ARG_INPUT0 = 3,
	VDAVINCI_ARG_INPUT1 = 4,
	VDAVINCI_ARG_INPUT2 = 5,
	VDAVINCI_ARG_INPUT3 = 6,
};

/**
 * struct vdavinci_step - one element-wise operation
 * @op: enum vdavinci_step_op
 * @x: enum vdavinci_step_arg; NONE if @op takes no argument
 * @y: the same for the second argument
 * @pad: must be zero
 * @immediate: the value of VDAVINCI_ARG_IMMEDIATE
 */
struct vdavinci_step {
	__u8 op;
	__u8 x;
	__u8 y;
	__u8 pad;
	float immediate;
};

/*
 * I64 lanes are for a MAP whose operands are all integers or BOOL. Arithmetic wraps, and so does
 * the store to a narrower type. DIV truncates, and gives 0 for a zero divisor. Rounding does
 * nothing. An immediate is truncated. SCALE2 is invalid, as are RECIPROCAL to ERF but for ROUND and
 * FLOOR.
 */
enum vdavinci_lane_type {
	VDAVINCI_LANES_F32 = 0,
	VDAVINCI_LANES_I64 = 1,
};

#define VDAVINCI_MAX_INPUTS 4
#define VDAVINCI_MAX_STEPS 12

/**
 * struct vdavinci_chain - element-wise operations on a value that stays in registers
 * @length: steps in use; the rest are ignored
 * @lane_type: enum vdavinci_lane_type
 * @step: run in order
 * @input: of the instruction's output shape; a zero stride broadcasts
 */
struct vdavinci_chain {
	__u32 length;
	__u32 lane_type;
	struct vdavinci_step step[VDAVINCI_MAX_STEPS];
	struct vdavinci_operand input[VDAVINCI_MAX_INPUTS];
};

/*
 * Column c of a row goes into partial result c % 32, in ascending order. The partial results are
 * then combined in halves: i with i + 16, then with i + 8, and so on.
 */
enum vdavinci_reduction {
	VDAVINCI_REDUCE_NONE = 0,
	VDAVINCI_REDUCE_SUM = 1,
	VDAVINCI_REDUCE_MIN = 2,
	VDAVINCI_REDUCE_MAX = 3,
};

/**
 * struct vdavinci_vector - run a chain over a tile, and perhaps reduce each row of the result
 * @shape: of @src, @dst and the chain's inputs
 * @reduction: enum vdavinci_reduction
 * @dst: receives the result; may be absent if there is a reduction
 * @reduced: of shape [planes][rows][1]; present only with a reduction
 * @src: the value that the chain starts from
 * @chain: the operations
 *
 * If the row stride of @dst is zero, rows are processed in ascending order. With @src the same
 * view, that reduces each column. Without steps or a reduction, one type to itself keeps every bit.
 */
struct vdavinci_vector {
	__u32 shape[VDAVINCI_AXES];
	__u32 reduction;
	struct vdavinci_operand dst;
	struct vdavinci_operand reduced;
	struct vdavinci_operand src;
	struct vdavinci_chain chain;
};

#define VDAVINCI_SORT_DESCENDING (1U << 0)

/**
 * struct vdavinci_sort - order each row, or pick its first few
 * @shape: of @src
 * @count: how many to keep of each row; at most its columns
 * @flags: VDAVINCI_SORT_DESCENDING or none
 * @pad: must be zero
 * @dst: I64, of shape [planes][rows][count]
 * @src: of any type but I64. NaN is the greatest, and the two zeros are equal.
 *
 * The low half of a result is an element's column, and the high half its rank: a signed number that
 * depends only on its value, type and @flags, and that ascends in the order asked for. So the
 * results ascend, equal elements keep their order, and rows can be merged.
 */
struct vdavinci_sort {
	__u32 shape[VDAVINCI_AXES];
	__u32 count;
	__u32 flags;
	__u32 pad;
	struct vdavinci_operand dst;
	struct vdavinci_operand src;
};

/* Round F32 elements of a and b to binary16 as they are read. */
#define VDAVINCI_CUBE_ROUND_F16 (1U << 0)
/* The elements of b are unchanged since this block's last MATMUL, which may spare a packing. */
#define VDAVINCI_CUBE_SAME_B (1U << 1)
/* For I8: shift and add where vdavinci_split_weight() allows. The result is the same. */
#define VDAVINCI_CUBE_SHIFTS (1U << 2)
/* Also for the weights 2^n + 2^(n - s), or 2^n - 2^(n - s); s is 1 to 7. */
#define VDAVINCI_CUBE_SHIFT_SUM(s) (1U << (16 + (s)))
#define VDAVINCI_CUBE_SHIFT_DIFFERENCE(s) (1U << (24 + (s)))
#define VDAVINCI_CUBE_SHIFT_PATTERNS 0xfefe0000U

/*
 * Whether an I8 weight is 0, +-2^n, +-(2^n +- 1) or of a pattern in @flags. If so it is the sum of
 * the two results, each of which is zero or a power of two with a sign.
 */
static inline int vdavinci_split_weight(int weight, __u32 flags, int *first, int *second)
{
	int sign = weight < 0 ? -1 : 1, size = weight * sign, low = size & -size;

	*first = weight;
	*second = 0;
	for (int side = 1; size != low && side >= -1; side -= 2) {
		int high = size - side * low, shift = __builtin_ctz(high) - __builtin_ctz(low);

		if (high & (high - 1) ||
		    (low > 1 && !(flags & (side > 0 ? VDAVINCI_CUBE_SHIFT_SUM(shift) :
						      VDAVINCI_CUBE_SHIFT_DIFFERENCE(shift)))))
			continue;
		*first = sign * high;
		*second = sign * side * low;
		return 1;
	}
	return size == low;
}

/**
 * struct vdavinci_cube - out = epilogue(init + a * b), for each plane
 * @planes: the batch. With zero plane strides in @init and @out it is a sum, as over the taps
 *	of a convolution.
 * @m: rows of @a and @out
 * @n: columns of @b and @out
 * @k: columns of @a, rows of @b; if zero, the product is zero
 * @flags: VDAVINCI_CUBE_*
 * @pad: must be zero
 * @out: the output
 * @init: where the sums start; zero if absent
 * @a: F32, F16 or BF16; for MATMUL also I8, if @b is
 * @b: likewise
 * @epilogue: starts from the sum: a bias, a residual, a scale, an activation
 *
 * MATMUL accumulates in binary32, by fused multiply-adds in ascending k. So a product that is
 * split along k, with F32 between the parts, has the same bits as a whole one. Two exceptions:
 *
 * - BF16 by BF16 takes k in the order 1, 0, 3, 2 and so on, with a zero after an odd k. It treats
 *   denormal inputs and sums as zero.
 * - I8 by I8 is exact. @init must then be I32, and the sum wraps at 32 bits. Without an epilogue
 *   it reaches an I32 @out unrounded.
 *
 * MATMUL packs @b itself. It skips that for an F32 @b whose rows are contiguous, at most 64
 * elements apart and a multiple of 16 long: pack constant weights as planes of such panels.
 *
 * MATVEC is for a few rows against a large @b, which it reads once, in place. If the column
 * stride of @b is 1, it accumulates in ascending k. Otherwise the row stride must be 1: it keeps
 * 16 partial sums, by k % 16, combines them in halves, and adds the total to @init.
 */
struct vdavinci_cube {
	__u32 planes;
	__u32 m;
	__u32 n;
	__u32 k;
	__u32 flags;
	__u32 pad;
	struct vdavinci_operand out;
	struct vdavinci_operand init;
	struct vdavinci_operand a;
	struct vdavinci_operand b;
	struct vdavinci_chain epilogue;
};

#define VDAVINCI_MAX_STENCIL_TAPS 64
#define VDAVINCI_MAX_STENCIL_FLOATS (1 << 15) /* vdavinci_stencil_floats() */
#define VDAVINCI_MAX_STAGED_FLOATS (120 << 10) /* that, times the planes or the channels */
#define VDAVINCI_MAX_CONVOLVE_K 16384 /* channels * taps */
#define VDAVINCI_MAX_CONVOLVE_N 1024 /* rows * vdavinci_window_extent() of the columns */

/**
 * struct vdavinci_window - along one axis, tap t of output i is source element @origin + i *
 * @stride + t * @dilation
 * @origin: negative for padding in front; its size is less than 2^32
 * @source: elements of the source. Only those between the first tap and the last are accessed.
 * @size: taps; this and the next two are at least 1
 * @stride: between outputs
 * @dilation: between taps
 */
struct vdavinci_window {
	__s64 origin;
	__u32 source;
	__u32 size;
	__u32 stride;
	__u32 dilation;
};

/**
 * struct vdavinci_stencil - slide a window over planes
 * @shape: of @dst and the epilogue's inputs
 * @reduction: enum vdavinci_reduction, but not NONE; SUM for CONVOLVE
 * @channels: the planes of @src for CONVOLVE; zero for STENCIL
 * @flags: zero, or VDAVINCI_CUBE_ROUND_F16
 * @axis: for rows, and for columns
 * @dst: the output
 * @src: around it lie zeros for a sum, and else infinities that never win
 * @weights: only for a sum. STENCIL: [planes][size][size], or absent. CONVOLVE:
 * [planes][1][channels * taps]
 * @bias: only for a sum, which starts from it: [planes][1][1]; may be absent
 * @epilogue: starts from the result
 *
 * STENCIL makes each plane from the same plane of @src: a pool, or a depthwise convolution.
 * CONVOLVE makes each from all channels, within the cube's limit on multiply-adds. Both take the
 * taps in ascending order of channel, row and column, and sum by fused multiply-adds.
 */
struct vdavinci_stencil {
	__u32 shape[VDAVINCI_AXES];
	__u32 reduction;
	__u32 channels;
	__u32 flags;
	struct vdavinci_window axis[2];
	struct vdavinci_operand dst;
	struct vdavinci_operand src;
	struct vdavinci_operand weights;
	struct vdavinci_operand bias;
	struct vdavinci_chain epilogue;
};

/* How many strides the windows cover along the rows (0) or the columns (1). */
static inline __u64 vdavinci_window_extent(const struct vdavinci_stencil *stencil, int i)
{
	const struct vdavinci_window *axis = &stencil->axis[i];

	return stencil->shape[VDAVINCI_ROW + i] +
	       (__u64)(axis->size - 1) * axis->dilation / axis->stride;
}

/* The floats that the unit stages for one plane of @src; or more than the limit. */
static inline __u64 vdavinci_stencil_floats(const struct vdavinci_stencil *stencil)
{
	__u64 floats = 1;

	for (int i = 0; i < 2; i++) {
		__u64 extent = vdavinci_window_extent(stencil, i);

		if (extent > VDAVINCI_MAX_STENCIL_FLOATS / stencil->axis[i].stride)
			return VDAVINCI_MAX_STAGED_FLOATS + 1;
		floats *= extent * stencil->axis[i].stride;
	}
	return floats;
}

/* Outputs in a panel of packed weights. The limits count channels in whole panels. */
#define VDAVINCI_PANEL 16
#define VDAVINCI_MAX_LAYER_TAPS 1024
#define VDAVINCI_MAX_DEPTHWISE_MACS (1 << 22)

/**
 * struct vdavinci_layer - a layer of a network, on images of [rows][columns][channels]
 * @shape: of @dst and the epilogue's inputs; at most VDAVINCI_MAX_TILE_ELEMENTS
 * @reduction: for DEPTHWISE, SUM or MAX; otherwise zero
 * @channels: of @src for DENSE; otherwise zero
 * @fill: for DENSE, the value around a U8 @src; otherwise zero
 * @axis: for rows, and for columns
 * @dst: the output, which overlaps no input
 * @src: F32 or F16, or as below. Its channels are contiguous.
 * @weights: see below
 * @bias: where the sums start: F32, contiguous, and padded to whole panels; may be absent
 * @scale: like @bias; only for DENSE, whose sums it multiplies
 * @next: a hint: the @weights of the next DENSE, which have the same shape; may be absent
 * @epilogue: starts from the result
 *
 * DENSE sums over all taps and channels, with zeros around @src, by fused multiply-adds in
 * ascending order of row, column and channel: k terms. A matrix product is one row with one tap.
 * @weights are [panels][k][VDAVINCI_PANEL], of a float type or I8, and each panel is contiguous.
 * For a U8 @src they are I8, [panels][k / 4, rounded up][VDAVINCI_PANEL * 4], with four terms of an
 * output side by side. Then @bias is I32, and the sum is exact and wraps. Without
 * @scale it goes to an I32 @dst, and there is no epilogue. The cube's limits hold.
 *
 * DEPTHWISE makes each channel from the same one of @src, which may have any type. Taps outside
 * @src are left out. A sum has @weights of F32, [size][size][contiguous channels in whole panels].
 * What the windows reach of @src is at most VDAVINCI_MAX_STAGED_FLOATS.
 *
 * The other two are the transforms of Winograd's convolution, with the points 0, 1 and -1; or for
 * the larger size 0, 3/4, -3/4, 3/2 and -3/2. On both axes the window's size is 4 or 6, its stride
 * 2 less and its dilation 1. Channels come in whole panels. The transformed tiles are F32, [size *
 * size][tiles] [channels], with contiguous channels. For WINOGRAD_IN they are @dst, and @shape
 * counts tiles; it has no epilogue. For WINOGRAD_OUT they are @src, and the windows' origin and
 * source are zero.
 */
struct vdavinci_layer {
	__u32 shape[VDAVINCI_AXES];
	__u32 reduction;
	__u32 channels;
	__u32 fill;
	struct vdavinci_window axis[2];
	struct vdavinci_operand dst;
	struct vdavinci_operand src;
	struct vdavinci_operand weights;
	struct vdavinci_operand bias;
	struct vdavinci_operand scale;
	struct vdavinci_operand next;
	struct vdavinci_chain epilogue;
};

#define VDAVINCI_SCALE_GROUP 32

/**
 * struct vdavinci_scaled - out = a * b for a few rows, where b is integers with a scale for each
 * group
 * @m: rows of @a and @out, within MATVEC's limits, as are @n and @k
 * @n: columns of @out, and rows of @b and @scale
 * @k: columns of @a; a multiple of VDAVINCI_SCALE_GROUP
 * @pad: must be zero
 * @out: the output, of one plane like the others
 * @a: F32, F16 or BF16
 * @b: [n][k] of I8; or [n][k / 2] of I4_LOW, which stands for both halves. Its rows are contiguous.
 * @scale: [n][k / VDAVINCI_SCALE_GROUP], of a float type
 *
 * Each group gives 16 sums of two products: of elements i and i + 16 for I8, and 2i and 2i + 1 for
 * I4. They are scaled and added to 16 partial sums, which are combined in halves.
 */
struct vdavinci_scaled {
	__u32 m;
	__u32 n;
	__u32 k;
	__u32 pad;
	struct vdavinci_operand out;
	struct vdavinci_operand a;
	struct vdavinci_operand b;
	struct vdavinci_operand scale;
};

#endif
