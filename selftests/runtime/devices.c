// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Contexts, resets, visible devices, and what a device says of itself. */
#include <pthread.h>

#include "samples.h"

BARE_FIXTURE
DEVICE_FIXTURE

#define VISIBLE "ASCEND_RT_VISIBLE_DEVICES"

TEST_F(bare, a_context_needs_no_device_to_be_set)
{
	aclrtContext first, second, current;
	aclrtStream stream;
	int32_t id = -1;

	ASSERT_OK(aclrtCreateContext(&first, 1));
	ASSERT_OK(aclrtGetDevice(&id));
	EXPECT_EQ(1, id);
	stream = new_stream(_metadata);
	device_memory(_metadata, 100 * MiB);

	ASSERT_OK(aclrtCreateContext(&second, 1));
	ASSERT_OK(aclrtGetCurrentContext(&current));
	EXPECT_EQ(second, current);
	EXPECT_ERROR(ACL_ERROR_RT_STREAM_CONTEXT, LAUNCH(SAMPLE("spin"), 1, stream, 0),
		     "aclrtLaunchKernel", "stream belongs", "aclrtSetCurrentContext()");
	ASSERT_OK(aclrtDestroyContext(first));
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtSynchronizeStream(stream), "stream");
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtSetCurrentContext(first), "context");
	EXPECT_GT(DEVICE_MEMORY - 100 * MiB, free_memory(_metadata));
	expect_device_works(_metadata);

	ASSERT_OK(aclrtDestroyContext(second));
	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtGetDevice(&id), "destroyed");
	ASSERT_OK(aclrtSetDevice(1));
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
	ASSERT_OK(aclrtGetCurrentContext(&current));
	EXPECT_ERROR(ACL_ERROR_RT_PARAM_INVALID, aclrtDestroyContext(current),
		     "aclrtResetDevice()");
}

static void *borrow_context(void *context)
{
	return (void *)(intptr_t)(aclrtSetCurrentContext(context) ?:
								    aclrtSynchronizeStream(nullptr));
}

TEST_F(device, a_thread_takes_a_context_without_changing_anothers)
{
	aclrtContext own, other, current;
	pthread_t thread;
	void *result;

	ASSERT_OK(aclrtCreateContext(&other, 1));
	ASSERT_OK(aclrtCreateContext(&own, 0));
	ASSERT_EQ(0, pthread_create(&thread, nullptr, borrow_context, other));
	pthread_join(thread, &result);
	EXPECT_EQ(NULL, result);
	ASSERT_OK(aclrtGetCurrentContext(&current));
	EXPECT_EQ(own, current);
}

TEST_F(device, a_reset_spares_explicit_contexts_and_a_forced_one_does_not)
{
	void *memory = device_memory(_metadata, 100 * MiB);
	aclrtEvent event = new_event(_metadata);
	aclrtContext context;

	ASSERT_OK(aclrtCreateContext(&context, 0));
	ASSERT_OK(aclrtResetDevice(0));
	EXPECT_EQ(0, read_word(_metadata, memory));

	ASSERT_OK(aclrtSetDevice(0));
	ASSERT_OK(aclrtSetDevice(0));
	ASSERT_OK(LAUNCH(SAMPLE("spin"), 4, nullptr, 0));
	ASSERT_OK(aclrtResetDeviceForce(0));
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtSetCurrentContext(context), "context");
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclrtDestroyEvent(event), "event");
	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtResetDevice(0), "not set");
	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtResetDeviceForce(0), "not set");
	ASSERT_OK(aclrtSetDevice(0));
	EXPECT_EQ(DEVICE_MEMORY, free_memory(_metadata));
	expect_device_works(_metadata);
}

TEST_F(device, a_reset_finishes_queued_work)
{
	uint64_t *word = pinned_memory(_metadata, 8);
	aclrtStream first = new_stream(_metadata), second = new_stream(_metadata);
	aclrtEvent event = new_event(_metadata);

	append_digit(_metadata, first, word, 1);
	ASSERT_OK(aclrtRecordEvent(event, first));
	ASSERT_OK(aclrtStreamWaitEvent(second, event));
	append_digit(_metadata, second, word, 2);
	ASSERT_OK(aclrtResetDevice(0));
	EXPECT_EQ(12, *word);
}

