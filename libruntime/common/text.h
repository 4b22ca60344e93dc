/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Text files, as editors save them. */
#ifndef TEXT_H
#define TEXT_H

#include <string.h>

/* The bytes of UTF-8's byte order mark at its start; 0 without one. */
static inline size_t byte_order_mark_size(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";

	return strncmp(text, mark, strlen(mark)) ? 0 : strlen(mark);
}

/*
 * Cuts off the next line, however it ends, and returns it without any # comment. At last @rest is
 * NULL.
 */
static inline char *take_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	*rest = *end ? end + 1 + !strncmp(end, "\r\n", 2) : nullptr;
	*end = '\0';
	return strsep(&line, "#");
}

#endif
