/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* AVX-512: thirty-two registers hold a 6 by 64 tile. */
#include <immintrin.h>

#define LANES 16
#define SIGN_BITS(mask) _mm512_movepi32_mask((__m512i)(mask))
#define SMALLER _mm512_min_ps
#define LARGER _mm512_max_ps
#include "lanes.h"

#define PANEL_VECTORS 4

#define multiply_add(a, b, c) _mm512_fmadd_ps(a, b, c)
#define ROUND_TO_EVEN(value) \
	_mm512_roundscale_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define square_root(value) _mm512_sqrt_ps(value)
#define stream_floats(address, value) _mm512_stream_ps(address, value)
#define end_streaming() _mm_sfence()
#define WIDEN_BYTES(address) _mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)(address)))
#define widen_halves(halves) ((vword)_mm512_cvtepu16_epi32((__m256i)(halves)))
#define half_to_float(half) _mm512_cvtph_ps((__m256i)(half))
#define float_to_half(value) ((vhalf)_mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT))
