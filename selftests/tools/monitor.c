// SPDX-License-Identifier: GPL-2.0 OR MIT
/* npu-smi and DCMI, on devices that are well. */
#include <dcmi_ext.h>

#include "selftests/runtime/children.h"

BARE_FIXTURE

static const char *output;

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

TEST_F(bare, each_query_as_text_and_as_json)
{
	static const char *const cases[][3] = {
		{ "info", "| 1     910B3", "\"memory_capacity_mb\": 256" },
		{ "info -l", "\tTotal Count                    : 2\n", "\"total_count\": 2" },
		{ "info -m",
		  "\t1                              0                              1                              Ascend 910B3\n",
		  "\"chip_logic_id\": 1" },
		{ "info -t board -i 1 -c 0", "\tPCIe Bus Info                  : 0000:02:00.0\n",
		  "\"chip_name\": \"910B3\"" },
		{ "info -t common -i 0", "\tAicore Count                   : 20\n",
		  "\"aicore_count\": 20" },
		{ "info -t usages -i 0", "\tHBM Usage Rate(%)              : 25\n",
		  "\"hbm_usage_rate_percent\": 25" },
		{ "info -t memory -i 1", "\tHBM Capacity(MB)               : 256\n",
		  "\"ddr_capacity_mb\": 0" },
		{ "info -i 0 -t health", "\tHealth Status                  : OK\n",
		  "\"error_code\": []" },
		{ "info -t temp -i 1", "\tNPU Temperature (C)            : 40\n",
		  "\"npu_temperature_c\": 40" },
		{ "info -t power -i 1", "\tNPU Real-time Power(W)         : 90.0\n",
		  "\"npu_real_time_power_w\": 90.0" },
		{ "info -t ecc -i 1", "\tHBM Double Bit Error Count     : 0\n",
		  "\"hbm_single_bit_error_count\": 0" },
		{ "info -t proc-mem -i 0", "Process memory(MB):64\n", "\"memory_mb\": 64" },
		{ "info -t topo", "NPU1       HCCS       X ", "\"HCCS\"" },
		{ "info watch -i 0 -n 2 -d 0.01 -s mM", "25          64          \n0 ",
		  "\"memory_usage_mb\": 64" },
		{ "monitor -n 1", "Memory BW(%) \n0 ", "\"bandwidth_mb_per_s\": 0" },
		{ "-v", "24.1.0", "24.1.0" },
		{ "-h", "Usage: npu-smi", "Usage: npu-smi" },
	};

	open_device(_metadata);
	device_memory(_metadata, 64 * MiB - 32);
	for (size_t i = 0; i < countof(cases); i++) {
		EXPECT_EQ(0, shell(&output, NPU_SMI " %s", cases[i][0]));
		EXPECT_CONTAINS(output, cases[i][1]);
		EXPECT_EQ(0, shell(&output, NPU_SMI " %s --json", cases[i][0]));
		EXPECT_CONTAINS(output, cases[i][2]);
	}
}

TEST_F(bare, each_chip_has_its_table)
{
	static const char *const cases[][2] = {
		{ "Ascend910", "| 0     910A                | OK            | 90.0 " },
		{ "Ascend310P3", "| 0       310P3                 | OK              | 8.0 " },
		{ "Ascend310B4",
		  "| 0       0                     | 0000:01:00.0    | 0            0    / 256 " },
	};

	for (size_t i = 0; i < countof(cases); i++) {
		EXPECT_EQ(0, shell(&output,
				   "VDAVINCI_BACKEND=embedded VDAVINCI_SOC=%s " NPU_SMI " info",
				   cases[i][0]));
		EXPECT_CONTAINS(output, cases[i][1]);
	}
}

