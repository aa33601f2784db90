/* Vector types, and the few operations that C's own operators do not give them.
 *
 * A `vec` holds LANES of type `real`, one for each pair of series. + - * work lane by lane.
 * `real` is double, but float in screen.c. The including file in isa/ supplies the rest:
 *
 *   lesser(a, b), greater(a, b)    the minimum and maximum, lane by lane
 *   root(a)                        the square root
 *   add_product(sum, a, b)         sum + a * b, which may or may not round the product
 *   lanes_below(a, b)              a bit for each lane in which a < b
 *   load_first(v, from, count)     optional: v, with its first `count` lanes loaded
 *   zip_low(a, b), zip_high(a, b)  the first and second halves of a0 b0 a1 b1 ...
 */
#undef NDEBUG /* Python's build flags would turn assert off. */
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if LANES == 1
typedef real vec;
#else
typedef real vec __attribute__((vector_size(LANES * sizeof(real))));
#endif

#define COUNT(array) (int64_t)(sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LANE(v, lane) (((real *)&(v))[lane])

/* Visit the lanes whose bits are set, of the first `count`. */
#define FOR_EACH_LANE(lane, bits, count)                                  \
    for (unsigned left_ = (bits) & ((1u << MIN(LANES, count)) - 1), lane; \
         left_ && (lane = (unsigned)__builtin_ctz(left_), true); left_ &= left_ - 1)

/* The minimum of values that are never negative. These order as integers do, so an instruction
 * set may hand this one to its integer units while the floating-point units are busy. */
#ifndef lesser_cost
#define lesser_cost lesser
#endif

#define FUNCTION static TARGET
/* Inlined for certain, so that constant arguments unroll its loops and drop its branches. */
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")

INLINE vec splat(double x)
{
    return (real)x - (vec){0};
}

INLINE vec load(const real *from)
{
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

/* Swap rows and columns: each round of zips moves one bit of the index from one to the other. */
INLINE void transpose(vec tile[LANES])
{
    UNROLLED for (int round = 1; round < LANES; round *= 2) {
        vec zipped[LANES];
        UNROLLED for (int k = 0; k < LANES; k++) {
            vec a = tile[k / 2], b = tile[k / 2 + LANES / 2];
            zipped[k] = k % 2 ? zip_high(a, b) : zip_low(a, b);
        }
        UNROLLED for (int k = 0; k < LANES; k++)
            tile[k] = zipped[k];
    }
}
