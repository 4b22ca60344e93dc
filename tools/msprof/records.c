// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reads the files of records, whose processes may have died, and trusts nothing in them. */
#include <errno.h>
#include <string.h>

#include "report.h"

static int by_name(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *find_record_files(const char *folder)
{
	g_autoptr(GError) error = nullptr;
	g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	if (!entries)
		tool_fail("%s", error->message);
	for (const char *name; (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, nullptr);

		if (g_str_has_suffix(name, PROFILE_SUFFIX) &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR))
			g_ptr_array_add(paths, g_steal_pointer(&path));
	}
	g_ptr_array_sort(paths, by_name);
	return paths;
}

static FILE *open_records(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		tool_fail("cannot read %s: %s", path, strerror(errno));
	return file;
}

bool read_header(const char *path, struct profile_header *header)
{
	FILE *file = open_records(path);
	bool valid = fread(header, sizeof(*header), 1, file) &&
		     !memcmp(header->magic, PROFILE_MAGIC, sizeof(header->magic));

	fclose(file);
	header->program[sizeof(header->program) - 1] = '\0';
	return valid;
}

static bool parse(const char *bytes, size_t room, uint64_t origin_ns, struct event *event)
{
	struct profile_record *record = &event->record;
	size_t fixed = sizeof(*record) + (record->type == RECORD_TASK ? sizeof(*event->task) : 0);
	const char *end = bytes + record->size;

	if (record->size > room || record->size % sizeof(uint64_t) || record->size < fixed + 2 ||
	    record->type >= RECORD_TYPES || record->device >= VDAVINCI_MAX_DEVICES || end[-1])
		return false;
	event->task = record->type == RECORD_TASK ? (const void *)(bytes + sizeof(*record)) :
						    nullptr;
	event->name = bytes + fixed;
	event->detail = event->name + strlen(event->name) + 1;
	record->start_ns -= min(record->start_ns, origin_ns);
	record->end_ns = max(record->end_ns - min(record->end_ns, origin_ns), record->start_ns);
	return event->detail < end;
}

static void visit_as_utf8(struct event event, void (*visit)(const struct event *event))
{
	g_autofree char *name = g_utf8_validate(event.name, -1, nullptr) ?
					nullptr :
					g_utf8_make_valid(event.name, -1);
	g_autofree char *detail = g_utf8_validate(event.detail, -1, nullptr) ?
					  nullptr :
					  g_utf8_make_valid(event.detail, -1);

	event.name = name ?: event.name;
	event.detail = detail ?: event.detail;
	visit(&event);
}

uint64_t read_records(const char *path, const struct process *process, uint64_t origin_ns,
		      void (*visit)(const struct event *event))
{
	static alignas(uint64_t) char chunk[PROFILE_CHUNK_SIZE];
	FILE *file = open_records(path);
	struct event event = { process };
	uint64_t corrupt = 0;

	if (fseek(file, PROFILE_HEADER_SIZE, SEEK_SET))
		tool_fail("cannot read %s: %s", path, strerror(errno));
	while (!feof(file) && !ferror(file)) {
		size_t size = fread(chunk, 1, sizeof(chunk), file);

		for (size_t at = 0; at + sizeof(event.record) <= size; at += event.record.size) {
			memcpy(&event.record, chunk + at, sizeof(event.record));
			if (!parse(chunk + at, size - at, origin_ns, &event)) {
				corrupt += !!event.record.size;
				break;
			}
			visit_as_utf8(event, visit);
		}
	}
	if (ferror(file))
		tool_fail("cannot read %s", path);
	fclose(file);
	return corrupt;
}