TEST_F(bare, npu_smi_refuses_what_it_cannot_do)
{
	static const char *const misuses[][2] = {
		{ "upgrade", "\"upgrade\" is not supported" },
		{ "", "a command is needed" },
		{ "info -x", "-x is not supported" },
		{ "info --fast", "--fast is not supported" },
		{ "info -t", "-t needs a value" },
		{ "info -t fans", "\"fans\" is not supported" },
		{ "info -i one", "-i takes a number" },
		{ "info -i -1", "-i takes a number" },
		{ "info -l -m", "exclude each other" },
		{ "info -d 1", "does not take -d" },
		{ "monitor -d nan", "-d takes seconds" },
		{ "monitor -s z", "not supported: \"z\"" },
		{ "set -t reset", "needs -i" },
		{ "inject -t fire -i 0", "\"fire\" is not supported" },
	};

	for (size_t i = 0; i < countof(misuses); i++) {
		EXPECT_EQ(2, shell(&output, NPU_SMI " %s", misuses[i][0]));
		EXPECT_CONTAINS(output, misuses[i][1]);
	}
	EXPECT_EQ(1, shell(&output, NPU_SMI " info -t board -i 2"));
	EXPECT_CONTAINS(output, "no card 2: the ids are 0 to 1");
	EXPECT_EQ(1, shell(&output, NPU_SMI " info -t board -i 0 -c 1"));
	EXPECT_CONTAINS(output, "no chip 1");
	EXPECT_EQ(1, shell(&output, NPU_SMI " info >/dev/full"));
	EXPECT_EQ(1, shell(&output, "VDAVINCI_BACKEND=embedded VDAVINCI_SOC=x " NPU_SMI " info"));
	EXPECT_CONTAINS(output, "VDAVINCI_SOC=x: expected Ascend910B3");
}

TEST_F(bare, corrupt_files_do_no_harm)
{
	static uint64_t noise[4 * KiB];

	for (size_t i = 0; i < countof(noise); i++)
		noise[i] = random_bits();
	scratch_file(_metadata, "health0", noise, sizeof(noise));
	scratch_file(_metadata, "davinci0-1-3-noise", noise, sizeof(noise));
	shell(&output, "cd %s && mkfifo health1 && mkdir davinci0-2-3-folder", scratch_directory);
	EXPECT_EQ(0, shell(&output, "timeout 60 " NPU_SMI " info -t health | grep -c ': OK'"));
	EXPECT_STREQ("2\n", output);

	/* Also while they are being watched. */
	EXPECT_EQ(0, shell(&output,
			   NPU_SMI " monitor -d 0.2 -n 2 | { read -r line; : >%s/health0; wc -l; }",
			   scratch_directory));
	EXPECT_STREQ("4\n", output);
}

static void hold_memory(TEST_STATE, const struct child *child)
{
	device_memory(_metadata, 10 * MiB - 32);
	report_ready(child, 0);
}

TEST_F(bare, dcmi_lists_processes_and_a_killed_one_is_gone)
{
	struct child other = start_child(_metadata, hold_memory);
	struct dcmi_proc_mem_info processes[MAX_PROC_NUM_IN_DEVICE];
	struct dcmi_hbm_info hbm;
	int count;

	open_device(_metadata);
	device_memory(_metadata, 54 * MiB - 32);
	ASSERT_EQ(0, dcmi_init());
	ASSERT_EQ(0, dcmi_get_device_resource_info(0, 0, processes, &count));
	ASSERT_EQ(2, count);
	EXPECT_EQ(other.pid, processes[other.pid > getpid()].proc_id);
	EXPECT_EQ(10 * MiB, processes[other.pid > getpid()].proc_mem_usage);
	ASSERT_EQ(0, dcmi_get_device_hbm_info(0, 0, &hbm));
	EXPECT_EQ(256, hbm.memory_size);
	EXPECT_EQ(64, hbm.memory_usage);

	kill(other.pid, SIGKILL);
	wait_status(other.pid);
	ASSERT_EQ(0, dcmi_get_device_resource_info(0, 0, processes, &count));
	ASSERT_EQ(1, count);
	EXPECT_EQ(getpid(), processes->proc_id);
	/* To look at itself has not made this process invisible to others. */
	EXPECT_EQ(0, shell(&output, NPU_SMI " info -t proc-mem -i 0"));
	EXPECT_CONTAINS(output, "memory(MB):54");
}

