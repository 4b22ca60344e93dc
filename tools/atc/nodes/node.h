/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The types of node. Each is a row in its family's table, whose function adds operations to the
 * graph. It has to read every attribute that it honours: any other is refused.
 */
#ifndef NODE_H
#define NODE_H

#include "../build.h"
#include "../source.h"

struct call;

struct node_type {
	const char *name;
	void (*convert)(struct call *call);
	/* For a function that serves several rows. */
	uint32_t variant;
	const struct vdavinci_step *steps;
};

/* Each ends with a row that has no name. */
extern const struct node_type function_nodes[], shape_nodes[], index_nodes[], reduction_nodes[],
	norm_nodes[], product_nodes[], window_nodes[], resize_nodes[], attention_nodes[],
	recurrent_nodes[], quantised_nodes[], generator_nodes[];

const struct node_type *node_type_find(const char *name);

struct call {
	const struct node_type *type;
	int64_t opset;
	size_t inputs, outputs, attribute_count;
	struct tensor **in; /* NULL where one is absent */
	struct tensor **out; /* with room for MAX_FIXED_OUTPUTS at least */
	const char *const *output_names;
	const struct attribute *
		*attributes; /* each becomes NULL in @unread once it has been read */
	const struct attribute **unread;
};

#define MAX_FIXED_OUTPUTS 4

struct tensor *required(const struct call *call, size_t index);
#define IN(index) required(call, index)
#define OPTIONAL(index) ((index) < call->inputs ? call->in[index] : nullptr)
#define WANTS(index) ((index) < call->outputs && *call->output_names[index])

const struct attribute *attribute(struct call *call, const char *name);
int64_t get_integer(struct call *call, const char *name, int64_t otherwise);
float get_real(struct call *call, const char *name, float otherwise);
/* The position of the attribute's text among the @choices, of which the first is the default. */
size_t get_choice(struct call *call, const char *name, const char *const *choices);
#define CHOICE(name, ...) get_choice(call, name, (const char *[]){ __VA_ARGS__, nullptr })
/*
 * From the attribute, or else from input @index if there is one. Without either, the values are
 * NULL.
 */
struct ints get_integers(struct call *call, const char *name, size_t index);
#define NO_INPUT SIZE_MAX
uint32_t get_type(struct call *call, const char *name, uint32_t otherwise);

/* An axis that may count from the end. */
size_t axis_of(int64_t axis, size_t rank);
#define GET_AXIS(otherwise, x) axis_of(get_integer(call, "axis", otherwise), rank_of(x))
/* As bits. */
uint32_t axes_of(struct ints axes, size_t rank);
int64_t only_integer(struct tensor *tensor);
/* The shape whose sizes are the elements of a constant. */
struct view read_shape(struct tensor *tensor);
struct tensor *tensor_of_literal(const struct literal *literal);

/* An index that may count from the end of @size. */
struct tensor *from_start(struct tensor *index, int64_t size);
/* The slices along @axis that @index names. Its dimensions take the place of that. */
struct tensor *take(struct tensor *table, struct tensor *index, size_t axis);
/* Without the axes whose bits are set. */
struct tensor *drop_axes(struct tensor *x, uint32_t axes);
/* The axes from @first on, as bits. */
uint32_t axes_from(const struct tensor *x, size_t first);

#endif
