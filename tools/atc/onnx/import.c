// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reads an ONNX file into a source graph. */
#include <stdlib.h>

#include "literal.h"

#define FIRST_OPSET 7
/* Protobuf's own limit. */
#define MAX_FILE_SIZE INT32_MAX

enum { FLOAT_ATTRIBUTE = 1, INT_ATTRIBUTE };

struct importer {
	char *folder;
	GHashTable *functions;
	int64_t opset;
	size_t depth, nodes, literals, bytes;
};

/* The source graph points into these. */
static GSList *messages;

static struct source_graph *read_graph(struct importer *importer, const Onnx__Graph *part);

static const char *plain_domain(const char *domain)
{
	return !domain || !strcmp(domain, "ai.onnx") ? "" : domain;
}

static int64_t standard_opset(Onnx__Opset *const *opsets, size_t count, int64_t otherwise)
{
	for (size_t i = 0; i < count; i++) {
		if (!*plain_domain(opsets[i]->domain))
			return opsets[i]->version;
	}
	return otherwise;
}

static char *function_key(const char *domain, const char *name, const char *overload)
{
	return g_strdup_printf("%s\n%s\n%s", plain_domain(domain), name ?: "", overload ?: "");
}

/* NOLINTBEGIN(misc-no-recursion): to a depth of MAX_NESTING */
static struct source_graph *read_subgraph(struct importer *importer, ProtobufCBinaryData *bytes)
{
	struct source_graph *result;
	Onnx__Graph *part;

	if (++importer->depth > MAX_NESTING)
		fail(BAD_MODEL, "Flatten the model.", "subgraphs are nested more than %d deep",
		     MAX_NESTING);
	part = onnx__graph__unpack(nullptr, bytes->len, bytes->data);
	if (!part)
		fail(BAD_MODEL, EXPORT_AGAIN, "a subgraph is corrupt");
	g_clear_pointer(&bytes->data, free);
	messages = g_slist_prepend(messages, part);
	result = read_graph(importer, part);
	importer->depth--;
	return result;
}

static struct attribute *read_attributes(struct importer *importer, Onnx__Attribute *const *list,
					 size_t count)
{
	struct attribute *attributes = NEW(struct attribute, count);

	for (size_t i = 0; i < count; i++) {
		Onnx__Attribute *from = list[i];
		struct attribute *to = &attributes[i];

		*to = (struct attribute){ from->name ?: "",
					  from->ref_attr_name && *from->ref_attr_name ?
						  from->ref_attr_name :
						  nullptr,
					  1 };
		if (from->has_i || from->type == INT_ATTRIBUTE) {
			to->integers = &from->i;
		} else if (from->has_f || from->type == FLOAT_ATTRIBUTE) {
			to->reals = &from->f;
		} else if (from->s) {
			to->texts = (const char **)&from->s;
		} else if (from->t) {
			struct literal *literal = NEW(struct literal, 1);

			importer->bytes += read_literal(literal, from->t, importer->folder);
			to->literal = literal;
		} else if (from->has_g) {
			to->graph = read_subgraph(importer, &from->g);
		} else {
			to->count = from->n_ints ?: from->n_floats ?: from->n_strings;
			to->integers = from->n_ints == to->count ? from->ints ?: &from->i : nullptr;
			to->reals = from->n_floats == to->count ? from->floats ?: &from->f :
								  nullptr;
			to->texts = from->n_strings == to->count ? (const char **)from->strings :
								   nullptr;
		}
	}
	return attributes;
}

static void read_nodes(struct importer *importer, struct source_graph *part,
		       Onnx__Node *const *list, size_t count)
{
	importer->nodes += count;
	if (importer->nodes > MAX_NODES)
		fail(BAD_MODEL, "Split the model.",
		     "the model is oversized: it has more than %d nodes", MAX_NODES);
	part->node_count = count;
	part->nodes = NEW(struct node, count);
	for (size_t i = 0; i < count; i++) {
		const Onnx__Node *from = list[i];
		g_autofree char *key = function_key(from->domain, from->op_type, from->overload);
		const char *type = from->op_type ?: "";

		part->nodes[i] = (struct node){
			.name = from->name && *from->name ? from->name : text_of("%s_%zu", type, i),
			.type = type,
			.domain = plain_domain(from->domain),
			.opset = importer->opset,
			.inputs = { from->n_input, (const char **)from->input },
			.outputs = { from->n_output, (const char **)from->output },
			.attribute_count = from->n_attribute,
			.attributes = read_attributes(importer, from->attribute, from->n_attribute),
			.function = g_hash_table_lookup(importer->functions, key),
		};
	}
}

static struct declaration read_declaration(const Onnx__ValueInfo *value)
{
	const Onnx__TensorType *type = value->type ? value->type->tensor_type : nullptr;
	struct declaration declaration = { value->name ?: "", { 0, "not a tensor" } };

	if (!type)
		return declaration;
	declaration.element = onnx_element_type(type->elem_type);
	declaration.has_shape = type->shape;
	declaration.rank = type->shape ? type->shape->n_dim : 0;
	declaration.sizes = NEW(int64_t, declaration.rank);
	for (size_t i = 0; i < declaration.rank; i++)
		declaration.sizes[i] = type->shape->dim[i]->has_dim_value ?
					       max(type->shape->dim[i]->dim_value, UNKNOWN_SIZE) :
					       UNKNOWN_SIZE;
	return declaration;
}

