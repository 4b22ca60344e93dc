/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A model's inputs and outputs, as the options change them. */
#ifndef PORTS_H
#define PORTS_H

#include "source.h"

struct port_spec {
	const char *name;
	uint32_t type; /* for an output, NONE to keep its own */
	struct view shape; /* of an input; UNKNOWN_SIZE where the gears choose */
	bool is_halved; /* the input is passed as F16 */
	bool only_floats; /* an output of integers keeps its type */
};

struct ports {
	size_t input_count, gear_count, gear_length;
	struct port_spec *inputs, *outputs;
	struct names output_names;
	int64_t *gears; /* @gear_length numbers each */
};

struct ports read_ports(const struct source_graph *source);
/* Adds the inputs of one gear to the graph. */
void add_inputs(const struct ports *ports, size_t gear);

#endif
