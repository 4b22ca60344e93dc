// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Turns RV64IMFD into the interpreter's form, once, when a program is loaded. */
#include "decode.h"

#include "uapi/vdavinci_isa.h"

enum format {
	PLAIN, /* registers only */
	IMMEDIATE,
	SHIFT,
	STORE,
	BRANCH,
	UPPER,
	JUMP,
	ROUNDED, /* to nearest, ties to even */
	FUSED, /* likewise, with a third source */
	CONVERSION, /* with any rounding mode */
	RAW,
};

struct pattern {
	u32 mask;
	u32 match;
	u8 op;
	u8 format;
	bool float_result;
};

#define OPCODE(opcode) 0x7f, (opcode)
#define F3(opcode, f3) 0x707f, ((opcode) | (f3) << 12)
#define F6(opcode, f3, f6) 0xfc00707f, ((opcode) | (f3) << 12 | (u32)(f6) << 26)
#define F7(opcode, f3, f7) 0xfe00707f, ((opcode) | (f3) << 12 | (u32)(f7) << 25)

/* OP-FP, by funct5 and precision; @extra says which bits of funct3 and rs2 must be @bits. */
#define FP(f5, fmt, extra, bits) \
	(0xfe00007f | (extra)), (0x53 | (fmt) << 25 | (u32)(f5) << 27 | (bits))
#define FP_F3(f5, fmt, f3) FP(f5, fmt, 0x7000, (f3) << 12)
#define FP_RS2(f5, fmt, rs2) FP(f5, fmt, 0x1f00000, (rs2) << 20)
#define FP_UNARY(f5, fmt, f3) FP(f5, fmt, 0x1f07000, (f3) << 12)
#define FP_INTEGER(f5, fmt) FP(f5, fmt, 0x1c00000, 0)
#define R4(opcode, fmt) 0x600007f, ((opcode) | (fmt) << 25)

#define X(encoding, op, format) { encoding, VD_OP_##op, format, false }
#define F(encoding, op, format) { encoding, VD_OP_##op, format, true }

