// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "ports.h"

#include <acl/acl_mdl.h>

#include "options.h"

static const char *const gear_options[] = { "", "--dynamic_batch_size", "--dynamic_image_size",
					    "--dynamic_dims" };

static int64_t read_number(const char *option, const char *text, int64_t least)
{
	int64_t number;

	if (!g_ascii_string_to_signed(text, 10, least, MAX_ELEMENTS, &number, nullptr))
		fail(BAD_OPTION,
		     "See atc --help. A range of sizes is not supported: list them with --dynamic_dims.",
		     "%s has \"%s\", which is not a size", option, text);
	return number;
}

static struct port_spec *find_input(const struct ports *ports, const char *option, const char *name)
{
	GString *names = g_string_new(nullptr);

	for (size_t i = 0; i < ports->input_count; i++) {
		if (!strcmp(ports->inputs[i].name, name)) {
			g_string_free(names, true);
			return &ports->inputs[i];
		}
		g_string_append_printf(names, "%s%s %s", i ? ", " : "", ports->inputs[i].name,
				       SHAPE(&ports->inputs[i].shape));
	}
	fail(BAD_OPTION, text_of("Use one of its inputs: %s.", names->str),
	     "%s names \"%s\", which is not an input of the model", option, name);
}

static void check_port(const char *kind, const struct declaration *declared)
{
	if (!declared->element.type || !strcmp(declared->element.name, "double") ||
	    declared->rank > MAX_RANK)
		fail(UNSUPPORTED_NODE,
		     "Export it as a tensor of at most 8 dimensions: float, float16, bfloat16, bool, uint8 or a signed integer.",
		     "%s \"%s\" is %s with %zu dimensions, which is not supported", kind,
		     declared->name, declared->element.name, declared->rank);
}

static void read_shapes(struct ports *ports, const struct source_graph *source, bool *shaped)
{
	for (char **entry = split_list(options.input_shape, ";"); *entry; entry++) {
		char *colon = strrchr(*entry, ':'), **sizes;
		const struct declaration *declared;
		struct port_spec *input;

		if (!colon)
			fail(BAD_OPTION, "Write it as \"name:1,3,224,224\".",
			     "--input_shape has \"%s\"", *entry);
		*colon = 0;
		input = find_input(ports, "--input_shape", g_strstrip(*entry));
		declared = &source->inputs[input - ports->inputs];
		sizes = split_list(colon + 1, ",");
		input->shape.rank = g_strv_length(sizes);
		if (input->shape.rank > MAX_RANK ||
		    (declared->has_shape && input->shape.rank != declared->rank))
			fail(BAD_OPTION, "Give a size for each dimension.",
			     "--input_shape has %zu sizes for \"%s\", which has %zu dimensions",
			     input->shape.rank, input->name, declared->rank);
		for (size_t i = 0; sizes[i]; i++)
			input->shape.axis[i].size =
				read_number("--input_shape", sizes[i], UNKNOWN_SIZE);
		shaped[input - ports->inputs] = true;
	}
}

static size_t count_unknown(const struct view *shape)
{
	size_t count = 0;

	for (size_t i = 0; i < shape->rank; i++)
		count += view_size(shape, i) == UNKNOWN_SIZE;
	return count;
}

/* A batch size or an image size serves each input that has such dimensions. */
static void measure_gears(struct ports *ports)
{
	const size_t each = options.dynamism == OM_DYNAMIC_DIMS ? 0 : options.dynamism;
	size_t total = 0;

	for (const struct port_spec *input = ports->inputs;
	     input < ports->inputs + ports->input_count; input++) {
		size_t unknown = count_unknown(&input->shape);

		if (unknown && !options.dynamism)
			fail(BAD_OPTION,
			     text_of("Fix it with --input_shape=\"%s:...\", or list the sizes with --dynamic_batch_size, --dynamic_image_size or --dynamic_dims.",
				     input->name),
			     "input \"%s\" has a dynamic dimension: %s", input->name,
			     SHAPE(&input->shape));
		if (unknown && each && unknown != each)
			fail(BAD_OPTION,
			     "Fix the others with --input_shape, or use --dynamic_dims.",
			     "%s sets %zu of an input's dimensions, and \"%s\" is %s",
			     gear_options[options.dynamism], each, input->name,
			     SHAPE(&input->shape));
		total += unknown;
	}
	if (options.dynamism && !total)
		fail(BAD_OPTION, "Mark the dynamic dimensions with -1 in --input_shape.",
		     "%s is given, and no dimension is dynamic", gear_options[options.dynamism]);
	ports->gear_length = each ?: total;
}

