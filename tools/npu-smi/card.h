/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The cards that a command is about, as DCMI reads them. */
#ifndef CARD_H
#define CARD_H

#include <dcmi_ext.h>
#include <jansson.h>

#include "libruntime/common/util.h"

#define MEBIBYTES(bytes) DIV_ROUND_UP(bytes, 1U << 20)

struct card {
	int id;
	struct dcmi_ext_reading reading;
	struct dcmi_ext_process *processes; /* their names are printable */
};

struct cards {
	int count;
	struct card card[MAX_CARD_NUM];
};

/* Exits with DCMI's message unless @code is DCMI_OK. */
void check(int code);
/* @id is negative for all. It may be called again, with the same, for a fresh reading. */
void read_cards(struct cards *cards, int id, int chip);

struct text {
	char text[64];
};

const char *health_name(const struct card *card);
struct text bus_id(const struct card *card);
struct text driver_version(void);

#endif
