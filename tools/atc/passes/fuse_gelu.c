// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finds GELU that is written out, by erf or by tanh, with its factors in any order. */
#include "passes.h"

#define MAX_FACTORS 4

/* A number times some tensors. */
struct factors {
	double number;
	size_t count;
	struct tensor *tensor[MAX_FACTORS];
};

static struct factors factors_of(struct tensor *tensor)
{
	struct factors factors = { 1, 1, { tensor } };

	for (size_t i = 0, rounds = 0; i < factors.count && rounds < 2UL * MAX_FACTORS;) {
		struct tensor *next = factors.tensor[i];
		/* What is read again is a factor as it stands. */
		struct op *op = next == tensor || next->uses == 1 ? made_by(next, OP_MAP) : nullptr;
		size_t room = MAX_FACTORS - factors.count;

		if (op && made_by_steps(next, STEPS(WITH(MUL, IMMEDIATE)))) {
			factors.number *= op->steps->immediate;
		} else if (op && made_by_steps(next, STEPS(WITH(DIV, IMMEDIATE)))) {
			factors.number /= op->steps->immediate;
		} else if (op && room && made_by_steps(next, STEPS(WITH(MUL, X1)))) {
			factors.tensor[factors.count++] = op->in[1];
		} else if (op && room && made_by_steps(next, STEPS(SQUARED))) {
			factors.tensor[factors.count++] = op->in[0];
		} else if (op && room >= 2 && made_by_steps(next, STEPS(BY(POW, 3)))) {
			factors.tensor[factors.count++] = op->in[0];
			factors.tensor[factors.count++] = op->in[0];
		} else {
			i++;
			continue;
		}
		factors.tensor[i] = op->in[0];
		rounds++;
	}
	return factors;
}

static bool is_near(double value, double wanted)
{
	return fabs(value / wanted - 1) < 1e-6;
}

static bool is_multiple(struct tensor *tensor, double number, const struct tensor *x, size_t power)
{
	struct factors factors = factors_of(tensor);
	bool matches = factors.count == power && is_near(factors.number, number);

	for (size_t i = 0; i < factors.count; i++)
		matches &= factors.tensor[i] == x;
	return matches;
}

/* sqrt(2 / pi) * (x + 0.044715 x^3) */
static bool is_cubic(struct tensor *tensor, const struct tensor *x)
{
	struct factors factors = factors_of(tensor);
	struct op *sum = made_by_steps(*factors.tensor, STEPS(WITH(ADD, X1)));

	return sum && factors.count == 1 && is_near(factors.number, M_2_SQRTPI / M_SQRT2) &&
	       (sum->in[0] == x || sum->in[1] == x) &&
	       is_multiple(sum->in[sum->in[0] == x], 0.044715, x, 3);
}

static struct tensor *find_gelu(struct op *op)
{
	struct factors factors = factors_of(op->out);

	for (size_t i = 0; factors.count == 2 && factors.number == 0.5 && i < 2; i++) {
		struct op *sum = made_by_steps(factors.tensor[i], STEPS(BY(ADD, 1))),
			  *curve = sum ? sum->in[0]->op : nullptr;
		struct tensor *x = factors.tensor[1 - i];

		if (curve && made_by_steps(curve->out, STEPS(DO(ERF))) &&
		    is_multiple(curve->in[0], M_SQRT1_2, x, 1))
			return FN(type_of(op->out), (x), VD_GELU_STEPS);
		if (curve && made_by_steps(curve->out, STEPS(DO(TANH))) &&
		    is_cubic(curve->in[0], x))
			return FN(type_of(op->out), (x), VD_GELU_TANH_STEPS);
	}
	return nullptr;
}

size_t fuse_gelu(void)
{
	size_t count = options.on[GELU_FUSION] ? graph_rewrite(find_gelu) : 0;

	remove_dead_ops();
	return count;
}
