/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * An assertion for where the harness's cannot serve: in a fuzzer, or in a process that a test
 * forks.
 */
#ifndef SELFTESTS_INSIST_H
#define SELFTESTS_INSIST_H

#include <stdio.h>
#include <stdlib.h>

#define INSIST(condition)                                                                         \
	do {                                                                                      \
		if (!(condition)) {                                                               \
			fprintf(stderr, "# %s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                                  \
		}                                                                                 \
	} while (0)

#endif
