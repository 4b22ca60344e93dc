/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Device addresses. They come out of PROT_NONE reservations, so no host pointer can equal one and
 * a host access faults. Each is followed by a gap, and is not used again soon. Thread-safe.
 */
#ifndef ADDRESS_H
#define ADDRESS_H

#include <stddef.h>
#include <stdint.h>

#define ADDRESS_GAP ((size_t)64 << 10)

/* 0 if the process has no address space left. */
uintptr_t address_take(size_t size);
void address_give_back(uintptr_t address);
/* Whether it is in a reservation, allocated or not. */
bool address_is_reserved(uintptr_t address);

#endif
