/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What this host can do at best, measured now. */
#ifndef PEAK_H
#define PEAK_H

#include <stdint.h>

struct peak {
	double gflops; /* in binary32 */
	double gb_per_second; /* read and written, beyond the caches */
};

struct peak measure_peak(const char *simd, uint32_t threads);

#endif
