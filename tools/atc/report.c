// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "report.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHUNK_SIZE ((size_t)1 << 20)

static uint64_t last_line_ns;

static void print_line(FILE *out, const char *prefix, const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);

	make_printable(text);
	fprintf(out, "[ATC] %s%s\n", prefix, text);
	fflush(out);
	last_line_ns = monotonic_ns();
}

#define PRINT_LINE(out, prefix)                     \
	va_list arguments;                          \
	va_start(arguments);                        \
	print_line(out, prefix, format, arguments); \
	va_end(arguments)

void say(const char *format, ...)
{
	PRINT_LINE(stdout, "");
}

void warn(const char *format, ...)
{
	PRINT_LINE(stderr, "warning: ");
}

void progress(const char *stage, size_t done, size_t total)
{
	last_line_ns = last_line_ns ?: monotonic_ns();
	if (monotonic_ns() - last_line_ns > NSEC_PER_SEC)
		say("  %s: %zu of %zu", stage, done, total);
}

void complain(const char *tag, const char *solution, const char *format, ...)
{
	g_autofree char *prefix = g_strconcat(tag, ": ", nullptr), *text = g_strdup(solution);

	PRINT_LINE(stderr, prefix);
	if (text) {
		make_printable(text);
		fprintf(stderr, "        Solution: %s\n", text);
	}
}

void give_up(void)
{
	fputs("ATC run failed\n", stderr);
	exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
	/* Listed, so that they stay reachable. */
	static GSList *chunks;
	static char *next;
	static size_t left;

	if (ckd_mul(&size, size, count))
		size = SIZE_MAX;
	if (size > CHUNK_SIZE / 16) {
		chunks = g_slist_prepend(chunks, g_try_malloc0(size));
		if (!chunks->data)
			fail(BAD_MODEL, "Free some memory, or convert a smaller model.",
			     "there is no memory for %zu bytes", size);
		return chunks->data;
	}
	size = ALIGN(size + 1, alignof(max_align_t));
	if (!next || size > left) {
		next = g_malloc0(CHUNK_SIZE);
		chunks = g_slist_prepend(chunks, next);
		left = CHUNK_SIZE;
	}
	left -= size;
	return next + left;
}

char *text_of(const char *format, ...)
{
	g_autofree char *text = nullptr;
	va_list arguments;

	va_start(arguments);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return memcpy(NEW(char, strlen(text) + 1), text, strlen(text));
}
