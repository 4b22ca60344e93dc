/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef CONTEXT_H
#define CONTEXT_H

#include "device.h"

#define SYS_PARAM_COUNT (ACL_OPT_STRONG_CONSISTENCY + 1)

struct context {
	struct object object;
	struct device *device;
	bool is_default;
	atomic_bool destroyed;
	uint32_t group; /* of its streams, on the device */
	aclrtStream default_stream;
	atomic_uchar options[SYS_PARAM_COUNT]; /* see options.c */

	atomic_bool may_stop; /* one of its streams has ACL_STOP_ON_FAILURE */
	struct failure *_Atomic failure; /* that stopped it; set once */
	atomic_bool failure_reported;
};

/* These need the lifecycle lock. The first gives a reference; the second abandons the work. */
aclError context_create(struct device *device, bool is_default, struct context **context);
void contexts_destroy(struct device *device);

/* Waits for its work and destroys it. Takes the lifecycle lock only after the wait. */
void context_finish(struct context *context);
void context_make_current(const struct context *context);
bool context_is_current(const struct context *context);

/* The calling thread's, with a reference. */
aclError context_get_current(struct context **context);

/* Declares @name as the current context, or returns the error for having none. */
#define USE_CONTEXT(name)                    \
	HELD struct context *name = nullptr; \
	TRY(context_get_current(&name))

#endif
