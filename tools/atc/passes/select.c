// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Operator selection: each node becomes operations, by its row in the table or by its function. */
#include <setjmp.h>
#include <stdio.h>

#include "../kernels.h"
#include "../nodes/node.h"
#include "passes.h"

/* Of one kind of problem, so many nodes are named. */
#define MAX_NAMED 3

struct scope {
	GHashTable *values;
	const struct scope *outer;
	const struct call *caller; /* of the function that this is in */
	const struct source_graph *function;
	size_t depth;
	enum precision precision; /* of the node whose function or branch this is */
};

struct problem {
	const char *tag, *text;
	GString *nodes;
	size_t count;
};

/* Stands for what a rejected node would have made. */
static struct tensor missing;
static jmp_buf *escape;
static GPtrArray *problems;
static GHashTable *precision_names; /* that a node has had */
static size_t converted;
static bool logging;

static const char *solution_for(const char *tag)
{
	if (!strcmp(tag, UNSUPPORTED_NODE))
		return "Export the model without it, end the model before it with --out_nodes, or name an equal operator with --op_name_map.";
	if (!strcmp(tag, BAD_SCALE))
		return "Quantise the model again, with calibration data that gives each tensor a finite range.";
	return "Check --input_shape against what the model was exported for, and the model with onnx.checker.";
}

static void note_problem(const char *tag, const char *text)
{
	static GHashTable *known;
	struct problem *problem;

	known = known ?: g_hash_table_new(g_str_hash, g_str_equal);
	problem = g_hash_table_lookup(known, text);
	if (!problem) {
		problem = NEW(struct problem, 1);
		*problem = (struct problem){ tag, text, g_string_new(nullptr) };
		g_hash_table_insert(known, (void *)text, problem);
		g_ptr_array_add(problems, problem);
	}
	if (problem->count++ < MAX_NAMED)
		g_string_append_printf(problem->nodes, "%s\"%s\"", problem->count > 1 ? ", " : "",
				       graph->node->name);
}

void reject(const char *tag, const char *format, ...)
{
	const struct node *node = graph->node;
	va_list arguments;
	char cause[1024];

	va_start(arguments);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	if (!escape)
		fail(tag, solution_for(tag), "%s%s",
		     node ? text_of("%s \"%s\": ", node->type, node->name) : "", cause);
	note_problem(tag, text_of("%s%s%s: %s", node->domain, *node->domain ? "::" : "", node->type,
				  cause));
	longjmp(*escape, 1);
}

static struct tensor *look_up(const struct scope *scope, const char *name)
{
	for (; scope; scope = scope->outer) {
		void *value;

		if (g_hash_table_lookup_extended(scope->values, name, nullptr, &value))
			return value;
	}
	reject(BAD_MODEL, "nothing makes the value \"%s\"", name);
}

/* One of a type that is not supported matters only if a node reads it. */
static void add_literals(const struct scope *scope, const struct source_graph *source)
{
	for (const struct literal *literal = source->literals;
	     literal < source->literals + source->literal_count; literal++) {
		struct tensor *tensor = literal->data && literal->rank <= MAX_RANK ?
						tensor_of_literal(literal) :
						NEW(struct tensor, 1);

		if (!type_of(tensor))
			tensor->view.name = literal->data ? "of more than 8 dimensions" :
							    literal->element.name;
		g_hash_table_insert(scope->values, (void *)literal->name, tensor);
	}
}

static const struct attribute *resolve(const struct scope *scope, const struct attribute *own)
{
	const struct attribute *found;
	struct attribute *renamed;

	if (!own->reference)
		return own;
	EXPECT(scope->caller, "attribute %s refers to a caller, outside a function", own->name);
	found = attribute((struct call *)scope->caller, own->reference);
	for (size_t i = 0; !found && i < scope->function->attribute_count; i++)
		found = strcmp(scope->function->attributes[i].name, own->reference) ?
				nullptr :
				&scope->function->attributes[i];
	if (!found)
		return nullptr;
	renamed = NEW(struct attribute, 1);
	*renamed = *found;
	renamed->name = own->name;
	return renamed;
}

