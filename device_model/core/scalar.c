// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The RV64IMFD interpreter. */
#include "core.h"
#include "scalar_float.h"

#define RD x[insn->rd]
#define RS1 x[insn->rs1]
#define RS2 x[insn->rs2]
#define FD f[insn->rd]
#define FS1 f[insn->rs1]
#define FS2 f[insn->rs2]
#define FS3 f[insn->imm]
#define IMM ((u64)(s64)insn->imm)
#define WORD(value) ((u64)(s32)(value))
#define ADDRESS_OF(insn) (VDAVINCI_CODE_BASE + ((insn) - code) * sizeof(u32))

#ifdef VD_RETPOLINES
/* An indirect jump would be several times slower than these comparisons. */
/* clang-format off */
#define GOTO_CASE(name)    \
	case VD_OP_##name: \
		goto op_##name;
#define BELOW(name, lower, upper) \
	if (insn->handler < VD_OP_##name) { \
		lower \
	} else { \
		upper \
	}
#define TWO(a, b) BELOW(b, goto op_##a;, goto op_##b;)
#define FOUR(a, b, c, d) BELOW(c, TWO(a, b), TWO(c, d))
#define DISPATCH() \
	do { \
		if (insn->handler == VD_OP_ADDI) \
			goto op_ADDI; \
		goto dispatch; \
	} while (0)
/* In the order of VD_COMMON_OPS. The compiler's own search takes twice the branches. */
#define DISPATCH_FIRST() \
	dispatch: \
	BELOW(BLTU, BELOW(ADDIW, FOUR(ADDI, ADD, SLLI, SRLI), FOUR(ADDIW, MUL, BEQ, BNE)), \
	      BELOW(FLW, FOUR(BLTU, BGEU, LW, LD), \
		    BELOW(SD, TWO(FLW, SW), if (likely(insn->handler == VD_OP_SD)) goto op_SD;))) \
	switch (insn->handler) { \
		VD_OTHER_OPS(GOTO_CASE) \
	} \
	goto checkpoint
#define DISPATCH_CHECKPOINT() \
	switch (insn->op) { \
		VD_OPS(GOTO_CASE) \
	}
/* clang-format on */
#else
#define LABEL_OF(name) &&op_##name,
#define DISPATCH() goto *labels[insn->handler]
#define DISPATCH_CHECKPOINT() goto *labels[insn->op]
/* clang-format off */
#define DISPATCH_FIRST() \
	static const void *const labels[] = { \
		VD_OPS(LABEL_OF) \
		[VD_CHECKPOINT ... 0xff] = &&checkpoint, \
	}; \
	DISPATCH()
/* clang-format on */
#endif

#define NEXT()              \
	do {                \
		insn++;     \
		DISPATCH(); \
	} while (0)

/* Instructions are counted a straight run at a time, and a burst ends at a jump or a checkpoint. */
#define JUMP(target)                              \
	do {                                      \
		retired += insn + 1 - run;        \
		insn = (target);                  \
		run = insn;                       \
		if (unlikely(retired >= allowed)) \
			goto stop;                \
		DISPATCH();                       \
	} while (0)

#define SET(op, target, value)        \
	op_##op : (target) = (value); \
	NEXT()

#define BRANCH(op, condition)                            \
	op_##op : if (condition) JUMP(insn + insn->imm); \
	NEXT()

/* A register tends to stay in one window, so each remembers where it last pointed. */
#define ACCESS(type, write)                                                                      \
	if (unlikely(!vd_core_access(core, &core->window_of[insn->rs1], RS1 + IMM, sizeof(type), \
				     sizeof(type), write, insn, &memory)))                       \
	goto stop

#define LOAD(op, target, type, box)                    \
	op_##op : ACCESS(type, false);                 \
	(target) = (u64)READ_AS(type, memory) | (box); \
	NEXT()

#define STORE(op, source, type)         \
	op_##op : ACCESS(type, true);   \
	WRITE_AS(type, memory, source); \
	NEXT()

