/* The C core's interface. build_ffi.py also reads this file as the cdef, less its # lines.
 *
 * The core holds no state and starts no threads. The caller owns every input and output;
 * that includes an index. Scratch memory lives for one call. A kernel polls `*stop`, and
 * returns early, with its output unfinished, once another thread has set it.
 *
 * The caller vouches for the input: series are not empty, values are finite and at most 1e100 in
 * size, the radius is at most two lengths, symbols run from 0 to 256, and k references
 * are left after any exclusion.
 */
#ifndef TSIR_H
#define TSIR_H
#include <stdint.h>

/* Series i is a row-major (channels, lengths[i]) array that begins at values + starts[i]. */
typedef struct {
    const double *values;
    const int64_t *starts;
    const int64_t *lengths;
    int64_t count;
    int64_t channels;
} tsir_collection;

typedef struct tsir_index tsir_index;

/* The kernels of one instruction set. Those that return an int give 1 if out of memory, else 0. */
typedef struct {
    int64_t lanes; /* pairs of series in one vector */

    /* Write DTW(queries[i], references[j]) to out[i * query_stride + j * reference_stride], for
     * each j in order[first .. last). If the two are the same collection, only the i up to j in
     * `order` are visited, and each distance is written on both sides of the diagonal. */
    int (*dtw_matrix)(const tsir_collection *queries, const tsir_collection *references,
                      int64_t radius, const int64_t *order, int64_t first, int64_t last,
                      double *out, int64_t query_stride, int64_t reference_stride,
                      const volatile int *stop);

    /* DTW of one (channels, n) and one (channels, m) series. Unless `path` is NULL, the warping
     * path fills its last `*steps` rows of n + m, each an (i, j). */
    int (*dtw_pair)(const double *q, int64_t n, const double *c, int64_t m, int64_t channels,
                    int64_t radius, double *distance, int64_t *path, int64_t *steps,
                    const volatile int *stop);

    /* DTW of x[p] and y[p], for each p. Unless `widths` is NULL, it gets each path's greatest
     * |i - j|. If `weights` is given too, each (i, j) of a path, from its end, adds weights[p] to
     * point j of y[p] in `mass`, and that times x[p][i] - y[p][j] in `pull`. These two are laid
     * out like y's values, so pairs that share a series of y add up.
     *
     * If y has twice x's channels, the second half weight the squared differences from the first,
     * and are not negative. That half of `pull` then gets weights[p] times the squared difference,
     * and `mass` is left alone. */
    int (*dtw_pairs)(const tsir_collection *x, const tsir_collection *y, int64_t radius,
                     double *distances, int64_t *widths, const double *weights, double *pull,
                     double *mass, const volatile int *stop);

    /* Append to `out`, for each channel of each series, its 1 + 2 * lag_count views of `points`
     * values. Lags are positive. Unless `length` is 0, they stretch by a series' length over it. */
    int (*views)(const tsir_collection *x, const int64_t *lags, int64_t lag_count, int64_t length,
                 int64_t points, int sorted, double *out, const volatile int *stop);

    /* Fill row i of the (queries, k) outputs with the k references nearest to query i, ties going
     * to the lowest index. Reference exclude[i] is passed over; -1 excludes none.
     * Unless `factors` is NULL, each distance is multiplied by its entry in that (queries,
     * references) array. A factor lies between 0 and 1e12, or is infinite to pass the pair over.
     * `distances` may be NULL, which is faster. `*screening` starts at 1, and is cleared once
     * float32 has failed on these series, so that the calls which share it stop trying. */
    int (*nearest)(const tsir_collection *queries, const tsir_collection *references,
                   int64_t radius, int64_t k, const int64_t *exclude, const double *factors,
                   int64_t *indices, double *distances, volatile int *screening,
                   const volatile int *stop);

    /* Prepare references of one length for sure_nearest, or return NULL if that cannot be done.
     * The index needs their `lengths` for as long as it lives. "plain" lacks these three. */
    tsir_index *(*new_index)(const tsir_collection *references, int64_t radius);
    void (*free_index)(tsir_index *index);

    /* The reference nearest to one query of their shape, or -1 if float32 cannot be sure of it.
     * Here alone any values will do: those out of range give -1. */
    int64_t (*sure_nearest)(const tsir_index *index, const double *query);

    /* Write the entropy of a[i] - b[j], summed over channels, to out[i * b_count + j]. `a` is a
     * row-major (a_count, channels, length) array of symbols and `b` a column-major one.
     * log2s[x] * unit is the logarithm of x, for x up to `length`. */
    int (*difference_entropies)(const int16_t *a, int64_t a_count, const int16_t *b,
                                int64_t b_count, int64_t channels, int64_t length,
                                const int64_t *log2s, double unit, double *out,
                                const volatile int *stop);

    /* Fill each row of the (rows, k) outputs with the lowest k values of that row, and their
     * columns, in order of value and then of column. At least k are not NaN. */
    void (*lowest)(const double *values, int64_t rows, int64_t columns, int64_t k, int64_t *indices,
                   double *scores);

    /* Prepare x for shapelet_distances: fill `starts`, which has one for each series, and `sums`
     * unless it is NULL. Unlike the others, it returns the size that `sums` needs, as zeros. */
    int64_t (*running_sums)(const tsir_collection *x, int64_t *starts, double *sums);

    /* For each univariate shapelet k in turn, append to `out` its distance to channel channels[k]
     * of the sizes[k] series listed from rows[firsts[k]] on; infinity if a series is shorter. */
    int (*shapelet_distances)(const tsir_collection *shapelets, const int64_t *channels,
                              const uint8_t *scaled, const tsir_collection *x,
                              const int64_t *sum_starts, double *sums, const int64_t *rows,
                              const int64_t *firsts, const int64_t *sizes, double *out,
                              const volatile int *stop);

    /* The best split of each of `count` runs of distances, laid out as above, whose labels and
     * weights begin at firsts[k]. log2s covers a run's total weight. With no split, the cost is
     * INT64_MAX. */
    int (*best_thresholds)(const double *distances, const int64_t *labels, const int64_t *weights,
                           const int64_t *firsts, const int64_t *sizes, int64_t count,
                           int64_t classes, const int64_t *log2s, double resolution, int64_t *costs,
                           double *gaps, double *thresholds, const volatile int *stop);
} tsir_kernels;

/* The kernels named "avx512", "avx2", "neon" or "plain"; NULL if this CPU cannot run them. */
const tsir_kernels *tsir_kernels_for(const char *instruction_set);

#endif
