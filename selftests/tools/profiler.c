// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The profiler on each backend, and its calls' errors. selftests/profiler checks the reports in
 * depth.
 */
#include <acl/acl_prof.h>

#include "selftests/runtime/samples.h"

DEVICE_FIXTURE

#define MSPROF BUILD "/Ascend/ascend-toolkit/latest/bin/msprof"
#define EVERYTHING \
	(ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_MSPROFTX)

static const char *output;

static aclprofConfig *config_for(uint32_t device, uint64_t types)
{
	return aclprofCreateConfig(&device, 1, ACL_AICORE_PIPE_UTILIZATION, nullptr, types);
}

TEST_F(device, msprof_runs_a_program)
{
	EXPECT_EQ(0, shell(&output, MSPROF " --output=%s/a/b " BUILD "/examples/overlap",
			   scratch_directory));
	EXPECT_CONTAINS(output, "aclnnAdd                                 8 ");
	EXPECT_CONTAINS(output, "of the time, in 16");
}

TEST_F(device, only_what_lies_between_start_and_stop_is_recorded)
{
	aclprofConfig *config = config_for(0, EVERYTHING);
	void *word = device_memory(_metadata, 8);

	ASSERT_OK(aclprofInit(scratch_directory, strlen(scratch_directory)));
	for (int round = 0; round < 5; round++) {
		ASSERT_OK(round % 2 ? aclprofStart(config) : ACL_SUCCESS);
		append_digit(_metadata, nullptr, word, round);
		ASSERT_OK(aclrtSynchronizeStream(nullptr));
		ASSERT_OK(round % 2 ? aclprofStop(config) : ACL_SUCCESS);
	}
	ASSERT_OK(aclprofDestroyConfig(config) ?: aclprofFinalize());
	shell(&output, "cat %s/PROF_*/*.csv", scratch_directory);
	EXPECT_CONTAINS(output, "\"multiply_add\",2,");
	EXPECT_CONTAINS(output, "\"aclrtSynchronizeStream\",2,");
}

TEST_F(device, mistakes)
{
	aclprofConfig *config = config_for(0, EVERYTHING);
	void *stamp = aclprofCreateStamp();
	uint32_t range;

	EXPECT_ERROR(ACL_ERROR_PROF_NOT_RUN, aclprofStart(config), "aclprofInit");
	EXPECT_ERROR(ACL_ERROR_PROF_NOT_RUN, aclprofFinalize(), "aclprofInit");
	EXPECT_ERROR(ACL_ERROR_INVALID_FILE, aclprofInit("/dev/null/x", 11), "Not a directory");
	EXPECT_ERROR(NULL, config_for(0, ACL_PROF_L2CACHE), "not supported");
	EXPECT_ERROR(NULL, config_for(99, EVERYTHING), "deviceIdList");

	ASSERT_OK(aclprofInit(scratch_directory, strlen(scratch_directory)));
	EXPECT_EQ(ACL_ERROR_REPEAT_INITIALIZE, aclprofInit(".", 1));
	EXPECT_EQ(ACL_ERROR_RT_INVALID_DEVICEID, aclprofStart(config_for(2, EVERYTHING)));
	EXPECT_EQ(ACL_ERROR_PROF_NOT_RUN, aclprofStop(config));
	ASSERT_OK(aclprofStart(config));
	EXPECT_EQ(ACL_ERROR_PROF_ALREADY_RUN, aclprofStart(config));

	EXPECT_EQ(ACL_ERROR_INVALID_PARAM, aclprofSetStampTraceMessage(stamp, "", 256));
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclprofPop(), "aclprofPop: no such range");
	ASSERT_OK(aclprofRangeStart(stamp, &range) ?: aclprofRangeStop(range));
	EXPECT_EQ(ACL_ERROR_INVALID_PARAM, aclprofRangeStop(range));
	aclprofDestroyStamp(stamp);
	EXPECT_EQ(ACL_ERROR_RT_INVALID_HANDLE, aclprofPush(stamp));
	ASSERT_OK(aclprofFinalize());
}

TEST_HARNESS_MAIN
