/* The float32 search for AVX2: eight pairs to a vector. */
#if defined(__x86_64__)
#include <immintrin.h>

#define SCREEN(name) tsir_avx2_##name
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8

#define lesser(a, b) _mm256_min_ps(a, b)
#define lesser_cost(a, b) (vec) _mm256_min_epi32((__m256i)(a), (__m256i)(b))
#define greater(a, b) _mm256_max_ps(a, b)
#define add_product(sum, a, b) _mm256_fmadd_ps(a, b, sum)
#define lanes_below(a, b) _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ))
#define FIRST(count) \
    _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
#define load_first(v, from, count) \
    _mm256_blendv_ps(v, _mm256_maskload_ps(from, FIRST(count)), (__m256)FIRST(count))
#define ZIP(a, b, halves) \
    _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), halves)
#define zip_low(a, b) ZIP(a, b, 0x20)
#define zip_high(a, b) ZIP(a, b, 0x31)

#include "../screen.c"
#endif
