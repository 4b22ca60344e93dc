// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The table of npu-smi info. Scripts parse it by line and column, so it follows a card's exactly.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "print.h"

#define CELL_SIZE 96

/* The widths of the three columns, between their bars. The chips without HBM have wider ones. */
struct layout {
	int name;
	int health;
	int figures;
};

#define CELL(...) cell((char[CELL_SIZE]){}, __VA_ARGS__)

[[gnu::format(printf, 2, 3)]] static const char *cell(char *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(text, CELL_SIZE, format, args);
	va_end(args);
	return text;
}

static void print_rule(const struct layout *layout, char line, char joint)
{
	const int widths[] = { layout->name, layout->health, layout->figures };

	for (size_t column = 0; column < countof(widths); column++) {
		putchar(column ? joint : '+');
		for (int i = 0; i < widths[column]; i++)
			putchar(line);
	}
	puts("+");
}

static void print_row(const struct layout *layout, const char *name, const char *health,
		      const char *figures)
{
	printf("| %-*s| %-*s| %-*s|\n", layout->name - 1, name, layout->health - 1, health,
	       layout->figures - 1, figures);
}

static void print_wide_row(const struct layout *layout, const char *text)
{
	printf("| %-*s|\n", layout->name + layout->health + layout->figures + 1, text);
}

static void print_card(const struct layout *layout, const struct card *card, bool hbm)
{
	const struct dcmi_ext_reading *reading = &card->reading;
#define MEASURED(...) (reading->is_lost ? "NA" : CELL(__VA_ARGS__))
	const char *memory = CELL("%-5s/ %llu", MEASURED("%llu", MEBIBYTES(reading->used_bytes)),
				  MEBIBYTES(reading->memory_bytes));
	const char *load = MEASURED("%u", reading->aicore_rate);

	print_row(layout, CELL("%-*d%s", hbm ? 6 : 8, card->id, reading->chip.chip_name),
		  health_name(card),
		  CELL("%-*s%-18s0    / 0", hbm ? 12 : 13, MEASURED("%.1f", reading->power / 10.0),
		       MEASURED("%d", reading->temperature)));
	print_row(layout, hbm ? "0" : CELL("0       %d", card->id), bus_id(card).text,
		  hbm ? CELL("%-12s0    / 0          %s", load, memory) :
			CELL("%-13s%s", load, memory));
	print_rule(layout, '=', '+');
}

static void print_processes(const struct layout *layout, const struct card *card)
{
	if (!card->reading.process_count)
		print_wide_row(layout, CELL("No running processes found in NPU %d", card->id));
	for (uint32_t i = 0; i < card->reading.process_count; i++) {
		const struct dcmi_ext_process *process = &card->processes[i];

		print_row(layout, CELL("%-8d0", card->id), CELL("%d", process->proc_id),
			  CELL("%-25s| %llu", process->name, MEBIBYTES(process->memory_bytes)));
	}
	print_rule(layout, '=', '+');
}

void print_table(const struct cards *cards, struct question question)
{
	const struct text version = driver_version();
	bool hbm = cards->card[0].reading.has_hbm;
	const struct layout *layout = hbm ? &(struct layout){ 27, 15, 52 } :
					    &(struct layout){ 31, 17, 54 };

	print_rule(layout, '-', '-');
	print_wide_row(layout,
		       CELL("npu-smi %-*sVersion: %s", hbm ? 25 : 41, version.text, version.text));
	print_rule(layout, '-', '+');
	print_row(layout, hbm ? "NPU   Name" : "NPU     Name", "Health",
		  CELL("%-*sTemp(C)           Hugepages-Usage(page)", hbm ? 12 : 13, "Power(W)"));
	print_row(layout, hbm ? "Chip" : "Chip    Device", "Bus-Id",
		  hbm ? "AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)" :
			"AICore(%)    Memory-Usage(MB)");
	print_rule(layout, '=', '+');
	for (int i = 0; i < cards->count; i++)
		print_card(layout, &cards->card[i], hbm);

	print_rule(layout, '-', '+');
	print_row(layout, "NPU     Chip", "Process id",
		  "Process name             | Process memory(MB)");
	print_rule(layout, '=', '+');
	for (int i = 0; i < cards->count; i++)
		print_processes(layout, &cards->card[i]);
}
