// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Recurrent layers, unrolled over their steps. */
#include "node.h"

enum { X, W, R, B, LENGTHS, INITIAL_H, INITIAL_C, PEEPHOLES };
/* By how many gates each has. */
enum { RNN = 1, GRU = 3, LSTM = 4 };

struct cell {
	int64_t gates, size;
	bool linear_before_reset;
	struct tensor *weights, *bias, *peepholes; /* of the recurrence */
	struct tensor *h, *c;
};

static struct tensor *gate(const struct cell *cell, struct tensor *all, int64_t number)
{
	return slice(all, rank_of(all) - 1, number * cell->size, cell->size, 1);
}

static struct tensor *sigmoid_gate(const struct cell *cell, struct tensor *sums, int64_t number)
{
	sums = gate(cell, sums, number);
	if (cell->peepholes)
		sums = FN(F32, (sums, gate(cell, cell->peepholes, number), cell->c),
			  WITH(ADD_PRODUCT, X1, X2));
	return FN(F32, (sums), VD_SIGMOID_STEPS);
}

/* @x is the step's input, times its weights. */
static void step(struct cell *cell, struct tensor *x)
{
	struct tensor *own = OP(ADD, product(cell->h, cell->weights), cell->bias),
		      *sums = OP(ADD, own, x), *reset, *candidate;

	if (cell->gates == RNN) {
		cell->h = FN(F32, (sums), DO(TANH));
	} else if (cell->gates == GRU) {
		reset = sigmoid_gate(cell, sums, 1);
		candidate =
			cell->linear_before_reset ?
				OP(MUL, reset, gate(cell, own, 2)) :
				OP(ADD,
				   product(OP(MUL, reset, cell->h), gate(cell, cell->weights, 2)),
				   gate(cell, cell->bias, 2));
		cell->h = FN(F32,
			     (candidate, gate(cell, x, 2), cell->h, sigmoid_gate(cell, sums, 0)),
			     WITH(ADD, X1), DO(TANH), DO(SAVE), NEGATED, WITH(ADD, X2),
			     WITH(MUL_ADD, X3, SAVED));
	} else {
		cell->c = FN(F32,
			     (gate(cell, sums, 3), sigmoid_gate(cell, sums, 0),
			      sigmoid_gate(cell, sums, 2), cell->c),
			     DO(TANH), WITH(MUL, X1), WITH(ADD_PRODUCT, X2, X3));
		cell->h = FN(F32, (cell->c, sigmoid_gate(cell, sums, 1)), DO(TANH), WITH(MUL, X1));
	}
}

static void check_activations(struct call *call)
{
	static const char *const usual[] = { "Sigmoid", "Tanh", "Tanh" };
	const struct attribute *listed = attribute(call, "activations");
	size_t each = call->type->variant == RNN ? 1 : call->type->variant - 1;

	for (size_t i = 0; listed && listed->texts && i < listed->count; i++)
		SUPPORT(!g_ascii_strcasecmp(listed->texts[i], usual[each == 1 ? 1 : i % each]),
			"the activation %s is not supported here", listed->texts[i]);
	SUPPORT(!get_integer(call, "input_forget", 0), "input_forget is not supported");
}

/* For each row, whether its sequence has that step. */
static struct tensor *is_live(struct call *call, int64_t time)
{
	return FN(BOOL, (along(IN(LENGTHS), 0, 2), integer(time)), WITH(GREATER, X1));
}

/* Gives the three outputs for one direction, with an axis for that. */
static void run_direction(struct call *call, struct cell cell, int64_t direction, bool backwards,
			  bool batch_first, struct tensor *results[3])
{
	struct tensor *x = cast(move_axis(IN(X), batch_first, 0), F32),
		      **outputs = NEW(struct tensor *, size_of(x, 0));
	struct view state = view_shaped(SIZES(size_of(x, 1), cell.size)),
		    biases = view_shaped(SIZES(2, cell.gates * cell.size));
	struct tensor *bias = OPTIONAL(B) ? reshape_like(element(IN(B), 0, direction), &biases) :
					    expand(real(0), &biases);
	int64_t steps = size_of(x, 0);

	cell.weights = transpose(element(IN(R), 0, direction));
	cell.bias = element(bias, 0, 1);
	cell.peepholes = OPTIONAL(PEEPHOLES) ? element(IN(PEEPHOLES), 0, direction) : nullptr;
	cell.h = expand(OPTIONAL(INITIAL_H) ?
				cast(element(IN(INITIAL_H), batch_first, direction), F32) :
				real(0),
			&state);
	cell.c = expand(OPTIONAL(INITIAL_C) ?
				cast(element(IN(INITIAL_C), batch_first, direction), F32) :
				real(0),
			&state);
	x = OP(ADD, product(x, transpose(element(IN(W), 0, direction))), element(bias, 0, 0));
	for (int64_t i = 0; i < steps; i++) {
		int64_t time = backwards ? steps - 1 - i : i;
		struct tensor *live = OPTIONAL(LENGTHS) ? is_live(call, time) : nullptr;
		struct cell before = cell;

		step(&cell, element(x, 0, time));
		outputs[time] = insert_axis(live ? choose(live, cell.h, real(0)) : cell.h, 0);
		cell.h = live ? choose(live, cell.h, before.h) : cell.h;
		cell.c = live ? choose(live, cell.c, before.c) : cell.c;
	}
	/*
	 * A row without steps has no last output. ONNX leaves that open; ONNX Runtime gives zeros.
	 */
	if (OPTIONAL(LENGTHS)) {
		cell.h = choose(is_live(call, 0), cell.h, real(0));
		cell.c = choose(is_live(call, 0), cell.c, real(0));
	}
	results[0] = insert_axis(concat(outputs, steps, 0), 1);
	results[1] = insert_axis(cell.h, 0);
	results[2] = insert_axis(cell.c, 0);
}

static void recurrent(struct call *call)
{
	enum {
		FORWARD,
		REVERSE,
		BOTH
	} way = CHOICE("direction", "forward", "reverse", "bidirectional");
	bool batch_first = get_integer(call, "layout", 0);
	struct tensor *results[2][3];
	struct cell cell;

	EXPECT(rank_of(IN(X)) == 3 && rank_of(IN(R)) == 3 && size_of(IN(X), batch_first),
	       "its input is %s", SHAPE(&IN(X)->view));
	cell = (struct cell){ call->type->variant, size_of(IN(R), 2),
			      get_integer(call, "linear_before_reset", 0) };
	attribute(call, "hidden_size");
	check_activations(call);
	for (int i = 0; i <= (way == BOTH); i++)
		run_direction(call, cell, i, i || way == REVERSE, batch_first, results[i]);
	for (size_t i = 0; i < 3; i++) {
		struct tensor *joined =
			way == BOTH ?
				concat((struct tensor *[]){ results[0][i], results[1][i] }, 2, !i) :
				results[0][i];

		call->out[i] =
			cast(batch_first ? move_axis(joined, rank_of(joined) - 2, 0) : joined,
			     type_of(IN(X)));
	}
}

/* clang-format off */
const struct node_type recurrent_nodes[] = {
	{ "RNN", recurrent, RNN },
	{ "GRU", recurrent, GRU },
	{ "LSTM", recurrent, LSTM },
	{}
};
/* clang-format on */
