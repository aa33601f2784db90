/* Choose kernels at run time, so that one build serves every CPU of its architecture. */
#include <stdbool.h>
#include <string.h>

#include "tsir.h"

extern const tsir_kernels tsir_avx512, tsir_avx2, tsir_neon, tsir_plain;

#if defined(__x86_64__)
#include <cpuid.h>

/* The registers that the operating system must save, as bits of XCR0. */
enum { YMM = 0x06, ZMM = 0xe6 };

/* Whether these features of CPUID's leaves 1 and 7 can be used.
 * Not __builtin_cpu_supports: under Zig, which builds for Windows, it always says no. */
static bool usable(unsigned registers, unsigned leaf1, unsigned leaf7)
{
    unsigned a, b, c, d;
    leaf1 |= bit_OSXSAVE; /* without which xgetbv is illegal */
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & leaf1) != leaf1)
        return false;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & leaf7) != leaf7)
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & registers) == registers;
}
#endif

const tsir_kernels *tsir_kernels_for(const char *instruction_set)
{
#if defined(__x86_64__)
    if (!strcmp(instruction_set, "avx512"))
        return usable(ZMM, 0, bit_AVX512F | bit_AVX512BW | bit_AVX512VL) ? &tsir_avx512 : NULL;
    if (!strcmp(instruction_set, "avx2"))
        return usable(YMM, bit_FMA, bit_AVX2) ? &tsir_avx2 : NULL;
#elif defined(__aarch64__)
    if (!strcmp(instruction_set, "neon"))
        return &tsir_neon;
#endif
    return strcmp(instruction_set, "plain") ? NULL : &tsir_plain;
}
