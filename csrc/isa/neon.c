/* The kernels for NEON: two pairs to a vector. vector.h says what each definition is for. */
#if defined(__aarch64__)
#include <arm_neon.h>

#define KERNELS tsir_neon
#define SCREEN(name) tsir_neon_##name
#define TARGET
#define LANES 2

#define lesser(a, b) vminq_f64(a, b)
#define greater(a, b) vmaxq_f64(a, b)
#define root(a) vsqrtq_f64(a)
#define add_product(sum, a, b) vfmaq_f64(sum, a, b)
#define lanes_below(a, b) vaddvq_u64(vcltq_f64(a, b) & (uint64x2_t){1, 2})
#define zip_low(a, b) vzip1q_f64(a, b)
#define zip_high(a, b) vzip2q_f64(a, b)

#include "../kernels.c"
#endif
