// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "print.h"

#include <stdio.h>
#include <string.h>

#define KEY_WIDTH 31
#define LINK_WIDTH 11
#define WATCH_WIDTH 12

static void print_key(const char *label)
{
	printf("\t%-*s%s: ", KEY_WIDTH, label, strlen(label) < KEY_WIDTH ? "" : " ");
}

static void print_number(const char *label, int number)
{
	print_key(label);
	printf("%d\n", number);
}

void print_list(const struct cards *cards, struct question question)
{
	print_number("Total Count", cards->count);
	for (int i = 0; i < cards->count; i++) {
		putchar('\n');
		print_number("NPU ID", cards->card[i].id);
		print_number("Chip Count", 1);
	}
}

void print_mapping(const struct cards *cards, struct question question)
{
	printf("\t%-*s%-*s%-*sChip Name\n", KEY_WIDTH, "NPU ID", KEY_WIDTH, "Chip ID", KEY_WIDTH,
	       "Chip Logic ID");
	for (const struct card *card = cards->card; card < cards->card + cards->count; card++)
		printf("\t%-*d%-*d%-*d%s %s\n", KEY_WIDTH, card->id, KEY_WIDTH, 0, KEY_WIDTH,
		       card->id, card->reading.chip.chip_type, card->reading.chip.chip_name);
}

static void print_processes(const struct card *card)
{
	if (!card->reading.process_count)
		puts("\tNo process in device.");
	for (const struct dcmi_ext_process *process = card->processes;
	     process < card->processes + card->reading.process_count; process++)
		printf("\tProcess id:%-7d Process name:%-17s Process memory(MB):%llu\n",
		       process->proc_id, process->name, MEBIBYTES(process->memory_bytes));
}

void print_fields(const struct cards *cards, struct question question)
{
	for (const struct card *card = cards->card; card < cards->card + cards->count; card++) {
		json_auto_t *fields = card_fields(card, cards, question.topic & ~TOPIC_PROCESSES);
		const char *label;
		json_t *value;

		if (card != cards->card)
			putchar('\n');
		print_number("NPU ID", card->id);
		print_number(question.names_chip ? "Chip ID" : "Chip Count", !question.names_chip);
		if (!question.names_chip)
			putchar('\n');
		json_object_foreach(fields, label, value) {
			print_key(label);
			print_value(value, 0);
			putchar('\n');
		}
		if (question.topic & TOPIC_PROCESSES)
			print_processes(card);
		if (!question.names_chip)
			print_number("Chip ID", 0);
	}
}

static void print_card_name(const struct card *card)
{
	printf("NPU%-*d", LINK_WIDTH - (int)strlen("NPU"), card->id);
}

void print_topology(const struct cards *cards, struct question question)
{
	printf("%*s", LINK_WIDTH, "");
	for (int i = 0; i < cards->count; i++)
		print_card_name(&cards->card[i]);
	puts("CPU Affinity");
	for (const struct card *card = cards->card; card < cards->card + cards->count; card++) {
		json_auto_t *fields = card_fields(card, cards, TOPIC_TOPOLOGY);

		print_card_name(card);
		for (int i = 0; i < cards->count; i++)
			print_value(json_array_get(json_object_get(fields, "Links"), i),
				    LINK_WIDTH);
		print_value(json_object_get(fields, "CPU Affinity"), 0);
		putchar('\n');
	}
	puts("\nLegend:\n\n"
	     "  X    = The same device\n"
	     "  HCCS = A direct link\n"
	     "  PHB  = Through the host's PCIe bridge");
}

static const struct column {
	char letter;
	const char *heading;
	const char *label;
} columns[] = {
	{ 'p', "Pwr(W)", "NPU Real-time Power(W)" },
	{ 't', "Temp(C)", "Temperature(C)" },
	{ 'a', "AI Core(%)", "Aicore Usage Rate(%)" },
	{ 'i', "AI Cpu(%)", "Aicpu Usage Rate(%)" },
	{ 'c', "Ctrl Cpu(%)", "Ctrlcpu Usage Rate(%)" },
	{ 'm', "Memory(%)", "Memory Usage Rate(%)" },
	{ 'b', "Memory BW(%)", "Bandwidth Usage Rate(%)" },
	{ 'M', "Memory(MB)", "Memory Usage(MB)" },
	{ 'B', "BW(MB/s)", "Bandwidth(MB/s)" },
};

#define FOR_EACH_COLUMN(column, letters)                                                           \
	for (const struct column *column = columns; column < columns + countof(columns); column++) \
		if (strchr(letters, column->letter))

bool watch_columns_are_valid(const char *letters)
{
	char known[countof(columns) + 1] = {};

	for (size_t i = 0; i < countof(columns); i++)
		known[i] = columns[i].letter;
	return *letters && !letters[strspn(letters, known)];
}

/* A heading that fills its column would touch the next. */
static int width_of(const struct column *column)
{
	return max(WATCH_WIDTH, (int)strlen(column->heading) + 1);
}

void print_watch_heading(const char *letters)
{
	printf("%-*s%-*s", WATCH_WIDTH, "NpuID(Idx)", WATCH_WIDTH, "ChipId(Idx)");
	FOR_EACH_COLUMN(column, letters)
		printf("%-*s", width_of(column), column->heading);
	putchar('\n');
}

void print_watch_lines(const struct cards *cards, const char *letters)
{
	for (const struct card *card = cards->card; card < cards->card + cards->count; card++) {
		json_auto_t *fields = card_fields(card, cards, TOPIC_WATCH);

		printf("%-*d%-*d", WATCH_WIDTH, card->id, WATCH_WIDTH, 0);
		FOR_EACH_COLUMN(column, letters)
			print_value(json_object_get(fields, column->label), width_of(column));
		putchar('\n');
	}
}
