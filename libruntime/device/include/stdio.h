/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VDAVINCI_STDIO_H
#define VDAVINCI_STDIO_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The text reaches the program's stdout at the stream's next synchronise. %n and long double are
 * not supported, and end the output. Returns 0, or -1 for those: the host does the formatting, so
 * the length is not known here.
 */
int printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

#ifdef __cplusplus
}
#endif

#endif
