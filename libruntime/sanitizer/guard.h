/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The host's own accesses of pinned and unified memory. A page is protected in the program's
 * mapping while work that uses it has not been waited for. The device has another mapping.
 */
#ifndef GUARD_H
#define GUARD_H

#include "allocation.h"

/* Each does nothing for other memory. */
void guard_add(struct allocation *allocation, const struct footprint *footprint);
/* After the host has learnt of more. */
void guard_update(struct allocation *allocation);
void guard_release(struct allocation *allocation);

#endif
