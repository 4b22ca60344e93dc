// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <errno.h>
#include <jansson.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

#define MAX_KNOWN_TEXTS 65536

struct output output_open(const char *folder, const char *name)
{
	struct output output = { .path = g_build_filename(folder, name, nullptr) };

	output.partial = g_strconcat(output.path, ".partial", nullptr);
	output.file = fopen(output.partial, "we");
	if (!output.file)
		tool_fail("cannot write %s: %s", output.path, strerror(errno));
	__fsetlocking(output.file, FSETLOCKING_BYCALLER);
	return output;
}

void output_close(struct output *output)
{
	bool failed = ferror(output->file);

	if (fclose(output->file) || failed || rename(output->partial, output->path)) {
		const char *cause = strerror(errno);

		remove(output->partial);
		tool_fail("cannot write %s: %s. The records are kept, for msprof --export=on",
			  output->path, cause);
	}
	g_free(output->partial);
	g_free(output->path);
}

/* Remembered, because a few names make up most of a trace. */
const char *json_quoted(const char *text)
{
	static GHashTable *known;
	g_autofree char *plain = nullptr;
	const char *found;
	GString *quoted;

	known = known ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	found = g_hash_table_lookup(known, text);
	if (found)
		return found;
	json_auto_t *value = json_string(text);

	plain = json_dumps(value, JSON_ENCODE_ANY);
	quoted = g_string_new(plain);
	g_string_replace(quoted, "<", "\\u003c", 0);
	if (g_hash_table_size(known) == MAX_KNOWN_TEXTS)
		g_hash_table_remove_all(known);
	g_hash_table_insert(known, g_strdup(text), quoted->str);
	return g_string_free(quoted, false);
}
