// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The table of npu-smi info. Scripts parse it by line and column, so it follows a card's exactly.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "card.h"
#include "libruntime/common/util.h"

#define DRIVER_VERSION "24.1.0"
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

static unsigned long long mebibytes(uint64_t bytes)
{
	return DIV_ROUND_UP(bytes, 1U << 20);
}

static void print_card(const struct layout *layout, const struct card *card, uint32_t id, bool hbm)
{
	const char *memory = CELL("%-5llu/ %llu", mebibytes(card->usage.memory_used),
				  mebibytes(card->info.memory_size));

	print_row(layout, CELL("%-*u%s", hbm ? 6 : 8, id, card->info.soc + strlen("Ascend")), "OK",
		  CELL("%-*.1f%-18u0    / 0", hbm ? 12 : 13, card_power_watts(card),
		       card_temperature_celsius(card)));
	print_row(layout, hbm ? "0" : CELL("0       %u", id),
		  CELL("0000:%02X:00.0", card->info.index + 1),
		  hbm ? CELL("%-12u0    / 0          %s", card->usage.load_percent, memory) :
			CELL("%-13u%s", card->usage.load_percent, memory));
	print_rule(layout, '=', '+');
}

static void print_processes(const struct layout *layout, const struct card *card, uint32_t id)
{
	if (!card->usage.process_count)
		print_wide_row(layout, CELL("No running processes found in NPU %u", id));
	for (uint32_t i = 0; i < card->usage.process_count; i++) {
		const struct vdavinci_process *process = &card->processes[i];

		print_row(layout, CELL("%-8u0", id), CELL("%u", process->pid),
			  CELL("%-25s| %llu", process->name, mebibytes(process->memory_used)));
	}
	print_rule(layout, '=', '+');
}

void print_table(const struct card *cards, uint32_t count)
{
	bool hbm = cards[0].info.flags & VDAVINCI_DEVICE_HBM;
	const struct layout *layout = hbm ? &(struct layout){ 27, 15, 52 } :
					    &(struct layout){ 31, 17, 54 };

	print_rule(layout, '-', '-');
	print_wide_row(layout, CELL("npu-smi %-*sVersion: %s", hbm ? 25 : 41, DRIVER_VERSION,
				    DRIVER_VERSION));
	print_rule(layout, '-', '+');
	print_row(layout, hbm ? "NPU   Name" : "NPU     Name", "Health",
		  CELL("%-*sTemp(C)           Hugepages-Usage(page)", hbm ? 12 : 13, "Power(W)"));
	print_row(layout, hbm ? "Chip" : "Chip    Device", "Bus-Id",
		  hbm ? "AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)" :
			"AICore(%)    Memory-Usage(MB)");
	print_rule(layout, '=', '+');
	for (uint32_t id = 0; id < count; id++)
		print_card(layout, &cards[id], id, hbm);

	print_rule(layout, '-', '+');
	print_row(layout, "NPU     Chip", "Process id",
		  "Process name             | Process memory(MB)");
	print_rule(layout, '=', '+');
	for (uint32_t id = 0; id < count; id++)
		print_processes(layout, &cards[id], id);
}
