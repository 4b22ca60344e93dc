/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What atc says. Text from a model or a file never drives the terminal. */
#ifndef REPORT_H
#define REPORT_H

#include <glib.h>

#include "libruntime/common/util.h"

#define BAD_OPTION "E10001"
#define BAD_FILE "E13000"
#define BAD_MODEL "E16005"
#define BAD_SCALE "E16006"
#define UNSUPPORTED_NODE "E19010"
#define INTERNAL_ERROR "E19999"

#define PRINTS(position) [[gnu::format(printf, position, (position) + 1)]]

PRINTS(1) void say(const char *format, ...);
PRINTS(1) void warn(const char *format, ...);
/* Says how far a stage is, once it has been silent for a second. */
void progress(const char *stage, size_t done, size_t total);

/* An error, for when more are to follow. */
PRINTS(3) void complain(const char *tag, const char *solution, const char *format, ...);
[[noreturn]] void give_up(void);
#define fail(...) (complain(__VA_ARGS__), give_up())

/* Zeroed memory that lasts as long as the program. */
[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size);
#define NEW(type, count) ((type *)allocate(count, sizeof(type)))
PRINTS(1) char *text_of(const char *format, ...);

#define FOR_EACH(type, item, array)                                                \
	for (type **item##_at = (type **)(array)->pdata, *item;                    \
	     (array)->len && item##_at < (type **)(array)->pdata + (array)->len && \
	     (item = *item##_at, true);                                            \
	     item##_at++)

#endif
