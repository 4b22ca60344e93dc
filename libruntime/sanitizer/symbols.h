/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef SYMBOLS_H
#define SYMBOLS_H

#include <jansson.h>
#include <stdint.h>

/* The frame of the code at @pc, after one for each function that is inlined there. */
void add_native_frames(json_t *frames, uintptr_t pc);

#endif