static void never_called(void *argument)
{
	abort();
}

/* Four streams that wait for ever, each in its own way, with memory and work behind them. */
static void get_stuck(TEST_STATE, uint64_t *word)
{
	aclrtStream streams[4];
	aclrtEvent behind = new_event(_metadata);

	for (size_t i = 0; i < countof(streams); i++)
		streams[i] = new_stream(_metadata);
	hold_up(_metadata, streams[0]);
	ASSERT_OK(aclrtRecordEvent(behind, streams[0]));
	ASSERT_OK(aclrtStreamWaitEvent(streams[1], behind));
	ASSERT_OK(aclrtValueWait(device_memory(_metadata, 100 * MiB), 1, ACL_STREAM_WAIT_VALUE_EQ,
				 streams[2]));
	ASSERT_OK(aclrtSubscribeReport(1, streams[3]));
	ASSERT_OK(aclrtLaunchCallback(never_called, nullptr, ACL_CALLBACK_BLOCK, streams[3]));
	for (size_t i = 0; i < countof(streams); i++)
		append_digit(_metadata, streams[i], word, 1);
}

TEST_F(device, a_reset_gives_up_on_what_never_comes)
{
	uint64_t *word = pinned_memory(_metadata, 8);

	get_stuck(_metadata, word);
	ASSERT_OK(aclrtResetDevice(0));
	ASSERT_OK(aclrtSetDevice(0));
	ASSERT_SOON(free_memory(_metadata) == DEVICE_MEMORY);

	get_stuck(_metadata, word);
	ASSERT_OK(aclFinalize());
	open_device(_metadata);
	ASSERT_SOON(free_memory(_metadata) == DEVICE_MEMORY);
	EXPECT_EQ(0, *word);
}

TEST_F(bare, an_exit_with_work_queued)
{
	pid_t child = fork_child();

	if (!child) {
		open_device(_metadata);
		get_stuck(_metadata, pinned_memory(_metadata, 8));
		ASSERT_OK(LAUNCH(SAMPLE("spin"), 8, nullptr, 0));
		exit(0);
	}
	EXPECT_EQ(0, wait_status(child));
	open_device(_metadata);
	ASSERT_SOON(free_memory(_metadata) == DEVICE_MEMORY);
}

