/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef KERNELS_ATTENTION_H
#define KERNELS_ATTENTION_H

#include <vdavinci/attention.h>

#define ATTENTION_FLOATS (200 * 1024)

#endif
