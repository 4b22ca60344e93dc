/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef DESCRIPTOR_H
#define DESCRIPTOR_H

#include <unistd.h>

static inline void close_variable(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/* A file descriptor, or -1, that is closed at the end of the scope. */
#define DESCRIPTOR [[gnu::cleanup(close_variable)]] int

#endif
