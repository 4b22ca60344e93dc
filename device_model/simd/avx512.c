// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "avx512.h"

#define LEVEL vd_simd_avx512
#define LEVEL_NAME "avx512"
#define LEVEL_FEATURES (VD_CPU_AVX2 | VD_CPU_AVX512)
#define PACKED_PAIRS 0
#define INTEGER_GROUP 2

#define add_integer_products(a, b, sum) \
	((sum) + (vword)_mm512_madd_epi16((__m512i)(a), (__m512i)(b)))

#include "routines.h"
