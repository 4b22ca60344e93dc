// SPDX-License-Identifier: GPL-2.0 OR MIT
/* npu-smi: shows the devices and who is using them, and makes them fail and recover. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "print.h"

#define EXIT_USAGE 2
#define MAX_DELAY_S 86400

static const char usage[] =
	"Usage: npu-smi info [-l | -m | -t TYPE] [-i CARD [-c CHIP]] [--json]\n"
	"       npu-smi info watch [-i CARD] [-d SECONDS] [-n COUNT] [-s COLUMNS] [--json]\n"
	"       npu-smi inject -t FAULT -i CARD [-n OPERATION] [--once]\n"
	"       npu-smi set -t reset -i CARD [-c CHIP]\n"
	"       npu-smi -h | -v\n"
	"\n"
	"info     Each device's health, load and memory, and the processes that use it.\n"
	"         -l lists the cards, and -m their chips. TYPE is board, common, usages,\n"
	"         memory, health, temp, power, ecc, proc-mem or topo.\n"
	"watch    Also called npu-smi monitor: a line for each card, each second. COLUMNS are\n"
	"         p power, t temperature, a AI core, i AI CPU, c control CPU, m memory and\n"
	"         b bandwidth; M and B give the last two in MB.\n"
	"inject   Makes a device fail until it is reset: now, or from that kernel launch or\n"
	"         allocation on. FAULT is hang, exception, ecc-correctable, ecc-uncorrectable,\n"
	"         allocation, overheat or lost. With --once, only one operation fails.\n"
	"set      Resets a device, which ends its faults.\n";

static const struct query {
	const char *type;
	enum topic topic;
	printer *print;
} queries[] = {
	{ "board", TOPIC_BOARD, print_fields },
	{ "common", TOPIC_COMMON, print_fields },
	{ "usages", TOPIC_USAGES, print_fields },
	{ "memory", TOPIC_MEMORY, print_fields },
	{ "health", TOPIC_HEALTH, print_fields },
	{ "temp", TOPIC_TEMP, print_fields },
	{ "power", TOPIC_POWER, print_fields },
	{ "ecc", TOPIC_ECC, print_fields },
	{ "proc-mem", TOPIC_PROCESSES, print_fields },
	{ "topo", TOPIC_TOPOLOGY, print_topology },
}, summary = { nullptr, TOPIC_SUMMARY, print_table }, listing = { .print = print_list },
   mapping = { nullptr, TOPIC_MAPPING, print_mapping };

static const char *const fault_names[DCMI_EXT_FAULTS] = {
	[DCMI_EXT_FAULT_HANG] = "hang",
	[DCMI_EXT_FAULT_EXCEPTION] = "exception",
	[DCMI_EXT_FAULT_ECC_CORRECTABLE] = "ecc-correctable",
	[DCMI_EXT_FAULT_ECC_UNCORRECTABLE] = "ecc-uncorrectable",
	[DCMI_EXT_FAULT_ALLOCATION] = "allocation",
	[DCMI_EXT_FAULT_OVERHEAT] = "overheat",
	[DCMI_EXT_FAULT_LOST] = "lost",
};

/* By letter: an option's argument, or "" for one that has none. J is --json, and O --once. */
static const char *given[UCHAR_MAX + 1];
static struct cards cards;

[[noreturn, gnu::format(printf, 1, 2)]] static void misuse(const char *format, ...)
{
	char text[256];
	va_list arguments;

	va_start(arguments);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	make_printable(text);
	errx(EXIT_USAGE, "%s. See npu-smi -h.", text);
}

static long long number(int option, long long otherwise, long long limit)
{
	const char *text = given[option];
	long long value;
	char *end;

	if (!text)
		return otherwise;
	errno = 0;
	value = strtoll(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value > limit)
		misuse("-%c takes a number from 0 to %lld, not \"%s\"", option, limit, text);
	return value;
}

static int card_id(void)
{
	return (int)number('i', -1, INT_MAX);
}

static int chip_id(void)
{
	return (int)number('c', 0, INT_MAX);
}

static void flush(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write");
}

static const struct query *choose_query(void)
{
	if (!!given['l'] + !!given['m'] + !!given['t'] > 1)
		misuse("-l, -m and -t exclude each other");
	if (given['l'] || given['m'])
		return given['l'] ? &listing : &mapping;
	if (!given['t'])
		return &summary;
	for (size_t i = 0; i < countof(queries); i++) {
		if (!strcasecmp(given['t'], queries[i].type))
			return &queries[i];
	}
	misuse("the type \"%s\" is not supported", given['t']);
}

