// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Lines of KIND:PATTERN. A pattern is matched against each name and place that a finding has. */
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

#include "finding.h"
#include "internal.h"
#include "libruntime/aclrt/file.h"
#include "libruntime/common/text.h"

#define MAX_FILE_SIZE (1 << 20)

struct rule {
	enum finding_kind kind; /* FINDING_KINDS for all */
	const char *pattern;
};

static LIST(struct rule) rules;

static char *trim(char *text)
{
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
		text[--length] = '\0';
	return text;
}

static bool read_rule(char *line)
{
	const char *name = trim(strsep(&line, ":"));
	enum finding_kind kind = 0;

	while (kind < FINDING_KINDS && strcasecmp(name, finding_names[kind]) != 0)
		kind++;
	if (!line || !*trim(line) || (kind == FINDING_KINDS && strcmp(name, "*") != 0))
		return false;
	APPEND(rules) = (struct rule){ kind, intern_text(trim(line)) };
	return true;
}

void suppressions_read(const char *path)
{
	char *text, *rest;
	size_t size;

	if (file_read(path, MAX_FILE_SIZE, &text, &size))
		sanitizer_fail("the suppressions %s are not a readable file of at most 1 MiB",
			       path);
	if (strlen(text) != size)
		sanitizer_fail("the suppressions %s are not UTF-8 text", path);
	rest = text + byte_order_mark_size(text);
	for (size_t number = 1; rest; number++) {
		char *line = trim(take_line(&rest));

		if (*line && !read_rule(line))
			sanitizer_fail(
				"%s, line %zu: expected KIND:PATTERN, where KIND is * or one that a report names",
				path, number);
	}
	free(text);
}

/* A path also matches by its last part. */
static bool matches(const char *pattern, const char *text)
{
	return text && (!fnmatch(pattern, text, 0) || !fnmatch(pattern, basename(text), 0));
}

static bool matches_member(const char *pattern, const json_t *object)
{
	const char *key, *file = json_string_value(json_object_get(object, "file"));
	char place[PATH_MAX + 32];
	json_t *value;

	json_object_foreach((json_t *)object, key, value) {
		if (matches(pattern, json_string_value(value)))
			return true;
	}
	if (file)
		snprintf(place, sizeof(place), "%s:%lld", file,
			 json_integer_value(json_object_get(object, "line")));
	return file && matches(pattern, place);
}

static bool matches_party(const char *pattern, const json_t *party)
{
	const json_t *frame;
	size_t index;

	json_array_foreach(json_object_get(party, "frames"), index, frame) {
		if (matches_member(pattern, frame))
			return true;
	}
	return matches_member(pattern, party);
}

bool is_suppressed(enum finding_kind kind, const json_t *finding)
{
	const json_t *party;
	size_t index;

	FOR_EACH_IN(rule, rules) {
		if (rule->kind != kind && rule->kind != FINDING_KINDS)
			continue;
		json_array_foreach(json_object_get(finding, "accesses"), index, party) {
			if (matches_party(rule->pattern, party))
				return true;
		}
	}
	return false;
}
