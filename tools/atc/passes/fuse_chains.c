// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A map takes in the map or the layer whose result only it reads, so that this stays in registers.
 * The fused operation has the map's place in the graph, where all its inputs are ready.
 */
#include "passes.h"

static size_t fusions;

static bool has_floats(const struct chain *chain, uint32_t result)
{
	bool floats = type_is_float(result) || type_is_float(type_of(chain->start));

	for (size_t i = 0; i < VDAVINCI_MAX_INPUTS; i++)
		floats |= chain->input[i] && type_is_float(type_of(chain->input[i]));
	return floats;
}

static bool is_comparison(uint32_t step)
{
	return step >= VDAVINCI_STEP_LESS && step <= VDAVINCI_STEP_AT_LEAST;
}

/* Adds what storing the result of @first does to it. False if steps cannot do that. */
static bool bridge(struct chain *chain, const struct op *first, bool floats, struct chain *rest)
{
	uint32_t type = type_of(first->out);
	struct vdavinci_step *last = &chain->steps[chain->length - (chain->length > 0)];
	float zero = 0;

	if (first->kind == OP_MAP && has_floats(chain, type) != floats)
		return false;
	/* The cube's own sums are whole. Any other result is truncated as it is stored. */
	if (first->kind != OP_MAP && type == I32)
		return floats && !chain->length && !type_is_float(type_of(first->in[IN_X])) &&
		       !first->in[IN_SCALE];
	if (type_is_float(type))
		return type == F32 || type == chain->start->view.type;
	if (!floats || type == BOOL)
		return type == I64 || (type == BOOL && is_comparison(last->op));
	if (first->role != QUANTISES || type != U8)
		return false;

	/* A zero point that is added and then taken away only moves the bounds. */
	if (last->op == VDAVINCI_STEP_ADD && last->x == IMMEDIATE &&
	    steps_match(rest->steps, STEPS(BY(SUB, last->immediate))) && last->immediate) {
		zero = last->immediate;
		chain->steps[--chain->length] = (struct vdavinci_step){};
		chain_drop_step(rest, 0);
	}
	chain_append(chain, (struct vdavinci_step)BY(MAX, 0 - zero));
	chain_append(chain, (struct vdavinci_step)BY(MIN, UINT8_MAX - zero));
	return true;
}

/*
 * The cube scales its integer sums itself. That takes in a division that follows, perhaps after a
 * ReLU.
 */
static void move_scale(struct op *op, struct chain *chain)
{
	struct tensor *scale = op->in[IN_SCALE];
	size_t next;

	if (!scale && chain->steps->op == VDAVINCI_STEP_MUL) {
		scale = channel_vector(chain_operand(chain, chain->steps, chain->steps->x), op);
		if (scale)
			chain_drop_step(chain, 0);
	}
	scale = scale ?: channel_vector(real(1), op);
	next = steps_match(chain->steps, STEPS(WITH(MAX, IMMEDIATE))) && !chain->steps->immediate;
	if (steps_match(chain->steps + next, STEPS(WITH(DIV, IMMEDIATE), DO(ROUND))) &&
	    chain->steps[next].immediate > 0) {
		scale = OP(DIV, scale, real(chain->steps[next].immediate));
		chain_drop_step(chain, next);
	}
	op_set_input(op, IN_SCALE, scale);
}

static void become(struct op *op, struct op *first, struct chain *chain)
{
	op_kill(op);
	*op = (struct op){ first->kind,
			   first->node ?: op->node,
			   op->out,
			   first->inputs,
			   NEW(struct tensor *, OP_SLOTS(first)),
			   .with = first->with,
			   .role = op->role == QUANTISES ? QUANTISES : PLAIN_MAP,
			   .precision = max(op->precision, first->precision),
			   .number = op->number,
			   .fused = op->fused + first->fused + 1 };
	for (size_t i = 0; i < first->inputs; i++)
		op_set_input(op, i, first->in[i]);
	if (needs_packing(op))
		move_scale(op, chain);
	chain_store(op, chain);
	op_kill(first);
	fusions++;
}

