/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_STRING_H
#define VDAVINCI_STRING_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These three use the transfer unit, for any size and any memory. */
void *memcpy(void *dst, const void *src, size_t size);
void *memmove(void *dst, const void *src, size_t size);
void *memset(void *dst, int value, size_t size);

int memcmp(const void *left, const void *right, size_t size);
size_t strlen(const char *text);

#ifdef __cplusplus
}
#endif

#endif
