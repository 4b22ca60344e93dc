/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the scalar unit does in a few instructions, and expf(). For whole tiles, use vd_map(). */
#ifndef VDAVINCI_MATH_H
#define VDAVINCI_MATH_H

#include <vdavinci/kernel.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)

#define ceilf(x) __builtin_ceilf(x)
#define copysignf(x, y) __builtin_copysignf(x, y)
#define fabs(x) __builtin_fabs(x)
#define fabsf(x) __builtin_fabsf(x)
#define floorf(x) __builtin_floorf(x)
#define fma(x, y, z) __builtin_fma(x, y, z)
#define fmaf(x, y, z) __builtin_fmaf(x, y, z)
#define fmax(x, y) __builtin_fmax(x, y)
#define fmaxf(x, y) __builtin_fmaxf(x, y)
#define fmin(x, y) __builtin_fmin(x, y)
#define fminf(x, y) __builtin_fminf(x, y)
#define roundf(x) __builtin_roundf(x)
#define sqrt(x) __builtin_sqrt(x)
#define sqrtf(x) __builtin_sqrtf(x)
#define truncf(x) __builtin_truncf(x)

#ifdef __cplusplus
extern "C" {
#endif

float expf(float x);

#ifdef __cplusplus
}
#endif

#endif
