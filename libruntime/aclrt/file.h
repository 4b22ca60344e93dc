/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef FILE_H
#define FILE_H

#include "error.h"

/* Reads a regular file into memory that the caller frees. A NUL follows the contents. */
aclError file_read(const char *path, size_t limit, char **contents, size_t *size);

#endif
