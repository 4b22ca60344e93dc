/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The peer for launches: a vector addition on PoCL. */
#ifndef BENCH_OPENCL_H
#define BENCH_OPENCL_H

#include <stddef.h>

/* Exits if PoCL is not installed. The result is the context of the two below. */
void *opencl_create(size_t elements);
void opencl_queue_add(void *opencl);
void opencl_finish(void *opencl);

#endif
