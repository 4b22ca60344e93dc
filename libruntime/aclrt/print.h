/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PRINT_H
#define PRINT_H

#include "ring.h"

/* Writes to stdout what the stream's kernels have printed. */
void print_kernel_output(struct ring *ring);

#endif
