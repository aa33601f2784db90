/* The views of measures/views.py, for LANES channels of equal length at once. */

/* One channel of one series in each of the `filled` lanes. */
typedef struct {
    vec *x, *mean, *view;
    int64_t n, points, filled, *edges;
    bool sorted;
    double *out; /* where the first lane's next view goes; each other's is `stride` further on */
    int64_t stride;
} signals;

/* Batcher's merge exchange (Knuth's Algorithm 5.2.2M). No branch depends on the values, so every
 * lane is sorted by the same steps. */
FUNCTION void sort_lanes(vec *x, int64_t n, const volatile int *stop)
{
    int64_t top = 1;
    while (2 * top < n)
        top *= 2;
    for (int64_t p = top; p > 0 && !*stop; p /= 2)
        for (int64_t q = 2 * top, r = 0, d = p; d > 0; q /= 2, r = p, d = q - p)
            for (int64_t first = r; first < n - d; first += 2 * p)
                for (int64_t i = first, end = MIN(first + p, n - d); i < end; i++) {
                    vec a = x[i], b = x[i + d];
                    x[i] = lesser(a, b);
                    x[i + d] = greater(a, b);
                }
}

INLINE vec root_of_size(vec x)
{
    return root(greater(x, -x));
}

/* Scaled far past its root, x is clipped to the root of its own sign. */
INLINE vec signed_root(vec x)
{
    vec size = root_of_size(x), scaled = x * 1e200;
    return lesser(size, greater(scaled, -size));
}

/* Average s->view down to s->points, and write it out. */
FUNCTION void pool(signals *s)
{
    for (int64_t k = 0; k < s->points; k++) {
        int64_t from = s->edges[k], to = MAX(from + 1, s->edges[k + 1]);
        vec total = splat(0);
        for (int64_t t = from; t < to; t++)
            total += s->view[t];
        total *= 1.0 / (double)(to - from);
        for (int lane = 0; lane < s->filled; lane++)
            s->out[lane * s->stride + k] = LANE(total, lane);
    }
    s->out += s->points;
}

/* Less x[0], which no difference of two means notices. */
FUNCTION void moving_mean(signals *s, int64_t lag)
{
    vec total = splat(0);
    for (int64_t t = 0, ahead = (lag - 1) / 2; t < s->n + ahead; t++) {
        total += s->x[MIN(t, s->n - 1)] - s->x[MAX(t - lag, 0)];
        s->mean[MAX(t - ahead, 0)] = total * (1.0 / (double)lag);
    }
}

INLINE void add_difference(signals *s, int64_t lag, const bool curvature, const volatile int *stop)
{
    for (int64_t t = 0; t < s->n; t++) {
        vec before = s->mean[MAX(t - lag, 0)], after = s->mean[MIN(t + lag, s->n - 1)];
        vec change = curvature ? (after - s->mean[t]) + (before - s->mean[t]) : after - before;
        s->view[t] = s->sorted ? signed_root(change) : curvature ? root_of_size(change) : change;
    }
    if (s->sorted)
        sort_lanes(s->view, s->n, stop);
    pool(s);
}

FUNCTION int views(const tsir_collection *x, const int64_t *lags, int64_t lag_count, int64_t length,
                   int64_t points, int sorted, double *out, const volatile int *stop)
{
    scratch memory = {0};
    int64_t longest = longest_in(x), count = x->count * x->channels;
    packed lanes = {.points = reserve(&memory, longest, sizeof(vec))};
    signals s = {.x = lanes.points, .points = points, .sorted = sorted};
    s.mean = reserve(&memory, longest, sizeof(vec));
    s.view = reserve(&memory, longest, sizeof(vec));
    s.edges = reserve(&memory, points + 1, sizeof(int64_t));
    s.stride = (1 + 2 * lag_count) * points;

    for (int64_t next = 0; next < count && !memory.failed && !*stop;) {
        series from[LANES];
        s.n = x->lengths[next / x->channels];
        s.filled = 0;
        s.out = out + next * s.stride;
        for (int lane = 0; lane < LANES; lane++) {
            if (lane > 0 && (next == count || x->lengths[next / x->channels] != s.n)) {
                from[lane] = from[0];
                continue;
            }
            from[lane] = series_at(x, next / x->channels);
            from[lane].values += next++ % x->channels * s.n;
            s.filled++;
        }
        pack(&lanes, from, 1);
        for (int64_t k = 0; k <= points; k++)
            s.edges[k] = k * s.n / points;

        memcpy(s.view, s.x, (size_t)s.n * sizeof(vec));
        if (sorted)
            sort_lanes(s.view, s.n, stop);
        pool(&s);
        for (int64_t k = 0; k < lag_count; k++) {
            int64_t lag = length ? MAX(1, (lags[k] * s.n + length / 2) / length) : lags[k];
            moving_mean(&s, lag);
            add_difference(&s, lag, false, stop);
            add_difference(&s, lag, true, stop);
        }
    }
    return release(&memory);
}