static unsigned int rate_of(int type)
{
	unsigned int rate = 0;

	dcmi_get_device_utilization_rate(0, 0, type, &rate);
	return rate;
}

static bool copying_shows(void *memory)
{
	struct dcmi_ext_reading reading = {};

	aclrtMemsetAsync(memory, MiB, 0, MiB, nullptr);
	aclrtSynchronizeStream(nullptr);
	dcmi_ext_get_device_reading(0, 0, &reading, nullptr, 0);
	return reading.bytes_per_second > MiB;
}

TEST_F(bare, dcmi_follows_the_load)
{
	int power, temperature;
	void *memory;

	open_device(_metadata);
	ASSERT_EQ(0, dcmi_init());
	memory = device_memory(_metadata, 128 * MiB);
	EXPECT_EQ(50, rate_of(DCMI_UTILIZATION_RATE_HBM));
	ASSERT_SOON(copying_shows(memory));
	ASSERT_OK(LAUNCH(SAMPLE("spin"), 64, nullptr, 0));
	ASSERT_SOON(rate_of(DCMI_UTILIZATION_RATE_AICORE) > 40);
	ASSERT_EQ(0, dcmi_get_device_power_info(0, 0, &power) ||
			     dcmi_get_device_temperature(0, 0, &temperature));
	EXPECT_LT(900, power);
	EXPECT_LT(40, temperature);
}

TEST_F(bare, dcmi_identifies_a_card_and_refuses_mistakes)
{
	struct dcmi_get_memory_info_stru ddr;
	struct dcmi_pcie_info_all pcie;
	struct dcmi_board_info board;
	struct dcmi_chip_info chip;
	struct dcmi_die_id die;
	int count, cards[MAX_CARD_NUM], id;
	unsigned int value;

	EXPECT_EQ(DCMI_ERR_CODE_NOT_REDAY, dcmi_get_card_list(&count, cards, MAX_CARD_NUM));
	ASSERT_EQ(0, dcmi_init() || dcmi_get_card_list(&count, cards, MAX_CARD_NUM));
	EXPECT_EQ(2, count);
	EXPECT_TRUE(!dcmi_get_device_num_in_card(cards[1], &count) && count == 1);
	EXPECT_TRUE(!dcmi_get_device_logic_id(&id, 1, 0) && id == 1);
	EXPECT_TRUE(!dcmi_get_device_phyid_from_logicid(1, &value) && value == 1);
	EXPECT_TRUE(!dcmi_get_device_pcie_info_v2(1, 0, &pcie) && pcie.bdf_busid == 2);
	EXPECT_TRUE(!dcmi_get_device_board_info(1, 0, &board) && board.slot_id == 1);
	EXPECT_TRUE(!dcmi_get_device_die_v2(1, 0, VDIE, &die) && die.soc_die[4] == 2);
	EXPECT_TRUE(!dcmi_get_device_frequency(1, 0, DCMI_FREQ_AICORE_MAX, &value) &&
		    value == 1800);
	EXPECT_TRUE(!dcmi_get_device_voltage(1, 0, &value) && value == 85);
	ASSERT_EQ(0, dcmi_get_device_chip_info(1, 0, &chip));
	EXPECT_STREQ("910B3", (char *)chip.chip_name);

	EXPECT_EQ(-8001, dcmi_get_card_list(&count, cards, 1));
	EXPECT_EQ(-8001, dcmi_get_device_health(0, 0, nullptr));
	EXPECT_EQ(-8001, dcmi_ext_inject_fault(0, 0, DCMI_EXT_FAULTS, 0, 0));
	EXPECT_EQ(-8007, dcmi_get_device_health(2, 0, &value));
	EXPECT_EQ(-8007, dcmi_get_device_health(0, 1, &value));
	EXPECT_EQ(-8255, dcmi_get_device_memory_info_v3(0, 0, &ddr));
	EXPECT_EQ(-8255,
		  dcmi_get_device_utilization_rate(0, 0, DCMI_UTILIZATION_RATE_AICPU, &value));
}

TEST_HARNESS_MAIN
