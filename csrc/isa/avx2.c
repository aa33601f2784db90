/* The kernels for AVX2: four pairs to a vector. vector.h says what each definition is for. */
#if defined(__x86_64__)
#include <immintrin.h>

#define KERNELS tsir_avx2
#define SCREEN(name) tsir_avx2_##name
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 4

#define lesser(a, b) _mm256_min_pd(a, b)
#define greater(a, b) _mm256_max_pd(a, b)
#define root(a) _mm256_sqrt_pd(a)
#define add_product(sum, a, b) _mm256_fmadd_pd(a, b, sum)
#define lanes_below(a, b) _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ))
#define FIRST(count) _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3))
#define load_first(v, from, count) \
    _mm256_blendv_pd(v, _mm256_maskload_pd(from, FIRST(count)), (__m256d)FIRST(count))
#define zip_low(a, b) _mm256_permute4x64_pd(_mm256_permute2f128_pd(a, b, 0x20), 0xd8)
#define zip_high(a, b) _mm256_permute4x64_pd(_mm256_permute2f128_pd(a, b, 0x31), 0xd8)

#include "../kernels.c"
#endif
