/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The scalar instructions, each with its meaning in C. The kernel runs the assembly on registers
 * that hold a, b and c; the test evaluates the expression on the host.
 */
#ifndef KERNELS_INSTRUCTIONS_H
#define KERNELS_INSTRUCTIONS_H

#define STRAIGHT_STEPS 300000

/* clang-format off */
#define XXX(op) op " %0, %1, %2"
#define XXI(op, immediate) op " %0, %1, " #immediate
#define BRANCH(op) "li %0, 1; " op " %1, %2, 1f; li %0, 0; 1:"
#define MEMORY(store, load) "sd %1, 0(%4); sd %1, 8(%4); " store " %2, 3(%4); " load " %0, 3(%4)"
#define FLOATS(text) "fmv.d.x ft0, %1; fmv.d.x ft1, %2; fmv.d.x ft2, %3; " text
#define TO_FLOAT(text) FLOATS(text "; fmv.x.d %0, ft3")
#define FFF(op) TO_FLOAT(op " ft3, ft0, ft1")
#define FFFF(op) TO_FLOAT(op " ft3, ft0, ft1, ft2")
#define XFF(op) FLOATS(op " %0, ft0, ft1")

#define CONVERSIONS(X, p, P, mode, MODE) \
	X(FLOATS("fcvt.w." p " %0, ft0, " mode), W(to_integer(P(a), MODE, INT32_MIN, INT32_MAX))) \
	X(FLOATS("fcvt.wu." p " %0, ft0, " mode), W(to_integer(P(a), MODE, 0, UINT32_MAX))) \
	X(FLOATS("fcvt.l." p " %0, ft0, " mode), to_integer(P(a), MODE, INT64_MIN, INT64_MAX)) \
	X(FLOATS("fcvt.lu." p " %0, ft0, " mode), to_integer(P(a), MODE, 0, UINT64_MAX)) \
	X(TO_FLOAT("fcvt." p ".w ft3, %1, " mode), ROUNDED_##P((int32_t)a, MODE)) \
	X(TO_FLOAT("fcvt." p ".wu ft3, %1, " mode), ROUNDED_##P((uint32_t)a, MODE)) \
	X(TO_FLOAT("fcvt." p ".l ft3, %1, " mode), ROUNDED_##P((int64_t)a, MODE)) \
	X(TO_FLOAT("fcvt." p ".lu ft3, %1, " mode), ROUNDED_##P(a, MODE))

#define FLOAT_INSTRUCTIONS(X, p, P, suffix, sign) \
	X(FFF("fadd." p), OF_##P(P(a) + P(b))) \
	X(FFF("fsub." p), OF_##P(P(a) - P(b))) \
	X(FFF("fmul." p), OF_##P(P(a) * P(b))) \
	X(FFF("fdiv." p), OF_##P(P(a) / P(b))) \
	X(TO_FLOAT("fsqrt." p " ft3, ft0"), OF_##P(sqrt##suffix(P(a)))) \
	X(FFFF("fmadd." p), OF_##P(fma##suffix(P(a), P(b), P(c)))) \
	X(FFFF("fmsub." p), OF_##P(fma##suffix(P(a), P(b), -P(c)))) \
	X(FFFF("fnmsub." p), OF_##P(fma##suffix(-P(a), P(b), P(c)))) \
	X(FFFF("fnmadd." p), OF_##P(fma##suffix(-P(a), P(b), -P(c)))) \
	X(FFF("fmin." p), OF_##P(fminimum_num##suffix(P(a), P(b)))) \
	X(FFF("fmax." p), OF_##P(fmaximum_num##suffix(P(a), P(b)))) \
	X(FFF("fsgnj." p), (RAW_##P(a) & ~(sign)) | (RAW_##P(b) & (sign))) \
	X(FFF("fsgnjn." p), (RAW_##P(a) & ~(sign)) | (~RAW_##P(b) & (sign))) \
	X(FFF("fsgnjx." p), RAW_##P(a) ^ (RAW_##P(b) & (sign))) \
	X(XFF("feq." p), P(a) == P(b)) \
	X(XFF("flt." p), P(a) < P(b)) \
	X(XFF("fle." p), P(a) <= P(b)) \
	X(FLOATS("fclass." p " %0, ft0"), CLASS(P(a))) \
	CONVERSIONS(X, p, P, "rne", FE_TONEAREST) \
	CONVERSIONS(X, p, P, "rtz", FE_TOWARDZERO) \
	CONVERSIONS(X, p, P, "rdn", FE_DOWNWARD) \
	CONVERSIONS(X, p, P, "rup", FE_UPWARD) \
	CONVERSIONS(X, p, P, "rmm", TIES_AWAY)

#define INSTRUCTIONS(X) \
	X(XXX("add"), a + b) X(XXX("sub"), a - b) X(XXX("and"), a & b) \
	X(XXX("or"), a | b) X(XXX("xor"), a ^ b) X(XXX("sltu"), a < b) \
	X(XXX("slt"), (int64_t)a < (int64_t)b) \
	X(XXX("sll"), a << b % 64) X(XXX("srl"), a >> b % 64) X(XXX("sra"), (int64_t)a >> b % 64) \
	X(XXX("addw"), W(a + b)) X(XXX("subw"), W(a - b)) X(XXX("sllw"), W(a << b % 32)) \
	X(XXX("srlw"), W((uint32_t)a >> b % 32)) X(XXX("sraw"), W((int32_t)a >> b % 32)) \
	X(XXI("addi", -2048), a - 2048) X(XXI("addiw", 2047), W(a + 2047)) \
	X(XXI("andi", -3), a & -3UL) X(XXI("ori", 1365), a | 1365) X(XXI("xori", -1), ~a) \
	X(XXI("slti", -1), (int64_t)a < -1) X(XXI("sltiu", -1), a < UINT64_MAX) \
	X(XXI("slli", 63), a << 63) X(XXI("srli", 33), a >> 33) X(XXI("srai", 35), (int64_t)a >> 35) \
	X(XXI("slliw", 31), W(a << 31)) X(XXI("srliw", 0), W(a)) X(XXI("srliw", 5), (uint32_t)a >> 5) \
	X(XXI("sraiw", 7), W((int32_t)a >> 7)) \
	X("lui %0, 0x80001", 0xffffffff80001000) \
	X("auipc %0, 0xfffff; jal t0, 1f; 1: sub %0, t0, %0", 4096 + 8) \
	X("add x0, %1, %2; fence; mv %0, x0", 0) \
	X(XXX("mul"), a * b) X(XXX("mulw"), W(a * b)) \
	X(XXX("mulh"), SIGNED(a) * SIGNED(b) >> 64) X(XXX("mulhsu"), SIGNED(a) * b >> 64) \
	X(XXX("mulhu"), (unsigned __int128)a * b >> 64) \
	X(XXX("div"), QUOTIENT(SIGNED(a), SIGNED(b))) X(XXX("rem"), REMAINDER(SIGNED(a), SIGNED(b))) \
	X(XXX("divu"), QUOTIENT(a, b)) X(XXX("remu"), REMAINDER(a, b)) \
	X(XXX("divw"), W(QUOTIENT(SIGNED(W(a)), SIGNED(W(b))))) \
	X(XXX("remw"), W(REMAINDER(SIGNED(W(a)), SIGNED(W(b))))) \
	X(XXX("divuw"), W(QUOTIENT((uint32_t)a, (uint32_t)b))) \
	X(XXX("remuw"), W(REMAINDER((uint32_t)a, (uint32_t)b))) \
	X(BRANCH("beq"), a == b) X(BRANCH("bne"), a != b) \
	X(BRANCH("bltu"), a < b) X(BRANCH("bgeu"), a >= b) \
	X(BRANCH("blt"), SIGNED(a) < SIGNED(b)) X(BRANCH("bge"), SIGNED(a) >= SIGNED(b)) \
	X(MEMORY("sb", "lb"), (int8_t)b) X(MEMORY("sb", "lbu"), (uint8_t)b) \
	X(MEMORY("sh", "lh"), (int16_t)b) X(MEMORY("sh", "lhu"), (uint16_t)b) \
	X(MEMORY("sw", "lw"), W(b)) X(MEMORY("sw", "lwu"), (uint32_t)b) X(MEMORY("sd", "ld"), b) \
	X(MEMORY("sb", "lhu"), (uint8_t)b | (a >> 32 & 0xff) << 8) \
	X(TO_FLOAT("fsw ft0, 1(%4); flw ft3, 1(%4)"), a | BOX) \
	X(TO_FLOAT("fsd ft0, 1(%4); fld ft3, 1(%4)"), a) \
	X(FLOATS("fmv.x.w %0, ft0"), W(a)) X(TO_FLOAT("fmv.w.x ft3, %1"), a | BOX) \
	X(TO_FLOAT("fcvt.s.d ft3, ft0"), OF_S((float)D(a))) \
	X(TO_FLOAT("fcvt.d.s ft3, ft0"), OF_D(S(a))) \
	FLOAT_INSTRUCTIONS(X, "s", S, f, 1UL << 31) \
	FLOAT_INSTRUCTIONS(X, "d", D, , 1UL << 63)
/* clang-format on */

#endif
