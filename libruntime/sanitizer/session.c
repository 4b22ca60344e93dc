// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The sanitizer's life in a process. */
#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "order.h"

#define SHUFFLE "shuffle="

pthread_mutex_t sanitizer_lock = PTHREAD_MUTEX_INITIALIZER;
atomic_bool sanitizer_is_on;
struct sanitizer_settings settings;

static atomic_uint_least64_t other_descriptors;

static bool read_option(const char *option)
{
	char *end;

	if (!strcasecmp(option, "nan"))
		return settings.finds_nans = true;
	if (!strcasecmp(option, "no-leaks"))
		return settings.ignores_leaks = true;
	if (strncasecmp(option, SHUFFLE, strlen(SHUFFLE)) != 0)
		return !strcmp(option, "1");
	option += strlen(SHUFFLE);
	errno = 0;
	settings.seed = mix(0, strtoull(option, &end, 10));
	return settings.shuffles = isdigit((unsigned char)*option) && !*end && !errno;
}

/* A child's calls all fail, and what was found is its parent's. */
static void in_child(void)
{
	sanitizer_is_on = false;
}

void sanitizer_start(void)
{
	const char *text = secure_getenv(SANITIZE_VARIABLE),
		   *suppressions = secure_getenv(SUPPRESSIONS_VARIABLE);
	char *options, *rest;

	if (is_sanitizing() || !text || !*text || !strcmp(text, "0"))
		return;
	options = checked(strdup(text));
	for (char *option = strtok_r(options, ", \t\r\n", &rest); option;
	     option = strtok_r(nullptr, ", \t\r\n", &rest)) {
		if (!read_option(option))
			sanitizer_fail(SANITIZE_VARIABLE
				       " has \"%s\": expected 1, nan, no-leaks or shuffle=SEED",
				       option);
	}
	free(options);
	if (suppressions && *suppressions)
		suppressions_read(suppressions);
	pthread_atfork(nullptr, nullptr, in_child);
	call_watchers++;
	sanitizer_is_on = true;
}

void aclextCountDescriptors(uint64_t count)
{
	other_descriptors += count;
}

/*
 * A library's destructor runs after the program's own, and after those of the libraries above it.
 */
[[gnu::destructor]] static void finish(void)
{
	if (!is_sanitizing())
		return;
	GUARD(&sanitizer_lock);
	run_remaining();
	FOR_EACH_IN(each, pending)
		report_deadlock(*each);
	if (!settings.ignores_leaks)
		report_leaks();
	if (findings_finish(other_descriptors + descriptors_alive())) {
		fflush(nullptr);
		_exit(EXIT_FINDING);
	}
}
