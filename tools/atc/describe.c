// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A model for people: as JSON, and as a drawing. */
#include <jansson.h>

#include "kernels.h"
#include "om_writer.h"
#include "options.h"
#include "source.h"

void write_text_file(const char *path, const char *text)
{
	g_autoptr(GError) error = nullptr;

	if (!g_file_set_contents(path, text, -1, &error))
		fail(BAD_FILE, "Check the folder, and its free space.", "%s", error->message);
}

static json_t *text_value(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return json_string(valid);
}

static json_t *sizes_of(const struct view *view, bool strides)
{
	json_t *list = json_array();

	for (size_t i = 0; i < view->rank; i++)
		json_array_append_new(list, json_integer(strides ? view->axis[i].stride :
								   view->axis[i].size));
	return list;
}

static json_t *describe_op(const struct op *op)
{
	const struct buffer *buffer = op->out->buffer;
	const struct view *view = &op->out->view;
	json_t *sources = json_array(), *description;

	FOR_EACH_INPUT(input, op) {
		if (input->op)
			json_array_append_new(sources, json_integer(input->op->number));
		else if (!input->is_constant)
			json_array_append_new(
				sources,
				text_value(((struct port *)graph->inputs
						    ->pdata[input->buffer->space - OM_FIRST_TENSOR])
						   ->name));
	}
	description = json_pack("{si so so ss si so ss so so si}", "id", op->number, "name",
				text_value(op->node ? op->node->name : "output"), "type",
				text_value(op->node ? op->node->type : ""), "kernel",
				op_kind_name(op->kind), "fused", op->fused, "inputs", sources,
				"dtype", type_name(view->type), "shape", sizes_of(view, false),
				"strides", sizes_of(view, true), "stream", op->stream);
	if (op->kind > OP_MAP && op->in[IN_WEIGHTS])
		json_object_set_new(description, "weights",
				    json_string(type_name(type_of(op->in[IN_WEIGHTS]))));
	if (buffer->space == OM_IN_WORK)
		json_object_set_new(description, "buffer",
				    json_pack("{sI sI si si}", "offset", (json_int_t)buffer->offset,
					      "size", (json_int_t)buffer->size, "first",
					      buffer->first, "last", buffer->last));
	else if (buffer->space >= OM_FIRST_TENSOR + graph->inputs->len && !op_is_view(op))
		json_object_set_new(description, "output",
				    text_value(((struct port *)graph->outputs
							->pdata[buffer->space - OM_FIRST_TENSOR -
								graph->inputs->len])
						       ->name));
	return description;
}

char *describe_graph(void)
{
	json_auto_t *ops = json_array();

	FOR_EACH(struct op, op, graph->ops)
		json_array_append_new(ops, describe_op(op));
	return json_dumps(ops, JSON_COMPACT);
}

static json_t *describe_tensors(const struct om *om, const struct om_tensor *tensors, size_t count)
{
	json_t *list = json_array();

	for (const struct om_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
		struct view shape = view_shaped(tensor->rank, tensor->dims);

		json_array_append_new(list, json_pack("{so ss so sI}", "name",
						      text_value(om->strings + tensor->name),
						      "dtype", type_name(type_of_acl(tensor->type)),
						      "shape", sizes_of(&shape, false), "size",
						      (json_int_t)tensor->size));
	}
	return list;
}

static json_t *describe_model(const struct om *om)
{
	const struct om_header *header = om->header;
	json_t *gears = json_array();

	for (size_t i = 0; i < header->gears; i++)
		json_array_append_new(
			gears,
			json_pack("{so so}", "inputs",
				  describe_tensors(om, om_gear(om, i), header->inputs), "outputs",
				  describe_tensors(om, om_gear(om, i) + header->inputs,
						   header->outputs)));
	return json_pack("{si so sI sI so so}", "version", header->version, "soc_version",
			 text_value(header->soc), "work_size", (json_int_t)header->work_size,
			 "weight_size", (json_int_t)om->count[OM_WEIGHTS], "gears", gears,
			 "operations",
			 json_loadb(om->graph, om->count[OM_GRAPH], 0, nullptr) ?: json_array());
}

/* As the inside of a quoted string of Graphviz. */
static const char *quoted(const json_t *value)
{
	g_autofree char *dumped = json_is_string(value) ? nullptr :
							  json_dumps(value, JSON_ENCODE_ANY);
	g_autoptr(GString) text = g_string_new(dumped ?: json_string_value(value));

	make_printable(text->str);
	g_string_replace(text, "\\", "\\\\", 0);
	g_string_replace(text, "\"", "\\\"", 0);
	g_string_replace(text, "&", "&amp;", 0);
	return text_of("%s", text->str);
}

static void draw(const json_t *ops, const char *path)
{
	g_autoptr(GString) dot = g_string_new("digraph model {\n\tnode [shape=box];\n");
	const json_t *op, *source;
	size_t i, j;

	json_array_foreach(ops, i, op) {
#define FIELD(name) quoted(json_object_get(op, name))
		g_string_append_printf(dot, "\t\"op %s\" [label=\"%s\\n%s %s\\nstream %s\"];\n",
				       FIELD("id"), FIELD("name"), FIELD("kernel"), FIELD("shape"),
				       FIELD("stream"));
		json_array_foreach(json_object_get(op, "inputs"), j, source)
			g_string_append_printf(dot, "\t\"%s %s\" -> \"op %s\";\n",
					       json_is_string(source) ? "input" : "op",
					       quoted(source), FIELD("id"));
		if (json_object_get(op, "output"))
			g_string_append_printf(dot, "\t\"op %s\" -> \"output %s\";\n", FIELD("id"),
					       FIELD("output"));
	}
	write_text_file(path, g_string_append(dot, "}\n")->str);
}

void dump_model(const char *path)
{
	json_auto_t *model = nullptr;
	struct om_error error;
	struct om om;

	if (!om_open(&om, path, &error))
		fail(BAD_FILE, error.solution, "cannot read %s: %s", path, error.text);
	model = describe_model(&om);
	om_close(&om);
	if (options.json) {
		g_autofree char *text = json_dumps(model, JSON_INDENT(1) | JSON_ENSURE_ASCII);

		write_text_file(options.json, text);
	}
	if (options.dot)
		draw(json_object_get(model, "operations"), options.dot);
	say("dump: %zu operations", json_array_size(json_object_get(model, "operations")));
}