/* clang-format off */
#define FLOAT_PATTERNS(p, fmt) \
	F(FP(0x00, fmt, 0, 0), FADD_##p, ROUNDED),	F(FP(0x01, fmt, 0, 0), FSUB_##p, ROUNDED), \
	F(FP(0x02, fmt, 0, 0), FMUL_##p, ROUNDED),	F(FP(0x03, fmt, 0, 0), FDIV_##p, ROUNDED), \
	F(R4(0x43, fmt), FMADD_##p, FUSED),		F(R4(0x47, fmt), FMSUB_##p, FUSED), \
	F(R4(0x4b, fmt), FNMSUB_##p, FUSED),		F(R4(0x4f, fmt), FNMADD_##p, FUSED), \
	F(FP_F3(0x04, fmt, 0), FSGNJ_##p, PLAIN),	F(FP_F3(0x04, fmt, 1), FSGNJN_##p, PLAIN), \
	F(FP_F3(0x04, fmt, 2), FSGNJX_##p, PLAIN),	F(FP_RS2(0x0b, fmt, 0), FSQRT_##p, ROUNDED), \
	F(FP_F3(0x05, fmt, 0), FMIN_##p, PLAIN),	F(FP_F3(0x05, fmt, 1), FMAX_##p, PLAIN), \
	X(FP_F3(0x14, fmt, 2), FEQ_##p, PLAIN),		X(FP_F3(0x14, fmt, 1), FLT_##p, PLAIN), \
	X(FP_F3(0x14, fmt, 0), FLE_##p, PLAIN),		X(FP_UNARY(0x1c, fmt, 1), FCLASS_##p, PLAIN), \
	X(FP_UNARY(0x1c, fmt, 0), MOVE_TO_X_##p, PLAIN), \
	F(FP_UNARY(0x1e, fmt, 0), MOVE_FROM_X_##p, PLAIN), \
	X(FP_INTEGER(0x18, fmt), TO_INTEGER_##p, CONVERSION), \
	F(FP_INTEGER(0x1a, fmt), FROM_INTEGER_##p, CONVERSION)

/* The first match wins, so the common instructions come early. */
static const struct pattern patterns[] = {
	X(F3(0x13, 0), ADDI, IMMEDIATE),	X(F3(0x03, 3), LD, IMMEDIATE),
	X(F3(0x23, 3), SD, STORE),		X(F7(0x33, 0, 0x00), ADD, PLAIN),
	X(OPCODE(0x37), ADDI, UPPER),		X(OPCODE(0x17), AUIPC, UPPER),
	X(OPCODE(0x6f), JAL, JUMP),		X(F3(0x67, 0), JALR, IMMEDIATE),
	X(F3(0x63, 0), BEQ, BRANCH),		X(F3(0x63, 1), BNE, BRANCH),
	X(F3(0x63, 4), BLT, BRANCH),		X(F3(0x63, 5), BGE, BRANCH),
	X(F3(0x63, 6), BLTU, BRANCH),		X(F3(0x63, 7), BGEU, BRANCH),
	X(F3(0x03, 0), LB, IMMEDIATE),		X(F3(0x03, 1), LH, IMMEDIATE),
	X(F3(0x03, 2), LW, IMMEDIATE),		X(F3(0x03, 4), LBU, IMMEDIATE),
	X(F3(0x03, 5), LHU, IMMEDIATE),		X(F3(0x03, 6), LWU, IMMEDIATE),
	X(F3(0x23, 0), SB, STORE),		X(F3(0x23, 1), SH, STORE),
	X(F3(0x23, 2), SW, STORE),		X(F3(0x13, 2), SLTI, IMMEDIATE),
	X(F3(0x13, 3), SLTIU, IMMEDIATE),	X(F3(0x13, 4), XORI, IMMEDIATE),
	X(F3(0x13, 6), ORI, IMMEDIATE),		X(F3(0x13, 7), ANDI, IMMEDIATE),
	X(F6(0x13, 1, 0x00), SLLI, SHIFT),	X(F6(0x13, 5, 0x00), SRLI, SHIFT),
	X(F6(0x13, 5, 0x10), SRAI, SHIFT),	X(F3(0x1b, 0), ADDIW, IMMEDIATE),
	X(F7(0x1b, 1, 0x00), SLLIW, SHIFT),	X(F7(0x1b, 5, 0x00), SRLIW, SHIFT),
	X(F7(0x1b, 5, 0x20), SRAIW, SHIFT),	X(F7(0x33, 0, 0x20), SUB, PLAIN),
	X(F7(0x33, 1, 0x00), SLL, PLAIN),	X(F7(0x33, 2, 0x00), SLT, PLAIN),
	X(F7(0x33, 3, 0x00), SLTU, PLAIN),	X(F7(0x33, 4, 0x00), XOR, PLAIN),
	X(F7(0x33, 5, 0x00), SRL, PLAIN),	X(F7(0x33, 5, 0x20), SRA, PLAIN),
	X(F7(0x33, 6, 0x00), OR, PLAIN),	X(F7(0x33, 7, 0x00), AND, PLAIN),
	X(F7(0x3b, 0, 0x00), ADDW, PLAIN),	X(F7(0x3b, 0, 0x20), SUBW, PLAIN),
	X(F7(0x3b, 1, 0x00), SLLW, PLAIN),	X(F7(0x3b, 5, 0x00), SRLW, PLAIN),
	X(F7(0x3b, 5, 0x20), SRAW, PLAIN),	X(F7(0x33, 0, 0x01), MUL, PLAIN),
	X(F7(0x33, 1, 0x01), MULH, PLAIN),	X(F7(0x33, 2, 0x01), MULHSU, PLAIN),
	X(F7(0x33, 3, 0x01), MULHU, PLAIN),	X(F7(0x33, 4, 0x01), DIV, PLAIN),
	X(F7(0x33, 5, 0x01), DIVU, PLAIN),	X(F7(0x33, 6, 0x01), REM, PLAIN),
	X(F7(0x33, 7, 0x01), REMU, PLAIN),	X(F7(0x3b, 0, 0x01), MULW, PLAIN),
	X(F7(0x3b, 4, 0x01), DIVW, PLAIN),	X(F7(0x3b, 5, 0x01), DIVUW, PLAIN),
	X(F7(0x3b, 6, 0x01), REMW, PLAIN),	X(F7(0x3b, 7, 0x01), REMUW, PLAIN),
	F(F3(0x07, 2), FLW, IMMEDIATE),		F(F3(0x07, 3), FLD, IMMEDIATE),
	X(F3(0x27, 2), FSW, STORE),		X(F3(0x27, 3), FSD, STORE),
	FLOAT_PATTERNS(S, 0),			FLOAT_PATTERNS(D, 1),
	F(FP_RS2(0x08, 0, 1), FROM_OTHER_S, ROUNDED),
	F(FP_RS2(0x08, 1, 0), FROM_OTHER_D, CONVERSION),
	X(F3(0x0f, 0), NOP, PLAIN), /* FENCE: blocks share nothing that it could order */
	{ 0xffefffff, 0x73, VD_OP_TRAP, PLAIN, false },
	{ 0xfff, VDAVINCI_TILE_OPCODE, VD_OP_TILE, RAW, false },
};
/* clang-format on */

static u32 bits(u32 word, u32 high, u32 low)
{
	return word >> low & ((2U << (high - low)) - 1);
}

/* Bit 31 of @word, in bit @position and all above it. */
static u32 sign(u32 word, u32 position)
{
	return word >> 31 ? ~0U << position : 0;
}

static bool set_target(struct vd_insn *insn, s32 bytes, u32 index, u32 length)
{
	insn->imm = bytes / 4;
	return bytes % 4 == 0 && index + insn->imm < length;
}

static bool decode_fields(struct vd_insn *insn, u32 word, enum format format, u32 index, u32 length)
{
	/* Mode 7 is the dynamic one, and there is no CSR to change it. */
	u32 rounding = bits(word, 14, 12) == 7 ? VD_ROUND_NEAREST_EVEN : bits(word, 14, 12);

	switch (format) {
	case IMMEDIATE:
		insn->imm = (s32)(sign(word, 11) | bits(word, 30, 20));
		return true;
	case SHIFT:
		insn->imm = (s32)bits(word, 25, 20);
		return true;
	case STORE:
		insn->imm = (s32)(sign(word, 11) | bits(word, 30, 25) << 5 | bits(word, 11, 7));
		return true;
	case UPPER:
		insn->rs1 = 0;
		insn->imm = (s32)(word & 0xfffff000);
		return true;
	case BRANCH:
		return set_target(insn,
				  (s32)(sign(word, 12) | bits(word, 7, 7) << 11 |
					bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1),
				  index, length);
	case JUMP:
		return set_target(insn,
				  (s32)(sign(word, 20) | bits(word, 19, 12) << 12 |
					bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1),
				  index, length);
	case ROUNDED:
	case FUSED:
		insn->imm = (s32)bits(word, 31, 27);
		return rounding == VD_ROUND_NEAREST_EVEN;
	case CONVERSION:
		insn->imm = (s32)rounding;
		return rounding <= VD_ROUND_NEAREST_AWAY;
	default:
		insn->imm = (s32)word;
		return true;
	}
}

static struct vd_insn decode_one(u32 word, u32 index, u32 length)
{
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		const struct pattern *pattern = &patterns[i];
		struct vd_insn insn;

		if ((word & pattern->mask) != pattern->match)
			continue;
		insn = (struct vd_insn){ .op = pattern->op,
					 .rd = bits(word, 11, 7),
					 .rs1 = bits(word, 19, 15),
					 .rs2 = bits(word, 24, 20) };
		if (!insn.rd && !pattern->float_result)
			insn.rd = VD_DISCARD;
		if (decode_fields(&insn, word, pattern->format, index, length))
			return insn;
		break;
	}
	return (struct vd_insn){ .op = VD_OP_ILLEGAL, .imm = (s32)word };
}

void vd_decode(struct vd_insn *code, const u32 *words, u32 length)
{
	for (u32 i = 0; i < length; i++) {
		code[i] = decode_one(words[i], i, length);
		code[i].checkpoint = (i + 1) % VD_SCALAR_BURST == 0;
		if (code[i].checkpoint)
			cond_resched();
	}
	code[length] = (struct vd_insn){ .op = VD_OP_END };
}
