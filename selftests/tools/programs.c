// SPDX-License-Identifier: GPL-2.0 OR MIT
/* npu-smi and the examples, run as a user runs them, on each backend. */
#include "selftests/common/acl.h"

BARE_FIXTURE

#define NPU_SMI BUILD "/Ascend/driver/tools/npu-smi"

static const char *output;

static const unsigned char samples_elf[] = {
#embed "selftests/runtime/kernels/samples.elf"
};

TEST_F(bare, npu_smi_on_idle_devices)
{
	/* clang-format off */
	static const char expected[] =
"+------------------------------------------------------------------------------------------------+\n"
"| npu-smi 24.1.0                   Version: 24.1.0                                               |\n"
"+---------------------------+---------------+----------------------------------------------------+\n"
"| NPU   Name                | Health        | Power(W)    Temp(C)           Hugepages-Usage(page)|\n"
"| Chip                      | Bus-Id        | AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)        |\n"
"+===========================+===============+====================================================+\n"
"| 0     910B3               | OK            | 90.0        40                0    / 0             |\n"
"| 0                         | 0000:01:00.0  | 0           0    / 0          0    / 256           |\n"
"+===========================+===============+====================================================+\n"
"| 1     910B3               | OK            | 90.0        40                0    / 0             |\n"
"| 0                         | 0000:02:00.0  | 0           0    / 0          0    / 256           |\n"
"+===========================+===============+====================================================+\n"
"+---------------------------+---------------+----------------------------------------------------+\n"
"| NPU     Chip              | Process id    | Process name             | Process memory(MB)      |\n"
"+===========================+===============+====================================================+\n"
"| No running processes found in NPU 0                                                            |\n"
"+===========================+===============+====================================================+\n"
"| No running processes found in NPU 1                                                            |\n"
"+===========================+===============+====================================================+\n";
	/* clang-format on */

	/* Files that are not statistics are passed over. */
	scratch_file(_metadata, "davinci0-1-short", "x", 1);
	shell(&output, "mkfifo %s/davinci1-1-pipe", scratch_directory);
	EXPECT_EQ(0, shell(&output, NPU_SMI " info"));
	EXPECT_STREQ(expected, output);
}

static long load_of_second_device(void)
{
	const char *row;

	shell(&output, NPU_SMI " info");
	row = strstr(output, "0000:02:00.0  | ");
	return row ? strtol(strchr(row, '|') + 1, nullptr, 10) : -1;
}

TEST_F(bare, npu_smi_shows_a_busy_process)
{
	char row[128];

	prctl(PR_SET_NAME, "bad\033name");
	program_invocation_short_name = "bad\033name";
	ASSERT_OK(aclrtSetDevice(1));
	device_memory(_metadata, 100 * MiB - 32);
	ASSERT_OK(LAUNCH(KERNEL(samples_elf, "spin"), 64, nullptr, 0));
	ASSERT_SOON(load_of_second_device() > 25);

	snprintf(row, sizeof(row),
		 "| 1       0                 | %-14d| bad?name                 | 100 ", getpid());
	EXPECT_CONTAINS(output, row);
	EXPECT_CONTAINS(output, "100  / 256");
	EXPECT_CONTAINS(output, "No running processes found in NPU 0");
}

TEST_F(bare, npu_smi_refuses_what_it_cannot_do)
{
	EXPECT_EQ(2, shell(&output, NPU_SMI " upgrade"));
	EXPECT_CONTAINS(output, "not supported");
	EXPECT_EQ(1, shell(&output, "VDAVINCI_BACKEND=embedded VDAVINCI_SOC=x " NPU_SMI " info"));
	EXPECT_CONTAINS(output, "VDAVINCI_SOC=x: expected Ascend910B3");
}

TEST_F(bare, examples)
{
	EXPECT_EQ(0, shell(&output, BUILD "/examples/overlap && " BUILD "/examples/two_devices"));
	EXPECT_CONTAINS(output, "the result is right\nTwo devices");
	EXPECT_EQ(0, shell(&output, BUILD "/examples/add"));
	EXPECT_STREQ("10 21 32 43\n14 25 36 47\n", output);
	EXPECT_EQ(0, shell(&output,
			   BUILD "/examples/tiled_matmul " BUILD "/examples/tiled_matmul.elf"));
	EXPECT_STREQ("kernel: 4 blocks, the first of 480 by 128\nhost: the product is right\n",
		     output);
	EXPECT_EQ(0, shell(&output, "PATH=$(dirname " NPU_SMI ") " BUILD "/examples/demo 100"));
	EXPECT_CONTAINS(output, variant->backend);
	EXPECT_CONTAINS(output, "The result is right.");
	EXPECT_CONTAINS(output, "| demo  ");
}

TEST_F(bare, examples_of_the_templates)
{
	EXPECT_EQ(
		0,
		shell(&output,
		      "cd " BUILD
		      "/examples && ./linear_gelu linear_gelu.elf && ./relative_attention relative_attention.elf"));
	EXPECT_STREQ("The result is right.\nThe result is right.\n", output);
}

/* Never rebuild this file: it is the example as the first release of npu-cc compiled it. */
TEST_F(bare, a_kernel_file_of_version_1)
{
	EXPECT_EQ(0, shell(&output,
			   BUILD "/examples/tiled_matmul " TOP "/selftests/tools/version_1.elf"));
	EXPECT_STREQ("kernel: 4 blocks, the first of 480 by 128\nhost: the product is right\n",
		     output);
}

TEST_HARNESS_MAIN
