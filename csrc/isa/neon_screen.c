/* The float32 search for NEON: four pairs to a vector. */
#if defined(__aarch64__)
#include <arm_neon.h>

#define SCREEN(name) tsir_neon_##name
#define TARGET
#define LANES 4

#define lesser(a, b) vminq_f32(a, b)
#define greater(a, b) vmaxq_f32(a, b)
#define add_product(sum, a, b) vfmaq_f32(sum, a, b)
#define lanes_below(a, b) vaddvq_u32(vcltq_f32(a, b) & (uint32x4_t){1, 2, 4, 8})
#define zip_low(a, b) vzip1q_f32(a, b)
#define zip_high(a, b) vzip2q_f32(a, b)

#include "../screen.c"
#endif
