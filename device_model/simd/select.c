// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Picks a SIMD level. This file is built without SIMD flags. */
#include "simd.h"

/* Best first. The module leaves AVX-512 out, since the VM cannot test it. */
static const struct vd_simd *const levels[] = {
#if defined(__x86_64__) && !defined(__KERNEL__)
	&vd_simd_avx512_bf16,
	&vd_simd_avx512,
#endif
#ifdef __x86_64__
	&vd_simd_avx2,
#endif
	&vd_simd_baseline,
};

const char vd_simd_names[] = "a level that this CPU runs: "
#ifndef __KERNEL__
			     "avx512_bf16, avx512, "
#endif
			     "avx2 or baseline";

const struct vd_simd *vd_simd_find(const char *name)
{
	u32 features = vd_host_cpu_features();

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (!(levels[i]->features & ~features) &&
		    (!name || !strcasecmp(name, levels[i]->name)))
			return levels[i];
	}
	return NULL;
}
