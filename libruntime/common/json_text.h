/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef JSON_TEXT_H
#define JSON_TEXT_H

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A string of any bytes: unless they are UTF-8, those beyond ASCII become ?. NULL for NULL. */
static inline json_t *json_text(const char *text)
{
	json_t *value = json_string(text);
	char *copy = value || !text ? nullptr : strdup(text);

	for (char *letter = copy; letter && *letter; letter++)
		*letter = *letter & 0x80 ? '?' : *letter;
	value = value ?: json_string(copy);
	free(copy);
	return value;
}

#endif
