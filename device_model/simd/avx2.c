// SPDX-License-Identifier: GPL-2.0 OR MIT
/* AVX2, FMA and F16C: sixteen registers hold a 6 by 16 tile. */
#include <immintrin.h>

#define LANES 8
/* Left to itself, the kernel's compiler blends bytes. */
#define BLEND _mm256_blendv_ps
#define UNORDERED(a, b) _mm256_cmp_ps(a, b, _CMP_UNORD_Q)
#define SIGN_BITS(mask) _mm256_movemask_ps((__m256)(mask))
#define SMALLER _mm256_min_ps
#define LARGER _mm256_max_ps
#include "lanes.h"

#define LEVEL vd_simd_avx2
#define LEVEL_NAME "avx2"
#define LEVEL_FEATURES VD_CPU_AVX2
#define PANEL_VECTORS 2
#define PACKED_PAIRS 0
#define INTEGER_GROUP 2

#define multiply_add(a, b, c) _mm256_fmadd_ps(a, b, c)
#define ROUND_TO_EVEN(value) _mm256_round_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define square_root(value) _mm256_sqrt_ps(value)
#define stream_floats(address, value) _mm256_stream_ps(address, value)
#define end_streaming() _mm_sfence()
#define WIDEN_BYTES(address) _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)(address)))
#define NARROW_TO_BYTES(address, words)                                                           \
	({                                                                                        \
		__m128i halves = _mm_packus_epi32(_mm256_castsi256_si128((__m256i)(words)),       \
						  _mm256_extracti128_si256((__m256i)(words), 1)); \
		_mm_storel_epi64((__m128i *)(address), _mm_packus_epi16(halves, halves));         \
	})
#define widen_halves(halves) ((vword)_mm256_cvtepu16_epi32((__m128i)(halves)))
#define half_to_float(half) _mm256_cvtph_ps((__m128i)(half))
#define float_to_half(value) ((vhalf)_mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT))

/* The tile leaves one register for the products. A compiler wants two, and spills a sum. */
static __always_inline vword add_integer_products(vword a, vword b, vword sum)
{
	vword products;

	asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
	    : "+x"(sum), "=&x"(products)
	    : "x"(a), "x"(b));
	return sum;
}

#include "routines.h"
