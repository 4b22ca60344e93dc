/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The graph that the passes work on. It has a few kinds of operation, each with one result, and
 * each planned by the operator library. All shapes are known.
 */
#ifndef ATC_GRAPH_H
#define ATC_GRAPH_H

#include "libruntime/model/om.h"
#include "libruntime/operators/window.h"
#include "report.h"

#define MAX_ELEMENTS (1L << 36)

struct buffer {
	uint64_t size;
	uint64_t base; /* of its views: a constant's address, or else one that only tells buffers
			  apart */
	uint32_t space; /* enum om_space */
	uint64_t offset; /* in that */
	bool is_placed;
	uint32_t first, last; /* the stages in which it is in use, from 1 */
};

struct tensor {
	struct view view; /* its type and shape; and once it has a buffer, where in that it is */
	struct buffer *buffer;
	struct op *op; /* NULL for an input, and for a constant that has been computed */
	bool is_constant; /* it depends on no input */
	bool keeps_precision;
	uint32_t uses; /* by operations, and as an output */
	struct op *user; /* one of those */
	struct tensor *replacement;
};

enum op_kind {
	/*
	 * Another view of the same memory. A reshape has to copy if the strides do not allow that.
	 */
	OP_RESHAPE,
	OP_PERMUTE,
	OP_SLICE,
	OP_EXPAND,

	OP_CONCAT,
	OP_PAD, /* x, value */
	OP_GATHER, /* table, index */
	OP_SCATTER, /* table, index, updates */

	OP_REDUCE,
	OP_SCAN,
	OP_ORDER,
	OP_FIRST_MATCH, /* x, best */
	OP_SOFTMAX,
	OP_LOG_SOFTMAX,
	OP_LAYER_NORM, /* over the last axis; this and the next take enum layer_input */
	OP_RMS_NORM,
	OP_ATTENTION, /* q, k, v, and perhaps a bias */
	OP_TRANSPOSED_CONVOLUTION,
	OP_WRAPPING_PRODUCT, /* of integers that the cube does not take; enum layer_input */

	/* These end with a chain. All but the first take enum layer_input. */
	OP_MAP,
	OP_PRODUCT,
	OP_CONVOLUTION,
	OP_POOL,
	/* What weight packing makes of the last three. */
	OP_DENSE,
	OP_DEPTHWISE,
	OP_WINOGRAD,
	OP_KINDS
};

/* A bias and a scale are vectors, with a number for each output channel. */
enum layer_input { IN_X, IN_WEIGHTS, IN_BIAS, IN_SCALE, LAYER_INPUTS };

/* What a map is known to be. The last adds 128 to an I8 or takes it from a U8. */
enum map_role { PLAIN_MAP, QUANTISES, DEQUANTISES, FLIPS_SIGN };

/* In ascending order of priority, for when operations are fused. */
enum precision { AS_THE_MODE_SAYS, HIGH_PERFORMANCE, HIGH_PRECISION };

/* It is compared as bytes. */
struct parameters {
	int64_t axis; /* for a reduction, a bit for each */
	int64_t start, step; /* of a slice. A scan's step is ADD, MUL, or LOG for a sum of
				logarithms' numbers. */
	int64_t list[MAX_RANK]; /* a permutation, or the padding in front */
	int64_t reduction;
	int64_t descending;
	int64_t groups;
	int64_t fill;
	int64_t is_matrix; /* a dense layer's channels are its last axis, not its second */
	double number; /* an epsilon, or attention's scale */
	struct window window;
};

struct op {
	enum op_kind kind;
	const struct node *node; /* that it comes from */
	struct tensor *out;
	size_t inputs;
	struct tensor **in; /* any may be absent. The chain's inputs follow them. */
	struct vdavinci_step steps[VDAVINCI_MAX_STEPS + 1];
	struct parameters with;

