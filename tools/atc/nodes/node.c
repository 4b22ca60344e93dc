// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The table of node types, and a node's inputs and attributes. */
#include "node.h"

const struct node_type *node_type_find(const char *name)
{
	static const struct node_type *const families[] = {
		function_nodes,	 shape_nodes,	  index_nodes,	   reduction_nodes,
		norm_nodes,	 product_nodes,	  window_nodes,	   resize_nodes,
		attention_nodes, recurrent_nodes, quantised_nodes, generator_nodes
	};
	static GHashTable *types;

	if (!types) {
		types = g_hash_table_new(g_str_hash, g_str_equal);
		for (size_t i = 0; i < countof(families); i++) {
			for (const struct node_type *type = families[i]; type->name; type++)
				g_hash_table_insert(types, (void *)type->name, (void *)type);
		}
	}
	return g_hash_table_lookup(types, name);
}

struct tensor *required(const struct call *call, size_t index)
{
	EXPECT(index < call->inputs && call->in[index], "input %zu is missing", index);
	return call->in[index];
}

const struct attribute *attribute(struct call *call, const char *name)
{
	for (size_t i = 0; i < call->attribute_count; i++) {
		if (!strcmp(call->attributes[i]->name, name)) {
			call->unread[i] = nullptr;
			return call->attributes[i];
		}
	}
	return nullptr;
}

int64_t get_integer(struct call *call, const char *name, int64_t otherwise)
{
	const struct attribute *found = attribute(call, name);

	EXPECT(!found || (found->integers && found->count == 1), "attribute %s is not an integer",
	       name);
	return found ? *found->integers : otherwise;
}

float get_real(struct call *call, const char *name, float otherwise)
{
	const struct attribute *found = attribute(call, name);

	EXPECT(!found || (found->reals && found->count == 1), "attribute %s is not a float", name);
	return found ? *found->reals : otherwise;
}

size_t get_choice(struct call *call, const char *name, const char *const *choices)
{
	const struct attribute *found = attribute(call, name);

	if (!found)
		return 0;
	EXPECT(found->texts && found->count == 1, "attribute %s is not a string", name);
	for (size_t i = 0; choices[i]; i++) {
		if (!strcmp(choices[i], *found->texts))
			return i;
	}
	reject(UNSUPPORTED_NODE, "%s \"%s\" is not supported", name, *found->texts);
}

struct ints get_integers(struct call *call, const char *name, size_t index)
{
	const struct attribute *found = attribute(call, name);
	struct ints ints = OPTIONAL(index) ? integers_of(call->in[index]) : (struct ints){};

	EXPECT(!found || found->integers, "attribute %s is not integers", name);
	return found ? (struct ints){ name, found->integers, found->count } :
		       (struct ints){ name, ints.values, ints.count };
}

uint32_t get_type(struct call *call, const char *name, uint32_t otherwise)
{
	int64_t number = get_integer(call, name, 0);
	struct element_type element = onnx_element_type(number);

	SUPPORT(number ? element.type : otherwise, "%s is %s, which is not supported", name,
		element.name);
	return number ? element.type : otherwise;
}

size_t axis_of(int64_t axis, size_t rank)
{
	EXPECT(axis >= -(int64_t)rank && axis < (int64_t)rank, "there is no axis %ld among %zu",
	       axis, rank);
	return axis < 0 ? axis + rank : (size_t)axis;
}

uint32_t axes_of(struct ints axes, size_t rank)
{
	uint32_t bits = 0;

	check_room(rank);
	for (size_t i = 0; i < axes.count; i++)
		bits |= 1U << axis_of(axes.values[i], rank);
	return bits;
}

uint32_t axes_from(const struct tensor *x, size_t first)
{
	return (1U << rank_of(x)) - (1U << min(first, rank_of(x)));
}

int64_t only_integer(struct tensor *tensor)
{
	EXPECT(elements_of(tensor) == 1, "an input is %s, not one number", SHAPE(&tensor->view));
	return *integers_of(tensor).values;
}

struct view read_shape(struct tensor *tensor)
{
	struct ints sizes = integers_of(tensor);

	check_room(sizes.count);
	return view_shaped(sizes.count, sizes.values);
}

struct tensor *tensor_of_literal(const struct literal *literal)
{
	struct tensor *tensor;
	struct view shape;

	SUPPORT(literal->data, "\"%s\" is %s, which is not supported", literal->name,
		literal->element.name);
	SUPPORT(literal->rank <= MAX_RANK, "\"%s\" has %zu dimensions, and the limit is %d",
		literal->name, literal->rank, MAX_RANK);
	shape = view_shaped(literal->rank, literal->sizes);
	tensor = tensor_new(literal->element.type, &shape);
	tensor_attach(tensor, literal->data);
	return tensor;
}

struct tensor *drop_axes(struct tensor *x, uint32_t axes)
{
	struct view shape = x->view;

	for (size_t i = shape.rank; i--;) {
		if (axes >> i & 1)
			view_remove_axis(&shape, i);
	}
	return reshape_like(x, &shape);
}
