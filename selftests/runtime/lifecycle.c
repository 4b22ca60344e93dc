// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Initialisation, devices, default contexts, streams and error messages. */
#include <pthread.h>
#include <regex.h>

#include "samples.h"

BARE_FIXTURE
DEVICE_FIXTURE

TEST_F(bare, init_and_finalize)
{
	EXPECT_EQ(NULL, aclGetRecentErrMsg());
	for (int life = 0; life < 2; life++) {
		open_device(_metadata);
		EXPECT_ERROR(ACL_ERROR_REPEAT_INITIALIZE, aclInit(nullptr), "aclInit");
		device_memory(_metadata, DEVICE_MEMORY / 2);
		expect_device_works(_metadata);
		ASSERT_OK(aclFinalize());
		EXPECT_ERROR(ACL_ERROR_REPEAT_FINALIZE, aclFinalize(), "aclFinalize");
		EXPECT_ERROR(ACL_ERROR_UNINITIALIZE, aclrtSetDevice(0), "aclInit()");
		EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtSynchronizeDevice(), "context");
	}
}

TEST_F(bare, configuration_files)
{
	static const char *const accepted[] = { "", " \r\n", "{}", "\xef\xbb\xbf{\r\n}\r\n\r\n",
						"{ \"dump\": {} }" };

#define CONFIG(text) scratch_file(_metadata, "acl.json", text, strlen(text))
	EXPECT_ERROR(ACL_ERROR_INVALID_FILE, aclInit("/no/such\x1b[2J.json"), "/no/such?[2J.json",
		     "No such file");
	EXPECT_ERROR(ACL_ERROR_INVALID_FILE, aclInit("/dev/zero"), "not a regular file");
	EXPECT_ERROR(ACL_ERROR_PARSE_FILE, aclInit(CONFIG("{\n\"a\": }")), "acl.json:2:");
	EXPECT_ERROR(ACL_ERROR_PARSE_FILE, aclInit(CONFIG("[]")), "object");
	EXPECT_ERROR(ACL_ERROR_FEATURE_UNSUPPORTED,
		     aclInit(CONFIG("{\"dump\": {\"dump_path\": \".\"}}")),
		     "\"dump\" is not supported");
	for (size_t i = 0; i < countof(accepted); i++) {
		ASSERT_OK(aclInit(CONFIG(accepted[i])));
		ASSERT_OK(aclFinalize());
	}
}

TEST_F(bare, bad_settings_are_named)
{
	static const char *const settings[][2] = {
		{ "VDAVINCI_DEVICES", "0" },	{ "VDAVINCI_DEVICES", "17" },
		{ "VDAVINCI_MEMORY_MB", "-1" }, { "VDAVINCI_MEMORY_MB", "4G" },
		{ "VDAVINCI_SOC", "Ascend9" },	{ "VDAVINCI_SIMD", "mmx" },
		{ "VDAVINCI_BACKEND", "gpu" },
	};
	uint32_t count;

	for (size_t i = 0; i < countof(settings); i++) {
		setenv("VDAVINCI_BACKEND", "embedded", 1);
		setenv(settings[i][0], settings[i][1], 1);
		EXPECT_ERROR(ACL_ERROR_RT_NO_DEVICE, aclrtGetDeviceCount(&count), settings[i][0],
			     settings[i][1]);
		unsetenv(settings[i][0]);
	}
	/* Unset, it is the module if that is there. */
	ASSERT_OK(aclrtSetDevice(0));
	EXPECT_STREQ(getenv("VDAVINCI_MODULE") ? "kernel" : "embedded",
		     aclextGetDeviceInfo()->backend);
}

TEST_F(bare, devices_and_their_references)
{
	aclrtContext first, second;
	uint32_t count = 0;
	int32_t id = -1;

	ASSERT_OK(aclrtGetDeviceCount(&count));
	EXPECT_EQ(2, count);
	EXPECT_STREQ("Ascend910B3", aclrtGetSocName());
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtGetDeviceCount(nullptr), "count is NULL");
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_DEVICEID, aclrtSetDevice(2), "deviceId is 2");
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_DEVICEID, aclrtResetDevice(-1), "deviceId is -1");
	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtGetDevice(&id), "aclrtSetDevice()");

	ASSERT_OK(aclrtSetDevice(1));
	ASSERT_OK(aclrtGetCurrentContext(&first));
	device_memory(_metadata, 100 * MiB);
	ASSERT_OK(aclrtSetDevice(0));
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
	ASSERT_OK(aclrtSetDevice(1));
	ASSERT_OK(aclrtGetCurrentContext(&second));
	EXPECT_EQ(first, second);

	ASSERT_OK(aclrtResetDevice(1));
	ASSERT_OK(aclrtGetDevice(&id));
	EXPECT_EQ(1, id);
	EXPECT_GT(DEVICE_MEMORY - 100 * MiB, free_memory(_metadata));
	ASSERT_OK(aclrtResetDevice(1));
	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtGetDevice(&id), "reset");
	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtResetDevice(1), "not set");
	ASSERT_OK(aclrtSetDevice(1));
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
}

static void *synchronise_elsewhere(void *result)
{
	*(aclError *)result = aclrtSynchronizeDevice();
	return nullptr;
}

TEST_F(device, a_new_thread_has_no_context_and_its_own_messages)
{
	aclError result = ACL_SUCCESS;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, nullptr, synchronise_elsewhere, &result));
	pthread_join(thread, nullptr);
	EXPECT_EQ(ACL_ERROR_RT_CONTEXT_NULL, result);
	EXPECT_EQ(NULL, aclGetRecentErrMsg());
}

