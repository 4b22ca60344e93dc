// SPDX-License-Identifier: GPL-2.0 OR MIT
/* npu-smi: shows the devices and who is using them. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "card.h"

#define USAGE                   \
	"Usage: npu-smi info\n" \
	"Shows each device's load and memory, and the processes that use it.\n"

static int show_info(void)
{
	struct card cards[VDAVINCI_MAX_DEVICES] = {};
	struct backend_problem problem;
	uint32_t count = 0;
	const struct backend *backend = backend_select(&count, &problem);
	bool ok = backend;

	for (uint32_t id = 0; ok && id < count; id++)
		ok = !card_read(backend, id, &cards[id], &problem);
	if (ok)
		print_table(cards, count);
	else
		warnx("%s. %s", problem.cause, problem.cure);
	for (uint32_t id = 0; id < count; id++)
		card_fini(&cards[id]);

	if (fflush(stdout))
		err(EXIT_FAILURE, "cannot write the table");
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "info"))
		return show_info();
	if (argc == 2 && (!strcmp(argv[1], "-h") || !strcmp(argv[1], "--help"))) {
		fputs(USAGE, stdout);
		return EXIT_SUCCESS;
	}
	fputs(argc > 1 ? "npu-smi: that command is not supported.\n" USAGE : USAGE, stderr);
	return 2;
}
