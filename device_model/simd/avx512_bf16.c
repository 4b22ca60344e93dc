// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The first instruction here is why the ISA takes BF16 in pairs, and flushes their denormals. */
#include "avx512.h"

#define LEVEL vd_simd_avx512_bf16
#define LEVEL_NAME "avx512_bf16"
#define LEVEL_FEATURES (VD_CPU_AVX2 | VD_CPU_AVX512 | VD_CPU_FAST_BF16)
#define PACKED_PAIRS 1
#define INTEGER_GROUP 4

#define add_pair_products(a, b, sum) _mm512_dpbf16_ps(sum, (__m512bh)(a), (__m512bh)(b))

/* Around the intrinsic, a compiler copies each sum to another register and back. */
static __always_inline vword add_integer_products(vword a, vword b, vword sum)
{
	asm("vpdpbusd %1, %2, %0" : "+v"(sum) : "v"(a), "v"(b));
	return sum;
}

#include "routines.h"
