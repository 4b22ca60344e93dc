// SPDX-License-Identifier: GPL-2.0 OR MIT
/* DCMI's questions about a device. Each is a part of one reading. */
#include <string.h>

#include "cards.h"

#define MEBIBYTES(bytes) DIV_ROUND_UP(bytes, 1U << 20)

enum memory { ANY_MEMORY = -1, DDR, HBM };

static int check_memory(const struct dcmi_ext_reading *reading, enum memory memory)
{
	if (memory == ANY_MEMORY || memory == reading->has_hbm)
		return DCMI_OK;
	return refuse(DCMI_ERR_CODE_NOT_SUPPORT, "the chip has no %s",
		      memory == HBM ? "HBM" : "DDR");
}

static int check_present(const struct dcmi_ext_reading *reading)
{
	return reading->is_lost ? refuse(DCMI_ERR_CODE_DEVICE_NOT_EXIST, "the device is lost") :
				  DCMI_OK;
}

/* Both declare the reading. The second is for what a lost device cannot tell. */
#define READ(result)                     \
	struct dcmi_ext_reading reading; \
	REQUIRE(result);                 \
	TRY(dcmi_ext_get_device_reading(card_id, device_id, &reading, nullptr, 0))
#define MEASURE(result, memory)       \
	READ(result);                 \
	TRY(check_present(&reading)); \
	TRY(check_memory(&reading, memory))

#define QUERY(name, type, value, ...)                                         \
	int dcmi_get_##name(int card_id, int device_id, typeof(type) *result) \
	{                                                                     \
		__VA_ARGS__;                                                  \
		*result = (type)value;                                        \
		return DCMI_OK;                                               \
	}

#define HBM_INFO                                                     \
	{ MEBIBYTES(reading.memory_bytes), reading.memory_frequency, \
	  MEBIBYTES(reading.used_bytes), reading.temperature, reading.bandwidth_rate }
#define DDR_INFO                                                                              \
	{ MEBIBYTES(reading.memory_bytes), (reading.memory_bytes - reading.used_bytes) >> 20, \
	  reading.memory_frequency, .utiliza = reading.memory_rate }

QUERY(device_chip_info, struct dcmi_chip_info, reading.chip, READ(result))
QUERY(device_pcie_info_v2, struct dcmi_pcie_info_all, reading.pcie, READ(result))
QUERY(device_board_info, struct dcmi_board_info, { .slot_id = reading.phyid }, READ(result))
QUERY(device_health, unsigned int, reading.health, READ(result))
QUERY(device_power_info, int, reading.power, MEASURE(result, ANY_MEMORY))
QUERY(device_voltage, unsigned int, reading.voltage, MEASURE(result, ANY_MEMORY))
QUERY(device_temperature, int, reading.temperature, MEASURE(result, ANY_MEMORY))
QUERY(device_hbm_info, struct dcmi_hbm_info, HBM_INFO, MEASURE(result, HBM))
QUERY(hbm_info, struct dsmi_hbm_info_stru, HBM_INFO, MEASURE(result, HBM))
QUERY(device_memory_info_v3, struct dcmi_get_memory_info_stru, DDR_INFO, MEASURE(result, DDR))

static int refuse_type(int input_type)
{
	return refuse(DCMI_ERR_CODE_NOT_SUPPORT, "input_type %d is not supported", input_type);
}

int dcmi_get_device_phyid_from_logicid(unsigned int logicid, unsigned int *phyid)
{
	const int card_id = (int)logicid, device_id = 0;

	READ(phyid);
	*phyid = reading.phyid;
	return DCMI_OK;
}

int dcmi_get_device_die_v2(int card_id, int device_id, enum dcmi_die_type input_type,
			   struct dcmi_die_id *die_id)
{
	READ(die_id);
	if (input_type != VDIE)
		return refuse_type(input_type);
	*die_id = reading.die;
	return DCMI_OK;
}