TEST_F(bare, references_from_init)
{
	uint64_t left = 9;

	open_device(_metadata);
	EXPECT_EQ(ACL_ERROR_REPEAT_INITIALIZE, aclInit(nullptr));
	EXPECT_EQ(ACL_ERROR_REPEAT_INITIALIZE, aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
	EXPECT_EQ(ACL_ERROR_REPEAT_INITIALIZE, aclrtGetLastError(ACL_RT_THREAD_LEVEL));
	EXPECT_EQ(ACL_SUCCESS, aclrtGetLastError(ACL_RT_THREAD_LEVEL));
	ASSERT_OK(aclFinalizeReference(&left));
	EXPECT_EQ(1, left);
	expect_device_works(_metadata);
	ASSERT_OK(aclFinalizeReference(nullptr));
	EXPECT_ERROR(ACL_ERROR_RT_CONTEXT_NULL, aclrtSynchronizeDevice(),
		     "aclFinalize() has been called");
	EXPECT_ERROR(ACL_ERROR_REPEAT_FINALIZE, aclFinalizeReference(&left), "already");
}

static int64_t attribute(TEST_STATE, uint32_t device, aclrtDevAttr attr)
{
	int64_t value = -1;

	ASSERT_OK(aclrtGetDeviceInfo(device, attr, &value));
	return value;
}

static aclError count_with(const char *list, uint32_t *count)
{
	aclFinalize();
	setenv(VISIBLE, list, 1);
	return aclInit(nullptr) ?: aclrtGetDeviceCount(count);
}

TEST_F(bare, visible_devices)
{
	static const char *const cut_short[][2] = {
		{ "0, 1", "white space" },  { "0,1\r", "white space" },
		{ "0,7,1", "not there" },   { "0,,1", "is empty" },
		{ "0,-1", "not a number" }, { "0,99999999999999999999", "not there" },
	};
	static const char *const refused[][2] = {
		{ "1,0", "ascending" },	 { "0,0", "ascending" }, { "2", "not there" },
		{ " 0", "white space" }, { "", "is empty" },	 { "npu0", "not a number" },
	};
	uint32_t count;

	for (size_t i = 0; i < countof(refused); i++) {
		EXPECT_ERROR(ACL_ERROR_RT_NO_DEVICE, count_with(refused[i][0], &count), VISIBLE,
			     refused[i][1]);
		EXPECT_EQ(ACL_ERROR_RT_NO_DEVICE, aclrtSetDevice(0));
	}
	for (size_t i = 0; i < countof(cut_short); i++) {
		ASSERT_OK(count_with(cut_short[i][0], &count));
		EXPECT_EQ(1, count);
		EXPECT_ERROR(ACL_ERROR_RT_INVALID_DEVICEID, aclrtSetDevice(1), VISIBLE,
			     cut_short[i][1]);
	}
	ASSERT_OK(count_with("1", &count));
	EXPECT_EQ(1, attribute(_metadata, 0, ACL_DEV_ATTR_PHY_CHIP_ID));
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_DEVICEID, aclrtSetDevice(1), "numbered from 0");
	ASSERT_OK(aclrtSetDevice(0));
	expect_device_works(_metadata);

	setenv("VDAVINCI_BACKEND", "embedded", 1);
	setenv("VDAVINCI_DEVICES", "12", 1);
	ASSERT_OK(count_with("0,3,11", &count));
	EXPECT_EQ(3, count);
	EXPECT_EQ(11, attribute(_metadata, 2, ACL_DEV_ATTR_PHY_CHIP_ID));
}

TEST_F(bare, chips)
{
	static const struct {
		const char *setting, *name;
		int cube, vector, buffer_kib, memory_mb;
	} chips[] = {
		{ "Ascend910B3", "Ascend910B3", 20, 40, 192, 65536 },
		{ "Ascend910", "Ascend910A", 32, 32, 256, 32768 },
		{ "Ascend310P3", "Ascend310P3", 8, 7, 256, 44280 },
		{ "Ascend310B4", "Ascend310B4", 1, 1, 256, 15609 },
	};

	setenv("VDAVINCI_BACKEND", "embedded", 1);
	unsetenv("VDAVINCI_MEMORY_MB");
	for (size_t i = 0; i < countof(chips); i++) {
		uint32_t cores = 0;
		int64_t value = 0;

		setenv("VDAVINCI_SOC", chips[i].setting, 1);
		open_device(_metadata);
		EXPECT_STREQ(chips[i].name, aclrtGetSocName());
		EXPECT_EQ(chips[i].cube, attribute(_metadata, 1, ACL_DEV_ATTR_AICORE_CORE_NUM));
		EXPECT_EQ(chips[i].buffer_kib * KiB,
			  attribute(_metadata, 1, ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE));
		EXPECT_EQ(chips[i].memory_mb * MiB,
			  attribute(_metadata, 1, ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE));
		ASSERT_OK(aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &value));
		EXPECT_EQ(chips[i].vector, value);
		ASSERT_OK(aclrtGetResInCurrentThread(ACL_RT_DEV_RES_VECTOR_CORE, &cores));
		EXPECT_EQ(chips[i].vector, cores);
		expect_device_works(_metadata);
		ASSERT_OK(aclFinalize());
	}
}

