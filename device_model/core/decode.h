/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_DECODE_H
#define VD_DECODE_H

#include "../host.h"

/* Instructions between two chances of preemption. Each may be a load that misses every cache. */
#define VD_SCALAR_BURST 4096

/* Writes to x0 go to this register instead, so that x0 needs no test. */
#define VD_DISCARD 32

/* clang-format off */
#define VD_FLOAT_OPS(X, p) \
	X(FADD_##p) X(FSUB_##p) X(FMUL_##p) X(FDIV_##p) X(FSQRT_##p) \
	X(FMADD_##p) X(FMSUB_##p) X(FNMSUB_##p) X(FNMADD_##p) \
	X(FSGNJ_##p) X(FSGNJN_##p) X(FSGNJX_##p) X(FMIN_##p) X(FMAX_##p) \
	X(FEQ_##p) X(FLT_##p) X(FLE_##p) X(FCLASS_##p) \
	X(TO_INTEGER_##p) X(FROM_INTEGER_##p) X(FROM_OTHER_##p) X(MOVE_TO_X_##p) X(MOVE_FROM_X_##p)

/* Most of what compiled code executes. The module's interpreter searches them in this order. */
#define VD_COMMON_OPS(X) \
	X(ADDI) X(ADD) X(SLLI) X(SRLI) X(ADDIW) X(MUL) X(BEQ) X(BNE) X(BLTU) X(BGEU) \
	X(LW) X(LD) X(FLW) X(SW) X(SD)

#define VD_OTHER_OPS(X) \
	X(ILLEGAL) X(END) X(TRAP) X(TILE) X(NOP) X(AUIPC) X(JAL) X(JALR) X(BLT) X(BGE) \
	X(LB) X(LH) X(LBU) X(LHU) X(LWU) X(FLD) X(SB) X(SH) X(FSW) X(FSD) \
	X(SLTI) X(SLTIU) X(XORI) X(ORI) X(ANDI) X(SRAI) X(SLLIW) X(SRLIW) X(SRAIW) \
	X(SUB) X(XOR) X(SLL) X(SLT) X(SLTU) X(SRL) X(SRA) X(OR) X(AND) \
	X(ADDW) X(SUBW) X(SLLW) X(SRLW) X(SRAW) \
	X(MULH) X(MULHSU) X(MULHU) X(DIV) X(DIVU) X(REM) X(REMU) \
	X(MULW) X(DIVW) X(DIVUW) X(REMW) X(REMUW) \
	VD_FLOAT_OPS(X, S) VD_FLOAT_OPS(X, D)
/* clang-format on */

#define VD_OPS(X) VD_COMMON_OPS(X) VD_OTHER_OPS(X)
#define VD_OP_ENUMERATOR(name) VD_OP_##name,
enum vd_op { VD_OPS(VD_OP_ENUMERATOR) VD_OP_COUNT };

/* The least handler of a checkpoint. */
#define VD_CHECKPOINT 0x80
_Static_assert(VD_OP_COUNT <= VD_CHECKPOINT, "an op has seven bits");

enum vd_rounding {
	VD_ROUND_NEAREST_EVEN = 0,
	VD_ROUND_TOWARD_ZERO = 1,
	VD_ROUND_DOWN = 2,
	VD_ROUND_UP = 3,
	VD_ROUND_NEAREST_AWAY = 4,
};

/* A conversion's rs2 field. */
#define VD_INTEGER_UNSIGNED 1
#define VD_INTEGER_64 2

/*
 * @imm is the immediate, except for: a branch or JAL, the distance in instructions to a target
 * inside the program; a fused multiply-add, rs3; a conversion, the rounding mode; a tile or an
 * illegal instruction, the encoding.
 */
struct vd_insn {
	union {
		struct {
			u8 op : 7;
			u8 checkpoint : 1; /* a burst may end here, though nothing jumps */
		};
		u8 handler; /* both, so that other instructions pay nothing for the test */
	};
	u8 rd;
	u8 rs1;
	u8 rs2;
	s32 imm;
};

/* @code has room for @length + 1 instructions. */
void vd_decode(struct vd_insn *code, const u32 *words, u32 length);

#endif