int dcmi_get_device_errorcode_v2(int card_id, int device_id, int *error_count,
				 unsigned int *error_code_list, unsigned int list_len)
{
	REQUIRE(error_code_list);
	READ(error_count);
	*error_count = reading.error_count;
	if (list_len < (unsigned int)*error_count)
		return refuse(DCMI_ERR_CODE_INVALID_PARAMETER,
			      "list_len is %u, and there are %d codes", list_len, *error_count);
	memcpy(error_code_list, reading.error_codes, *error_count * sizeof(*error_code_list));
	return DCMI_OK;
}

int dcmi_get_device_ecc_info(int card_id, int device_id, enum dcmi_device_type input_type,
			     struct dcmi_ecc_info *device_ecc_info)
{
	READ(device_ecc_info);
	if (input_type != DCMI_DEVICE_TYPE_HBM && input_type != DCMI_DEVICE_TYPE_DDR)
		return refuse_type(input_type);
	TRY(check_memory(&reading, input_type == DCMI_DEVICE_TYPE_HBM ? HBM : DDR));
	*device_ecc_info = reading.ecc;
	return DCMI_OK;
}

struct choice {
	int input_type;
	enum memory memory;
	unsigned int value;
};

static int choose(const struct dcmi_ext_reading *reading, int input_type, unsigned int *result,
		  const struct choice *choice)
{
	while (choice->input_type && choice->input_type != input_type)
		choice++;
	if (!choice->input_type)
		return refuse_type(input_type);
	TRY(check_memory(reading, choice->memory));
	*result = choice->value;
	return DCMI_OK;
}

int dcmi_get_device_frequency(int card_id, int device_id, enum dcmi_freq_type input_type,
			      unsigned int *frequency)
{
	MEASURE(frequency, ANY_MEMORY);
	return choose(
		&reading, input_type, frequency,
		(struct choice[]){
			{ DCMI_FREQ_DDR, DDR, reading.memory_frequency },
			{ DCMI_FREQ_HBM, HBM, reading.memory_frequency },
			{ DCMI_FREQ_AICORE_CURRENT_, ANY_MEMORY, reading.aicore_frequency },
			{ DCMI_FREQ_VECTORCORE_CURRENT, ANY_MEMORY, reading.aicore_frequency },
			{ DCMI_FREQ_AICORE_MAX, ANY_MEMORY, reading.max_frequency },
			{},
		});
}

int dcmi_get_device_utilization_rate(int card_id, int device_id, int input_type,
				     unsigned int *utilization_rate)
{
	MEASURE(utilization_rate, ANY_MEMORY);
	return choose(&reading, input_type, utilization_rate,
		      (struct choice[]){
			      { DCMI_UTILIZATION_RATE_AICORE, ANY_MEMORY, reading.aicore_rate },
			      { DCMI_UTILIZATION_RATE_VECTORCORE, ANY_MEMORY, reading.aicore_rate },
			      { DCMI_UTILIZATION_RATE_NPU, ANY_MEMORY, reading.aicore_rate },
			      { DCMI_UTILIZATION_RATE_DDR, DDR, reading.memory_rate },
			      { DCMI_UTILIZATION_RATE_DDR_BANDWIDTH, DDR, reading.bandwidth_rate },
			      { DCMI_UTILIZATION_RATE_HBM, HBM, reading.memory_rate },
			      { DCMI_UTILIZATION_RATE_HBM_BANDWIDTH, HBM, reading.bandwidth_rate },
			      {},
		      });
}

int dcmi_get_device_resource_info(int card_id, int device_id, struct dcmi_proc_mem_info *proc_info,
				  int *proc_num)
{
	struct dcmi_ext_process processes[MAX_PROC_NUM_IN_DEVICE];
	struct dcmi_ext_reading reading;

	REQUIRE(proc_info);
	REQUIRE(proc_num);
	TRY(dcmi_ext_get_device_reading(card_id, device_id, &reading, processes,
					countof(processes)));
	TRY(check_present(&reading));
	*proc_num = (int)reading.process_count;
	for (int i = 0; i < *proc_num; i++)
		proc_info[i] = (struct dcmi_proc_mem_info){ processes[i].proc_id,
							    processes[i].memory_bytes };
	return DCMI_OK;
}