static bool take_in(struct op *op, struct op *first)
{
	enum switch_name name = first->kind == OP_MAP	  ? CHAIN_FUSION :
				first->kind == OP_PRODUCT ? MATMUL_FUSION :
							    CONV_FUSION;
	struct chain chain, rest = chain_of(op);
	bool floats = has_floats(&rest, type_of(op->out));

	if (first->kind < OP_MAP || !options.on[name] || !is_only_for(first->out, op) ||
	    !view_same_shape(&first->out->view, &op->out->view) || first->out->is_constant ||
	    (first->kind != OP_MAP && !floats))
		return false;
	chain = chain_of(first);
	if (!chain_start_from(&rest, first->out) || !bridge(&chain, first, floats, &rest))
		return false;
	for (size_t i = 0; i < rest.length; i++)
		chain_take_step(&chain, &rest, i);
	/* Without a float among its operands, a map would compute in integers. */
	if (chain.overflows ||
	    (first->kind == OP_MAP && has_floats(&chain, type_of(op->out)) != floats) ||
	    (type_of(first->out) == I32 && !needs_packing(first) && !chain.length))
		return false;
	become(op, first, &chain);
	return true;
}

static uint32_t age(const struct tensor *tensor)
{
	return tensor->op ? UINT32_MAX - 1 - tensor->op->number : UINT32_MAX;
}

/* A sum reads a quantised residual as it is: v + (q - zero) * scale. */
static void read_quantised_residual(struct op *op)
{
	struct op *sides[2];
	struct chain chain = {};
	float scale, zero = 0;
	size_t side;

	if (!options.on[CHAIN_FUSION] || !made_by_steps(op->out, STEPS(WITH(ADD, X1))) ||
	    !view_same_shape(&op->in[1]->view, &op->out->view))
		return;
	for (size_t i = 0; i < 2; i++)
		sides[i] = op->in[i]->op && op->in[i]->op->role == DEQUANTISES &&
					   op->in[i]->op->kind == OP_MAP ?
				   op->in[i]->op :
				   nullptr;
	side = !sides[0] || (sides[1] && age(sides[1]->in[0]) >= age(sides[0]->in[0]));
	if (!sides[side] || type_of(sides[side]->out) != F32 ||
	    !is_number(sides[side]->scale, &scale) ||
	    (sides[side]->zero && !is_number(sides[side]->zero, &zero)))
		return;
	chain.start = op->in[1 - side];
	chain_append(&chain, (struct vdavinci_step)WITH(ADD_PRODUCT,
							chain_argument(&chain, sides[side]->in[0]),
							IMMEDIATE, 0, scale));
	if (zero)
		chain_append(&chain, (struct vdavinci_step)BY(SUB, zero * scale));
	chain_store(op, &chain);
	if (!sides[side]->out->uses)
		op_kill(sides[side]);
}

/* The youngest input comes first: it is the likeliest to be in the cache. */
static bool take_in_any(struct op *op)
{
	struct tensor *inputs[1 + VDAVINCI_MAX_INPUTS];
	size_t count = 0;

	FOR_EACH_INPUT(input, op) {
		size_t place = count++;

		for (; place && age(inputs[place - 1]) > age(input); place--)
			inputs[place] = inputs[place - 1];
		inputs[place] = input;
	}
	for (size_t i = 0; i < count && inputs[i]->op; i++) {
		if (take_in(op, inputs[i]->op))
			return true;
	}
	return false;
}

static struct tensor *fuse(struct op *op)
{
	struct chain chain;

	if (op->kind != OP_MAP || op->out->is_constant)
		return nullptr;
	read_quantised_residual(op);
	while (op->kind == OP_MAP && take_in_any(op))
		continue;
	/* The device has loops of its own for the chains that save their start. */
	chain = chain_of(op);
	if (op->kind == OP_MAP && chain_start_from(&chain, chain.start))
		chain_store(op, &chain);
	return nullptr;
}

size_t fuse_chains(void)
{
	fusions = 0;
	graph_rewrite(fuse);
	remove_dead_ops();
	return fusions;
}
