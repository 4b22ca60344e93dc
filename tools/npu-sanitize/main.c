// SPDX-License-Identifier: GPL-2.0 OR MIT
/* npu-sanitize: turns the library's sanitizer on for a program, and gathers what it finds. */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "libruntime/common/util.h"
#include "libruntime/sanitizer/settings.h"
#include "tools/common/child.h"

static const char usage[] =
	"Usage: npu-sanitize [OPTION...] PROGRAM [ARGUMENT...]\n"
	"Finds races, stale and stray accesses, unwritten values, leaks and deadlocks.\n"
	"\n"
	"  --nan                Also the first operator that makes a NaN or an infinity\n"
	"  --no-leaks           Leave leaks out\n"
	"  --shuffle=SEED       Run the streams late, and in another order that they allow\n"
	"  --suppressions=FILE  Leave out what lines of KIND:PATTERN match\n"
	"  --json=FILE          Write the findings there too\n"
	"\n"
	"The status is 66 after a finding, 125 if the tool fails, and else the program's.\n";

static FILE *json_file;

static void use_suppressions(const char *path)
{
	char *absolute = realpath(path, nullptr);

	if (!absolute)
		tool_fail("cannot read %s: %s", path, strerror(errno));
	setenv(SUPPRESSIONS_VARIABLE, absolute, true);
	free(absolute);
}

static void read_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "nan", no_argument, nullptr, 'n' },
		{ "no-leaks", no_argument, nullptr, 'l' },
		{ "shuffle", required_argument, nullptr, 's' },
		{ "suppressions", required_argument, nullptr, 'u' },
		{ "json", required_argument, nullptr, 'j' },
		{ "help", no_argument, nullptr, 'h' },
		{},
	};
	const char *given[128] = {};
	char text[128];

	for (int letter; (letter = getopt_long(argc, argv, "+:h", options, nullptr)) > 0;) {
		if (letter == '?' || letter == ':')
			tool_fail(
				"%s is not an option, or lacks its value. See npu-sanitize --help",
				argv[optind - 1]);
		given[letter] = optarg ?: "";
	}
	if (given['h'])
		exit(fputs(usage, stdout) < 0);
	if (optind == argc)
		tool_fail("name a program. See npu-sanitize --help");
	if (given['s'] && (!*given['s'] || given['s'][strspn(given['s'], "0123456789")] ||
			   strlen(given['s']) > 19))
		tool_fail("--shuffle takes a number of up to 19 digits, not \"%s\"", given['s']);
	if (given['u'])
		use_suppressions(given['u']);
	if (given['j'])
		json_file = fopen(given['j'], "we");
	if (given['j'] && !json_file)
		tool_fail("cannot write %s: %s", given['j'], strerror(errno));
	snprintf(text, sizeof(text), "1%s%s%s%s", given['n'] ? ",nan" : "",
		 given['l'] ? ",no-leaks" : "", given['s'] ? ",shuffle=" : "", given['s'] ?: "");
	setenv(SANITIZE_VARIABLE, text, true);
}

/* Its path is absolute, because the program may change its directory. */
static FILE *create_log(char path[PATH_MAX])
{
	const char *folder = getenv("TMPDIR");
	char pattern[PATH_MAX];
	int fd;

	snprintf(pattern, sizeof(pattern), "%s/npu-sanitize-XXXXXX",
		 folder && *folder ? folder : P_tmpdir);
	fd = mkostemp(pattern, O_CLOEXEC);
	if (fd < 0 || !realpath(pattern, path))
		tool_fail("cannot make %s: %s. Check TMPDIR", pattern, strerror(errno));
	return fdopen(fd, "r");
}

/* A line that was cut short, as by a kill, may have been a finding. */
static json_t *parse_line(const char *text)
{
	static const char cause[] = "a line of the log of findings is not whole";
	json_t *line = json_loads(text, 0, nullptr);

	if (!line)
		warnx("%s", cause);
	return line ?: json_pack("{ss}", "failure", cause);
}

/* A finding's later line has its final count. */
static json_t *read_log(FILE *log)
{
	json_t *findings = json_array(), *failures = json_array();
	json_auto_t *places = json_object();
	char *text = nullptr;

	for (size_t room = 0; getline(&text, &room, log) > 0;) {
		json_auto_t *line = parse_line(text);
		json_auto_t *key =
			json_sprintf("%lld.%lld", json_integer_value(json_object_get(line, "pid")),
				     json_integer_value(json_object_get(line, "number")));
		json_t *earlier = json_object_get(places, json_string_value(key));

		if (json_object_get(line, "failure")) {
			json_array_append(failures, json_object_get(line, "failure"));
		} else if (earlier && json_integer_value(json_object_get(line, "count")) > 1) {
			json_object_update(earlier, line);
		} else {
			json_array_append(findings, line);
			json_object_set(places, json_string_value(key), line);
		}
	}
	free(text);
	return json_pack("{so so}", "findings", findings, "failures", failures);
}

int main(int argc, char **argv)
{
	json_auto_t *result = nullptr;
	char path[PATH_MAX];
	size_t findings;
	FILE *log;
	int status;

	read_options(argc, argv);
	log = create_log(path);
	setenv(LOG_VARIABLE, path, true);
	status = abs(child_run(argv + optind));
	result = read_log(log);
	fclose(log);
	unlink(path);

	if (json_file && (json_dumpf(result, json_file, JSON_INDENT(2)) ||
			  fputc('\n', json_file) < 0 || fclose(json_file)))
		tool_fail("cannot write the JSON file: %s", strerror(errno));
	findings = json_array_size(json_object_get(result, "findings"));
	if (json_array_size(json_object_get(result, "failures")))
		return EXIT_SANITIZER_FAILED;
	if (findings)
		warnx("%zu finding%s in all", findings, findings == 1 ? "" : "s");
	return findings ? EXIT_FINDING : status;
}
