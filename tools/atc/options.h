/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The command line, and the files that it names. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "graph.h"

/* What --fusion_switch_file turns on and off: each with the first level that has it. */
/* clang-format off */
#define SWITCHES(X) \
	X(CONV_FUSION, "ConvBNReLU", 1) \
	X(MATMUL_FUSION, "MatMulBiasActivation", 1) \
	X(NORM_FUSION, "LayerNorm", 1) \
	X(NORM_MATMUL_FUSION, "FusedLayerNormMatMul", 2) \
	X(GELU_FUSION, "GELU", 1) \
	X(ATTENTION_FUSION, "Attention", 1) \
	X(CHAIN_FUSION, "ElementwiseChain", 1) \
	X(QUANTISED_FUSION, "QuantizedCube", 0) \
	X(IDENTITY_REMOVAL, "IdentityRemoval", 1) \
	X(WEIGHT_PACKING, "WeightPacking", 1) \
	X(WINOGRAD, "Winograd", 2) \
	X(CONCAT_IN_PLACE, "ConcatInPlace", 1) \
	X(MEMORY_REUSE, "MemoryReuse", 1) \
	X(MULTI_STREAM, "MultiStream", 2)
/* clang-format on */
#define SWITCH_CONSTANT(constant, name, level) constant,
enum switch_name { SWITCHES(SWITCH_CONSTANT) SWITCH_COUNT };

enum precision_mode { KEEP_TYPES, ALLOW_F16, FORCE_F16 };

struct options {
	/* As they were given; NULL if not. */
	char *model, *output, *soc, *input_shape, *output_type, *input_fp16_nodes, *out_nodes,
		*tuning_file, *om, *json, *dot;
	char *gears;

	bool dumps, verbose;
	enum om_dynamism dynamism;
	enum precision_mode precision;
	aclFormat input_format;
	bool on[SWITCH_COUNT];
	GHashTable *type_names; /* a node's type to a known one */
	GHashTable *precision_by_type, *precision_by_name; /* to enum precision */
};

extern struct options options;

void options_read(int argc, char **argv);
/* The position of @text among the choices, in any letter case. The first for NULL. */
size_t option_choice(const char *option, const char *text, const char *const *choices);
/* The trimmed parts of @text that are not empty, and then NULL. */
char **split_list(const char *text, const char *separators);

/* settings.c */
/* A small UTF-8 file, without its byte order mark. */
char *read_text(const char *path);
void read_switches(const char *path);
void read_type_names(const char *path);
void read_precisions(const char *path);

#endif
