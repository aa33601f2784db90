/* What the C tests share: seeded inputs in buffers of the exact size, and the tally. */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tsir.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PICK(array) (array)[between(0, COUNT(array) - 1)]

/* No spare byte, so that AddressSanitizer sees any step past the end. */
#define NEW(type, count) ((type *)malloc((size_t)(count) * sizeof(type)))
#define ZEROS(count) ((double *)calloc((size_t)(count), sizeof(double)))

static int passed, failed;
static char context[200];

#define DESCRIBE(...) snprintf(context, sizeof context, __VA_ARGS__)

static void check(bool ok, const char *instruction_set, const char *claim)
{
    passed += ok;
    if (!ok && ++failed <= 20)
        printf("FAILED on %s: %s (%s)\n", instruction_set, claim, context);
}

static void *sleep_and_raise(void *flag)
{
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
    *(volatile int *)flag = 1;
    return NULL;
}

/* From a thread, as Python does it. Windows has no timer signal. */
static inline void raise_soon(volatile int *flag)
{
    pthread_t thread;
    pthread_create(&thread, NULL, sleep_and_raise, (void *)flag);
    pthread_detach(thread);
}

static uint64_t seed;

/* SplitMix64, because rand() differs from one C library to the next. */
static uint64_t random_bits(void)
{
    uint64_t z = seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static int between(int least, int most)
{
    return least + (int)(random_bits() % (uint64_t)(most - least + 1));
}

static double noise(void)
{
    return (double)(random_bits() >> 11) * 0x1p-52 - 1;
}

typedef enum {
    NOISE,     /* bounds are loose, so most pairs are measured */
    WALK,      /* bounds are tight, so most pairs are pruned */
    SPIKES,    /* whole numbers, mostly 0: paths and neighbours tie */
    CONSTANT,  /* a bound equals its distance but for rounding */
    PULSE,     /* the best path runs along the edge of the band */
    SUBNORMAL, /* squares underflow, where a relative margin is no margin */
    SHAPES
} shape;

static void fill(double *x, int64_t length, shape shape)
{
    double level = shape == CONSTANT ? between(-3, 3) * 0.1 : noise();
    int edge = between(0, (int)length - 1);
    for (int64_t t = 0; t < length; t++)
        switch (shape) {
        case WALK:
            x[t] = level += 0.3 * noise();
            break;
        case SPIKES:
            x[t] = between(0, 5) ? 0 : between(1, 2);
            break;
        case CONSTANT:
            x[t] = level;
            break;
        case PULSE:
            x[t] = (t >= edge && t < edge + 4) + 0.01 * noise();
            break;
        case SUBNORMAL:
            x[t] = 1e-161 * noise();
            break;
        default:
            x[t] = noise();
        }
}

/* Series are stored last to first, so that a kernel has to follow `starts`. */
static tsir_collection new_collection(int count, int channels, int shortest, int longest,
                                      shape shape)
{
    int64_t *starts = NEW(int64_t, count), *lengths = NEW(int64_t, count), size = 0;
    for (int i = count - 1; i >= 0; i--) {
        starts[i] = size;
        lengths[i] = between(shortest, longest);
        size += channels * lengths[i];
    }
    double *values = NEW(double, size);
    for (int i = 0; i < count; i++) {
        for (int channel = 0; channel < channels; channel++)
            fill(values + starts[i] + channel * lengths[i], lengths[i], shape);
        if (i > 0 && i < count - 1 && between(0, 5) == 0) { /* a duplicate */
            int twin = between(0, i - 1);
            starts[i] = starts[twin];
            lengths[i] = lengths[twin];
        }
    }
    return (tsir_collection){values, starts, lengths, count, channels};
}

static void free_collection(tsir_collection x)
{
    free((void *)x.values);
    free((void *)x.starts);
    free((void *)x.lengths);
}
