/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A model as an importer hands it over: named values, and nodes in ONNX's vocabulary. Nothing
 * after the importer knows a file format.
 */
#ifndef SOURCE_H
#define SOURCE_H

#include "graph.h"

#define LATEST_OPSET 29
/* Subgraphs and calls of functions, one inside the other. */
#define MAX_NESTING 32
#define MAX_NODES (1 << 20)
#define UNKNOWN_SIZE (-1)

/* A type that the device lacks has none, but keeps its name. */
struct element_type {
	uint32_t type;
	const char *name;
};

struct literal {
	const char *name;
	struct element_type element;
	size_t rank;
	const int64_t *sizes;
	void *data; /* in the device's memory; NULL without a type */
};

struct attribute {
	const char *name;
	const char *reference; /* in a function: the caller's attribute that stands for it */
	size_t count; /* of integers, reals or texts */
	const int64_t *integers;
	const float *reals;
	const char **texts;
	const struct literal *literal;
	const struct source_graph *graph;
};

struct names {
	size_t count;
	const char **name; /* an empty one is absent */
};

struct node {
	const char *name, *type;
	const char *domain; /* empty for the standard's */
	int64_t opset;
	struct names inputs, outputs;
	size_t attribute_count;
	struct attribute *attributes;
	const struct source_graph *function; /* that the model defines for this type */
};

struct declaration {
	const char *name;
	struct element_type element;
	bool has_shape;
	size_t rank;
	int64_t *sizes; /* each may be UNKNOWN_SIZE */
};

/* Also a function, whose attributes are its defaults. */
struct source_graph {
	size_t node_count, literal_count, input_count, attribute_count;
	struct node *nodes;
	struct literal *literals;
	struct declaration *inputs, *declared_outputs;
	struct attribute *attributes;
	struct names outputs;
};

/* Each importer says what it read, or fails. */
struct source_graph *import_onnx(const char *path);
/* ONNX's number for a type, as attributes have it. */
struct element_type onnx_element_type(int64_t number);

/* The nodes that @outputs depend on, in an order that computes them. It fails on a cycle. */
GPtrArray *source_order(const struct source_graph *graph, struct names outputs);

#endif
