// SPDX-License-Identifier: GPL-2.0 OR MIT
/* msprof: profiles a program, and writes the reports. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

#define MAX_LIMIT_MB (1 << 20)

static char *output, *application, *limit, *export;
static uint32_t topics = PROFILE_EVERYTHING;

static const struct topic_switch {
	const char *option;
	enum profile_topic topic;
} switches[] = {
	{ "--ascendcl", PROFILE_CALLS },  { "--runtime-api", PROFILE_CALLS },
	{ "--task-time", PROFILE_TASKS }, { "--ai-core", PROFILE_TASKS },
	{ "--msproftx", PROFILE_RANGES }, { "--task-memory", PROFILE_MEMORY },
};

static bool is_on(const char *option, const char *value)
{
	if (g_ascii_strcasecmp(value, "on") != 0 && g_ascii_strcasecmp(value, "off") != 0)
		tool_fail("%s takes on or off, not \"%s\"", option, value);
	return !g_ascii_strcasecmp(value, "on");
}

/* Of two names for one topic, on counts for more. */
static gboolean set_switch(const char *option, const char *value, void *unused, GError **error)
{
	static uint32_t wanted;

	for (size_t i = 0; i < countof(switches); i++) {
		if (strcmp(option, switches[i].option) != 0)
			continue;
		wanted |= is_on(option, value) ? switches[i].topic : 0;
		topics = (topics & ~switches[i].topic) | wanted;
	}
	return true;
}

#define OPTION(name, variable, argument, text) \
	{ name, 0, 0, G_OPTION_ARG_FILENAME, (void *)&(variable), text, argument }
#define SWITCH(name, text) { name, 0, 0, G_OPTION_ARG_CALLBACK, (void *)set_switch, text, "on|off" }

static const GOptionEntry entries[] = {
	OPTION("output", output, "DIR", "Where the run gets its folder (default: here)"),
	OPTION("application", application, "COMMAND", "The program and its arguments, as one text"),
	OPTION("storage-limit", limit, "MB",
	       "Of each process's records (default: " G_STRINGIFY(PROFILE_DEFAULT_LIMIT_MB) ")"),
	OPTION("export", export, "on", "Write the reports for the records in DIR, and run nothing"),
	SWITCH("ascendcl", "The calls"),
	SWITCH("runtime-api", "The same"),
	SWITCH("task-time", "The tasks, with their metrics"),
	SWITCH("ai-core", "The same"),
	SWITCH("msproftx", "The program's own ranges"),
	SWITCH("task-memory", "Device memory"),
	{}
};

static void pass_settings(void)
{
	char *end, settings[64];
	unsigned long megabytes = strtoul(limit ?: G_STRINGIFY(PROFILE_DEFAULT_LIMIT_MB), &end, 10);

	if (!megabytes || megabytes > MAX_LIMIT_MB || (*end && g_ascii_strcasecmp(end, "MB") != 0))
		tool_fail("--storage-limit takes megabytes, from 1 to %d, not \"%s\"", MAX_LIMIT_MB,
			  limit);
	snprintf(settings, sizeof(settings), "%u,%lu", topics, megabytes);
	setenv(PROFILE_SETTINGS_VARIABLE, settings, true);
}

/* @output is a run's folder, or holds some. */
static int export_all(void)
{
	g_autoptr(GDir) folders = nullptr;
	bool found = write_reports(output);

	folders = found ? nullptr : g_dir_open(output, 0, nullptr);
	for (const char *name; folders && (name = g_dir_read_name(folders));) {
		g_autofree char *path = g_build_filename(output, name, nullptr);

		if (g_str_has_prefix(name, "PROF_") && g_file_test(path, G_FILE_TEST_IS_DIR))
			found |= write_reports(path);
	}
	if (!found)
		tool_fail("there are no records in %s", output);
	return EXIT_SUCCESS;
}

static int profile(char **command)
{
	g_autofree char *folder = nullptr;
	int status;

	pass_settings();
	folder = profile_folder_create(output);
	if (!folder)
		tool_fail("cannot make a folder in %s: %s", output, strerror(errno));
	setenv(PROFILE_FOLDER_VARIABLE, folder, true);
	status = child_run(command);

	/* A write past the limit on file sizes is then an error like any other. */
	signal(SIGXFSZ, SIG_IGN);
	if (status >= 0 && write_reports(folder))
		return status;
	if (status >= 0)
		warnx("nothing was recorded: the program made no call to this toolkit's AscendCL");
	rmdir(folder);
	return abs(status);
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[PROGRAM ARGUMENT...]");
	g_autoptr(GError) error = nullptr;
	g_auto(GStrv) words = nullptr;
	char **command;

	g_option_context_set_summary(context, "Profiles a program, and returns its status.");
	g_option_context_add_main_entries(context, entries, nullptr);
	g_option_context_set_strict_posix(context, true);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		tool_fail("%s. msprof --help lists the options that are supported", error->message);
	command = argv + 1 + (argc > 1 && !strcmp(argv[1], "--"));
	output = output ?: g_strdup(".");
	if (!*output)
		tool_fail("--output names no folder");

	if (!!*command + !!application + (export && is_on("--export", export)) != 1)
		tool_fail(
			"give one of a program, --application and --export=on. See msprof --help");
	if (application && !g_shell_parse_argv(application, nullptr, &words, &error))
		tool_fail("--application: %s", error->message);
	return application || *command ? profile(words ?: command) : export_all();
}
