/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What a kernel's printf() puts in a log record: a series of items, unaligned. The device parses
 * the format, and the host turns the numbers into text.
 */
#ifndef DEVICE_PRINT_RECORD_H
#define DEVICE_PRINT_RECORD_H

#include <stdint.h>

/* Bit i of an item's flags stands for character i of this. */
#define PRINT_FLAGS "-+ #0"
#define PRINT_MAX_WIDTH 4096

struct print_item {
	uint64_t value; /* an integer, a double's bits, or for 's' the bytes of text that follow */
	int16_t width;
	int16_t precision; /* negative if there is none */
	uint8_t flags;
	char conversion;
	uint16_t pad;
};

#endif
