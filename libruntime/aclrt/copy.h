/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Copies and fills, by whichever way their memory allows. */
#ifndef COPY_H
#define COPY_H

#include "region.h"
#include "stream.h"

struct copy {
	void *dst;
	const void *src;
	size_t width; /* not zero */
	size_t height; /* likewise */
	size_t dst_pitch; /* ignored for one row */
	size_t src_pitch;
	bool fills; /* with @value; there is no source */
	uint8_t value;
	bool polls; /* for a stream, and is no access of the program's */
};

/* On the calling thread. */
aclError copy_now(const struct copy *copy);
/* @kind has to agree with the pointers. */
aclError copy_in_order(struct stream *stream, const struct copy *copy, aclrtMemcpyKind kind);

#endif
