// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "fields.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MEASURED(value) (reading->is_lost ? json_null() : json_integer((json_int_t)(value)))
#define MEASURED_REAL(value) (reading->is_lost ? json_null() : json_real(value))
#define IN_HBM(value) MEASURED(reading->has_hbm ? (value) : 0)
#define IN_DDR(value) MEASURED(reading->has_hbm ? 0 : (value))
#define STRING(bytes) json_string((const char *)(bytes))

static json_t *die_id(const struct dcmi_die_id *die)
{
	const unsigned int *word = die->soc_die;

	return json_sprintf("%08X %08X %08X %08X %08X", word[0], word[1], word[2], word[3],
			    word[4]);
}

static json_t *errors(const struct card *card, bool in_words)
{
	json_t *list = json_array();

	for (int i = 0; i < card->reading.error_count; i++) {
		unsigned int code = card->reading.error_codes[i];
		unsigned char words[256];

		check(dcmi_get_device_errorcode_string(card->id, 0, code, words, sizeof(words)));
		json_array_append_new(list, in_words ? STRING(words) : json_sprintf("%08X", code));
	}
	return list;
}

static json_t *processes(const struct card *card)
{
	json_t *list = json_array();

	for (const struct dcmi_ext_process *process = card->processes;
	     process < card->processes + card->reading.process_count; process++)
		json_array_append_new(
			list, json_pack("{si ss sI}", "id", process->proc_id, "name", process->name,
					"memory_mb", (json_int_t)MEBIBYTES(process->memory_bytes)));
	return list;
}

/* Devices reach each other's memory equally, as the chips with HBM do over HCCS. */
static json_t *links(const struct card *card, const struct cards *all)
{
	const char *link = card->reading.has_hbm ? "HCCS" : "PHB";
	json_t *list = json_array();

	for (int i = 0; i < all->count; i++)
		json_array_append_new(list, json_string(all->card[i].id == card->id ? "X" : link));
	return list;
}

static void add_ecc_count(json_t *fields, const struct card *card, const char *name,
			  unsigned int count)
{
	json_auto_t *label = json_sprintf("%s %s", card->reading.has_hbm ? "HBM" : "DDR", name);

	json_object_set_new(fields, json_string_value(label), json_integer(count));
}

