/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Where in the program something was asked for. Sites are kept for good, each one once. */
#ifndef SITE_H
#define SITE_H

#include <jansson.h>
#include <stdint.h>

#define SITE_FRAMES 3

struct site {
	const char *call;
	uintptr_t native[SITE_FRAMES]; /* innermost first, and then zeros */
	struct script_frame {
		const char *file;
		uint64_t line;
	} script[SITE_FRAMES];
};

/* Neither is for a thread that holds the sanitizer's lock. The second is for a signal handler. */
const struct site *site_of_call(void);
const struct site *site_of_fault(uintptr_t pc);

/* An array of objects, each with some of "function", "file", "line" and "module". */
json_t *site_frames(const struct site *site);

/* python.c. It may wait for the interpreter's lock. */
void python_frames(struct script_frame frames[static SITE_FRAMES]);
/* An address in the interpreter, or NULL if the process has none. */
const void *python_code(void);

/* A lasting copy, which is the same pointer for the same text. */
const char *intern_text(const char *text);

#endif
