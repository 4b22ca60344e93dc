/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Device code for the tests that load their own, encoded from the RISC-V manual. */
#ifndef SELFTESTS_INSTRUCTIONS_H
#define SELFTESTS_INSTRUCTIONS_H

#define RETURN 0x00008067U
#define LOOP_FOR_EVER 0x0000006fU
/* ld t0, 0(a0); ld t1, 0(t0): the word that the arguments point to. */
#define LOAD_THE_WORD 0x00053283U, 0x0002b303U
/* Then addi t1, t1, 1; sd t1, 0(t0) */
#define INCREMENT LOAD_THE_WORD, 0x00130313U, 0x0062b023U
/* Then a jump back to the start. */
#define INCREMENT_FOR_EVER INCREMENT, 0xff1ff06fU

#endif