json_t *card_fields(const struct card *card, const struct cards *all, enum topic topic)
{
	const struct dcmi_ext_reading *reading = &card->reading;
	const unsigned int live = TOPIC_SUMMARY | TOPIC_WATCH;
	json_t *fields = json_object();

#define FIELD(topics, label, value) \
	(topic & (topics) ? json_object_set_new(fields, label, value) : 0)
#define ECC_FIELD(name, count) \
	(topic & TOPIC_ECC ? add_ecc_count(fields, card, name, reading->ecc.count) : (void)0)
	/* clang-format off */
	FIELD(TOPIC_MAPPING, "Chip Logic ID", json_integer(card->id));
	FIELD(TOPIC_BOARD | TOPIC_MAPPING, "Chip Type", STRING(reading->chip.chip_type));
	FIELD(TOPIC_BOARD | TOPIC_MAPPING | TOPIC_SUMMARY, "Chip Name", STRING(reading->chip.chip_name));
	FIELD(TOPIC_BOARD, "Chip Version", STRING(reading->chip.chip_ver));
	FIELD(TOPIC_BOARD, "Manufacturer", json_string("vdavinci"));
	FIELD(TOPIC_BOARD, "Software Version", json_string(driver_version().text));
	FIELD(TOPIC_BOARD, "VDie ID", die_id(&reading->die));
	FIELD(TOPIC_BOARD | TOPIC_SUMMARY, "PCIe Bus Info", json_string(bus_id(card).text));
	FIELD(TOPIC_BOARD, "Slot ID", json_integer(reading->phyid));

	FIELD(TOPIC_HEALTH | live, "Health Status", json_string(health_name(card)));
	FIELD(TOPIC_HEALTH, "Error Code", errors(card, false));
	FIELD(TOPIC_HEALTH, "Error Information", errors(card, true));
	ECC_FIELD("Single Bit Error Count", single_bit_error_cnt);
	ECC_FIELD("Double Bit Error Count", double_bit_error_cnt);
	ECC_FIELD("Single Bit Aggregate Total Err Cnt", total_single_bit_error_cnt);
	ECC_FIELD("Double Bit Aggregate Total Err Cnt", total_double_bit_error_cnt);

	FIELD(live, "Memory Capacity(MB)", MEASURED(MEBIBYTES(reading->memory_bytes)));
	FIELD(live, "Memory Usage(MB)", MEASURED(MEBIBYTES(reading->used_bytes)));
	FIELD(TOPIC_WATCH, "Memory Usage Rate(%)", MEASURED(reading->memory_rate));
	FIELD(TOPIC_WATCH, "Bandwidth Usage Rate(%)", MEASURED(reading->bandwidth_rate));
	FIELD(TOPIC_WATCH, "Bandwidth(MB/s)", MEASURED(reading->bytes_per_second >> 20));
	FIELD(TOPIC_USAGES | TOPIC_MEMORY, "DDR Capacity(MB)", IN_DDR(MEBIBYTES(reading->memory_bytes)));
	FIELD(TOPIC_MEMORY, "DDR Clock Speed(MHz)", IN_DDR(reading->memory_frequency));
	FIELD(TOPIC_USAGES, "DDR Usage Rate(%)", IN_DDR(reading->memory_rate));
	FIELD(TOPIC_COMMON, "Memory Usage Rate(%)", IN_DDR(reading->memory_rate));
	FIELD(TOPIC_USAGES | TOPIC_MEMORY, "HBM Capacity(MB)", IN_HBM(MEBIBYTES(reading->memory_bytes)));
	FIELD(TOPIC_MEMORY, "HBM Clock Speed(MHz)", IN_HBM(reading->memory_frequency));
	FIELD(TOPIC_USAGES | TOPIC_COMMON, "HBM Usage Rate(%)", IN_HBM(reading->memory_rate));
	FIELD(TOPIC_USAGES | TOPIC_COMMON | live, "Aicore Usage Rate(%)", MEASURED(reading->aicore_rate));
	/* The device has no CPUs, so they are never busy. */
	FIELD(TOPIC_USAGES | TOPIC_WATCH, "Aicpu Usage Rate(%)", MEASURED(0));
	FIELD(TOPIC_USAGES | TOPIC_WATCH, "Ctrlcpu Usage Rate(%)", MEASURED(0));
	FIELD(TOPIC_USAGES, "DDR Bandwidth Usage Rate(%)", IN_DDR(reading->bandwidth_rate));
	FIELD(TOPIC_USAGES, "HBM Bandwidth Usage Rate(%)", IN_HBM(reading->bandwidth_rate));

	FIELD(TOPIC_COMMON, "Aicore Freq(MHZ)", MEASURED(reading->max_frequency));
	FIELD(TOPIC_COMMON, "Aicore curFreq(MHZ)", MEASURED(reading->aicore_frequency));
	FIELD(TOPIC_COMMON, "Aicore Count", json_integer(reading->chip.aicore_cnt));
	FIELD(TOPIC_COMMON | live, "Temperature(C)", MEASURED(reading->temperature));
	FIELD(TOPIC_TEMP, "NPU Temperature (C)", MEASURED(reading->temperature));
	FIELD(TOPIC_COMMON | TOPIC_POWER | live, "NPU Real-time Power(W)", MEASURED_REAL(reading->power / 10.0));

	FIELD(TOPIC_PROCESSES | TOPIC_SUMMARY, "Processes", processes(card));
	FIELD(TOPIC_TOPOLOGY, "Links", links(card, all));
	FIELD(TOPIC_TOPOLOGY, "CPU Affinity", json_sprintf("0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1));
	/* clang-format on */
	return fields;
}

void print_value(const json_t *value, int width)
{
	const json_t *item;
	size_t index;

	if (json_is_integer(value))
		printf("%-*" JSON_INTEGER_FORMAT, width, json_integer_value(value));
	else if (json_is_real(value))
		printf("%-*.1f", width, json_real_value(value));
	else if (!json_array_size(value))
		printf("%-*s", width, json_string_value(value) ?: "NA");
	json_array_foreach(value, index, item)
		printf("%s%s", index ? "; " : "", json_string_value(item));
}

static struct text key_for(const char *label)
{
	struct text key = {};
	char *end = key.text;

	for (bool in_word = true; *label; in_word = isalnum((unsigned char)*label++)) {
		if (!in_word && (isalnum((unsigned char)*label) || *label == '%'))
			*end++ = '_';
		if (isalnum((unsigned char)*label))
			*end++ = (char)tolower((unsigned char)*label);
		else if (*label == '%' || *label == '/')
			end = stpcpy(end, *label == '%' ? "percent" : "_per");
	}
	return key;
}

void print_json(const struct cards *cards, enum topic topic, bool on_one_line)
{
	json_t *list = json_array(), *value;
	json_auto_t *root = json_pack("{ss si so}", "version", driver_version().text, "total_count",
				      cards->count, "npus", list);
	const char *label;

	for (const struct card *card = cards->card; card < cards->card + cards->count; card++) {
		json_auto_t *fields = card_fields(card, cards, topic);
		json_t *entry = json_pack("{si si}", "npu_id", card->id, "chip_id", 0);

		json_object_foreach(fields, label, value)
			json_object_set(entry, key_for(label).text, value);
		json_array_append_new(list, entry);
	}
	json_dumpf(root, stdout, JSON_REAL_PRECISION(6) | JSON_INDENT(on_one_line ? 0 : 2));
	putchar('\n');
}