/*
 * How many of a gear's numbers a program can name it by: an aclmdlIODims has room for only the
 * first dimensions of the inputs.
 */
static size_t named_length(const struct ports *ports)
{
	size_t length = 0, dimensions = 0;

	if (options.dynamism != OM_DYNAMIC_DIMS)
		return ports->gear_length;
	for (const struct port_spec *input = ports->inputs;
	     input < ports->inputs + ports->input_count; input++) {
		for (size_t i = 0; i < input->shape.rank && dimensions++ < ACL_MAX_DIM_CNT; i++)
			length += view_size(&input->shape, i) == UNKNOWN_SIZE;
	}
	return length;
}

static void read_gears(struct ports *ports)
{
	const char *option = gear_options[options.dynamism];
	char **gears = split_list(options.gears, options.dynamism == OM_DYNAMIC_BATCH ? "," : ";");
	size_t length = ports->gear_length, named = named_length(ports);

	ports->gear_count = options.dynamism ? g_strv_length(gears) : 1;
	if (!ports->gear_count || ports->gear_count > OM_MAX_GEARS)
		fail(BAD_OPTION, "See atc --help.", "%s has %zu choices, not 1 to %d", option,
		     ports->gear_count, OM_MAX_GEARS);
	ports->gears = NEW(int64_t, ports->gear_count *length);
	for (size_t i = 0; gears[i]; i++) {
		char **numbers = split_list(gears[i], ",");

		if (g_strv_length(numbers) != length)
			fail(BAD_OPTION,
			     "Give a number for each dynamic dimension, and put ; between the choices.",
			     "%s has \"%s\", and needs %zu numbers", option, gears[i], length);
		for (size_t j = 0; j < length; j++)
			ports->gears[i * length + j] = read_number(option, numbers[j], 1);
		for (size_t j = 0; j < i; j++) {
			if (!memcmp(ports->gears + j * length, ports->gears + i * length,
				    named * sizeof(int64_t)))
				fail(BAD_OPTION, "List each choice once.", "%s has \"%s\" twice%s",
				     option, gears[i],
				     named < length ?
					     text_of(", as far as the inputs' first %d dimensions go, by which a program chooses",
						     ACL_MAX_DIM_CNT) :
					     "");
		}
	}
}

static void read_inputs(struct ports *ports, const struct source_graph *source)
{
	bool *shaped = NEW(bool, source->input_count);

	ports->input_count = source->input_count;
	ports->inputs = NEW(struct port_spec, source->input_count);
	for (size_t i = 0; i < source->input_count; i++) {
		const struct declaration *declared = &source->inputs[i];

		check_port("input", declared);
		ports->inputs[i] =
			(struct port_spec){ declared->name, declared->element.type,
					    view_shaped(declared->rank, declared->sizes) };
		shaped[i] = declared->has_shape;
	}
	read_shapes(ports, source, shaped);
	for (size_t i = 0; i < source->input_count; i++) {
		if (!shaped[i])
			fail(BAD_OPTION, "Give it with --input_shape.", "input \"%s\" has no shape",
			     ports->inputs[i].name);
	}
	for (char **name = split_list(options.input_fp16_nodes, ";"); *name; name++) {
		struct port_spec *input = find_input(ports, "--input_fp16_nodes", *name);

		if (!type_is_float(input->type))
			fail(BAD_OPTION, "Name only inputs of floats.",
			     "--input_fp16_nodes names \"%s\", which is %s", *name,
			     type_name(input->type));
		input->is_halved = true;
	}
	measure_gears(ports);
	read_gears(ports);
}

