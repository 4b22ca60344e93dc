// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Injecting faults, naming them, and ending them. */
#include "faults.h"

#include <stdio.h>

/* Two codes are a card's. Those that start with 0x7d stand in where no card's is known. */
static const struct {
	enum vdavinci_injection kind;
	unsigned int code;
	const char *text;
} faults[DCMI_EXT_FAULTS] = {
	[DCMI_EXT_FAULT_HANG] = { VDAVINCI_INJECT_HANG, 0x7d000001, "an AI core is hung" },
	[DCMI_EXT_FAULT_EXCEPTION] = { VDAVINCI_INJECT_EXCEPTION, 0x80c98009,
				       "an AI core has an exception" },
	[DCMI_EXT_FAULT_ECC_CORRECTABLE] = { VDAVINCI_INJECT_ECC_CORRECTED, 0x7d000002,
					     "a single-bit ECC error was corrected" },
	[DCMI_EXT_FAULT_ECC_UNCORRECTABLE] = { VDAVINCI_INJECT_ECC_UNCORRECTED, 0x80e01801,
					       "a multi-bit ECC error" },
	[DCMI_EXT_FAULT_ALLOCATION] = { VDAVINCI_INJECT_ALLOCATION, 0x7d000003,
					"memory cannot be allocated" },
	[DCMI_EXT_FAULT_OVERHEAT] = { VDAVINCI_INJECT_HEAT, 0x7d000004, "the chip is overheated" },
	[DCMI_EXT_FAULT_LOST] = { VDAVINCI_INJECT_LOSS, 0x7d000005, "the device is lost" },
};

int fault_codes(const struct vdavinci_device_usage *usage, unsigned int *codes)
{
	int count = 0;

	for (size_t i = 0; i < countof(faults); i++) {
		if (usage->alarms >> faults[i].kind & 1)
			codes[count++] = faults[i].code;
	}
	return count;
}

int dcmi_get_device_errorcode_string(int card_id, int device_id, unsigned int error_code,
				     unsigned char *error_info, int buf_size)
{
	REQUIRE(error_info);
	TRY(card_check(card_id, device_id));
	for (size_t i = 0; i < countof(faults) && buf_size > 0; i++) {
		if (faults[i].code == error_code &&
		    snprintf((char *)error_info, buf_size, "%s", faults[i].text) < buf_size)
			return DCMI_OK;
	}
	return refuse(DCMI_ERR_CODE_INVALID_PARAMETER,
		      "error code %#x is unknown, or its text does not fit in %d bytes", error_code,
		      buf_size);
}

int dcmi_ext_inject_fault(int card_id, int device_id, enum dcmi_ext_fault fault,
			  unsigned long long operation, unsigned int flags)
{
	if ((unsigned int)fault >= countof(faults) || flags & ~DCMI_EXT_INJECT_ONCE ||
	    operation > INT64_MAX)
		return refuse(DCMI_ERR_CODE_INVALID_PARAMETER,
			      "fault (%d), operation (%llu) or flags (%#x) is out of range", fault,
			      operation, flags);
	USE_CARD(card, card_id, device_id);

	return card_result(card_id,
			   REQUEST(card, DEVICE_INJECT,
				   &((struct vdavinci_device_inject){
					   faults[fault].kind, flags ? VDAVINCI_INJECT_ONCE : 0,
					   operation })));
}

int dcmi_set_device_reset(int card_id, int device_id, enum dcmi_reset_channel channel_type)
{
	if ((unsigned int)channel_type > INBAND_CHANNEL)
		return refuse(DCMI_ERR_CODE_INVALID_PARAMETER, "channel_type is %d", channel_type);
	USE_CARD(card, card_id, device_id);

	return card_result(card_id, REQUEST(card, DEVICE_RESET, &(struct vdavinci_device_reset){}));
}
