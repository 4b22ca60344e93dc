/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Element-wise functions that more than one operator, or a model's node, needs. */
#ifndef FORMULAS_H
#define FORMULAS_H

#include "plan.h"

#define SQUARED DO(SAVE), WITH(MUL, SAVED)
#define NEGATED BY(MUL, -1)
#define CEILING NEGATED, DO(FLOOR), NEGATED
#define TRUTH BY(EQUAL, 0), BY(EQUAL, 0)
#define RECIPROCAL_OF_ROOT DO(SQRT), DO(RECIPROCAL)
/* X1 is the value once more. */
#define SIGN BY(LESS, 0), DO(SAVE), WITH(LOAD, X1), BY(GREATER, 0), WITH(SUB, SAVED)
/* X1 is the slope. */
#define LEAKY_RELU DO(SAVE), BY(GREATER, 0), WITH(SELECT, IMMEDIATE, X1, 0, 1), WITH(MUL, SAVED)
/* X1 to X4 are alpha, the result's scale, the input's scale, and the value once more. */
#define ELU                                                                                \
	WITH(MUL, X3), DO(EXPM1), WITH(MUL, X1), DO(SAVE), WITH(LOAD, X4), BY(GREATER, 0), \
		WITH(SELECT, X4, SAVED), WITH(MUL, X2)

#endif