/* The value that "node:index", or a value's own name, stands for. */
static const char *find_value(const struct source_graph *source, const char *option,
			      const char *text)
{
	for (const struct node *node = source->nodes; node < source->nodes + source->node_count;
	     node++) {
		for (size_t i = 0; i < node->outputs.count; i++) {
			g_autofree char *numbered =
				g_str_has_prefix(text, node->name) ?
					g_strdup_printf("%s:%zu", node->name, i) :
					nullptr;

			if (!strcmp(text, node->outputs.name[i]) || !g_strcmp0(text, numbered))
				return node->outputs.name[i];
		}
	}
	fail(BAD_OPTION, "Write \"node:0\" or a tensor's name. --log=info lists the nodes.",
	     "%s names \"%s\", which no node of the model makes", option, text);
}

static void read_output_types(struct ports *ports, const struct source_graph *source)
{
	static const uint32_t types[] = { F32, F16, U8, I8 };

	for (char **entry = split_list(options.output_type, ";"); *entry; entry++) {
		char *colon = strrchr(*entry, ':');
		uint32_t type = types[option_choice("--output_type", colon ? colon + 1 : *entry,
						    (const char *[]){ "FP32", "FP16", "UINT8",
								      "INT8", nullptr })];
		const char *name =
			colon ? find_value(source, "--output_type",
					   text_of("%.*s", (int)(colon - *entry), *entry)) :
				nullptr;
		bool found = false;

		for (struct port_spec *output = ports->outputs;
		     output < ports->outputs + ports->output_names.count; output++) {
			if (name && strcmp(name, output->name) != 0)
				continue;
			output->type = type;
			output->only_floats = !name;
			found = true;
		}
		if (!found)
			fail(BAD_OPTION, "Add it to --out_nodes.",
			     "--output_type names \"%s\", which is not an output", name);
	}
}

struct ports read_ports(const struct source_graph *source)
{
	char **chosen = split_list(options.out_nodes, ";");
	struct ports ports = { .output_names = *chosen ? (struct names){ g_strv_length(chosen),
									 (const char **)chosen } :
							 source->outputs };

	if (max(source->input_count, ports.output_names.count) > OM_MAX_TENSORS ||
	    !ports.output_names.count)
		fail(BAD_MODEL, "Choose outputs with --out_nodes.",
		     "the model has no outputs, or more than %d inputs or outputs", OM_MAX_TENSORS);
	read_inputs(&ports, source);
	ports.outputs = NEW(struct port_spec, ports.output_names.count);
	for (size_t i = 0; i < ports.output_names.count; i++) {
		if (ports.output_names.name == source->outputs.name)
			check_port("output", &source->declared_outputs[i]);
		else
			ports.output_names.name[i] = find_value(source, "--out_nodes", chosen[i]);
		ports.outputs[i].name = ports.output_names.name[i];
	}
	read_output_types(&ports, source);
	return ports;
}

void add_inputs(const struct ports *ports, size_t gear)
{
	const int64_t *numbers = ports->gears + gear * ports->gear_length;

	for (size_t i = 0, used = 0; i < ports->input_count; i++) {
		const struct port_spec *input = &ports->inputs[i];
		struct port *port = NEW(struct port, 1);
		struct view shape = input->shape;

		for (size_t axis = 0; axis < shape.rank; axis++) {
			if (view_size(&shape, axis) != UNKNOWN_SIZE)
				continue;
			shape.axis[axis].size = numbers[used++ % ports->gear_length];
			port->dynamic |= 1U << axis;
		}
		port->name = input->name;
		port->tensor = tensor_new(input->is_halved ? F16 : input->type, &shape);
		tensor_allocate(port->tensor, OM_FIRST_TENSOR + i, nullptr);
		g_ptr_array_add(graph->inputs, port);
	}
}
