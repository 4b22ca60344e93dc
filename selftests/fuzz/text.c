// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The text files, and the settings that are text. The first byte says which the input is. */
#include "libruntime/hccl/settings.h"
#include "target.h"

#define FILE_NAME "input.txt"
#define MODEL "--model=../seeds/gears.onnx"
#define SHAPE "--input_shape=image:1,4,4,4"

/* Their headers define other FAIL()s than HCCL's. */
aclError config_check(const char *path);
void suppressions_read(const char *path);

static void read_suppressions(const void *path)
{
	suppressions_read(path);
}

static void start_runtime(const void *text)
{
	g_auto(GStrv) values = g_strsplit(text, "\n", 0);
	static const char *const names[] = { "ASCEND_RT_VISIBLE_DEVICES",
					     "VDAVINCI_DEVICES",
					     "VDAVINCI_MEMORY_MB",
					     "VDAVINCI_SOC",
					     "VDAVINCI_SIMD",
					     "ASCEND_GLOBAL_LOG_LEVEL",
					     "ASCEND_LAUNCH_BLOCKING" };

	setenv("ASCEND_SLOG_PRINT_TO_STDOUT", "1", true);
	for (size_t i = 0; i < countof(names) && values[i]; i++)
		setenv(names[i], values[i], true);
	aclInit(nullptr);
	aclrtGetDeviceCount(&(uint32_t){});
}

/* A line for each of four options. */
static void convert_with_options(const char *text, const char *gears)
{
	g_auto(GStrv) values = g_strsplit(text, "\n", 4);
	g_autofree char *first = nullptr, *second = nullptr, *third = nullptr, *fourth = nullptr;

	if (g_strv_length(values) < 4)
		return;
	first = g_strconcat("--input_shape=", values[0], nullptr);
	second = g_strconcat(gears, values[1], nullptr);
	third = g_strconcat("--out_nodes=", values[2], nullptr);
	fourth = g_strconcat("--output_type=", values[3], nullptr);
	CONVERT(MODEL, first, second, third, fourth);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct choices choices = { data, size };
	char kind = (char)next_byte(&choices);
	g_autofree char *text = g_strndup((const char *)choices.next, choices.left);
	g_auto(GStrv) hosts = nullptr;

	write_file(FILE_NAME, choices.next, choices.left);
	hccl_call = "the fuzzer";
	setenv("HCCL_WHITELIST_DISABLE", "0", true);
	setenv("HCCL_WHITELIST_FILE", FILE_NAME, true);
	switch (kind) {
	case 'r':
		read_rank_table(FILE_NAME, &(struct job){});
		break;
	case 'w':
		read_allowed_hosts(&hosts);
		break;
	case 'c':
		config_check(FILE_NAME);
		break;
	case 's':
		run_in_child(read_suppressions, FILE_NAME);
		break;
	case 'e':
		run_in_child(start_runtime, text);
		break;
	case 'f':
		CONVERT(MODEL, SHAPE, "--fusion_switch_file", FILE_NAME);
		break;
	case 'n':
		CONVERT(MODEL, SHAPE, "--op_name_map", FILE_NAME);
		break;
	case 'p':
		CONVERT(MODEL, SHAPE, "--op_precision_mode", FILE_NAME);
		break;
	case 't':
		CONVERT(MODEL, SHAPE, "--tune", FILE_NAME);
		break;
	case 'b':
		convert_with_options(text, "--dynamic_batch_size=");
		break;
	case 'i':
		convert_with_options(text, "--dynamic_image_size=");
		break;
	case 'd':
		convert_with_options(text, "--dynamic_dims=");
		break;
	default:
		return -1;
	}
	return 0;
}
