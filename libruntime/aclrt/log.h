/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The log: on stdout or in a file if the environment asks for that, and else errors on stderr. */
#ifndef LOG_H
#define LOG_H

#include <stdatomic.h>

#include "error.h"

/* An aclLogLevel, or 4 for none. */
extern atomic_int log_level;

/* Reads the environment, at load and at each aclInit(). */
void log_configure(void);
bool log_is_configured(void);
[[gnu::format(printf, 5, 6)]] void log_write(aclLogLevel level, const char *function,
					     const char *file, uint32_t line, const char *format,
					     ...);

#define LOG(level, ...)                                                                       \
	do {                                                                                  \
		if ((int)(level) >= log_level)                                                \
			log_write(level, current_call, __FILE_NAME__, __LINE__, __VA_ARGS__); \
	} while (0)

struct log_time {
	char text[48];
};

/* Now, as the toolkit writes it. */
struct log_time log_time(void);

/* A variable that holds a digit up to @last. If it is unset, or after a complaint, -1. */
int read_digit_variable(const char *name, int last);

#endif
