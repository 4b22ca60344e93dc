/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* No include guard: as in any C library, each inclusion follows NDEBUG. */
#include <stdio.h>
#include <vdavinci/kernel.h>

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition)                                                                        \
	((condition) ? (void)0 :                                                                 \
		       (printf("%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #condition), \
			vd_trap()))
#endif
