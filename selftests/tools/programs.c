// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The examples, run as a user runs them, on each backend. */
#include "selftests/common/acl.h"

BARE_FIXTURE

static const char *output;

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
