/* The forest's three kernels, against plain loops. test_kernels.c includes this file. */

/* Returns whether x is flat. */
static bool naive_normalize(const double *x, int64_t length, bool scaled, double *z)
{
    double mean = 0, energy = 0;
    for (int64_t t = 0; t < length; t++)
        mean += x[t] - x[0];
    for (int64_t t = 0; t < length; t++) {
        z[t] = scaled ? x[t] - x[0] - mean / (double)length : x[t];
        energy += z[t] * z[t];
    }
    for (int64_t t = 0; t < length && scaled && energy > 0; t++)
        z[t] *= sqrt((double)length) / sqrt(energy);
    return energy == 0;
}

static double naive_shapelet(const double *s, int64_t length, const double *x, int64_t n,
                             bool scaled)
{
    double *a = NEW(double, length), *b = NEW(double, length), least = INFINITY;
    bool flat = naive_normalize(s, length, scaled, a) && scaled;
    for (int64_t start = 0; start + length <= n; start++) {
        double total = 0;
        naive_normalize(x + start, length, scaled, b);
        for (int64_t t = 0; t < length; t++)
            total += (b[t] - a[t]) * (b[t] - a[t]);
        if (flat && total > 0) /* a normalised window's squares add up to exactly its length */
            total = (double)length;
        least = MIN(least, total);
    }
    free(a), free(b);
    return sqrt(least) / (double)length;
}

/* Whether each channel has its centred values, a zero, and then the three running sums. */
static bool sums_are_right(tsir_collection x, const int64_t *starts, const double *all)
{
    bool right = true;
    for (int64_t i = 0; i < x.count; i++)
        for (int64_t channel = 0, n = x.lengths[i]; channel < x.channels; channel++) {
            const double *values = x.values + x.starts[i] + channel * n;
            const double *centred = all + starts[i] + 4 * channel * (n + 1);
            const double *sums = centred + n + 1, *squares = sums + n + 1,
                         *changes = squares + n + 1;
            double total = 0;
            for (int64_t t = 0; t < n; t++)
                total += values[t];
            right &= centred[n] == 0 && sums[0] == 0 && squares[0] == 0;
            for (int64_t t = 0; t < n; t++)
                right &= centred[t] == values[t] - total / (double)n &&
                         sums[t + 1] == sums[t] + centred[t] &&
                         squares[t + 1] == squares[t] + centred[t] * centred[t] &&
                         changes[t + 1] == changes[t] + (!t || values[t] != values[t - 1]);
        }
    return right;
}

static void test_shapelet_distances(int trial)
{
    enum { SHAPELETS = 6, SERIES = 5 };
    const volatile int raised = 1;
    int longest = 1 + trial % 140, channels = between(1, 3);
    DESCRIBE("shapelet trial %d", trial);
    tsir_collection x =
        new_collection(SERIES, channels, trial % 2 ? 1 : longest, longest, between(0, SHAPES - 1));
    tsir_collection s = new_collection(SHAPELETS, 1, 1, longest, between(0, SHAPES - 1));
    int64_t starts[SERIES], rows[SERIES], size = 0, count = 0;
    for (int i = 0; i < SERIES; i++) {
        starts[i] = size, rows[i] = between(0, SERIES - 1);
        size += 4 * channels * (x.lengths[i] + 1);
    }
    int64_t channel[SHAPELETS], firsts[SHAPELETS], sizes[SHAPELETS];
    uint8_t scaled[SHAPELETS];
    double expected[SHAPELETS * SERIES];
    for (int k = 0; k < SHAPELETS; k++) {
        channel[k] = between(0, channels - 1), scaled[k] = k % 2;
        firsts[k] = between(0, SERIES - 1), sizes[k] = between(1, SERIES - (int)firsts[k]);
        for (int at = 0; at < sizes[k]; at++) {
            int64_t i = rows[firsts[k] + at], n = x.lengths[i];
            expected[count++] = naive_shapelet(s.values + s.starts[k], s.lengths[k],
                                               x.values + x.starts[i] + channel[k] * n, n, k % 2);
        }
    }
    EACH_INSTRUCTION_SET
    {
        double *sums = NEW(double, size + 32), *out = ZEROS(count);
        for (int64_t at = 0; at < size + 32; at++)
            sums[at] = 1e6 * noise(); /* the padding need only be finite */
        bool fits = kernels->running_sums(&x, starts, NULL) == size + 32;
        kernels->running_sums(&x, starts, sums);
        check(fits && sums_are_right(x, starts, sums), name, "running_sums");
        out[0] = -1;
        int error = kernels->shapelet_distances(&s, channel, scaled, &x, starts, sums, rows, firsts,
                                                sizes, out, &raised);
        check(!error && out[0] == -1, name, "shapelet_distances stops");
        error = kernels->shapelet_distances(&s, channel, scaled, &x, starts, sums, rows, firsts,
                                            sizes, out, &never);
        check(!error && SAME(out, expected, count), name, "shapelet_distances");
        free(sums), free(out);
    }
    free_collection(x), free_collection(s);
}

