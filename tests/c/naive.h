/* The oracle: each kernel as the plainest loop. It shares no code with csrc/. */
#include <math.h>

#include "check.h"

/* Cell (i, j) of a full cost matrix with a border at row and column -1. */
#define GAMMA(i, j) gamma[((i) + 1) * (m + 1) + (j) + 1]

static double *naive_gamma(const double *q, int64_t n, const double *c, int64_t m, int64_t channels,
                           int64_t radius)
{
    double *gamma = NEW(double, (n + 1) * (m + 1));
    for (int64_t at = 0; at < (n + 1) * (m + 1); at++)
        gamma[at] = at ? INFINITY : 0;
    int64_t reach = radius + llabs(n - m);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = MAX(0, i - reach); j < m && j <= i + reach; j++) {
            double cost = 0;
            for (int64_t channel = 0; channel < channels; channel++) {
                double difference = q[channel * n + i] - c[channel * m + j];
                cost += difference * difference;
            }
            double diagonal = GAMMA(i - 1, j - 1), left = GAMMA(i, j - 1), up = GAMMA(i - 1, j);
            GAMMA(i, j) = cost + MIN(diagonal, MIN(left, up));
        }
    return gamma;
}

/* Fill the last rows of an (n + m, 2) path, and count them. Ties: diagonal, left, then up. */
static int64_t naive_path(const double *gamma, int64_t n, int64_t m, int64_t *path)
{
    int64_t row = n + m;
    for (int64_t i = n - 1, j = m - 1; i >= 0;) {
        row--;
        path[2 * row] = i;
        path[2 * row + 1] = j;
        double diagonal = GAMMA(i - 1, j - 1), left = GAMMA(i, j - 1), up = GAMMA(i - 1, j);
        if (diagonal <= left && diagonal <= up)
            i--, j--;
        else if (left <= up)
            j--;
        else
            i--;
    }
    return n + m - row;
}

/* The distance. Along the path, from its end, find its width and add to c's pull and mass. */
static double naive_path_sums(const double *q, int64_t n, const double *c, int64_t m,
                              int64_t channels, int64_t radius, double weight, int64_t *width,
                              double *pull, double *mass)
{
    double *gamma = naive_gamma(q, n, c, m, channels, radius), distance = GAMMA(n - 1, m - 1);
    int64_t *path = NEW(int64_t, 2 * (n + m)), steps = naive_path(gamma, n, m, path);
    *width = 0;
    for (int64_t row = n + m - 1; row >= n + m - steps; row--) {
        int64_t i = path[2 * row], j = path[2 * row + 1];
        *width = MAX(*width, llabs(i - j));
        for (int64_t channel = 0; channel < channels; channel++) {
            pull[channel * m + j] += weight * (q[channel * n + i] - c[channel * m + j]);
            mass[channel * m + j] += weight;
        }
    }
    free(gamma), free(path);
    return distance;
}

static double *naive_matrix(const tsir_collection *x, const tsir_collection *y, int64_t radius)
{
    double *matrix = NEW(double, x->count * y->count);
    for (int64_t i = 0; i < x->count; i++)
        for (int64_t j = 0; j < y->count; j++) {
            int64_t n = x->lengths[i], m = y->lengths[j];
            double *gamma = naive_gamma(x->values + x->starts[i], n, y->values + y->starts[j], m,
                                        x->channels, radius);
            matrix[i * y->count + j] = GAMMA(n - 1, m - 1);
            free(gamma);
        }
    return matrix;
}

/* Take the first least entry of a row, k times. The row is used up. */
static void naive_nearest(double *row, int64_t count, int64_t k, int64_t exclude, int64_t *indices,
                          double *distances)
{
    if (exclude >= 0)
        row[exclude] = INFINITY;
    for (int64_t place = 0; place < k; place++) {
        int64_t best = 0;
        for (int64_t j = 1; j < count; j++)
            if (row[j] < row[best])
                best = j;
        indices[place] = best;
        distances[place] = row[best];
        row[best] = INFINITY;
    }
}

/* The description length of a - b in the table's units, for symbols below `symbols`.
 * The points of b lie `stride` apart. */
static int64_t naive_bits(const int16_t *a, const int16_t *b, int64_t stride, int64_t length,
                          int symbols, const int64_t *log2s)
{
    int64_t *frequencies = calloc(2 * (size_t)symbols, sizeof(int64_t)), total = 0;
    for (int64_t t = 0; t < length; t++)
        frequencies[a[t] - b[t * stride] + symbols]++;
    for (int bin = 0; bin < 2 * symbols; bin++)
        total += frequencies[bin] * (log2s[length] - log2s[frequencies[bin]]);
    free(frequencies);
    return total;
}
