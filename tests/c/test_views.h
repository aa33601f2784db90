/* The kernels of the prototype classifier: views, and DTW with weights. */

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double naive_mean(const double *x, int64_t n, int64_t t, int64_t lag)
{
    double total = 0;
    for (int64_t k = 0, last = MIN(MAX(t, 0), n - 1) + (lag - 1) / 2; k < lag; k++)
        total += x[MIN(MAX(last - k, 0), n - 1)];
    return total / (double)lag;
}

/* View 0 is the values, an odd one a slope, and an even one a curvature. */
static void naive_view(const double *x, int64_t n, int view, int64_t lag, bool sorted, double *out)
{
    for (int64_t t = 0; t < n; t++) {
        double before = naive_mean(x, n, t - lag, lag), after = naive_mean(x, n, t + lag, lag);
        double v = view % 2 ? after - before : after + before - 2 * naive_mean(x, n, t, lag);
        out[t] = !view ? x[t] : sorted ? copysign(sqrt(fabs(v)), v) : view % 2 ? v : sqrt(fabs(v));
    }
    if (sorted)
        qsort(out, (size_t)n, sizeof *out, ascending);
}

static void test_views(void)
{
    for (int trial = 0; trial < 150; trial++) {
        int longest = between(1, 70), points = between(1, 20), sorted = trial % 2;
        tsir_collection x = new_collection(PICK(COUNTS), PICK(CHANNELS), trial % 3 ? longest : 1,
                                           longest, between(NOISE, PULSE));
        int64_t lags[] = {1, between(2, 80)}, size = x.count * x.channels * 5 * points;
        DESCRIBE("trial %d: length %d, %d points", trial, longest, points);
        double *expected = ZEROS(size), *row = NEW(double, longest), *at = expected;
        for (int64_t signal = 0; signal < x.count * x.channels; signal++) {
            int64_t i = signal / x.channels, n = x.lengths[i];
            for (int view = 0; view < 5; view++) {
                naive_view(x.values + x.starts[i] + signal % x.channels * n, n, view,
                           lags[view > 2], sorted, row);
                for (int k = 0; k < points; k++, at++) {
                    int64_t from = k * n / points, to = MAX(from + 1, (k + 1) * n / points);
                    for (int64_t t = from; t < to; t++)
                        *at += row[t] / (double)(to - from);
                }
            }
        }
        EACH_INSTRUCTION_SET
        {
            double *found = NEW(double, size);
            bool close = !kernels->views(&x, lags, 2, 0, points, sorted, found, &never);
            for (int64_t k = 0; k < size; k++)
                close &= fabs(found[k] - expected[k]) < 1e-6; /* the root of a rounding error */
            check(close, name, "views");
            free(found);
        }
        free(expected), free(row), free_collection(x);
    }
}

/* Weights of 4 double every difference exactly, so the plain oracle serves. */
static void test_weighted_pairs(void)
{
    for (int trial = 0; trial < 150; trial++) {
        int count = PICK(COUNTS), channels = PICK(CHANNELS), m = PICK(LENGTHS),
            radius = PICK(RADII);
        tsir_collection x = new_collection(count, channels, 1, PICK(LENGTHS), NOISE);
        tsir_collection one = new_collection(1, 2 * channels, m, m, NOISE);
        tsir_collection y = drawn_from(&one, count);
        int64_t half = channels * m, *widths = NEW(int64_t, count);
        for (int64_t at = 0; at < half; at++)
            ((double *)one.values)[half + at] = 4;
        DESCRIBE("trial %d: %d pairs, %d channels, radius %d", trial, count, channels, radius);
        double *expected = NEW(double, count), *weights = NEW(double, count), total = 0;
        double *expected_pull = ZEROS(half), *mass = ZEROS(half);
        for (int p = 0; p < count; p++) {
            weights[p] = 1;
            total += expected[p] =
                4 * naive_path_sums(x.values + x.starts[p], x.lengths[p], one.values, m, channels,
                                    radius, 1, widths, expected_pull, mass);
        }
        EACH_INSTRUCTION_SET
        {
            double *found = NEW(double, count), *pull = ZEROS(2 * half), squares = 0;
            int error =
                kernels->dtw_pairs(&x, &y, radius, found, widths, weights, pull, NULL, &never);
            for (int64_t at = 0; at < half; at++)
                squares += pull[half + at];
            check(!error && SAME(found, expected, count) && SAME(pull, expected_pull, half) &&
                      fabs(4 * squares - total) <= 1e-12 * total,
                  name, "weighted dtw_pairs");
            free(found), free(pull);
        }
        free(expected), free(weights), free(expected_pull), free(mass), free(widths);
        free((void *)y.starts), free((void *)y.lengths), free_collection(x), free_collection(one);
    }
}