#define FUSED(op, p, product_sign, addend_sign)                               \
	SET(op##_##p, FD,                                                     \
	    fused_##p(has_fma, product_sign value_##p(&FS1), value_##p(&FS2), \
		      addend_sign value_##p(&FS3)))

#define WITH_SIGN(op, p, sign) \
	SET(op##_##p, FD, box_##p((bits_##p(FS1) & ~SIGN_##p) | ((sign) & SIGN_##p)))

#define FLOAT_CASES(p, other, type, sqrt)                                              \
	SET(FADD_##p, FD, result_##p(value_##p(&FS1) + value_##p(&FS2)));              \
	SET(FSUB_##p, FD, result_##p(value_##p(&FS1) - value_##p(&FS2)));              \
	SET(FMUL_##p, FD, result_##p(value_##p(&FS1) * value_##p(&FS2)));              \
	SET(FDIV_##p, FD, result_##p(value_##p(&FS1) / value_##p(&FS2)));              \
	SET(FSQRT_##p, FD, result_##p(sqrt(value_##p(&FS1))));                         \
	FUSED(FMADD, p, +, +);                                                         \
	FUSED(FMSUB, p, +, -);                                                         \
	FUSED(FNMSUB, p, -, +);                                                        \
	FUSED(FNMADD, p, -, -);                                                        \
	WITH_SIGN(FSGNJ, p, bits_##p(FS2));                                            \
	WITH_SIGN(FSGNJN, p, ~bits_##p(FS2));                                          \
	WITH_SIGN(FSGNJX, p, bits_##p(FS1) ^ bits_##p(FS2));                           \
	SET(FMIN_##p, FD, extreme_##p(FS1, FS2, false));                               \
	SET(FMAX_##p, FD, extreme_##p(FS1, FS2, true));                                \
	SET(FEQ_##p, RD, value_##p(&FS1) == value_##p(&FS2));                          \
	SET(FLT_##p, RD, value_##p(&FS1) < value_##p(&FS2));                           \
	SET(FLE_##p, RD, value_##p(&FS1) <= value_##p(&FS2));                          \
	SET(FCLASS_##p, RD, classify(bits_##p(FS1), SIGN_##p, PRECISION_##p));         \
	SET(TO_INTEGER_##p, RD, to_integer(value_##p(&FS1), insn->rs2, insn->imm));    \
	SET(FROM_INTEGER_##p, FD,                                                      \
	    result_##p((type)from_integer(RS1, insn->rs2, insn->imm, PRECISION_##p))); \
	SET(FROM_OTHER_##p, FD, result_##p((type)value_##other(&FS1)));                \
	SET(MOVE_TO_X_##p, RD, to_x_##p(FS1));                                         \
	SET(MOVE_FROM_X_##p, FD, box_##p(RS1))

/* RISC-V defines the two cases in which the host's division traps. */
static __always_inline u64 divide(s64 a, s64 b)
{
	if (unlikely(b == -1))
		return -(u64)a;
	return likely(b) ? (u64)(a / b) : U64_MAX;
}

static __always_inline u64 modulo(s64 a, s64 b)
{
	if (unlikely(b == -1))
		return 0;
	return likely(b) ? a % b : a;
}

static __always_inline u64 divide_unsigned(u64 a, u64 b)
{
	return likely(b) ? a / b : U64_MAX;
}

static __always_inline u64 modulo_unsigned(u64 a, u64 b)
{
	return likely(b) ? a % b : a;
}

static __always_inline u64 multiply_high(u64 a, bool a_signed, u64 b, bool b_signed)
{
	u64 high = (unsigned __int128)a * b >> 64;

	return high - (a_signed && (s64)a < 0 ? b : 0) - (b_signed && (s64)b < 0 ? a : 0);
}

static void stop_at(struct vd_core *core, u64 target)
{
	vd_core_raise(core, VDAVINCI_FAULT_JUMP, 0);
	core->fault.address = target;
	if (target == VDAVINCI_RETURN_ADDRESS)
		core->stop = VD_STOP_DONE;
}

/* No kernel can see this flag, but QEMU uses the host's FPU only while it is set. */
static __always_inline void raise_inexact_flag(void)
{
	volatile float one = 1;

	one = one + 0x1p-30F;
	(void)one;
}

/* From the start of a page, so that the common handlers share one. */
static noinline __attribute__((__aligned__(4096))) void interpret(struct vd_core *core)
{
	const struct vd_insn *const code = core->program->code;
	const struct vd_insn *insn = code + array_index_nospec(core->pc, core->program->length + 1);
	u64 *const x = core->x, *const f = core->f;
	const bool has_fma = core->has_fma;
	const struct vd_insn *run = insn;
	s64 retired = 0, allowed = min_t(s64, core->budget, VD_SCALAR_BURST);
	u64 address, index;
	u8 *memory;

	/* clang-format off */
	DISPATCH_FIRST();
checkpoint:
	if (retired + (insn - run) >= allowed)
		goto stop;
	DISPATCH_CHECKPOINT();

	SET(ADDI, RD, RS1 + IMM);
	SET(SLTI, RD, (s64)RS1 < (s64)IMM);
	SET(SLTIU, RD, RS1 < IMM);
	SET(XORI, RD, RS1 ^ IMM);
	SET(ORI, RD, RS1 | IMM);
	SET(ANDI, RD, RS1 & IMM);
	SET(SLLI, RD, RS1 << insn->imm);
	SET(SRLI, RD, RS1 >> insn->imm);
	SET(SRAI, RD, (s64)RS1 >> insn->imm);
	SET(ADDIW, RD, WORD(RS1 + IMM));
	SET(SLLIW, RD, WORD(RS1 << insn->imm));
	SET(SRLIW, RD, WORD((u32)RS1 >> insn->imm));
	SET(SRAIW, RD, WORD((s32)RS1 >> insn->imm));
	SET(AUIPC, RD, ADDRESS_OF(insn) + IMM);

	SET(ADD, RD, RS1 + RS2);
	SET(SUB, RD, RS1 - RS2);
	SET(SLT, RD, (s64)RS1 < (s64)RS2);
	SET(SLTU, RD, RS1 < RS2);
	SET(XOR, RD, RS1 ^ RS2);
	SET(OR, RD, RS1 | RS2);
	SET(AND, RD, RS1 & RS2);
	SET(SLL, RD, RS1 << (RS2 & 63));
	SET(SRL, RD, RS1 >> (RS2 & 63));
	SET(SRA, RD, (s64)RS1 >> (RS2 & 63));
	SET(ADDW, RD, WORD(RS1 + RS2));
	SET(SUBW, RD, WORD(RS1 - RS2));
	SET(SLLW, RD, WORD(RS1 << (RS2 & 31)));
	SET(SRLW, RD, WORD((u32)RS1 >> (RS2 & 31)));
	SET(SRAW, RD, WORD((s32)RS1 >> (RS2 & 31)));

	SET(MUL, RD, RS1 * RS2);
	SET(MULW, RD, WORD(RS1 * RS2));
	SET(MULH, RD, multiply_high(RS1, true, RS2, true));
	SET(MULHSU, RD, multiply_high(RS1, true, RS2, false));
	SET(MULHU, RD, multiply_high(RS1, false, RS2, false));
	SET(DIV, RD, divide(RS1, RS2));
	SET(REM, RD, modulo(RS1, RS2));
	SET(DIVU, RD, divide_unsigned(RS1, RS2));
	SET(REMU, RD, modulo_unsigned(RS1, RS2));
	SET(DIVW, RD, WORD(divide((s32)RS1, (s32)RS2)));
	SET(REMW, RD, WORD(modulo((s32)RS1, (s32)RS2)));
	SET(DIVUW, RD, WORD(divide_unsigned((u32)RS1, (u32)RS2)));
	SET(REMUW, RD, WORD(modulo_unsigned((u32)RS1, (u32)RS2)));

	LOAD(LB, RD, s8, 0);
	LOAD(LH, RD, s16, 0);
	LOAD(LW, RD, s32, 0);
	LOAD(LD, RD, u64, 0);
	LOAD(LBU, RD, u8, 0);
	LOAD(LHU, RD, u16, 0);
	LOAD(LWU, RD, u32, 0);
	LOAD(FLW, FD, u32, NAN_BOX);
	LOAD(FLD, FD, u64, 0);
	STORE(SB, RS2, u8);
	STORE(SH, RS2, u16);
	STORE(SW, RS2, u32);
	STORE(SD, RS2, u64);
	STORE(FSW, FS2, u32);
	STORE(FSD, FS2, u64);

	BRANCH(BEQ, RS1 == RS2);
	BRANCH(BNE, RS1 != RS2);
	BRANCH(BLT, (s64)RS1 < (s64)RS2);
	BRANCH(BGE, (s64)RS1 >= (s64)RS2);
	BRANCH(BLTU, RS1 < RS2);
	BRANCH(BGEU, RS1 >= RS2);

	FLOAT_CASES(S, D, float, __builtin_sqrtf);
	FLOAT_CASES(D, S, double, __builtin_sqrt);

op_NOP:
	NEXT();
op_JAL:
	RD = ADDRESS_OF(insn + 1);
	JUMP(insn + insn->imm);
op_JALR:
	address = (RS1 + IMM) & ~1ULL;
	index = (address - VDAVINCI_CODE_BASE) / sizeof(u32);
	if (address % sizeof(u32) || index >= core->program->length) {
		stop_at(core, address);
		goto stop;
	}
	RD = ADDRESS_OF(insn + 1);
	JUMP(code + array_index_nospec(index, (u64)core->program->length));
op_TILE:
	if (!vd_tile_run(core, insn))
		goto stop;
	allowed = min_t(s64, core->budget, VD_SCALAR_BURST);
	JUMP(insn + 1);
op_END:
	stop_at(core, ADDRESS_OF(insn));
	goto stop;
op_TRAP:
	vd_core_raise(core, VDAVINCI_FAULT_TRAP, 0);
	goto stop;
op_ILLEGAL:
	vd_core_raise(core, VDAVINCI_FAULT_INSTRUCTION, (u32)insn->imm);
	/* clang-format on */

stop:
	retired += insn - run;
	core->pc = insn - code;
	core->budget -= retired;
	core->work.instructions += retired;
}

void vd_scalar_run(struct vd_core *core)
{
	do {
		raise_inexact_flag();
		interpret(core);
		vd_allow_preemption();
	} while (!core->stop && core->budget > 0);
	core->stop = core->stop ?: VD_STOP_YIELD;
}
