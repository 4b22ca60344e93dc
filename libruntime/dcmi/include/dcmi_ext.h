/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Extensions of DCMI: vdavinci has these, and a card's driver does not. */
#ifndef DCMI_EXT_H
#define DCMI_EXT_H

#include "dcmi_interface_api.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DCMI_EXT_MAX_PROCESSES 4096

enum dcmi_ext_fault {
	DCMI_EXT_FAULT_HANG,
	DCMI_EXT_FAULT_EXCEPTION,
	DCMI_EXT_FAULT_ECC_CORRECTABLE,
	DCMI_EXT_FAULT_ECC_UNCORRECTABLE,
	DCMI_EXT_FAULT_ALLOCATION,
	DCMI_EXT_FAULT_OVERHEAT,
	DCMI_EXT_FAULT_LOST,
	DCMI_EXT_FAULTS
};

/* Only one operation fails. The alarm stays until a reset. */
#define DCMI_EXT_INJECT_ONCE 1U

/*
 * Makes the device fail until dcmi_set_device_reset(): now if @operation is 0, and else from that
 * kernel launch on, counting from 1. An allocation fault counts allocations instead.
 */
DCMIDLLEXPORT int dcmi_ext_inject_fault(int card_id, int device_id, enum dcmi_ext_fault fault,
					unsigned long long operation, unsigned int flags);

struct dcmi_ext_process {
	int proc_id; /* in the caller's namespace */
	char name[16]; /* as the process set it: any bytes */
	unsigned long long memory_bytes;
};

/* All that the other calls give, from one instant and in their units. */
struct dcmi_ext_reading {
	struct dcmi_chip_info chip;
	struct dcmi_pcie_info_all pcie;
	struct dcmi_die_id die;
	unsigned int phyid;
	int has_hbm;
	unsigned long long memory_bytes;

	unsigned int health;
	int error_count;
	unsigned int error_codes[16];
	struct dcmi_ecc_info ecc;
	int is_lost; /* then what follows is zero */

	unsigned long long used_bytes;
	unsigned long long bytes_per_second;
	unsigned int aicore_rate;
	unsigned int memory_rate;
	unsigned int bandwidth_rate;
	unsigned int aicore_frequency;
	unsigned int max_frequency;
	unsigned int memory_frequency;
	unsigned int voltage;
	int power;
	int temperature;
	unsigned int process_count; /* that were stored, in order of their pids */
};

DCMIDLLEXPORT int dcmi_ext_get_device_reading(int card_id, int device_id,
					      struct dcmi_ext_reading *reading,
					      struct dcmi_ext_process *processes,
					      unsigned int capacity);

/* The cause and the cure of this thread's last error. */
DCMIDLLEXPORT const char *dcmi_ext_get_error_message(void);

#ifdef __cplusplus
}
#endif

#endif
