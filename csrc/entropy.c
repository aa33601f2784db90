/* Entropies of differences between discrete series, with one pair in each 16-bit lane.
 *
 * A histogram is counted by comparing, not by indexing: every difference is tested against each
 * of BINS values. At the paper's 3 bits one such pass covers all 15 differences. The sums are
 * integers, as in measures/entropy.py, so the order of the bins changes no bit.
 */
#define PAIRS MAX(LANES * 4, 8)
#define BINS 15

typedef int16_t symbols __attribute__((vector_size(PAIRS * sizeof(int16_t))));

typedef struct {
    int least, most;
} range;

FUNCTION range range_of(const int16_t *x, int64_t count)
{
    int16_t least = INT16_MAX, most = INT16_MIN;
    for (int64_t at = 0; at < count; at++) {
        least = MIN(least, x[at]);
        most = MAX(most, x[at]);
    }
    return (range){least, most};
}

/* Add f * log2(f) to each pair's sum, for the frequency f of each of BINS differences. */
INLINE void add_bins(int64_t sums[PAIRS], const int16_t *a, const symbols *b, int64_t length,
                     int least, const int64_t *log2s)
{
    int32_t frequencies[BINS][PAIRS] = {0};
    for (int64_t from = 0; from < length; from += INT16_MAX) { /* before a count can overflow */
        symbols counts[BINS] = {0};
        for (int64_t t = from; t < MIN(length, from + INT16_MAX); t++) {
            symbols bin = (int16_t)(a[t] - least) - b[t];
            UNROLLED for (int16_t k = 0; k < BINS; k++)
                counts[k] -= bin == k; /* true is -1 */
        }
        UNROLLED for (int k = 0; k < BINS; k++) {
            int16_t lanes[PAIRS];
            memcpy(lanes, &counts[k], sizeof lanes);
            for (int pair = 0; pair < PAIRS; pair++)
                frequencies[k][pair] += lanes[pair];
        }
    }
    for (int pair = 0; pair < PAIRS; pair++) {
        UNROLLED for (int k = 0; k < BINS; k++)
            sums[pair] += frequencies[k][pair] * log2s[frequencies[k][pair]];
    }
}

/* Copy one channel of `count` neighbouring series out of a column-major array. */
INLINE void pack_symbols(symbols *to, const int16_t *from, int64_t count, int64_t length,
                         int64_t stride)
{
    for (int64_t t = 0; t < length; t++)
        if (count == PAIRS) {
            memcpy(&to[t], from + t * stride, sizeof(symbols));
        } else {
            to[t] = from[0] + (symbols){0}; /* idle lanes must not widen the range */
            memcpy(&to[t], from + t * stride, (size_t)count * sizeof(int16_t));
        }
}

FUNCTION int difference_entropies(const int16_t *a, int64_t a_count, const int16_t *b,
                                  int64_t b_count, int64_t channels, int64_t length,
                                  const int64_t *log2s, double unit, double *out,
                                  const volatile int *stop)
{
    scratch memory = {0};
    symbols *lanes = reserve(&memory, channels * length, sizeof(symbols));
    range of_a = range_of(a, a_count * channels * length);

    for (int64_t first = 0; first < b_count && !memory.failed; first += PAIRS) {
        int64_t count = MIN(PAIRS, b_count - first);
        for (int64_t channel = 0; channel < channels; channel++)
            pack_symbols(lanes + channel * length, b + channel * b_count + first, count, length,
                         channels * b_count);
        range of_b = range_of((const int16_t *)lanes, channels * length * PAIRS);

        for (int64_t i = 0; i < a_count && !*stop; i++) {
            const int16_t *row = a + i * channels * length;
            int64_t sums[PAIRS] = {0};
            for (int64_t at = 0; at < channels * length; at += length)
                for (int d = of_a.least - of_b.most; d <= of_a.most - of_b.least; d += BINS)
                    add_bins(sums, row + at, lanes + at, length, d, log2s);
            for (int pair = 0; pair < count; pair++) {
                int64_t total = channels * length * log2s[length] - sums[pair];
                out[i * b_count + first + pair] = (double)total * unit / (double)length;
            }
        }
    }
    return release(&memory);
}
