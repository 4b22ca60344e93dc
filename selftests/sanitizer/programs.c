// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each faulty program, and its twin. ROUNDS=100 repeats them. */
#include <jansson.h>

#include "selftests/common/acl.h"

BARE_FIXTURE

#define NPU_SANITIZE BUILD "/Ascend/ascend-toolkit/latest/bin/npu-sanitize"
#define FAULTY BUILD "/selftests/sanitizer/faulty-programs"
#define EXIT_FINDING 66

#define TEXT(object, key) json_string_value(json_object_get(object, key))

static const char *output;

static bool has_frame(const json_t *owner, const char *file, long line)
{
	const json_t *frame;
	size_t index;

	json_array_foreach(json_object_get(owner, "frames"), index, frame) {
		if (json_integer_value(json_object_get(frame, "line")) == line &&
		    strstr(TEXT(frame, "file"), file))
			return true;
	}
	return false;
}

static bool names_line(const json_t *finding, const char *file, long line)
{
	const json_t *access;
	size_t index;

	json_array_foreach(json_object_get(finding, "accesses"), index, access) {
		if (has_frame(access, file, line))
			return true;
	}
	return has_frame(json_object_get(finding, "memory"), file, line);
}

static void check_kernel_line(TEST_STATE, const json_t *access)
{
	const char *place = TEXT(access, "kernel_line");

	if (strcmp(TEXT(access, "call") ?: "", "aclrtLaunchKernel") != 0)
		return;
	ASSERT_NE(NULL, place);
	shell(&output, "sed -n %sp " TOP "/selftests/sanitizer/faulty/kernels/faulty.c",
	      strrchr(place, ':') + 1);
	EXPECT_CONTAINS(output, "/* blamed */");
}

static void check_faulty(TEST_STATE, const char *name, const char *kind)
{
	json_auto_t *result = nullptr;
	char path[PATH_MAX], file[256];
	const json_t *findings, *finding;
	size_t blamed = 0;
	long line;

	snprintf(path, sizeof(path), "%s/findings.json", scratch_directory);
	ASSERT_EQ(EXIT_FINDING,
		  shell(&output, NPU_SANITIZE " --nan --json=%s " FAULTY " %s faulty", path, name))
	TH_LOG("%s: %s", name, output);
	result = json_load_file(path, 0, nullptr);
	findings = json_object_get(result, "findings");
	finding = json_array_get(findings, 0);
	EXPECT_EQ(1, json_array_size(findings)) TH_LOG("%s: %s", name, output);
	EXPECT_STREQ(kind, TEXT(finding, "kind")) TH_LOG("%s: %s", name, output);
	for (const char *at = output; (at = strstr(at, "blame ")); at++, blamed++) {
		snprintf(file, sizeof(file), "%.*s", (int)strcspn(at + 6, ":"), at + 6);
		line = strtol(strchr(at, ':') + 1, nullptr, 10);
		EXPECT_TRUE(names_line(finding, file, line))
		TH_LOG("%s lacks line %ld: %s", name, line, output);
	}
	EXPECT_LT(0, blamed);
	check_kernel_line(_metadata, json_array_get(json_object_get(finding, "accesses"), 0));
}

static void check_kind(TEST_STATE, const char *kind)
{
	long rounds = strtol(getenv("ROUNDS") ?: "1", nullptr, 10), count = 0;
	char *names, *rest;

	shell(&output, FAULTY " | sed -n 's/ %s$//p'", kind);
	rest = names = strdup(output);
	for (const char *name; *(name = strsep(&rest, "\n")); count++) {
		for (long round = 0; round < rounds; round++) {
			check_faulty(_metadata, name, kind);
			/*
			 * The twin is right in every order. A process is slow to start in the VM.
			 */
			EXPECT_EQ(0,
				  shell(&output,
					NPU_SANITIZE " --nan " FAULTY
						     " %s fixed && { %s || " NPU_SANITIZE
						     " --shuffle=%ld " FAULTY " %s fixed; }",
					name, is_kernel_backend() ? "true" : "false", round, name))
			TH_LOG("the twin of %s: %s", name, output);
		}
	}
	EXPECT_LE(2, count);
	free(names);
}

#define KIND_TEST(test, kind)                \
	TEST_F_TIMEOUT(bare, test, 600)      \
	{                                    \
		check_kind(_metadata, kind); \
	}

KIND_TEST(races, "race")
KIND_TEST(races_with_the_host, "host-race")
KIND_TEST(races_of_blocks, "block-race")
KIND_TEST(lifetimes, "lifetime")
KIND_TEST(bounds, "bounds")
KIND_TEST(unwritten_values, "uninitialized")
KIND_TEST(leaks, "leak")
KIND_TEST(deadlocks, "deadlock")
KIND_TEST(non_finite_values, "nan")

TEST_F_TIMEOUT(bare, examples_are_clean, 900)
{
	EXPECT_EQ(
		0,
		shell(&output,
		      "cd " BUILD
		      "/examples && export VDAVINCI_SANITIZE=nan && ./add && ./overlap && ./two_devices && "
		      "for name in tiled_matmul linear_gelu relative_attention; do ./$name $name.elf || exit; done"))
	TH_LOG("%s", output);
}

TEST_HARNESS_MAIN
