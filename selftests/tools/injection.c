// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each injected fault: the program's code, the device's health, and the recovery. */
#include <dcmi_ext.h>

#include "selftests/runtime/samples.h"

static const char *output;
static uint64_t *word;

FIXTURE(faulty){};
BACKEND_VARIANTS(faulty);

FIXTURE_SETUP(faulty)
{
	BEGIN_TEST(variant->backend);
	open_device(_metadata);
	word = pinned_memory(_metadata, sizeof(*word));
	ASSERT_EQ(0, dcmi_init());
}

FIXTURE_TEARDOWN(faulty)
{
	dcmi_set_device_reset(0, 0, INBAND_CHANNEL);
	aclFinalize();
	end_test(_metadata);
}

static void inject(TEST_STATE, const char *fault)
{
	ASSERT_EQ(0, shell(&output, NPU_SMI " inject -i 0 -t %s", fault)) TH_LOG("%s", output);
}

static unsigned int health_of(int card)
{
	unsigned int health = UINT_MAX;

	dcmi_get_device_health(card, 0, &health);
	return health;
}

static aclError run_digit(TEST_STATE, int digit)
{
	append_digit(_metadata, nullptr, word, digit);
	return aclrtSynchronizeStream(nullptr);
}

/* The other device is well meanwhile, and this one after a reset. */
static void expect_alarm_and_recover(TEST_STATE, unsigned int health, const char *name,
				     const char *cause)
{
	EXPECT_EQ(health, health_of(0));
	EXPECT_EQ(0, shell(&output, NPU_SMI " info && " NPU_SMI " info -t health -i 0"));
	EXPECT_CONTAINS(output, name);
	EXPECT_CONTAINS(output, cause);

	EXPECT_EQ(0, health_of(1));
	ASSERT_OK(aclrtSetDevice(1));
	expect_device_works(_metadata);
	ASSERT_OK(aclrtSetDevice(0));

	EXPECT_EQ(0, shell(&output, NPU_SMI " set -t reset -i 0 -c 0"));
	EXPECT_EQ(0, health_of(0));
	expect_device_works(_metadata);
	device_memory(_metadata, MiB);
}

