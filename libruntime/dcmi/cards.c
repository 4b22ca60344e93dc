// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finding and opening the cards. */
#include "cards.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static thread_local char message[512];

static pthread_mutex_t cards_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these, and the probe */
static const struct backend *backend;
static uint32_t card_count;

int refuse(int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	return code;
}

const char *dcmi_ext_get_error_message(void)
{
	return message;
}

int dcmi_init(void)
{
	struct backend_problem problem;

	GUARD(&cards_lock);
	backend = backend_select(&card_count, &problem);
	return backend ? DCMI_OK :
			 refuse(DCMI_ERR_CODE_INNER_ERR, "%s. %s", problem.cause, problem.cure);
}

static int count_cards(int *count)
{
	GUARD(&cards_lock);
	*count = (int)card_count;
	return backend ? DCMI_OK : refuse(DCMI_ERR_CODE_NOT_REDAY, "call dcmi_init() first");
}

int card_check(int card, int chip)
{
	int count;

	TRY(count_cards(&count));
	if (card < 0 || count <= card)
		return refuse(DCMI_ERR_CODE_INVALID_DEVICE_ID,
			      "there is no card %d: the ids are 0 to %d", card, count - 1);
	if (chip)
		return refuse(DCMI_ERR_CODE_INVALID_DEVICE_ID,
			      "there is no chip %d: each card has only chip 0", chip);
	return DCMI_OK;
}

int card_open(int card, int chip, struct connection **connection)
{
	struct backend_problem problem;
	int err;

	TRY(card_check(card, chip));
	GUARD(&cards_lock);
	if (!backend)
		return refuse(DCMI_ERR_CODE_NOT_REDAY, "another thread's dcmi_init() has failed");
	err = backend->observe(card, connection, &problem);
	if (!err)
		return DCMI_OK;
	return refuse(err == -EACCES || err == -EPERM ? DCMI_ERR_CODE_OPER_NOT_PERMITTED :
							DCMI_ERR_CODE_INNER_ERR,
		      "%s. %s", problem.cause, problem.cure);
}

int card_result(int card, int err)
{
	if (err == -EPERM)
		return refuse(DCMI_ERR_CODE_OPER_NOT_PERMITTED,
			      "on the module this needs CAP_SYS_ADMIN. Run it as root.");
	if (err == -EROFS)
		return refuse(
			DCMI_ERR_CODE_INNER_ERR,
			"the statistics folder cannot hold the device's health. Set VDAVINCI_STATS_DIR to a folder of your own, with mode 0700.");
	return err ? refuse(DCMI_ERR_CODE_INNER_ERR, "card %d refused: %s", card, strerror(-err)) :
		     DCMI_OK;
}

int dcmi_get_card_list(int *card_num, int *card_list, int list_len)
{
	REQUIRE(card_num);
	REQUIRE(card_list);
	TRY(count_cards(card_num));
	if (list_len < *card_num)
		return refuse(DCMI_ERR_CODE_INVALID_PARAMETER,
			      "list_len is %d, and there are %d cards", list_len, *card_num);
	for (int card = 0; card < *card_num; card++)
		card_list[card] = card;
	return DCMI_OK;
}

int dcmi_get_card_num_list(int *card_num, int *card_list, int list_len)
{
	return dcmi_get_card_list(card_num, card_list, list_len);
}

#define CONSTANT(result, card, chip, value)  \
	({                                   \
		REQUIRE(result);             \
		TRY(card_check(card, chip)); \
		*(result) = (value);         \
		DCMI_OK;                     \
	})

int dcmi_get_device_num_in_card(int card_id, int *device_num)
{
	return CONSTANT(device_num, card_id, 0, 1);
}

int dcmi_get_device_type(int card_id, int device_id, enum dcmi_unit_type *device_type)
{
	return CONSTANT(device_type, card_id, device_id, NPU_TYPE);
}

int dcmi_get_device_logic_id(int *device_logic_id, int card_id, int device_id)
{
	return CONSTANT(device_logic_id, card_id, device_id, card_id);
}

int dcmi_get_card_id_device_id_from_logicid(int *card_id, int *device_id,
					    unsigned int device_logic_id)
{
	REQUIRE(device_id);
	*device_id = 0;
	return CONSTANT(card_id, (int)device_logic_id, 0, (int)device_logic_id);
}

int dcmi_get_dcmi_version(char *dcmi_ver, int buf_size)
{
	return dcmi_get_driver_version(dcmi_ver, max(buf_size, 0));
}

int dcmi_get_driver_version(char *driver_ver, unsigned int len)
{
	REQUIRE(driver_ver);
	if (len < sizeof(DRIVER_VERSION))
		return refuse(DCMI_ERR_CODE_INVALID_PARAMETER, "the version needs %zu bytes",
			      sizeof(DRIVER_VERSION));
	memcpy(driver_ver, DRIVER_VERSION, sizeof(DRIVER_VERSION));
	return DCMI_OK;
}
