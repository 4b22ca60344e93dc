// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "chain.h"

#include "build.h"

struct chain chain_of(const struct op *op)
{
	struct chain chain = { op->in[0], .length = steps_length(op->steps) };

	memcpy(chain.input, op->in + op->inputs, sizeof(chain.input));
	memcpy(chain.steps, op->steps, sizeof(chain.steps));
	return chain;
}

void chain_append(struct chain *chain, struct vdavinci_step step)
{
	chain->overflows |= chain->length == VDAVINCI_MAX_STEPS;
	if (!chain->overflows)
		chain->steps[chain->length++] = step;
}

void chain_drop_step(struct chain *chain, size_t index)
{
	memmove(chain->steps + index, chain->steps + index + 1,
		(chain->length-- - index) * sizeof(*chain->steps));
}

uint8_t chain_argument(struct chain *chain, struct tensor *tensor)
{
	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS; i++) {
		chain->input[i] = chain->input[i] ?: tensor;
		if (chain->input[i] == tensor)
			return X1 + i;
	}
	chain->overflows = true;
	return X1;
}

void chain_take_step(struct chain *chain, const struct chain *other, size_t index)
{
	struct vdavinci_step step = other->steps[index];

	step.x = step.x >= X1 ? chain_argument(chain, other->input[step.x - X1]) : step.x;
	step.y = step.y >= X1 ? chain_argument(chain, other->input[step.y - X1]) : step.y;
	chain_append(chain, step);
}

void chain_store(struct op *op, const struct chain *chain)
{
	struct chain used = {};

	for (size_t i = 0; i < chain->length; i++)
		chain_take_step(&used, chain, i);
	memcpy(op->steps, used.steps, sizeof(op->steps));
	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		op_set_input(op, op->inputs + i, used.input[i]);
	if (op->kind == OP_MAP)
		op_set_input(op, 0, chain->start);
}

void chain_inline_numbers(struct chain *chain)
{
	for (struct vdavinci_step *step = chain->steps; step->op; step++) {
		/* A step has room for one number. */
		if (step->x == IMMEDIATE || step->y == IMMEDIATE)
			continue;
		if (step->x >= X1 && is_number(chain->input[step->x - X1], &step->immediate))
			step->x = IMMEDIATE;
		else if (step->y >= X1 && is_number(chain->input[step->y - X1], &step->immediate))
			step->y = IMMEDIATE;
	}
}

struct tensor *chain_operand(const struct chain *chain, const struct vdavinci_step *step,
			     uint8_t argument)
{
	if (argument == IMMEDIATE)
		return real(step->immediate);
	return argument >= X1 ? chain->input[argument - X1] : nullptr;
}

static bool is_input(const struct chain *chain, uint8_t argument, const struct tensor *tensor)
{
	return argument >= X1 && chain->input[argument - X1] == tensor;
}

bool chain_start_from(struct chain *chain, struct tensor *tensor)
{
	struct chain old = *chain, result = { tensor };
	struct tensor *swapped = old.start;
	bool saves = false, reads = false;

	if (old.start != tensor && step_commutes(old.steps->op) &&
	    is_input(&old, old.steps->x, tensor))
		old.start = tensor;
	for (size_t i = old.start != swapped; i < old.length; i++) {
		struct vdavinci_step *step = &old.steps[i];
		bool first = is_input(&old, step->x, tensor),
		     second = is_input(&old, step->y, tensor);

		if ((first || second) && saves)
			return false;
		step->x = first ? SAVED : step->x;
		step->y = second ? SAVED : step->y;
		reads |= first || second;
		/* At the very start, it saves what is to be saved anyway. */
		saves |= step->op == VDAVINCI_STEP_SAVE && (i || old.start != tensor);
	}
	if (reads && !(old.steps->op == VDAVINCI_STEP_SAVE && old.start == tensor))
		chain_append(&result, (struct vdavinci_step)DO(SAVE));
	if (old.start != tensor)
		chain_append(&result,
			     (struct vdavinci_step)WITH(LOAD, chain_argument(&result, old.start)));
	if (old.start != swapped)
		chain_append(&result, (struct vdavinci_step){ old.steps->op,
							      chain_argument(&result, swapped) });
	for (size_t i = old.start != swapped; i < old.length; i++)
		chain_take_step(&result, &old, i);
	*chain = result;
	return !result.overflows;
}

bool step_commutes(uint32_t step)
{
	return step == VDAVINCI_STEP_ADD || step == VDAVINCI_STEP_MUL ||
	       step == VDAVINCI_STEP_MIN || step == VDAVINCI_STEP_MAX;
}

bool step_needs_floats(const struct vdavinci_step *step)
{
	return step->op >= VDAVINCI_STEP_RECIPROCAL && step->op <= VDAVINCI_STEP_ERF &&
	       step->op != VDAVINCI_STEP_ROUND && step->op != VDAVINCI_STEP_FLOOR;
}

bool steps_match(const struct vdavinci_step *steps, const struct vdavinci_step *pattern)
{
	for (; pattern->op; steps++, pattern++) {
		if (steps->op != pattern->op || (pattern->x && steps->x != pattern->x) ||
		    (pattern->immediate &&
		     !(fabsf(steps->immediate / pattern->immediate - 1) < 1e-6F)))
			return false;
	}
	return true;
}

struct op *made_by_steps(const struct tensor *tensor, const struct vdavinci_step *steps)
{
	struct op *op = made_by(tensor, OP_MAP);

	return op && steps_match(op->steps, steps) && !op->steps[steps_length(steps)].op &&
			       type_is_float(type_of(op->in[0])) &&
			       view_same_shape(&op->in[0]->view, &tensor->view) ?
		       op :
		       nullptr;
}
