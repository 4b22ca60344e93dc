// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "norm.h"

#define SUM_INTO(number) .reduction = VDAVINCI_REDUCE_SUM, .reduced = (number)
#define MAX_INTO(number) .reduction = VDAVINCI_REDUCE_MAX, .reduced = (number)
#define STAGES(...) ((const struct stage[]){ __VA_ARGS__, {} })

void plan_softmax(struct plan *plan, const struct view *y, const struct view *x, size_t axis)
{
	/*
	 * Written while the exponentials keep the core busy, an output's cache misses cost nothing.
	 */
	enum row_operand weights = y->type == F32 ? T1 : TILE;

	plan_rows(plan, TENSORS(x, y), axis,
		  STAGES({ NOTHING, { T0 }, MAX_INTO(N0) },
			 { weights, { T0, N0 }, STEPS(WITH(SUB, X1), DO(EXP)), SUM_INTO(N1) },
			 { N1, { N1 }, STEPS(DO(RECIPROCAL)), .per_row = true },
			 { T1, { weights, N1 }, STEPS(WITH(MUL, X1)) }));
}

void plan_log_softmax(struct plan *plan, const struct view *y, const struct view *x, size_t axis)
{
	plan_rows(plan, TENSORS(x, y), axis,
		  STAGES({ NOTHING, { T0 }, MAX_INTO(N0) },
			 { NOTHING, { T0, N0 }, STEPS(WITH(SUB, X1), DO(EXP)), SUM_INTO(N1) },
			 { N1, { N1 }, STEPS(DO(LOG)), .per_row = true },
			 { T1, { T0, N0, N1 }, STEPS(WITH(SUB, X1), WITH(SUB, X2)) }));
}

/* The greatest element's term is 1, and stays out of the sum that it would swamp. */
void plan_exact_log_softmax(struct plan *plan, const struct view *y, const struct view *x,
			    size_t axis)
{
	plan_rows(plan, TENSORS(x, y), axis,
		  STAGES({ NOTHING, { T0 }, MAX_INTO(N0) },
			 { NOTHING,
			   { T0, N0, T0 },
			   STEPS(WITH(SUB, X1), DO(EXP), DO(SAVE), WITH(LOAD, X2), WITH(LESS, X1),
				 WITH(MUL, SAVED)),
			   SUM_INTO(N1) },
			 { NOTHING, { T0, N0 }, STEPS(WITH(EQUAL, X1)), SUM_INTO(N2) },
			 { N1,
			   { N2, N1 },
			   STEPS(BY(SUB, 1), WITH(ADD, X1), DO(LOG1P)),
			   .per_row = true },
			 { T1, { T0, N0, N1 }, STEPS(WITH(SUB, X1), WITH(SUB, X2)) }));
}

/* The variance is of the differences from the mean, which loses nothing to cancellation. */
void plan_standardise(struct plan *plan, const struct view *const tensors[OPERANDS], double eps)
{
	enum { X = T0, Y, WEIGHT, BIAS, MEAN, DEVIATION };
	struct stage last = { (enum row_operand)Y, { T0, N0, N1 } };
	struct vdavinci_step steps[5] = { WITH(SUB, X1), WITH(MUL, X2) };
	size_t axis = tensors[0]->rank - 1, count = 2;
	int64_t columns = view_size(tensors[0], axis);

	for (int tensor = WEIGHT; tensor <= BIAS; tensor++) {
		if (tensors[tensor - T0] && tensors[tensor - T0]->type) {
			last.source[count + 1] = tensor;
			steps[count] = (struct vdavinci_step){
				tensor == WEIGHT ? VDAVINCI_STEP_MUL : VDAVINCI_STEP_ADD, X1 + count
			};
			count++;
		}
	}
	if (count == 4) {
		steps[2] = (struct vdavinci_step)WITH(MUL_ADD, X3, X4);
		steps[3].op = 0;
	}
	last.steps = steps;
	plan_rows(plan, tensors, axis,
		  STAGES({ NOTHING, { T0 }, SUM_INTO(N0) },
			 { N0, { N0 }, STEPS(BY(DIV, (float)columns)), .per_row = true },
			 { NOTHING, { T0, N0 }, STEPS(WITH(SUB, X1), SQUARED), SUM_INTO(N1) },
			 { N1, { N1 }, RECIPROCAL_DEVIATION(columns, eps), .per_row = true }, last,
			 { (enum row_operand)MEAN, { N0 }, .per_row = true },
			 { (enum row_operand)DEVIATION, { N1 }, .per_row = true }));
}

void plan_rms_norm(struct plan *plan, const struct view *const tensors[OPERANDS], double eps)
{
	size_t axis = tensors[0]->rank - 1;

	plan_rows(plan, tensors, axis,
		  STAGES({ NOTHING, { T0 }, STEPS(SQUARED), SUM_INTO(N0) },
			 { N0,
			   { N0 },
			   RECIPROCAL_DEVIATION(view_size(tensors[0], axis), eps),
			   .per_row = true },
			 { T1, { T0, N0, T2 }, STEPS(WITH(MUL, X1), WITH(MUL, X2)) },
			 { T3, { N0 }, .per_row = true }));
}
