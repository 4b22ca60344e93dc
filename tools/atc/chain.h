/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The element-wise steps of an operation, while they are being put together. */
#ifndef CHAIN_H
#define CHAIN_H

#include "graph.h"

struct chain {
	struct tensor *start;
	struct tensor *input[VDAVINCI_MAX_INPUTS];
	size_t length;
	struct vdavinci_step steps[VDAVINCI_MAX_STEPS + 1];
	bool overflows; /* it needs more steps or inputs than there are */
};

struct chain chain_of(const struct op *op);
/* Sets the steps, and the inputs that they use. A map's first input becomes the start. */
void chain_store(struct op *op, const struct chain *chain);

void chain_append(struct chain *chain, struct vdavinci_step step);
void chain_drop_step(struct chain *chain, size_t index);
/* The argument that stands for @tensor. */
uint8_t chain_argument(struct chain *chain, struct tensor *tensor);
/* Appends a step of @other, whose inputs it takes over. */
void chain_take_step(struct chain *chain, const struct chain *other, size_t index);
/* Makes immediates of constants with one element. */
void chain_inline_numbers(struct chain *chain);
/*
 * The same result, from a chain that starts from @tensor and has it as no input. False if there is
 * none.
 */
bool chain_start_from(struct chain *chain, struct tensor *tensor);
/* What an argument of a step is; NULL for the saved value. */
struct tensor *chain_operand(const struct chain *chain, const struct vdavinci_step *step,
			     uint8_t argument);

bool step_commutes(uint32_t step);
bool step_needs_floats(const struct vdavinci_step *step);

/*
 * The map that makes @tensor, if it has exactly these operations. Arguments and immediates count if
 * @steps has them.
 */
struct op *made_by_steps(const struct tensor *tensor, const struct vdavinci_step *steps);
bool steps_match(const struct vdavinci_step *steps, const struct vdavinci_step *pattern);

#endif