static struct source_graph *read_graph(struct importer *importer, const Onnx__Graph *part)
{
	g_autoptr(GHashTable) initialised = g_hash_table_new(g_str_hash, g_str_equal);
	struct source_graph *result = NEW(struct source_graph, 1);

	if (part->n_sparse_initializer)
		fail(UNSUPPORTED_NODE, "Export the model with dense weights.",
		     "sparse initializers are not supported");
	result->literal_count = part->n_initializer;
	result->literals = NEW(struct literal, part->n_initializer);
	importer->literals += part->n_initializer;
	for (size_t i = 0; i < part->n_initializer; i++) {
		importer->bytes +=
			read_literal(&result->literals[i], part->initializer[i], importer->folder);
		g_hash_table_add(initialised, (void *)result->literals[i].name);
		progress("reading weights", i, part->n_initializer);
	}
	/* Old models list their weights among the inputs. */
	result->inputs = NEW(struct declaration, part->n_input);
	for (size_t i = 0; i < part->n_input; i++) {
		if (!g_hash_table_contains(initialised, part->input[i]->name ?: ""))
			result->inputs[result->input_count++] = read_declaration(part->input[i]);
	}
	result->outputs = (struct names){ part->n_output, NEW(const char *, part->n_output) };
	result->declared_outputs = NEW(struct declaration, part->n_output);
	for (size_t i = 0; i < part->n_output; i++) {
		result->declared_outputs[i] = read_declaration(part->output[i]);
		result->outputs.name[i] = result->declared_outputs[i].name;
	}
	read_nodes(importer, result, part->node, part->n_node);
	return result;
}
/* NOLINTEND(misc-no-recursion) */

static void read_functions(struct importer *importer, const Onnx__Model *model)
{
	struct source_graph *functions = NEW(struct source_graph, model->n_functions);
	int64_t opset = importer->opset;

	for (size_t i = 0; i < model->n_functions; i++) {
		const Onnx__Function *from = model->functions[i];

		g_hash_table_insert(importer->functions,
				    function_key(from->domain, from->name, from->overload),
				    &functions[i]);
	}
	for (size_t i = 0; i < model->n_functions; i++) {
		const Onnx__Function *from = model->functions[i];
		struct source_graph *to = &functions[i];

		importer->opset = standard_opset(from->opset_import, from->n_opset_import, opset);
		to->input_count = from->n_input;
		to->inputs = NEW(struct declaration, from->n_input);
		for (size_t j = 0; j < from->n_input; j++)
			to->inputs[j].name = from->input[j];
		to->outputs = (struct names){ from->n_output, (const char **)from->output };
		to->attribute_count = from->n_attribute_proto;
		to->attributes =
			read_attributes(importer, from->attribute_proto, from->n_attribute_proto);
		read_nodes(importer, to, from->node, from->n_node);
	}
	importer->opset = opset;
}

static Onnx__Model *read_model(const char *path)
{
	g_autoptr(GMappedFile) file = nullptr;
	g_autoptr(GError) error = nullptr;
	Onnx__Model *model;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		fail(BAD_FILE, "Check the path that --model gives.",
		     "%s does not exist, or is not a regular file", path);
	file = g_mapped_file_new(path, false, &error);
	if (!file)
		fail(BAD_FILE, "Check the path that --model gives.", "%s", error->message);
	if (g_mapped_file_get_length(file) > MAX_FILE_SIZE)
		fail(BAD_MODEL, "Save it with its weights as external data.",
		     "%s is oversized: an ONNX file has less than 2 GiB", path);
	model = onnx__model__unpack(nullptr, g_mapped_file_get_length(file),
				    (const uint8_t *)g_mapped_file_get_contents(file));
	if (!model || !model->graph || !model->n_opset_import)
		fail(BAD_MODEL, EXPORT_AGAIN, "%s is truncated, or is not an ONNX model", path);
	messages = g_slist_prepend(messages, model);
	return model;
}

struct source_graph *import_onnx(const char *path)
{
	g_autoptr(GHashTable)
		functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	const Onnx__Model *model = read_model(path);
	g_autofree char *named = g_path_get_dirname(path);
	g_autofree char *folder = realpath(named, nullptr);
	struct importer importer = { folder, functions,
				     standard_opset(model->opset_import, model->n_opset_import,
						    LATEST_OPSET) };
	struct source_graph *part;

	if (importer.opset < FIRST_OPSET)
		fail(UNSUPPORTED_NODE, "Upgrade it with onnx.version_converter.",
		     "the model has opset %ld, and the first that is supported is %d",
		     importer.opset, FIRST_OPSET);
	if (importer.opset > LATEST_OPSET)
		warn("the model has opset %ld; its nodes are read as those of opset %d",
		     importer.opset, LATEST_OPSET);
	read_functions(&importer, model);
	part = read_graph(&importer, model->graph);
	say("import: %zu nodes, %zu initializers, %zu functions, %.1f MB of constants, opset %ld",
	    importer.nodes, importer.literals, model->n_functions, (double)importer.bytes / 1e6,
	    importer.opset);
	return part;
}