TEST_F(device, messages_have_the_toolkits_shape_newest_first)
{
	regex_t shape;

	ASSERT_EQ(
		0,
		regcomp(&shape,
			"^EE1001: \\[PID: [0-9]+\\] [0-9-]{11}[0-9:]{8}\\.[0-9]{3}\\.[0-9]{3} [^\n]+\n"
			" {8}Solution: [^\n]+\n {8}TraceBack \\(most recent call last\\):\n"
			" {8}[^\n]+, runtime result = 107001\\[FUNC:aclrtSetDevice\\]"
			"\\[FILE:[a-z.]+\\]\\[LINE:[0-9]+\\]\nEE1001: [^\n]+aclrtFree",
			REG_EXTENDED | REG_NOSUB));
	for (int i = 0; i < 1000; i++)
		aclrtFree(nullptr);
	aclrtSetDevice(9);
	EXPECT_EQ(0, regexec(&shape, aclGetRecentErrMsg(), 0, nullptr, 0));
	EXPECT_EQ(NULL, aclGetRecentErrMsg());
	regfree(&shape);
}

TEST_F(device, stream_handles)
{
	aclrtStream stream;

	ASSERT_OK(aclrtCreateStream(&stream));
	ASSERT_OK(aclrtSetDevice(1));
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_CONTEXT, aclrtDestroyStream(stream), "device 0");
	ASSERT_OK(aclrtSetDevice(0));
	ASSERT_OK(aclrtDestroyStream(stream));
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtDestroyStream(stream), "stream");
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtSynchronizeStream(&stream), "stream");
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclrtDestroyStream(nullptr), "stream is NULL");
}

TEST_F(device, destroy_waits_and_force_does_not)
{
	uint64_t *number = pinned_memory(_metadata, sizeof(*number));
	aclrtFuncHandle add = SAMPLE("number_blocks");
	aclrtStream stream;

	/* More than the ring holds. */
	ASSERT_OK(aclrtCreateStream(&stream));
	for (int i = 0; i < 9000; i++)
		ASSERT_OK(LAUNCH(add, 1, stream, WORD(number), 1));
	ASSERT_OK(aclrtDestroyStream(stream));
	EXPECT_EQ(9000, *number);

	ASSERT_OK(aclrtCreateStream(&stream));
	ASSERT_OK(LAUNCH(SAMPLE("spin"), 4, stream, 0));
	ASSERT_OK(LAUNCH(add, 1, stream, WORD(number), 1));
	ASSERT_OK(aclrtDestroyStreamForce(stream));
	EXPECT_EQ(9000, *number);
	expect_device_works(_metadata);
}

struct producer {
	pthread_t thread;
	aclrtFuncHandle kernel;
	uint64_t *numbers;
	uint64_t *shared;
	aclError result;
};

#define PRODUCER_BLOCKS 3

static aclError produce(const struct producer *producer)
{
	TRY(aclrtSetDevice(0));
	for (int round = 0; round < repeats(50, 5); round++) {
		aclrtStream stream;
		void *memory;

		TRY(aclrtCreateStream(&stream));
		TRY(aclrtMalloc(&memory, 4 * KiB, ACL_MEM_MALLOC_HUGE_FIRST));
		for (int i = 0; i < 20; i++) {
			TRY(LAUNCH(producer->kernel, PRODUCER_BLOCKS, stream,
				   WORD(producer->numbers), 1));
			TRY(LAUNCH(producer->kernel, 1, nullptr, WORD(producer->shared), 1));
			TRY(aclrtMemsetAsync(memory, 4 * KiB, i, 4 * KiB, stream));
		}
		TRY(round % 2 ? aclrtSynchronizeDevice() : aclrtSynchronizeStream(stream));
		TRY(aclrtFree(memory));
		TRY(aclrtDestroyStream(stream));
	}
	return aclrtResetDevice(0);
}

static void *producer_main(void *producer)
{
	((struct producer *)producer)->result = produce(producer);
	return nullptr;
}

TEST_F(device, threads_share_a_device)
{
	uint64_t *shared = pinned_memory(_metadata, sizeof(*shared)),
		 launches = 20UL * repeats(50, 5);
	struct producer producers[4];

	for (size_t i = 0; i < countof(producers); i++) {
		producers[i] = (struct producer){ .kernel = SAMPLE("number_blocks"),
						  .numbers = pinned_memory(_metadata, 64),
						  .shared = shared };
		ASSERT_EQ(0, pthread_create(&producers[i].thread, nullptr, producer_main,
					    &producers[i]));
	}
	for (size_t i = 0; i < countof(producers); i++) {
		pthread_join(producers[i].thread, nullptr);
		EXPECT_EQ(ACL_SUCCESS, producers[i].result);
		for (int block = 0; block < PRODUCER_BLOCKS; block++)
			EXPECT_EQ(launches * (1 + block), producers[i].numbers[block]);
	}
	ASSERT_OK(aclrtSynchronizeDevice());
	EXPECT_EQ(launches * countof(producers), *shared);
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
}

TEST_F(bare, data_types)
{
	EXPECT_EQ(2, aclDataTypeSize(ACL_BF16));
	EXPECT_EQ(8, aclDataTypeSize(ACL_INT64));
	EXPECT_EQ(0, aclDataTypeSize(ACL_STRING));
	EXPECT_EQ(0xc100, aclFloatToFloat16(-2.5F));
	EXPECT_TRUE(aclFloat16ToFloat(0x7bff) == 65504);
}

TEST_HARNESS_MAIN
