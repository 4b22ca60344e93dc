/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The things that can be asked about a card, under a card's labels. */
#ifndef FIELDS_H
#define FIELDS_H

#include "card.h"

/* Which queries show a field. */
enum topic {
	TOPIC_NONE = 0,
	TOPIC_SUMMARY = 1 << 0,
	TOPIC_BOARD = 1 << 1,
	TOPIC_COMMON = 1 << 2,
	TOPIC_USAGES = 1 << 3,
	TOPIC_MEMORY = 1 << 4,
	TOPIC_HEALTH = 1 << 5,
	TOPIC_TEMP = 1 << 6,
	TOPIC_POWER = 1 << 7,
	TOPIC_ECC = 1 << 8,
	TOPIC_PROCESSES = 1 << 9,
	TOPIC_MAPPING = 1 << 10,
	TOPIC_TOPOLOGY = 1 << 11,
	TOPIC_WATCH = 1 << 12,
};

/* An object, by label. What a lost device cannot tell is null. */
json_t *card_fields(const struct card *card, const struct cards *all, enum topic topic);

/* As a card's npu-smi writes it. */
void print_value(const json_t *value, int width);
/* One object for all the cards, with "HBM Usage Rate(%)" as "hbm_usage_rate_percent". */
void print_json(const struct cards *cards, enum topic topic, bool on_one_line);

#endif
