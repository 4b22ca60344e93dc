/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * DCMI, the interface for monitors. Each card has one chip, so a device_id is always 0, and a logic
 * id is the card's. Power, voltage, temperature and frequencies are synthetic. Sizes are in MB
 * unless they say otherwise. All calls are thread-safe, and return DCMI_OK or an error.
 */
#ifndef DCMI_INTERFACE_API_H
#define DCMI_INTERFACE_API_H

#ifdef __cplusplus
extern "C" {
#endif

#define DCMIDLLEXPORT __attribute__((visibility("default")))

#define DCMI_OK 0
#define DCMI_ERR_CODE_INVALID_PARAMETER (-8001)
#define DCMI_ERR_CODE_OPER_NOT_PERMITTED (-8002)
#define DCMI_ERR_CODE_INNER_ERR (-8005)
#define DCMI_ERR_CODE_INVALID_DEVICE_ID (-8007)
#define DCMI_ERR_CODE_DEVICE_NOT_EXIST (-8008) /* a measurement of a device that is lost */
#define DCMI_ERR_CODE_NOT_REDAY (-8012) /* dcmi_init() has not succeeded */
#define DCMI_ERR_CODE_NOT_SUPPORT (-8255)

#define MAX_CARD_NUM 64
#define MAX_CHIP_NAME_LEN 32
#define MAX_PROC_NUM_IN_DEVICE 64
#define DIE_ID_COUNT 5

#define DCMI_UTILIZATION_RATE_DDR 1
#define DCMI_UTILIZATION_RATE_AICORE 2
#define DCMI_UTILIZATION_RATE_AICPU 3
#define DCMI_UTILIZATION_RATE_CTRLCPU 4
#define DCMI_UTILIZATION_RATE_DDR_BANDWIDTH 5
#define DCMI_UTILIZATION_RATE_HBM 6
#define DCMI_UTILIZATION_RATE_HBM_BANDWIDTH 10
#define DCMI_UTILIZATION_RATE_VECTORCORE 12
#define DCMI_UTILIZATION_RATE_NPU 13

enum dcmi_unit_type { NPU_TYPE = 0, MCU_TYPE = 1, CPU_TYPE = 2, INVALID_TYPE = 0xff };
enum dcmi_reset_channel { OUTBAND_CHANNEL = 0, INBAND_CHANNEL = 1 };
enum dcmi_die_type { NDIE = 0, VDIE = 1 };

enum dcmi_freq_type {
	DCMI_FREQ_DDR = 1,
	DCMI_FREQ_CTRLCPU = 2,
	DCMI_FREQ_HBM = 6,
	DCMI_FREQ_AICORE_CURRENT_ = 7,
	DCMI_FREQ_AICORE_MAX = 9,
	DCMI_FREQ_VECTORCORE_CURRENT = 12
};

enum dcmi_device_type {
	DCMI_DEVICE_TYPE_DDR = 0,
	DCMI_DEVICE_TYPE_SRAM = 1,
	DCMI_DEVICE_TYPE_HBM = 2,
	DCMI_DEVICE_TYPE_NPU = 3,
	DCMI_DEVICE_TYPE_NONE = 0xff
};

struct dcmi_chip_info {
	unsigned char chip_type[MAX_CHIP_NAME_LEN];
	unsigned char chip_name[MAX_CHIP_NAME_LEN];
	unsigned char chip_ver[MAX_CHIP_NAME_LEN];
	unsigned int aicore_cnt;
};

struct dcmi_pcie_info_all {
	unsigned int venderid;
	unsigned int subvenderid;
	unsigned int deviceid;
	unsigned int subdeviceid;
	int domain;
	unsigned int bdf_busid;
	unsigned int bdf_deviceid;
	unsigned int bdf_funcid;
	unsigned char reserve[32];
};

struct dcmi_board_info {
	unsigned int board_id;
	unsigned int pcb_id;
	unsigned int bom_id;
	unsigned int slot_id;
};

struct dcmi_die_id {
	unsigned int soc_die[DIE_ID_COUNT];
};

/* The first two counts are since the last reset. */
struct dcmi_ecc_info {
	int enable_flag;
	unsigned int single_bit_error_cnt;
	unsigned int double_bit_error_cnt;
	unsigned int total_single_bit_error_cnt;
	unsigned int total_double_bit_error_cnt;
	unsigned int single_bit_isolated_pages_cnt;
	unsigned int double_bit_isolated_pages_cnt;
};

#define DCMI_HBM_INFO_FIELDS             \
	unsigned long long memory_size;  \
	unsigned int freq;               \
	unsigned long long memory_usage; \
	int temp;                        \
	unsigned int bandwith_util_rate;

struct dcmi_hbm_info {
	DCMI_HBM_INFO_FIELDS
};

struct dsmi_hbm_info_stru {
	DCMI_HBM_INFO_FIELDS
};

struct dcmi_get_memory_info_stru {
	unsigned long long memory_size;
	unsigned long long memory_available;
	unsigned int freq;
	unsigned long hugepagesize;
	unsigned long hugepages_total;
	unsigned long hugepages_free;
	unsigned int utiliza;
	unsigned char reserve[60];
};

struct dcmi_proc_mem_info {
	int proc_id;
	unsigned long proc_mem_usage; /* bytes */
};

/* Reads the same environment as AscendCL, apart from ASCEND_RT_VISIBLE_DEVICES. */
DCMIDLLEXPORT int dcmi_init(void);
DCMIDLLEXPORT int dcmi_get_driver_version(char *driver_ver, unsigned int len);
DCMIDLLEXPORT int dcmi_get_dcmi_version(char *dcmi_ver, int buf_size);
DCMIDLLEXPORT int dcmi_get_card_list(int *card_num, int *card_list, int list_len);
DCMIDLLEXPORT int dcmi_get_card_num_list(int *card_num, int *card_list, int list_len);
DCMIDLLEXPORT int dcmi_get_device_num_in_card(int card_id, int *device_num);
DCMIDLLEXPORT int dcmi_get_device_logic_id(int *device_logic_id, int card_id, int device_id);
DCMIDLLEXPORT int dcmi_get_card_id_device_id_from_logicid(int *card_id, int *device_id,
							  unsigned int device_logic_id);
/* N of /dev/davinciN. */
DCMIDLLEXPORT int dcmi_get_device_phyid_from_logicid(unsigned int logicid, unsigned int *phyid);

DCMIDLLEXPORT int dcmi_get_device_type(int card_id, int device_id,
				       enum dcmi_unit_type *device_type);
DCMIDLLEXPORT int dcmi_get_device_chip_info(int card_id, int device_id,
					    struct dcmi_chip_info *chip_info);
DCMIDLLEXPORT int dcmi_get_device_board_info(int card_id, int device_id,
					     struct dcmi_board_info *board_info);
DCMIDLLEXPORT int dcmi_get_device_pcie_info_v2(int card_id, int device_id,
					       struct dcmi_pcie_info_all *pcie_info);
DCMIDLLEXPORT int dcmi_get_device_die_v2(int card_id, int device_id, enum dcmi_die_type input_type,
					 struct dcmi_die_id *die_id);

/* 0 is OK, 1 a warning, 2 an alarm and 3 critical. */
DCMIDLLEXPORT int dcmi_get_device_health(int card_id, int device_id, unsigned int *health);
DCMIDLLEXPORT int dcmi_get_device_errorcode_v2(int card_id, int device_id, int *error_count,
					       unsigned int *error_code_list,
					       unsigned int list_len);
DCMIDLLEXPORT int dcmi_get_device_errorcode_string(int card_id, int device_id,
						   unsigned int error_code,
						   unsigned char *error_info, int buf_size);
DCMIDLLEXPORT int dcmi_get_device_ecc_info(int card_id, int device_id,
					   enum dcmi_device_type input_type,
					   struct dcmi_ecc_info *device_ecc_info);
/* Ends every injected fault. */
DCMIDLLEXPORT int dcmi_set_device_reset(int card_id, int device_id,
					enum dcmi_reset_channel channel_type);

/* In 0.1 W, in 0.01 V, in degrees Celsius, in MHz and in percent. */
DCMIDLLEXPORT int dcmi_get_device_power_info(int card_id, int device_id, int *power);
DCMIDLLEXPORT int dcmi_get_device_voltage(int card_id, int device_id, unsigned int *voltage);
DCMIDLLEXPORT int dcmi_get_device_temperature(int card_id, int device_id, int *temperature);
DCMIDLLEXPORT int dcmi_get_device_frequency(int card_id, int device_id,
					    enum dcmi_freq_type input_type,
					    unsigned int *frequency);
DCMIDLLEXPORT int dcmi_get_device_utilization_rate(int card_id, int device_id, int input_type,
						   unsigned int *utilization_rate);

/* The first two are for chips with HBM, and the third for those with DDR. */
DCMIDLLEXPORT int dcmi_get_device_hbm_info(int card_id, int device_id,
					   struct dcmi_hbm_info *hbm_info);
DCMIDLLEXPORT int dcmi_get_hbm_info(int card_id, int device_id,
				    struct dsmi_hbm_info_stru *device_hbm_info);
DCMIDLLEXPORT int dcmi_get_device_memory_info_v3(int card_id, int device_id,
						 struct dcmi_get_memory_info_stru *memory_info);
/* @proc_info has room for MAX_PROC_NUM_IN_DEVICE, and gets no more than that. */
DCMIDLLEXPORT int dcmi_get_device_resource_info(int card_id, int device_id,
						struct dcmi_proc_mem_info *proc_info,
						int *proc_num);

#ifdef __cplusplus
}
#endif

#endif