static void info(void)
{
	const struct query *query = choose_query();

	/* A card's links are to all the others. */
	read_cards(&cards, card_id(), chip_id());
	if (query->topic == TOPIC_TOPOLOGY)
		read_cards(&cards, -1, 0);
	if (given['J'])
		print_json(&cards, query->topic, false);
	else
		query->print(&cards, (struct question){ query->topic, given['c'] });
}

static struct timespec delay(void)
{
	char *end;
	double seconds = strtod(given['d'] ?: "1", &end);

	if (*end || !(seconds > 0 && seconds <= MAX_DELAY_S))
		misuse("-d takes seconds, above 0 and up to %d, not \"%s\"", MAX_DELAY_S,
		       given['d']);
	return (struct timespec){ (time_t)seconds,
				  (long)((seconds - (double)(time_t)seconds) * NSEC_PER_SEC) };
}

static void watch(void)
{
	const char *letters = given['s'] ?: "ptaicmb";
	long long count = number('n', LLONG_MAX, LLONG_MAX);
	const struct timespec pause = delay();

	if (!watch_columns_are_valid(letters))
		misuse("-s has a column that is not supported: \"%s\"", letters);
	for (long long round = 0; round < count; round++) {
		if (round)
			nanosleep(&pause, nullptr);
		read_cards(&cards, card_id(), chip_id());
		if (!round && !given['J'])
			print_watch_heading(letters);
		if (given['J'])
			print_json(&cards, TOPIC_WATCH, true);
		else
			print_watch_lines(&cards, letters);
		flush();
	}
}

static void report_done(const char *message)
{
	printf("\t%-31s: OK\n\t%-31s: %s\n", "Status", "Message", message);
}

static void inject(void)
{
	enum dcmi_ext_fault fault = 0;

	while (fault < DCMI_EXT_FAULTS && strcasecmp(given['t'], fault_names[fault]) != 0)
		fault++;
	if (fault == DCMI_EXT_FAULTS)
		misuse("the fault \"%s\" is not supported", given['t']);
	check(dcmi_ext_inject_fault(card_id(), chip_id(), fault, number('n', 0, LLONG_MAX),
				    given['O'] ? DCMI_EXT_INJECT_ONCE : 0));
	report_done("The fault is injected.");
}

static void set(void)
{
	if (strcasecmp(given['t'], "reset") != 0)
		misuse("the setting \"%s\" is not supported", given['t']);
	check(dcmi_set_device_reset(card_id(), chip_id(), INBAND_CHANNEL));
	report_done("The device is reset.");
}

static const struct command {
	const char *words[2];
	const char *options;
	const char *required;
	void (*run)(void);
} commands[] = {
	{ { "info" }, "lmticJ", "", info },	{ { "info", "watch" }, "icdnsJ", "", watch },
	{ { "monitor" }, "icdnsJ", "", watch }, { { "inject" }, "ticnO", "ti", inject },
	{ { "set" }, "tic", "ti", set },
};

static void read_options(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "json", no_argument, nullptr, 'J' },
		{ "once", no_argument, nullptr, 'O' },
		{ "help", no_argument, nullptr, 'h' },
		{ "version", no_argument, nullptr, 'v' },
		{},
	};

	for (int letter;
	     (letter = getopt_long(argc, argv, ":hvlmt:i:c:d:n:s:", long_options, nullptr)) > 0;) {
		if (letter == ':')
			misuse("-%c needs a value", optopt);
		if (letter == '?' && optopt)
			misuse("the option -%c is not supported", optopt);
		if (letter == '?')
			misuse("the option %s is not supported", argv[optind - 1]);
		given[letter] = optarg ?: "";
	}
}

static const struct command *find_command(int count, char **words)
{
	for (const struct command *each = commands; each < commands + countof(commands); each++) {
		if (count == 1 + !!each->words[1] && !strcmp(words[0], each->words[0]) &&
		    (count == 1 || !strcmp(words[1], each->words[1])))
			return each;
	}
	if (!count)
		misuse("a command is needed");
	misuse("the command \"%s\" is not supported", words[count - 1]);
}

static void check_options(const struct command *command)
{
	for (int letter = 1; letter <= UCHAR_MAX; letter++) {
		if (given[letter] && !strchr(command->options, letter))
			misuse("that command does not take -%s",
			       letter == 'J' ? "-json" :
			       letter == 'O' ? "-once" :
					       (char[]){ (char)letter, 0 });
		if (!given[letter] && strchr(command->required, letter))
			misuse("that command needs -%c", letter);
	}
}

int main(int argc, char **argv)
{
	read_options(argc, argv);
	if (given['h']) {
		fputs(usage, stdout);
	} else if (given['v']) {
		printf("npu-smi version: %s\n", driver_version().text);
	} else {
		const struct command *command = find_command(argc - optind, argv + optind);

		check_options(command);
		check(dcmi_init());
		command->run();
	}
	flush();
	return EXIT_SUCCESS;
}
