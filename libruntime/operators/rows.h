/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Programs of maps and reductions along one axis, such as softmax. They are fused where rows fit.
 */
#ifndef ROWS_H
#define ROWS_H

#include "plan.h"

/* What a stage reads or writes. */
enum row_operand {
	NOTHING,
	T0,
	T1,
	T2,
	T3,
	T4,
	T5, /* the tensors */
	TILE, /* a float for each element */
	N0,
	N1,
	N2, /* a float for each row */
	ROW_OPERANDS
};

/* It works on whole rows, or if @per_row on one number for each. */
struct stage {
	enum row_operand dst; /* a stage whose only result is an absent tensor is left out */
	enum row_operand source[1 + VDAVINCI_MAX_INPUTS];
	const struct vdavinci_step *steps;
	enum vdavinci_reduction reduction;
	enum row_operand reduced;
	bool per_row;
};

/*
 * Each tensor broadcasts to the first, or is absent. One of size 1 along @axis may take a number
 * for each row. An output is the same elements as an input, or does not overlap it. The stages end
 * with one that has no source.
 */
void plan_rows(struct plan *plan, const struct view *const tensors[OPERANDS], size_t axis,
	       const struct stage *stages);

#endif
