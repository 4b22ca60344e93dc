// SPDX-License-Identifier: GPL-2.0 OR MIT
/* atc: converts a model into an .om file. */
#include <signal.h>
#include <stdio.h>

#include "device.h"
#include "om_writer.h"
#include "passes/passes.h"

#define MB(bytes) ((double)(bytes) / 1e6)

static void simplify(void)
{
	size_t integers, folded;

	remove_dead_ops();
	integers = use_integers();
	fold_constants();
	folded = graph->folded;
	remove_identities();
	say("integers: %zu dequantised layers run on the integer cube", integers);
	say("constant folding: %zu operations computed", folded);
	say("dead and identity nodes: %zu operations removed, %u left", graph->removed,
	    graph->ops->len);
}

static void fuse(void)
{
	size_t norms = fuse_norms(), gelus = fuse_gelu(), attentions = fuse_attention(),
	       affine = fuse_affine();
	size_t products = fuse_norms_with_products(), chains = fuse_chains();

	fold_constants();
	remove_dead_ops();
	say("fusion: %zu norms, %zu GELU, %zu attention, %zu batch norms and biases, %zu norms into matmuls, %zu element-wise; %u operations left",
	    norms, gelus, attentions, affine, products, chains, graph->ops->len);
}

static void arrange(void)
{
	size_t packed, transformed = 0, moved;
	struct layout_counts layouts;
	struct memory_sizes memory;

	say("precision: %zu tensors become fp16", choose_precision());
	packed = pack_weights();
	fold_constants();
	FOR_EACH(struct op, op, graph->ops)
		transformed += op->kind == OP_WINOGRAD;
	say("weight packing: %zu layers, %zu of them for Winograd", packed, transformed);
	layouts = choose_layouts();
	say("layout: %zu tensors channels-last, %zu views, %zu parts of concatenations in place",
	    layouts.channels_last, layouts.views, layouts.in_place);
	moved = schedule();
	say("schedule: %u stages, %zu operations on other streams", graph->stages, moved);
	if (options.tuning_file)
		say("tuning: %zu layers timed, the others as in %s", tune(), options.tuning_file);
	memory = plan_memory();
	say("memory: %.2f MB for activations; the live ranges need %.2f MB, and no reuse %.2f MB",
	    MB(graph->work_size), MB(memory.least), MB(memory.unshared));
}

static void compile_gear(const struct source_graph *source, const struct ports *ports, size_t gear,
			 bool first)
{
	size_t nodes;

	graph_begin();
	add_inputs(ports, gear);
	if (ports->gear_count > 1)
		say("gear %zu of %zu", gear + 1, ports->gear_count);
	nodes = select_operators(source, ports, first);
	say("operator selection and shape inference: %zu nodes become %u operations", nodes,
	    graph->ops->len);
	simplify();
	fuse();
	arrange();
	say("tiling: %zu launches", writer_add_gear(gear));
}

/* It makes the choices that all gears share, and is the one that a dump describes. */
static size_t largest_gear(const struct ports *ports)
{
	double most = 0;
	size_t largest = 0;

	for (size_t gear = 0; gear < ports->gear_count; gear++) {
		double elements = 1;

		for (size_t i = 0; i < ports->gear_length; i++)
			elements *= (double)ports->gears[gear * ports->gear_length + i];
		largest = elements > most ? gear : largest;
		most = fmax(most, elements);
	}
	return largest;
}

static void convert(void)
{
	const char *path = text_of("%s.om", options.output), *chip = device_open(options.soc);
	const struct source_graph *source = import_onnx(options.model);
	const struct ports ports = read_ports(source);
	size_t largest = largest_gear(&ports);

	writer_begin(g_ascii_strcasecmp(options.soc, OM_ANY_910) ? chip : OM_ANY_910,
		     ports.gear_count);
	for (size_t i = 0; i < ports.gear_count; i++)
		compile_gear(source, &ports, (largest + i) % ports.gear_count, !i);
	writer_finish(path);
}

int main(int argc, char **argv)
{
	/* A write past the limit on file sizes is then an error like any other. */
	signal(SIGXFSZ, SIG_IGN);
	options_read(argc, argv);
	if (options.dumps)
		dump_model(options.om);
	else
		convert();
	puts("ATC run success");
	return 0;
}
