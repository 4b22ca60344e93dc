// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The small text files that options name. */
#include <jansson.h>
#include <sys/stat.h>

#include "libruntime/common/text.h"
#include "nodes/node.h"
#include "options.h"

#define MAX_FILE_SIZE (1 << 20)

struct line {
	const char *place; /* for messages */
	char *key, *value; /* no value for a [heading] */
};

char *read_text(const char *path)
{
	g_autoptr(GError) error = nullptr;
	g_autofree char *text = nullptr;
	struct stat status;
	size_t size;

	if (!stat(path, &status) && (status.st_size > MAX_FILE_SIZE || S_ISCHR(status.st_mode)))
		fail(BAD_FILE, "Check the path.", "%s is not a text file of at most 1 MiB", path);
	if (!g_file_get_contents(path, &text, &size, &error))
		fail(BAD_FILE, "Check the path.", "%s", error->message);
	if (!g_utf8_validate_len(text, size, nullptr))
		fail(BAD_FILE, "Save it as UTF-8.", "%s is not UTF-8 text", path);
	return text_of("%s", text + byte_order_mark_size(text));
}

/* The last @separator counts, since a type may have a domain in front: "domain::type". */
static void read_lines(const char *path, char *text, char separator,
		       void (*apply)(struct line line))
{
	for (size_t number = 1; text; number++) {
		char *content = g_strstrip(take_line(&text)), *middle;
		struct line line = { text_of("%s, line %zu", path, number) };

		if (!*content || *content == ';' || g_str_has_prefix(content, "//"))
			continue;
		middle = strrchr(content, separator);
		if (middle) {
			*middle = 0;
			line.value = g_strstrip(middle + 1);
		}
		line.key = g_strstrip(content);
		apply(line);
	}
}

static void require_value(struct line line, const char *form)
{
	if (!line.value || !*line.value || !*line.key)
		fail(BAD_OPTION, text_of("Write each line as %s.", form),
		     "%s: \"%s\" is incomplete", line.place, line.key);
}

static bool named[SWITCH_COUNT];

/* A name counts for more than ALL, wherever that stands. */
static void set_switch(struct line line)
{
#define SWITCH_TEXT(constant, name, level) name,
	static const char *const names[] = { SWITCHES(SWITCH_TEXT) "ALL", nullptr };
	size_t chosen;
	bool on;

	require_value(line, "Name=true or Name=false");
	chosen = option_choice(text_of("%s: a fusion's name", line.place), line.key, names);
	on = option_choice(text_of("%s: %s", line.place, line.key), line.value,
			   (const char *[]){ "false", "true", "off", "on", nullptr }) %
	     2;
	for (size_t i = 0; i < SWITCH_COUNT; i++) {
		if (i == chosen || (chosen == SWITCH_COUNT && i < QUANTISED_FUSION && !named[i]))
			options.on[i] = on;
		named[i] |= i == chosen;
	}
}

static void read_json_switches(const char *path, const char *text)
{
	json_error_t error;
	json_auto_t *root = json_loads(text, 0, &error);
	json_t *groups = json_object_get(root, "Switch"), *group, *value;
	const char *kind, *name;

	if (!json_is_object(groups))
		fail(BAD_OPTION, "Write {\"Switch\": {\"GraphFusion\": {\"Name\": \"off\"}}}.",
		     "%s: %s", path,
		     root ? "it has no object \"Switch\"" :
			    text_of("line %d: %s", error.line, error.text));
	json_object_foreach(groups, kind, group) {
		option_choice(text_of("%s: Switch", path),
			      json_is_object(group) ? kind : "a value that is no object",
			      (const char *[]){ "GraphFusion", "UBFusion", nullptr });
		json_object_foreach(group, name, value)
			set_switch(
				(struct line){ path, (char *)name,
					       (char *)(json_is_boolean(value) ?
								json_is_true(value) ? "on" : "off" :
								json_string_value(value)) });
	}
}

void read_switches(const char *path)
{
	char *text = read_text(path);

	if (text[strspn(text, " \t\r\n")] == '{')
		read_json_switches(path, text);
	else
		read_lines(path, text, '=', set_switch);
}

static void set_type_name(struct line line)
{
	require_value(line, "custom_op:known_op");
	if (!node_type_find(line.value))
		fail(BAD_OPTION, "Name an ONNX operator that atc supports, in its own letter case.",
		     "%s: \"%s\" is not a known operator", line.place, line.value);
	g_hash_table_insert(options.type_names, line.key, line.value);
}

void read_type_names(const char *path)
{
	read_lines(path, read_text(path), ':', set_type_name);
}

static void set_precision(struct line line)
{
	static bool by_name;
	size_t choice;

	if (!line.value && *line.key == '[') {
		by_name = option_choice(text_of("%s: a heading", line.place), line.key,
					(const char *[]){ "[ByOpType]", "[ByNodeName]", nullptr });
		return;
	}
	require_value(line, "Type=high_precision");
	if (!by_name && !node_type_find(line.key))
		fail(BAD_OPTION, "Name an ONNX operator, or put a node's name under [ByNodeName].",
		     "%s: \"%s\" is not a known operator", line.place, line.key);
	choice = option_choice(text_of("%s: %s", line.place, line.key), line.value,
			       (const char *[]){ "high_performance", "high_precision", nullptr });
	g_hash_table_insert(by_name ? options.precision_by_name : options.precision_by_type,
			    line.key, GSIZE_TO_POINTER(HIGH_PERFORMANCE + choice));
}

void read_precisions(const char *path)
{
	read_lines(path, read_text(path), '=', set_precision);
}
