// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A finding as text, from its JSON, so that the two say the same. */
#include <stdarg.h>
#include <stdio.h>

#include "finding.h"
#include "internal.h"

#define TEXT(object, key) json_string_value(json_object_get(object, key))
#define NUMBER(object, key) json_integer_value(json_object_get(object, key))

[[gnu::format(printf, 2, 3)]] static void put(FILE *out, const char *format, ...)
{
	char text[2048];
	va_list arguments;

	va_start(arguments);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	make_printable(text);
	fputs(text, out);
}

static void print_frames(FILE *out, const json_t *owner)
{
	const json_t *frame;
	size_t index;

	fputc('\n', out);
	json_array_foreach(json_object_get(owner, "frames"), index, frame) {
		put(out, "      %s ", index ? "from" : "at");
		if (TEXT(frame, "file"))
			put(out, "%s:%lld", TEXT(frame, "file"), NUMBER(frame, "line"));
		else
			put(out, "%s", TEXT(frame, "module") ?: "an unknown place");
		if (TEXT(frame, "function"))
			put(out, ", in %s", TEXT(frame, "function"));
		fputc('\n', out);
	}
}

static void print_party(FILE *out, const json_t *party)
{
	const char *call = TEXT(party, "call"), *name = TEXT(party, "operator");

	put(out, "  %s", TEXT(party, "action"));
	if (call && json_object_get(party, "bytes"))
		put(out, " of %lld bytes", NUMBER(party, "bytes"));
	if (NUMBER(party, "runs") > 1)
		put(out, " in %lld runs", NUMBER(party, "runs"));
	if (TEXT(party, "address"))
		put(out, " at %s", TEXT(party, "address"));
	put(out, " by %s", call ?: "the host");
	if (name && call && strcmp(name, call) != 0)
		put(out, " (%s)", name);
	if (NUMBER(party, "stream"))
		put(out, ", on stream %lld of device %lld", NUMBER(party, "stream"),
		    NUMBER(party, "device"));
	print_frames(out, party);
	if (!TEXT(party, "kernel"))
		return;
	put(out, "      in block %lld of kernel %s", NUMBER(party, "block"), TEXT(party, "kernel"));
	if (TEXT(party, "kernel_line"))
		put(out, ", at %s", TEXT(party, "kernel_line"));
	fputc('\n', out);
}

void print_finding(const json_t *finding)
{
	const json_t *memory = json_object_get(finding, "memory"), *party;
	size_t index, size;
	char *text;
	FILE *out = checked(open_memstream(&text, &size));

	put(out, "npu-sanitize: finding %lld, %s: %s", NUMBER(finding, "number"),
	    TEXT(finding, "kind"), TEXT(finding, "summary"));
	fputc('\n', out);
	json_array_foreach(json_object_get(finding, "accesses"), index, party)
		print_party(out, party);
	if (memory) {
		put(out, "  That is byte %lld of %lld bytes of %s memory at %s, from %s",
		    NUMBER(memory, "offset"), NUMBER(memory, "size"), TEXT(memory, "kind"),
		    TEXT(memory, "address"), TEXT(memory, "call") ?: "a call");
		print_frames(out, memory);
	}
	fprintf(out, "  Fix: %s\n\n", TEXT(finding, "fix"));
	fclose(out);
	fputs(text, stderr);
	free(text);
}