TEST_F(faulty, a_hang_lasts_until_the_time_limit)
{
	uint64_t limit;

	ASSERT_OK(aclrtSetOpExecuteTimeOutV2(50'000, &limit));
	inject(_metadata, "hang");
	EXPECT_ERROR(ACL_ERROR_RT_AICORE_TIMEOUT, run_digit(_metadata, 1), "injected",
		     "a hung core");
	EXPECT_EQ(0, *word);
	ASSERT_OK(aclrtSetOpExecuteTimeOut(0));
	expect_alarm_and_recover(_metadata, 2, "| Alarm", "hung");
}

TEST_F(faulty, or_until_a_reset)
{
	inject(_metadata, "hang -n 1");
	append_digit(_metadata, nullptr, word, 1);
	ASSERT_SOON(health_of(0));
	expect_held_up(_metadata, nullptr);
	ASSERT_EQ(0, dcmi_set_device_reset(0, 0, INBAND_CHANNEL));
	EXPECT_EQ(ACL_ERROR_RT_AICORE_TIMEOUT, aclrtSynchronizeStream(nullptr));
	expect_device_works(_metadata);
}

TEST_F(faulty, an_exception_from_the_third_launch_on)
{
	inject(_metadata, "exception -n 3");
	ASSERT_OK(run_digit(_metadata, 1) ?: run_digit(_metadata, 2));
	EXPECT_EQ(0, health_of(0));
	EXPECT_ERROR(ACL_ERROR_RT_AICORE_EXCEPTION, run_digit(_metadata, 3), "multiply_add",
		     "npu-smi set -t reset");
	EXPECT_EQ(ACL_ERROR_RT_AICORE_EXCEPTION, run_digit(_metadata, 4));
	EXPECT_EQ(12, *word);
	expect_alarm_and_recover(_metadata, 2, "| Alarm", "80C98009");
}

TEST_F(faulty, once_and_from_c)
{
	ASSERT_EQ(0,
		  dcmi_ext_inject_fault(0, 0, DCMI_EXT_FAULT_EXCEPTION, 2, DCMI_EXT_INJECT_ONCE));
	for (int digit = 1; digit <= 4; digit++)
		EXPECT_EQ(digit == 2 ? ACL_ERROR_RT_AICORE_EXCEPTION : 0,
			  run_digit(_metadata, digit));
	EXPECT_EQ(134, *word);
	EXPECT_EQ(2, health_of(0));
}

TEST_F(faulty, a_reset_disarms)
{
	inject(_metadata, "lost -n 1");
	ASSERT_EQ(0, dcmi_set_device_reset(0, 0, INBAND_CHANNEL));
	expect_device_works(_metadata);
}

static struct dcmi_ecc_info ecc_counts(TEST_STATE)
{
	struct dcmi_ecc_info ecc = {};

	EXPECT_EQ(0, dcmi_get_device_ecc_info(0, 0, DCMI_DEVICE_TYPE_HBM, &ecc));
	return ecc;
}

TEST_F(faulty, a_correctable_error_is_only_counted)
{
	unsigned int before = ecc_counts(_metadata).total_single_bit_error_cnt;

	inject(_metadata, "ecc-correctable");
	inject(_metadata, "ecc-correctable");
	expect_device_works(_metadata);
	EXPECT_EQ(2, ecc_counts(_metadata).single_bit_error_cnt);
	expect_alarm_and_recover(_metadata, 1, "| Warning", "corrected");
	EXPECT_EQ(0, ecc_counts(_metadata).single_bit_error_cnt);
	EXPECT_EQ(before + 2, ecc_counts(_metadata).total_single_bit_error_cnt);
}

TEST_F(faulty, an_uncorrectable_error)
{
	void *memory = device_memory(_metadata, 8);
	unsigned int codes[4];
	int count;

	inject(_metadata, "ecc-uncorrectable");
	EXPECT_ERROR(507054, run_digit(_metadata, 1), "ECC");
	EXPECT_ERROR(507054, aclrtMemcpy(word, 8, memory, 8, ACL_MEMCPY_DEVICE_TO_HOST), "ECC");
	EXPECT_EQ(1, ecc_counts(_metadata).double_bit_error_cnt);
	ASSERT_EQ(0, dcmi_get_device_errorcode_v2(0, 0, &count, codes, countof(codes)));
	EXPECT_TRUE(count == 1 && *codes == 0x80e01801);
	expect_alarm_and_recover(_metadata, 2, "| Alarm", "multi-bit");
}

TEST_F(faulty, the_second_allocation)
{
	void *memory;

	inject(_metadata, "allocation -n 2");
	device_memory(_metadata, KiB);
	EXPECT_ERROR(207001, aclrtMalloc(&memory, KiB, ACL_MEM_MALLOC_HUGE_FIRST), "injected");
	ASSERT_OK(run_digit(_metadata, 1));
	expect_alarm_and_recover(_metadata, 1, "| Warning", "allocated");
}

TEST_F(faulty, overheating_throttles)
{
	unsigned int frequency;
	int temperature;

	inject(_metadata, "overheat");
	EXPECT_TRUE(!dcmi_get_device_temperature(0, 0, &temperature) && temperature == 105);
	EXPECT_TRUE(!dcmi_get_device_frequency(0, 0, DCMI_FREQ_AICORE_CURRENT_, &frequency) &&
		    frequency == 900);
	ASSERT_OK(aclrtMemsetAsync(device_memory(_metadata, 32 * MiB), 32 * MiB, 1, 32 * MiB,
				   nullptr));
	expect_device_works(_metadata);
	expect_alarm_and_recover(_metadata, 2, "| Alarm", "overheated");
}

TEST_F(faulty, a_loss_ends_a_running_kernel)
{
	aclextCounters counters = {};
	aclrtStream stream;
	void *memory;
	int power;

	ASSERT_OK(LAUNCH(SAMPLE("spin"), 4, nullptr, 0));
	ASSERT_SOON(!aclextGetCounters(&counters) && counters.instructions);
	inject(_metadata, "lost");
	EXPECT_ERROR(507010, aclrtSynchronizeStream(nullptr), "loss of the device");
	EXPECT_ERROR(507010, aclrtMalloc(&memory, KiB, ACL_MEM_MALLOC_HUGE_FIRST), "is lost");
	EXPECT_ERROR(507010, aclrtCreateStream(&stream), "is lost");
	EXPECT_EQ(DCMI_ERR_CODE_DEVICE_NOT_EXIST, dcmi_get_device_power_info(0, 0, &power));
	EXPECT_EQ(1, shell(&output, BUILD "/examples/add"));
	EXPECT_CONTAINS(output, "507010");
	expect_alarm_and_recover(_metadata, 3, "| Critical", "lost");
}

TEST_F(faulty, a_folder_that_others_cannot_see_is_refused)
{
	EXPECT_EQ(1,
		  shell(&output, "VDAVINCI_BACKEND=embedded VDAVINCI_STATS_DIR=/proc/none " NPU_SMI
				 " inject -t lost -i 0"));
	EXPECT_CONTAINS(output, "VDAVINCI_STATS_DIR");
}

TEST_HARNESS_MAIN
