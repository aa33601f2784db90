/* The float32 search for AVX-512: sixteen pairs to a vector. */
#if defined(__x86_64__)
#include <immintrin.h>

#define SCREEN(name) tsir_avx512_##name
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl")))
#define LANES 16

#define lesser(a, b) _mm512_min_ps(a, b)
#define lesser_cost(a, b) (vec) _mm512_min_epi32((__m512i)(a), (__m512i)(b))
#define greater(a, b) _mm512_max_ps(a, b)
#define add_product(sum, a, b) _mm512_fmadd_ps(a, b, sum)
#define lanes_below(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#define load_first(v, from, count) _mm512_mask_loadu_ps(v, (1u << (count)) - 1, from)
#define ZIP(i)                                                                               \
    _mm512_setr_epi32(i, i + 16, i + 1, i + 17, i + 2, i + 18, i + 3, i + 19, i + 4, i + 20, \
                      i + 5, i + 21, i + 6, i + 22, i + 7, i + 23)
#define zip_low(a, b) _mm512_permutex2var_ps(a, ZIP(0), b)
#define zip_high(a, b) _mm512_permutex2var_ps(a, ZIP(8), b)

#include "../screen.c"
#endif
