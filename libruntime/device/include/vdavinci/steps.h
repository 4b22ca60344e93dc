/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Shorthand for the steps of a chain, and the usual activations. The host can use the macros too.
 */
#ifndef VDAVINCI_STEPS_H
#define VDAVINCI_STEPS_H

#include "vdavinci_isa.h"

/* A step without an argument; with one such as INPUT0 or SAVED; and with a number for each. */
#define VD_DO(op) { VDAVINCI_STEP_##op, 0, 0, 0, 0 }
#define VD_WITH(op, x) { VDAVINCI_STEP_##op, VDAVINCI_ARG_##x, 0, 0, 0 }
#define VD_BY(op, number)                             \
	{ VDAVINCI_STEP_##op, VDAVINCI_ARG_IMMEDIATE, \
	  VDAVINCI_STEP_ARITY(VDAVINCI_STEP_##op) > 1 ? VDAVINCI_ARG_IMMEDIATE : 0, 0, (number) }

#define VD_SIGMOID_STEPS VD_BY(MUL, -1), VD_DO(EXP), VD_BY(ADD, 1), VD_DO(RECIPROCAL)
#define VD_SILU_STEPS VD_DO(SAVE), VD_SIGMOID_STEPS, VD_WITH(MUL, SAVED)
#define VD_GELU_STEPS \
	VD_DO(SAVE), VD_BY(MUL, 0.707106781F), VD_DO(ERF), VD_BY(MUL_ADD, 0.5F), VD_WITH(MUL, SAVED)
#define VD_GELU_TANH_STEPS                                                                     \
	VD_DO(SAVE), VD_WITH(MUL, SAVED), VD_BY(MUL, 0.0356774081F), VD_BY(ADD, 0.797884561F), \
		VD_WITH(MUL, SAVED), VD_DO(TANH), VD_BY(MUL_ADD, 0.5F), VD_WITH(MUL, SAVED)

/* Appends steps to a chain. */
#define VD_APPEND(chain, ...)                                                                    \
	do {                                                                                     \
		const struct vdavinci_step vd_steps[] = { __VA_ARGS__ };                         \
                                                                                                 \
		for (unsigned int vd_i = 0; vd_i < sizeof(vd_steps) / sizeof(*vd_steps); vd_i++) \
			(chain)->step[(chain)->length++] = vd_steps[vd_i];                       \
	} while (0)

/* The same for one, whose parts need not be constants. */
static inline void vd_step(struct vdavinci_chain *chain, int op, int x, int y, float immediate)
{
	struct vdavinci_step step = { (__u8)op, (__u8)x, (__u8)y, 0, immediate };

	chain->step[chain->length++] = step;
}

#endif