/* False if an input comes from a node that was rejected. */
static bool prepare(struct call *call, const struct scope *scope, const struct node *node)
{
	bool whole = true;

	call->in = NEW(struct tensor *, call->inputs);
	call->attributes = NEW(const struct attribute *, node->attribute_count);
	call->unread = NEW(const struct attribute *, node->attribute_count);
	for (size_t i = 0; i < call->inputs; i++) {
		call->in[i] = *node->inputs.name[i] ? look_up(scope, node->inputs.name[i]) :
						      nullptr;
		whole &= call->in[i] != &missing;
		SUPPORT(!call->in[i] || call->in[i] == &missing || type_of(call->in[i]),
			"input %zu is %s, which is not supported", i, call->in[i]->view.name);
	}
	for (size_t i = 0; i < node->attribute_count; i++) {
		const struct attribute *resolved = resolve(scope, &node->attributes[i]);

		call->attributes[call->attribute_count] = call->unread[call->attribute_count] =
			resolved;
		call->attribute_count += resolved != nullptr;
	}
	return whole;
}

static const struct node_type *type_of_node(const struct node *node)
{
	const char *name = g_hash_table_lookup(options.type_names, node->type);

	if (!name && *node->domain)
		name = g_hash_table_lookup(options.type_names,
					   text_of("%s::%s", node->domain, node->type));
	return name || !*node->domain ? node_type_find(name ?: node->type) : nullptr;
}

static enum precision precision_of(const struct scope *scope, const struct node *node)
{
	const struct node_type *type = type_of_node(node);
	void *chosen = g_hash_table_lookup(options.precision_by_name, node->name);

	if (chosen)
		g_hash_table_add(precision_names, (void *)node->name);
	else if (!scope->precision && type)
		chosen = g_hash_table_lookup(options.precision_by_type, type->name);
	return chosen ? GPOINTER_TO_SIZE(chosen) : scope->precision;
}

static void check_precision_name(void *name, void *precision, void *unused)
{
	if (!g_hash_table_contains(precision_names, name))
		warn("--op_precision_mode names \"%s\", and no node that is converted has that name",
		     (const char *)name);
}

static void log_selection(const struct node *node, const struct call *call, size_t first)
{
	g_autoptr(GString) kernels = g_string_new(nullptr);

	for (size_t i = first, listed = 0; i < graph->ops->len; i++) {
		const struct op *op = graph->ops->pdata[i];

		if (!op->out->is_constant && !(listed >> op->kind & 1))
			g_string_append_printf(kernels, "%s%s", listed ? ", " : "",
					       op_kind_name(op->kind));
		listed |= (size_t)!op->out->is_constant << op->kind;
	}
	say("OP_SELECT %s (%s) -> %s %s", node->name, node->type,
	    kernels->len			    ? kernels->str :
	    *call->out && (*call->out)->is_constant ? "a constant" :
						      "its input",
	    *call->out ? SHAPE(&(*call->out)->view) : "");
}

/* NOLINTBEGIN(misc-no-recursion): to a depth of MAX_NESTING */
static void convert_graph(struct scope *scope, const struct source_graph *source,
			  struct names outputs, struct tensor **results);

static void inline_graph(struct call *call, struct scope inner, const struct source_graph *source)
{
	if (++inner.depth > MAX_NESTING)
		fail(BAD_MODEL, "Flatten the model.",
		     "functions and subgraphs are nested more than %d deep, or \"%s\" calls itself",
		     MAX_NESTING, graph->node->type);
	EXPECT(call->outputs <= source->outputs.count, "it has %zu outputs, and its graph %zu",
	       call->outputs, source->outputs.count);
	inner.precision = graph->precision;
	inner.values = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; !inner.outer && i < source->input_count; i++)
		g_hash_table_insert(inner.values, (void *)source->inputs[i].name, OPTIONAL(i));
	convert_graph(&inner, source, (struct names){ call->outputs, source->outputs.name },
		      call->out);
	g_hash_table_unref(inner.values);
}

static void take_branch(struct call *call, const struct scope *scope)
{
	const struct attribute *branch;
	struct scope inner = *scope;

	SUPPORT(IN(0)->is_constant, "its condition is computed from the model's inputs");
	branch = attribute(call, only_integer(IN(0)) ? "then_branch" : "else_branch");
	EXPECT(branch && branch->graph, "a branch is missing");
	inner.outer = scope;
	inline_graph(call, inner, branch->graph);
}

