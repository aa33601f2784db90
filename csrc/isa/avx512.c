/* The kernels for AVX-512: eight pairs to a vector. vector.h says what each definition is for. */
#if defined(__x86_64__)
#include <immintrin.h>

#define KERNELS tsir_avx512
#define SCREEN(name) tsir_avx512_##name
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl")))
#define LANES 8

#define lesser(a, b) _mm512_min_pd(a, b)
#define lesser_cost(a, b) (vec) _mm512_min_epi64((__m512i)(a), (__m512i)(b))
#define greater(a, b) _mm512_max_pd(a, b)
#define root(a) _mm512_sqrt_pd(a)
#define add_product(sum, a, b) _mm512_fmadd_pd(a, b, sum)
#define lanes_below(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ)
#define load_first(v, from, count) _mm512_mask_loadu_pd(v, (1u << (count)) - 1, from)
#define zip_low(a, b) _mm512_permutex2var_pd(a, _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11), b)
#define zip_high(a, b) _mm512_permutex2var_pd(a, _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15), b)

#include "../kernels.c"
#endif
