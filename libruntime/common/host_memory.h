/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The program's own memory, through pointers that may be bad. */
#ifndef HOST_MEMORY_H
#define HOST_MEMORY_H

#include <stddef.h>
#include <stdint.h>

enum doubt { DOUBT_TO = 1, DOUBT_FROM = 2 };

/*
 * Like memmove(). False, and no crash, if a range that @doubts names is not there. The thread's
 * stack and the heap below the break are taken on trust.
 */
bool host_memory_copy(void *to, const void *from, size_t size, unsigned int doubts);
bool host_memory_fill(void *to, int value, size_t size);
/* As much of the string at @address as is there, and fits. */
void host_memory_read_text(char *text, size_t size, uintptr_t address);
/* Faults the pages in. After a failure, errno is EINVAL if the memory may still be usable. */
bool host_memory_probe(const void *memory, size_t size, bool write);
/* Pages that a thread has probed are trusted until it calls this. */
void host_memory_forget(void);

#endif