	enum map_role role;
	struct tensor *scale, *zero; /* of one that dequantises */
	enum precision precision;
	bool is_dead;
	uint32_t number; /* ascending */
	uint32_t fused; /* operations that have become a part of it */

	uint32_t stage, stream;
	uint32_t cut, tuned_for; /* as in struct layer, for so many workers */
	struct buffer *workspace;
};

struct port {
	const char *name;
	struct tensor *tensor;
	uint16_t dynamic; /* as in struct om_tensor */
};

struct graph {
	GPtrArray *ops; /* each after those that it reads */
	GPtrArray *inputs, *outputs; /* of struct port */
	GPtrArray *buffers; /* in the work memory */
	size_t folded, removed; /* operations, so far */
	uint32_t stages;
	uint64_t work_size;
	/* What new operations are attributed to. */
	const struct node *node;
	enum precision precision;
};

/* The one that is being compiled. */
extern struct graph *graph;

void graph_begin(void);
/* It takes only the shape of @shape. */
struct tensor *tensor_new(uint32_t type, const struct view *shape);
/* Appends it. Its result is constant if its inputs are. */
struct op *op_new(enum op_kind kind, uint32_t type, const struct view *shape, size_t inputs,
		  struct tensor *const *in);
void op_set_input(struct op *op, size_t slot, struct tensor *tensor);
/* Drops its uses of its inputs. */
void op_kill(struct op *op);

/*
 * Gives the tensor a buffer of its own, with its axes in the order that @like has, or else
 * contiguous.
 */
void tensor_allocate(struct tensor *tensor, uint32_t space, const struct view *like);
void tensor_attach(struct tensor *tensor, void *data);

/*
 * Calls @visit for each live operation. It may add operations, which go in front of that one, and
 * change it, or return what is to replace its result. Returns how many were replaced.
 */
size_t graph_rewrite(struct tensor *(*visit)(struct op *op));

#define OP_SLOTS(op) ((op)->inputs + VDAVINCI_MAX_INPUTS)

/* The first input from @at on that is present, or NULL. */
static inline struct tensor *next_input(const struct op *op, size_t *at)
{
	while (*at < OP_SLOTS(op) && !op->in[*at])
		++*at;
	return *at < OP_SLOTS(op) ? op->in[(*at)++] : nullptr;
}

#define FOR_EACH_INPUT(input, op)                                                     \
	for (size_t input##_at = 0, input##_once = 1; input##_once; input##_once = 0) \
		for (struct tensor * input; ((input) = next_input(op, &input##_at));)

static inline bool op_is_view(const struct op *op)
{
	return op->kind <= OP_EXPAND;
}

/* The operation that makes @tensor, if it is of that kind. */
static inline struct op *made_by(const struct tensor *tensor, enum op_kind kind)
{
	return tensor && tensor->op && tensor->op->kind == kind ? tensor->op : nullptr;
}

static inline uint32_t type_of(const struct tensor *tensor)
{
	return tensor->view.type;
}

static inline size_t rank_of(const struct tensor *tensor)
{
	return tensor->view.rank;
}

/* A negative axis counts from the end. */
static inline int64_t size_of(const struct tensor *tensor, int64_t axis)
{
	return view_size(&tensor->view, axis < 0 ? axis + tensor->view.rank : (size_t)axis);
}

static inline int64_t elements_of(const struct tensor *tensor)
{
	return (int64_t)view_elements(&tensor->view);
}

static inline size_t steps_length(const struct vdavinci_step *steps)
{
	size_t length = 0;

	while (steps[length].op)
		length++;
	return length;
}

/* The node that is being converted cannot be. Outside passes/select.c, these end the program. */
[[noreturn]] PRINTS(2) void reject(const char *tag, const char *format, ...);
#define EXPECT(condition, ...) ((condition) ? (void)0 : reject(BAD_MODEL, __VA_ARGS__))
#define SUPPORT(condition, ...) ((condition) ? (void)0 : reject(UNSUPPORTED_NODE, __VA_ARGS__))

#endif
