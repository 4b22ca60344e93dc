// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "options.h"

#include <stdio.h>
#include <stdlib.h>

#define SEE_HELP "See atc --help."
#define ONE_OF(option, text, ...) \
	option_choice(option, text, (const char *[]){ __VA_ARGS__, nullptr })

struct options options;

/* Those that are turned into something else. */
static struct {
	char *mode, *framework, *input_format, *precision, *log, *level, *switches, *type_names,
		*precisions, *gears[OM_DYNAMIC_DIMS + 1];
} given;

/* As file names, so that they need be in no encoding. */
#define OPTION(name, variable, argument, text) \
	{ name, 0, 0, G_OPTION_ARG_FILENAME, (void *)&(variable), text, argument }

static const GOptionEntry entries[] = {
	OPTION("model", options.model, "FILE", "The model to convert"),
	OPTION("framework", given.framework, "5", "Its format: 5 is ONNX"),
	OPTION("output", options.output, "PATH", "The result, to which .om is added"),
	OPTION("soc_version", options.soc, "CHIP",
	       "The chip; Ascend910 stands for each of that family"),
	OPTION("input_shape", options.input_shape, "SHAPES",
	       "Such as \"a:1,3,224,224;b:-1,8\"; -1 is for the next three"),
	OPTION("dynamic_batch_size", given.gears[OM_DYNAMIC_BATCH], "LIST", "Such as \"1,2,4,8\""),
	OPTION("dynamic_image_size", given.gears[OM_DYNAMIC_IMAGE], "LIST",
	       "Such as \"224,224;448,448\""),
	OPTION("dynamic_dims", given.gears[OM_DYNAMIC_DIMS], "LIST",
	       "A number for each -1, such as \"1,64;2,128\""),
	OPTION("input_format", given.input_format, "FORMAT",
	       "What the inputs are described as: NCHW, NHWC, ND, NCDHW or NDHWC"),
	OPTION("out_nodes", options.out_nodes, "LIST", "The outputs, such as \"node:0;tensor\""),
	OPTION("precision_mode", given.precision, "MODE",
	       "must_keep_origin_dtype (default), allow_fp32_to_fp16 or force_fp16"),
	OPTION("op_precision_mode", given.precisions, "FILE", "Lines such as Conv=high_precision"),
	OPTION("input_fp16_nodes", options.input_fp16_nodes, "LIST",
	       "The inputs that are passed as fp16, such as \"a;b\""),
	OPTION("output_type", options.output_type, "TYPE",
	       "FP32, FP16, UINT8 or INT8; or a list such as \"node:0:FP16\""),
	OPTION("optimize_level", given.level, "LEVEL", "O0, O1 or O2 (default)"),
	OPTION("fusion_switch_file", given.switches, "FILE",
	       "Lines such as ConvBNReLU=false, or the JSON form"),
	OPTION("op_name_map", given.type_names, "FILE", "Lines of custom_op:known_op"),
	OPTION("tune", options.tuning_file, "FILE",
	       "Time the tilings that FILE lacks, and keep the best there"),
	OPTION("log", given.log, "LEVEL", "info or debug adds a line for each node"),
	OPTION("mode", given.mode, "MODE",
	       "0 converts (default); 1 dumps the model that --om names"),
	OPTION("om", options.om, "FILE", "The model to dump"),
	OPTION("json", options.json, "FILE", "Describe the .om in JSON"),
	OPTION("dot", options.dot, "FILE", "Draw it, for Graphviz"),
	{}
};

size_t option_choice(const char *option, const char *text, const char *const *choices)
{
	for (size_t i = 0; choices[i]; i++) {
		if (!text || !g_ascii_strcasecmp(text, choices[i]))
			return i;
	}
	fail(BAD_OPTION, text_of("Use one of: %s.", g_strjoinv(", ", (char **)choices)),
	     "%s does not take \"%s\"", option, text);
}