TEST_F(device, facts_and_options)
{
	aclrtUtilizationInfo use = {};
	aclCANNPackageVersion version;
	int32_t major, minor, patch;
	aclrtUuid uuids[2];
	aclrtRunMode mode;
	int64_t value = 7;

	ASSERT_OK(aclrtGetRunMode(&mode));
	EXPECT_EQ(ACL_HOST, mode);
	ASSERT_OK(aclrtGetVersion(&major, &minor, &patch));
	EXPECT_TRUE(major == 1 && minor == 15 && patch == 0);
	ASSERT_OK(aclsysGetCANNVersion(ACL_PKG_NAME_RUNTIME, &version));
	EXPECT_STREQ("8.3.RC1", version.version);
	EXPECT_STREQ("RC1", version.releaseVersion);
	ASSERT_OK(aclrtDeviceGetUuid(0, &uuids[0]) ?: aclrtDeviceGetUuid(1, &uuids[1]));
	EXPECT_NE(0, memcmp(&uuids[0], &uuids[1], sizeof(*uuids)));
	EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
		     aclrtGetDeviceInfo(0, ACL_DEV_ATTR_WARP_SIZE, &value), "attr 202");

	device_memory(_metadata, DEVICE_MEMORY / 2);
	ASSERT_OK(aclrtGetDeviceUtilizationRate(0, &use));
	EXPECT_EQ(50, use.memoryUtilization);

	EXPECT_ERROR(ACL_ERROR_RT_SYSPARAMOPT_NOT_SET,
		     aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value), "opt 0");
	ASSERT_OK(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1));
	ASSERT_OK(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
	EXPECT_EQ(1, value);
	ASSERT_OK(aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
	EXPECT_EQ(0, value);
	ASSERT_OK(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN));
	EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
		     aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION), "saturation");
	EXPECT_ERROR(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, aclrtSetStreamOverflowSwitch(nullptr, 1),
		     "overflow");
}

TEST_F(bare, descriptors)
{
	aclTensorDesc *desc =
		aclCreateTensorDesc(ACL_FLOAT16, 3, (int64_t[]){ 2, 3, 5 }, ACL_FORMAT_ND);
	aclDataBuffer *buffer = aclCreateDataBuffer(&desc, 8);
	int64_t range[2];

	EXPECT_EQ(60, aclGetTensorDescSize(desc));
	EXPECT_EQ(30, aclGetTensorDescElementCount(desc));
	EXPECT_EQ(5, aclGetTensorDescDim(desc, 2));
	EXPECT_ERROR(ACL_ERROR_INVALID_PARAM, aclGetTensorDescDimV2(desc, 3, range), "index is 3");
	aclSetTensorDescName(desc, "input");
	EXPECT_STREQ("input", aclGetTensorDescName(desc));
	ASSERT_OK(aclSetTensorShape(desc, 2, (int64_t[]){ -1, 4 }));
	EXPECT_EQ(0, aclGetTensorDescSize(desc));
	ASSERT_OK(aclSetTensorShapeRange(desc, 2, (int64_t[][2]){ { 1, 8 }, { 4, 4 } }));
	ASSERT_OK(aclGetTensorDescDimRange(desc, 0, 2, range));
	EXPECT_TRUE(range[0] == 1 && range[1] == 8);
	ASSERT_OK(aclSetTensorShape(desc, 1, (int64_t[]){ -2 }));
	EXPECT_EQ(ACL_UNKNOWN_RANK, aclGetTensorDescNumDims(desc));
	aclDestroyTensorDesc(desc);
	EXPECT_ERROR(ACL_DT_UNDEFINED, aclGetTensorDescType(desc), "not a live handle");

	EXPECT_EQ(&desc, aclGetDataBufferAddr(buffer));
	ASSERT_OK(aclUpdateDataBuffer(buffer, range, 5 * GiB));
	EXPECT_EQ(5 * GiB, aclGetDataBufferSizeV2(buffer));
	EXPECT_ERROR(0, aclGetDataBufferSize(buffer), "V2");
	ASSERT_OK(aclDestroyDataBuffer(buffer));
	EXPECT_ERROR(ACL_ERROR_RT_INVALID_HANDLE, aclDestroyDataBuffer(buffer), "dataBuffer");
}

TEST_HARNESS_MAIN
