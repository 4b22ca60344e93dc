// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "card.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "uapi/vdavinci_accel.h"

void check(int code)
{
	if (code)
		errx(EXIT_FAILURE, "%s", dcmi_ext_get_error_message());
}

/* A name is any bytes, and may have been cut inside a character. A bar would start a column. */
static void clean_name(char *name)
{
	json_auto_t *as_utf8 = json_string(name);

	make_printable(name);
	for (; *name; name++) {
		if (*name == '|' || (!as_utf8 && *name & 0x80))
			*name = '?';
	}
}

static void read_card(struct card *card, int chip)
{
	card->processes = card->processes ?:
					    calloc(DCMI_EXT_MAX_PROCESSES, sizeof(*card->processes));
	if (!card->processes)
		err(EXIT_FAILURE, "cannot list the processes");
	check(dcmi_ext_get_device_reading(card->id, chip, &card->reading, card->processes,
					  DCMI_EXT_MAX_PROCESSES));
	for (unsigned int i = 0; i < card->reading.process_count; i++)
		clean_name(card->processes[i].name);
}

void read_cards(struct cards *cards, int id, int chip)
{
	int ids[MAX_CARD_NUM] = { id };

	cards->count = 1;
	if (id < 0)
		check(dcmi_get_card_list(&cards->count, ids, countof(ids)));
	for (int i = 0; i < cards->count; i++) {
		cards->card[i].id = ids[i];
		read_card(&cards->card[i], chip);
	}
}

const char *health_name(const struct card *card)
{
	static const char *const names[] = { VDAVINCI_HEALTH_NAMES };

	return card->reading.health < countof(names) ? names[card->reading.health] : "UNKNOWN";
}

struct text bus_id(const struct card *card)
{
	const struct dcmi_pcie_info_all *pcie = &card->reading.pcie;
	struct text id;

	snprintf(id.text, sizeof(id.text), "%04X:%02X:%02X.%X", pcie->domain, pcie->bdf_busid,
		 pcie->bdf_deviceid, pcie->bdf_funcid);
	return id;
}

struct text driver_version(void)
{
	struct text version;

	check(dcmi_get_driver_version(version.text, sizeof(version.text)));
	return version;
}
