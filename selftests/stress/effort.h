/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef SELFTESTS_EFFORT_H
#define SELFTESTS_EFFORT_H

#include "selftests/common/backends.h"

#define STRESS_TIMEOUT 3600

/* make check runs each test briefly, and make check-stress in full. */
static inline int effort(int brief, int full)
{
	return getenv("FULL_STRESS") ? full : brief;
}

#endif
