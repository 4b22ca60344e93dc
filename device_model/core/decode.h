/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VD_DECODE_H
#define VD_DECODE_H

#include "../host.h"

/* Writes to x0 go to this register instead, so that x0 needs no test. */
#define VD_DISCARD 32

/* Each operation on floats, for one precision. */
#define VD_FLOAT_OPS(p)                                                                        \
	VD_OP_FADD_##p, VD_OP_FSUB_##p, VD_OP_FMUL_##p, VD_OP_FDIV_##p, VD_OP_FSQRT_##p,       \
		VD_OP_FMADD_##p, VD_OP_FMSUB_##p, VD_OP_FNMSUB_##p, VD_OP_FNMADD_##p,          \
		VD_OP_FSGNJ_##p, VD_OP_FSGNJN_##p, VD_OP_FSGNJX_##p, VD_OP_FMIN_##p,           \
		VD_OP_FMAX_##p, VD_OP_FEQ_##p, VD_OP_FLT_##p, VD_OP_FLE_##p, VD_OP_FCLASS_##p, \
		VD_OP_TO_INTEGER_##p, VD_OP_FROM_INTEGER_##p, VD_OP_FROM_OTHER_##p,            \
		VD_OP_MOVE_TO_X_##p, VD_OP_MOVE_FROM_X_##p

/* clang-format off */
enum vd_op {
	VD_OP_ILLEGAL, VD_OP_END, VD_OP_TRAP, VD_OP_TILE, VD_OP_NOP,
	VD_OP_AUIPC, VD_OP_JAL, VD_OP_JALR,
	VD_OP_BEQ, VD_OP_BNE, VD_OP_BLT, VD_OP_BGE, VD_OP_BLTU, VD_OP_BGEU,
	VD_OP_LB, VD_OP_LH, VD_OP_LW, VD_OP_LD, VD_OP_LBU, VD_OP_LHU, VD_OP_LWU, VD_OP_FLW, VD_OP_FLD,
	VD_OP_SB, VD_OP_SH, VD_OP_SW, VD_OP_SD, VD_OP_FSW, VD_OP_FSD,
	VD_OP_ADDI, VD_OP_SLTI, VD_OP_SLTIU, VD_OP_XORI, VD_OP_ORI, VD_OP_ANDI,
	VD_OP_SLLI, VD_OP_SRLI, VD_OP_SRAI, VD_OP_ADDIW, VD_OP_SLLIW, VD_OP_SRLIW, VD_OP_SRAIW,
	VD_OP_ADD, VD_OP_SUB, VD_OP_SLL, VD_OP_SLT, VD_OP_SLTU, VD_OP_XOR, VD_OP_SRL, VD_OP_SRA,
	VD_OP_OR, VD_OP_AND, VD_OP_ADDW, VD_OP_SUBW, VD_OP_SLLW, VD_OP_SRLW, VD_OP_SRAW,
	VD_OP_MUL, VD_OP_MULH, VD_OP_MULHSU, VD_OP_MULHU, VD_OP_DIV, VD_OP_DIVU, VD_OP_REM, VD_OP_REMU,
	VD_OP_MULW, VD_OP_DIVW, VD_OP_DIVUW, VD_OP_REMW, VD_OP_REMUW,
	VD_FLOAT_OPS(S),
	VD_FLOAT_OPS(D),
};
/* clang-format on */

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
	u8 op;
	u8 rd;
	u8 rs1;
	u8 rs2;
	s32 imm;
};

/* @code has room for @length + 1 instructions. */
void vd_decode(struct vd_insn *code, const u32 *words, u32 length);

#endif