enum { SPLIT_CLASSES = 4, HEAVIEST = 3 };

typedef struct {
    int64_t cost;
    double gap, threshold;
} naive_split;

/* Distances are whole numbers below 10, so that every sum is exact and ties are common. */
static naive_split naive_threshold(const double *distances, const int64_t *labels,
                                   const int64_t *weights, int64_t count, const int64_t *log2s)
{
    naive_split best = {INT64_MAX, 0, 0};
    for (int low = 0; low < 10; low++) {
        int64_t counts[2][SPLIT_CLASSES] = {{0}}, totals[2] = {0}, cost = 0;
        double sums[2] = {0}, high = INFINITY;
        bool present = false;
        for (int64_t at = 0; at < count; at++) {
            int far = distances[at] > low;
            counts[far][labels[at]] += weights[at], totals[far] += weights[at];
            sums[far] += (double)weights[at] * distances[at];
            present |= distances[at] == low;
            high = far ? MIN(high, distances[at]) : high;
        }
        if (!present || !totals[1])
            continue;
        for (int far = 0; far < 2; far++)
            for (int c = 0; c < SPLIT_CLASSES; c++)
                cost += counts[far][c] * (log2s[totals[far]] - log2s[counts[far][c]]);
        double gap = sums[1] / (double)totals[1] - sums[0] / (double)totals[0];
        if (cost < best.cost || (cost == best.cost && gap > best.gap))
            best = (naive_split){cost, gap, (low + high) / 2};
    }
    return best;
}

static void test_best_thresholds(int trial)
{
    enum { RUNS = 5 };
    const volatile int raised = 1;
    int entries = 1 + trial % 70, classes = between(1, SPLIT_CLASSES), most = between(0, 9);
    DESCRIBE("threshold trial %d", trial);
    int64_t *labels = NEW(int64_t, entries), *weights = NEW(int64_t, entries), weight = 0;
    for (int at = 0; at < entries; at++)
        labels[at] = between(0, classes - 1), weight += weights[at] = between(1, HEAVIEST);
    int64_t *log2s = NEW(int64_t, weight + 1), firsts[RUNS], sizes[RUNS], count = 0;
    for (int64_t n = 0; n <= weight; n++)
        log2s[n] = n ? llround(log2((double)n) * 0x1p30) : 0;
    for (int k = 0; k < RUNS; k++) {
        firsts[k] = k ? between(0, entries - 1) : 0;
        count += sizes[k] = k ? between(1, entries - (int)firsts[k]) : entries;
    }
    double *distances = NEW(double, count);
    for (int64_t at = 0; at < count; at++)
        distances[at] = between(0, most);

    EACH_INSTRUCTION_SET
    {
        int64_t costs[RUNS] = {-1};
        double gaps[RUNS], thresholds[RUNS];
        int error =
            kernels->best_thresholds(distances, labels, weights, firsts, sizes, RUNS, classes,
                                     log2s, 1e-9, costs, gaps, thresholds, &raised);
        check(!error && costs[0] == -1, name, "best_thresholds stops");
        error = kernels->best_thresholds(distances, labels, weights, firsts, sizes, RUNS, classes,
                                         log2s, 1e-9, costs, gaps, thresholds, &never);
        for (int64_t k = 0, at = 0; k < RUNS; at += sizes[k++]) {
            naive_split best = naive_threshold(distances + at, labels + firsts[k],
                                               weights + firsts[k], sizes[k], log2s);
            check(!error && costs[k] == best.cost && gaps[k] == best.gap &&
                      thresholds[k] == best.threshold,
                  name, "best_thresholds");
        }
    }
    free(labels), free(weights), free(log2s), free(distances);
}

static void test_shapelets(void)
{
    for (int trial = 0; trial < 560; trial++)
        test_shapelet_distances(trial), test_best_thresholds(trial);

    DESCRIBE("a shapelet, and a run, longer than the address space");
    int64_t zero = 0, length = (int64_t)1 << 55, cost;
    double value = 0, out;
    uint8_t scaled = 0;
    tsir_collection x = {&value, &zero, &length, 1, 1};
    EACH_INSTRUCTION_SET
    {
        check(kernels->shapelet_distances(&x, &zero, &scaled, &x, &zero, &value, &zero, &zero,
                                          &zero, &out, &never) == 1,
              name, "shapelet_distances reports no memory");
        check(kernels->best_thresholds(&value, &zero, &zero, &zero, &length, 1, 1, &zero, 0, &cost,
                                       &out, &out, &never) == 1,
              name, "best_thresholds reports no memory");
    }
}