char **split_list(const char *text, const char *separators)
{
	char *rest = text_of("%s", text ?: ""), **parts = NEW(char *, strlen(rest) / 2 + 2);

	for (size_t count = 0; rest;) {
		char *part = g_strstrip(strsep(&rest, separators));

		if (*part)
			parts[count++] = part;
	}
	return parts;
}

static void require(const char *name, const char *value)
{
	if (!value || !*value)
		fail(BAD_OPTION, SEE_HELP, "--%s is required", name);
}

static void check_framework(void)
{
	static const char *const others[][2] = {
		{ "Caffe",
		  "Export it to ONNX with caffe2onnx, and convert that with --framework=5." },
		{ "MindSpore",
		  "Export it with mindspore.export(net, x, file_name=\"model\", file_format=\"ONNX\"), and convert that with --framework=5." },
		{ "TensorFlow",
		  "Export it to ONNX with python -m tf2onnx.convert, and convert that with --framework=5." },
	};
	size_t choice = ONE_OF("--framework", given.framework, "0", "1", "3", "5");

	if (choice < countof(others))
		fail(BAD_OPTION, others[choice][1], "%s models are not supported yet",
		     others[choice][0]);
}

static void read_conversion(void)
{
	static const aclFormat formats[] = { ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND,
					     ACL_FORMAT_NCDHW, ACL_FORMAT_NDHWC };
#define SWITCH_LEVEL(constant, name, level) level,
	static const size_t levels[] = { SWITCHES(SWITCH_LEVEL) };
	size_t level = ONE_OF("--optimize_level", given.level ?: "O2", "O0", "O1", "O2");

	require("model", options.model);
	require("framework", given.framework);
	check_framework();
	require("output", options.output);
	require("soc_version", options.soc);
	if (options.om)
		fail(BAD_OPTION, "Add --mode=1.", "--om is for dumping a model");
	options.input_format = formats[ONE_OF("--input_format", given.input_format, "NCHW", "NHWC",
					      "ND", "NCDHW", "NDHWC")];
	options.precision = ONE_OF("--precision_mode", given.precision, "must_keep_origin_dtype",
				   "allow_fp32_to_fp16", "force_fp16");
	for (enum om_dynamism kind = OM_DYNAMIC_BATCH; kind <= OM_DYNAMIC_DIMS; kind++) {
		if (given.gears[kind] && options.gears)
			fail(BAD_OPTION, "Use --dynamic_dims alone.",
			     "only one of the --dynamic options can be given");
		options.dynamism = given.gears[kind] ? kind : options.dynamism;
		options.gears = given.gears[kind] ?: options.gears;
	}
	for (size_t i = 0; i < SWITCH_COUNT; i++)
		options.on[i] = level >= levels[i];
	options.type_names = g_hash_table_new(g_str_hash, g_str_equal);
	options.precision_by_type = g_hash_table_new(g_str_hash, g_str_equal);
	options.precision_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	if (given.switches)
		read_switches(given.switches);
	if (given.type_names)
		read_type_names(given.type_names);
	if (given.precisions)
		read_precisions(given.precisions);
}

void options_read(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("- convert a model for aclmdl");
	g_autoptr(GError) error = nullptr;

	g_option_context_add_main_entries(context, entries, nullptr);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		fail(BAD_OPTION, "atc --help lists the options that are supported.", "%s",
		     error->message);
	if (argc > 1)
		fail(BAD_OPTION, "Quote a value that has spaces or semicolons.",
		     "\"%s\" is not an option", argv[1]);
	options.verbose = ONE_OF("--log", given.log, "null", "error", "warning", "info", "debug") >=
			  3;
	options.dumps = ONE_OF("--mode", given.mode, "0", "1");
	if (!options.dumps) {
		read_conversion();
		return;
	}
	require("om", options.om);
	require("json or --dot", options.json ?: options.dot);
}
