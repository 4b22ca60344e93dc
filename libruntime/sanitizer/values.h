/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Which bytes of device and local memory hold a value that something wrote. The host's all do. */
#ifndef VALUES_H
#define VALUES_H

#include "box.h"

/* Local memories have addresses from here on, as the sanitizer sees them. */
#define DEVICE_ADDRESS_LIMIT (1ULL << 48)

void values_set(uint64_t address, uint64_t size, bool written);
void values_write(const struct box *box);
/* A byte that nothing wrote, or NOWHERE. */
uint64_t values_find_unwritten(const struct box *box);
/* For two operands of one shape. A converted element is unwritten if any byte of it was. */
void values_copy(const struct operand *to, const struct operand *from);

/* For a scalar: a bit for each of its bytes that is unwritten. */
uint8_t values_load(uint64_t address, uint64_t size);
void values_store(uint64_t address, uint64_t size, uint8_t unwritten_bytes);

#endif