static void convert(struct call *call, const struct scope *scope, const struct node *node)
{
	bool branches = !*node->domain && !strcmp(node->type, "If");
	size_t first = graph->ops->len;

	call->type = type_of_node(node);
	SUPPORT(call->type || node->function || branches, "this type of node is not supported");
	if (!prepare(call, scope, node)) {
		for (size_t i = 0; i < call->outputs; i++)
			call->out[i] = &missing;
	} else if (branches) {
		take_branch(call, scope);
	} else if (!call->type) {
		inline_graph(call,
			     (struct scope){ .caller = call,
					     .function = node->function,
					     .depth = scope->depth },
			     node->function);
	} else {
		call->type->convert(call);
		for (size_t i = 0; i < call->attribute_count; i++)
			SUPPORT(!call->unread[i], "attribute %s is not supported",
				call->unread[i]->name);
		for (size_t i = 0; i < call->outputs; i++)
			SUPPORT(call->out[i] || !WANTS(i), "output %zu is not supported", i);
		keep_inner_precision(first);
		if (logging)
			log_selection(node, call, first);
	}
}

static bool try_to_convert(struct call *call, const struct scope *scope, const struct node *node)
{
	jmp_buf here, *const outer = escape;

	escape = &here;
	if (setjmp(here)) {
		escape = outer;
		return false;
	}
	convert(call, scope, node);
	escape = outer;
	return true;
}

static void convert_graph(struct scope *scope, const struct source_graph *source,
			  struct names outputs, struct tensor **results)
{
	GPtrArray *order = source_order(source, outputs);
	const struct node *caller = graph->node;

	add_literals(scope, source);
	FOR_EACH(const struct node, node, order) {
		struct call call = { .opset = node->opset,
				     .inputs = node->inputs.count,
				     .outputs = node->outputs.count,
				     .out = NEW(struct tensor *,
						max(node->outputs.count, MAX_FIXED_OUTPUTS)),
				     .output_names = node->outputs.name };
		bool done;

		if (++converted > MAX_NODES)
			fail(BAD_MODEL, "Split the model.",
			     "the model is oversized: with its functions it has more than %d nodes",
			     MAX_NODES);
		if (!scope->depth)
			progress("selecting operators",
				 node_at - (const struct node **)order->pdata, order->len);
		graph->node = node;
		graph->precision = precision_of(scope, node);
		done = try_to_convert(&call, scope, node);
		for (size_t i = 0; i < call.outputs; i++)
			g_hash_table_insert(scope->values, (void *)node->outputs.name[i],
					    done ? call.out[i] : &missing);
	}
	g_ptr_array_unref(order);
	graph->node = caller;
	for (size_t i = 0; i < outputs.count; i++)
		results[i] = look_up(scope, outputs.name[i]);
}
/* NOLINTEND(misc-no-recursion) */

static void report_problems(void)
{
	FOR_EACH(struct problem, problem, problems) {
		bool last = problem_at + 1 == (struct problem **)problems->pdata + problems->len ||
			    strcmp(problem_at[1]->tag, problem->tag) != 0;

		complain(problem->tag, last ? solution_for(problem->tag) : nullptr,
			 "%s (node %s%s)", problem->text, problem->nodes->str,
			 problem->count > MAX_NAMED ?
				 text_of(" and %zu more", problem->count - MAX_NAMED) :
				 "");
	}
	if (problems->len)
		give_up();
}

size_t select_operators(const struct source_graph *source, const struct ports *ports, bool first)
{
	g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) names = precision_names = g_hash_table_new(g_str_hash, g_str_equal);
	struct tensor **results = NEW(struct tensor *, ports->output_names.count);

	problems = problems ?: g_ptr_array_new();
	converted = 0;
	logging = first && options.verbose;
	for (size_t i = 0; i < ports->input_count; i++) {
		struct port *port = graph->inputs->pdata[i];

		g_hash_table_insert(values, (void *)port->name,
				    cast(port->tensor, ports->inputs[i].type));
	}
	convert_graph(&(struct scope){ values }, source, ports->output_names, results);
	report_problems();
	if (first)
		g_hash_table_foreach(options.precision_by_name, check_precision_name, nullptr);

	for (size_t i = 0; i < ports->output_names.count; i++) {
		const struct port_spec *output = &ports->outputs[i];
		struct port *port = NEW(struct port, 1);

		SUPPORT(results[i] && type_of(results[i]),
			"output \"%s\" has a type that is not supported", output->name);
		*port = (struct port){ output->name, results[i] };
		if (output->type && (!output->only_floats || type_is_float(type_of(results[i]))))
			port->tensor = cast(results[i], output->type);
		port->tensor->uses++;
		g_ptr_array_add(graph->outputs, port);
	}
	return converted;
}
