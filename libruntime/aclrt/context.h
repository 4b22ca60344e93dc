/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef CONTEXT_H
#define CONTEXT_H

#include "device.h"

struct context {
	struct object object;
	struct device *device;
	aclrtStream default_stream;
};

/* The context is borrowed from its handle, until context_destroy(). */
aclError context_create(struct device *device, struct context **context);
/* Destroys its streams too, after their work if @wait. */
void context_destroy(struct context *context, bool wait);
void context_make_current(const struct context *context);

/* The calling thread's, with a reference. */
aclError context_get_current(struct context **context);

/* Declares @name as the current context, or returns the error for having none. */
#define USE_CONTEXT(name)                    \
	HELD struct context *name = nullptr; \
	TRY(context_get_current(&name))

#endif
