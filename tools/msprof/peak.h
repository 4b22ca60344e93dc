/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What this host can do at best. */
#ifndef PEAK_H
#define PEAK_H

#include <stdint.h>

struct peak {
	double gflops; /* in binary32 */
	double gb_per_second; /* read and written, beyond the caches */
	bool disturbed; /* others had the CPUs for a part of the measurement */
};

enum peak_level { PEAK_BASELINE, PEAK_AVX2, PEAK_AVX512 };

/* The CPU must have the level. */
struct peak measure_peak(enum peak_level level, uint32_t threads);

/* kept_peak.c. For a device of that level and size: from the user's cache, or else measured. */
struct peak host_peak(const char *simd, uint32_t workers);

#endif
