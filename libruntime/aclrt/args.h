/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ARGS_H
#define ARGS_H

#include "binary.h"

/* Frees the argument lists that were made for its kernels. */
void args_release_binary(const struct binary *binary);

#endif
