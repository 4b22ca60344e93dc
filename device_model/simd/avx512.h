/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* AVX-512: thirty-two registers hold a 6 by 64 tile. */
#include <immintrin.h>

#define LANES 16
#define SIGN_BITS(mask) _mm512_movepi32_mask((__m512i)(mask))
#define SMALLER _mm512_min_ps
#define LARGER _mm512_max_ps
#include "lanes.h"

#define PANEL_VECTORS 4
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 17, 19, 21, 23, 25, 27, 29, 31
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31

#define multiply_add(a, b, c) _mm512_fmadd_ps(a, b, c)
#define square_root(value) _mm512_sqrt_ps(value)
#define stream_floats(address, value) _mm512_stream_ps(address, value)
#define end_streaming() _mm_sfence()
#define WIDEN_BYTES(address) _mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)(address)))
#define widen_halves(halves) ((vword)_mm512_cvtepu16_epi32((__m256i)(halves)))
#define half_to_float(half) _mm512_cvtph_ps((__m256i)(half))
#define float_to_half(value) ((vhalf)_mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT))
