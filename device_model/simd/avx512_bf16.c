// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The first instruction here is why the ISA takes BF16 in pairs, and flushes their denormals. */
#include "avx512.h"

#define LEVEL vd_simd_avx512_bf16
#define LEVEL_NAME "avx512_bf16"
#define LEVEL_FEATURES (VD_CPU_AVX2 | VD_CPU_AVX512 | VD_CPU_FAST_BF16)
#define PACKED_PAIRS 1
#define INTEGER_GROUP 4

#define add_pair_products(a, b, sum) _mm512_dpbf16_ps(sum, (__m512bh)(a), (__m512bh)(b))
#define add_integer_products(a, b, sum) \
	((vword)_mm512_dpbusd_epi32((__m512i)(sum), (__m512i)(b), (__m512i)(a)))

#include "routines.h"
